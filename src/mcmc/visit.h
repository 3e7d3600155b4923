/* One visit to a batch of slots: a joint draw of each one's weights in a range of groups. Every
 * lane of a vector holds a slot. For kernels only.
 *
 * A weight that is not in use is given a value from a proposal that depends only on the rest of the
 * state (Carlin and Chib 1995). Every configuration of the slot can then be weighed with the exact
 * likelihood, which gives both an exact move and exact conditional probabilities. The closer the
 * proposal, the closer these come to having the weights integrated out.
 *
 * A visit is gsel_visit_begin, a prior's choice among the configurations, and gsel_visit_finish. */
#ifndef GSEL_MCMC_VISIT_H
#define GSEL_MCMC_VISIT_H

#include "mcmc/linking.h"
#include "mcmc/proposal.h"
#include "mcmc/regressions.h"
#include "mcmc/sharing.h"

/* A weight that a group might take, and its log likelihood less the present one. */
typedef struct gsel_option {
    vfloat weight, log_ratio;
} gsel_option;

typedef struct gsel_visit_group {
    vfloat current;
    vevidence evidence; /* approximates the likelihood, from the state without this slot */
    vproposal proposal;
    gsel_option absent, own, chosen;
    vint atom;           /* of the chosen option */
    vfloat own_log_mass; /* its log ratio, plus that of the slab's density to the proposal's */
    vfloat probability;  /* of the edge, given the rest of the state */
} gsel_visit_group;

typedef struct gsel_visit {
    /* Set for a sweep. */
    const gsel_regressions *regressions;
    gsel_rng *rng;
    vrng lane_rng;
    vslab slab;
    int first, end; /* the groups in play */
    int atoms;      /* how many shared weights a slot may have */
    bool warming;   /* early in burn-in, when a weight may jump to its proposal unchecked */

    /* Set for a visit. */
    gsel_batch batch;
    gsel_slot slots[GSEL_LANES];
    vint live; /* the lanes that have a slot */
    /* The chance of this visit were the slot empty, over its chance were it not. */
    vfloat empty_rate;

    vint occupied;    /* the lanes in which an edge is chosen */
    vfloat occupancy; /* the probability of any edge, given the rest of the state */
    gsel_visit_group groups[GSEL_MAX_GROUPS];
} gsel_visit;

#define gsel_visit_begin GSEL_KERNEL(gsel_visit_begin)
#define gsel_visit_option GSEL_KERNEL(gsel_visit_option)
#define gsel_visit_finish GSEL_KERNEL(gsel_visit_finish)
#define gsel_linking_choose GSEL_KERNEL(gsel_linking_choose)
#define gsel_sharing_choose GSEL_KERNEL(gsel_sharing_choose)

/* Fills `groups`, with the present state as every group's choice. A weight that the group shares
 * with no other is its own, whatever its atom. */
void gsel_visit_begin(gsel_visit *visit);

/* The log ratio is worked out only in the `wanted` lanes. */
gsel_option gsel_visit_option(const gsel_visit *visit, int group, vint wanted, vfloat weight);

/* These set every group's probability and choice. */
void gsel_linking_choose(const gsel_linking *linking, int chain, gsel_visit *visit);
void gsel_sharing_choose(const gsel_sharing *sharing, gsel_visit *visit);

/* Redraws the chosen weights, tied ones together, and applies them. */
void gsel_visit_finish(gsel_visit *visit);

GSEL_INLINE gsel_option gsel_option_select(vint mask, gsel_option yes, gsel_option no)
{
    return (gsel_option){vselect(mask, yes.weight, no.weight),
                         vselect(mask, yes.log_ratio, no.log_ratio)};
}

/* The number of groups that have chosen the atom. */
GSEL_INLINE vint gsel_visit_users(const gsel_visit *visit, int atom)
{
    vint users = {0};
    for (int x = visit->first; x < visit->end; x++)
        users -= visit->groups[x].atom == atom;
    return users;
}

/* Which slots are to have any edge, given the total masses of the two cases. It is a Metropolis
 * flip, which changes state more often than a draw from the conditional would. */
GSEL_INLINE vint gsel_visit_occupies(gsel_visit *visit, vfloat empty, vfloat occupied)
{
    vfloat uniform = vuniform(&visit->lane_rng);
    visit->occupancy = occupied / (empty + occupied + FLT_MIN);
    empty *= visit->empty_rate;
    return visit->live &
           vselect_int(visit->occupied, uniform * occupied >= empty, uniform * empty < occupied);
}

#endif
