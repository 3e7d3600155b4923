/* Moves that hand a node's edge from one neighbour to a correlated one. Single flips get from one
 * to the other only through an improbable state with both or neither. */
#ifndef GSEL_MCMC_SWAP_H
#define GSEL_MCMC_SWAP_H

#include "mcmc/selection.h"

typedef struct gsel_rival_pair {
    int first, second;
    float correlation;
} gsel_rival_pair;

typedef struct gsel_rivals {
    int p, q;
    bool all_groups; /* swap whole slots, which keeps ties, and not one group's weights */
    gsel_rival_pair *pairs;
    size_t count;
    int *starts, *places; /* variable j is in the pairs at places[starts[j] .. starts[j + 1]) */
} gsel_rivals;

/* Pairs each variable with the few that it is most correlated with, given the [pairs] correlations.
 * Check the arena before use. */
gsel_rivals gsel_rivals_find(const gsel_shape *shape, const float *correlations, bool all_groups,
                             gsel_arena *arena);

/* For the variable `node`, which has this `place` in the step's unit. */
void gsel_rivals_swap(const gsel_rivals *rivals, gsel_selection *selection, const gsel_step *step,
                      int node, int place, const gsel_regressions *regressions);

#endif
