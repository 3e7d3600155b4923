/* Rows gathered into strata that agree on some binary columns. A stratum lists only the words of 64
 * rows in which it has any, so counting costs a popcount per word with few strata, and never more
 * than one per row. */
#ifndef GSEL_EVIDENCE_STRATA_H
#define GSEL_EVIDENCE_STRATA_H

#include <stdint.h>

#include "base/arena.h"
#include "base/simd.h"

typedef struct gsel_strata_part {
    uint64_t rows;
    size_t word;
} gsel_strata_part;

typedef struct gsel_strata {
    size_t rows, count;
    size_t capacity; /* of strata */
    /* Stratum s has the parts from starts[s] to starts[s + 1]. A split writes the spares. */
    size_t *starts, *spare_starts;
    gsel_strata_part *parts, *spare_parts;
} gsel_strata;

/* Room for splits by up to `columns` columns. Check the arena before use. */
gsel_strata gsel_strata_new(size_t rows, int columns, gsel_arena *arena);

/* Makes one stratum of a set of rows that is not empty, or of all rows if that is NULL. */
void gsel_strata_join(gsel_strata *strata, const uint64_t *included);
void gsel_strata_split(gsel_strata *strata, const uint64_t *column);

/* A column's value in the first row of a stratum. */
static inline int gsel_strata_value(const gsel_strata *strata, size_t stratum,
                                    const uint64_t *column)
{
    gsel_strata_part first = strata->parts[strata->starts[stratum]];
    return (column[first.word] & first.rows & -first.rows) != 0;
}

/* The ones of a column in each stratum; its rows, if the column is NULL. */
GSEL_DECLARE_KERNEL(void, gsel_strata_count,
                    (const gsel_strata *strata, const uint64_t *column, double *ones));

/* gsel_bitset_overlap, with the processor's own count of bits if it has one. */
GSEL_DECLARE_KERNEL(int, gsel_rows_overlap, (const uint64_t *a, const uint64_t *b, size_t words));

#endif
