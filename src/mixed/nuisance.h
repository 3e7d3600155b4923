/* Moves of the coefficients that are never selected: a regression's intercepts, its precision if it
 * is continuous, and the effects of covariates. Equation numbers are those of docs/maths/mixed.md.
 */
#ifndef GSEL_MIXED_NUISANCE_H
#define GSEL_MIXED_NUISANCE_H

#include "base/rng.h"
#include "mixed/regression.h"

/* Steps toward the mode along a line, whose weight has a normal prior of this precision. The
 * `count` lines share that weight. Returns the gain in log likelihood. */
double gsel_lines_climb(gsel_line *lines, int count, double precision);

/* The same for each of them in turn. The covariates are the columns from `first_covariate` on, but
 * for the node's own. */
double gsel_nuisance_climb(gsel_mixed_regression *regression, int first_covariate);

/* A Metropolis or Gibbs update of each. */
void gsel_nuisance_draw(gsel_mixed_regression *regression, int first_covariate, gsel_rng *rng);

static inline bool gsel_outcome_has_column(const gsel_outcome *outcome, int column)
{
    return column >= outcome->first_column && column < outcome->first_column + outcome->columns;
}

/* Runs over a regression's covariates: the columns before the last, which is of ones. */
#define GSEL_FOR_COVARIATES(column, regression, first)                                             \
    for (int column = (first); column < (regression)->work->columns - 1; column++)                 \
        if (!gsel_outcome_has_column((regression)->outcome, column))

#endif
