/* Following indices. One that is out of range reads nothing, gives zero, and is reported. */

typedef struct {
    uint raised;
    ulong index, limit;
} Fault;

typedef struct {
    offset_t limit, stride, fault_slot;
} LookupTable;

typedef struct {
    Input indices;
    offset_t limit, stride;
    bool failed;
    INDEX_T bad_index;
} Lookup;

INLINE Lookup begin_lookup(Input indices, const LookupTable *table)
{
    const Lookup lookup = {indices, table->limit, table->stride, false, 0};
    return lookup;
}

/* Move a place's source on to where its index points. False if that is out of range. */
INLINE bool look_up(Lookup *lookup, Place *place)
{
    const ulong bits = bits_of(load_element(lookup->indices + place->index, sizeof(INDEX_T)));
    const INDEX_T index = INDEX_SWAPPED ? swap_bytes(bits, sizeof(INDEX_T)) : bits;
    const ulong position = (ulong)index + (index < 0 ? lookup->limit : 0);
    const bool valid = position < lookup->limit;
    lookup->failed |= !valid;
    lookup->bad_index = valid ? lookup->bad_index : index;
    place->src += (offset_t)position * lookup->stride;
    return valid;
}

/* Reporting waits until here to keep branches out from between the loads. */
INLINE void end_lookup(const Lookup *lookup, const LookupTable *table, global Fault *faults)
{
    global Fault *fault = &faults[table->fault_slot];
    if (lookup->failed && atomic_xchg(&fault->raised, 1) == 0) {
        fault->index = lookup->bad_index;
        fault->limit = lookup->limit;
    }
}
