/* What a prior on terms is: a table of operations. prior/list.h has a row for each. Given its
 * parameters, which each chain has, the terms are independent and alike. */
#ifndef GSEL_SELECT_PRIOR_H
#define GSEL_SELECT_PRIOR_H

#include "select/regressions.h"
#include "select/slab.h"

/* What a model tells its prior. */
typedef struct gsel_prior_plan {
    double slab_variance;      /* if that is learned, its prior mean */
    double slab_limit;         /* where the prior on a learned variance is cut off; 0 for nowhere */
    double lean_limit;         /* how far a learned slab may lean to positive weights; may be 0 */
    double empty_extra;        /* e of learned-prior.md (5) */
    size_t terms, block_terms; /* ends of edges in a chain; the most terms in a block */
} gsel_prior_plan;

/* What a visit needs to know of a chain's present parameters. */
typedef struct gsel_term_prior {
    gsel_slab slab;
    int shared_weights;  /* how many a term may have */
    double empty_chance; /* that a visit's groups have no edge; needed only for siblings */
    bool all_empty;      /* whether every term must stay empty */
} gsel_term_prior;

struct gsel_visit;

typedef struct gsel_prior {
    const char *name;
    const gsel_setting *settings; /* that it alone reads; may be NULL */
    int max_groups;
    bool joins_groups; /* or else a term's groups are independent too, and are visited apart */
    bool learns;       /* its density, slab and ties */

    /* Returns the context of the other operations. Adds to the sampler any states, counts and
     * tracked links. Check the arena before use. */
    void *(*create)(gsel_prior_plan plan, gsel_sampler *sampler, gsel_arena *arena);
    gsel_term_prior (*present)(const void *context, int chain);
    /* Of a term's pattern, labels and distinct weights, up to a constant. */
    double (*log_density)(const void *context, int chain, gsel_term_state term);
    /* The middle step of a visit: sets every group's probability and choice. See visit.h. */
    void (*choose)(const void *context, int chain, struct gsel_visit *visit);

    /* The rest may be NULL. */

    /* The masses of the patterns of the groups in a visit, if no weight is ever shared. */
    const double *(*patterns)(const void *context, int chain);
    /* The first and last things that a sweep does to a block. The counts of all blocks are summed
     * for `update`, which redraws the chain's parameters. */
    void (*begin_block)(void *context, const gsel_block *block);
    void (*count)(void *context, const gsel_block *block, int64_t *counts);
    void (*update)(void *context, const gsel_step *step, const int64_t *counts);
    /* As a sampler's, for the links; it is called for block 0 only. */
    void (*collect)(void *context, int chain, int64_t *sums);
    /* The prior probability that two groups are linked. */
    double (*link_prior)(const void *context);
} gsel_prior;

/* A prior with its context. */
typedef struct gsel_bound_prior {
    const gsel_prior *of;
    void *context;
} gsel_bound_prior;

/* Adds the links' prior probabilities to an estimate that has links. */
static inline void gsel_report_link_prior(gsel_bound_prior prior, gsel_estimate *estimate)
{
    if (!estimate->fields[GSEL_LINK_PROBABILITY])
        return;
    double *field = gsel_estimate_add(estimate, GSEL_LINK_PRIOR);
    double probability = prior.of->link_prior(prior.context);
    for (size_t link = 0; field && link < gsel_pairs(estimate->shape.q); link++)
        field[link] = probability;
}

/* The log density of a term's weights, if no group shares one. */
static inline double gsel_own_weights_log_density(gsel_slab slab, gsel_term_state term)
{
    double sum = 0;
    GSEL_FOR_GROUPS (x, *term.pattern)
        sum += gsel_slab_log_density(slab, term.weights[x]);
    return sum;
}

#endif
