/* A whole chain of the Gaussian sampler, and its sweep. A sweep is several passes over the sites
 * that are due, and then one draw of whatever needs the weights. */
#ifndef GSEL_GAUSSIAN_SWEEP_H
#define GSEL_GAUSSIAN_SWEEP_H

#include "gaussian/residuals.h"

enum { GSEL_PASSES_PER_SWEEP = 8 };

/* One thread's memory. */
typedef struct gsel_gaussian_workspace {
    gsel_graph_workspace graph;
    gsel_residual_workspace residuals;
    gsel_products products; /* its own only if the residuals vary */
    double *precisions;     /* [p] */
    double *units;          /* [q][p]: for the bi-directed reading */
} gsel_gaussian_workspace;

/* Borrows the sample, and must not be moved. */
typedef struct gsel_gaussian_model {
    gsel_graph_model graph;
    gsel_residual_model residuals;
    double *units;                       /* [q][p]; NULL in the bi-directed reading */
    gsel_gaussian_workspace *workspaces; /* [threads] */
} gsel_gaussian_model;

/* All but the units, which gsel_gaussian_model_set_units then finds. Check the arena before use. */
void gsel_gaussian_model_init(gsel_gaussian_model *model, const gsel_sample *sample,
                              const gsel_candidates *candidates, gsel_arena *arena);
gsel_status gsel_gaussian_model_set_units(gsel_gaussian_model *model, gsel_error *err);

/* Frees what the workspaces grew, and says whether they ran out of memory. */
gsel_status gsel_gaussian_model_release(gsel_gaussian_model *model, gsel_error *err);

/* A view of a chain's state, which starts zeroed, with a thread's workspace. */
typedef struct gsel_gaussian_chain {
    const gsel_gaussian_model *model;
    gsel_gaussian_workspace *work;
    gsel_graph_chain graph;
    gsel_chain_residuals residuals;
} gsel_gaussian_chain;

gsel_gaussian_chain gsel_gaussian_chain_place(const gsel_gaussian_model *model, int thread,
                                              gsel_layout *layout);

void gsel_gaussian_chain_start(const gsel_gaussian_chain *chain, gsel_stream stream);

/* Where a sweep puts its weights, if they are wanted. */
typedef struct gsel_weight_sink {
    const gsel_draws *draws;
    gsel_draw *draw; /* or NULL */
    gsel_rng *rng;
} gsel_weight_sink;

void gsel_gaussian_sweep(gsel_gaussian_chain *chain, const gsel_step *step, gsel_weight_sink sink);

#endif
