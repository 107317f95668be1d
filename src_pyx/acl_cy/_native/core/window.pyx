"""Window: the iterations of a kernel, as a range for each dimension."""

from math import prod

from acl_cy._native.core.dimensions cimport Coordinates, TensorShape, as_dimension, as_entries
from acl_cy._native.core.iteration cimport advance, num_iterations, seek, split_dimension
from acl_cy._native.core.values cimport LIMIT, in_range


cdef class Dimension(Value):
    """``range(start, end, step)`` for one dimension of a Window. A step of 0 stays in place."""

    def __cinit__(self, start=0, end=1, step=1):
        self.value.start = in_range(start, -LIMIT, LIMIT, "Dimension: start")
        self.value.end = in_range(end, self.value.start, LIMIT, "Dimension: end")
        self.value.step = in_range(step, self.value.end > self.value.start, LIMIT,
                                   "Dimension: step")

    cdef tuple fields(self):
        return self.value.start, self.value.end, self.value.step

    def __iter__(self):
        return iter(self.fields())

    @property
    def start(self):
        return self.value.start

    @property
    def end(self):
        return self.value.end

    @property
    def step(self):
        return self.value.step


cdef inline c.Dimension one_at(int64_t start) noexcept:
    return c.Dimension(start, start + 1, 1)


cdef inline bint is_once(c.Dimension dim) noexcept:
    return dim.start == 0 and dim.end == 1 and dim.step == 1


cdef inline bint is_whole(c.Dimension dim, c.Dimension full) noexcept:
    return dim.start == full.start == 0 and dim.step == 1 and dim.end == full.end


cdef Window wrap_window(const c.Window* window):
    cdef Window wrapper = Window.__new__(Window)
    wrapper.value = window[0]
    return wrapper


