/* How much noisier the data are than the model assumes, as with heavy tails or response styles:
 * (16) of docs/maths/mixed.md. */
#ifndef GSEL_MIXED_DISPERSION_H
#define GSEL_MIXED_DISPERSION_H

#include "mixed/pilot.h"

/* At least 1. `cross` has the columns' cross-products, summed over the groups. Check the arena
 * before use. */
double gsel_mixed_dispersion(const gsel_pilot *pilot, const gsel_likely_neighbours *neighbours,
                             const double *cross, gsel_simd simd, gsel_arena *arena);

#endif
