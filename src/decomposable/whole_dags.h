/* Proposals of whole DAGs that do not depend on the chain's graph; see "Whole DAGs" in
 * docs/maths/obfbf.md. For a few responses without predictors, they take the place of tempering. */
#ifndef GSEL_DECOMPOSABLE_WHOLE_DAGS_H
#define GSEL_DECOMPOSABLE_WHOLE_DAGS_H

#include "decomposable/chain.h"
#include "mcmc/sampler.h"

/* One rank's sums, which the first chain to need them works out. They depend on the model alone, so
 * no checkpoint holds them. */
typedef struct gsel_whole_dags gsel_whole_dags;

bool gsel_whole_dags_suit(const gsel_covariate_model *model);

/* The most memory that they may come to use. */
double gsel_whole_dags_bytes(int nodes);

/* Borrows the model, which must be never tempered. Check the arena before use. */
gsel_whole_dags *gsel_whole_dags_new(const gsel_covariate_model *model, int threads,
                                     gsel_arena *arena);

/* Offers the chain a few whole DAGs, if the chains are slow without them. Threads may
 * do this for different chains at once. */
void gsel_whole_dags_offer(gsel_whole_dags *self, gsel_covariate_chain *chain,
                           const gsel_step *step);

#endif
