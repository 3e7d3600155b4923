/* The pairs of variables that compete for the same edges, and between which swaps are tried. */
#ifndef GSEL_MCMC_CORRELATED_PAIRS_H
#define GSEL_MCMC_CORRELATED_PAIRS_H

#include "base/arena.h"

enum { GSEL_PAIRS_PER_VARIABLE = 3 };

typedef struct gsel_correlated_pair {
    int first, second;
    float correlation;
} gsel_correlated_pair;

typedef struct gsel_correlated_pairs {
    gsel_correlated_pair *pairs;
    size_t count;
    int *starts, *places; /* variable j is in the pairs at places[starts[j] .. starts[j + 1]) */
} gsel_correlated_pairs;

/* Pairs each variable with the few that it is most correlated with, given the [pairs] correlations.
 * Check the arena before use. */
gsel_correlated_pairs gsel_correlated_pairs_find(int p, const float *correlations,
                                                 gsel_arena *arena);

#endif
