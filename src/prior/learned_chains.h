/* The learned prior in every chain of a sampler: its operations of select/prior.h, all but
 * `choose`, which learned_prior_kernel.c adds. */
#ifndef GSEL_PRIOR_LEARNED_CHAINS_H
#define GSEL_PRIOR_LEARNED_CHAINS_H

#include "prior/learned.h"
#include "select/prior.h"

gsel_learned *gsel_learned_of(const void *context, int chain);

void *gsel_learned_chains_create(gsel_prior_plan plan, gsel_sampler *sampler, gsel_arena *arena);
gsel_term_prior gsel_learned_chains_present(const void *context, int chain);
double gsel_learned_chains_log_density(const void *context, int chain, gsel_term_state term);
void gsel_learned_chains_begin_block(void *context, const gsel_block *block);
void gsel_learned_chains_count(void *context, const gsel_block *block, int64_t *counts);
void gsel_learned_chains_update(void *context, const gsel_step *step, const int64_t *counts);
void gsel_learned_chains_collect(void *context, int chain, int64_t *sums);
double gsel_learned_chains_link_prior(const void *context);

#endif
