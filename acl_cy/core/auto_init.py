"""Filling in what an output's info lacks. Each function returns whether it changed the info."""

from collections.abc import Iterable

from acl_cy._enums import DataLayout, DataType
from acl_cy._native.core.tensor_info import ITensorInfo, TensorInfo
from acl_cy._native.core.values import QuantizationInfo

_ASYMMETRIC = (DataType.QASYMM8, DataType.QASYMM8_SIGNED, DataType.QASYMM16)


def auto_init_if_empty(
    info: ITensorInfo,
    source: ITensorInfo | Iterable[int],
    num_channels: int = 1,
    data_type: DataType = DataType.UNKNOWN,
    quantization_info: QuantizationInfo | None = None,
) -> bool:
    """Describe a tensor whose shape is not configured. Its padding stays.

    Parameters
    ----------
    info : TensorInfo
    source : TensorInfo or shape
        An info gives its shape, type, channels, quantization, layout and constness.
    num_channels, data_type, quantization_info
        What goes with a shape. A type or a quantization that is left out stays as it is.

    Examples
    --------
    >>> from acl_cy.core import DataType, TensorInfo, auto_init_if_empty
    >>> info = TensorInfo()
    >>> auto_init_if_empty(info, (2, 3), 1, DataType.F32), auto_init_if_empty(info, (4,))
    (True, False)
    """
    if info.tensor_shape.is_configured:
        return False
    if isinstance(source, ITensorInfo):
        info.set_data_layout(source.data_layout).set_are_values_constant(source.are_values_constant)
        quantization_info = source.quantization_info
    else:
        source = TensorInfo(source, num_channels, data_type)
    if source.data_type is not DataType.UNKNOWN:
        info.set_type_like(source)
    if quantization_info is not None:
        info.set_quantization_info(quantization_info)
    return set_shape_if_empty(info, source.tensor_shape)


def set_shape_if_empty(info: ITensorInfo, shape: Iterable[int]) -> bool:
    """Set the shape if it is not configured."""
    if empty := not info.tensor_shape.is_configured:
        info.set_tensor_shape(shape)
    return empty


def set_data_type_if_unknown(info: ITensorInfo, data_type: DataType) -> bool:
    """Set the type if it is UNKNOWN."""
    if unknown := info.data_type is DataType.UNKNOWN:
        info.set_data_type(data_type)
    return unknown


def set_data_layout_if_unknown(info: ITensorInfo, data_layout: DataLayout) -> bool:
    """Set the layout if it is UNKNOWN."""
    if unknown := info.data_layout is DataLayout.UNKNOWN:
        info.set_data_layout(data_layout)
    return unknown


def set_quantization_info_if_empty(info: ITensorInfo, quantization_info: QuantizationInfo) -> bool:
    """Set the quantization of an asymmetric type that has none."""
    if empty := info.quantization_info.empty and info.data_type in _ASYMMETRIC:
        info.set_quantization_info(quantization_info)
    return empty
