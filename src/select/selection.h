/* Selection of terms under any prior, for any likelihood. This module holds the terms' states, the
 * schedule of visits and the running sums of probabilities. Equation numbers are those of
 * docs/maths/node-conditional.md.
 *
 * Either a block is a run of nodes, each with a term for every variable, and an edge's probability
 * is the mean of its two terms; or the whole graph is one block whose terms are the pairs.
 *
 * An update of a chain block is gsel_selection_block, gsel_selection_sweep, any moves of the
 * model's own, and gsel_selection_count. */
#ifndef GSEL_SELECT_SELECTION_H
#define GSEL_SELECT_SELECTION_H

#include "mcmc/schedule.h"
#include "select/prior.h"

/* One chain block's progress through a batch of sweeps. */
typedef struct gsel_batch_clock {
    int64_t sweeps;
    uint64_t offset; /* of the periods */
} gsel_batch_clock;

/* Named views of one chain block's states. An update site is one group's weight in a term if the
 * prior keeps the groups apart, and otherwise the whole term. */
typedef struct gsel_block_state {
    gsel_term_state terms;
    gsel_rng *rng;
    gsel_batch_clock *clock;
    gsel_site_schedule *schedules; /* [sites_per_term][block_terms] */
    gsel_site_history *histories;  /* likewise */
    float *sums; /* [sites][groups_per_site]: of conditional probabilities, in this batch */
} gsel_block_state;

/* One thread's lists of visits during a sweep. */
typedef struct gsel_sweep_scratch {
    int *listed, *sorted, *rounds; /* [block_terms] */
    int *round_starts;             /* [block_terms + 1] */
    int *last_use;                 /* [regressions] */
} gsel_sweep_scratch;

typedef struct gsel_selection {
    gsel_bound_prior prior;
    gsel_simd simd;
    gsel_schedule_tuning tuning;
    int p, q, least_batch;
    int nodes_per_block; /* 0 for the whole graph */
    int sites_per_term, groups_per_site;
    size_t block_terms;          /* room in a block, in whole vectors */
    gsel_term *terms;            /* [block_terms]: by pair, or by node and then variable */
    gsel_block_state *states;    /* [chain blocks] */
    gsel_sweep_scratch *scratch; /* [threads] */
} gsel_selection;

typedef struct gsel_selection_plan {
    const gsel_prior *prior;
    gsel_prior_plan prior_plan; /* its counts of terms are filled in here */
    int nodes_per_block;
    bool gathered; /* whether the shared update reads every block's terms */
} gsel_selection_plan;

/* Adds its states to the sampler, and sets the burn-in, the cap and the least batch. Every term
 * starts empty. Check the arena before use. */
gsel_selection gsel_selection_new(gsel_selection_plan plan, gsel_sampler *sampler,
                                  gsel_arena *arena);

/* The caller adds the regressions. */
gsel_block gsel_selection_block(const gsel_selection *selection, const gsel_step *step);

/* Visits the terms that the schedule picks. */
void gsel_selection_sweep(const gsel_selection *selection, const gsel_block *block);

/* Whether this is a sweep for the model's own moves, which need come little more often than the
 * visits to sure edges: twice in their longest period. */
bool gsel_selection_pauses(const gsel_selection *selection, const gsel_step *step);

void gsel_selection_count(const gsel_selection *selection, const gsel_block *block,
                          int64_t *counts);

/* The cores of a sampler's update_shared and collect. */
void gsel_selection_update_prior(const gsel_selection *selection, const gsel_step *step,
                                 const int64_t *counts);
void gsel_selection_collect(const gsel_selection *selection, const gsel_step *step, int64_t *sums);

static inline gsel_term_state gsel_selection_term(const gsel_selection *selection,
                                                  size_t chain_block, size_t index)
{
    return gsel_term_at(selection->states[chain_block].terms, selection->q, index);
}

/* Roughly how often a term has an edge, as last learned. It is fixed within a batch of kept sweeps,
 * so moves may be aimed by it. */
static inline double gsel_selection_inclusion(const gsel_selection *selection, size_t chain_block,
                                              size_t index, int group)
{
    size_t site = (selection->sites_per_term > 1 ? group * selection->block_terms : 0) + index;
    return selection->states[chain_block].histories[site].inclusion;
}

static inline double gsel_selection_log_prior(const gsel_selection *selection, int chain,
                                              gsel_term_state term)
{
    return selection->prior.of->log_density(selection->prior.context, chain, term);
}

/* The variables at the ends of a block's term. They are equal where there is room but no term. */
static inline gsel_term gsel_selection_variables(const gsel_selection *selection, int block,
                                                 size_t index)
{
    gsel_term term = selection->terms[index];
    int response = term.response + block * selection->nodes_per_block;
    return (gsel_term){response < selection->p ? (uint16_t)response : term.source, term.source};
}

#endif
