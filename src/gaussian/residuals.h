/* What stands between the data and the residuals that the graph is fitted to: missing values, and
 * the effects of covariates. A chain redraws both once a sweep. */
#ifndef GSEL_GAUSSIAN_RESIDUALS_H
#define GSEL_GAUSSIAN_RESIDUALS_H

#include "gaussian/effects.h"
#include "profile/gaps.h"

/* What all chains have in common. Borrows the sample, and must not be moved. */
typedef struct gsel_residual_model {
    const gsel_sample *sample;
    gsel_gaps gaps;
    gsel_design_matrix design; /* has no candidates if there are no covariates */
    bool subtracts;            /* whether the selected effects are what the graph is adjusted for */
    double *products;          /* of the design, before any imputation */
    double *powers;            /* [q][p]: of (23) */
} gsel_residual_model;

/* Check the arena before use. */
void gsel_residual_model_init(gsel_residual_model *model, const gsel_sample *sample,
                              const gsel_candidates *candidates, gsel_arena *arena);

/* Whether the residuals differ from sweep to sweep. */
static inline bool gsel_residuals_vary(const gsel_residual_model *model)
{
    return model->gaps.count > 0 || model->subtracts;
}

/* One thread's memory. */
typedef struct gsel_residual_workspace {
    gsel_imputer imputer;
    gsel_effects_workspace effects;
    double *responses, *products; /* the design's, with the chain's imputation */
    double *cross;                /* [q][p][p]: of the residuals */
    double *explained;            /* for the imputer */
} gsel_residual_workspace;

/* Check the arena before use. */
gsel_residual_workspace gsel_residual_workspace_new(const gsel_residual_model *model,
                                                    gsel_arena *arena);

/* A view of part of a chain's state, which starts zeroed. */
typedef struct gsel_chain_residuals {
    const gsel_residual_model *model;
    gsel_residual_workspace *work;
    double *imputation; /* as in gaps.h */
    double *cross;      /* [q][p][p]: of the completed variables */
    gsel_effects effects;
} gsel_chain_residuals;

gsel_chain_residuals gsel_residuals_place(const gsel_residual_model *model,
                                          gsel_residual_workspace *work, gsel_layout *layout);

/* Begins a sweep. The result lasts until the update. */
gsel_scatter gsel_residuals_scatter(const gsel_chain_residuals *self, const gsel_step *step);

/* Ends it, given the graph's conditionals. In the bi-directed reading these have no neighbours. */
void gsel_residuals_update(const gsel_chain_residuals *self, const gsel_graph_chain *chain,
                           const gsel_conditionals *conditionals, const gsel_step *step);

#endif
