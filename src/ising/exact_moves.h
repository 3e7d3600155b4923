/* One sweep of the chain over the groups' graphs, with the weights integrated out. */
#ifndef GSEL_ISING_EXACT_MOVES_H
#define GSEL_ISING_EXACT_MOVES_H

#include "ising/exact_evidence.h"
#include "select/prior.h"

typedef struct gsel_exact_term {
    double sum;       /* of estimates of the edge's probability, since they were last collected */
    double occupancy; /* sweeps of the burn-in in which the pattern that starts here had an edge */
} gsel_exact_term;

/* One chain, without pointers. */
typedef struct gsel_exact_chain {
    gsel_rng rng, weight_rng;
    gsel_exact_graph graphs[GSEL_MAX_GROUPS];
    double gains[GSEL_MAX_GROUPS];
    uint64_t patterns[GSEL_EXACT_MAX_P * (GSEL_EXACT_MAX_P - 1) / 2]; /* of each pair, by group */
    gsel_exact_term terms[];                                          /* [q][pairs] */
} gsel_exact_chain;

/* Borrows every pointer. */
typedef struct gsel_exact_update {
    gsel_exact_chain *chain;
    gsel_exact_evidence *evidence;
    gsel_bound_prior prior;
    const gsel_step *step;
    int q;
} gsel_exact_update;

/* At age 0 it first draws a start. Failures are left in the evidence. */
void gsel_exact_sweep(const gsel_exact_update *update);

#endif
