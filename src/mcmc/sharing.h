/* The learned prior on a slot's weights in all groups, at a cost linear in the number of groups.
 *
 * A slot belongs to one of a few families, which are sets of groups: none, all, or a learned
 * subset. Each member has the edge unless it drops out, and takes one of the slot's shared weights
 * (its atoms) or a weight of its own. Every other group has an edge of its own with the group's own
 * density. Weights come from a moment slab. The subsets, the families' and atoms' shares, the
 * dropout rate, the densities, their common level and the slab's variance are all learned. */
#ifndef GSEL_MCMC_SHARING_H
#define GSEL_MCMC_SHARING_H

#include "base/rng.h"
#include "fit/data.h"
#include "mcmc/slab.h"
#include "mcmc/slot.h"

enum { GSEL_MAX_FAMILIES = 10, GSEL_MAX_ATOMS = 4 };

/* One chain's parameters. Family 0 has no members, and family 1 has every group. */
typedef struct gsel_sharing {
    int p, q, families, atoms;
    double slab_centre;                       /* the prior mean of the slab's variance */
    double slab_limit;                        /* where that prior is cut off; 0 for nowhere */
    double size_chances[GSEL_MAX_GROUPS + 1]; /* the prior on the size of a subset */
    bool searching;
    /* Having no edge at all gets 1 + no_edges_extra times the probability that the rest of the
     * prior gives it. The chain is `silent` while it is in the extra mass. */
    double no_edges_extra;
    bool silent;
    /* For membership.h: the subset and group on trial in the next sweep, and the group whose trial
     * was accepted in the last. -1 for none. */
    int trial_family, trial_group, moved_group;
    gsel_slab slab;
    uint64_t members[GSEL_MAX_FAMILIES];
    double family_shares[GSEL_MAX_FAMILIES];
    double atom_shares[1 + GSEL_MAX_ATOMS]; /* a group's own weight comes first */
    double dropout, level, densities[GSEL_MAX_GROUPS];
} gsel_sharing;

/* Parameters drawn from their prior, with no extra mass. */
gsel_sharing gsel_sharing_draw(int p, int q, double slab_centre, gsel_rng *rng);

/* Resets the shares and densities to where a chain starts: from half an edge to four edges per
 * variable, with every family open. */
void gsel_sharing_start(gsel_sharing *sharing, gsel_rng *rng);

/* How many integers gsel_sharing_count adds to. */
size_t gsel_sharing_counts(const gsel_sharing *sharing);

/* Call once a sweep for every slot that is not empty. Returns the family that it drew. */
int gsel_sharing_count(const gsel_sharing *sharing, gsel_slot slot, gsel_rng *rng, int64_t *counts);

/* `searching` is for early burn-in. It finds the families at the price of exactness: subsets are
 * kept open and distinct, and a stray tie does not hold a group in one. */
void gsel_sharing_update(gsel_sharing *sharing, size_t slots, const int64_t *counts, bool searching,
                         gsel_rng *rng);

/* May follow an update. */
void gsel_sharing_announce_trial(gsel_sharing *sharing, gsel_rng *rng);

/* Of the slot's pattern, atoms and distinct weights. */
double gsel_sharing_log_prior(const gsel_sharing *sharing, gsel_slot slot);

/* Adds 1 for each pair of groups that is linked: having an edge in one is correlated with having it
 * in the other, by more than GSEL_LINK_CORRELATION. */
#define GSEL_LINK_CORRELATION 0.25
void gsel_sharing_add_links(const gsel_sharing *sharing, double *links);

/* The prior probability of a link, which is the same for every pair; by simulation. */
double gsel_sharing_link_prior(int p, int q, size_t slots, double no_edges_extra);

#endif
