/* What slots tell the learned prior's update. Private to the sharing module. */
#ifndef GSEL_MCMC_SHARING_COUNTS_H
#define GSEL_MCMC_SHARING_COUNTS_H

#include "mcmc/sharing.h"

enum { NOBODY, EVERYBODY, FIRST_SUBSET };

/* The counts: these, then for each family its slots, and for each group its edges and its ties. */
enum {
    TRIAL_LOG_RATIO,
    TRIAL_CHANGES,
    WEIGHTS,
    SQUARES,
    ATOMS,
    FAMILIES = ATOMS + 1 + GSEL_MAX_ATOMS
};
enum { MOST_COUNTS = FAMILIES + GSEL_MAX_FAMILIES * (1 + 2 * GSEL_MAX_GROUPS) };

static inline size_t slots_at(const gsel_sharing *sharing, int family)
{
    return FAMILIES + (size_t)family * (1 + 2 * sharing->q);
}

static inline size_t edges_at(const gsel_sharing *sharing, int family, int group)
{
    return slots_at(sharing, family) + 1 + 2 * (size_t)group;
}

/* Adds the empty slots to the families' counts. */
void gsel_sharing_count_empty(const gsel_sharing *sharing, int64_t empty, int64_t *counts,
                              gsel_rng *rng);

#endif
