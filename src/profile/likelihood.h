/* The Gaussian fit under a profile graph: every level has its own mean and covariance matrix. */
#ifndef GSEL_PROFILE_LIKELIHOOD_H
#define GSEL_PROFILE_LIKELIHOOD_H

#include "profile/sample.h"

/* The last three are of the test against a larger model. */
typedef struct gsel_likelihood_summary {
    double log_likelihood, parameters, df, ratio, p_value;
} gsel_likelihood_summary;

/* Sets the estimate's likelihood values, for any kind of data. */
void gsel_likelihood_report(const gsel_likelihood_summary *summary, bool converged,
                            gsel_estimate *estimate);

/* Fits `graph` and tests it against `larger`, which has all of its edges. Fills the estimate's
 * weights and likelihood values. GSEL_NO_FIT names the level that has no fit. */
gsel_status gsel_likelihood_test(const gsel_job *job, const gsel_graph *graph,
                                 const gsel_graph *larger, gsel_estimate *estimate,
                                 gsel_error *err);

/* The estimate's selected edges. Check the arena before use. */
gsel_graph gsel_selected_graph(const gsel_estimate *estimate, gsel_arena *arena);

/* The fit of a graph that a method chose, if the job wants weights. Where there is no fit, a
 * note says why. An estimate that has no weights yet takes those of the fit. */
gsel_status gsel_likelihood_of_selection(const gsel_job *job, gsel_estimate *estimate,
                                         gsel_error *err);

#endif
