/* The likelihoods of continuous variables' weights: Fisher's z of each pair's correlation, given
 * the neighbours of both. Equation (4) of docs/maths/bayes-factors.md. */
#ifndef GSEL_EVIDENCE_PARTIAL_CORRELATIONS_H
#define GSEL_EVIDENCE_PARTIAL_CORRELATIONS_H

#include "evidence/bayes_factor.h"

/* One group's residuals from its mean and covariates. Borrows both arrays. */
typedef struct gsel_residuals {
    double df;
    const double *cross;   /* [p][p] */
    const double *columns; /* [p][rows]; needed only if there are gaps */
} gsel_residuals;

gsel_status gsel_partial_likelihoods(gsel_residuals residuals, const gsel_weighed_group *group,
                                     gsel_error *err);

#endif
