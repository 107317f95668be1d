/* The reduce engine. Start reading at the kernel, which is last. */

#define EACH_SET(w) UNROLLED for (int w = 0; w < WIDTH; w++)
#define SYNCHRONIZE() barrier(CLK_LOCAL_MEM_FENCE)

typedef local Total (*Board)[GROUP]; /* A total for each set of each work-item, by slot. */

INLINE void add_block(Total *totals, const Job *job, const Share *share, const Block *block)
{
    EACH_SET(w) {
        Batch batch;
        EACH_VALUE(i) {
            const int u = i / DEPTH, lane = BY_ROWS ? i % DEPTH : w;
            batch.values[i] = value_in(job, block, u, lane);
            /* A missing set's total is never used. */
            batch.exists[i] = ZEROS_ADD_NOTHING || (BY_ROWS && !WHOLE_PACKS ? lane : 0) < block->counts[u];
            batch.positions[i] = site_in(job, share, block, u).position + lane * job->lane.position;
        }
        totals[w] = merge(job, totals[w], total_of(job, &batch));
    }
}

/* Give each member the total of its whole team. */
INLINE void pool_totals(Total *totals, const Job *job, const Share *share, Board board)
{
    const uint id = get_local_id(0);
    EACH_SET(w) board[w][share->slot] = totals[w];
    SYNCHRONIZE();
    for (uint half_way = GROUP / 2; half_way >= share->teams; half_way /= 2) {
        if (id < half_way) {
            EACH_SET(w) board[w][id] = merge(job, board[w][id], board[w][id + half_way]);
        }
        SYNCHRONIZE();
    }
    EACH_SET(w) totals[w] = board[w][share->slot & (share->teams - 1)];
}

#if KIND < RUNNING_SUM

INLINE void write_totals(const Total *totals, const Job *job, const Share *share, Output dst)
{
    const int count = BY_ROWS ? 1 : lanes_at(job, share->site);
    EACH_SET(w) {
        if (w < count)
            store_element(dst + (offset_t)(share->site.dst + w * job->lane.dst), DST_SIZE,
                          stored(job, result_of(job, totals[w])));
    }
}

#elif KIND == RUNNING_SUM

/* Write a block's running sums, which start from `carried`, and add the block to that. */
INLINE void scan_block(Total *carried, const Job *job, const Share *share, const Block *block, Output dst,
                       Board board)
{
    Total own[WIDTH], running[WIDTH];
    EACH_SET(w) own[w] = no_total();
    add_block(own, job, share, block);
    for (uint reach = share->teams;; reach *= 2) {
        SYNCHRONIZE();
        EACH_SET(w) board[w][share->slot] = own[w];
        SYNCHRONIZE();
        if (reach == GROUP)
            break;
        if (share->slot >= reach) {
            EACH_SET(w) own[w] = merge(job, board[w][share->slot - reach], own[w]);
        }
    }
    EACH_SET(w) {
        running[w] = carried[w];
        if (share->member)
            running[w] = merge(job, carried[w], board[w][share->slot - share->teams]);
        carried[w] = merge(job, carried[w], board[w][share->slot | (GROUP - share->teams)]);
    }

    UNROLLED for (int u = 0; u < UNROLL; u++) {
        Pack results = empty_pack();
        UNROLLED for (int lane = 0; lane < LANES; lane++) {
            Total *sum = &running[BY_ROWS ? 0 : lane], one = no_total();
            if (lane < block->counts[u])
                one = (Total){value_in(job, block, u, lane)};
            *sum = merge(job, *sum, one);
            set_lane(&results, lane, DST_SIZE, stored(job, result_of(job, *sum)));
        }
        scatter_lanes(dst, site_in(job, share, block, u).dst, job->lane.dst, block->counts[u], results);
    }
}

#else

