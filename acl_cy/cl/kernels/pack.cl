/* Packs: up to 16 bytes of elements in registers, and the ways to move them.
 *
 * Every size here is a constant once inlined. A Pack is words rather than a vector of elements so
 * that bytes are not unpacked, and so waited for, until they are used. */

#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll")

typedef global const uchar *Input;
typedef global uchar *Output;

typedef struct {
    uint words[4];
} Pack;

INLINE Pack empty_pack(void)
{
    const Pack pack = {{0, 0, 0, 0}};
    return pack;
}

/* One element, as the first of a pack. */
INLINE Pack get_lane(Pack pack, int lane, int size)
{
    Pack element = empty_pack();
    UNROLLED for (int i = 0; 4 * i < size; i++)
        element.words[i] = pack.words[lane * size / 4 + i];
    if (size < 4)
        element.words[0] = element.words[0] >> 8 * (lane * size % 4) & (size == 1 ? 0xff : 0xffff);
    return element;
}

/* The lane must be empty. */
INLINE void set_lane(Pack *pack, int lane, int size, Pack element)
{
    UNROLLED for (int i = 0; 4 * i < size; i++)
        pack->words[lane * size / 4 + i] |= element.words[i] << (8 * (lane * size % 4));
}

INLINE Pack pack_of(ulong bits)
{
    const Pack pack = {{(uint)bits, (uint)(bits >> 32), 0, 0}};
    return pack;
}

INLINE ulong bits_of(Pack pack)
{
    return (ulong)pack.words[1] << 32 | pack.words[0];
}

INLINE bool is_aligned(Input address, int size)
{
    return ((size_t)address & (size - 1)) == 0;
}

/* Through vector pointers: vloadn and vstoren assume no alignment, and are far slower on a GPU. */
INLINE Pack load_aligned(Input address, int size)
{
    if (size == 16) {
        const uint4 words = *(global const uint4 *)address;
        const Pack pack = {{words.x, words.y, words.z, words.w}};
        return pack;
    }
    return pack_of(size == 8   ? *(global const ulong *)address
                   : size == 4 ? *(global const uint *)address
                   : size == 2 ? *(global const ushort *)address
                               : *address);
}

INLINE void store_aligned(Output address, int size, Pack pack)
{
    if (size == 16)
        *(global uint4 *)address =
            (uint4)(pack.words[0], pack.words[1], pack.words[2], pack.words[3]);
    else if (size == 8)
        *(global ulong *)address = bits_of(pack);
    else if (size == 4)
        *(global uint *)address = pack.words[0];
    else if (size == 2)
        *(global ushort *)address = (ushort)pack.words[0];
    else
        *address = (uchar)pack.words[0];
}

INLINE Pack load_in_parts(Input address, int size, int part)
{
    Pack pack = empty_pack();
    UNROLLED for (int i = 0; i < size / part; i++)
        set_lane(&pack, i, part, load_aligned(address + i * part, part));
    return pack;
}

INLINE Pack load_element(Input address, int size)
{
    return load_in_parts(address, size, UNALIGNED ? 1 : size);
}

INLINE void store_element(Output address, int size, Pack element)
{
    const int part = UNALIGNED ? 1 : size;
    UNROLLED for (int i = 0; i < size / part; i++)
        store_aligned(address + i * part, part, get_lane(element, i, part));
}

/* The word that starts `skew` bytes into `low`. */
INLINE uint funnel(uint low, uint high, int skew)
{
    return upsample(high, low) >> 8 * skew;
}

/* Bytes at any address, by whole words where it can. The ragged head and tail together fill one
 * more word, so nothing outside them is read. */
INLINE Pack load_shifted(Input address, int size, int part)
{
    const int skew = (size_t)address & 3, count = size / 4;
    const Input start = address - skew;
    Pack words = empty_pack(), pack = empty_pack();
    UNROLLED for (int i = 0; i < 4; i += part)
        set_lane(&words, i / part, part, load_aligned(start + (i < skew ? size + i : i), part));
    UNROLLED for (int i = 1; i < count; i++)
        words.words[i] = *(global const uint *)(start + 4 * i);
    UNROLLED for (int i = 0; i < count; i++)
        pack.words[i] = funnel(words.words[i], words.words[(i + 1) % count], skew);
    return pack;
}

/* A pack of source elements that lie side by side. */
INLINE Pack load_run(Input address)
{
    const int size = LANES * SRC_SIZE;
    if (LANES == 1)
        return load_element(address, size);
    if (is_aligned(address, size))
        return load_aligned(address, size);
    if (size > 4 && SRC_SIZE < 4)
        return load_shifted(address, size, SRC_SIZE);
    return load_in_parts(address, size, SRC_SIZE);
}

/* The two aligned packs that a run of source elements straddles. This is the fastest way to load
 * one, but reads up to a pack beyond each end. */
typedef struct {
    Pack low, high;
} Window;

INLINE Window load_window(Input address, bool valid)
{
    const int size = LANES * SRC_SIZE, skew = LANES > 1 ? (size_t)address & (size - 1) : 0;
    const Input start = address - skew;
    const Window window = {valid ? load_aligned(start, size) : empty_pack(),
                           valid && skew ? load_aligned(start + size, size) : empty_pack()};
    return window;
}

INLINE Pack cut_window(Window window, Input address)
{
    const int size = LANES * SRC_SIZE, skew = LANES > 1 ? (size_t)address & (size - 1) : 0;
    if (size < 4)
        return pack_of((window.high.words[0] << 8 * size | window.low.words[0]) >> 8 * skew);
    const int count = size / 4;
    uint words[8] = {0};
    Pack pack = empty_pack();
    UNROLLED for (int i = 0; i < count; i++) {
        words[i] = window.low.words[i];
        words[count + i] = window.high.words[i];
    }
    UNROLLED for (int i = 0; i < 6; i++)
        words[i] = select(words[i], words[i + 2], skew & 8);
    UNROLLED for (int i = 0; i < 5; i++)
        words[i] = select(words[i], words[i + 1], skew & 4);
    UNROLLED for (int i = 0; i < count; i++)
        pack.words[i] = SRC_SIZE < 4 ? funnel(words[i], words[i + 1], skew & 3) : words[i];
    return pack;
}

/* The first `count` of a pack's results. If that is all of them, the address must be aligned. */
INLINE void store_lanes(Output address, int count, Pack pack)
{
    if (LANES > 1 && count == LANES) {
        store_aligned(address, LANES * DST_SIZE, pack);
        return;
    }
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
        if (lane < count)
            store_element(address + lane * DST_SIZE, DST_SIZE, get_lane(pack, lane, DST_SIZE));
    }
}
