/* The move by which a group joins or leaves a subset together with all its ties: (17) of
 * docs/maths/learned-prior.md.
 *
 * Given the terms, a member is held by every weight that it shares, and an outsider by every edge
 * that it lacks, however little its data say. So the learned prior announces a trial; each block
 * redraws, term by term, whether the group has the first shared weight, reports what the change is
 * worth, and takes it back; and if the total is accepted the blocks make it at their next sweep. */
#ifndef GSEL_PRIOR_MEMBERSHIP_H
#define GSEL_PRIOR_MEMBERSHIP_H

#include "prior/learned_counts.h"
#include "select/regressions.h"

/* One chain block's part in a trial. It borrows everything. */
typedef struct gsel_trial {
    const gsel_learned *prior;
    const gsel_block *block;
    uint64_t *changes; /* the set of terms where the group would gain or lose the weight */
} gsel_trial;

/* `terms` lists the block's terms that are in the subset on trial. */
void gsel_membership_weigh(gsel_trial trial, const uint32_t *terms, size_t count,
                           gsel_term_counts *counts);

/* Makes or forgets the changes of the last trial. */
void gsel_membership_settle(gsel_trial trial);

#endif
