/* How heavy tails bias the correlations of scales, by amounts that depend on their floors: (22) to
 * (24) of docs/maths/comparisons.md. */
#ifndef GSEL_COMPARE_TAIL_BIAS_H
#define GSEL_COMPARE_TAIL_BIAS_H

#include "compare/cells.h"

/* Tau of (23), for two groups whose pairs of columns have the pooled correlations[pairs]. It is
 * about 0 for normal variables. Check the arena before use. */
double gsel_tail_dependence(const gsel_cells *cells, const double *correlations, gsel_arena *arena);

/* (24): the bias in each pair of a group's columns, if tau is 1. Check the arena before use. */
const double *gsel_tail_bias(const gsel_compared_rows *rows, int group, const double *correlations,
                             gsel_arena *arena);

#endif
