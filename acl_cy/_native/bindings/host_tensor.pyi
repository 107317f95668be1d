import sys
from collections.abc import Iterable
from typing import Any, Self

from numpy.typing import DTypeLike, NDArray

from acl_cy._enums import DataType
from acl_cy._native.core.tensor_info import ITensorInfo
from acl_cy._native.core.values import QuantizationInfo
from acl_cy._native.runtime.tensor import BaseTensor

class Tensor(BaseTensor):
    def __init__(self, info: ITensorInfo | None = None) -> None: ...
    @staticmethod
    def from_numpy(
        array: object,
        *,
        data_type: DataType | None = None,
        quantization_info: QuantizationInfo | None = None,
    ) -> Tensor: ...
    @staticmethod
    def from_dlpack(source: object) -> Tensor: ...
    def allocate(self) -> Self: ...
    def import_memory(self, memory: object) -> Self: ...
    def numpy(self, *, padded: bool = False) -> NDArray[Any]: ...
    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[Any]: ...
    if sys.version_info >= (3, 12):
        def __buffer__(self, flags: int, /) -> memoryview: ...
    def __dlpack__(self, **options: Any) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...

class SubTensor(Tensor):
    def __init__(
        self,
        parent: Tensor,
        tensor_shape: Iterable[int],
        coords: Iterable[int] = (),
        extend_parent: bool = False,
    ) -> None: ...
