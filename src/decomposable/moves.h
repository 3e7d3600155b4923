/* The parts of a sweep. Each leaves the posterior invariant. */
#ifndef GSEL_DECOMPOSABLE_MOVES_H
#define GSEL_DECOMPOSABLE_MOVES_H

#include "decomposable/chain.h"

GSEL_DECLARE_KERNEL(void, gsel_update_chordal, (gsel_covariate_chain * chain));
GSEL_DECLARE_KERNEL(void, gsel_update_dag, (gsel_covariate_chain * chain));
GSEL_DECLARE_KERNEL(void, gsel_try_path_moves, (gsel_covariate_chain * chain));
GSEL_DECLARE_KERNEL(void, gsel_search_paths, (gsel_covariate_chain * chain, int64_t age));
GSEL_DECLARE_KERNEL(void, gsel_move_replicas, (gsel_covariate_chain * chain));
void gsel_update_replicas(gsel_covariate_chain *chain);
void gsel_update_shared_predictors(gsel_covariate_chain *chain, bool swap);
void gsel_update_own_rows(gsel_covariate_chain *chain); /* given the precision */
void gsel_update_prior_scales(gsel_covariate_chain *chain);
void gsel_update_own_predictors(gsel_covariate_chain *chain);

/* The parts of a start. */
void gsel_start_shared_predictors(gsel_covariate_chain *chain, int random_members);
void gsel_start_own_predictors(gsel_covariate_chain *chain, int random_members);

#endif
