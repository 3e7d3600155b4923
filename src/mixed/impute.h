/* A chain's missing values, redrawn from their own regressions. They serve only as predictors. */
#ifndef GSEL_MIXED_IMPUTE_H
#define GSEL_MIXED_IMPUTE_H

#include "base/rng.h"
#include "mixed/regression.h"

/* Lays out a chain's copy of each column that has gaps, and points sources[q][columns] at the
 * copies. With a NULL base it only measures. */
void gsel_imputations_place(const gsel_scored_data *scores, gsel_layout *layout,
                            gsel_score_column *sources);

/* Fills those copies with the observed values. */
void gsel_imputations_start(const gsel_scored_data *scores, const gsel_score_column *sources);

/* Redraws a node's gaps in regression->sources. Adds its part to inflations[responses][responses],
 * as in likelihood/inflation.h, unless that is NULL. */
void gsel_impute_node(const gsel_mixed_regression *regression, float *inflations, int responses,
                      gsel_rng *rng);

#endif
