#include "likelihood/logistic_impute.h"

#include "base/bitset.h"
#include "base/numeric.h"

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
    float gaps_per_answer = (float)(layout->rows - answers) / (float)GSEL_MAX(answers, 1);
    for (int i = 0; i < count && gaps_per_answer > 0; i++) {
        int a = neighbours[i].source;
        float squared_correlation = neighbours[i].weight * neighbours[i].weight * means[node] *
                                    (1 - means[node]) * means[a] * (1 - means[a]);
        /* The weights err once as estimates, and once more as draws. */
        float inflation = 2 * gaps_per_answer * fminf(squared_correlation, 0.5f);
        for (const gsel_neighbour *b = neighbours; b < neighbours + count; b++) {
            inflations[(size_t)a * columns->p + b->source] += inflation;
            inflations[(size_t)b->source * columns->p + a] += inflation;
        }
    }
}
