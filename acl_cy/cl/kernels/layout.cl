/* Where elements are. All that depends on a shape arrives in one argument, the Table, which the
 * host fills with the structs of these files, field by field.
 *
 * An offset_t has 32 bits unless a tensor needs 64. Negative strides wrap around, and so cancel. */

#ifdef INDEX_T
#define INDEXED(...) __VA_ARGS__
#else
#define INDEXED(...)
#endif

typedef struct {
    offset_t words[TABLE_WORDS];
} Table;

typedef struct {
    offset_t magic, shift;
} Divisor;

/* Exact while the dividend's top bit is clear (Granlund and Montgomery, 1994). */
INLINE offset_t divide(offset_t dividend, Divisor divisor)
{
    return mul_hi(2 * dividend, divisor.magic) >> divisor.shift;
}

/* A byte offset into each operand. */
typedef struct {
    offset_t dst, src INDEXED(, index);
} Place;

INLINE Place advance(Place place, offset_t count, Place stride)
{
    place.dst += count * stride.dst;
    place.src += count * stride.src;
    INDEXED(place.index += count * stride.index;)
    return place;
}

/* Elements are numbered with dimension 0 fastest. Each further dimension says how many elements lie
 * between its steps, and how far a step jumps from where the dimension below would have gone on to.
 * That makes a place a sum of quotients, with no remainders and no chain of divisions. */
typedef struct {
    Place origin, stride;
    struct {
        Divisor period;
        Place jump;
    } outer[7]; /* the table holds only those in use */
} Layout;

INLINE void locate(Place *places, const offset_t *elements, int count, const Layout *layout,
                   uint rank)
{
    UNROLLED for (int i = 0; i < count; i++)
        places[i] = advance(layout->origin, elements[i], layout->stride);
    _Pragma("unroll 1") for (uint d = 0; d + 1 < rank; d++) {
        UNROLLED for (int i = 0; i < count; i++)
            places[i] = advance(places[i], divide(elements[i], layout->outer[d].period),
                                layout->outer[d].jump);
    }
}

/* Run the Program on the first `lanes` elements of a pack. */
INLINE Pack apply(Pack pack, int lanes, const offset_t *constants)
{
#if MOVES_ONLY
    return pack;
#else
    Pack result = empty_pack();
    UNROLLED for (int lane = 0; lane < lanes; lane++) {
        const ulong bits = element(bits_of(get_lane(pack, lane, SRC_SIZE)), constants);
        set_lane(&result, lane, DST_SIZE, pack_of(bits));
    }
    return result;
#endif
}
