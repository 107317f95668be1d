/* How the reduce engine finds its elements, and shares them out.
 *
 * A team of work-items shares each set, a block of UNROLL packs apiece at a time. Where the sets are
 * too few to fill the device, a team in each of several work-groups takes a slab of the blocks.
 *
 * With BY_ROWS a pack holds LANES elements of one set. Otherwise it holds one element of each of LANES
 * sets, and the work-item keeps a total for each. With WHOLE_PACKS the input's are full and aligned. */

#define WIDTH (BY_ROWS ? 1 : LANES)
#define DEPTH (BY_ROWS ? LANES : 1)

/* Byte offsets into the views; the position within the set; the coordinate that packs lie along. */
typedef struct {
    offset_t src, weight, bias, dst, position, x;
} Site;

/* A Layout, for Sites. */
typedef struct {
    offset_t rank;
    Site stride;
    struct {
        Divisor period;
        Site jump;
    } outer[7];
} Axes;

enum { WHOLE, SLABS, TOTALS }; /* A launch does it all; or leaves the slabs' totals; or takes them. */

typedef struct {
    offset_t phase, launched;             /* the slabs that have work-groups in this launch */
    offset_t team_shift, team_is_adjacent;
    offset_t sets, packs;                 /* packs of sets, and packs in a set */
    offset_t slabs, slab_packs;
    offset_t length;                      /* of the axis that packs lie along */
    offset_t numbers[3][2];               /* the divisor, gain and epsilon: the words of their bits */
    offset_t constants[2][2];             /* for the programs of the input and of the result */
    offset_t affine_constants[2][2];
    Site origin, lane;
    Axes kept, reduced;
} Job;

INLINE Site move_on(Site site, offset_t count, Site stride)
{
    site.src += count * stride.src;
    site.weight += count * stride.weight;
    site.bias += count * stride.bias;
    site.dst += count * stride.dst;
    site.position += count * stride.position;
    site.x += count * stride.x;
    return site;
}

INLINE Site find(Site origin, offset_t number, const Axes *axes)
{
    Site site = move_on(origin, number, axes->stride);
    _Pragma("unroll 1") for (uint d = 0; d + 1 < (NESTED ? axes->rank : 1); d++)
        site = move_on(site, divide(number, axes->outer[d].period), axes->outer[d].jump);
    return site;
}

/* One work-item's part. */
typedef struct {
    offset_t set, slab, start, end;
    uint team, teams, member, slot; /* Slots count the teams fastest. */
    Site site;
} Share;

INLINE Share share_of(const Job *job)
{
    const uint id = get_local_id(0), shift = job->team_shift, teams_shift = GROUP_SHIFT - shift;
    Share share;
    share.team = 1 << shift;
    share.teams = 1 << teams_shift;
    share.member = job->team_is_adjacent ? id & (share.team - 1) : id >> teams_shift;
    const uint team = job->team_is_adjacent ? id >> shift : id & (share.teams - 1);
    share.slot = share.member << teams_shift | team;

    offset_t row = get_group_id(0);
    share.slab = 0;
    if (job->launched > 1) {
        const offset_t rows = (job->sets + share.teams - 1) >> teams_shift;
        share.slab = row / rows;
        row -= share.slab * rows;
    }
    share.set = (row << teams_shift) + team;
    share.start = share.slab * job->slab_packs;
    share.end = min(share.start + job->slab_packs, job->packs);
    share.site = find(job->origin, share.set, &job->kept);
    return share;
}

/* How many lanes of the pack at a site there are. */
INLINE int lanes_at(const Job *job, Site site)
{
    return LANES == 1 || WHOLE_PACKS ? LANES : min(job->length - site.x, (offset_t)LANES);
}

INLINE Pack gather_singly(Input base, offset_t at, offset_t step, int count, int size)
{
    Pack pack = empty_pack();
    UNROLLED for (int lane = 0; lane < LANES; lane++)
        set_lane(&pack, lane, size,
                 lane < count ? load_element(base + (offset_t)(at + lane * step), size) : empty_pack());
    return pack;
}

/* The other lanes are zeros. */
INLINE Pack gather_lanes(Input base, offset_t at, offset_t step, int count, int size)
{
    if (LANES > 1 && count == LANES && step == size) {
        if (is_aligned(base + at, LANES * size))
            return load_aligned(base + at, LANES * size);
        if (size < 4 && LANES * size > 4)
            return load_shifted(base + at, LANES * size, size);
    }
    return gather_singly(base, at, step, count, size);
}

INLINE void scatter_lanes(Output base, offset_t at, offset_t step, int count, Pack pack)
{
    if (LANES > 1 && count == LANES && step == DST_SIZE && is_aligned(base + at, LANES * DST_SIZE)) {
        store_aligned(base + at, LANES * DST_SIZE, pack);
        return;
    }
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
        if (lane < count)
            store_element(base + (offset_t)(at + lane * step), DST_SIZE, get_lane(pack, lane, DST_SIZE));
    }
}

/* A work-item's packs of one block. Those past the end have no lanes. */
typedef struct {
    Pack packs[UNROLL];
    int counts[UNROLL];
    offset_t first, step;
} Block;

INLINE Site site_in(const Job *job, const Share *share, const Block *block, int u)
{
    return find(share->site, block->first + u * block->step, &job->reduced);
}

INLINE void load_block(Block *block, const Job *job, const Share *share, Input src, offset_t start,
                       bool consecutive)
{
    block->first = start + share->member * (consecutive ? UNROLL : 1);
    block->step = consecutive ? 1 : share->team;
    UNROLLED for (int u = 0; u < UNROLL; u++) {
        const Site site = site_in(job, share, block, u);
        const bool exists = share->set < job->sets && block->first + u * block->step < share->end;
        block->counts[u] = exists ? lanes_at(job, site) : 0;
        /* A branch that joins small loads waits for them, which leaves few in flight. */
        if (WHOLE_PACKS)
            block->packs[u] = exists ? load_aligned(src + site.src, LANES * SRC_SIZE) : empty_pack();
        else if (!BY_ROWS && SRC_SIZE < 4)
            block->packs[u] = gather_singly(src, site.src, SRC_SIZE, block->counts[u], SRC_SIZE);
        else
            block->packs[u] = gather_lanes(src, site.src, SRC_SIZE, block->counts[u], SRC_SIZE);
    }
}

INLINE Value value_in(const Job *job, const Block *block, int u, int lane)
{
    return AS_VALUE(read_value(bits_of(get_lane(block->packs[u], lane, SRC_SIZE)), job->constants[0]));
}

INLINE Pack stored(const Job *job, Result result)
{
    return pack_of(write_result(RESULT_BITS(result), job->constants[1]));
}
