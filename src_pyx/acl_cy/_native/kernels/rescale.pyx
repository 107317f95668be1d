"""A normalization's last sweep: shift and scale each value, then apply any weight and bias."""

include "vectors.pxi"
include "reals.pxi"


cdef struct Form:
    # What a loop is compiled for.
    bint by_rows, shifts, weighted, reads_halves, writes_halves


cdef inline Vector affine_at(const Affine* affine, int64_t x, int64_t count, Form form,
                             Vector sample) noexcept nogil:
    if affine.varies:
        return load_stored(affine.start, x, count, sample, form.reads_halves)
    return splat_item(affine.start, 0, sample)


cdef inline Vector rescaled(const char* src, int64_t x, int64_t count, Vector* numbers,
                            const Scaling* scaling, const Affine* affine, Form form) noexcept nogil:
    """`numbers` has the row's center, residue and scale, if the row is a set's."""
    cdef Vector v = load_stored(src, x, count, numbers[2], form.reads_halves)
    if form.shifts:
        v -= numbers[0] if form.by_rows else load_items(scaling.centers, x, v)
        v -= numbers[1] if form.by_rows else load_items(scaling.residues, x, v)
    v *= numbers[2] if form.by_rows else load_items(scaling.scales, x, v)
    if form.weighted:
        v = multiply_add(v, affine_at(&affine[0], x, count, form, v),
                         affine_at(&affine[1], x, count, form, v))
    return v


cdef inline void store_result(char* dst, int64_t x, int64_t count, Vector v,
                              Form form) noexcept nogil:
    cdef vbytes narrowed
    if Vector is vf32:
        if form.writes_halves:
            narrowed = simd_narrow_f16(v, v)
            if count == SIMD_LANES:  # A constant size is one instruction.
                memcpy(dst + 2 * x, &narrowed, 2 * SIMD_LANES)
            else:
                memcpy(dst + 2 * x, &narrowed, 2 * count)
            return
    store_some(dst, x, count, v)


cdef inline void rescale_as(Tile dst, Tile src, Scaling scaling, const Affine* given, Form form,
                            Vector sample) noexcept nogil:
    cdef int64_t lanes = lanes_in(sample), size = 2 if form.writes_halves else size_in(sample), y, x
    cdef int64_t count = min(src.width, lanes)
    cdef Vector v, last
    cdef Affine affine[2]
    cdef Vector numbers[3]
    numbers[0] = numbers[1] = numbers[2] = sample
    if form.weighted:
        affine[0], affine[1] = given[0], given[1]
    for y in range(src.rows):
        if form.by_rows:
            numbers[2] = splat_item(scaling.scales, y, sample)
        if form.by_rows and form.shifts:
            numbers[0] = splat_item(scaling.centers, y, sample)
            numbers[1] = splat_item(scaling.residues, y, sample)
        # The last vector may overlap the one before, so it is read first and written last.
        last = rescaled(src.start, src.width - count, count, &numbers[0], &scaling, &affine[0],
                        form)
        x = 0
        while x + lanes < src.width:
            simd_prefetch(dst.start + x * size + dst.ahead)
            v = rescaled(src.start, x, lanes, &numbers[0], &scaling, &affine[0], form)
            store_result(dst.start, x, lanes, v, form)
            x += lanes
        store_result(dst.start, src.width - count, count, last, form)
        dst.start += dst.pitch
        src.start += src.pitch
        if form.weighted:
            affine[0].start += affine[0].pitch
            affine[1].start += affine[1].pitch


cdef inline void rescale_weighted(const Tile* dst, const Tile* src, const Scaling* scaling,
                                  const Affine* affine, Form form, Vector sample) noexcept nogil:
    if affine:
        form.weighted = True
        rescale_as(dst[0], src[0], scaling[0], affine, form, sample)
    else:
        rescale_as(dst[0], src[0], scaling[0], affine, form, sample)


cdef inline void rescale_shaped(const Tile* dst, const Tile* src, const Scaling* scaling,
                                bint shifts, const Affine* affine, Vector sample) noexcept nogil:
    if Vector is vf32 and SIMD_HAS_F16 and src.halves:
        rescale_weighted(dst, src, scaling, affine, Form(True, shifts, False, True, True), sample)
    elif src.by_rows:
        rescale_weighted(dst, src, scaling, affine, Form(True, shifts, False, False, False), sample)
    else:
        rescale_weighted(dst, src, scaling, affine, Form(False, shifts, False, False, False),
                         sample)


cdef void rescale(const Tile* dst, DataType type, const Tile* src, const Scaling* scaling,
                  bint shifts, const Affine* affine) noexcept nogil:
    """The destination may be the source. `affine` is a weight and a bias, or NULL.

    Those that vary along a row are stored as the source is. Only a softmax's exponentials, which
    need neither them nor a shift, go from float32 to halves.
    """
    if type == F64:
        rescale_shaped(dst, src, scaling, shifts, affine, simd_splat_f64(0))
    elif SIMD_HAS_F16 and dst.halves and not src.halves:
        rescale_as(dst[0], src[0], scaling[0], NULL, Form(True, False, False, False, True),
                   simd_splat_f32(0))
    elif shifts:
        rescale_shaped(dst, src, scaling, True, affine, simd_splat_f32(0))
    else:
        rescale_shaped(dst, src, scaling, False, affine, simd_splat_f32(0))
