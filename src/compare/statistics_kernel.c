#include "compare/statistics.h"

#include "numeric/vector.h"

enum { VECTORS = 3, TILE = VECTORS * GSEL_LANES };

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

GSEL_INLINE vint are_pairs(const gsel_influences *influences, size_t at)
{
    return (int)at + vlane_numbers() < (int)influences->pairs;
}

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
    vfloat lean =
        vmasked(are_pairs(influences, at), (third * inverse) * (chosen.sum * inverse) / 2);
    vfloat corrected = (separate - partners) * vclamp(1 - lean, LEAST_CORRECTED, MOST_CORRECTED);

    vfloat variance = vmax(corrected, floor - partners);
    vfloat least = LEAST_VARIANCE * (own * own + other * other) * all;
    return vclamp(chosen.sum / vsqrt(vmax(variance, least + TINY)), -LARGEST_Z, LARGEST_Z);
}

GSEL_INLINE void sum_powers(const gsel_influences *influences, const gsel_division *division,
                            size_t first, int vectors, power_sums *sums)
{
    power_sums chosen[VECTORS] = {0};
    for (int i = 0; i < division->count; i++) {
        const float *cell = influences->values + division->chosen[i] * influences->stride + first;
#pragma GCC unroll 4
        for (int k = 0; k < vectors; k++) {
            vfloat value = vload(cell + k * GSEL_LANES), square = value * value;
            chosen[k].sum += value;
            chosen[k].squares += square;
            chosen[k].cubes += square * value;
        }
    }
#pragma GCC unroll 4
    for (int k = 0; k < vectors; k++)
        sums[k] = chosen[k];
}

/* A term of (14). */
GSEL_INLINE vfloat soften(vfloat z)
{
    vfloat growth = vexp(GSEL_SOFTNESS * z);
    return (growth + 1 / growth) / 2 - 1;
}

/* Each step runs over all the divisions, whose long chains of latencies can then overlap. */
GSEL_INLINE void measure_tile(const gsel_influences *influences, gsel_division *divisions,
                              int count, size_t first, int vectors)
{
    power_sums sums[GSEL_MOST_DIVISIONS][VECTORS];
    vfloat z[GSEL_MOST_DIVISIONS][VECTORS];
    for (int i = 0; i < count; i++)
        sum_powers(influences, &divisions[i], first, vectors, sums[i]);
    for (int i = 0; i < count; i++)
#pragma GCC unroll 4
        for (int k = 0; k < vectors; k++)
            z[i][k] = studentise(influences, &divisions[i], first + k * GSEL_LANES, sums[i][k]);
    size_t strength = influences->pairs - first;
    for (int i = 0; i < count; i++) {
        vfloat structure = {0};
#pragma GCC unroll 4
        for (int k = 0; k < vectors; k++)
            structure += vmasked(are_pairs(influences, first + k * GSEL_LANES), soften(z[i][k]));
        divisions[i].structure += vsum(structure);
        if (strength < (size_t)vectors * GSEL_LANES)
            divisions[i].strength = z[i][strength / GSEL_LANES][strength % GSEL_LANES];
    }
}

/* A tile of every cell stays in the cache while the divisions pass over it. */
void GSEL_KERNEL(gsel_divisions_measure)(const gsel_influences *influences,
                                         gsel_division *divisions, int count, bool wants_structure)
{
    size_t end = gsel_round_up(influences->pairs + 1, GSEL_LANES);
    size_t first = wants_structure ? 0 : end - GSEL_LANES;
    for (int i = 0; i < count; i++)
        divisions[i].structure = 0;
    for (; first + TILE <= end; first += TILE)
        measure_tile(influences, divisions, count, first, VECTORS);
    for (; first < end; first += GSEL_LANES)
        measure_tile(influences, divisions, count, first, 1);
}

enum { BOUND_VECTORS = 8 };

/* (16a) */
GSEL_INLINE void bound_tile(const gsel_influences *influences, gsel_division *divisions, int count,
                            size_t first, int vectors)
{
    const float rounding = 1.001f;
    vfloat scales[BOUND_VECTORS];
    for (int k = 0; k < vectors; k++) {
        size_t at = first + k * GSEL_LANES;
        vfloat least = LEAST_CORRECTED * vload(influences->squares + at) + TINY;
        scales[k] = vmasked(are_pairs(influences, at), rounding / vsqrt(least));
    }
    for (gsel_division *division = divisions; division < divisions + count; division++) {
        vfloat sums[BOUND_VECTORS] = {0}, structure = {0};
        for (int i = 0; i < division->count; i++) {
            const float *cell = influences->values + division->chosen[i] * influences->stride;
#pragma GCC unroll 8
            for (int k = 0; k < vectors; k++)
                sums[k] += vload(cell + first + k * GSEL_LANES);
        }
        float scale = 1 / GSEL_MIN(division->chosen_weight, division->other_weight);
#pragma GCC unroll 8
        for (int k = 0; k < vectors; k++)
            structure += soften(sums[k] * scales[k] * scale);
        division->structure += vsum(structure);
    }
}

void GSEL_KERNEL(gsel_divisions_bound)(const gsel_influences *influences, gsel_division *divisions,
                                       int count)
{
    size_t first = 0;
    for (int i = 0; i < count; i++)
        divisions[i].structure = 0;
    for (; first + (BOUND_VECTORS - 1) * GSEL_LANES < influences->pairs;
         first += BOUND_VECTORS * GSEL_LANES)
        bound_tile(influences, divisions, count, first, BOUND_VECTORS);
    for (; first + (VECTORS - 1) * GSEL_LANES < influences->pairs; first += TILE)
        bound_tile(influences, divisions, count, first, VECTORS);
    for (; first < influences->pairs; first += GSEL_LANES)
        bound_tile(influences, divisions, count, first, 1);
}
