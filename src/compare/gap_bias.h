/* How far a group's correlations are biased by using, for each pair, only the rows that have both
 * values: (21) of docs/maths/comparisons.md. */
#ifndef GSEL_COMPARE_GAP_BIAS_H
#define GSEL_COMPARE_GAP_BIAS_H

#include "compare/scores.h"

/* The bias in each pair of columns. NULL if the group's gaps seem unrelated to the values that were
 * observed, or if it has too few rows to say. Check the arena before use. */
const double *gsel_gap_bias(const gsel_compared_rows *rows, int group, gsel_arena *arena);

#endif
