"""Shuffles of image batches: between blocks of pixels and channels or batches, and of channels."""

from acl_cy._native.operators.arguments cimport as_integer
from acl_cy._native.core.errors cimport fail, shape_text
from acl_cy._native.core.layout cimport ceil_div, clear_shape, clear_strides
from acl_cy._native.core.types cimport *
from acl_cy._native.operators.lowering cimport Lowering
from acl_cy._native.operators.rules cimport product_overflows, require_described
from acl_cy._native.operators.views cimport *
from acl_cy._native.plan.plan cimport CONSTANTS, Plan

cdef enum:
    # The dimensions of a view in blocks. Each of x and y is a block and a place within it.
    CHANNEL, WITHIN_X, BLOCK_X, WITHIN_Y, BLOCK_Y, BATCH, BLOCK_RANK
    LARGEST_BLOCK = 1 << 30


cdef struct Run:
    # `blocks` blocks from `block` on, and of each `count` places from `within` on.
    int64_t block, blocks, within, count


cdef class Shuffle(Lowering):
    cdef int c, x, y  # Dimensions. The batch is 3.

    cdef int choose(self, const char* name, object layout) except -1:
        self.declare(name, ("x",))
        if layout != "NHWC" and layout != "NCHW":
            raise ValueError(f"{name.decode()}: layout is {layout!r}; it must be 'NHWC' or 'NCHW'")
        self.c, self.x, self.y = (0, 1, 2) if layout == "NHWC" else (2, 0, 1)
        return 0

    cdef int64_t read_block(self, object value, str argument) except -1:
        cdef int64_t size = as_integer(value, self.name.decode(), argument)
        if not 1 <= size <= LARGEST_BLOCK:
            raise ValueError(f"{self.name.decode()}: {argument} is {value}; it must be from 1 to "
                             f"{LARGEST_BLOCK}")
        return size

    cdef StatusCode require_images(self, const TensorInfo* src, const Plan* plan,
                                   Status* status) noexcept nogil:
        cdef int d
        if require_described(plan.name, "the input", src, status):
            return status.code
        for d in range(4):
            if require_no_scales(plan.name, src, d, status):
                return status.code
        if src.shape.rank > 4 or status.numpy_order and src.shape.rank < 3:
            return fail(status, BAD_VALUE, "%s: the input has shape %s; it must be one image or a "
                        "batch of them", plan.name, shape_text(status, &src.shape).chars)
        return OK

    cdef StatusCode rescale(self, TensorShape* shape, int d, int64_t factor, bint divides,
                            const Plan* plan, Status* status) noexcept nogil:
        cdef const char* what = ("batch" if d == 3 else "channel count" if d == self.c
                                 else "width" if d == self.x else "height")
        shape.rank = max(shape.rank, d + 1)
        if divides and shape.sizes[d] % factor:
            return fail(status, BAD_VALUE, "%s: the %s, %lld, must be a multiple of %lld",
                        plan.name, what, <long long>shape.sizes[d], <long long>factor)
        if divides:
            shape.sizes[d] //= factor
        elif product_overflows(shape.sizes[d], factor, &shape.sizes[d]):
            return fail(status, NO_MEMORY, "%s: the result is too large to address", plan.name)
        return OK

    cdef TensorInfo in_blocks(self, const TensorInfo* images, const TensorInfo* spatial,
                              const Run* across, const Run* down, int64_t x_step,
                              int64_t y_step) noexcept nogil:
        """A view whose blocks are `x_step` and `y_step` pixels apart, at the first pixel."""
        cdef TensorInfo view = images[0]
        cdef const Strides* strides = &images.strides
        clear_shape(&view.shape, BLOCK_RANK)
        clear_strides(&view.strides)
        set_dimension(&view, CHANNEL, spatial.shape.sizes[self.c], strides.bytes[self.c])
        set_dimension(&view, WITHIN_X, across.count, strides.bytes[self.x])
        set_dimension(&view, BLOCK_X, across.blocks, strides.bytes[self.x] * x_step)
        set_dimension(&view, WITHIN_Y, down.count, strides.bytes[self.y])
        set_dimension(&view, BLOCK_Y, down.blocks, strides.bytes[self.y] * y_step)
        set_dimension(&view, BATCH, spatial.shape.sizes[3], strides.bytes[3])
        return view


