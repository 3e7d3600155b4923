#include "compare/statistics.h"

#include "numeric/vector.h"

enum { VECTORS = 4, TILE = VECTORS * GSEL_LANES };

/* Of the squares: a variance below this is rounding error. */
static const float LEAST_VARIANCE = 1e-5f, TINY = 1e-30f;

/* Beyond this, cosh would overflow. */
static const float LARGEST_Z = 50;

/* The correction for skew is of first order, so its factor on a variance is bounded. */
static const float LEAST_CORRECTED = 0.7f, MOST_CORRECTED = 100;

/* Of the chosen cells' influences. */
typedef struct power_sums {
    vfloat sum, squares, cubes;
} power_sums;

/* (13), and for the pairs (13a). */
GSEL_INLINE vfloat studentise(const gsel_influences *influences, const gsel_division *division,
                              size_t at, power_sums chosen)
{
    float own = division->chosen_weight, other = division->other_weight;
    vfloat all = vload(influences->squares + at), floor = division->least_scale * all;
    vfloat separate = own * own * chosen.squares + other * other * (all - chosen.squares);
    vfloat partners = 2 * own * other * vload(influences->partnered + at);

    vfloat third = own * own * own * chosen.cubes -
                   other * other * other * (vload(influences->cubes + at) - chosen.cubes);
    vfloat inverse = 1 / vmax(separate, floor + TINY);
    vfloat lean = (third * inverse) * (chosen.sum * inverse) / 2;
    if (influences->pairs >= at && influences->pairs < at + GSEL_LANES)
        lean[influences->pairs - at] = 0;
    vfloat corrected = (separate - partners) * vclamp(1 - lean, LEAST_CORRECTED, MOST_CORRECTED);

    vfloat variance = vmax(corrected, floor - partners);
    vfloat least = LEAST_VARIANCE * (own * own + other * other) * all;
    return vclamp(chosen.sum / vsqrt(vmax(variance, least + TINY)), -LARGEST_Z, LARGEST_Z);
}

static void measure_tile(const gsel_influences *influences, gsel_division *division, size_t first)
{
    power_sums chosen[VECTORS] = {0};
    vfloat structure = {0};
    for (int i = 0; i < division->count; i++) {
        const float *cell = influences->values + division->chosen[i] * influences->stride + first;
#pragma GCC unroll 4
        for (int k = 0; k < VECTORS; k++) {
            vfloat value = vload(cell + k * GSEL_LANES);
            chosen[k].sum += value;
            chosen[k].squares += value * value;
            chosen[k].cubes += value * value * value;
        }
    }
#pragma GCC unroll 4
    for (int k = 0; k < VECTORS; k++) {
        size_t at = first + k * GSEL_LANES;
        vfloat z = studentise(influences, division, at, chosen[k]);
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
