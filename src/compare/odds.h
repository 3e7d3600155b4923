/* Equal dependence as equal odds ratios, given the other columns: (8) to (10) of
 * docs/maths/comparisons.md. */
#ifndef GSEL_COMPARE_ODDS_H
#define GSEL_COMPARE_ODDS_H

#include "compare/influences.h"

/* Fills the influences. Check the arena before use. */
void gsel_odds_influences(const gsel_cells *cells, const gsel_influences *influences,
                          gsel_arena *arena);

#endif
