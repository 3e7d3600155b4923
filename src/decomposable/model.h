/* The target that all chains of a fit share. See "The target" in docs/maths/obfbf.md, whose
 * equations this folder cites by number. */
#ifndef GSEL_DECOMPOSABLE_MODEL_H
#define GSEL_DECOMPOSABLE_MODEL_H

#include "decomposable/prior.h"
#include "decomposable/score.h"

/* In the order of the `tempering` setting's choices. It does not change the target. */
typedef enum gsel_tempering_use {
    GSEL_NEVER_TEMPERED,
    GSEL_TEMPERED_IF_SLOW,
    GSEL_ALWAYS_TEMPERED
} gsel_tempering_use;

typedef struct gsel_covariate_model {
    const gsel_reduced_data *columns; /* borrowed */
    gsel_score score;
    gsel_graph_prior graph_prior;
    gsel_set_prior predictor_prior;
    bool directed;
    bool own_predictors;                 /* whether each response has a set of its own */
    int max_predictors;                  /* in a set */
    double prior_df, prior_scale, ridge; /* of a Wishart score; otherwise 0 */
    const double *first_set; /* a shared set starts with the predictors above 0.5 here; or NULL */
    gsel_tempering_use tempering; /* never, in a pilot */
} gsel_covariate_model;

#endif
