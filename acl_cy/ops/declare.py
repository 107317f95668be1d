"""Declaring an elementwise function: its signature and docstring here, and the rest in Cython."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar, cast

from acl_cy._native.bindings.elementwise import ElementwiseFunction

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Declaration = TypeVar("Declaration", bound=Callable[..., Any])


def elementwise(declaration: Declaration) -> Declaration:
    """Replace a function that has no body with the formula of its name."""
    return cast("Declaration", ElementwiseFunction(declaration))
