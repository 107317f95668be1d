/* What radix.cl sorts. */

typedef struct {
    offset_t key, entry;
} Pair;
