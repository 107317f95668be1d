/* Resizing and pooling: a work-item makes CHANNELS channels of ROWS pixels in one column.
 * plan/stencil.pxd defines the folds, each of which is a flag here.
 *
 * PACKED: its channels are one aligned word.
 * INTERLEAVED: work-items count through the channels first, rather than after the pixels.
 * TAPS: no window is wider or taller than this, so loops unroll and loads overlap; or 0.
 * DEEP: there is a third axis. */

enum { CHANNEL, X, Y, Z, BATCH, IMAGE_RANK };

typedef struct {
    offset_t size, shares;
    Divisor per_shares;
    offset_t dst, src;
} Dimension;

typedef struct {
    offset_t length, table, pitch, dilation;
} Axis;

typedef struct {
    Dimension dims[IMAGE_RANK];
    Axis x, y, z;
    offset_t items, dst, src, load[2], store[2];
    offset_t images, fill, snaps; /* only for a CROP */
} Stencil;

typedef struct {
    int first, count;
    float bias, divisor;
#if CROP
    float part;
#else
    global const NUMBER *weights;
#endif
} Taps;

#if CROP
#define WEIGHT(taps, i) (i ? taps.part : 1 - taps.part)
#else
#define WEIGHT(taps, i) taps.weights[i]
#endif

#if TAPS
#define EACH_TAP(i, taps) UNROLLED for (int i = 0; i < TAPS; i++) if (i < taps.count)
#else
#define EACH_TAP(i, taps) for (int i = 0; i < taps.count; i++)
#endif

#define EACH_CHANNEL(c) UNROLLED for (int c = 0; c < CHANNELS; c++)

typedef struct {
    ulong bits[CHANNELS];
} Pixel;

INLINE Pixel load_pixel(Input address, stride_t stride)
{
    Pixel pixel;
    const Pack pack = PACKED ? load_aligned(address, CHANNELS * SRC_SIZE) : empty_pack();
    EACH_CHANNEL(c)
        pixel.bits[c] = bits_of(PACKED ? get_lane(pack, c, SRC_SIZE)
                                       : load_element(address + c * stride, SRC_SIZE));
    return pixel;
}

INLINE void store_pixel(Output address, stride_t stride, Pixel pixel)
{
#if PACKED && SRC_SIZE == DST_SIZE
    Pack pack = empty_pack();
    EACH_CHANNEL(c) set_lane(&pack, c, DST_SIZE, pack_of(pixel.bits[c]));
    store_aligned(address, CHANNELS * DST_SIZE, pack);
#else
    EACH_CHANNEL(c) store_element(address + c * stride, DST_SIZE, pack_of(pixel.bits[c]));
#endif
}

#if CROP
/* As box_position, in plan/stencil.pxd. There are no taps outside the source. */
INLINE Taps box_taps(float start, float end, int length, int i, int count, bool snaps)
{
    start *= length - 1;
    end *= length - 1;
    float position = start + (end - start) * i / (count - 1);
    if (i == count - 1 || (start < end ? position > end : position < end))
        position = count == 1 ? (start + end) * 0.5f : end;
    const bool inside = position >= 0 && position <= length - 1;
    const float first = inside ? floor(position) : 0, part = position - first;
    const Taps taps = {(int)first + (snaps && part >= 0.5f), inside ? 1 + (!snaps && part > 0) : 0,
                       -0.0f, 1, snaps ? 0 : part};
    return taps;
}
#else
INLINE Taps taps_at(Input tables, Axis axis, offset_t i)
{
    global const int2 *entry = (global const int2 *)(tables + (axis.table + i * axis.pitch));
#if NEAREST
    const Taps taps = {*(global const int *)entry, 1};
#else
    const int2 run = entry[0], rest = entry[1];
    const Taps taps = {run.x, run.y, as_float(rest.x), as_float(rest.y),
                       (global const NUMBER *)(entry + 2)};
#endif
    return taps;
}
#endif

INLINE NUMBER begin(Taps taps)
{
    return LARGEST || WHERE ? LOWEST : BLEND || CROP ? taps.bias : 0;
}

INLINE NUMBER fold(NUMBER folded, NUMBER value, NUMBER weight)
{
    if (LARGEST)
        return value > folded || value != value ? value : folded;
    return folded + (BLEND || CROP ? value * weight : value);
}

/* The taps come column by column, so a tie is settled by place. */
INLINE bool beats(NUMBER value, int place, NUMBER held, int held_place)
{
    const bool is_nan = value != value, held_nan = held != held;
    if (value == held || (is_nan && held_nan))
        return place < held_place;
    return is_nan || value > held;
}

