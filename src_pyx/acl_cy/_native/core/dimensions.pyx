"""One integer for each dimension, fastest first: shapes, strides, coordinates and steps."""

from itertools import islice
from math import prod

import numpy as np

from cpython.number cimport PyNumber_Index

from acl_cy._native.core.layout cimport clear_shape, element_count, same_sizes
from acl_cy._native.core.values cimport LIMIT, in_range


cdef int as_dimension(object dimension, str role) except -1:
    number = PyNumber_Index(dimension)
    if not 0 <= number < c.MAX_DIMS:
        raise IndexError(f"{role}: dimension is {number}; it must be from 0 to {c.MAX_DIMS - 1}")
    return number


cdef tuple as_entries(const int64_t* values, int count):
    return tuple([values[d] for d in range(count)])


cdef int require_addressable(const c.TensorShape* shape, int64_t element_size) except -1:
    cdef int64_t room = LIMIT // max(element_size, 1)
    cdef int d
    for d in range(shape.rank):
        room //= max(shape.sizes[d], 1)
    if room == 0:
        raise ValueError(f"a tensor of shape {as_entries(shape.sizes, shape.rank)} is too large to "
                         "address; the limit is 2**60 bytes")
    return 0


cdef tuple unpacked(tuple arguments):
    """The entries of a call that gave them one by one, or as one iterable."""
    if len(arguments) == 1 and np.iterable(arguments[0]):
        return tuple(islice(arguments[0], c.MAX_DIMS + 1))
    return arguments


cdef class Dimensions(Value):
    """Up to 8 integers, given one by one or as an iterable. They equal a tuple of the same."""

    def __cinit__(self):
        self.lowest = -LIMIT

    def __init__(self, *entries):
        self.assign(unpacked(entries))

    cdef int assign(self, tuple entries) except -1:
        """Replace every entry, or none if one is refused."""
        cdef c.TensorShape value
        cdef int d
        name = type(self).__name__
        if len(entries) > c.MAX_DIMS:
            raise ValueError(f"{name}: there are too many dimensions; the limit is {c.MAX_DIMS}")
        value.rank = len(entries)
        for d in range(c.MAX_DIMS):
            value.sizes[d] = self.filler
            if d < value.rank:
                value.sizes[d] = in_range(entries[d], self.lowest, LIMIT, f"{name}: dimension {d}")
        if isinstance(self, TensorShape):
            require_addressable(&value, 1)
        self.value = value
        return 0

    cdef tuple entries(self):
        return as_entries(self.value.sizes, self.value.rank)

    cdef tuple fields(self):
        return self.entries()

    def __eq__(self, other):
        if isinstance(other, (tuple, list)):
            try:
                other = type(self)(other)
            except (TypeError, ValueError):
                return False
        if type(other) is not type(self):
            return NotImplemented
        cdef const c.TensorShape* theirs = &(<Dimensions>other).value
        return (self.value.rank < 0) == (theirs.rank < 0) and same_sizes(&self.value, theirs)

    def __len__(self):
        return max(self.value.rank, 0)

    def __iter__(self):
        return iter(self.entries())

    def __getitem__(self, key):
        if isinstance(key, slice) or PyNumber_Index(key) < 0:
            return self.entries()[key]
        return self.value.sizes[as_dimension(key, type(self).__name__)]

    def __setitem__(self, dimension, value):
        self.set(dimension + len(self) if PyNumber_Index(dimension) < 0 else dimension, value)

    @property
    def num_dimensions(self):
        """The rank, as it was given."""
        return len(self)

    @property
    def x(self):
        return self.value.sizes[0]

    @property
    def y(self):
        return self.value.sizes[1]

    @property
    def z(self):
        return self.value.sizes[2]

    def set(self, dimension, value):
        """Set one entry, raising the rank to include it. Returns self."""
        cdef int d = as_dimension(dimension, type(self).__name__)
        self.assign((*as_entries(self.value.sizes, d), value, *self.entries()[d + 1:]))
        return self

    def remove_dimension(self, dimension):
        """Drop one entry. Higher ones move down."""
        cdef int d = as_dimension(dimension, type(self).__name__)
        if d >= self.value.rank:
            raise IndexError(f"remove_dimension: {self!r} has no dimension {d}")
        self.assign(self.entries()[:d] + self.entries()[d + 1:])

    def collapse(self, n, first=0):
        """Replace the `n` entries from `first` on by their product."""
        cdef int start = as_dimension(first, "collapse")
        cdef int end = start + in_range(n, 0, c.MAX_DIMS - start, "collapse: n")
        cdef tuple entries = self.entries()
        if len(entries[start:end]) > 1:
            self.assign((*entries[:start], prod(entries[start:end]), *entries[end:]))

    def collapse_from(self, start):
        """Replace the entries from `start` on by their product."""
        self.collapse(c.MAX_DIMS - as_dimension(start, "collapse_from"), start)


