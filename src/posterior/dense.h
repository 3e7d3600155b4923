/* Strength and expected influence if no weight is exactly zero, from one group's own rows. A prior
 * that selects edges leaves out weights too small to be found one by one, whose sum can be large.
 * Equation numbers are those of docs/maths/centrality.md. */
#ifndef GSEL_POSTERIOR_DENSE_H
#define GSEL_POSTERIOR_DENSE_H

#include "posterior/interval.h"
#include "posterior/rows.h"

/* Fills those two measures of measures[p][GSEL_MEASURES], but for a nominal or constant variable.
 * The estimate must have its likelihoods. Check the arena afterwards. */
void gsel_dense_centrality(const gsel_group_rows *rows, const char *weight_scale,
                           gsel_interval (*measures)[GSEL_MEASURES], gsel_arena *arena);

#endif
