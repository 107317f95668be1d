"""The small immutable values: BorderSize, QuantizationInfo and Status."""

from itertools import islice

import numpy as np

from acl_cy._enums import ErrorCode

from cpython.number cimport PyIndex_Check, PyNumber_Index
from libc.stdint cimport INT32_MAX, INT32_MIN, UINT32_MAX

from acl_cy._native.core.errors cimport exception_for


cdef int64_t in_range(object value, int64_t low, int64_t high, str role) except? -1:
    """An integer from `low` to `high`. `role` starts the error message."""
    if not PyIndex_Check(value):
        raise TypeError(f"{role} is {value!r}; it must be an integer")
    number = PyNumber_Index(value)
    if not low <= number <= high:
        raise ValueError(f"{role} is {number}; it must be from {low} to {high}")
    return number


cdef class Value:
    """Prints, compares, hashes and pickles as the arguments that would rebuild it."""

    cdef tuple fields(self):
        return ()

    def __repr__(self):
        return f"{type(self).__name__}({', '.join(map(repr, self.fields()))})"

    def __eq__(self, other):
        if type(other) is not type(self):
            return NotImplemented
        return self.fields() == (<Value>other).fields()

    def __hash__(self):
        return hash(self.fields())

    def __reduce__(self):
        return type(self), self.fields()


cdef class BorderSize(Value):
    """Element counts around each XY plane. PaddingSize is the same type.

    Give one count for all sides; two for top and bottom, then left and right; or four, in the
    order top, right, bottom, left. Left and right are on dimension 0.

    Examples
    --------
    >>> from acl_cy.core import BorderSize
    >>> BorderSize(2, 1)
    BorderSize(2, 1, 2, 1)
    """

    def __cinit__(self, *sides):
        if len(sides) == 1 and np.iterable(sides[0]):
            sides = tuple(islice(sides[0], 5))
        if len(sides) not in (0, 1, 2, 4):
            raise TypeError(f"BorderSize: the sides are {sides}; give one, two or four")
        counts = [in_range(side, 0, UINT32_MAX, "BorderSize: a side") for side in sides or (0,)]
        self.top, self.right, self.bottom, self.left = counts * (4 // len(counts))

    cdef tuple fields(self):
        return self.top, self.right, self.bottom, self.left

    def __iter__(self):
        return iter(self.fields())

    def __mul__(self, scale):
        return BorderSize(*[int(side * scale) for side in self.fields()])

    def __rmul__(self, scale):
        return self * scale

    @property
    def empty(self):
        """Whether every side is 0."""
        return not any(self.fields())

    @property
    def uniform(self):
        """Whether all sides are equal."""
        return self.top == self.right == self.bottom == self.left

    def limit(self, other):
        """The smaller of the two borders on each side."""
        return BorderSize(*map(min, self, BorderSize(other)))


cdef class QuantizationInfo(Value):
    """What stored integers mean: ``real = scale * (stored - offset)``.

    Parameters
    ----------
    scale : float or sequence of float
        One, or one for each channel. Kept as float32, in which each must be finite and positive.
    offset : int or sequence of int
        The zero points, one for each scale. They are 0 if left out.

    Examples
    --------
    >>> from acl_cy.core import QuantizationInfo
    >>> QuantizationInfo(0.5, 15).uniform
    (0.5, 15)
    >>> QuantizationInfo(1.0) == QuantizationInfo(1.0, 0)
    True
    """

    def __cinit__(self, scale=(), offset=()):
        given = np.atleast_1d(scale)
        if given.ndim > 1 or given.dtype.kind not in "fiu":
            raise TypeError(f"QuantizationInfo: scale is {scale!r}; it must be a number or a flat "
                            "list of numbers")
        with np.errstate(over="ignore", under="ignore"):
            scales = given.astype(np.float32)
        if not (np.isfinite(scales) & (scales > 0)).all():
            raise ValueError(f"QuantizationInfo: scale is {scale!r}; each must be finite and "
                             "positive as a float32")
        offsets = np.array([in_range(item, INT32_MIN, INT32_MAX, "QuantizationInfo: an offset")
                            for item in np.atleast_1d(offset).tolist()], np.int32)
        if offsets.size not in (0, scales.size):
            raise ValueError(f"QuantizationInfo: there are {offsets.size} offsets for "
                             f"{scales.size} scales; give one for each, or none")
        self.scale_bytes = scales.tobytes()
        self.offset_bytes = offsets.tobytes() or bytes(scales.nbytes)
        self.value.scales = <const float*><const char*>self.scale_bytes
        self.value.offsets = <const int32_t*><const char*>self.offset_bytes
        self.value.scale_count = self.value.offset_count = scales.size

    cdef tuple fields(self):
        if self.value.scale_count == 1:
            return self.uniform
        return (self.scale, self.offset) if self.value.scale_count else ()

    @property
    def scale(self):
        """The scales, as a tuple."""
        return tuple(memoryview(self.scale_bytes).cast("f"))

    @property
    def offset(self):
        """The zero points, as a tuple."""
        return tuple(memoryview(self.offset_bytes).cast("i"))

    @property
    def empty(self):
        """Whether there is no scale."""
        return self.value.scale_count == 0

    @property
    def uniform(self):
        """The first scale and the first offset, or zeros."""
        return (0.0, 0) if self.empty else (self.scale[0], self.offset[0])


cdef QuantizationInfo copy_quantization(const c.QuantizationInfo* borrowed):
    return QuantizationInfo([borrowed.scales[i] for i in range(borrowed.scale_count)],
                            [borrowed.offsets[i] for i in range(borrowed.offset_count)])


cdef class Status(Value):
    """The result of a `validate`: true when all is well, else what `configure` would raise.

    Examples
    --------
    >>> from acl_cy.core import ErrorCode, Status
    >>> bool(Status()), bool(Status(ErrorCode.RUNTIME_ERROR, "too wide"))
    (True, False)
    """

    def __cinit__(self, error_code=ErrorCode.OK, str error_description not None="",
                  exception_type=ValueError):
        self.error_code = ErrorCode(error_code)
        self.error_description = error_description
        self.exception_type = exception_type

    cdef tuple fields(self):
        fields = self.error_code, self.error_description, self.exception_type
        return fields[:2] if self.exception_type is ValueError else fields

    def __bool__(self):
        return self.error_code == ErrorCode.OK

    @staticmethod
    def from_exception(error):
        """The failure that an exception describes."""
        kinds = np.exceptions.AxisError, TypeError, ValueError, IndexError, MemoryError, ImportError
        matching = [kind for kind in kinds if isinstance(error, kind)]
        return Status(ErrorCode.RUNTIME_ERROR, str(error), (matching or [RuntimeError])[0])

    def throw_if_error(self):
        """Raise the failure, if this is one."""
        if not self:
            raise self.exception_type(self.error_description)


cdef Status wrap_status(const c.Status* status):
    if status.code == c.OK:
        return Status()
    cdef str message = (<char*>status.message).decode()
    code = (ErrorCode.UNSUPPORTED_EXTENSION_USE if status.code == c.UNSUPPORTED
            else ErrorCode.RUNTIME_ERROR)
    return Status(code, message, type(exception_for(status.code, message)))
