/* The Markov chain of profile-bayes. Each pair is one term of gsel_selection, whose weights are
 * partial correlations (see partials.h) or, in the bi-directed reading, Fisher's z. */
#ifndef GSEL_PROFILE_SAMPLER_H
#define GSEL_PROFILE_SAMPLER_H

#include "profile/sample.h"

/* The moment slab's mean square is three times this, so weights are expected near 0.3. */
#define GSEL_PROFILE_SLAB_CENTRE 0.03

/* Fills the estimate's edges, links, differences and diagnostics, and the sample's values with one
 * imputation. `ready` is the status of the sample's set-up, as for gsel_chains_run. */
gsel_status gsel_profile_sample(const gsel_job *job, gsel_sample *sample, gsel_status ready,
                                gsel_estimate *estimate, gsel_error *err);

/* A rough time for one sweep of one chain. */
double gsel_profile_sweep_seconds(const gsel_shape *shape);

#endif
