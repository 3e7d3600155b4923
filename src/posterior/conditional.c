#include "posterior/conditional.h"

#include <string.h>

#include "numeric/chances.h"
#include "numeric/cholesky.h"

_Static_assert((int)GSEL_MOST_LEVELS <= GSEL_MOST_MODEL_LEVELS, "the kernel must hold every level");

enum { MOST_STEPS = 30 };
static const double RIDGE = 0.01, LAST_GAIN = 0.01, LONGEST_STEP = 2, LEAST_VARIANCE = 1e-6;

/* A discrete variable's coefficients are the slopes, and then an intercept for each level. */
typedef struct levels {
    int count;
    double scores[GSEL_MOST_LEVELS], totals[GSEL_MOST_LEVELS];
} levels;

gsel_conditional_fit gsel_conditional_fit_new(const gsel_group_rows *rows, gsel_arena *arena)
{
    int most_levels = 0;
    for (int a = 0; a < rows->p; a++)
        most_levels = GSEL_MAX(most_levels, gsel_rows_outcome(rows, a)->levels);
    gsel_held held = gsel_rows_held(rows, arena);
    size_t size = held.room + most_levels, n = rows->rows;
    return (gsel_conditional_fit){rows,
                                  held,
                                  .weights = GSEL_NEW(arena, double, n),
                                  .residuals = GSEL_NEW(arena, double, n),
                                  .variances = GSEL_NEW(arena, double, n),
                                  .levels = GSEL_NEW(arena, int, n),
                                  .chances = GSEL_NEW(arena, double, (most_levels * n)),
                                  .means = GSEL_NEW(arena, double, n),
                                  .linear = GSEL_NEW(arena, double, n),
                                  .product = GSEL_NEW(arena, double, n),
                                  .coefficients = GSEL_NEW(arena, double, size),
                                  .step = GSEL_NEW(arena, double, size),
                                  .information = GSEL_NEW(arena, double, (size * size))};
}

static const double *predictor(const gsel_conditional_fit *fit, int place)
{
    return gsel_rows_column(fit->rows, fit->held.members[place]);
}

static void predict(gsel_conditional_fit *fit)
{
    memset(fit->linear, 0, fit->rows->rows * sizeof(double));
    for (int i = 0; i < fit->held.count; i++)
        gsel_rows_add(fit->rows, fit->coefficients[i], predictor(fit, i), fit->linear);
}

static levels find_levels(gsel_conditional_fit *fit, int variable)
{
    const gsel_group_rows *rows = fit->rows;
    const gsel_outcome *outcome = gsel_rows_outcome(rows, variable);
    const int32_t *ranks =
        rows->nodes[variable].ranks + rows->all->scores.ranked->data->group_start[rows->group];
    int level_of[GSEL_MOST_LEVELS] = {0};
    levels found = {.count = outcome->levels};
    for (int level = 0; level < found.count; level++)
        level_of[outcome->ranks[level]] = level;
    for (size_t row = 0; row < rows->rows; row++) {
        int level = fit->levels[row] = ranks[row] < 0 ? 0 : level_of[ranks[row]];
        if (ranks[row] >= 0)
            found.scores[level] = gsel_rows_column(rows, outcome->first_column)[row];
        found.totals[level] += fit->weights[row];
    }
    return found;
}

/* Sets each row's chances, and the residual and variance of its score. */
static void evaluate(gsel_conditional_fit *fit, const levels *own)
{
    gsel_level_model model = {own->count, fit->coefficients + fit->held.count, own->scores};
    size_t n = fit->rows->rows;
    predict(fit);
    GSEL_DISPATCH(fit->rows->all->job->simd, gsel_level_chances)
    (&model, fit->linear, n, fit->chances, fit->means, fit->variances);
    for (size_t row = 0; row < n; row++)
        fit->residuals[row] = own->scores[fit->levels[row]] - fit->means[row];
}

