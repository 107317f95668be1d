from collections.abc import Callable
from typing import final

from acl_cy._native.cl.storage import Storage

@final
class ConstantCache:
    def __new__(cls, start_upload: Callable[[bytes], tuple[Storage, object]]) -> ConstantCache: ...
    def __len__(self) -> int: ...
    @property
    def upload_count(self) -> int: ...
