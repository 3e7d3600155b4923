#include "compare/statistics.h"

#include "numeric/vector.h"

enum { VECTORS = 4, TILE = VECTORS * GSEL_LANES };

/* Of the squares: a variance below this is rounding error. */
static const float LEAST_VARIANCE = 1e-5f, TINY = 1e-30f;

/* Beyond this, cosh would overflow. */
static const float LARGEST_Z = 50;

/* (13) */
GSEL_INLINE vfloat studentise(const gsel_influences *influences, const gsel_division *division,
                              size_t at, vfloat sum, vfloat squares)
{
    vfloat all = vload(influences->squares + at);
    vfloat separate = division->chosen_scale * squares + division->other_scale * (all - squares);
    vfloat variance = vmax(separate, division->least_scale * all) -
                      division->partner_scale * vload(influences->partnered + at);
    vfloat least = LEAST_VARIANCE * (division->chosen_scale + division->other_scale) * all;
    return vclamp(sum / vsqrt(vmax(variance, least + TINY)), -LARGEST_Z, LARGEST_Z);
}

static void measure_tile(const gsel_influences *influences, gsel_division *division, size_t first)
{
    vfloat sums[VECTORS] = {0}, squares[VECTORS] = {0}, structure = {0};
    for (int i = 0; i < division->count; i++) {
        const float *cell = influences->values + division->chosen[i] * influences->stride + first;
#pragma GCC unroll 4
        for (int k = 0; k < VECTORS; k++) {
            vfloat value = vload(cell + k * GSEL_LANES);
            sums[k] += value;
            squares[k] += value * value;
        }
    }
#pragma GCC unroll 4
    for (int k = 0; k < VECTORS; k++) {
        size_t at = first + k * GSEL_LANES;
        vfloat z = studentise(influences, division, at, sums[k], squares[k]);
        if (influences->pairs >= at && influences->pairs < at + GSEL_LANES) {
            division->strength = z[influences->pairs - at];
            z[influences->pairs - at] = 0;
        }
        vfloat growth = vexp(GSEL_SOFTNESS * z);
        structure += (growth + 1 / growth) / 2 - 1;
    }
    division->structure += vsum(structure);
}

/* A tile of every cell stays in the cache while the divisions pass over it. */
void GSEL_KERNEL(gsel_divisions_measure)(const gsel_influences *influences,
                                         gsel_division *divisions, int count)
{
    for (size_t first = 0; first <= influences->pairs; first += TILE)
        for (int i = 0; i < count; i++)
            measure_tile(influences, &divisions[i], first);
}
