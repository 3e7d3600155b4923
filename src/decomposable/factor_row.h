/* The Bayes factors of all the edges that one node might gain. */
#ifndef GSEL_DECOMPOSABLE_FACTOR_ROW_H
#define GSEL_DECOMPOSABLE_FACTOR_ROW_H

#include "decomposable/chain.h"

/* They are cut off here. */
#define GSEL_HUGE_FACTOR 1e20f

/* The exponential of gsel_scorer_edge, for every u from `first` on. */
GSEL_DECLARE_KERNEL(void, gsel_factor_row,
                    (const gsel_covariate_chain *chain, int given, int first, int v,
                     float *factors));

#endif
