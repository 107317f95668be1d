# SubTensorInfo, compiled as a part of tensor_info.pyx.

cdef class SubTensorInfo(ITensorInfo):
    """A box of another tensor. Its type, strides, padding and quantization are the parent's.

    Parameters
    ----------
    parent : TensorInfo or SubTensorInfo
        A view of a view is a view of the first parent.
    tensor_shape : TensorShape or sequence of int
    coords : Coordinates or sequence of int
        Where in the parent the view starts.
    extend_parent : bool
        Grow the parent to hold the view, in place of refusing one that does not fit.

    Examples
    --------
    >>> from acl_cy.core import DataType, SubTensorInfo, TensorInfo
    >>> parent = TensorInfo((23, 17, 3), 1, DataType.F32)
    >>> SubTensorInfo(parent, (4, 3, 2), (5, 2, 1)).offset_first_element_in_bytes
    1768
    """

    def __cinit__(self, ITensorInfo parent not None, tensor_shape, coords=(),
                  bint extend_parent=False):
        cdef TensorShape shape = TensorShape(tensor_shape), outer = parent.tensor_shape
        cdef int d
        at = Coordinates(coords)
        for d in range(c.MAX_DIMS):
            self.anchor.values[d] = in_range(at[d], 0, LIMIT, f"SubTensorInfo: coordinate {d}")
        self.parent = parent.root()
        self.extend_parent = extend_parent
        clear_shape(&self.shape, c.NOT_CONFIGURED)
        if parent is not self.parent:
            require_inside(&shape.value, &self.anchor, &outer.value)
            for d in range(c.MAX_DIMS):
                self.anchor.values[d] += (<SubTensorInfo>parent).anchor.values[d]
        self.reshape(&shape.value)

    cdef TensorInfo root(self):
        return self.parent

    cdef QuantizationInfo describe(self, c.TensorInfo* info):
        # The parent may have shrunk since the view was made.
        require_inside(&self.shape, &self.anchor, &self.parent.value.shape)
        info[0] = self.parent.value
        info.shape = self.shape
        if is_configured(info) and element_count(&info.shape):
            info.offset += byte_offset(&info.strides, &self.anchor, c.MAX_DIMS)
        return self.parent.quantization

    cdef int reshape(self, const c.TensorShape* shape) except -1:
        cdef c.TensorShape outer = self.parent.value.shape
        cdef int64_t end
        cdef int d
        if self.extend_parent and shape.rank != c.NOT_CONFIGURED:
            if outer.rank == c.NOT_CONFIGURED:
                outer = shape[0]
            for d in range(c.MAX_DIMS):
                end = self.anchor.values[d] + shape.sizes[d]
                if end > outer.sizes[d]:
                    outer.sizes[d] = end
                    outer.rank = max(outer.rank, d + 1)
            self.parent.reshape(&outer)
        require_inside(shape, &self.anchor, &outer)
        self.shape = shape[0]
        return 0

    @property
    def coords(self):
        """Where in the parent the view starts."""
        cdef int rank = c.MAX_DIMS
        while rank > max(self.shape.rank, 0) and self.anchor.values[rank - 1] == 0:
            rank -= 1
        return Coordinates(as_entries(self.anchor.values, rank))

    @property
    def usable_padding(self):
        """The parent's padding on the edges that the view touches."""
        return touching(self, self.parent.border)

    def extend_padding(self, padding):
        """Pad the parent. The view must touch the parent's edge on each side that is padded."""
        cdef BorderSize wanted = BorderSize(padding)
        if not self.extend_parent and touching(self, wanted) != wanted:
            raise ValueError(f"extend_padding: {wanted!r} would overlap the parent's elements; the "
                             "view must touch the parent's edge on each side that is padded")
        return self.parent.extend_padding(wanted)

    def __repr__(self):
        return f"SubTensorInfo{self.__reduce__()[1]!r}"

    def __reduce__(self):
        arguments = self.parent, wrap_shape(&self.shape), self.coords, self.extend_parent
        return SubTensorInfo, arguments, self.region

    def __setstate__(self, valid_region):
        self.set_valid_region(valid_region)

    def __eq__(self, other):
        if not isinstance(other, SubTensorInfo):
            return NotImplemented
        return self.__reduce__() == other.__reduce__()


cdef BorderSize touching(SubTensorInfo view, BorderSize border):
    """The sides of a border on which a view reaches its parent's edge."""
    cdef const int64_t* start = view.anchor.values
    cdef const int64_t* outer = view.parent.value.shape.sizes
    return BorderSize(border.top * (start[1] == 0),
                      border.right * (start[0] + view.shape.sizes[0] == outer[0]),
                      border.bottom * (start[1] + view.shape.sizes[1] == outer[1]),
                      border.left * (start[0] == 0))


cdef int require_inside(const c.TensorShape* shape, const c.Coordinates* anchor,
                        const c.TensorShape* outer) except -1:
    cdef int d
    if shape.rank == c.NOT_CONFIGURED or outer.rank == c.NOT_CONFIGURED:
        return 0
    for d in range(c.MAX_DIMS):
        if anchor.values[d] + shape.sizes[d] > outer.sizes[d]:
            raise ValueError(f"a view of {wrap_shape(shape)!r} that starts at {anchor.values[d]} "
                             f"on dimension {d} reaches outside its parent, {wrap_shape(outer)!r}")
    return 0
