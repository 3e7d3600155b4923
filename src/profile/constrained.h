/* The maximum likelihood covariance matrix of one level under its graph. */
#ifndef GSEL_PROFILE_CONSTRAINED_H
#define GSEL_PROFILE_CONSTRAINED_H

#include "profile/pseudo_variables.h"
#include "profile/sample.h"

/* Matrices are [p][p], on the scale of the level's sample correlations. */
typedef struct gsel_constrained {
    const gsel_job *job;
    int p;
    double *observed;                   /* filled by the caller */
    double *covariance, *concentration; /* the fit and its inverse */
    double log_det;                     /* of the fit */
    bool converged;

    int *degrees, *neighbours; /* [p], and [p][p] */
    double *factor, *slopes, *column;
    gsel_pseudo_variables pseudo; /* under the bidirected reading */
} gsel_constrained;

/* Check the arena before use. */
gsel_constrained gsel_constrained_new(const gsel_job *job, gsel_arena *arena);

/* GSEL_NO_FIT, with no message, if the likelihood has no maximum that the sweeps can reach. */
gsel_status gsel_constrained_fit(gsel_constrained *fit, const gsel_graph *graph, int level,
                                 gsel_reading reading, gsel_error *err);

/* Of `observed`; NaN if it is singular. */
double gsel_constrained_observed_log_det(gsel_constrained *fit);

#endif
