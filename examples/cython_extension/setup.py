from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, LinkError

import acl_cy


def extension(name, flags=()):
    return Extension(
        f"image_tools.{name}",
        [f"src/image_tools/{name}.pyx"],
        include_dirs=[acl_cy.get_include()],
        extra_compile_args=[*flags],
        extra_link_args=[*flags],
    )


class BuildExtensions(build_ext):
    """With a compiler that lacks OpenMP, `prange` becomes a plain loop."""

    def build_extension(self, module):
        try:
            super().build_extension(module)
        except (CompileError, LinkError):
            module.extra_compile_args = module.extra_link_args = []
            super().build_extension(module)


setup(
    # The filter gets its threads from acl_cy. Only a `prange` of our own needs OpenMP.
    ext_modules=cythonize(
        [extension("filters"), extension("batches", ["-fopenmp"])], build_dir="build"
    ),
    cmdclass={"build_ext": BuildExtensions},
)