INLINE Pixel fold_window(Input src, offset_t image, const Stencil *stencil, Taps across, Taps down,
                         Taps layers)
{
    const Dimension *dims = stencil->dims;
    NUMBER total[CHANNELS], column[CHANNELS];
    int places[CHANNELS];
    EACH_CHANNEL(c) {
        total[c] = begin(across);
        places[c] = INT_MAX;
    }
    EACH_TAP(i, across) {
        const offset_t x = across.first + i * stencil->x.dilation;
        EACH_CHANNEL(c) column[c] = begin(down);
        for (int k = 0; k < layers.count; k++) {
            const offset_t z = layers.first + k * stencil->z.dilation;
            EACH_TAP(j, down) {
                const offset_t y = down.first + j * stencil->y.dilation;
                const offset_t at = image + z * dims[Z].src + y * dims[Y].src + x * dims[X].src;
                const Pixel pixel = load_pixel(src + at, dims[CHANNEL].src);
                const int place = (z * stencil->y.length + y) * stencil->x.length + x;
                const NUMBER weight = BLEND || CROP ? WEIGHT(down, j) : 1;
                EACH_CHANNEL(c) {
                    const NUMBER value = AS_NUMBER(from_source(pixel.bits[c], stencil->load));
                    column[c] = fold(column[c], SQUARES ? value * value : value, weight);
                    if (WHERE && beats(value, place, total[c], places[c])) {
                        total[c] = value;
                        places[c] = place;
                    }
                }
            }
        }
#if !WHERE
        EACH_CHANNEL(c) total[c] = fold(total[c], column[c], BLEND || CROP ? WEIGHT(across, i) : 1);
#endif
    }
    Pixel result;
    EACH_CHANNEL(c) {
#if SUM || SQUARES
        total[c] /= (NUMBER)down.divisor * layers.divisor * across.divisor;
        total[c] = SQUARES ? sqrt(total[c]) : total[c];
#elif CROP
        total[c] = across.count && down.count ? total[c] : as_float((uint)stencil->fill);
#endif
        result.bits[c] = to_result(WHERE ? (uint)places[c] : AS_BITS(total[c]), stencil->store);
    }
    return result;
}

/* Take one coordinate off a work-item's number. */
INLINE offset_t peel(offset_t *rest, const Dimension *dimension)
{
    const offset_t all = *rest;
    *rest = divide(all, dimension->per_shares);
    return all - *rest * dimension->shares;
}

kernel void stencil(const Table table, Output dst, Input src, Input tables)
{
    const Stencil *stencil = (const Stencil *)&table;
    const Dimension *dims = stencil->dims;
    offset_t batch = get_global_id(0);
    if (batch >= stencil->items)
        return;
    offset_t channel = INTERLEAVED ? peel(&batch, &dims[CHANNEL]) : 0;
    const offset_t x = peel(&batch, &dims[X]), top = peel(&batch, &dims[Y]) * ROWS;
    const offset_t z = DEEP ? peel(&batch, &dims[Z]) : 0;
    channel = INTERLEAVED ? channel : peel(&batch, &dims[CHANNEL]);
    /* A last share that falls short overlaps the one before it. */
    channel = min(channel * CHANNELS, dims[CHANNEL].size - CHANNELS);

    const Taps flat = {0, 1, 0, 1};
#if CROP
    const float4 box = ((global const float4 *)tables)[batch];
    const offset_t source = ((global const int *)(tables + stencil->images))[batch];
    const Taps across = box_taps(box.y, box.w, stencil->x.length, x, dims[X].size, stencil->snaps);
    const Taps layers = flat;
#else
    const offset_t source = batch;
    const Taps across = taps_at(tables, stencil->x, x);
    const Taps layers = DEEP ? taps_at(tables, stencil->z, z) : flat;
#endif
    const offset_t image = stencil->src + source * dims[BATCH].src + channel * dims[CHANNEL].src;
    const offset_t column = stencil->dst + batch * dims[BATCH].dst + z * dims[Z].dst +
                            x * dims[X].dst + channel * dims[CHANNEL].dst;
    Pixel results[ROWS];
    UNROLLED for (int row = 0; row < ROWS; row++) {
        const offset_t y = min(top + row, dims[Y].size - 1);
#if CROP
        const Taps down =
            box_taps(box.x, box.z, stencil->y.length, y, dims[Y].size, stencil->snaps);
#else
        const Taps down = taps_at(tables, stencil->y, y);
#endif
#if NEAREST
        const offset_t at = image + down.first * dims[Y].src + across.first * dims[X].src;
        results[row] = load_pixel(src + at, dims[CHANNEL].src);
#else
        results[row] = fold_window(src, image, stencil, across, down, layers);
#endif
    }
    UNROLLED for (int row = 0; row < ROWS; row++) {
        if (top + row < dims[Y].size)
            store_pixel(dst + (column + (top + row) * dims[Y].dst), dims[CHANNEL].dst,
                        results[row]);
    }
}
