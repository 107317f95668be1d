"""What happens once in a process: finding a device, or failing to; forks; compiling."""

import os
import sys
from functools import partial

import pytest

from tests.support import processes

# pyopencl may be somewhere that only this interpreter's path leads to.
start_python = partial(processes.start_python, PYTHONPATH=os.pathsep.join(sys.path))
run_python = partial(processes.run_python, PYTHONPATH=os.pathsep.join(sys.path))

FIRST_USE = """
    import acl_cy as acl
    from acl_cy import cl
    try:
        message = str(acl.cast(cl.to_device([1.5]), "int8").numpy())
    except (ImportError, RuntimeError, ValueError) as error:
        message = str(error)
    assert acl.cast([2.5], "int8") == 2
    print(repr(message))
"""


def test_importing_loads_no_driver():
    code = "import sys, acl_cy.cl, acl_cy.functions; print('pyopencl' in sys.modules)"
    assert not run_python(code)


def test_without_pyopencl():
    block = "\n    import sys; sys.modules['pyopencl'] = None"
    assert "pip install pyopencl" in run_python(block + FIRST_USE)


def test_without_a_device():
    block = "\n    import pyopencl; pyopencl.get_platforms = list"
    assert "pocl-opencl-icd" in run_python(block + FIRST_USE)


def test_choosing_a_device(backend):
    assert run_python(FIRST_USE, ACL_CY_DEVICE=backend.device.name.upper()[:9]) == "[1]"
    assert run_python(FIRST_USE, ACL_CY_DEVICE="0") == "[1]"
    for wrong in ("abacus", "99"):
        assert backend.device.name.strip() in run_python(FIRST_USE, ACL_CY_DEVICE=wrong)


def test_a_home_folder_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    nowhere = {name: str(tmp_path / "file" / "home") for name in ("HOME", "XDG_CACHE_HOME")}
    message = run_python(FIRST_USE, **nowhere)
    assert "POCL_CACHE_DIR" in message or "PYOPENCL_NO_CACHE" in message
    nowhere["POCL_CACHE_DIR"] = str(tmp_path)
    assert "PYOPENCL_NO_CACHE" in run_python(FIRST_USE, **nowhere)
    assert run_python(FIRST_USE, **nowhere, PYOPENCL_NO_CACHE="1") == "[1]"


def test_the_compiler_is_silent(tmp_path):
    process = start_python(FIRST_USE, XDG_CACHE_HOME=str(tmp_path), CUDA_CACHE_DISABLE="1")
    assert process.communicate() == ("'[1]'\n", "")


def test_no_idle_memory_is_kept_if_none_is_allowed():
    code = """
        from acl_cy import cl
        cl.to_device(bytearray(100)), cl.to_device(bytearray(5 << 20))
        print(cl.CLScheduler.get().backend.allocator.managed_bytes)
    """
    assert run_python(code, ACL_CY_POOL_BYTES="0") == 0


@pytest.mark.parametrize("leave", ["os._exit", "sys.exit"])
def test_a_fork_refuses_and_the_parent_goes_on(leave):
    code = f"""
        import os, sys
        import acl_cy as acl
        from acl_cy import cl

        x, other = cl.to_device([1, 2]), cl.to_device([3])
        pending = acl.gather(x, x[:1])
        if os.fork() == 0:
            del other
            uses = [x.numpy, x.map, cl.synchronize, cl.CLTensor, cl.release_memory,
                    lambda: cl.to_device([1]), lambda: acl.cast(x, "int8"),
                    lambda: acl.cast(x, "int64", out=x)]
            for use in uses:
                try:
                    use()
                except RuntimeError as error:
                    assert "spawn" in str(error)
                else:
                    os._exit(2)
            {leave}(0 if acl.cast([2.5], "int8") == 2 else 3)
        print((os.wait()[1], pending.numpy().tolist()))
    """
    assert run_python(code) == (0, [2])
