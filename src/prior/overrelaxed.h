/* Overrelaxed updates: each leaves its distribution invariant, but tends to land across the mode
 * from the present value, so that successive errors cancel. See (19) of
 * docs/maths/learned-prior.md. They are slow to leave a value that is far out in a tail, so while
 * the distribution is still shifting, draw afresh. */
#ifndef GSEL_PRIOR_OVERRELAXED_H
#define GSEL_PRIOR_OVERRELAXED_H

#include <stdbool.h>

#include "base/rng.h"

/* With rate 1. It is reversible. A `present` of 0 asks for a fresh draw. */
double gsel_overrelax_gamma(gsel_rng *rng, double shape, double present);

/* Updates `count` shares that have a Dirichlet distribution. No share becomes 0. */
void gsel_overrelax_dirichlet(gsel_rng *rng, const double *shapes, int count, bool afresh,
                              double *shares);

#endif
