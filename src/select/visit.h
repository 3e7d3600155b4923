/* One visit: a joint draw of a term's weights in a range of groups. Every lane of a vector holds a
 * term of its own. Equation numbers are those of docs/maths/node-conditional.md. For kernels only.
 *
 * A weight that is not in use is given a value from a proposal that depends only on the rest of the
 * state (Carlin and Chib 1995). Every configuration of the term can then be weighed with the exact
 * likelihood, which gives both an exact move and exact conditional probabilities. The closer the
 * proposal, the closer these come to having the weights integrated out.
 *
 * A visit is gsel_visit_begin, the prior's `choose`, and gsel_visit_finish. */
#ifndef GSEL_SELECT_VISIT_H
#define GSEL_SELECT_VISIT_H

#include "select/prior.h"
#include "select/proposal.h"

/* A weight that a group might take, and its log likelihood less the present one. */
typedef struct gsel_candidate {
    vfloat weight, log_ratio;
} gsel_candidate;

typedef struct gsel_visit_group {
    vfloat current;
    vquadratic quadratic; /* (3) */
    vproposal proposal;   /* (4) */
    gsel_candidate absent, own, chosen;
    vint label;          /* of the chosen weight */
    vfloat own_log_mass; /* log a of (6); log b is absent.log_ratio */
    vfloat probability;  /* of the edge, given the rest of the state */
} gsel_visit_group;

typedef struct gsel_visit {
    /* Set for a sweep. */
    const gsel_regressions *regressions;
    gsel_rng *rng;
    vrng lane_rng;
    vslab slab;
    int first, end;     /* the groups in play */
    int shared_weights; /* how many a term may have */
    bool starting;      /* in GSEL_START, when a weight jumps to its proposal unchecked */

    /* Set for a visit. */
    gsel_lane_terms lanes;
    gsel_term_state states[GSEL_LANES];
    vint live;         /* the lanes that have a term */
    vfloat empty_rate; /* eta of (12): this visit's chance were the term empty, over that were it
                          not */
    /* For a term with siblings: the mass of its being ineligible, over that of its being eligible
     * and empty. A prior gives probabilities as if it were eligible. */
    vfloat ineligible_odds;

    vfloat uniforms[GSEL_CARRIED]; /* which the visit moves on */

    vfloat eligibility; /* the probability of that, given the rest of the state */
    vint occupied;      /* the lanes in which an edge is chosen */
    vfloat occupancy;   /* the probability of any edge, given the rest of the state */
    gsel_visit_group groups[GSEL_MAX_GROUPS];
} gsel_visit;

#define gsel_visit_begin GSEL_KERNEL(gsel_visit_begin)
#define gsel_visit_candidate GSEL_KERNEL(gsel_visit_candidate)
#define gsel_visit_finish GSEL_KERNEL(gsel_visit_finish)

/* Fills `groups`, with the present state as every group's choice. A weight that the group shares
 * with no other counts as its own, whatever its label. */
void gsel_visit_begin(gsel_visit *visit);

/* The log ratio is worked out only in the `wanted` lanes. */
gsel_candidate gsel_visit_candidate(const gsel_visit *visit, int group, vint wanted, vfloat weight);

/* Redraws the chosen weights, shared ones together, and applies them. */
void gsel_visit_finish(gsel_visit *visit);

GSEL_INLINE gsel_candidate gsel_candidate_select(vint mask, gsel_candidate yes, gsel_candidate no)
{
    return (gsel_candidate){vselect(mask, yes.weight, no.weight),
                            vselect(mask, yes.log_ratio, no.log_ratio)};
}

/* The number of groups that have chosen the label. */
GSEL_INLINE vint gsel_visit_users(const gsel_visit *visit, int label)
{
    vint users = {0};
    for (int x = visit->first; x < visit->end; x++)
        users += vcount(visit->groups[x].label == label);
    return users;
}

/* a / b of (6), times the prior odds of an edge. */
GSEL_INLINE vfloat gsel_visit_odds(const gsel_visit_group *group, float prior_log_odds)
{
    return vexp(group->own_log_mass - group->absent.log_ratio + prior_log_odds);
}

/* A Metropolis flip between two cases that have these masses; returns the lanes that are then in
 * the first. Its uniform number is carried from visit to visit, so that a term's flips come at
 * regular intervals and their number has little noise. */
GSEL_INLINE vint gsel_flip(vfloat *uniform, vint in_first, vfloat first, vfloat second)
{
    vfloat present = vselect(in_first, first, second) + FLT_MIN;
    vfloat other = vselect(in_first, second, first) + FLT_MIN;
    vfloat reached = *uniform * present + vmin(present, other);
    vint flips = reached >= present;
    *uniform = vmin((reached - vmasked(flips, present)) / vselect(flips, other, present),
                    vsplat(1 - FLT_EPSILON));
    return in_first ^ flips;
}

/* (12): which terms are to have any edge, given the total masses of the two cases. Call it once in
 * a visit. */
GSEL_INLINE vint gsel_visit_occupies(gsel_visit *visit, vfloat empty, vfloat occupied)
{
    vfloat ineligible = empty * visit->ineligible_odds;
    vfloat total = empty + ineligible + occupied + FLT_MIN;
    visit->occupancy = occupied / total;
    visit->eligibility = (empty + occupied) / total;
    return visit->live & gsel_flip(&visit->uniforms[GSEL_FOR_OCCUPANCY], visit->occupied, occupied,
                                   (empty + ineligible) * visit->empty_rate);
}

#endif
