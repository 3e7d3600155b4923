#include "evidence/strata.h"

#include "base/bitset.h"
#include "base/numeric.h"

gsel_strata gsel_strata_new(size_t rows, int columns, gsel_arena *arena)
{
    size_t patterns = (size_t)1 << GSEL_MIN(columns, 32);
    size_t strata = GSEL_MIN(rows, patterns);
    size_t parts = GSEL_MIN(rows, patterns * gsel_bitset_words(rows));
    return (gsel_strata){.rows = rows,
                         .capacity = strata,
                         .starts = GSEL_NEW(arena, size_t, strata + 1),
                         .spare_starts = GSEL_NEW(arena, size_t, strata + 1),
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
    strata->count = 0;
    size_t end = 0;
    for (size_t half = 0; half < 2 * old.count; half++) {
        uint64_t flip = half % 2 ? 0 : UINT64_MAX;
        for (size_t i = old.starts[half / 2]; i < old.starts[half / 2 + 1]; i++) {
            gsel_strata_part part = old.parts[i];
            part.rows &= column[part.word] ^ flip;
            if (part.rows)
                strata->parts[end++] = part;
        }
        if (end > strata->starts[strata->count])
            strata->starts[++strata->count] = end;
    }
}
