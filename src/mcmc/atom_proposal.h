/* The proposal for a weight that several groups share. It is a mixture: mostly each family's pooled
 * evidence, and a little of each group's alone, in case no family fits the slot. */
#ifndef GSEL_MCMC_ATOM_PROPOSAL_H
#define GSEL_MCMC_ATOM_PROPOSAL_H

#include "mcmc/sharing.h"

typedef struct gsel_atom_proposal {
    gsel_slab slab;
    int count;
    double total, weights[GSEL_MAX_FAMILIES + GSEL_MAX_GROUPS];
    gsel_proposal parts[GSEL_MAX_FAMILIES + GSEL_MAX_GROUPS];
} gsel_atom_proposal;

/* From the evidence of a visit that has begun, leaving out the `held` groups. */
void gsel_atom_proposal_init(gsel_atom_proposal *mixture, const gsel_sharing *sharing,
                             const gsel_visit *visit, uint64_t held);

float gsel_atom_proposal_draw(const gsel_atom_proposal *mixture, gsel_rng *rng);

/* The slab's density over the proposal's. */
double gsel_atom_proposal_odds(const gsel_atom_proposal *mixture, float value);

#endif
