/* Equal dependence as equal partial correlations of normal variables behind the columns: (2) to (7)
 * of docs/maths/comparisons.md. */
#ifndef GSEL_COMPARE_LATENT_H
#define GSEL_COMPARE_LATENT_H

#include "compare/influences.h"

/* Fills the influences, and partials[pairs] with the two groups' pooled partial correlations.
 * Check the arena before use. */
void gsel_latent_influences(const gsel_cells *cells, const gsel_influences *influences,
                            double *partials, gsel_arena *arena);

#endif
