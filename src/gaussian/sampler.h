/* The Markov chains of profile-bayes. docs/maths/gaussian.md gives their target and their moves. */
#ifndef GSEL_GAUSSIAN_SAMPLER_H
#define GSEL_GAUSSIAN_SAMPLER_H

#include "profile/adjustment.h"

/* Fills the estimate's edges, links, differences, predictors, effects and diagnostics, and the gaps
 * in the sample's values. On rank 0, a sample that was not adjusted loses the likely effects.
 * `ready` is the status of the sample's set-up, as for gsel_chains_run. */
gsel_status gsel_gaussian_sample(const gsel_job *job, gsel_sample *sample,
                                 const gsel_candidates *candidates, gsel_status ready,
                                 gsel_estimate *estimate, gsel_error *err);

gsel_cost gsel_gaussian_cost(const gsel_shape *shape, const gsel_settings *settings);

#endif
