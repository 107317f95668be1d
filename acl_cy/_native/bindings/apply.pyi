from typing import Any

from acl_cy._native.operators.lowering import Lowering

def apply(lowering: Lowering, out: object, *inputs: object) -> Any: ...
