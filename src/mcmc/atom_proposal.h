/* The proposal for a weight that several groups share. It is a mixture: mostly each family's pooled
 * evidence, a little of each group's alone, in case no family fits the slot, and a little of the
 * slab, so that no value is a trap. For kernels only. */
#ifndef GSEL_MCMC_ATOM_PROPOSAL_H
#define GSEL_MCMC_ATOM_PROPOSAL_H

#include "mcmc/visit.h"

enum { MOST_PARTS = GSEL_MAX_FAMILIES + GSEL_MAX_GROUPS };

typedef struct atom_proposal {
    vslab slab;
    int count;
    vfloat total, weights[MOST_PARTS];
    vproposal parts[MOST_PARTS];
} atom_proposal;

/* Single groups count once their evidence is two standard errors from zero. */
static const float SINGLE_GROUP_SHARE = 0.03f, SINGLE_GROUP_PEAK = 2, SLAB_SHARE = 0.02f;
static const double NEGLIGIBLE_FAMILY = 1e-2;

static inline void add_families(atom_proposal *mixture, const gsel_sharing *sharing,
                                const gsel_visit *visit, const vint *held)
{
    vfloat peaks[GSEL_MAX_FAMILIES], highest = {0};
    for (int k = 1; k < sharing->families; k++) {
        if (sharing->family_shares[k] < NEGLIGIBLE_FAMILY * (1 - sharing->family_shares[0]))
            continue;
        vevidence pooled = {{0}, {0}};
        for (uint64_t rest = sharing->members[k]; rest; rest &= rest - 1) {
            int x = __builtin_ctzll(rest);
            pooled.score += vmasked(~held[x], visit->groups[x].evidence.score);
            pooled.information += vmasked(~held[x], visit->groups[x].evidence.information);
        }
        int i = mixture->count++;
        mixture->parts[i] = vproposal_of(mixture->slab, pooled);
        mixture->weights[i] = (float)sharing->family_shares[k] * mixture->parts[i].factor + 1e-30f;
        peaks[i] = vproposal_peak(&mixture->parts[i]);
        highest = vmax(highest, peaks[i]);
    }
    vfloat total = {0};
    for (int i = 0; i < mixture->count; i++)
        total += mixture->weights[i] *= vexp(vmax(peaks[i] - highest, vsplat(-18)));
    for (int i = 0; i < mixture->count; i++)
        mixture->total += mixture->weights[i] /= total;
}

GSEL_INLINE void add_part(atom_proposal *mixture, vproposal part, vfloat weight)
{
    mixture->parts[mixture->count] = part;
    mixture->total += mixture->weights[mixture->count++] = weight;
}

/* From the evidence of a visit that has begun, leaving out the groups that are `held`. */
static inline void atom_proposal_init(atom_proposal *mixture, const gsel_sharing *sharing,
                                      const gsel_visit *visit, const vint *held)
{
    mixture->slab = visit->slab;
    mixture->count = 0;
    mixture->total = (vfloat){0};
    add_families(mixture, sharing, visit, held);
    for (int x = 0; x < sharing->q; x++) {
        const vproposal *own = &visit->groups[x].proposal;
        vint counts = ~held[x] & (vproposal_peak(own) > SINGLE_GROUP_PEAK);
        if (vlanes_of(counts))
            add_part(mixture, *own,
                     vmasked(counts, vsplat(2 * SINGLE_GROUP_SHARE / (float)sharing->q)));
    }
    add_part(mixture, vproposal_of(mixture->slab, (vevidence){{0}, {0}}), vsplat(SLAB_SHARE));
}

static inline vfloat atom_proposal_draw(const atom_proposal *mixture, vrng *rng)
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
static inline vfloat atom_proposal_log_odds(const atom_proposal *mixture, vfloat value)
{
    vfloat density = {0};
    for (int i = 0; i < mixture->count; i++) {
        const vproposal *part = &mixture->parts[i];
        density += mixture->weights[i] / part->factor * vexp(-vproposal_depth(part, value));
    }
    return vlog(mixture->total / density) - 0.5f * mixture->slab.precision * value * value;
}

#endif
