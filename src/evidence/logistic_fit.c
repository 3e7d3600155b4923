#include "evidence/logistic_fit.h"

#include <string.h>

#include "base/numeric.h"
#include "numeric/cholesky.h"
#include "numeric/dot.h"

enum { MOST_STEPS = 100 };
static const double RIDGE = 0.01, LAST_GAIN = 1e-7;

gsel_logistic_fit gsel_logistic_fit_new(gsel_binary_rows data, int most_predictors,
                                        gsel_arena *arena)
{
    gsel_strata strata = gsel_strata_new(data.rows, most_predictors, arena);
    size_t size = most_predictors + 1;
    return (gsel_logistic_fit){.data = data,
                               .strata = strata,
                               .design = GSEL_NEW(arena, double, size *strata.capacity),
                               .rows = GSEL_NEW(arena, double, strata.capacity),
                               .positives = GSEL_NEW(arena, double, strata.capacity),
                               .fitted = GSEL_NEW(arena, double, strata.capacity),
                               .variances = GSEL_NEW(arena, double, strata.capacity),
                               .coefficients = GSEL_NEW(arena, double, size),
                               .factor = GSEL_NEW(arena, double, size *size),
                               .per_stratum = GSEL_NEW(arena, double, strata.capacity),
                               .per_coefficient = GSEL_NEW(arena, double, size)};
}

static const uint64_t *column_of(const gsel_logistic_fit *fit, int variable)
{
    return fit->data.ones + variable * fit->data.words;
}

static double *design_of(const gsel_logistic_fit *fit, int coefficient)
{
    return fit->design + coefficient * fit->strata.count;
}

static double sum_over_strata(const gsel_logistic_fit *fit, const double *a, const double *b)
{
    return GSEL_DISPATCH(fit->data.simd, gsel_dot)(a, b, fit->strata.count);
}

static void count_ones(const gsel_logistic_fit *fit, const uint64_t *column, double *ones)
{
    GSEL_DISPATCH(fit->data.simd, gsel_strata_count)(&fit->strata, column, ones);
}

static void gather_rows(gsel_logistic_fit *fit, const uint64_t *included, int response,
                        const int *predictors, int count)
{
    gsel_strata_join(&fit->strata, included);
    for (int i = 0; i < count; i++)
        gsel_strata_split(&fit->strata, column_of(fit, predictors[i]));
    count_ones(fit, NULL, fit->rows);
    count_ones(fit, column_of(fit, response), fit->positives);
    fit->size = count + 1;
    for (size_t s = 0; s < fit->strata.count; s++)
        fit->design[s] = 1;
    fit->total_rows = sum_over_strata(fit, fit->rows, fit->design);
    fit->total_positives = sum_over_strata(fit, fit->positives, fit->design);
    for (int i = 0; i < count; i++) {
        double *values = design_of(fit, i + 1);
        for (size_t s = 0; s < fit->strata.count; s++)
            values[s] = gsel_strata_value(&fit->strata, s, column_of(fit, predictors[i]));
        double mean = sum_over_strata(fit, values, fit->rows) / fit->total_rows;
#pragma omp simd
        for (size_t s = 0; s < fit->strata.count; s++)
            values[s] -= mean;
    }
}

/* Sets the fitted values and the log likelihood. Returns that less the ridge's penalty. */
static double evaluate(gsel_logistic_fit *fit)
{
    double *predictor = fit->per_stratum, penalty = 0;
    memset(predictor, 0, fit->strata.count * sizeof *predictor);
    for (int j = 0; j < fit->size; j++) {
        double coefficient = fit->coefficients[j];
        GSEL_DISPATCH(fit->data.simd, gsel_axpy)
        (coefficient, design_of(fit, j), predictor, fit->strata.count);
        penalty += RIDGE * coefficient * coefficient / 2;
    }
    fit->log_likelihood = 0;
    for (size_t s = 0; s < fit->strata.count; s++) {
        double odds = exp(-fabs(predictor[s])), above = GSEL_MAX(predictor[s], 0);
        fit->fitted[s] = (predictor[s] < 0 ? odds : 1) / (1 + odds);
        fit->variances[s] = fit->fitted[s] * (1 - fit->fitted[s]);
        fit->log_likelihood +=
            fit->positives[s] * predictor[s] - fit->rows[s] * (above + log(1 + odds));
    }
    return fit->log_likelihood - penalty;
}

