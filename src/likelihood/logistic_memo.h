/* What was counted for a regression's last set of neighbours. In long columns that set seldom
 * changes and counting is nearly all the work, so a thread keeps the counts between sweeps and
 * chains. They depend on nothing else, and so never change a result. */
#ifndef GSEL_LIKELIHOOD_LOGISTIC_MEMO_H
#define GSEL_LIKELIHOOD_LOGISTIC_MEMO_H

#include "base/arena.h"
#include "base/bitset.h"

enum { GSEL_MOST_SPLIT = 8 };

/* The rows in which the neighbours have the same values. Bit i of the number is that of neighbour
 * i.
 */
typedef struct gsel_class {
    int32_t number, size;
} gsel_class;

typedef struct gsel_memo {
    int p, count, sources[GSEL_MOST_SPLIT]; /* the neighbours; `count` is -1 at first */
    int class_count;
    gsel_class classes[1 << GSEL_MOST_SPLIT];
    uint64_t *known; /* the variables whose counts are here */
    int32_t *ones;   /* [p][class_count] */
} gsel_memo;

static inline size_t gsel_memo_bytes(int p, int most_split)
{
    return ((size_t)p << most_split) * sizeof(int32_t);
}

/* Check the arena before use. */
static inline gsel_memo gsel_memo_new(int p, int most_split, gsel_arena *arena)
{
    return (gsel_memo){p, -1, .known = GSEL_NEW(arena, uint64_t, gsel_bitset_words(p)),
                       .ones = gsel_arena_alloc(arena, 1, gsel_memo_bytes(p, most_split))};
}

#endif
