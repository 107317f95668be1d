"""The examples in the docstrings, compiled modules' included, and in the manual."""

import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import pytest

import acl_cy as acl

ROOT = Path(__file__).parents[1]
USES_OPENCL = re.compile(r"\bcl\b|\bCL[A-Z]")


def docstrings():
    found = {}  # Cython also lists docstrings under __test__, so the text is the key.
    for module in pkgutil.walk_packages(acl.__path__, "acl_cy."):
        if not module.name.endswith("__main__"):
            for test in doctest.DocTestFinder().find(importlib.import_module(module.name)):
                found.setdefault(tuple(example.source for example in test.examples), test)
    return found.values()


def pages():
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]:
        # A closing fence must end an example's output, as a blank line does.
        text = re.sub(r"(?m)^ *```.*$", "", path.read_text())
        yield doctest.DocTestParser().get_doctest(text, {}, path.name, str(path), 0)


def case(test):
    on_device = any(USES_OPENCL.search(example.source) for example in test.examples)
    return pytest.param(test, id=test.name, marks=[pytest.mark.opencl] * on_device)


@pytest.mark.parametrize(
    "test", [case(test) for test in [*docstrings(), *pages()] if test.examples]
)
def test_examples(test, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = []
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    if runner.run(test, out=report.append).failed:
        pytest.fail("".join(report), pytrace=False)


@pytest.mark.parametrize("name", acl.__all__)
def test_every_public_function_has_an_example(name):
    assert ">>> " in getattr(acl, name).__doc__
