"""Many elementwise steps in one pass over memory."""

from __future__ import annotations

import sys
from functools import reduce, update_wrapper
from types import MethodType
from typing import TYPE_CHECKING, Any

from acl_cy._native.bindings.fuse import call_fused

if TYPE_CHECKING:
    from collections.abc import Callable


class Fused:
    """What `fuse` returns."""

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function, updated=())
        self.__wrapped__ = function

    def __call__(self, /, *arguments: Any, out: Any = None, **keywords: Any) -> Any:
        return call_fused(self.__wrapped__, arguments, keywords, out)

    def __get__(self, instance: object, owner: type | None = None) -> Callable[..., Any]:
        return self if instance is None else MethodType(self, instance)

    def __repr__(self) -> str:
        return f"acl_cy.fuse({self.__wrapped__!r})"

    def __reduce__(self) -> str | tuple[Any, ...]:
        # As a decorator, it has taken the name by which pickle would look for the function.
        name: str = getattr(self, "__qualname__", "")
        module: object = sys.modules.get(self.__module__)
        named = reduce(lambda owner, part: getattr(owner, part, None), name.split("."), module)
        return name if named is self else (fuse, (self.__wrapped__,))


def fuse(function: Callable[..., Any]) -> Fused:
    """Make a function of arrays run as one pass over memory, with no temporaries.

    The function is traced at every call, so it may use any Python values, and none goes stale. The
    result has the values that calling it directly would give.

    Parameters
    ----------
    function : callable
        Computes one array with the elementwise functions, `cast`, `permute`, Python's operators and
        slices, from its arguments, scalars, and any other arrays. Anything else that is asked of a
        traced array, such as a branch on its values, raises TypeError.

    Returns
    -------
    callable
        Takes the function's arguments, and ``out=``. It runs where its arrays are: if any is a
        CLTensor, on that device, to which each call copies the rest.

    Examples
    --------
    >>> import numpy as np
    >>> import acl_cy as acl
    >>> mean = np.float32([10, 20, 30])
    >>> planes = acl.fuse(lambda x: ((acl.cast(x, "float32") - mean) / 2).T)
    >>> planes(np.uint8([[10, 22, 34], [16, 28, 40]]))
    array([[0., 3.],
           [1., 4.],
           [2., 5.]], dtype=float32)
    """
    if not callable(function):
        raise TypeError(f"fuse: function is {function!r}; it must be callable")
    return Fused(function)
