/* Moves that hand a node's edge from one source to a correlated one, (18) of
 * docs/maths/node-conditional.md. Visits get from one to the other only through an improbable state
 * with both or neither. */
#ifndef GSEL_SELECT_SWAP_H
#define GSEL_SELECT_SWAP_H

#include "mcmc/correlated_pairs.h"
#include "select/selection.h"

/* For the response that has this `place` in the block. No pair may hold a nominal variable's
 * column. Under a prior that learns ties a swap takes the whole term, which keeps them, and
 * otherwise one group's weight. */
void gsel_swap_sources(const gsel_correlated_pairs *correlated, const gsel_selection *selection,
                       const gsel_block *block, int place);

#endif
