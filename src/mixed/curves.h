/* Curves in the covariates whose effect is not a straight line: (18) of docs/maths/mixed.md.
 * Whatever part of an effect is left in two variables shows as an edge between them. */
#ifndef GSEL_MIXED_CURVES_H
#define GSEL_MIXED_CURVES_H

#include "mixed/levels.h"

/* Appends those that the data call for, as further covariates. Check the arena before use. */
void gsel_add_curves(gsel_ranked_data *ranked, gsel_arena *arena);

#endif
