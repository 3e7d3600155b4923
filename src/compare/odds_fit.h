/* Every column's regression on the others, with slopes that two groups share and intercepts of
 * their own: (8) of docs/maths/comparisons.md. */
#ifndef GSEL_COMPARE_ODDS_FIT_H
#define GSEL_COMPARE_ODDS_FIT_H

#include "compare/cells.h"

/* Rows are in the cells' order. */
typedef struct gsel_odds_fit {
    int predictors;               /* the columns, and then each group's covariates */
    float *sources;               /* [predictors][n] */
    float *precision;             /* [predictors][predictors], of the sources */
    float *residuals, *variances; /* [width][n], times the rows' weights; 0 in a gap */
} gsel_odds_fit;

/* Check the arena before use. */
gsel_odds_fit gsel_odds_fit_of(const gsel_cells *cells, gsel_arena *arena);

static inline float gsel_float_sum(const float *values, size_t count)
{
    float total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t i = 0; i < count; i++)
        total += values[i];
    return total;
}

#endif
