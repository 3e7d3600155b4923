/* The Gaussian fit under a profile graph: every level has its own mean and covariance matrix. */
#ifndef GSEL_PROFILE_LIKELIHOOD_H
#define GSEL_PROFILE_LIKELIHOOD_H

#include "profile/sample.h"

/* Sets the estimate's likelihood values and fills weights[q][pairs] unless it is NULL. Only a graph
 * that was `given` before the rows were seen has a p-value. GSEL_NO_FIT names the level that has no
 * fit. */
gsel_status gsel_likelihood_fit(const gsel_sample *sample, const gsel_graph *graph, bool given,
                                double *weights, bool *converged, gsel_estimate *estimate,
                                gsel_error *err);

/* The estimate's selected edges. Check the arena before use. */
gsel_graph gsel_selected_graph(const gsel_estimate *estimate, gsel_arena *arena);

/* The same fit for a graph that a method chose, if the job wants weights. Where there is no fit, a
 * note says why. An estimate that has no weights yet takes those of the fit. */
gsel_status gsel_likelihood_of_selection(const gsel_job *job, gsel_estimate *estimate,
                                         gsel_error *err);

#endif