cdef inline void set_dimension(TensorInfo* view, int d, int64_t size,
                               int64_t stride) noexcept nogil:
    view.shape.sizes[d] = size
    view.strides.bytes[d] = stride


cdef inline StatusCode move(const TensorInfo* spatial, const TensorInfo* deep, bint to_space,
                            Plan* plan, Status* status) noexcept nogil:
    return add_copy(plan, ACL_DST, spatial if to_space else deep, ACL_SRC,
                    deep if to_space else spatial, status)


cdef class DepthShuffle(Shuffle):
    """Under "DCR" the places of a block count slower than the channels, and under "CRD" faster."""

    cdef int64_t block
    cdef bint to_space, channels_first

    def __cinit__(self, bint to_space, block, mode, layout):
        self.choose(b"depth_to_space" if to_space else b"space_to_depth", layout)
        if mode != "DCR" and mode != "CRD":
            raise ValueError(f"{self.name.decode()}: mode is {mode!r}; it must be 'DCR' or 'CRD'")
        self.to_space, self.channels_first = to_space, mode == "DCR"
        self.block = self.read_block(block, "the block size")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        cdef TensorShape shape = infos.shape
        cdef int64_t block = self.block
        if (self.require_images(infos, plan, status)
                or self.rescale(&shape, self.c, block * block, self.to_space, plan, status)
                or self.rescale(&shape, self.x, block, not self.to_space, plan, status)
                or self.rescale(&shape, self.y, block, not self.to_space, plan, status)
                or settle_like(plan, &infos[1], infos, &shape, status)):
            return status.code
        cdef const TensorInfo* spatial = &infos[self.to_space]
        cdef const TensorInfo* deep = &infos[not self.to_space]
        cdef Run across = Run(0, deep.shape.sizes[self.x], 0, block)
        cdef Run down = Run(0, deep.shape.sizes[self.y], 0, block)
        cdef TensorInfo pixels = self.in_blocks(spatial, spatial, &across, &down, block, block)
        cdef TensorInfo layers = self.in_blocks(deep, spatial, &across, &down, 1, 1)
        cdef int64_t place = deep.strides.bytes[self.c]
        if self.channels_first:
            place *= spatial.shape.sizes[self.c]
        else:
            layers.strides.bytes[CHANNEL] *= block * block
        layers.strides.bytes[WITHIN_X] = place
        layers.strides.bytes[WITHIN_Y] = place * block
        return move(&pixels, &layers, self.to_space, plan, status)


