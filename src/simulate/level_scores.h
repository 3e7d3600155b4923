/* Scores for the levels of a nominal variable that make it most correlated with one of its
 * neighbours, given that neighbour's others and the covariates. */
#ifndef GSEL_SIMULATE_LEVEL_SCORES_H
#define GSEL_SIMULATE_LEVEL_SCORES_H

#include "fit/data.h"

/* Fills scores[2][stride] for each of the two ends that is nominal, with mean 0 and variance 1, so
 * that the correlation is positive. `edges` [pairs] marks those that any group has. A failure to
 * allocate stays in the arena. */
void gsel_level_scores(const gsel_data *data, const bool *edges, const int ends[2], double *scores,
                       int stride, gsel_arena *arena);

#endif
