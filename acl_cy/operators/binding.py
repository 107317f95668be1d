"""Turns an operator's Signature, declared once, into the methods of all its classes.

A class chooses its backend with OnCPU or OnCL, says in `_configure` what it keeps, and binds::

    configure = Configure(Cast[Tensor])
    validate = Validate(Cast[ITensorInfo])
"""

from __future__ import annotations

import inspect
import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from types import GenericAlias, MethodType
from typing import Any, Generic, ParamSpec, Protocol, TypeVar, get_origin, overload

from acl_cy._native.bindings.host import HOST
from acl_cy._native.bindings.operator import Operator, OperatorHolder
from acl_cy._native.core.values import Status
from acl_cy._native.operators.lowering import Lowering
from acl_cy._native.runtime.backend import Backend
from acl_cy.cl import CLCompileContext, CLKernelLibrary

T = TypeVar("T")  # An operand: a tensor, or its info.
P = ParamSpec("P")

_ONE: Any = T
_OPTIONAL, _LIST = _ONE | None, GenericAlias(Sequence, _ONE)

_logger = logging.getLogger("acl_cy")


@dataclass(eq=False)
class Signature(Generic[T]):
    """An operator's arguments, in ACL's order.

    Fields of type ``T``, ``T | None`` and ``Sequence[T]`` are its operands, in the order of the
    Lowering's slots. An operand that is None has no slot. The annotations are read at run time, so
    a subclass's module must not postpone them.
    """

    compile_context: CLCompileContext | None = field(default=None, kw_only=True, repr=False)

    def lowering(self) -> Lowering:
        """The operator with its parameters."""
        raise NotImplementedError

    def operands(self, owner: str) -> dict[str, T]:
        """The operands, by the names that error messages give them."""
        operands: dict[str, T] = {}
        for argument in fields(self):
            name, value = argument.name, getattr(self, argument.name)
            if argument.type == _LIST:
                if not isinstance(value, Iterable):
                    raise TypeError(
                        f"{owner}: {name} is a {type(value).__name__}; it must be a list"
                    )
                setattr(self, name, value := tuple(value))
                operands |= {f"{name}[{i}]": item for i, item in enumerate(value)}
            elif argument.type == _ONE or (argument.type == _OPTIONAL and value is not None):
                operands[name] = value
        return operands


class Configurable:
    """What Configure and Validate need of a class."""

    @classmethod
    def _parse(
        cls, declared: Callable[..., Signature[Any]], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Signature[Any]:
        return declared(*args, **kwargs)

    @classmethod
    def _backend(cls, compile_context: CLCompileContext | None) -> Backend:
        raise NotImplementedError

    @classmethod
    def _operator(cls, signature: Signature[Any], infos: dict[str, Any]) -> Operator:
        backend = cls._backend(signature.compile_context)
        return Operator(cls.__name__, signature.lowering(), backend, infos)

    def _configure(self, signature: Signature[Any]) -> None:
        raise NotImplementedError


class OnCPU(Configurable):
    @classmethod
    def _backend(cls, compile_context: CLCompileContext | None) -> Backend:
        if compile_context is not None:
            raise TypeError(f"{cls.__name__} runs on the CPU, so it takes no compile_context")
        return HOST


class OnCL(Configurable):
    @classmethod
    def _parse(
        cls, declared: Callable[..., Signature[Any]], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Signature[Any]:
        if args and isinstance(args[0], CLCompileContext):
            return declared(*args[1:], compile_context=args[0], **kwargs)
        return declared(*args, **kwargs)

    @classmethod
    def _backend(cls, compile_context: CLCompileContext | None) -> Backend:
        if compile_context is None:
            compile_context = CLKernelLibrary.get().get_compile_context()
        if not isinstance(compile_context, CLCompileContext):
            raise TypeError(
                f"{cls.__name__}: compile_context is a {type(compile_context).__name__}; "
                "it must be a CLCompileContext"
            )
        return compile_context.backend


class _CLConfigure(Protocol[P]):
    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> None: ...
    @overload
    def __call__(self, context: CLCompileContext, /, *args: P.args, **kwargs: P.kwargs) -> None: ...


class Configure(Generic[P]):
    """A `configure` method with a Signature's arguments."""

    def __init__(self, declared: Callable[P, Signature[Any]]) -> None:
        def configure(self: Configurable, /, *args: Any, **kwargs: Any) -> None:
            """Check the arguments, fill in what the outputs' infos lack, and get ready to run.

            Raises what `validate` would report, and then changes nothing.
            """
            signature = self._parse(declared, args, kwargs)
            _logger.debug("%s.configure: %r", type(self).__name__, signature)
            self._configure(signature)

        self._declared, self._function = declared, configure

    def __set_name__(self, owner: type[Configurable], name: str) -> None:
        _describe(self._function, owner, self._declared)

    @overload
    def __get__(self, instance: None, owner: type) -> Callable[..., None]: ...
    @overload
    def __get__(self, instance: OnCL, owner: type) -> _CLConfigure[P]: ...
    @overload
    def __get__(self, instance: OnCPU, owner: type) -> Callable[P, None]: ...
    def __get__(self, instance: Configurable | None, owner: type) -> Callable[..., None]:
        return self._function if instance is None else MethodType(self._function, instance)


class Validate(Generic[P]):
    """A static `validate` method with a Signature's arguments."""

    def __init__(self, declared: Callable[P, Signature[Any]]) -> None:
        def validate(cls: type[Configurable], /, *args: Any, **kwargs: Any) -> Status:
            """Whether `configure` would accept tensors with these infos. Changes nothing."""
            try:
                signature = cls._parse(declared, args, kwargs)
                return cls._operator(signature, signature.operands(cls.__name__)).support
            except Exception as error:
                return Status.from_exception(error)

        self._declared, self._function = declared, validate

    def __set_name__(self, owner: type[Configurable], name: str) -> None:
        _describe(self._function, owner, self._declared)

    def __get__(self, instance: object, owner: type) -> Callable[P, Status]:
        return MethodType(self._function, owner)


def _describe(function: Any, owner: type, declared: Callable[..., Signature[Any]]) -> None:
    """Let `help` and `inspect.signature` show the declared arguments."""
    signature = inspect.signature((get_origin(declared) or declared).__init__)
    function.__qualname__ = f"{owner.__name__}.{function.__name__}"
    function.__signature__ = inspect.Signature(
        [
            parameter.replace(annotation=parameter.empty)
            for parameter in signature.parameters.values()
            if parameter.name != "compile_context" or issubclass(owner, OnCL)
        ]
    )


class IOperator(OperatorHolder, Configurable):
    """A stateless operator: configured from infos, and run on a TensorPack by any threads."""

    def _configure(self, signature: Signature[Any]) -> None:
        infos = signature.operands(type(self).__name__)
        operator = self._operator(signature, infos)
        operator.commit(infos)
        self._hold(operator)


class ICpuOperator(IOperator, OnCPU):
    """An operator on Tensors."""


class IClOperator(IOperator, OnCL):
    """An operator on CLTensors. Its `configure` also takes a compile context."""
