/* One chain's graph, and the moves on it. With the weights integrated out, its state is a mark for
 * each pair in each group, and the parameters of the prior on those marks. */
#ifndef GSEL_GAUSSIAN_CHAIN_H
#define GSEL_GAUSSIAN_CHAIN_H

#include "base/bitset.h"
#include "base/simd.h"
#include "gaussian/marks.h"
#include "gaussian/patterns.h"
#include "gaussian/rates.h"
#include "gaussian/regression.h"
#include "mcmc/sampler.h"
#include "prior/learned.h"

/* What all chains have in common. */
typedef struct gsel_graph_model {
    int p, q;
    size_t pairs;
    gsel_simd simd;
    bool undirected, learned;
    double slab_variance, notch;   /* tau, and c of (3); that is 0 for a normal slab */
    double edge_prior;             /* unless the prior is learned */
    const gsel_term *ends;         /* [pairs] */
    const gsel_patterns *patterns; /* if a pair's marks are drawn all at once; otherwise NULL */
} gsel_graph_model;

enum { GSEL_SET_ROOM = 16 }; /* GSEL_MAX_SETS in whole vectors */

/* The prior (5) of a pair's marks at the present parameters. */
typedef struct gsel_mark_prior {
    int marks, sets;
    double shares[GSEL_SET_ROOM];
    double chances[GSEL_MAX_GROUPS][GSEL_MOST_MARKS][GSEL_SET_ROOM];
    /* By the number of groups: the chance that none of them drops out, and the chance of a given
     * block of that size. */
    double no_dropouts[GSEL_MAX_GROUPS + 1], block_chances[GSEL_MAX_GROUPS + 1];
    double scattered_blocks; /* the share of blocks that are drawn by coins instead */
    /* The learned subsets that are worth moving as blocks. */
    int subsets;
    uint64_t members[GSEL_MAX_SETS];
} gsel_mark_prior;

/* One thread's memory. Nothing in it outlasts a sweep. */
typedef struct gsel_graph_workspace {
    gsel_mark_prior prior;
    gsel_pattern_prior pattern_prior;
    double *by_group;            /* scratch for pattern_masses.h */
    gsel_collapsed *regressions; /* [p] */
    gsel_move moves[3];
    gsel_due due;
    uint32_t *on_trial; /* [pairs] */
    gsel_arena arena;   /* for what grows; a failure ends the fit once the chains have run */
} gsel_graph_workspace;

/* A view of one chain during a sweep. It borrows everything. */
typedef struct gsel_graph_chain {
    const gsel_graph_model *model;
    const gsel_products *products;
    gsel_graph_workspace *work;
    double power; /* of the likelihood: 1, except early in burn-in */

    /* The state. */
    gsel_rng *rng;
    gsel_learned *learned;
    double *link_sums;  /* [pairs of groups] */
    uint8_t *marks;     /* [pairs][q] */
    uint64_t *occupied; /* the pairs that have an edge in some group */
    gsel_rates rates;
} gsel_graph_chain;

#define GSEL_FOR_EDGES(pair, chain)                                                                \
    for (int pair = -1;                                                                            \
         (pair = gsel_bitset_next((chain)->occupied, gsel_bitset_words((chain)->model->pairs),     \
                                  pair + 1)) >= 0;)

static inline uint8_t *gsel_marks_of(const gsel_graph_chain *chain, size_t pair)
{
    return chain->marks + pair * chain->model->q;
}

/* Builds every variable's regression from the marks, under a slab of this variance. The moves below
 * need that at the model's slab, and keep it so. */
GSEL_DECLARE_KERNEL(void, gsel_build_regressions,
                    (const gsel_graph_chain *chain, double slab_variance));

/* The first tick of a pass: visits the sites that are due. */
GSEL_DECLARE_KERNEL(void, gsel_visit_sites, (const gsel_graph_chain *chain));

/* The other ticks. */
GSEL_DECLARE_KERNEL(void, gsel_repeat_visits, (const gsel_graph_chain *chain));

/* If the model has patterns, a visit to a pair is this draw. Their prior must be tabulated after
 * each change of its parameters. */
GSEL_DECLARE_KERNEL(void, gsel_draw_pair,
                    (const gsel_graph_chain *chain, size_t pair, bool is_due));
GSEL_DECLARE_KERNEL(void, gsel_tabulate_patterns, (const gsel_graph_chain *chain));

/* Offers each variable's weights to their sources' neighbours (20). Undirected graphs only. */
GSEL_DECLARE_KERNEL(void, gsel_swap_sources, (const gsel_graph_chain *chain));

/* The log of the ratio by which the likelihood would change if the group gave up the pair's first
 * shared weight, or took it. If `makes`, the change is made. Another group must have that weight.
 */
GSEL_DECLARE_KERNEL(double, gsel_switch_group,
                    (const gsel_graph_chain *chain, size_t pair, int group, bool makes));

#endif
