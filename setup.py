"""Builds every .pyx under src_pyx, and each kernel module once per instruction set."""

import os
import sysconfig
import tempfile
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, LinkError

SOURCES = Path("src_pyx")
GENERATED = Path("build/cython")
INCLUDE = Path("acl_cy/include")
KERNELS = "acl_cy._native.kernels"
SCHEDULER = "acl_cy._native.runtime.scheduler"
C_LIBRARY = "acl_cy._native.c_api.library"
JOBS = os.cpu_count() or 1

PORTABLE = {"baseline": ["-DACL_CY_PORTABLE"]}
X86_AVX2 = ["-mavx2", "-mfma", "-mf16c", "-mbmi2"]
X86_AVX512 = [*X86_AVX2, "-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl"]
INSTRUCTION_SETS = {
    "x86_64": {
        "baseline": ["-msse4.2"],
        "avx2": X86_AVX2,
        "avx512": [*X86_AVX512, "-mprefer-vector-width=512"],
    },
    "aarch64": {**PORTABLE, "neon": []},
}.get(sysconfig.get_platform().rpartition("-")[2].replace("arm64", "aarch64"), PORTABLE)

COMMON_FLAGS = ["-O2", "-g0", "-fno-strict-aliasing", "-fvisibility=hidden"]
# Kernels rely on inlining to fold their constant arguments, and small calls to stay cheap.
COMMON_FLAGS += ["-DCYTHON_INLINE=inline __attribute__((always_inline))"]
# No flag here changes a value. The first forbids fused multiply-adds that the source does not ask
# for, and the others let a loop with a comparison or a square root become vector code.
KERNEL_FLAGS = ["-O3", "-ffp-contract=off", "-fno-trapping-math", "-fno-math-errno"]
OPENMP_FLAGS = ["-fopenmp"]
OPENMP_PROBE = "#include <omp.h>\nint main(void) { return !omp_get_max_threads(); }\n"
NUMPY_MACROS = [
    ("NPY_NO_DEPRECATED_API", "NPY_2_0_API_VERSION"),
    ("NPY_TARGET_VERSION", "NPY_2_0_API_VERSION"),
]

DIRECTIVES = {
    "language_level": 3,
    "auto_pickle": False,
    "binding": False,  # Built-in functions are the cheapest kind to call.
    "boundscheck": False,
    "cdivision": True,
    "embedsignature": True,
    "embedsignature.format": "clinic",
}

MODULES = {
    ".".join(source.relative_to(SOURCES).with_suffix("").parts): source
    for source in sorted(SOURCES.rglob("*.pyx"))
}
KERNEL_MODULES = [name for name in MODULES if name.startswith(KERNELS)]


def generated_c(module: str, isa: str | None = None) -> Path:
    return GENERATED / MODULES[module].with_suffix(f".{isa}.c" if isa else ".c")


def plain_extension(module: str) -> Extension:
    return Extension(
        module,
        [str(generated_c(module))],
        include_dirs=[str(INCLUDE), numpy.get_include()],
        define_macros=NUMPY_MACROS,
        extra_compile_args=COMMON_FLAGS,
        depends=["setup.py", *map(str, INCLUDE.glob("acl_cy/*.h")), str(INCLUDE / "acl.h")],
    )


def kernel_extension(module: str, isa: str) -> Extension:
    """One instruction set's build of a kernel module, from the C file that all of them share."""
    return Extension(
        f"{KERNELS}.{isa}.{MODULES[module].stem}",
        [str(generated_c(module, isa))],
        include_dirs=[str(INCLUDE), numpy.get_include()],
        extra_compile_args=COMMON_FLAGS + KERNEL_FLAGS + INSTRUCTION_SETS[isa],
        depends=["setup.py", str(generated_c(module)), *map(str, INCLUDE.rglob("*.h"))],
    )


def generate_c() -> None:
    cythonize(
        [Extension(module, [str(source)]) for module, source in MODULES.items()],
        build_dir=str(GENERATED),
        include_path=[str(SOURCES), "."],
        compiler_directives=DIRECTIVES,
        nthreads=JOBS,
        cache=os.environ.get("CYTHON_CACHE_DIR"),
    )
    # Objects are named after their sources, so each instruction set needs a source of its own.
    for module in KERNEL_MODULES:
        for isa in INSTRUCTION_SETS:
            if not generated_c(module, isa).exists():
                generated_c(module, isa).write_text(f'#include "{generated_c(module).name}"\n')


class BuildExtensions(build_ext):
    """Cython runs here, so that making an sdist or reading the metadata translates nothing."""

    def build_extensions(self) -> None:
        generate_c()
        if self.has_openmp():
            scheduler = self.ext_map[SCHEDULER]
            scheduler.extra_compile_args = COMMON_FLAGS + OPENMP_FLAGS
            scheduler.extra_link_args = OPENMP_FLAGS
        else:
            self.warn("the C compiler has no OpenMP, so acl_cy will run on one thread")
        if sysconfig.get_platform().startswith("linux"):
            # What links to the C API then records its name, not its path on the building machine.
            name = Path(self.get_ext_filename(C_LIBRARY)).name
            self.ext_map[C_LIBRARY].extra_link_args = [f"-Wl,-soname,{name}"]
        super().build_extensions()

    def copy_extensions_to_source(self) -> None:
        for isa in INSTRUCTION_SETS:
            Path(*KERNELS.split("."), isa).mkdir(exist_ok=True)
        super().copy_extensions_to_source()

    def has_openmp(self) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "openmp.c")
            source.write_text(OPENMP_PROBE)
            try:
                objects = self.compiler.compile([str(source)], folder, extra_postargs=OPENMP_FLAGS)
                self.compiler.link_executable(
                    objects, "openmp", folder, extra_postargs=OPENMP_FLAGS
                )
            except (CompileError, LinkError):
                return False
        return True


if __name__ == "__main__":
    setup(
        # Kernels take longest, so they start first.
        ext_modules=[
            *(kernel_extension(name, isa) for name in KERNEL_MODULES for isa in INSTRUCTION_SETS),
            *(plain_extension(name) for name in MODULES if name not in KERNEL_MODULES),
        ],
        cmdclass={"build_ext": BuildExtensions},
        options={"build_ext": {"parallel": JOBS}},
    )
