"""What importing acl_cy does to the process, and what the environment does to the import."""

import pytest

from acl_cy._native.runtime.cpu import instruction_sets
from tests.support.processes import run_python


def test_no_other_package_is_loaded():
    code = """
        import sys
        import numpy

        before = set(sys.modules)
        import acl_cy

        acl_cy.concatenate([acl_cy.gather(acl_cy.cast([1, 2], "float16"), [0])])
        packages = {name.partition(".")[0] for name in set(sys.modules) - before}
        print([name for name in packages - sys.stdlib_module_names if "cython" not in name])
    """
    assert set(run_python(code)) <= {"acl_cy", "numpy"}


def test_bfloat16_without_ml_dtypes_says_what_to_install():
    code = "import sys, acl_cy; sys.path.clear(); acl_cy.cast([1], 'bfloat16')"
    with pytest.raises(AssertionError, match=r"TypeError: .*pip install ml_dtypes"):
        run_python(code)


def test_the_environment_and_floating_point_state_are_left_alone():
    code = """
        import ctypes, itertools, os
        import numpy as np

        def state():
            # The C library's environment, since os.environ misses what native code sets.
            entries = ctypes.POINTER(ctypes.c_char_p).in_dll(ctypes.CDLL(None), "environ")
            tiny, one = np.float32(1e-40), np.float32(1)
            subnormals = (tiny * one).tobytes()
            rounding = [(one + np.float32(nudge)).tobytes() for nudge in (1e-9, -1e-9)]
            return list(itertools.takewhile(bool, entries)), subnormals, rounding, np.geterr()

        states = [state()]
        from tests.process.workload import Batch, acl

        states.append(state())
        Batch().check()
        for dtype, rounding in itertools.product(["i1", "u8", "f2", "f4"], ["trunc", "nearest"]):
            acl.cast([np.nan, 1e300, 1e-310, 2.5] * 50, dtype, rounding=rounding)
        print([now == states[0] for now in [states[1], state()]])
    """
    assert run_python(code) == [True, True]


LOADED_SETS = """
    import sys
    import acl_cy

    kernels = [module for name, module in sys.modules.items() if "._native.kernels." in name]
    print({module.__file__.split("/")[-2] for module in kernels})
"""


def test_the_widest_instruction_set_is_the_default():
    assert run_python(LOADED_SETS) == {instruction_sets()[-1]}


@pytest.mark.parametrize("isa", instruction_sets())
def test_acl_cy_isa_lowers_the_instruction_set(isa):
    assert run_python(LOADED_SETS, ACL_CY_ISA=isa) == {isa}


def test_acl_cy_isa_never_raises_the_instruction_set():
    widest = instruction_sets()[-1]
    assert run_python(LOADED_SETS, ACL_CY_ISA="neon" if widest == "neon" else "avx512") == {widest}


def test_a_bad_acl_cy_isa_is_named():
    with pytest.raises(AssertionError, match=r"ACL_CY_ISA is 'mmx'.*baseline"):
        run_python("import acl_cy", ACL_CY_ISA="mmx")


def test_nans_have_the_same_bits_on_every_instruction_set():
    """The operator tests pin every other result to the bit."""
    code = """
        import acl_cy as acl
        from tests.support.values import FLOATS, nans

        print([acl.cast(nans(a).repeat(3), b).tobytes() for a in FLOATS for b in FLOATS])
    """
    first, *others = (run_python(code, ACL_CY_ISA=isa) for isa in instruction_sets())
    assert others == [first] * len(others)
