"""validate, configure and run, on both backends. tests/operators checks the values in depth."""

import inspect
import logging

import numpy as np
import pytest

from acl_cy import cl
from acl_cy.core import (
    ConvertPolicy,
    DataLayout,
    DataType,
    ErrorCode,
    QuantizationInfo,
    RoundingPolicy,
    TensorInfo,
    Window,
)
from acl_cy.functions import CLCast, CLGather, NECast, NEConcatenateLayer, NEGather
from acl_cy.runtime import Scheduler, SubTensor, Tensor
from tests.support.processes import run_python

X = np.arange(24, dtype=np.int32).reshape(2, 3, 4)


def result(function, output, *arguments, **options):
    instance = function()
    instance.configure(*arguments, **options)
    output.allocate()
    instance.run()
    return output.numpy()


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        ([300, -1], {}, [255, 0]),
        ([300, -1], {"policy": ConvertPolicy.WRAP}, [44, 255]),
        ([1.7, 2.5], {}, [1, 2]),
        ([1.7, 2.5], {"rounding": RoundingPolicy.TO_NEAREST_EVEN}, [2, 2]),
    ],
)
def test_cast(on, values, options, expected):
    dst = on.Tensor(TensorInfo(data_type=DataType.U8))
    assert result(on.Cast, dst, on.put(values), dst, **options).tolist() == expected


@pytest.mark.parametrize("axis", [0, 1, 2, -1])
def test_gather_counts_axes_fastest_first(on, axis):
    dst, indices = on.Tensor(), np.array([[1, -1, 0]])
    actual = result(on.Gather, dst, on.put(X), on.put(indices), dst, axis)
    np.testing.assert_array_equal(actual, np.take(X, indices, -1 - axis), strict=True)


@pytest.mark.parametrize("count", [1, 3, 300])
def test_concatenate_stacks_past_the_rank(on, count):
    dst = on.Tensor()
    inputs = (on.put(X + i) for i in range(count))
    actual = result(on.ConcatenateLayer, dst, inputs, dst, 3)
    np.testing.assert_array_equal(actual, np.stack([X + i for i in range(count)]), strict=True)


def test_an_empty_output_takes_the_first_inputs_quantization_and_layout(on):
    inputs = [on.put(np.uint8([5]), DataType.QASYMM8, QuantizationInfo(s)) for s in (2.0, 1.0)]
    inputs[0].info.set_data_layout(DataLayout.NHWC)
    dst = on.Tensor()
    assert result(on.ConcatenateLayer, dst, inputs, dst, 0).tolist() == [5, 2]
    assert dst.info == TensorInfo((2,), 1, DataType.QASYMM8, QuantizationInfo(2), DataLayout.NHWC)


def test_an_output_keeps_its_own_padding_even_if_that_grows_later(on):
    dst = on.Tensor(TensorInfo(data_type=DataType.F32, padding=1))
    cast = on.Cast()
    cast.configure(on.put(X.T), dst)
    assert dst.info == TensorInfo((2, 3, 4), 1, DataType.F32, padding=1)
    dst.info.extend_padding(3)
    dst.allocate()
    cast.run()
    np.testing.assert_array_equal(dst.numpy(), X.T)


def test_batch_kernel_writes_only_its_window(on):
    src, dst = X.reshape(1, 2, 3, 4), on.put(np.full((3, 2, 5, 4), -1, np.int32))
    kernel = on.BatchConcatenateLayerKernel()
    kernel.configure(on.put(src), 1, dst)
    assert kernel.window == Window((0, 4), (0, 3), (0, 2))
    expected = dst.numpy().copy()
    kernel.run(Window((1, 3), (0, 0), (0, 2)))
    kernel.run(Window((0, 4), (0, 3), (0, 2), (1, 1)))
    kernel.run(Window((1, 3), (2, 3), (1, 2)))
    expected[1, 1, 3, 1:3] = src[0, 1, 2, 1:3]
    np.testing.assert_array_equal(dst.numpy(), expected)
    with pytest.raises(ValueError, match="must lie inside"):
        kernel.run(Window((0, 5)))
    kernel.run()
    expected[1, :, 1:4] = src[0]
    np.testing.assert_array_equal(dst.numpy(), expected)


def test_the_scheduler_runs_the_batch_kernel(on):
    dst, kernel = on.put(np.zeros((2, 2, 3, 4), np.int32)), on.BatchConcatenateLayerKernel()
    kernel.configure(on.put(X), 1, dst)
    if isinstance(dst, Tensor):
        Scheduler.get().schedule(kernel, Window.DimY)
    else:
        cl.CLScheduler.get().enqueue(kernel)
    np.testing.assert_array_equal(dst.numpy(), [0 * X, X])


@pytest.mark.parametrize(
    ("indices", "output", "axis", "error", "message"),
    [
        ([0], TensorInfo(), 3, np.exceptions.AxisError, "axis 3 is out of range"),
        ([0], TensorInfo(), "0", TypeError, "axis is '0'"),
        ([0.0], TensorInfo(), 0, TypeError, "must be integers"),
        ([0], TensorInfo((6,)), 0, ValueError, r"the result has shape \(1, 3, 2\)"),
        ([0], TensorInfo(data_type=DataType.F32), 0, TypeError, "must have one type"),
        ([0], TensorInfo(padding=2**31), 0, ValueError, "too large"),
    ],
)
def test_configure_raises_what_validate_reports(on, indices, output, axis, error, message):
    tensors = on.put(X), on.put(indices), on.Tensor(output)
    status = on.Gather.validate(*[tensor.info for tensor in tensors], axis)
    assert (bool(status), status.error_code) == (False, ErrorCode.RUNTIME_ERROR)
    with pytest.raises(error, match=message) as raised:
        on.Gather().configure(*tensors, axis)
    assert str(raised.value) == status.error_description
    assert tensors[2].info == output


