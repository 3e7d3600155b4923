/* A chain's start, and the order of its moves. */
#ifndef GSEL_DECOMPOSABLE_SWEEP_H
#define GSEL_DECOMPOSABLE_SWEEP_H

#include "decomposable/chain.h"
#include "mcmc/sampler.h"

/* On a zeroed block. A start that is not dispersed has no edges and no predictors. */
void gsel_covariate_chain_start(gsel_covariate_chain *chain, gsel_stream stream, bool dispersed);

/* Adds to the sums, which are cleared for the first kept sweep. */
void gsel_covariate_chain_sweep(gsel_covariate_chain *chain, const gsel_step *step);

#endif
