/* The move by which a group joins or leaves a family together with all its ties.
 *
 * Given the slots, a member is held by every weight that it shares, and an outsider by every edge
 * that it lacks, however little its data say. So the learned prior announces a trial; each piece
 * redraws, slot by slot, whether the group has the family's weight, reports what the change is
 * worth, and takes it back; and if the total is accepted the pieces make it at their next sweep. */
#ifndef GSEL_MCMC_MEMBERSHIP_H
#define GSEL_MCMC_MEMBERSHIP_H

#include "mcmc/selection.h"

/* `slots` lists the piece's slots that are in the family on trial. */
void gsel_membership_weigh(const gsel_selection *selection, const gsel_step *step,
                           const gsel_regressions *regressions, const uint32_t *slots, size_t count,
                           int64_t *counts);

/* Makes or forgets the changes of the last trial. */
void gsel_membership_settle(const gsel_selection *selection, const gsel_step *step,
                            const gsel_regressions *regressions);

#endif
