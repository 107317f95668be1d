"""What a user's type checker makes of the signatures that the classes share."""

import re
from pathlib import Path

import pytest

import acl_cy as acl

PROGRAM = """
import numpy as np
import acl_cy as acl
from acl_cy.cl import CLCompileContext, CLTensor
from acl_cy.core import ConvertPolicy, Status, TensorInfo, TensorPack
from acl_cy.functions import CLCast, NECast, NEConcatenateLayer
from acl_cy.operators import CpuCast
from acl_cy.runtime import Tensor

def use(host: Tensor, device: CLTensor, info: TensorInfo, context: CLCompileContext) -> None:
    NECast().configure(host, host, policy=ConvertPolicy.WRAP)
    NEConcatenateLayer().configure([host, host], host, 0)
    CLCast().configure(context, device, device)
    CLCast().configure(device, device, compile_context=context)
    CpuCast().configure(info, host.info)
    CpuCast().run(TensorPack({0: host}))
    status: Status = NECast.validate(info, info)
    device = acl.cast(device, "int8")
    array: np.ndarray = acl.gather(host, [0])
    NECast().configure(host)  # wrong
    NECast().configure(host, info)  # wrong
    NECast().configure(host, host, "wrap")  # wrong
    NECast.validate(host, info)  # wrong
    CLCast().configure(host, device)  # wrong
    NEConcatenateLayer().configure(host, host, 0)  # wrong
    acl.cast(host, "int8", policy="clamp")  # wrong
"""


def test_mypy_accepts_right_calls_and_only_those(tmp_path, monkeypatch):
    api = pytest.importorskip("mypy.api")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MYPYPATH", str(Path(acl.__file__).parents[1]))
    Path("user.py").write_text(PROGRAM)
    report, _, _ = api.run(["--strict", "--follow-imports=silent", "user.py"])
    wrong = {i for i, line in enumerate(PROGRAM.splitlines(), 1) if line.endswith("# wrong")}
    assert {int(line) for line in re.findall(r"user.py:(\d+): error", report)} == wrong, report