cdef class TensorShape(Dimensions):
    """A tensor's sizes, fastest dimension first: a NumPy shape reversed.

    Dimensions past the rank read as 1, and equality ignores trailing 1s. ``TensorShape()`` is not
    configured yet; ``TensorShape(())`` is a scalar's.

    Examples
    --------
    >>> from acl_cy.core import TensorShape
    >>> shape = TensorShape(2, 3, 5)
    >>> shape.total_size, shape[3], shape == (2, 3, 5, 1)
    (30, 1, True)
    >>> shape.collapsed_from(1)
    TensorShape(2, 15)
    """

    def __cinit__(self):
        self.filler = 1
        self.lowest = 0
        clear_shape(&self.value, c.NOT_CONFIGURED)

    def __init__(self, *sizes):
        if len(sizes) == 1 and isinstance(sizes[0], TensorShape):
            self.value = (<TensorShape>sizes[0]).value
        elif sizes:
            self.assign(unpacked(sizes))

    cdef tuple fields(self):
        return self.entries() if self.value.rank else ((),)

    @property
    def is_configured(self):
        """False only for ``TensorShape()``."""
        return self.value.rank != c.NOT_CONFIGURED

    @property
    def total_size(self):
        """The number of elements; 0 if not configured."""
        return element_count(&self.value) if self.is_configured else 0

    def total_size_upper(self, dimension):
        """The product of the sizes from `dimension` up."""
        cdef int d = in_range(dimension, 0, c.MAX_DIMS, "total_size_upper: dimension")
        return prod(self.entries()[d:]) if self.is_configured else 0

    def total_size_lower(self, dimension):
        """The product of the sizes below `dimension`."""
        cdef int d = in_range(dimension, 0, c.MAX_DIMS, "total_size_lower: dimension")
        return prod(self.entries()[:d]) if self.is_configured else 0

    def collapsed_from(self, start):
        """A copy with the dimensions from `start` on merged."""
        shape = TensorShape(self)
        shape.collapse_from(start)
        return shape

    @staticmethod
    def broadcast_shape(*shapes):
        """The shape that all broadcast to, aligned at dimension 0. A conflict is a ValueError."""
        given = [shape for shape in map(TensorShape, shapes) if shape.is_configured]
        if not given:
            return TensorShape()
        sizes = []
        for d in range(max(map(len, given))):
            choices = {shape[d] for shape in given} - {1}
            if len(choices) > 1:
                raise ValueError(f"broadcast_shape: {given} differ on dimension {d}; sizes must be "
                                 "equal, or 1")
            sizes.append(choices.pop() if choices else 1)
        return TensorShape(sizes)


cdef TensorShape wrap_shape(const c.TensorShape* shape):
    cdef TensorShape wrapper = TensorShape.__new__(TensorShape)
    wrapper.value = shape[0]
    return wrapper


cdef class Strides(Dimensions):
    """Bytes between neighbours along each dimension. Those past the rank read as 0."""


cdef class Coordinates(Dimensions):
    """An element's position. Negative ones are in the padding; those past the rank read as 0."""


cdef class Steps(Dimensions):
    """Elements that one iteration covers along each dimension. Those past the rank read as 1."""

    def __cinit__(self):
        self.filler = self.lowest = 1
        clear_shape(&self.value, 0)


cdef class ValidRegion(Value):
    """The box of a tensor that holds meaningful values.

    Examples
    --------
    >>> from acl_cy.core import ValidRegion
    >>> region = ValidRegion((1, 1), (25, 11))
    >>> region.start(0), region.end(0)
    (1, 26)
    """

    def __cinit__(self, anchor=(), shape=None):
        self.extent = TensorShape() if shape is None else TensorShape(shape)
        self.first = Coordinates(anchor)
        self.first.value.rank = max(self.first.value.rank, self.extent.value.rank)

    cdef tuple fields(self):
        return self.anchor, self.shape

    def __eq__(self, other):
        return Value.__eq__(self, other)

    @property
    def anchor(self):
        """The first element's Coordinates."""
        return Coordinates(self.first)

    @property
    def shape(self):
        """The box's TensorShape."""
        return TensorShape(self.extent)

    def start(self, dimension):
        """The first coordinate along a dimension."""
        return self.first[as_dimension(dimension, "ValidRegion")]

    def end(self, dimension):
        """One past the last coordinate along a dimension."""
        return self.start(dimension) + self.extent[dimension]
