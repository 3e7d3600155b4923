#include "posterior/predictability.h"

#include <string.h>

static const double LEAST_DEGREES = 3, LEAST_SQUARES = 1e-12;

typedef struct regression {
    double *residuals; /* [rows] */
    int predictors;
} regression;

static void regress_on_held(const gsel_group_rows *rows, const gsel_held *held, int column,
                            double *slopes, regression *fit)
{
    gsel_held_regress(held, column, slopes);
    memcpy(fit->residuals, gsel_rows_column(rows, column), rows->rows * sizeof(double));
    for (int i = 0; i < held->count; i++)
        gsel_rows_add(rows, -slopes[i], gsel_rows_column(rows, held->members[i]), fit->residuals);
    fit->predictors = held->count;
}

static void regress_on_all(const gsel_group_rows *rows, int column, regression *fit)
{
    const double *precision = rows->precision + (size_t)column * rows->columns;
    memset(fit->residuals, 0, rows->rows * sizeof(double));
    fit->predictors = -1;
    for (int other = 0; other < rows->columns; other++) {
        gsel_rows_add(rows, precision[other] / precision[column], gsel_rows_column(rows, other),
                      fit->residuals);
        fit->predictors += rows->spreads[other] > 0;
    }
}

/* Only the rows that have the variable count. */
static gsel_interval share_explained(const gsel_outcome *outcome, double design_effect,
                                     regression before, regression after)
{
    double squares_before = 0, squares_after = 0, variance = 0;
#pragma omp simd reduction(+ : squares_before, squares_after)
    for (size_t row = 0; row < outcome->rows; row++) {
        squares_before += outcome->row_weights[row] * before.residuals[row] * before.residuals[row];
        squares_after += outcome->row_weights[row] * after.residuals[row] * after.residuals[row];
    }
    double degrees_before = outcome->total - 1 - before.predictors;
    double degrees_after = outcome->total - 1 - after.predictors;
    if (degrees_after < LEAST_DEGREES || squares_before < LEAST_SQUARES)
        return GSEL_NO_INTERVAL;
    squares_after = fmax(squares_after, LEAST_SQUARES);
#pragma omp simd reduction(+ : variance)
    for (size_t row = 0; row < outcome->rows; row++) {
        double influence = outcome->row_weights[row] *
                           (after.residuals[row] * after.residuals[row] / squares_after -
                            before.residuals[row] * before.residuals[row] / squares_before);
        variance += influence * influence;
    }
    double left = squares_after / degrees_after / (squares_before / degrees_before);
    /* The second term is all that remains if the others explain nothing. */
    variance =
        (variance * outcome->total + 2 * (1 - degrees_after / degrees_before)) / degrees_after;
    double reach = exp(GSEL_NORMAL_LIMIT * sqrt(variance * design_effect));
    return (gsel_interval){fmax(1 - left, 0), fmax(1 - left * reach, 0), 1 - fmin(left, 1) / reach};
}

void gsel_predictability(const gsel_group_rows *rows, gsel_interval (*measures)[GSEL_MEASURES],
                         gsel_arena *arena)
{
    gsel_held held = gsel_rows_held(rows, arena);
    double *slopes = GSEL_NEW(arena, double, rows->columns);
    regression before = {.residuals = GSEL_NEW(arena, double, rows->rows)};
    regression after = {.residuals = GSEL_NEW(arena, double, rows->rows)};
    if (arena->failed)
        return;
    gsel_rows_hold_covariates(rows, &held);
    int covariates = held.count;
    for (int a = 0; a < rows->p; a++) {
        if (!gsel_rows_has_scale(rows, a))
            continue;
        int column = rows->nodes[a].first_column;
        held.count = covariates;
        regress_on_held(rows, &held, column, slopes, &before);
        if (rows->precision) {
            regress_on_all(rows, column, &after);
        } else {
            gsel_rows_hold_neighbours(rows, a, -1, &held);
            regress_on_held(rows, &held, column, slopes, &after);
        }
        gsel_interval share =
            share_explained(gsel_rows_outcome(rows, a), rows->all->design_effect, before, after);
        /* The rows cannot say what the variables that were not selected would add. */
        measures[a][GSEL_PREDICTABILITY] =
            rows->precision ? share : (gsel_interval){share.mean, NAN, NAN};
    }
}