/* Fills the gradient, as the step, and the lower triangle of the information. */
static void differentiate(gsel_conditional_fit *fit, const levels *own)
{
    const gsel_group_rows *rows = fit->rows;
    int slopes = fit->held.count, size = slopes + own->count;
    for (int i = 0; i < slopes; i++) {
        double *information = fit->information + (size_t)i * size;
        gsel_rows_multiply(rows, fit->weights, predictor(fit, i), fit->product);
        fit->step[i] = gsel_rows_dot(rows, fit->product, fit->residuals);
        gsel_rows_multiply(rows, fit->product, fit->variances, fit->product);
        for (int j = 0; j <= i; j++)
            information[j] = gsel_rows_dot(rows, fit->product, predictor(fit, j));
    }
    for (int level = 0; level < own->count; level++) {
        double *information = fit->information + (size_t)(slopes + level) * size;
        const double *chances = fit->chances + level * rows->rows;
        double expected = gsel_rows_dot(rows, fit->weights, chances);
        fit->step[slopes + level] = own->totals[level] - expected;
        gsel_rows_multiply(rows, fit->weights, chances, fit->product);
        for (int other = 0; other <= level; other++)
            information[slopes + other] =
                (other == level) * expected -
                gsel_rows_dot(rows, fit->product, fit->chances + other * rows->rows);
        double score = own->scores[level];
#pragma omp simd
        for (size_t row = 0; row < rows->rows; row++)
            fit->product[row] *= score - fit->means[row];
        for (int j = 0; j < slopes; j++)
            information[j] = gsel_rows_dot(rows, fit->product, predictor(fit, j));
    }
    for (int i = 0; i < size; i++) {
        fit->step[i] -= RIDGE * fit->coefficients[i];
        fit->information[(size_t)i * (size + 1)] += RIDGE;
    }
}

/* Newton's method, from the least squares slopes: they would be right for a normal variable. */
static bool fit_levels(gsel_conditional_fit *fit, int variable, double variance)
{
    levels own = find_levels(fit, variable);
    int slopes = fit->held.count, size = slopes + own.count;
    variance = fmax(variance, 0.25);
    for (int i = 0; i < slopes; i++)
        fit->coefficients[i] /= variance;
    for (int level = 0; level < own.count; level++)
        fit->coefficients[slopes + level] =
            log(own.totals[level] + 0.5) -
            fmin(own.scores[level] * own.scores[level] * (1 / variance - 1) / 2, LONGEST_STEP);
    for (int steps = 0; steps < MOST_STEPS; steps++) {
        evaluate(fit, &own);
        differentiate(fit, &own);
        if (!gsel_cholesky(fit->information, size, size))
            return false;
        gsel_cholesky_forward(fit->information, size, size, fit->step);
        double gain = 0, longest = LONGEST_STEP;
        for (int i = 0; i < size; i++)
            gain += fit->step[i] * fit->step[i] / 2;
        if (gain < LAST_GAIN)
            return true;
        gsel_cholesky_backward(fit->information, size, size, fit->step);
        for (int i = 0; i < size; i++)
            longest = fmax(longest, fabs(fit->step[i]));
        for (int i = 0; i < size; i++)
            fit->coefficients[i] += fit->step[i] * LONGEST_STEP / longest;
    }
    return false;
}

bool gsel_conditional_fit_run(gsel_conditional_fit *fit, int variable)
{
    const gsel_group_rows *rows = fit->rows;
    const gsel_outcome *outcome = gsel_rows_outcome(rows, variable);
    gsel_rows_hold_covariates(rows, &fit->held);
    gsel_rows_hold_neighbours(rows, variable, -1, &fit->held);
    for (size_t row = 0; row < rows->rows; row++)
        fit->weights[row] = outcome->row_weights[row];
    double variance = gsel_held_regress(&fit->held, outcome->first_column, fit->coefficients);
    if (variance < LEAST_VARIANCE)
        return false;
    if (outcome->discrete)
        return fit_levels(fit, variable, variance);
    predict(fit);
    for (size_t row = 0; row < rows->rows; row++) {
        fit->residuals[row] = gsel_rows_column(rows, outcome->first_column)[row] - fit->linear[row];
        fit->variances[row] = variance;
    }
    return true;
}
