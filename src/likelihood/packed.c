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

static void find_mean(gsel_packed *columns, int group, int variable)
{
    size_t at = gsel_packed_at(columns, group, variable), words = columns->groups[group].words;
    int seen = gsel_bitset_count(columns->observed + at, words);
    int ones = gsel_bitset_count(columns->ones + at, words);
    columns->means[group * columns->p + variable] = seen ? (float)ones / (float)seen : 0;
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
            columns.missing += group->rows - gsel_bitset_count(columns.observed + at, group->words);
            find_mean(&columns, x, j);
        }
    }
    return columns;
}

static bool needs_recoding(const gsel_packed *columns, int variable)
{
    int64_t surplus = 0; /* of ones over zeros */
    bool first_is_zero = false;
    for (int x = columns->q - 1; x >= 0; x--) {
        size_t at = gsel_packed_at(columns, x, variable), words = columns->groups[x].words;
        surplus += 2 * (int64_t)gsel_bitset_count(columns->ones + at, words) -
                   gsel_bitset_count(columns->observed + at, words);
        int first = gsel_bitset_next(columns->observed + at, words, 0);
        if (first >= 0)
            first_is_zero = !gsel_bitset_has(columns->ones + at, first);
    }
    return surplus != 0 ? surplus > 0 : first_is_zero;
}

void gsel_packed_orient(gsel_packed *columns, float *signs)
{
    for (int j = 0; j < columns->p; j++) {
        signs[j] = needs_recoding(columns, j) ? -1 : 1;
        for (int x = 0; x < columns->q && signs[j] < 0; x++) {
            size_t at = gsel_packed_at(columns, x, j);
            for (size_t word = at; word < at + columns->groups[x].words; word++)
                columns->ones[word] ^= columns->observed[word];
            find_mean(columns, x, j);
        }
    }
}