def test_validate_changes_nothing_and_never_raises(on):
    src, dst = on.put(X), TensorInfo(data_type=DataType.F16)
    assert on.Cast.validate(src.info, dst)
    assert dst == TensorInfo(data_type=DataType.F16)
    assert "pass its .info" in on.Cast.validate(src, dst).error_description
    assert not on.Cast.validate(None, dst)
    assert not on.Cast.validate(src.info, dst, "wrap")
    assert not on.ConcatenateLayer.validate([], dst, 0)


def test_a_raw_array_is_refused_with_its_conversion(on):
    with pytest.raises(TypeError, match=r"inputs_vector\[1\] is a ndarray.*from_numpy.*to_device"):
        on.ConcatenateLayer().configure([on.put(X), X], on.Tensor(), 0)
    with pytest.raises(TypeError, match="it must be a list"):
        on.ConcatenateLayer().configure(None, on.Tensor(), 0)


def test_run_needs_configure_and_allocate(on):
    for unconfigured in (on.Cast(), on.BatchConcatenateLayerKernel()):
        with pytest.raises(ValueError, match=r"not configured; call configure\(\)"):
            unconfigured.run()
    cast = on.Cast()
    cast.configure(on.put(X), on.Tensor(TensorInfo(data_type=DataType.U8)))
    with pytest.raises(ValueError, match=r"Cast: output: .* call allocate\(\)"):
        cast.run()


def test_a_failed_configure_keeps_the_old_one(on):
    cast, dst = on.Cast(), on.put(np.zeros(X.shape, np.uint8))
    cast.configure(on.put(X), dst)
    with pytest.raises(ValueError, match="shape"):
        cast.configure(on.put([1]), dst)
    cast.run()
    np.testing.assert_array_equal(dst.numpy(), X)


def test_each_run_reads_the_memory_that_its_tensors_have_then():
    src, dst = Tensor.from_numpy(X), Tensor.from_numpy(np.zeros(X.shape))
    cast = NECast()
    cast.configure(src, dst)
    for frame in (X[::-1], np.asfortranarray(X + 1)):
        src.import_memory(frame)
        cast.run()
        np.testing.assert_array_equal(dst.numpy(), frame)


def test_sub_tensors_as_outputs():
    whole = Tensor(TensorInfo((8, 3, 2), 1, DataType.F32))
    cast = NECast()
    cast.configure(Tensor.from_numpy(X), SubTensor(whole, (4, 3, 2), (4,)))
    whole.allocate()
    cast.run()
    np.testing.assert_array_equal(whole.numpy(), np.concatenate([0 * X, X], -1))


def test_types_that_are_only_moved_must_match():
    dates, dst = Tensor.from_numpy(np.array([1, 2], "M8[s]")), Tensor()
    assert result(NEConcatenateLayer, dst, [dates] * 2, dst, 0).dtype == "M8[s]"
    other = TensorInfo((2,), 1, "M8[D]")
    assert "types differ" in NEConcatenateLayer.validate([other], dates.info, 0).error_description


def test_configure_logs_its_parameters(caplog):
    with caplog.at_level(logging.DEBUG, "acl_cy"):
        NECast().configure(Tensor.from_numpy(X), Tensor.from_numpy(X), ConvertPolicy.WRAP)
    assert "NECast.configure" in caplog.text
    assert "shape=(2, 3, 4)" in caplog.text
    assert "ConvertPolicy.WRAP" in caplog.text


def test_signatures_are_visible():
    assert str(inspect.signature(NEGather().configure)) == "(input, indices, output, axis=0)"
    assert str(inspect.signature(CLGather.validate)).endswith("axis=0, *, compile_context=None)")


def test_importing_the_functions_loads_no_extras():
    code = """
        import sys, acl_cy.functions
        print([name for name in ("pyopencl", "ml_dtypes", "torch") if name in sys.modules])
    """
    assert run_python(code) == []


@pytest.mark.opencl
def test_a_compile_context_comes_first_or_by_keyword():
    context = cl.CLKernelLibrary.get().get_compile_context()
    for first, options in [((context,), {}), ((), {"compile_context": context})]:
        dst = cl.CLTensor(TensorInfo(data_type=DataType.F32))
        actual = result(CLCast, dst, *first, cl.to_device(X), dst, **options)
        np.testing.assert_array_equal(actual, X)
    host = Tensor.from_numpy(X)
    with pytest.raises(TypeError, match="CLCast: input is a Tensor"):
        CLCast().configure(host, dst)
    with pytest.raises(TypeError, match="NECast: output is a CLTensor"):
        NECast().configure(host, dst)
    with pytest.raises(TypeError, match="takes no compile_context"):
        NECast().configure(host, host, compile_context=context)
