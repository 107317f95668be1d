import threading
from collections.abc import Callable
from typing import Any, final

from acl_cy._native.cl.storage import Storage

class ThreadState(threading.local):
    def __init__(self) -> None: ...

@final
class Check: ...

@final
class Mark: ...

@final
class FaultLog:
    def __new__(
        cls, new_page: Callable[[int], Any], read_page: Callable[[Any, int, int], bytes]
    ) -> FaultLog: ...
    def settle(self) -> int: ...
    def require_sound(self, storage: Storage, start: int, end: int) -> None: ...
    def pass_on(
        self, sources: list[tuple[Storage, int, int]], storage: Storage, start: int, end: int
    ) -> None: ...

def raise_for_thread() -> None: ...
