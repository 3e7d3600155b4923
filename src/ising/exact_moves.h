/* One sweep of the chain over the groups' graphs, with the weights integrated out. */
#ifndef GSEL_ISING_EXACT_MOVES_H
#define GSEL_ISING_EXACT_MOVES_H

#include "ising/exact_evidence.h"
#include "mcmc/correlated_pairs.h"
#include "mcmc/schedule.h"
#include "select/prior.h"

typedef struct gsel_exact_rngs {
    gsel_rng moves, weights;
} gsel_exact_rngs;

/* Every pointer leads into one block, which is all that a checkpoint needs. */
typedef struct gsel_exact_chain {
    gsel_exact_rngs *rngs;
    gsel_exact_graph *graphs;     /* [q] */
    double *gains;                /* [q]: gsel_exact_gain of each graph */
    uint64_t *patterns;           /* [pairs]: the groups that have each edge */
    double *sums;                 /* [q][pairs]: of estimates of the edges' probabilities */
    gsel_site_history *histories; /* [q][pairs], by the first group of a site */
    gsel_site_schedule *schedules;
} gsel_exact_chain;

gsel_exact_chain gsel_exact_chain_place(int p, int q, gsel_layout *layout);

/* Borrows every pointer. */
typedef struct gsel_exact_update {
    gsel_exact_chain *chain;
    gsel_exact_evidence *evidence;
    gsel_bound_prior prior;
    const gsel_correlated_pairs *correlated;
    const gsel_step *step;
    int q;
} gsel_exact_update;

/* At age 0 it first draws a start. Failures are left in the evidence. */
void gsel_exact_sweep(const gsel_exact_update *update);

#endif
