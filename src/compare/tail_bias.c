#include "compare/tail_bias.h"

#include "base/numeric.h"
#include "graph/graph.h"

/* In a column of two values, the extremeness is all rounding error, which is less than this. */
static const double LEAST_VARIANCE = 1e-8;

/* Returns the sum of the products of the extremeness over a group's rows and pairs of columns.
 * Fills variances[width], and answered[width] with the share of rows that have each column. */
static double sum_extremes(const gsel_compared_rows *rows, int group, double *variances,
                           double *answered, gsel_arena *arena)
{
    const gsel_basis *basis = &rows->bases[group];
    const double *weights = rows->weights + basis->first;
    double *earlier = GSEL_NEW(arena, double, basis->rows), products = 0;
    for (int a = 0; a < rows->width && !arena->failed; a++) {
        const float *extremes = rows->extremes + a * rows->n + basis->first;
        double squares = 0, answers = 0;
#pragma omp simd reduction(+ : products, squares, answers)
        for (size_t i = 0; i < basis->rows; i++) {
            products += weights[i] * extremes[i] * earlier[i];
            squares += weights[i] * extremes[i] * extremes[i];
            answers += weights[i] * (extremes[i] != 0);
            earlier[i] += extremes[i];
        }
        variances[a] = squares > LEAST_VARIANCE * answers ? squares / answers : 0;
        answered[a] = answers / (double)basis->rows;
    }
    return products;
}

double gsel_tail_dependence(const gsel_cells *cells, const double *correlations, gsel_arena *arena)
{
    const gsel_compared_rows *rows = cells->rows;
    double *variances = GSEL_NEW(arena, double, rows->width);
    double *answered = GSEL_NEW(arena, double, rows->width), excess = 0, information = 0;
    for (int side = 0; side < 2; side++) {
        int group = cells->groups[side];
        excess += sum_extremes(rows, group, variances, answered, arena);
        size_t pair = 0;
        for (int a = 0; a < rows->width && !arena->failed; a++)
            for (int b = a + 1; b < rows->width; b++, pair++) {
                double answers = (double)rows->bases[group].rows * answered[a] * answered[b];
                double own = answers * variances[a] * variances[b];
                information += own;
                excess -= own * correlations[pair] * correlations[pair];
            }
    }
    return information > 0 ? excess / information : 0;
}

/* A column's b, b' and b'' of (24). Each product with a threshold costs the series one term. */
enum { POWERS = 3, TERMS = GSEL_HERMITE_TERMS - (POWERS - 1) };
typedef struct series {
    double times_power[POWERS][GSEL_HERMITE_TERMS];
} series;

static series series_of(const double *hermite)
{
    series own = {0};
    for (int m = 0; m < GSEL_HERMITE_TERMS; m++)
        own.times_power[0][m] = sqrt(m + 1) * hermite[m];
    for (int power = 1; power < POWERS; power++) {
        const double *before = own.times_power[power - 1];
        for (int m = 0; m + power < GSEL_HERMITE_TERMS; m++)
            own.times_power[power][m] =
                sqrt(m + 1) * before[m + 1] + (m > 0 ? sqrt(m) * before[m - 1] : 0);
    }
    return own;
}

static double bias_of(const series *first, const series *second, double correlation)
{
    double sum = 0;
    for (int m = TERMS; m-- > 0;) {
        double squares = first->times_power[2][m] * second->times_power[0][m] +
                         first->times_power[0][m] * second->times_power[2][m];
        sum = sum * correlation + first->times_power[1][m] * second->times_power[1][m] -
              correlation * squares / 2;
    }
    return sum / 2;
}

const double *gsel_tail_bias(const gsel_compared_rows *rows, int group, const double *correlations,
                             gsel_arena *arena)
{
    series *columns = GSEL_NEW(arena, series, rows->width);
    double *biases = GSEL_NEW(arena, double, gsel_pairs(rows->width));
    if (arena->failed)
        return NULL;
    for (int a = 0; a < rows->width; a++)
        columns[a] =
            series_of(rows->hermite + ((size_t)group * rows->width + a) * GSEL_HERMITE_TERMS);
    size_t pair = 0;
    for (int a = 0; a < rows->width; a++)
        for (int b = a + 1; b < rows->width; b++, pair++)
            biases[pair] = bias_of(&columns[a], &columns[b], correlations[pair]);
    return biases;
}