cdef class Window(Value):
    """The iterations of a kernel: a Dimension, or its (start, end, step), for each dimension.

    Those left out are (0, 1, 1). Indexing gives a Dimension. Iterating gives the Coordinates of
    each iteration, dimension 0 counting fastest.

    Examples
    --------
    >>> from acl_cy.core import Window
    >>> window = Window((1, 5, 2), (3, 5, 1))
    >>> [tuple(at) for at in window]
    [(1, 3), (3, 3), (1, 4), (3, 4)]
    >>> window.split_window(Window.DimY, 1, 2)
    Window((1, 5, 2), (4, 5, 1))
    """

    DimX, DimY, DimZ, DimW, DimV = range(5)
    Dimension = Dimension

    def __cinit__(self):
        cdef int d
        for d in range(c.MAX_DIMS):
            self.value.dims[d] = one_at(0)

    def __init__(self, *dimensions):
        if len(dimensions) > c.MAX_DIMS:
            raise ValueError(f"Window: there are too many dimensions; the limit is {c.MAX_DIMS}")
        for d, dimension in enumerate(dimensions):
            self[d] = dimension

    cdef int rank(self) noexcept:
        cdef int rank = c.MAX_DIMS
        while rank and is_once(self.value.dims[rank - 1]):
            rank -= 1
        return rank

    cdef tuple fields(self):
        return tuple([tuple(self[d]) for d in range(self.rank())])

    def __eq__(self, other):
        return Value.__eq__(self, other)

    def __getitem__(self, dimension):
        cdef c.Dimension dim = self.value.dims[as_dimension(dimension, "Window")]
        return Dimension(dim.start, dim.end, dim.step)

    def __setitem__(self, dimension, value):
        cdef Dimension checked = Dimension(*value)
        self.value.dims[as_dimension(dimension, "Window")] = checked.value

    def __iter__(self):
        cdef c.Window window = self.value
        cdef c.Coordinates at
        cdef int rank = self.rank()
        cdef bint more = self.num_iterations_total > 0
        seek(&at, &window, 0)
        while more:
            yield Coordinates(*as_entries(at.values, rank))
            more = advance(&at, &window, rank)

    @property
    def x(self):
        return self[0]

    @property
    def y(self):
        return self[1]

    @property
    def z(self):
        return self[2]

    @property
    def shape(self):
        """The number of iterations along each dimension, as a TensorShape."""
        return TensorShape([self.num_iterations(d) for d in range(self.rank())])

    @property
    def num_iterations_total(self):
        """The number of iterations in all."""
        return prod([self.num_iterations(d) for d in range(c.MAX_DIMS)])

    def num_iterations(self, dimension):
        """The number of iterations along one dimension."""
        return num_iterations(&self.value.dims[as_dimension(dimension, "num_iterations")])

    def is_broadcasted(self, dimension):
        """Whether a dimension stays in place."""
        return self[dimension].step == 0

    def numpy_index(self, ndim):
        """Slices that cut all the elements the window spans out of an array of `ndim` axes."""
        cdef int rank = in_range(ndim, 0, c.MAX_DIMS, "numpy_index: ndim")
        dims = [self[d] for d in range(rank)]
        if self.rank() > rank or any([dim.start < 0 for dim in dims]):
            raise ValueError(f"numpy_index: {self!r} starts outside an array of {rank} axes, or "
                             "has more dimensions")
        return tuple([slice(dim.start, dim.end if dim.step else dim.start + 1)
                      for dim in reversed(dims)])

    def validate(self):
        """Raise a ValueError unless each dimension is a whole number of steps long."""
        for d, (start, end, step) in enumerate(self.fields()):
            if step and (end - start) % step:
                raise ValueError(f"dimension {d} of {self!r} must be a whole number of steps long")

    def is_subwindow_of(self, Window full not None):
        """Whether this lies inside `full`, with its steps and on them."""
        cdef c.Dimension part, whole
        cdef int d
        for d in range(c.MAX_DIMS):
            part, whole = self.value.dims[d], full.value.dims[d]
            if (part.start < whole.start or part.end > whole.end or part.step != whole.step
                    or part.start < part.end and (part.start - whole.start) % part.step):
                return False
        return True

    def set(self, dimension, value):
        """Replace one Dimension."""
        self[dimension] = value

    def set_dimension_step(self, dimension, step):
        """Replace one dimension's step."""
        self[dimension] = self[dimension].start, self[dimension].end, step

    def use_tensor_dimensions(self, shape, first_dimension=0):
        """Cover a shape, element by element, from `first_dimension` up to its rank."""
        sizes = TensorShape(shape)
        for d in range(as_dimension(first_dimension, "use_tensor_dimensions"), len(sizes)):
            self[d] = 0, sizes[d], 1

    def shift(self, dimension, shift_value):
        """Move both ends of a dimension."""
        start, end, step = self[dimension]
        self[dimension] = start + shift_value, end + shift_value, step

    def adjust(self, dimension, adjust_value, is_at_start):
        """Move one end of a dimension."""
        start, end, step = self[dimension]
        self[dimension] = ((start + adjust_value, end, step) if is_at_start
                           else (start, end + adjust_value, step))

    def scale(self, dimension, scale_value):
        """Scale a dimension's start, length and step, and round the length up to whole steps."""
        start, end, step = self[dimension]
        start, length, step = [int(part * scale_value) for part in (start, end - start, step)]
        self[dimension] = start, start + length + (-length % step if step else 0), step

    def shift_dimensions(self, shift_value):
        """A copy without the lowest `shift_value` dimensions."""
        return Window(*self.fields()[in_range(shift_value, 0, c.MAX_DIMS, "shift_value"):])

    def broadcast_if_dimension_le_one(self, shape):
        """A copy that stays in place wherever `shape` has at most one element."""
        sizes = TensorShape(shape)
        return Window(*[self[d] if sizes[d] > 1 else (0, 0, 0) for d in range(c.MAX_DIMS)])

    def split_window(self, dimension, id, total):
        """Part `id` of `total` nearly equal parts. The first ones take the remainder."""
        cdef int d = as_dimension(dimension, "split_window")
        cdef int64_t parts = in_range(total, 1, LIMIT, "split_window: total")
        cdef int64_t index = in_range(id, 0, parts - 1, "split_window: id")
        cdef Window part = wrap_window(&self.value)
        part.value.dims[d] = split_dimension(self.value.dims[d], index, parts)
        return part

    def collapse(self, Window full_window not None, first, last=c.MAX_DIMS, *, infos=()):
        """A copy with the dimensions from `first` up to, but not including, `last` merged.

        Each must cover `full_window` one element at a time, and follow the one before it in the
        memory of every TensorInfo in `infos`. Otherwise this is a ValueError.
        """
        collapsed = try_collapse(self, full_window, first, last, infos)
        if collapsed is None:
            raise ValueError(f"collapse: {self!r} cannot be merged from dimension {first}; it must "
                             f"cover {full_window!r} there, in steps of 1 and with no gaps")
        return collapsed

    def collapse_if_possible(self, Window full_window not None, first, last=c.MAX_DIMS, *,
                             infos=()):
        """As `collapse`, but an unchanged copy where that would refuse."""
        return try_collapse(self, full_window, first, last, infos) or wrap_window(&self.value)

    def first_slice_window(self, rank):
        """The lowest `rank` dimensions whole, and the first coordinate of each higher one."""
        cdef Window slice = wrap_window(&self.value)
        cdef int d
        for d in range(in_range(rank, 0, c.MAX_DIMS, "first_slice_window: rank"), c.MAX_DIMS):
            slice.value.dims[d] = one_at(self.value.dims[d].start)
        return slice

    def slide_window_slice(self, rank, Window slice not None):
        """Move a slice on by one coordinate, whatever the step. False after the last."""
        cdef int d
        for d in range(in_range(rank, 0, c.MAX_DIMS, "slide_window_slice: rank"), c.MAX_DIMS):
            if slice.value.dims[d].start + 1 < self.value.dims[d].end:
                slice.value.dims[d] = one_at(slice.value.dims[d].start + 1)
                return True
            slice.value.dims[d] = one_at(self.value.dims[d].start)
        return False

    def slices(self, rank):
        """Yield each slice of `rank` dimensions."""
        cdef Window slice = self.first_slice_window(rank)
        more = self.num_iterations_total > 0
        while more:
            yield wrap_window(&slice.value)
            more = self.slide_window_slice(rank, slice)


cdef Window try_collapse(Window window, Window full, object first, object last, object infos):
    """None if the dimensions cannot be merged."""
    cdef int low = as_dimension(first, "collapse"), d
    cdef int high = in_range(last, low, c.MAX_DIMS, "collapse: last")
    cdef Window collapsed = wrap_window(&window.value)
    all_strides = [info.strides_in_bytes for info in infos]
    for d in range(low + 1, high):
        if is_once(window.value.dims[d]) and is_once(full.value.dims[d]):
            continue
        if not (is_whole(window.value.dims[low], full.value.dims[low])
                and is_whole(window.value.dims[d], full.value.dims[d])):
            return None
        length = collapsed[low].end
        if any([strides[d] != length * strides[low] for strides in all_strides]):
            return None
        collapsed[low] = 0, length * window[d].end, 1
        collapsed.value.dims[d] = one_at(0)
    return collapsed
