#include "compare/gap_bias.h"

#include <string.h>

#include "base/numeric.h"
#include "graph/graph.h"
#include "numeric/cholesky.h"

/* Gaps count as related to the values if some comparison is this improbable, allowing for the
 * number of comparisons. Each needs FEWEST_COMPARED rows on either side. */
static const double LEVEL = 0.01, FEWEST_COMPARED = 5, LEAST_VARIANCE = 1e-9;
enum { ROWS_PER_COLUMN = 3 };

/* EM stops once no covariance moves by more than SETTLED. The ridge lets columns repeat each other,
 * as the levels of a nominal variable do. */
enum { MOST_ROUNDS = 100 };
static const double SETTLED = 3e-4, RIDGE = 0.01;

typedef struct group_scores {
    int width;
    size_t rows;
    const double *weights; /* [rows], with mean 1 */
    double *values;        /* [width][rows]; NaN in a gap */
} group_scores;

typedef struct moments {
    double count, sum, squares;
} moments;

static void add_value(moments *of, double value)
{
    if (!isnan(value))
        *of = (moments){of->count + 1, of->sum + value, of->squares + value * value};
}

/* The z-score of the mean of some values, if they were drawn at random from all. */
static double z_score(moments some, moments all)
{
    if (some.count < FEWEST_COMPARED || some.count > all.count - FEWEST_COMPARED)
        return 0;
    double mean = all.sum / all.count, variance = all.squares / all.count - mean * mean;
    return (some.sum - some.count * mean) /
           sqrt(fmax(variance, LEAST_VARIANCE) * some.count * (1 - some.count / all.count));
}

/* Whether the rows that lack one column are unusual in another's values, or in their sizes. */
static bool has_related_gaps(const group_scores *group, gsel_arena *arena)
{
    enum { VALUE, SIZE, SUMMARIES };
    size_t *gaps = GSEL_NEW(arena, size_t, group->rows);
    moments(*all)[SUMMARIES] = gsel_arena_alloc(arena, group->width, sizeof *all);
    if (arena->failed)
        return false;
    for (int b = 0; b < group->width; b++)
        for (size_t i = 0; i < group->rows; i++) {
            add_value(&all[b][VALUE], group->values[b * group->rows + i]);
            add_value(&all[b][SIZE], fabs(group->values[b * group->rows + i]));
        }
    double largest = 0, comparisons = 0;
    for (int a = 0; a < group->width; a++) {
        size_t count = 0;
        for (size_t i = 0; i < group->rows; i++)
            if (isnan(group->values[a * group->rows + i]))
                gaps[count++] = i;
        for (int b = 0; b < group->width && count > 0; b++) {
            moments some[SUMMARIES] = {0};
            for (size_t i = 0; i < count; i++) {
                add_value(&some[VALUE], group->values[b * group->rows + gaps[i]]);
                add_value(&some[SIZE], fabs(group->values[b * group->rows + gaps[i]]));
            }
            for (int summary = 0; summary < SUMMARIES; summary++, comparisons++)
                largest = fmax(largest, fabs(z_score(some[summary], all[b][summary])));
        }
    }
    return comparisons > 0 && comparisons * erfc(largest * M_SQRT1_2) < LEVEL;
}

/* The normal distribution that EM fits to a group. Matrices are [width][width]. */
typedef struct normal_fit {
    const group_scores *group;
    double *means, *covariance, *precision;
    double *completed;   /* [width][rows]: less the means, with each gap at its expected value */
    double *unexplained; /* the gaps' covariances given the rest of their rows, summed */
    double *factor, *inverse, *expected; /* scratch */
    int *gaps;                           /* [width] */
} normal_fit;

/* The E step, for one row. */
static void complete_row(const normal_fit *fit, size_t row)
{
    const group_scores *group = fit->group;
    int width = group->width, count = 0;
    double *completed = fit->completed + row;
    for (int a = 0; a < width; a++) {
        double value = group->values[a * group->rows + row];
        completed[a * group->rows] = isnan(value) ? 0 : value - fit->means[a];
        if (isnan(value))
            fit->gaps[count++] = a;
    }
    if (count == 0)
        return;
    for (int i = 0; i < count; i++) {
        const double *precision = fit->precision + fit->gaps[i] * width;
        double pull = 0;
        for (int b = 0; b < width; b++)
            pull += precision[b] * completed[b * group->rows];
        fit->expected[i] = -pull;
        for (int j = 0; j <= i; j++)
            fit->factor[i * count + j] = precision[fit->gaps[j]];
    }
    gsel_cholesky_fast(fit->factor, count, count); /* the ridge rules out a failure */
    gsel_cholesky_solve(fit->factor, count, count, fit->expected);
    gsel_cholesky_invert(fit->factor, count, count, fit->inverse);
    for (int i = 0; i < count; i++) {
        completed[fit->gaps[i] * group->rows] = fit->expected[i];
        for (int j = 0; j < count; j++)
            fit->unexplained[fit->gaps[i] * width + fit->gaps[j]] +=
                group->weights[row] * fit->inverse[i * count + j];
    }
}

