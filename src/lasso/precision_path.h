/* What glasso, condit and lowrank share: a tuned path of sparse precision matrices. */
#ifndef GSEL_LASSO_PRECISION_PATH_H
#define GSEL_LASSO_PRECISION_PATH_H

#include "fit/method.h"

#define GSEL_PRECISION_TOLERANCE 2e-5

/* A sparse matrix alone; given the covariates; or less one of low rank, by `rank_penalty`. */
typedef enum gsel_precision_model {
    GSEL_SPARSE,
    GSEL_CONDITIONAL,
    GSEL_LATENT
} gsel_precision_model;

gsel_status gsel_precision_path_fit(const gsel_job *job, gsel_precision_model kind,
                                    gsel_estimate *estimate, gsel_error *err);

#endif
