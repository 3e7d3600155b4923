#include "likelihood/logistic_impute.h"

#include "base/bitset.h"
#include "likelihood/inflation.h"

void gsel_impute_column(const gsel_packed *columns, int group, int node, double offset,
                        const gsel_neighbour *neighbours, int count, uint64_t *filled,
                        gsel_rng *rng)
{
    const gsel_packed_group *layout = &columns->groups[group];
    size_t at = gsel_packed_at(columns, group, node);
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
                             (float)(int)(values[neighbours[i].source * layout->words] >> row & 1);
            drawn |= (uint64_t)(gsel_rng_uniform(rng) * (1 + expf(-predictor)) < 1) << row;
        }
        filled[at + word] = drawn;
    }
}

void gsel_impute_add_inflations(const gsel_packed *columns, int group, int node,
                                const gsel_neighbour *neighbours, int count, float *inflations)
{
    const gsel_packed_group *layout = &columns->groups[group];
    const float *means = columns->means + group * columns->p;
    int answers =
        gsel_bitset_count(columns->observed + gsel_packed_at(columns, group, node), layout->words);
    for (int i = 0; i < count && (size_t)answers < layout->rows; i++) {
        int a = neighbours[i].source;
        float squared_correlation = neighbours[i].weight * neighbours[i].weight * means[node] *
                                    (1 - means[node]) * means[a] * (1 - means[a]);
        float inflation = gsel_inflation(squared_correlation, layout->rows - answers, answers);
        for (int j = 0; j < count; j++)
            gsel_inflate(inflations, columns->p, a, neighbours[j].source, inflation);
    }
}
