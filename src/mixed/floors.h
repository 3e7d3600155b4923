/* How far groups seem to differ merely because they use a scale differently: (17) of
 * docs/maths/mixed.md. A floor in one group hides half of the extreme answers, and so turns rows of
 * varying size into a weak correlation of all pairs in that group alone. */
#ifndef GSEL_MIXED_FLOORS_H
#define GSEL_MIXED_FLOORS_H

#include "base/simd.h"
#include "mixed/levels.h"

/* At least 1. Check the arena before use. */
double gsel_floor_dispersion(const gsel_ranked_data *ranked, double design_effect, gsel_simd simd,
                             gsel_arena *arena);

#endif
