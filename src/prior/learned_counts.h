/* What terms tell the learned prior's update. Private to the files of that prior. */
#ifndef GSEL_PRIOR_LEARNED_COUNTS_H
#define GSEL_PRIOR_LEARNED_COUNTS_H

#include "prior/learned.h"

typedef struct gsel_set_counts {
    int64_t terms;
    int64_t edges[GSEL_MAX_GROUPS];
    int64_t shared[GSEL_MAX_GROUPS]; /* those of the edges that are not labelled GSEL_OWN */
} gsel_set_counts;

/* Only integers, so that it can be summed as an array. Sets that the prior lacks are left off. */
typedef struct gsel_term_counts {
    int64_t trial_log_ratio, trial_changes; /* for membership.h; the first in fixed point */
    int64_t weights, sum, squares;          /* of distinct weights; the last two in fixed point */
    int64_t extra_terms; /* that are eligible, beyond the number that the update is given */
    int64_t labels[1 + GSEL_MAX_SHARED];
    gsel_set_counts sets[GSEL_MAX_SETS];
} gsel_term_counts;

/* Adds the empty terms to the sets' counts. */
void gsel_learned_count_empty(const gsel_learned *prior, int64_t empty, gsel_term_counts *counts,
                              gsel_rng *rng);

#endif
