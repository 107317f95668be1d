from collections.abc import Callable

from acl_cy._native.core.window import Window
from acl_cy._native.runtime.tensor import TensorPack

def run_python(run_part: Callable[[int, int], object], parts: int, threads: int) -> None: ...
def run_native(
    name: str, capsule: object, parameters: bytes, pack: TensorPack, windows: tuple[Window, ...]
) -> None: ...
