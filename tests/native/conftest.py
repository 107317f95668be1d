"""Builds one Cython and one C consumer, as a user would. Each includes the manual's examples."""

import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import acl_cy as acl

HERE = Path(__file__).parent
DOCS = HERE.parents[1] / "docs"


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)[1]


def load(folder, name):
    spec = importlib.util.spec_from_file_location(name, next(folder.glob("*.so")))
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def compile_c(source, *flags):
    subprocess.run(
        [
            *shlex.split(sysconfig.get_config_var("CC")),
            *("-shared", "-fPIC", f"-I{acl.get_include()}", f"-I{sysconfig.get_path('include')}"),
            *(source, "-o", source.with_suffix(".so"), *flags),
        ],
        check=True,
    )


@pytest.fixture(scope="session")
def cython_consumer(tmp_path_factory):
    pytest.importorskip("Cython")
    folder = tmp_path_factory.mktemp("cython")
    source = Path(shutil.copy(HERE / "cython_consumer.pyx", folder))
    (folder / "manual.pxi").write_text(
        example("native.md", "cython") + example("kernels.md", "cython")
    )
    environment = {**os.environ, "PYTHONPATH": str(Path(acl.__file__).parents[1])}
    subprocess.run([sys.executable, "-m", "cython", source], env=environment, check=True)
    compile_c(source.with_suffix(".c"))
    return load(folder, "cython_consumer")


@pytest.fixture(scope="session")
def c_consumer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("c")
    source = Path(shutil.copy(HERE / "c_consumer.c", folder))
    (folder / "manual.c").write_text(example("native.md", "c"))
    library = Path(acl.get_library())
    compile_c(source, "-Wall", "-Werror", "-pthread", library, f"-Wl,-rpath,{library.parent}")
    return load(folder, "c_consumer")
