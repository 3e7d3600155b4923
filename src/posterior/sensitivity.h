/* The same fit under a sparser and a denser prior on edges. */
#ifndef GSEL_POSTERIOR_SENSITIVITY_H
#define GSEL_POSTERIOR_SENSITIVITY_H

#include "fit/method.h"

/* Refuses a method that has no setting `edge_prior`. */
gsel_status gsel_sensitivity_check(const gsel_method *method, const gsel_settings *settings,
                                   gsel_error *err);

/* Adds both reruns' probabilities and verdicts to the job's estimate, on rank 0. Collective. */
gsel_status gsel_sensitivity_run(const gsel_method *method, const gsel_job *job,
                                 gsel_estimate *estimate, gsel_error *err);

#endif
