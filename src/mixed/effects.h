/* The posterior of each covariate's effect on each variable, averaged over the groups: (14) of
 * docs/maths/mixed.md. */
#ifndef GSEL_MIXED_EFFECTS_H
#define GSEL_MIXED_EFFECTS_H

#include "fit/estimate.h"
#include "mixed/regression.h"

typedef struct gsel_effect_sums {
    double draws, sum, squares;
} gsel_effect_sums;

/* Adds a draw from a node's [q] regressions to sums[covariates]. */
void gsel_effects_add(const gsel_scored_data *scores, const gsel_mixed_regression *regressions,
                      gsel_effect_sums *sums);

/* Fills one effect's estimate and interval, whose fields must be there. */
void gsel_effects_report(gsel_effect_sums sums, int covariate, int node, gsel_estimate *estimate);

#endif
