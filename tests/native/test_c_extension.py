"""The C API, from an extension that links to it."""

from pathlib import Path

import numpy as np
import pytest

from tests.support.processes import run_python


@pytest.mark.parametrize("target", [0, pytest.param(1, marks=pytest.mark.opencl)])
@pytest.mark.parametrize("threads", [0, 1, 4])
def test_the_manuals_example_with_the_gil_and_on_foreign_threads(c_consumer, target, threads, rng):
    values = rng.normal(100, 100, 4 * 40_001).astype("f4")
    result = np.zeros(values.shape, "u1")
    assert c_consumer.convert(target, values, result, threads) == 0
    np.testing.assert_array_equal(result, np.rint(values).clip(0, 255))


def test_the_callers_exception_survives(c_consumer):
    with pytest.raises(KeyError, match="the caller's own"):
        c_consumer.clean_up_after_error()


def in_new_process(c_consumer, code):
    folder = str(Path(c_consumer.__file__).parent)
    return run_python(f"import sys; sys.path.append({folder!r}); import c_consumer; {code}")


def test_the_first_call_imports_acl_cy(c_consumer):
    code = """assert "acl_cy" not in sys.modules; from array import array; result = bytearray(2)"""
    code += "; print([c_consumer.convert(0, array('f', [1.5, 300]), result, 2), *result])"
    assert in_new_process(c_consumer, code) == [0, 2, 255]


def test_a_call_after_python_has_ended_is_refused(c_consumer):
    assert in_new_process(c_consumer, "c_consumer.call_after_python()") == 8