/* The M step. Returns the largest change in a covariance. */
static double update_moments(const normal_fit *fit)
{
    const group_scores *group = fit->group;
    int width = group->width;
    for (int a = 0; a < width; a++) {
        double *column = fit->completed + a * group->rows, shift = 0;
        for (size_t i = 0; i < group->rows; i++)
            shift += group->weights[i] * column[i];
        shift /= (double)group->rows;
        fit->means[a] += shift;
        for (size_t i = 0; i < group->rows; i++)
            column[i] = (column[i] - shift) * sqrt(group->weights[i]);
    }
    double *products = fit->factor, change = 0;
    gsel_cross_products(fit->completed, width, group->rows, group->rows, products);
    for (int a = 0; a < width; a++)
        for (int at = a * width; at <= a * width + a; at++) {
            double covariance = (products[at] + fit->unexplained[at]) / (double)group->rows;
            change = fmax(change, fabs(covariance - fit->covariance[at]));
            fit->covariance[at] = covariance;
        }
    return change;
}

/* The lower triangle of the covariance that is likeliest, given every observed value. */
static const double *fit_covariance(const group_scores *group, gsel_arena *arena)
{
    int width = group->width;
    size_t square = (size_t)width * width;
    normal_fit fit = {group,
                      .means = GSEL_NEW(arena, double, width),
                      .covariance = GSEL_NEW(arena, double, square),
                      .precision = GSEL_NEW(arena, double, square),
                      .completed = GSEL_NEW(arena, double, (width * group->rows)),
                      .unexplained = GSEL_NEW(arena, double, square),
                      .factor = GSEL_NEW(arena, double, square),
                      .inverse = GSEL_NEW(arena, double, square),
                      .expected = GSEL_NEW(arena, double, width),
                      .gaps = GSEL_NEW(arena, int, width)};
    if (arena->failed)
        return NULL;
    for (int a = 0; a < width; a++)
        fit.covariance[a * width + a] = 1;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        memcpy(fit.factor, fit.covariance, square * sizeof *fit.factor);
        for (int a = 0; a < width; a++)
            fit.factor[a * width + a] += RIDGE;
        gsel_cholesky_fast(fit.factor, width, width);
        gsel_cholesky_invert(fit.factor, width, width, fit.precision);
        memset(fit.unexplained, 0, square * sizeof *fit.unexplained);
        for (size_t row = 0; row < group->rows; row++)
            complete_row(&fit, row);
        if (update_moments(&fit) < SETTLED)
            break;
    }
    return fit.covariance;
}

/* (21) */
static double bias_of(const group_scores *group, const double *covariance, int a, int b)
{
    double products = 0, answers = 0;
    for (size_t i = 0; i < group->rows; i++) {
        double product = group->values[a * group->rows + i] * group->values[b * group->rows + i];
        products += isnan(product) ? 0 : group->weights[i] * product;
        answers += isnan(product) ? 0 : group->weights[i];
    }
    int width = group->width;
    double spreads = sqrt(covariance[a * width + a] * covariance[b * width + b]);
    return answers > 0 && spreads > 0 ? products / answers - covariance[b * width + a] / spreads
                                      : 0;
}

const double *gsel_gap_bias(const gsel_compared_rows *rows, int group, gsel_arena *arena)
{
    const gsel_basis *basis = &rows->bases[group];
    if (!rows->has_gaps || basis->rows < (size_t)ROWS_PER_COLUMN * rows->width)
        return NULL;
    gsel_arena scratch = {0};
    group_scores own = {rows->width, basis->rows, rows->weights + basis->first,
                        GSEL_NEW(&scratch, double, (rows->width * basis->rows))};
    for (int a = 0; a < own.width && own.values; a++)
        for (size_t i = 0, row = basis->first; i < own.rows; i++, row++)
            own.values[a * own.rows + i] =
                isnan(gsel_compared_value(rows, a, row)) ? NAN : rows->scores[a * rows->n + row];
    const double *covariance =
        has_related_gaps(&own, &scratch) ? fit_covariance(&own, &scratch) : NULL;
    double *biases = covariance ? GSEL_NEW(arena, double, gsel_pairs(own.width)) : NULL;
    size_t pair = 0;
    for (int a = 0; a < own.width && biases; a++)
        for (int b = a + 1; b < own.width; b++)
            biases[pair++] = bias_of(&own, covariance, a, b);
    arena->failed |= scratch.failed;
    gsel_arena_free(&scratch);
    return biases;
}
