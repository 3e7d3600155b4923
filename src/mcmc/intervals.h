/* Summaries of a weight's draws, most of which are exactly zero. */
#ifndef GSEL_MCMC_INTERVALS_H
#define GSEL_MCMC_INTERVALS_H

#include "fit/estimate.h"

enum { GSEL_FEWEST_INTERVAL_DRAWS = 40 }; /* so that one lies beyond each end */

typedef struct gsel_interval {
    double mean, lower, upper; /* the central 95% */
} gsel_interval;

/* `nonzero` holds `count` of the `total` draws, and is reordered; the others are zero. */
gsel_interval gsel_interval_of(float *nonzero, size_t count, size_t total);

/* Selects the most probable, as many as keep the expected share of false ones at 5%. */
gsel_status gsel_select_discoveries(gsel_estimate *estimate, gsel_field probabilities,
                                    gsel_field selection, gsel_error *err);

#endif
