#include "ising/impute.h"

#include "base/bitset.h"
#include "base/numeric.h"

/* A regression on few answers is mostly prior, and one on a small share of the rows gives a quite
 * different column each time. The other nodes would take such draws for evidence and chase them. */
enum { FEWEST_ANSWERS = 30, MOST_ROWS_PER_ANSWER = 10 };

bool gsel_impute_gives_up(const gsel_columns *columns, int group, int node)
{
    const gsel_column_group *layout = &columns->groups[group];
    size_t answers =
        gsel_bitset_count(columns->observed + gsel_column_at(columns, group, node), layout->words);
    return answers * (answers < FEWEST_ANSWERS ? 2 : MOST_ROWS_PER_ANSWER) < layout->rows;
}

void gsel_impute_column(const gsel_columns *columns, int group, int node, double offset,
                        const gsel_neighbour *neighbours, int count, uint64_t *filled,
                        gsel_rng *rng)
{
    const gsel_column_group *layout = &columns->groups[group];
    size_t at = gsel_column_at(columns, group, node);
    if (gsel_impute_gives_up(columns, group, node)) {
        offset = columns->means[group * columns->p + node] > 0.5f ? INFINITY : -INFINITY;
        count = 0;
    }
    for (size_t word = 0; word < layout->words; word++) {
        size_t rows = GSEL_MIN(layout->rows - 64 * word, 64);
        uint64_t missing = ~columns->observed[at + word] & UINT64_MAX >> (64 - rows);
        const uint64_t *values = filled + layout->first + word;
        uint64_t drawn = columns->ones[at + word];
        for (; missing; missing &= missing - 1) {
            int row = __builtin_ctzll(missing);
            float predictor = (float)offset;
            for (int i = 0; i < count; i++)
                predictor += neighbours[i].weight *
                             (float)(int)(values[neighbours[i].slot * layout->words] >> row & 1);
            drawn |= (uint64_t)(gsel_rng_uniform(rng) * (1 + expf(-predictor)) < 1) << row;
        }
        filled[at + word] = drawn;
    }
}
