/* The thesis's prior on a term's pattern across groups, with each term's sparsity integrated out;
 * docs/ising.md states it. These are its operations of select/prior.h, all but `choose`, which
 * linking_prior_kernel.c adds. */
#ifndef GSEL_PRIOR_LINKING_H
#define GSEL_PRIOR_LINKING_H

#include "select/prior.h"

/* Updating the links takes sums over all 2^q patterns. */
enum { GSEL_MAX_LINKED_GROUPS = 12 };

void *gsel_linking_create(gsel_prior_plan plan, gsel_sampler *sampler, gsel_arena *arena);
gsel_term_prior gsel_linking_present(const void *context, int chain);
double gsel_linking_log_density(const void *context, int chain, gsel_term_state term);
const double *gsel_linking_patterns(const void *context, int chain);
void gsel_linking_count(void *context, const gsel_block *block, int64_t *counts);
void gsel_linking_update(void *context, const gsel_step *step, const int64_t *counts);
void gsel_linking_collect(void *context, int chain, int64_t *sums);
double gsel_linking_link_prior(const void *context);

#endif
