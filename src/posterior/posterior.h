/* What is worked out from a finished fit for a reader, and that studies do without. */
#ifndef GSEL_POSTERIOR_POSTERIOR_H
#define GSEL_POSTERIOR_POSTERIOR_H

#include "fit/method.h"

/* Adds centrality to an estimate that has weights. If it has draws, also adds the predictive check,
 * and as many of the draws as the job wants saved. Rank 0 only. */
gsel_status gsel_posterior_report(const gsel_method *method, const gsel_job *job,
                                  gsel_estimate *estimate, gsel_error *err);

#endif
