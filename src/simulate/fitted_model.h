/* The model of a fit: its selected graph and weights, with the margins of its data. */
#ifndef GSEL_SIMULATE_FITTED_MODEL_H
#define GSEL_SIMULATE_FITTED_MODEL_H

#include "base/rng.h"
#include "graph/graph.h"
#include "simulate/margins.h"

/* The data key that names a fit's file. */
#define GSEL_FIT_KEY "from"

/* Everything lies in the arena that it was built with. */
typedef struct gsel_fitted_model {
    /* The caller sets these from the fit. */
    gsel_shape shape;
    size_t rows[GSEL_MAX_GROUPS];
    const char *const *covariate_names;
    bool is_bidirected;
    gsel_margins margins;

    gsel_graph graph;
    double *weights;     /* [q][pairs] */
    uint8_t *predictors; /* [covariates]; NULL if the method does not select them */
    gsel_stream digest;  /* of all that the graph and its weights leave open */

    double *main_effects; /* [q][p], for binary data */

    /* For other data. A variable's score is its covariates' effect plus scaled Gaussian noise. */
    double *factors;       /* [q][p][p]: Cholesky factors of the concentrations or correlations */
    double *noise_scales;  /* [q][p] */
    double *slopes;        /* [p][acting_count], on standardised covariates */
    double *acting_factor; /* [acting_count][acting_count]: that of their correlations */
    double *scores, *cuts; /* as margins.shares: each bin's mean normal score, and its upper end */

    const struct gsel_score_field
        *fields; /* [q], in place of the Gaussian noise, for a fit of mixed types */
} gsel_fitted_model;

/* Bad input if the estimate is not that of a model which can be drawn from. */
gsel_status gsel_fitted_build(gsel_fitted_model *fitted, const gsel_estimate *estimate,
                              gsel_arena *arena, gsel_error *err);

#endif
