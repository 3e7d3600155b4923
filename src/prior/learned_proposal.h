/* The proposal for a weight that several groups share, (7) of docs/maths/node-conditional.md. It is
 * a mixture: mostly each set's pooled likelihood, a little of each group's alone, in case no set
 * fits the term, and a little of the slab, so that no value is a trap. For kernels only. */
#ifndef GSEL_PRIOR_LEARNED_PROPOSAL_H
#define GSEL_PRIOR_LEARNED_PROPOSAL_H

#include "prior/learned.h"
#include "select/visit.h"

enum { MOST_PARTS = GSEL_MAX_SETS + GSEL_MAX_GROUPS };

typedef struct shared_proposal {
    vslab slab;
    int count;
    vfloat total, weights[MOST_PARTS];
    vproposal parts[MOST_PARTS];
} shared_proposal;

/* Tuning. Single groups count once their proposal's mean is two standard errors from zero. */
static const float SINGLE_GROUP_SHARE = 0.03f, SINGLE_GROUP_PEAK = 2, SLAB_SHARE = 0.02f;
static const double NEGLIGIBLE_SET = 1e-2;

static inline void add_sets(shared_proposal *mixture, const gsel_learned *prior,
                            const gsel_visit *visit, const vint *held)
{
    vfloat peaks[GSEL_MAX_SETS], highest = {0};
    for (int k = GSEL_ALL_GROUPS; k < prior->sets; k++) {
        if (prior->set_shares[k] < NEGLIGIBLE_SET * (1 - prior->set_shares[GSEL_NO_GROUPS]))
            continue;
        vquadratic pooled = {{0}, {0}};
        GSEL_FOR_GROUPS (x, prior->members[k]) {
            pooled.score += vmasked(~held[x], visit->groups[x].quadratic.score);
            pooled.information += vmasked(~held[x], visit->groups[x].quadratic.information);
        }
        int i = mixture->count++;
        mixture->parts[i] = vproposal_of(mixture->slab, pooled);
        mixture->weights[i] = (float)prior->set_shares[k] * mixture->parts[i].factor + 1e-30f;
        peaks[i] = vproposal_peak(&mixture->parts[i]);
        highest = vmax(highest, peaks[i]);
    }
    vfloat total = {0};
    for (int i = 0; i < mixture->count; i++)
        total += mixture->weights[i] *= vexp(vmax(peaks[i] - highest, vsplat(-18)));
    for (int i = 0; i < mixture->count; i++)
        mixture->total += mixture->weights[i] /= total;
}

GSEL_INLINE void add_part(shared_proposal *mixture, vproposal part, vfloat weight)
{
    mixture->parts[mixture->count] = part;
    mixture->total += mixture->weights[mixture->count++] = weight;
}

/* For a visit that has begun, leaving out the groups that are `held`. */
static inline void shared_proposal_init(shared_proposal *mixture, const gsel_learned *prior,
                                        const gsel_visit *visit, const vint *held)
{
    mixture->slab = visit->slab;
    mixture->count = 0;
    mixture->total = (vfloat){0};
    add_sets(mixture, prior, visit, held);
    for (int x = 0; x < prior->q; x++) {
        const vproposal *own = &visit->groups[x].proposal;
        vint counts = ~held[x] & (vproposal_peak(own) > SINGLE_GROUP_PEAK);
        if (vlanes_of(counts))
            add_part(mixture, *own,
                     vmasked(counts, vsplat(2 * SINGLE_GROUP_SHARE / (float)prior->q)));
    }
    add_part(mixture, vproposal_of(mixture->slab, (vquadratic){{0}, {0}}), vsplat(SLAB_SHARE));
}

static inline vfloat shared_proposal_draw(const shared_proposal *mixture, vrng *rng)
{
    vfloat left = mixture->total * vuniform(rng), mean = {0}, spread = {0};
    for (int i = 0; i < mixture->count; i++) {
        mean = vselect(left >= 0, mixture->parts[i].mean, mean);
        spread = vselect(left >= 0, mixture->parts[i].spread, spread);
        left -= mixture->weights[i];
    }
    return vproposal_draw(mixture->slab, mean, spread, rng);
}

/* Of the slab's density over the proposal's. */
static inline vfloat shared_proposal_log_odds(const shared_proposal *mixture, vfloat value)
{
    vfloat density = {0};
    for (int i = 0; i < mixture->count; i++) {
        const vproposal *part = &mixture->parts[i];
        density += mixture->weights[i] / part->factor * vexp(-vproposal_depth(part, value));
    }
    return vlog(mixture->total / density) - vslab_depth(mixture->slab, value);
}

#endif
