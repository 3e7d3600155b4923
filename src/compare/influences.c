#include "compare/influences.h"

#include <cblas.h>
#include <string.h>

#include "base/numeric.h"
#include "graph/graph.h"

/* Neither group's rows count for more than this many of the other's. */
static const double LARGEST_RATIO = 100;

/* The log of that ratio counts as 0 within this many standard errors. */
static const double CLEAR_RATIO = 2;

/* A pooled weight starts to count in total strength this many standard errors from zero, and counts
 * in full at twice as many. */
static const double FIRST_COUNTED = 2;

gsel_influences gsel_influences_new(const gsel_cells *cells, gsel_arena *arena)
{
    size_t pairs = gsel_pairs(cells->rows->width);
    /* An odd number of cache lines, or the cells' tiles would compete for a few sets of the cache.
     */
    size_t stride = ((pairs / GSEL_MAX_LANES + 1) | 1) * GSEL_MAX_LANES;
    return (gsel_influences){.pairs = pairs,
                             .stride = stride,
                             .values = GSEL_NEW(arena, float, (cells->count * stride)),
                             .slack = GSEL_NEW(arena, float, stride),
                             .shares = GSEL_NEW(arena, double, cells->count),
                             .means = GSEL_NEW(arena, float, stride),
                             .squares = GSEL_NEW(arena, float, stride),
                             .cubes = GSEL_NEW(arena, float, stride),
                             .partnered = GSEL_NEW(arena, float, stride)};
}

static float *values_of(const gsel_influences *influences, int cell)
{
    return influences->values + cell * influences->stride;
}

/* Writes the mean for each row of a run of cells, under these masses, and returns their total. */
static double find_means(const gsel_influences *influences, const double *masses, int first,
                         int end)
{
    double total = 0;
    for (int cell = first; cell < end; cell++)
        total += masses[cell];
    memset(influences->means, 0, influences->stride * sizeof *influences->means);
    for (int cell = first; cell < end; cell++)
        cblas_saxpy((int)influences->pairs, (float)(1 / total), values_of(influences, cell), 1,
                    influences->means, 1);
    return total;
}

typedef struct noise {
    double variance;      /* for each row: sigma squared of (11) */
    double squared_error; /* of its logarithm */
} noise;

static noise noise_of(const gsel_cells *cells, const gsel_influences *influences, int side)
{
    int count = cells->counts[side], first = side * cells->counts[0];
    double total = find_means(influences, cells->masses, first, first + count), sum = 0,
           squares = 0;
    for (int cell = first; cell < first + count; cell++) {
        const float *values = values_of(influences, cell), mass = (float)cells->masses[cell];
        float own = 0;
#pragma omp simd reduction(+ : own)
        for (size_t i = 0; i < influences->pairs; i++) {
            float deviation = values[i] - mass * influences->means[i];
            own += deviation * deviation;
        }
        sum += own;
        squares += (double)own * own;
    }
    return (noise){sum / total * count / (count - 1), squares / (sum * sum) - 1.0 / count};
}

double gsel_influences_ratio(const gsel_cells *cells, const gsel_influences *influences)
{
    noise first = noise_of(cells, influences, 0), second = noise_of(cells, influences, 1);
    if (!(first.variance > 0 && second.variance > 0))
        return 1;
    double log_ratio = log(second.variance / first.variance);
    double chance = CLEAR_RATIO * CLEAR_RATIO * (first.squared_error + second.squared_error);
    if (log_ratio * log_ratio <= fmax(chance, 0))
        return 1;
    return fmax(fmin(exp(log_ratio - chance / log_ratio), LARGEST_RATIO), 1 / LARGEST_RATIO);
}

void gsel_influences_discount(const gsel_cells *cells, const gsel_influences *influences,
                              const float *bias, double most)
{
    int pairs = (int)influences->pairs;
    double squares = cblas_dsdot(pairs, bias, 1, bias, 1);
    if (!(squares > 0 && most > 0))
        return;
    find_means(influences, cells->masses, 0, cells->counts[0]);
    double along = cblas_dsdot(pairs, bias, 1, influences->means, 1);
    find_means(influences, cells->masses, cells->counts[0], cells->count);
    along -= cblas_dsdot(pairs, bias, 1, influences->means, 1);
    double multiple = fmin(fmax(along / squares, 0), most);
    for (int cell = 0; cell < cells->counts[0]; cell++)
        cblas_saxpy(pairs, (float)(-multiple * cells->masses[cell]), bias, 1,
                    values_of(influences, cell), 1);
    cblas_saxpy(pairs, (float)(most - multiple), bias, 1, influences->slack, 1);
}

