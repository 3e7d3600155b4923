/* Selection of terms under any prior, for any likelihood. This module holds the terms' states, the
 * schedule of visits and the running sums of probabilities. Equation numbers are those of
 * docs/maths/node-conditional.md.
 *
 * A block is a run of nodes, with a term for each of their columns and every column. An edge's
 * probability is the mean of its two ends'.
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
    float *uniforms;               /* [sites][GSEL_CARRIED] */
    float *sums; /* [sites][groups_per_site]: of conditional probabilities, in this batch */
} gsel_block_state;

/* The places of one regression's visits among those that are dealt, and the next to be filled. */
typedef struct gsel_visit_range {
    int first, end, next;
} gsel_visit_range;

/* One thread's lists of visits during a sweep. */
typedef struct gsel_sweep_scratch {
    int *listed, *dealt;      /* [block_terms] */
    gsel_visit_range *ranges; /* [regressions] */
} gsel_sweep_scratch;

typedef struct gsel_selection {
    gsel_bound_prior prior;
    gsel_simd simd;
    gsel_schedule_tuning tuning;
    int p, q, least_batch;
    int nodes_per_block;
    int columns;
    int *first_columns; /* [p + 1], of each variable */
    int *variables;     /* [columns] */
    uint16_t *siblings; /* [blocks][block_terms], as in gsel_block; or NULL */
    int sites_per_term, groups_per_site;
    size_t block_terms;          /* room in a block, in whole vectors */
    gsel_term *terms;            /* [block_terms]: by response and then source */
    gsel_block_state *states;    /* [chain blocks] */
    gsel_sweep_scratch *scratch; /* [threads] */
} gsel_selection;

typedef struct gsel_selection_plan {
    const gsel_prior *prior;
    gsel_prior_plan prior_plan; /* its counts of terms are filled in here */
    int nodes_per_block;
    bool splits_nominal; /* into a column for each level */
    bool gathered;       /* whether the shared update reads every block's terms */
} gsel_selection_plan;

/* Adds its states to the sampler, and sets the burn-in, the cap and the least batch. Every term
 * starts empty. Check the arena before use. */
gsel_selection gsel_selection_new(gsel_selection_plan plan, gsel_sampler *sampler,
                                  gsel_arena *arena);

/* The caller adds the regressions. */
gsel_block gsel_selection_block(const gsel_selection *selection, const gsel_step *step);

/* Whether this is a sweep for the model's own moves. */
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

/* The first node of a block, or p after the last. */
static inline int gsel_block_start(const gsel_selection *selection, int block)
{
    return GSEL_MIN(block * selection->nodes_per_block, selection->p);
}

static inline int gsel_block_column(const gsel_selection *selection, int block)
{
    return selection->first_columns[gsel_block_start(selection, block)];
}

static inline int gsel_columns_of(const gsel_selection *selection, int variable)
{
    return selection->first_columns[variable + 1] - selection->first_columns[variable];
}

/* The variables at the ends of a block's term. They are equal where there is room but no term. */
static inline gsel_term gsel_selection_variables(const gsel_selection *selection, int block,
                                                 size_t index)
{
    gsel_term term = selection->terms[index];
    int column = gsel_block_column(selection, block) + term.response;
    if (column >= gsel_block_column(selection, block + 1))
        column = term.source;
    return (gsel_term){(uint16_t)selection->variables[column],
                       (uint16_t)selection->variables[term.source]};
}

/* The terms of one end of an edge, whose response is in the block: `count` from `first` on, and as
 * many again every selection->columns, up to `end`. */
typedef struct gsel_edge_end {
    size_t first, end;
    int count;
} gsel_edge_end;

static inline gsel_edge_end gsel_edge_end_of(const gsel_selection *selection, int block,
                                             gsel_term variables)
{
    size_t row = selection->first_columns[variables.response] - gsel_block_column(selection, block);
    size_t first = row * selection->columns + selection->first_columns[variables.source];
    return (gsel_edge_end){
        first, first + (size_t)gsel_columns_of(selection, variables.response) * selection->columns,
        gsel_columns_of(selection, variables.source)};
}

#define GSEL_FOR_SIBLINGS(index, edge, selection)                                                  \
    for (size_t index##_row = (edge).first; index##_row < (edge).end;                              \
         index##_row += (selection)->columns)                                                      \
        for (size_t index = index##_row; index < index##_row + (edge).count; index++)

#endif
