#include "likelihood/packed.h"

#include "base/bitset.h"
#include "base/numeric.h"

static void pack_column(const uint8_t *values, size_t rows, uint64_t *ones, uint64_t *observed)
{
    for (size_t start = 0; start < rows; start += 64) {
        uint64_t one = 0, seen = 0;
        for (size_t bit = 0, count = GSEL_MIN(rows - start, 64); bit < count; bit++) {
            one |= (uint64_t)(values[start + bit] == 1) << bit;
            seen |= (uint64_t)(values[start + bit] != GSEL_MISSING) << bit;
        }
        ones[start / 64] = one;
        observed[start / 64] = seen;
    }
}

gsel_packed gsel_pack(const gsel_data *data, gsel_arena *arena)
{
    int p = data->shape.p, q = data->shape.q;
    gsel_packed columns = {.p = p, .q = q, .means = GSEL_NEW(arena, float, (size_t)q *p)};
    for (int x = 0; x < q; x++) {
        size_t rows = gsel_data_rows(data, x);
        columns.groups[x] = (gsel_packed_group){rows, gsel_bitset_words(rows), columns.total_words};
        columns.total_words += p * columns.groups[x].words;
    }
    columns.ones = GSEL_NEW(arena, uint64_t, columns.total_words);
    columns.observed = GSEL_NEW(arena, uint64_t, columns.total_words);
    for (int x = 0; x < q && !arena->failed; x++) {
        const gsel_packed_group *group = &columns.groups[x];
        for (int j = 0; j < p; j++) {
            size_t at = gsel_packed_at(&columns, x, j);
            pack_column(data->binary + j * data->shape.n + data->group_start[x], group->rows,
                        columns.ones + at, columns.observed + at);
            int seen = gsel_bitset_count(columns.observed + at, group->words);
            int ones = gsel_bitset_count(columns.ones + at, group->words);
            columns.means[x * p + j] = seen ? (float)ones / (float)seen : 0;
            columns.missing += group->rows - seen;
        }
    }
    return columns;
}
