/* The share of a variable's variance that the others explain: (8) of docs/maths/centrality.md. */
#ifndef GSEL_POSTERIOR_PREDICTABILITY_H
#define GSEL_POSTERIOR_PREDICTABILITY_H

#include "posterior/interval.h"
#include "posterior/rows.h"

/* Fills that measure of measures[p][GSEL_MEASURES], but for a nominal or constant variable. Check
 * the arena afterwards. */
void gsel_predictability(const gsel_group_rows *rows, gsel_interval (*measures)[GSEL_MEASURES],
                         gsel_arena *arena);

#endif
