"""``python -m acl_cy info``."""

import re
import sys

import pytest

import acl_cy as acl
from acl_cy.__main__ import main, report
from acl_cy._native import kernels
from tests.support.threads import thread_budget


def test_info_says_what_is_used_and_why(capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", ["acl_cy", "info"])
    with thread_budget(1):
        main()
    text = capsys.readouterr().out
    assert acl.__version__ in text
    assert re.search(rf"instruction set: +{kernels.ISA} \(.+\)", text)
    assert re.search(r"threads: +1 \(.+\)", text)
    assert "ACL_CY_POOL_BYTES" in text
    assert "OpenCL" in text


def test_info_says_what_opencl_lacks(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyopencl", None)
    assert "pip install" in dict(report())["OpenCL"]


@pytest.mark.opencl
def test_info_marks_the_device_in_use():
    assert sum(finding.endswith("in use") for _, finding in report()) == 1