/* exp magnifies the rounding of a large difference, so that is put back. Shorter types have none. */
INLINE Value exp_of_difference(Value x, Value peak, Value gain)
{
    const Value y = exp(gain * (x - peak));
    return SRC_SIZE >= 4 && y > 0 ? fma(y * gain, add_sums((Sum){x, 0}, (Sum){-peak, 0}).error, y) : y;
}

INLINE void rescale_block(const Scaling *scalings, const Job *job, const Share *share, const Block *block,
                          Output dst, Input weight, Input bias)
{
    UNROLLED for (int u = 0; u < UNROLL; u++) {
        const Site site = site_in(job, share, block, u);
        const int count = block->counts[u];
        if (count == 0)
            break;
#if WEIGHTED
        const Pack weights = gather_lanes(weight, site.weight, job->lane.weight, count, WEIGHT_SIZE);
        const Pack biases = gather_lanes(bias, site.bias, job->lane.bias, count, BIAS_SIZE);
#endif
        Pack results = empty_pack();
        UNROLLED for (int lane = 0; lane < LANES; lane++) {
            const Scaling scaling = scalings[BY_ROWS ? 0 : lane];
            const Value x = value_in(job, block, u, lane);
            Value y = KIND == SOFTMAX ? exp_of_difference(x, scaling.center, GAIN(job))
                                      : x * scaling.factor - scaling.center - scaling.residue;
            y *= scaling.scale;
#if WEIGHTED
            const ulong w = read_weight(bits_of(get_lane(weights, lane, WEIGHT_SIZE)), job->affine_constants[0]);
            const ulong b = read_bias(bits_of(get_lane(biases, lane, BIAS_SIZE)), job->affine_constants[1]);
            y = fma(y, AS_VALUE(w), AS_VALUE(b));
#endif
            set_lane(&results, lane, DST_SIZE, stored(job, y));
        }
        scatter_lanes(dst, site.dst, job->lane.dst, count, results);
    }
}

#endif

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void reduce(const Table table, Output dst, Input src, global Total *partials, Input weight, Input bias)
{
    local Total board[WIDTH][GROUP];
    const Job *job = (const Job *)table.words;
    const Share share = share_of(job);
    const bool has_set = share.set < job->sets;
    const offset_t block_packs = share.team * UNROLL;
    Total totals[WIDTH];
    Block block;
    offset_t start = share.start;
    EACH_SET(w) totals[w] = no_total();

    if (job->phase == TOTALS) {
        const offset_t slabs = !has_set ? 0 : KIND == RUNNING_SUM ? share.slab : job->slabs;
        for (offset_t slab = share.member; slab < slabs; slab += share.team) {
            EACH_SET(w) totals[w] = merge(job, totals[w], partials[(slab * job->sets + share.set) * WIDTH + w]);
        }
    } else if (KIND != RUNNING_SUM || job->phase == SLABS) {
        for (; start < share.end; start += block_packs) {
            load_block(&block, job, &share, src, start, false);
            add_block(totals, job, &share, &block);
        }
    }
    pool_totals(totals, job, &share, board);

    if (job->phase == SLABS) {
        if (has_set && share.member == 0) {
            EACH_SET(w) partials[(share.slab * job->sets + share.set) * WIDTH + w] = totals[w];
        }
        return;
    }
#if KIND < RUNNING_SUM
    if (has_set && share.member == 0)
        write_totals(totals, job, &share, dst);
#elif KIND == RUNNING_SUM
    for (; start < share.end; start += block_packs) {
        load_block(&block, job, &share, src, start, true);
        scan_block(totals, job, &share, &block, dst, board);
    }
#else
    Scaling scalings[WIDTH];
    EACH_SET(w) scalings[w] = scaling_of(job, totals[w]);
    /* A set of one block is still in registers. */
    const bool is_loaded = start == share.start + block_packs;
    for (start = share.start; start < share.end; start += block_packs) {
        if (!is_loaded)
            load_block(&block, job, &share, src, start, false);
        rescale_block(scalings, job, &share, &block, dst, weight, bias);
    }
#endif
}
