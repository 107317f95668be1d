from typing import Any

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

from acl_cy._native.cl.storage import Storage
from acl_cy._native.core.tensor_info import ITensorInfo
from acl_cy._native.runtime.tensor import BaseTensor
from acl_cy.cl.backend import CLBackend

@disjoint_base
class DeviceTensor(BaseTensor):
    @property
    def _backend(self) -> CLBackend: ...
    def _start(self, backend: CLBackend, info: ITensorInfo | None) -> None: ...
    def _start_within(
        self, parent: DeviceTensor, shape: object, coords: object, extend_parent: bool
    ) -> None: ...
    def _bytes_needed(self, action: str) -> int: ...
    def _hold(self, storage: Storage, read_only: bool) -> None: ...
    def _adopt(
        self,
        storage: Storage,
        dtype: np.dtype[Any],
        shape: tuple[int, ...],
        strides: tuple[int, ...],
        offset: int,
        read_only: bool,
        like: ITensorInfo | None,
    ) -> None: ...
    def _locate(self) -> tuple[Storage, tuple[int, ...], tuple[int, ...], int, bool]: ...

def host_array(source: object, role: str, may_copy: bool) -> NDArray[Any]: ...
def bytes_at(address: int, size: int, owner: object, read_only: bool) -> NDArray[np.uint8]: ...
def host_bytes(size: int) -> NDArray[np.uint8]: ...
