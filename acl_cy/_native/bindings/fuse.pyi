from collections.abc import Callable
from typing import Any

def call_fused(
    function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any], out: Any
) -> Any: ...
