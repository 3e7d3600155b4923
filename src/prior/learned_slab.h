/* The learned prior's update of its slab. Private to the files of that prior. */
#ifndef GSEL_PRIOR_LEARNED_SLAB_H
#define GSEL_PRIOR_LEARNED_SLAB_H

#include "prior/learned_counts.h"

void gsel_learned_update_slab(gsel_learned *prior, const gsel_term_counts *counts, gsel_rng *rng);

#endif
