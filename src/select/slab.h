/* The prior on a weight that is not zero. */
#ifndef GSEL_SELECT_SLAB_H
#define GSEL_SELECT_SLAB_H

#include <math.h>
#include <stdbool.h>

/* N(0, variance); a moment slab multiplies that by weight^2 / variance, which keeps it off zero. */
typedef struct gsel_slab {
    double variance;
    bool moment;
} gsel_slab;

/* The likelihood exp(score * weight - information * weight^2 / 2). */
typedef struct gsel_quadratic {
    double score, information;
} gsel_quadratic;

static inline double gsel_slab_log_density(gsel_slab slab, double weight)
{
    double square = weight * weight / slab.variance;
    return log((slab.moment ? square : 1) / sqrt(2 * M_PI * slab.variance)) - square / 2;
}

#endif