cdef int runs_of(Run* runs, int64_t start, int64_t length, int64_t block) noexcept nogil:
    """Cover [start, start + length) with a part of a block, whole blocks, and a part of one."""
    cdef int count = 0
    cdef int64_t within
    while length:
        within = start % block
        if within or length < block:
            runs[count] = Run(start // block, 1, within, min(block - within, length))
        else:
            runs[count] = Run(start // block, length // block, 0, block)
        start += runs[count].blocks * runs[count].count
        length -= runs[count].blocks * runs[count].count
        count += 1
    return count


cdef class BatchShuffle(Shuffle):
    """`margins` are left, right, top and bottom: cropped from the result, or padded with `zero`."""

    cdef int64_t wide, tall
    cdef Integers margins
    cdef bint to_space
    cdef bytes zero
    cdef const char* zero_start
    cdef int64_t zero_size

    def __cinit__(self, bint to_space, wide, tall, margins, layout, bytes zero not None):
        self.choose(b"batch_to_space" if to_space else b"space_to_batch", layout)
        self.to_space, self.zero = to_space, zero
        self.zero_start, self.zero_size = self.zero, len(zero)
        self.wide = self.read_block(wide, "the block width")
        self.tall = self.read_block(tall, "the block height")
        self.margins = read_integers(margins, self.name, "the margins")
        if self.margins.count != 4 or not 0 <= min(margins) <= max(margins) <= LARGEST_BLOCK:
            raise ValueError(f"{self.name.decode()}: the margins are {margins}; there must be "
                             f"four, from 0 to {LARGEST_BLOCK}")

    cdef StatusCode settle(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        cdef TensorShape shape = infos.shape
        cdef int64_t block, margin
        cdef int side, d
        if self.rescale(&shape, 3, self.wide * self.tall, self.to_space, plan, status):
            return status.code
        for side in range(2):
            d, block = (self.y, self.tall) if side else (self.x, self.wide)
            margin = self.margins.values[2 * side] + self.margins.values[2 * side + 1]
            shape.sizes[d] += 0 if self.to_space else margin
            if self.rescale(&shape, d, block, not self.to_space, plan, status):
                return status.code
            shape.sizes[d] -= margin if self.to_space else 0
            if shape.sizes[d] < 0:
                return fail(status, BAD_VALUE, "%s: the crops are larger than the image", plan.name)
        return settle_like(plan, &infos[1], infos, &shape, status)

    cdef StatusCode pad(self, const TensorInfo* dst, Plan* plan, Status* status) noexcept nogil:
        """Fill the blocks that have any padding. The input's pixels then go over them."""
        cdef TensorInfo zeros, edge
        cdef int64_t blocks
        cdef int side, d
        for side in range(4):
            d = self.x if side < 2 else self.y
            blocks = ceil_div(self.margins.values[side], self.wide if side < 2 else self.tall)
            edge = sliced(dst, d, dst.shape.sizes[d] - blocks if side % 2 else 0, blocks, 1)
            if blocks and (
                    constant_view(plan, &zeros, dst, self.zero_start, self.zero_size, status)
                    or add_copy(plan, ACL_DST, &edge, CONSTANTS, &zeros, status)):
                return status.code
        return OK

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        if (self.require_images(infos, plan, status) or self.settle(infos, plan, status)
                or not self.to_space and self.pad(&infos[1], plan, status)):
            return status.code
        cdef const TensorInfo* spatial = &infos[self.to_space]
        cdef const TensorInfo* deep = &infos[not self.to_space]
        cdef int64_t left = self.margins.values[0], top = self.margins.values[2], x, y
        cdef int64_t place = deep.strides.bytes[3] * spatial.shape.sizes[3]
        cdef Run columns[3]
        cdef Run rows[3]
        cdef TensorInfo pixels, layers
        cdef Run across, down
        cdef int i, j
        for j in range(runs_of(rows, top, spatial.shape.sizes[self.y], self.tall)):
            for i in range(runs_of(columns, left, spatial.shape.sizes[self.x], self.wide)):
                across, down = columns[i], rows[j]
                pixels = self.in_blocks(spatial, spatial, &across, &down, self.wide, self.tall)
                x = across.block * self.wide + across.within - left
                y = down.block * self.tall + down.within - top
                pixels.offset += (x * spatial.strides.bytes[self.x]
                                  + y * spatial.strides.bytes[self.y])
                layers = self.in_blocks(deep, spatial, &across, &down, 1, 1)
                layers.strides.bytes[WITHIN_X] = place
                layers.strides.bytes[WITHIN_Y] = place * self.wide
                layers.offset += (across.block * layers.strides.bytes[BLOCK_X]
                                  + down.block * layers.strides.bytes[BLOCK_Y]
                                  + (down.within * self.wide + across.within) * place)
                if move(&pixels, &layers, self.to_space, plan, status):
                    return status.code
        return OK


cdef class ChannelShuffle(Shuffle):
    cdef int64_t groups

    def __cinit__(self, groups, layout):
        self.choose("channel_shuffle", layout)
        self.groups = self.read_block(groups, "groups")

    cdef StatusCode lower(self, TensorInfo* infos, Plan* plan, Status* status) noexcept nogil:
        cdef TensorInfo src = infos[0]
        if (self.require_images(infos, plan, status)
                or self.rescale(&src.shape, self.c, self.groups, True, plan, status)
                or settle_like(plan, &infos[1], infos, &infos.shape, status)):
            return status.code
        cdef TensorInfo dst = infos[1]
        cdef int64_t stride = dst.strides.bytes[self.c]
        dst.shape = src.shape
        dst.strides.bytes[self.c] *= self.groups
        insert_dimension(&dst, self.c, self.groups, stride)
        insert_dimension(&src, self.c, self.groups,
                         src.shape.sizes[self.c] * src.strides.bytes[self.c])
        return add_copy(plan, ACL_DST, &dst, ACL_SRC, &src, status)
