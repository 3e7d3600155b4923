/* What glasso, condit and lowrank share: a tuned path of sparse precision matrices. */
#ifndef GSEL_LASSO_PRECISION_PATH_H
#define GSEL_LASSO_PRECISION_PATH_H

#include "fit/method.h"

#define GSEL_PRECISION_TOLERANCE 2e-5

/* If the settings have `rank_penalty`, latent variables take a part of low rank. */
gsel_status gsel_precision_path_fit(const gsel_job *job, bool with_covariates,
                                    gsel_estimate *estimate, gsel_error *err);

#endif
