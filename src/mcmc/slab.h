/* The prior on a weight that is not zero, and its product with a Gaussian likelihood. */
#ifndef GSEL_MCMC_SLAB_H
#define GSEL_MCMC_SLAB_H

#include <math.h>
#include <stdbool.h>

#include "base/rng.h"

/* N(0, variance); a moment slab multiplies that by weight^2 / variance, which keeps it off zero. */
typedef struct gsel_slab {
    double variance;
    bool moment;
} gsel_slab;

/* The likelihood exp(score * weight - information * weight^2 / 2). */
typedef struct gsel_evidence {
    double score, information;
} gsel_evidence;

/* Slab times evidence, normalised. Its Bayes factor is factor * exp(mean^2 / variance / 2). */
typedef struct gsel_proposal {
    double mean, variance, precision, factor;
} gsel_proposal;

static inline gsel_proposal gsel_proposal_of(gsel_slab slab, gsel_evidence evidence)
{
    double shrink = 1 / (1 + slab.variance * evidence.information);
    double variance = slab.variance * shrink, mean = evidence.score * variance;
    double tilt = slab.moment ? mean * evidence.score * shrink + shrink : 1;
    return (gsel_proposal){mean, variance, 1 / slab.variance + evidence.information,
                           sqrt(shrink) * tilt};
}

/* The slab's density over the proposal's is factor * exp(excess). */
static inline double gsel_proposal_excess(gsel_slab slab, const gsel_proposal *proposal,
                                          double weight)
{
    double distance = weight - proposal->mean;
    return 0.5 * (distance * distance * proposal->precision - weight * weight / slab.variance);
}

/* Never zero, which would read as an absent edge. */
float gsel_proposal_draw(gsel_slab slab, const gsel_proposal *proposal, gsel_rng *rng);

double gsel_slab_log_density(gsel_slab slab, double weight);

#endif
