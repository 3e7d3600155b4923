/* How the score in (11) would change if each of several predictors joined or left the shared set.
 */
#ifndef GSEL_DECOMPOSABLE_FLIP_GAINS_H
#define GSEL_DECOMPOSABLE_FLIP_GAINS_H

#include "decomposable/chain.h"

/* For `count` predictors from `first` on, at most GSEL_WINDOW. A flip that is not allowed gains
 * minus infinity. */
GSEL_DECLARE_KERNEL(void, gsel_flip_gains,
                    (const gsel_covariate_chain *chain, int first, int count, double *gains));

#endif
