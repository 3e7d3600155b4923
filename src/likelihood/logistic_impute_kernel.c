#include "likelihood/logistic_impute.h"

#include "numeric/vector.h"

static const unsigned ALL_LANES = (1u << GSEL_LANES) - 1;

void GSEL_KERNEL(gsel_impute_column)(const gsel_packed *columns, int group, int node, double offset,
                                     const gsel_neighbour *neighbours, int count, uint64_t *filled,
                                     gsel_rng *rng)
{
    const gsel_packed_group *layout = &columns->groups[group];
    size_t at = gsel_packed_at(columns, group, node);
    float uniforms[64] = {0};
    for (size_t word = 0; word < layout->words; word++) {
        size_t rows = GSEL_MIN(layout->rows - 64 * word, 64);
        uint64_t missing = ~columns->observed[at + word] & UINT64_MAX >> (64 - rows), drawn = 0;
        const uint64_t *values = filled + layout->first + word;
        for (uint64_t left = missing; left; left &= left - 1)
            uniforms[__builtin_ctzll(left)] = (float)gsel_rng_uniform(rng);
        for (int row = 0; missing && row < 64; row += GSEL_LANES) {
            if (!(missing >> row & ALL_LANES))
                continue;
            vfloat predictor = vsplat((float)offset);
            for (int i = 0; i < count; i++) {
                unsigned ones = (unsigned)(values[neighbours[i].source * layout->words] >> row);
                predictor += vmasked(vmask_of(ones), vsplat(neighbours[i].weight));
            }
            drawn |= (uint64_t)vlanes_of(vload(uniforms + row) * (1 + vexp(-predictor)) < 1) << row;
        }
        filled[at + word] = columns->ones[at + word] | (drawn & missing);
    }
}
