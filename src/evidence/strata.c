#include "evidence/strata.h"

#include "base/bitset.h"
#include "base/numeric.h"

gsel_strata gsel_strata_new(size_t rows, int columns, gsel_arena *arena)
{
    size_t patterns = (size_t)1 << GSEL_MIN(columns, 32);
    size_t strata = GSEL_MIN(rows, patterns); /* a split writes one past the last, and its part */
    size_t parts = GSEL_MIN(rows, patterns * gsel_bitset_words(rows)) + 1;
    return (gsel_strata){.rows = rows,
                         .capacity = strata,
                         .starts = GSEL_NEW(arena, size_t, strata + 2),
                         .spare_starts = GSEL_NEW(arena, size_t, strata + 2),
                         .parts = GSEL_NEW(arena, gsel_strata_part, parts),
                         .spare_parts = GSEL_NEW(arena, gsel_strata_part, parts)};
}

void gsel_strata_join(gsel_strata *strata, const uint64_t *included)
{
    size_t end = 0;
    for (size_t word = 0; word < gsel_bitset_words(strata->rows); word++) {
        size_t height = GSEL_MIN(strata->rows - 64 * word, 64);
        uint64_t rows = included ? included[word] : UINT64_MAX >> (64 - height);
        if (rows)
            strata->parts[end++] = (gsel_strata_part){rows, word};
    }
    strata->count = 1;
    strata->starts[1] = end;
}

void gsel_strata_split(gsel_strata *strata, const uint64_t *column)
{
    gsel_strata old = *strata;
    strata->starts = old.spare_starts;
    strata->parts = old.spare_parts;
    strata->spare_starts = old.starts;
    strata->spare_parts = old.parts;
    size_t count = 0, end = 0;
    for (size_t half = 0; half < 2 * old.count; half++) {
        uint64_t flip = half % 2 ? 0 : UINT64_MAX;
        size_t start = end;
        for (size_t i = old.starts[half / 2], stop = old.starts[half / 2 + 1]; i < stop; i++) {
            gsel_strata_part part = old.parts[i];
            part.rows &= column[part.word] ^ flip;
            strata->parts[end] = part; /* a branch here would be a coin toss */
            end += part.rows != 0;
        }
        strata->starts[count + 1] = end;
        count += end > start;
    }
    strata->count = count;
}
