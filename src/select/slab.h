/* The prior on a weight that is not zero. */
#ifndef GSEL_SELECT_SLAB_H
#define GSEL_SELECT_SLAB_H

#include <math.h>
#include <stdbool.h>

/* N(centre, variance). A moment slab multiplies that by weight^2, which keeps it off zero. */
typedef struct gsel_slab {
    double variance;
    bool moment;
    double centre;
} gsel_slab;

/* The likelihood exp(score * weight - information * weight^2 / 2). */
typedef struct gsel_quadratic {
    double score, information;
} gsel_quadratic;

static inline double gsel_slab_log_density(gsel_slab slab, double weight)
{
    double distance = weight - slab.centre;
    double factor = slab.moment ? weight * weight / (slab.variance + slab.centre * slab.centre) : 1;
    return log(factor / sqrt(2 * M_PI * slab.variance)) - distance * distance / slab.variance / 2;
}

#endif
