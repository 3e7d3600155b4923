/* A fit's columns one at a time: their distributions, and the covariates with their effects. */
#include <string.h>

#include "base/numeric.h"
#include "numeric/cholesky.h"
#include "simulate/fitted_kinds.h"
#include "simulate/normal.h"

/* Indicators of a nominal covariate sum to 1, so their correlations are singular without this. */
static const double RIDGE = 1e-6;
static const double MOST_EXPLAINED = 0.99;

/* rows x (1 - r^2) for the bins against their normal scores, as in the Shapiro-Francia test. About
 * one normal column in a hundred passes this. */
static const double FAR_FROM_NORMAL = 3;

/* The Cholesky factor of the correlations of the acting covariates that are `used`, with the others
 * made independent. Correlations from incomplete rows may need a larger ridge. */
static void factorise(const gsel_fitted_model *fitted, const bool *used, double *factor)
{
    int p = fitted->shape.p, count = fitted->margins.acting_count;
    double ridge = RIDGE;
    do {
        for (int a = 0; a < count; a++)
            for (int b = 0; b <= a; b++) {
                double correlation = fitted->margins.correlations[a * (p + count) + p + b];
                factor[a * count + b] = a == b               ? 1
                                        : used[a] && used[b] ? correlation / (1 + ridge)
                                                             : 0;
            }
        ridge *= 10;
    } while (!gsel_cholesky(factor, count, count));
}

static void regress(gsel_fitted_model *fitted, int variable, const double *effects, double *scratch)
{
    const gsel_margins *margins = &fitted->margins;
    int p = fitted->shape.p, count = margins->acting_count;
    double *slopes = fitted->slopes + variable * count;
    bool used[GSEL_MOST_ACTING];
    for (int i = 0; i < count; i++) {
        used[i] = !effects || effects[(size_t)margins->acting[i] * p + variable] > 0.5;
        slopes[i] = used[i] ? margins->correlations[i * (p + count) + variable] : 0;
    }
    if (effects)
        factorise(fitted, used, scratch);
    gsel_cholesky_solve(effects ? scratch : fitted->acting_factor, count, count, slopes);
    double excess = gsel_fitted_explained(fitted, variable) / MOST_EXPLAINED;
    for (int i = 0; excess > 1 && i < count; i++)
        slopes[i] /= sqrt(excess);
}

void gsel_fitted_prepare_columns(gsel_fitted_model *fitted, const double *effects,
                                 gsel_arena *arena)
{
    const gsel_margins *margins = &fitted->margins;
    size_t bins = (size_t)fitted->shape.q * margins->columns * margins->bins,
           count = margins->acting_count;
    fitted->scores = GSEL_NEW(arena, double, bins);
    fitted->cuts = GSEL_NEW(arena, double, bins);
    fitted->slopes = GSEL_NEW(arena, double, (fitted->shape.p * count));
    fitted->acting_factor = GSEL_NEW(arena, double, (count * count));
    double *scratch = GSEL_NEW(arena, double, (count * count));
    if (arena->failed)
        return;
    for (size_t at = 0; at < bins; at += margins->bins)
        gsel_score_bins(margins->shares + at, margins->bins, fitted->scores + at,
                        fitted->cuts + at);
    bool all[GSEL_MOST_ACTING];
    memset(all, true, sizeof all);
    factorise(fitted, all, fitted->acting_factor);
    for (int variable = 0; variable < fitted->shape.p; variable++)
        regress(fitted, variable, effects, scratch);
}

double gsel_fitted_explained(const gsel_fitted_model *fitted, int variable)
{
    int count = fitted->margins.acting_count;
    const double *slopes = fitted->slopes + variable * count;
    double variance = 0;
    for (int b = 0; b < count; b++) {
        double loading = 0;
        for (int a = b; a < count; a++)
            loading += slopes[a] * fitted->acting_factor[a * count + b];
        variance += loading * loading;
    }
    return variance;
}

double gsel_fitted_covariate(const gsel_fitted_model *fitted, const gsel_data *data, int group,
                             int acting, size_t row)
{
    const gsel_margins *margins = &fitted->margins;
    size_t at = gsel_margin_at(margins, group, fitted->shape.p + margins->acting[acting]);
    double value = data->covariates[margins->acting[acting] * data->shape.n + row];
    return margins->sds[at] > 0 ? (value - margins->means[at]) / margins->sds[at] : 0;
}

