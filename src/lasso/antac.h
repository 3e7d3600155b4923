/* Scaled lassos of each response on the covariates, then of each pair on the other responses. */
#ifndef GSEL_LASSO_ANTAC_H
#define GSEL_LASSO_ANTAC_H

#include "fit/method.h"

/* Reads the setting `threshold`. */
gsel_status gsel_antac_fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err);

#endif
