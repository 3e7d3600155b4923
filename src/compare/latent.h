/* Equal dependence as equal partial correlations of normal variables behind the columns: (2) to (7)
 * of docs/maths/comparisons.md. */
#ifndef GSEL_COMPARE_LATENT_H
#define GSEL_COMPARE_LATENT_H

#include "compare/influences.h"

/* Fills the influences, and partials[pairs] with the pooled partial correlations, in which a row of
 * the first group counts as `ratio` rows of the second. It discounts the bias from heavy tails, and
 * from gaps too unless gap_biases is NULL: that holds each side's result of gsel_gap_bias. Check
 * the arena before use. */
void gsel_latent_influences(const gsel_cells *cells, double ratio, const double *const *gap_biases,
                            const gsel_influences *influences, double *partials, gsel_arena *arena);

#endif