/* Factors the information and fills in Newton's step. Returns what the step should gain. */
static double find_step(gsel_logistic_fit *fit, double *step)
{
    double *weighted = fit->per_stratum;
    for (int j = 0; j < fit->size; j++) {
        const double *values = design_of(fit, j);
#pragma omp simd
        for (size_t s = 0; s < fit->strata.count; s++)
            weighted[s] = fit->rows[s] * fit->variances[s] * values[s];
        for (int k = 0; k <= j; k++)
            fit->factor[j * fit->size + k] =
                sum_over_strata(fit, weighted, design_of(fit, k)) + (k == j ? RIDGE : 0);
    }
    gsel_cholesky(fit->factor, fit->size, fit->size);
    double *residuals = fit->per_stratum, gain = 0;
    for (size_t s = 0; s < fit->strata.count; s++)
        residuals[s] = fit->positives[s] - fit->rows[s] * fit->fitted[s];
    for (int j = 0; j < fit->size; j++)
        step[j] = sum_over_strata(fit, residuals, design_of(fit, j)) - RIDGE * fit->coefficients[j];
    gsel_cholesky_forward(fit->factor, fit->size, fit->size, step);
    for (int j = 0; j < fit->size; j++)
        gain += step[j] * step[j] / 2;
    gsel_cholesky_backward(fit->factor, fit->size, fit->size, step);
    return gain;
}

static double move_by(gsel_logistic_fit *fit, const double *step, double length)
{
    for (int j = 0; j < fit->size; j++)
        fit->coefficients[j] += length * step[j];
    return evaluate(fit);
}

void gsel_logistic_fit_run(gsel_logistic_fit *fit, const uint64_t *included, int response,
                           const int *predictors, int count)
{
    gather_rows(fit, included, response, predictors, count);
    memset(fit->coefficients, 0, fit->size * sizeof *fit->coefficients);
    fit->coefficients[0] =
        log((fit->total_positives + 0.5) / (fit->total_rows - fit->total_positives + 0.5));
    double value = evaluate(fit), *step = fit->per_coefficient;
    for (int steps = 0; find_step(fit, step) > LAST_GAIN && steps < MOST_STEPS; steps++) {
        double before = value;
        value = move_by(fit, step, 1);
        for (int halvings = 1; value < before && halvings < MOST_STEPS; halvings++)
            value = move_by(fit, step, -ldexp(1, -halvings));
    }
}

/* x' information^-1 x; overwrites x. */
static double inverse_form(const gsel_logistic_fit *fit, double *x)
{
    gsel_cholesky_forward(fit->factor, fit->size, fit->size, x);
    return GSEL_DISPATCH(fit->data.simd, gsel_dot)(x, x, fit->size);
}

gsel_score_test gsel_logistic_fit_test_within(gsel_logistic_fit *fit, int place)
{
    for (int j = 0; j < fit->size; j++)
        fit->per_coefficient[j] = j == place + 1;
    double precision = 1 / inverse_form(fit, fit->per_coefficient);
    return (gsel_score_test){precision * fit->coefficients[place + 1], precision - RIDGE};
}

gsel_score_test gsel_logistic_fit_test_added(gsel_logistic_fit *fit, int response, int variable)
{
    const uint64_t *column = column_of(fit, variable);
    double *sums = fit->per_stratum;
    count_ones(fit, column, sums);
    double mean = sum_over_strata(fit, sums, fit->design) / fit->total_rows;
    gsel_score_test test = {.score = GSEL_DISPATCH(fit->data.simd, gsel_rows_overlap)(
                                column, column_of(fit, response), fit->data.words)};
    for (size_t s = 0; s < fit->strata.count; s++) {
        double centred = sums[s] - mean * fit->rows[s];
        test.score -= mean * fit->positives[s] + centred * fit->fitted[s];
        test.information += fit->variances[s] * (sums[s] * (1 - mean) - mean * centred);
        sums[s] = fit->variances[s] * centred;
    }
    for (int j = 0; j < fit->size; j++)
        fit->per_coefficient[j] = sum_over_strata(fit, sums, design_of(fit, j));
    test.information -= inverse_form(fit, fit->per_coefficient);
    return test;
}
