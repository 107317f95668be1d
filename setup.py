"""Builds every .pyx under src_pyx, and each kernel module once per instruction set."""

import os
import sysconfig
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCES = Path("src_pyx")
GENERATED = Path("build/cython")
INCLUDE = Path("acl_cy/include")
KERNELS = "acl_cy._native.kernels"
SCHEDULER = "acl_cy._native.runtime.scheduler"
JOBS = os.cpu_count() or 1

X86_BASELINE = ["-msse4.2"]
X86_AVX2 = ["-mavx2", "-mfma", "-mf16c", "-mbmi2"]
X86_AVX512 = [*X86_AVX2, "-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl"]
INSTRUCTION_SETS = {
    "x86_64": {
        "baseline": X86_BASELINE,
        "avx2": X86_AVX2,
        "avx512": [*X86_AVX512, "-mprefer-vector-width=512"],
    },
}.get(sysconfig.get_platform().rpartition("-")[2], {"baseline": []})

COMMON_FLAGS = ["-O2", "-g0", "-fno-strict-aliasing", "-fvisibility=hidden"]
# Neither flag changes a value: one forbids fused multiply-adds that the source does not ask for,
# the other lets a loop with a comparison in it become vector code.
KERNEL_FLAGS = ["-O3", "-ffp-contract=off", "-fno-trapping-math"]

DIRECTIVES = {
    "language_level": 3,
    "auto_pickle": False,
    "binding": False,  # Built-in functions are the cheapest kind to call.
    "boundscheck": False,
    "cdivision": True,
    "embedsignature": True,
    "embedsignature.format": "clinic",
}


def extension(source: Path) -> Extension:
    name = ".".join(source.relative_to(SOURCES).with_suffix("").parts)
    openmp = ["-fopenmp"] if name == SCHEDULER else []
    return Extension(
        name,
        [str(source)],
        include_dirs=[str(INCLUDE), numpy.get_include()],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_2_0_API_VERSION"),
                       ("NPY_TARGET_VERSION", "NPY_2_0_API_VERSION")],
        extra_compile_args=COMMON_FLAGS + openmp,
        extra_link_args=openmp,
        depends=headers_of(name),
    )


def headers_of(module: str) -> list[str]:
    """Our headers that a module may include. Only kernels use the SIMD vocabulary."""
    pattern = "**/*.h" if module.startswith(KERNELS) else "acl_cy/*.h"
    return [str(header) for header in INCLUDE.glob(pattern)]


def variant(kernel: Extension, isa: str) -> Extension:
    """One instruction set's build of a kernel module, from the C file that all of them share."""
    generated = Path(kernel.sources[0])
    # Objects are named after their sources, so each variant needs a source of its own.
    source = generated.with_suffix(f".{isa}.c")
    if not source.exists():
        source.write_text(f'#include "{generated.name}"\n')
    return Extension(
        f"{KERNELS}.{isa}.{generated.stem}",
        [str(source)],
        include_dirs=kernel.include_dirs,
        extra_compile_args=COMMON_FLAGS + KERNEL_FLAGS + INSTRUCTION_SETS[isa],
        depends=[str(generated), *kernel.depends],
    )


def extensions() -> list[Extension]:
    modules = cythonize(
        [extension(source) for source in sorted(SOURCES.rglob("*.pyx"))],
        build_dir=str(GENERATED),
        include_path=[str(SOURCES), "."],
        compiler_directives=DIRECTIVES,
        nthreads=JOBS,
    )
    kernels = [module for module in modules if module.name.startswith(KERNELS)]
    others = [module for module in modules if module not in kernels]
    return [variant(kernel, isa) for kernel in kernels for isa in INSTRUCTION_SETS] + others


if __name__ == "__main__":
    setup(ext_modules=extensions(), options={"build_ext": {"parallel": JOBS}})
