"""Each kernel, in the shapes that it takes on other kinds of device too, bit for bit as the CPU."""

import numpy as np
import pytest

import acl_cy as acl
from acl_cy import cl
from acl_cy.core import DataType, QuantizationInfo
from acl_cy.runtime import Tensor
from tests.cl.support import assert_as_on_cpu
from tests.support.checks import assert_identical
from tests.support.layouts import DENSE, LAYOUTS, Layout
from tests.support.values import NUMBERS, random_bits

PLACES = [LAYOUTS[name] for name in ("dense", "cropped", "stepped", "reversed", "transposed")]


@pytest.mark.oclgrind
@pytest.mark.usefixtures("geometry")
class TestEveryKernel:
    @pytest.mark.parametrize(("source", "target"), [("u1", "f2"), ("f4", "i1"), ("i2", "i2")])
    def test_cast(self, rng, source, target):
        x = random_bits(rng, 9200, source)
        for start, end in [(0, 9200), (0, 1), (1, 9200), (7, 9197), (2, 37)]:
            assert_as_on_cpu(acl.cast, x[start:end], target)
        for shape in [(5, 7, 3), (3, 41)]:
            for layout in PLACES:
                x = random_bits(rng, shape, source)
                assert_as_on_cpu(acl.cast, layout.holding(x), target)
                assert_as_on_cpu(acl.cast, x, target, layout=layout)

    def test_unaligned_and_swapped(self, rng):
        odd = Layout(offset=1, swapped=True)
        x = odd.holding(random_bits(rng, (9, 11), "f4"))
        assert_as_on_cpu(acl.cast, x, "i2", layout=odd)
        assert_as_on_cpu(acl.gather, x, odd.holding(np.int16([8, -9, 3])))

    @pytest.mark.parametrize("dtype", ["u1", "f8", "c16"])
    @pytest.mark.parametrize("shape", [(70, 67), (2, 3, 1100), (2, 33, 35)], ids=str)
    def test_transpose(self, rng, dtype, shape):
        x = random_bits(rng, (*shape[:-2], shape[-1], shape[-2]), dtype).swapaxes(-1, -2)
        assert_as_on_cpu(acl.concatenate, [x], layout=LAYOUTS["cropped"])

    @pytest.mark.parametrize("dtype", ["u1", "f4"])
    @pytest.mark.parametrize("widths", [(3, 1), (1, 1, 1), (4, 8), (1, 2) * 20, (333, 1, 70)])
    def test_concatenate(self, rng, dtype, widths):
        for rows in [(3,), (2, 45)] if sum(widths) > 20 else [(1111,), (2, 45)]:
            arrays = [random_bits(rng, (*rows, width), dtype) for width in widths]
            assert_as_on_cpu(acl.concatenate, arrays, -1, layout=LAYOUTS["cropped"])
            arrays[0] = arrays[0][::-1]
            assert_as_on_cpu(acl.concatenate, arrays, -1)
        assert_as_on_cpu(acl.concatenate, [random_bits(rng, n * 7, dtype) for n in widths])

    @pytest.mark.parametrize("dtype", ["u1", "f4"])
    def test_long_rows_at_odd_addresses(self, rng, dtype):
        length = 7000 // np.dtype(dtype).itemsize
        x = random_bits(rng, (3, length + 5), dtype)
        assert_as_on_cpu(acl.concatenate, [x, x[:, 1:-2]], 1, layout=LAYOUTS["cropped"])
        assert_as_on_cpu(acl.gather, x, np.array([2, 0, 1]))

    def test_concatenate_mixed_types(self, rng):
        arrays = [random_bits(rng, (20, 3), dtype) for dtype in ["u1", "i2", "u1", "i2"]]
        assert_as_on_cpu(acl.concatenate, arrays, 1)

    def test_requantize(self, backend):
        if not backend.traits.divides_exactly:
            pytest.skip("the device lacks correctly rounded division")

        def quantized(make, scale, offset):
            x = np.arange(256, dtype=np.uint8).reshape(32, 8)
            info = QuantizationInfo(scale, offset)
            return make(x, data_type=DataType.QASYMM8, quantization_info=info)

        scales = [(0.3, 7), (0.15, 100), (0.7, -3)]
        ours = acl.concatenate([quantized(cl.to_device, *pair) for pair in scales], 1)
        theirs = acl.concatenate([quantized(Tensor.from_numpy, *pair) for pair in scales], 1)
        assert_identical(ours.numpy(), np.asarray(theirs))
        assert ours.info.quantization_info == QuantizationInfo(0.3, 7)

    @pytest.mark.parametrize("dtype", ["u1", "f4"])
    @pytest.mark.parametrize(
        ("shape", "axis"),
        [((50,), 0), ((9, 3), 0), ((9, 37), 0), ((9, 16), 0), ((333, 3), 1), ((2, 5, 90), 2)],
        ids=str,
    )
    def test_gather(self, rng, dtype, shape, axis):
        x = random_bits(rng, shape, dtype)
        for count in (3, 4, 70 if x.size < 900 else 9):
            indices = rng.integers(-shape[axis], shape[axis], count)
            assert_as_on_cpu(acl.gather, x, indices, axis)
            assert_as_on_cpu(acl.gather, x[::-1], indices[::-1], axis, layout=LAYOUTS["cropped"])

    @pytest.mark.parametrize(
        ("shape", "axis"),
        [((4,), 0), ((4, 37), 0), ((40, 4), 1), ((4, 0), 0), ((0, 4), 0)],
        ids=str,
    )
    def test_a_bad_index_reads_nothing(self, shape, axis):
        indices = cl.to_device([0, 1 << 20, -5, 4])
        with pytest.raises(IndexError, match="out of range"):
            acl.gather(cl.to_device(np.ones(shape, np.uint8)), indices, axis).numpy()


def test_elements_of_several_words_in_eight_dimensions(rng):
    x = random_bits(rng, (3,) * 8, "V6")[(slice(None, None, 2),) * 8]
    assert_as_on_cpu(acl.concatenate, [x, x], 3)
    assert_as_on_cpu(acl.gather, x, np.array([1, 0]), 5)


def test_large_transposed_pieces_among_others(rng):
    x = random_bits(rng, (300, 301), "f4")
    assert_as_on_cpu(acl.concatenate, [x.T, x[:5, :300], x[::-1].T], layout=DENSE)


@pytest.mark.parametrize("source", [dtype for dtype in NUMBERS if dtype.kind in "fV"], ids=str)
def test_nans_keep_the_bits_that_they_do_on_the_cpu(rng, source):
    bits = random_bits(rng, 4096, f"u{source.itemsize}")
    x = (bits | np.array(np.inf, source).view(bits.dtype)).view(source)
    for target in (dtype for dtype in NUMBERS if dtype.kind in "fV"):
        assert_identical(acl.cast(cl.to_device(x), target).numpy(), acl.cast(x, target))
