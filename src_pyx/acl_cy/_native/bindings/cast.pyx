"""Cast for Python."""

cimport numpy as cnp

from acl_cy._native.bindings.call cimport (
    Call,
    add_input,
    add_output,
    begin,
    dtype_of_operand,
    end,
    run,
)
from acl_cy._native.operators.lowering cimport Lowering
from acl_cy._native.bindings.shortcuts cimport small_cast
from acl_cy._native.bindings.tracer cimport Tracer, trace_cast
from acl_cy._native.core.dtypes cimport as_dtype
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.cast cimport plan_cast
from acl_cy._native.plan.plan cimport Plan

cnp.import_array()


cdef inline bint is_second(str argument, object value, str first, str second) except -1:
    """Which of two words an option is."""
    if value is first or value is second:
        return value is second
    if isinstance(value, str) and value in (first, second):
        return value == second
    raise ValueError(f"cast: {argument} is {value!r}; it must be {first!r} or {second!r}")


cdef inline int require_number(str subject, cnp.dtype dtype, const TensorInfo* info) except -1:
    """The operator would refuse it too, but knows no name for the type."""
    if info.data_type == OPAQUE or info.data_type == UNKNOWN:
        raise TypeError(f"cast: {subject} {dtype}; it must be bool, an integer or a real float of "
                        "up to 64 bits")
    return 0


def cast(x, dtype, *, policy="saturate", rounding="trunc", out=None):
    """Convert to another type, clamping where ``astype`` would wrap.

    Parameters
    ----------
    x : array_like
        Booleans, integers, or floats of 16 to 64 bits.
    dtype : dtype-like
        The result's type, or ``"bfloat16"``. Conversion to a float rounds once, to nearest even.
    policy : {"saturate", "wrap"}
        Whether an integer that does not fit is clamped or keeps its low bits. A float is clamped
        under either policy, and NaN gives 0.
    rounding : {"trunc", "nearest"}
        Whether a float becomes an integer by rounding toward zero or half to even.
    out : array, optional
        Receives the result, and must have its shape and type.

    Returns
    -------
    array
        `out`, or a new array in the memory order of `x`.

    Examples
    --------
    >>> import acl_cy as acl
    >>> acl.cast([-1.0, 2.5, 300.0], "uint8")
    array([  0,   2, 255], dtype=uint8)
    >>> acl.cast([-1, 300], "uint8", policy="wrap")
    array([255,  44], dtype=uint8)
    """
    cdef bint wrap = is_second("policy", policy, "saturate", "wrap")
    cdef bint nearest = is_second("rounding", rounding, "trunc", "nearest")
    cdef ConvertPolicy overflow = WRAP if wrap else SATURATE
    cdef RoundingPolicy fractions = TO_NEAREST_EVEN if nearest else TO_ZERO
    cdef cnp.dtype target = as_dtype(dtype, "cast: dtype")
    cdef Call call
    if out is None and (result := small_cast(x, target, overflow, fractions)) is not None:
        return result
    if type(x) is Tracer:
        return trace_cast(<Tracer>x, target, overflow, fractions, out)
    begin(&call, "cast", 1)
    try:
        source = add_input(&call, x, ACL_SRC, "x")
        _output = add_output(&call, out, target, UNKNOWN)
        require_number("x has dtype", dtype_of_operand(source), &call.infos[0])
        require_number("dtype is", target, &call.infos[1])
        plan_cast(&call.infos[0], &call.infos[1], overflow, fractions, &call.plan, &call.status)
        return run(&call, out, target, source)
    finally:
        end(&call)


cdef class CastLowering(Lowering):
    cdef ConvertPolicy policy
    cdef RoundingPolicy rounding

    def __cinit__(self, policy, rounding):
        if policy not in (WRAP, SATURATE):
            raise ValueError(f"cast: policy is {policy!r}; it must be a ConvertPolicy")
        if rounding not in (TO_ZERO, TO_NEAREST_EVEN):
            raise ValueError(f"cast: rounding is {rounding!r}; it must be RoundingPolicy.TO_ZERO "
                             "or TO_NEAREST_EVEN")
        self.declare("cast", ("x",))
        self.policy = policy
        self.rounding = rounding

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        return plan_cast(&infos[0], &infos[1], self.policy, self.rounding, plan, status)
