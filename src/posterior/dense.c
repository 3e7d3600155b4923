#include "posterior/dense.h"

#include <string.h>

#include "evidence/bayes_factor.h"
#include "evidence/verdict.h"

/* The spread of small weights is taken so many standard errors above its estimate (4). */
static const double SPREAD_ALLOWANCE = 1;

/* A variance of 0 means that nothing is known. */
typedef struct normal {
    double mean, variance;
} normal;

/* One variable's sums over its pairs. */
typedef struct sums {
    normal large, small; /* of the weights, with their signs */
    double large_size;   /* of their absolute values */
    normal small_size;
    int small_count;
} sums;

typedef struct group {
    const gsel_group_rows *rows;
    bool are_correlations; /* the weights; otherwise they are those of a field on the scores */
    bool saturated;        /* whether each pair is weighed given all the other variables */
    double *units;         /* [p]: their product turns a partial correlation into a weight (2) */
    normal *weights;       /* [pairs] */
    gsel_held held;
} group;

static double precision_of(const gsel_group_rows *rows, int a, int b)
{
    return rows->precision[(size_t)rows->nodes[a].first_column * rows->columns +
                           rows->nodes[b].first_column];
}

static double partial_given_all(const gsel_group_rows *rows, int a, int b)
{
    return -precision_of(rows, a, b) / sqrt(precision_of(rows, a, a) * precision_of(rows, b, b));
}

static double partial_given_neighbours(group *self, int a, int b)
{
    const gsel_group_rows *rows = self->rows;
    gsel_rows_hold_covariates(rows, &self->held);
    gsel_rows_hold_neighbours(rows, a, b, &self->held);
    gsel_rows_hold_neighbours(rows, b, a, &self->held);
    gsel_residual_products left =
        gsel_held_residuals(&self->held, rows->nodes[a].first_column, rows->nodes[b].first_column);
    return left.first * left.second > 0 ? left.product / sqrt(left.first * left.second)
                                        : partial_given_all(rows, a, b);
}

/* (2) */
static double unit_of(const group *self, int a)
{
    const gsel_group_rows *rows = self->rows;
    if (self->are_correlations)
        return 1;
    return sqrt(precision_of(rows, a, a)) / rows->spreads[rows->nodes[a].first_column];
}

/* What the method's own likelihood says, given the selected neighbours. */
static normal weight_given_neighbours(const group *self, int a, int b)
{
    const gsel_group_rows *rows = self->rows;
    size_t edge = rows->group * gsel_pairs(rows->p) + gsel_pair_index(rows->p, a, b);
    gsel_weight_likelihood own = rows->all->estimate->likelihoods[edge];
    if (!(own.curvature > 0))
        return (normal){0};
    if (!self->are_correlations)
        return (normal){own.estimate, 1.0 / own.curvature};
    double weight = tanh((double)own.estimate), slope = 1 - weight * weight;
    return (normal){weight, slope * slope / own.curvature};
}

/* An edge in doubt counts as small. Otherwise selection would take the largest of the small
 * weights away, and the rest would seem to be noise alone. */
static bool is_large(const gsel_group_rows *rows, size_t pair)
{
    return gsel_verdict_of(rows->all->estimate, rows->group * gsel_pairs(rows->p) + pair) ==
           GSEL_PRESENT;
}

/* (3) */
static normal weight_of(group *self, int a, int b)
{
    const gsel_group_rows *rows = self->rows;
    if (!gsel_rows_has_scale(rows, a) || !gsel_rows_has_scale(rows, b))
        return (normal){0};
    normal own = weight_given_neighbours(self, a, b);
    if (!self->saturated || own.variance == 0)
        return own;
    double unit = self->units[a] * self->units[b], partial = partial_given_all(rows, a, b);
    double answered = gsel_rows_outcome(rows, a)->total * gsel_rows_outcome(rows, b)->total /
                      (rows->total * rows->total);
    double variance =
        rows->all->design_effect * unit * unit / (answered * (rows->total - rows->columns));
    if (!gsel_rows_has_edge(rows, a, b))
        return (normal){unit * partial, variance};
    double left = 1 - partial * partial;
    return (normal){own.mean + unit * (partial - partial_given_neighbours(self, a, b)),
                    fmax(own.variance, variance * left * left)};
}

/* (4): the distribution behind noisy values. It has the variance 0 if none is known. */
static normal population_of(const normal *values, size_t count)
{
    double total = 0, mean = 0, squares = 0, known = 0;
    for (size_t i = 0; i < count; i++)
        if (values[i].variance > 0) {
            known++;
            total += 1 / values[i].variance;
            mean += values[i].mean / values[i].variance;
        }
    if (known == 0)
        return (normal){0};
    mean /= total;
    for (size_t i = 0; i < count; i++)
        if (values[i].variance > 0)
            squares += (values[i].mean - mean) * (values[i].mean - mean) / values[i].variance;
    double excess = fmax(squares - (known - 1), 0);
    return (normal){mean, (excess + SPREAD_ALLOWANCE * sqrt(2 * known)) / total};
}