/* How many bins a continuous column has, if they are clearly not those of a normal one; else 0. */
static int bins_if_not_normal(const gsel_fitted_model *fitted, int group, int column)
{
    const gsel_margins *margins = &fitted->margins;
    size_t first = gsel_margin_at(margins, group, column) * margins->bins;
    const double *shares = margins->shares + first, *values = margins->values + first,
                 *scores = fitted->scores + first;
    double mean = 0, product = 0, value_squares = 0, score_squares = 0;
    int bins = 0;
    for (; bins < margins->bins && shares[bins] > 0; bins++)
        mean += shares[bins] * values[bins];
    for (int bin = 0; bin < bins; bin++) {
        product += shares[bin] * (values[bin] - mean) * scores[bin];
        value_squares += shares[bin] * (values[bin] - mean) * (values[bin] - mean);
        score_squares += shares[bin] * scores[bin] * scores[bin];
    }
    double misfit = 1 - product * product / (value_squares * score_squares);
    return margins->levels[column] == 0 && (double)fitted->rows[group] * misfit > FAR_FROM_NORMAL
               ? bins
               : 0;
}

void gsel_fitted_shape_column(const gsel_fitted_model *fitted, int group, int column,
                              double *scores, size_t count)
{
    const gsel_margins *margins = &fitted->margins;
    size_t at = gsel_margin_at(margins, group, column);
    const double *knots = fitted->scores + at * margins->bins,
                 *values = margins->values + at * margins->bins;
    int bins = bins_if_not_normal(fitted, group, column);
    for (double *z = scores; z < scores + count; z++) {
        if (bins < 2) {
            *z = margins->means[at] + margins->sds[at] * *z;
            continue;
        }
        int upper = 1;
        while (upper + 1 < bins && knots[upper] < *z)
            upper++;
        double slope = (values[upper] - values[upper - 1]) / (knots[upper] - knots[upper - 1]);
        *z = values[upper] + slope * (*z - knots[upper]);
    }
}

static void cut_column(const gsel_fitted_model *fitted, int group, int column, double *scores,
                       size_t count)
{
    size_t first = gsel_margin_at(&fitted->margins, group, column) * fitted->margins.bins;
    for (double *z = scores; z < scores + count; z++) {
        int level = 0;
        while (level + 1 < fitted->margins.levels[column] && *z > fitted->cuts[first + level])
            level++;
        *z = fitted->margins.values[first + level];
    }
}

/* Exactly one indicator of a nominal covariate is 1 in each row. */
static void draw_set(const gsel_fitted_model *fitted, int group, int first, int count,
                     gsel_rng *rng, gsel_data *data)
{
    const double *shares =
        fitted->margins.means + gsel_margin_at(&fitted->margins, group, fitted->shape.p + first);
    for (size_t row = data->group_start[group]; row < data->group_start[group + 1]; row++) {
        int level = gsel_rng_choice(rng, shares, count);
        for (int i = 0; i < count; i++)
            data->covariates[(first + i) * data->shape.n + row] = i == level;
    }
}

/* From the last, so that each still finds the independent scores of those before it. */
static void correlate_acting(const gsel_fitted_model *fitted, double *row, size_t stride)
{
    const int32_t *acting = fitted->margins.acting;
    int count = fitted->margins.acting_count;
    for (int a = count - 1; a >= 0; a--) {
        double score = 0;
        for (int b = 0; b <= a; b++)
            score += fitted->acting_factor[a * count + b] * row[acting[b] * stride];
        row[acting[a] * stride] = score;
    }
}

void gsel_fitted_draw_covariates(const gsel_fitted_model *fitted, int group, gsel_stream stream,
                                 gsel_data *data)
{
    const int32_t *sets = fitted->margins.covariate_sets;
    int p = fitted->shape.p, covariates = fitted->shape.covariates;
    size_t n = data->shape.n, rows = gsel_data_rows(data, group);
    double *first_row = data->covariates + data->group_start[group];
    gsel_rng rng = gsel_rng_start(gsel_stream_named(stream, "covariates"));
    for (size_t row = 0; row < rows; row++) {
        for (int j = 0; j < covariates; j++)
            first_row[j * n + row] = gsel_rng_normal(&rng);
        correlate_acting(fitted, first_row + row, n);
    }
    for (int j = 0, size; j < covariates; j += size) {
        for (size = 0; j + size < covariates && (size == 0 || sets[j + size] == j); size++)
            data->covariate_sets[j + size] = j;
        data->covariate_set_names[j] = size > 1 ? fitted->covariate_names[j] : NULL;
        rng = gsel_rng_start(gsel_stream_numbered(gsel_stream_named(stream, "sets"), j));
        if (size > 1)
            draw_set(fitted, group, j, size, &rng, data);
        else if (fitted->margins.levels[p + j] > 0)
            cut_column(fitted, group, p + j, first_row + j * n, rows);
        else
            gsel_fitted_shape_column(fitted, group, p + j, first_row + j * n, rows);
    }
}