void gsel_influences_balance(const gsel_cells *cells, const gsel_influences *influences)
{
    double root = sqrt(gsel_influences_ratio(cells, influences));
    for (int cell = 0; cell < cells->count; cell++) {
        double weight = gsel_cell_side(cells, cell) ? 1 / root : root;
        influences->shares[cell] = weight * cells->masses[cell];
        cblas_sscal((int)influences->pairs, (float)weight, values_of(influences, cell), 1);
    }
    double total = find_means(influences, influences->shares, 0, cells->count);
    for (int cell = 0; cell < cells->count; cell++) {
        cblas_saxpy((int)influences->pairs, (float)-influences->shares[cell], influences->means, 1,
                    values_of(influences, cell), 1);
        cblas_sscal((int)influences->pairs, (float)(1 / total), values_of(influences, cell), 1);
        influences->shares[cell] /= total;
    }
}

/* (12). The columns of one nominal variable have no weight between them. */
void gsel_influences_find_signs(const gsel_cells *cells, const gsel_influences *influences,
                                double *partials)
{
    const gsel_compared_rows *rows = cells->rows;
    double variance = 0;
    for (int cell = 0; cell < cells->count; cell++)
        variance += cblas_sdot((int)influences->pairs, values_of(influences, cell), 1,
                               values_of(influences, cell), 1);
    double error = sqrt(variance / (double)influences->pairs);
    size_t pair = 0;
    for (int a = 0; a < rows->width; a++)
        for (int b = a + 1; b < rows->width; b++, pair++) {
            double pooled = partials[pair];
            bool counts = error > 0 && rows->columns[a].variable != rows->columns[b].variable;
            double part = counts ? fabs(pooled) / (FIRST_COUNTED * error) - 1 : 0;
            partials[pair] = copysign(fmin(fmax(part, 0), 1), pooled);
        }
}

static double strength_of(const gsel_influences *influences, const double *signs,
                          const float *values)
{
    double strength = 0;
    for (size_t pair = 0; pair < influences->pairs; pair++)
        strength += signs[pair] * values[pair];
    return strength;
}

/* Total strength is measured more precisely than any pair, so it would show a bias that (20) had
 * left. As much of the slack is therefore taken out of it as brings it nearest to zero. */
static void discount_strength(const gsel_cells *cells, const gsel_influences *influences,
                              const double *signs)
{
    double share = 0, sum = 0;
    for (int cell = 0; cell < cells->counts[0]; cell++) {
        share += influences->shares[cell];
        sum += values_of(influences, cell)[influences->pairs];
    }
    double difference = sum / (share * (1 - share));
    double slack = strength_of(influences, signs, influences->slack);
    double taken = fmin(fmax(difference, fmin(slack, 0)), fmax(slack, 0));
    for (int cell = 0; cell < cells->count; cell++)
        values_of(influences, cell)[influences->pairs] -=
            (float)(taken * influences->shares[cell] * (!gsel_cell_side(cells, cell) - share));
    memset(influences->slack, 0, influences->stride * sizeof *influences->slack);
}

void gsel_influences_complete(const gsel_cells *cells, const gsel_influences *influences,
                              const double *signs)
{
    for (int cell = 0; cell < cells->count; cell++) {
        float *values = values_of(influences, cell);
        values[influences->pairs] = (float)strength_of(influences, signs, values);
    }
    discount_strength(cells, influences, signs);
    memset(influences->squares, 0, influences->stride * sizeof *influences->squares);
    memset(influences->cubes, 0, influences->stride * sizeof *influences->cubes);
    memset(influences->partnered, 0, influences->stride * sizeof *influences->partnered);
    for (int cell = 0; cell < cells->count; cell++) {
        const float *values = values_of(influences, cell);
#pragma omp simd
        for (size_t i = 0; i < influences->stride; i++) {
            influences->squares[i] += values[i] * values[i];
            influences->cubes[i] += values[i] * values[i] * values[i];
        }
    }
    for (int cell = 0; cell < cells->partners; cell++) {
        const float *first = values_of(influences, cell);
        const float *second = values_of(influences, cell + cells->counts[0]);
#pragma omp simd
        for (size_t i = 0; i < influences->stride; i++)
            influences->partnered[i] += first[i] * second[i];
    }
}