/* (5) */
static normal shrink(normal value, normal population)
{
    double kept = population.variance / (population.variance + value.variance);
    return (normal){population.mean + kept * (value.mean - population.mean), kept * value.variance};
}

static normal absolute_value(normal value)
{
    double spread = sqrt(value.variance), z = value.mean / spread;
    double mean =
        spread * M_2_SQRTPI * M_SQRT1_2 * exp(-z * z / 2) + value.mean * erf(z * M_SQRT1_2);
    return (normal){mean, value.mean * value.mean + value.variance - mean * mean};
}

static void add(normal *sum, normal term)
{
    sum->mean += term.mean;
    sum->variance += term.variance;
}

/* Sums the large weights, and leaves only the small ones in self->weights. A pair whose weight
 * the rows cannot give counts as the fit has it. */
static void sum_large(group *self, sums *totals)
{
    const gsel_group_rows *rows = self->rows;
    const double *fitted =
        rows->all->estimate->fields[GSEL_EDGE_ESTIMATE] + rows->group * gsel_pairs(rows->p);
    size_t pair = 0;
    for (int a = 0; a < rows->p; a++)
        for (int b = a + 1; b < rows->p; b++, pair++) {
            normal weight = weight_of(self, a, b);
            if (weight.variance > 0 && !is_large(rows, pair)) {
                self->weights[pair] = weight;
                continue;
            }
            weight.mean = weight.variance > 0 ? weight.mean : fitted[pair];
            for (int end = 0; end < 2; end++) {
                sums *own = &totals[end ? b : a];
                own->large_size += fabs(weight.mean);
                if (!rows->nodes[a].nominal && !rows->nodes[b].nominal)
                    add(&own->large, weight);
            }
        }
}

static void sum_small(const group *self, sums *totals)
{
    int p = self->rows->p;
    normal population = population_of(self->weights, gsel_pairs(p));
    const normal *weight = self->weights;
    for (int a = 0; a < p; a++)
        for (int b = a + 1; b < p; b++, weight++) {
            if (weight->variance == 0)
                continue;
            normal size = absolute_value(shrink(*weight, population));
            for (int end = 0; end < 2; end++) {
                sums *own = &totals[end ? b : a];
                add(&own->small, *weight);
                add(&own->small_size, size);
                own->small_count++;
            }
        }
}

/* (6): replaces each variable's sum of small weights by its posterior. `means` is scratch. */
static void shrink_sums(sums *totals, int p, normal *means)
{
    for (int a = 0; a < p; a++) {
        double count = GSEL_MAX(totals[a].small_count, 1);
        means[a] = (normal){totals[a].small.mean / count, totals[a].small.variance / count / count};
    }
    normal population = population_of(means, p);
    for (int a = 0; a < p; a++) {
        double count = totals[a].small_count;
        if (count == 0)
            continue;
        normal mean = shrink(means[a], population);
        /* The population's mean is itself uncertain, and every pair is in two of the sums. */
        mean.variance += 2 * (means[a].variance - mean.variance) / p;
        totals[a].small = (normal){count * mean.mean, count * count * mean.variance};
    }
}

/* (7) */
static void set_limits(const sums *own, gsel_interval *measures)
{
    double reach = GSEL_NORMAL_LIMIT * sqrt(own->large.variance + own->small.variance);
    double influence = own->large.mean + own->small.mean;
    measures[GSEL_EXPECTED_INFLUENCE] =
        (gsel_interval){influence, influence - reach, influence + reach};
    double least = own->large_size + fabs(own->small.mean);
    double most = own->large_size + own->small_size.mean +
                  GSEL_NORMAL_LIMIT * sqrt(own->large.variance + own->small_size.variance);
    measures[GSEL_STRENGTH] =
        (gsel_interval){least, fmax(least - reach, 0), fmax(least + reach, most)};
}

void gsel_dense_centrality(const gsel_group_rows *rows, const char *weight_scale,
                           gsel_interval (*measures)[GSEL_MEASURES], gsel_arena *arena)
{
    int p = rows->p;
    group self = {rows,
                  strcmp(weight_scale, GSEL_PARTIAL_CORRELATION) == 0,
                  .saturated = rows->precision && !rows->all->estimate->is_marginal,
                  .units = GSEL_NEW(arena, double, p),
                  .weights = GSEL_NEW(arena, normal, gsel_pairs(p)),
                  .held = gsel_rows_held(rows, arena)};
    sums *totals = GSEL_NEW(arena, sums, p);
    normal *means = GSEL_NEW(arena, normal, p);
    if (arena->failed)
        return;
    for (int a = 0; a < p && self.saturated; a++)
        self.units[a] = gsel_rows_has_scale(rows, a) ? unit_of(&self, a) : 0;
    sum_large(&self, totals);
    sum_small(&self, totals);
    shrink_sums(totals, p, means);
    for (int a = 0; a < p; a++)
        if (gsel_rows_has_scale(rows, a))
            set_limits(&totals[a], measures[a]);
}
