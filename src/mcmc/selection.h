/* Selection of edges for any likelihood, under a point-mass prior on each weight. This module holds
 * the weights, their prior, the schedule of visits and the running sums; a model supplies
 * gsel_regressions and its own other parameters.
 *
 * Either a unit is a run of nodes, each with a slot for every variable, and an edge's probability
 * is the mean of its two slots; or the whole graph is one unit whose slots are the pairs. */
#ifndef GSEL_MCMC_SELECTION_H
#define GSEL_MCMC_SELECTION_H

#include "base/rng.h"
#include "mcmc/chains.h"
#include "mcmc/regressions.h"
#include "mcmc/slab.h"
#include "mcmc/slot.h"

typedef struct gsel_selection_plan {
    int nodes_per_unit; /* 0 for the whole graph */
    /* Whether to use the learned prior of sharing.h, or else the settings of linking.h. */
    bool learned;
    /* The normal slab's variance; if learned, the centre of the prior on the moment slab's. */
    double slab_variance;
    double slab_limit, no_edges_extra; /* as in sharing.h */
} gsel_selection_plan;

typedef struct gsel_selection gsel_selection;

/* States below this place in the sampler are taken. The first holds the slots: to read other units'
 * in update_shared, make it GSEL_PER_PIECE_ALL. */
enum { GSEL_SELECTION_STATES = 3 };

/* Fills in the sampler, all but its model, functions, sweep_seconds and further states. Every slot
 * starts empty. Check the arena before use. */
gsel_selection *gsel_selection_new(const gsel_job *job, gsel_selection_plan plan,
                                   gsel_sampler *sampler, gsel_arena *arena);

/* A model may change a slot in moves of its own. A piece's slots lie one after another: by pair, or
 * by node and then variable. */
gsel_slot gsel_selection_slot(const gsel_selection *selection, size_t piece, size_t index);

/* The piece's generator, for the model's own moves too. */
gsel_rng *gsel_selection_rng(const gsel_selection *selection, size_t piece);

/* Whether the chain is so young that moves may head for the mode unchecked. */
bool gsel_selection_warming(const gsel_step *step);

/* Visits the slots. The regressions must stand at the piece's present weights. */
void gsel_selection_sweep(gsel_selection *selection, const gsel_step *step,
                          const gsel_regressions *regressions);

/* Whether this is a sweep for the model's own moves, which need come little more often than the
 * visits to sure edges. */
bool gsel_selection_pauses(const gsel_selection *selection, const gsel_step *step);

/* Roughly how often a slot has an edge, as last learned. It is fixed within a batch of kept sweeps,
 * so moves may be aimed by it. */
double gsel_selection_heat(const gsel_selection *selection, size_t piece, size_t index, int group);

/* A chain's present prior on a weight that is not zero. */
gsel_slab gsel_selection_slab(const gsel_selection *selection, int chain);

/* Up to a constant that is the same for all slots. */
double gsel_selection_log_prior(const gsel_selection *selection, int chain, gsel_slot slot);

/* The last thing that update_unit does to the slots, with the regressions still in step. */
void gsel_selection_count(gsel_selection *selection, const gsel_step *step,
                          const gsel_regressions *regressions, int64_t *counts);

/* The cores of update_shared and collect. */
void gsel_selection_update_prior(gsel_selection *selection, const gsel_step *step,
                                 const int64_t *counts);
void gsel_selection_collect(gsel_selection *selection, const gsel_step *step, int64_t *sums);

/* Adds the link fields and returns where gsel_chains_run should put its `rest`. */
double *gsel_selection_links(const gsel_selection *selection, gsel_estimate *estimate);

#endif
