/* One visit to a slot: a joint draw of its weights in a range of groups.
 *
 * A weight that is not in use is given a value from a proposal that depends only on the rest of the
 * state (Carlin and Chib 1995). Every configuration of the slot can then be weighed with the exact
 * likelihood, which gives both an exact move and exact conditional probabilities. The closer the
 * proposal, the closer these come to having the weights integrated out.
 *
 * A prior's visit calls gsel_visit_begin, weighs the configurations, asks gsel_visit_occupies,
 * chooses one, and calls gsel_visit_finish. */
#ifndef GSEL_MCMC_VISIT_H
#define GSEL_MCMC_VISIT_H

#include "fit/data.h"
#include "mcmc/regressions.h"
#include "mcmc/slab.h"

/* Borrowed views of one slot's state. */
typedef struct gsel_slot {
    uint64_t *pattern; /* the groups whose weight is not 0 */
    float *weights;    /* [q] */
    uint8_t *atoms;    /* [q]: 0, or which of the slot's shared weights the group has */
} gsel_slot;

/* A weight that a group might take, and its log likelihood less the present one. */
typedef struct gsel_option {
    float weight;
    uint8_t atom;
    double log_ratio;
} gsel_option;

typedef struct gsel_visit_group {
    gsel_evidence evidence; /* approximates the likelihood, from the state without this slot */
    gsel_proposal proposal;
    gsel_option absent, own, chosen;
    double own_exponent; /* `own` has odds proposal.factor * exp(own_exponent) against `absent` */
} gsel_visit_group;

typedef struct gsel_visit {
    const gsel_regressions *regressions;
    gsel_rng *rng;
    int q, chain, index;
    int first, end; /* the groups in play */
    gsel_slot slot;
    /* The chance of this visit were the slot empty, over its chance were it not. */
    double empty_rate;
    bool warming; /* early in burn-in, when a weight may jump to its proposal unchecked */

    double
        probability[GSEL_MAX_GROUPS]; /* out: of each group's edge, given the rest of the state */

    gsel_slab slab;
    gsel_visit_group groups[GSEL_MAX_GROUPS];
} gsel_visit;

static inline uint64_t gsel_group_range(int first, int end)
{
    return UINT64_MAX >> (64 - (end - first)) << first;
}

/* Fills `groups`, with no edge as every group's choice. */
void gsel_visit_begin(gsel_visit *visit, gsel_slab slab);

gsel_option gsel_visit_option(const gsel_visit *visit, int group, float weight, int atom);

/* Whether the slot is to have any edge, given the total weights of the two cases. */
bool gsel_visit_occupies(gsel_visit *visit, double empty, double occupied);

/* Redraws the chosen weights, tied ones together, and applies them. */
void gsel_visit_finish(gsel_visit *visit);

#endif
