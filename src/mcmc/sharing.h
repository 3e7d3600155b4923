/* The learned prior on a slot's weights in all groups, at a cost linear in the number of groups.
 *
 * A slot is empty, or belongs to one of a few classes. A class gives each group its own chance of
 * having the edge, on condition that some group has it. In the background class edges are rare and
 * every weight is the group's own. In the others, a group that has the edge takes one of the slot's
 * shared weights (its atoms) or a weight of its own. Weights come from a moment slab. The classes'
 * shares and chances, the atoms' shares and the slab's variance are all learned. */
#ifndef GSEL_MCMC_SHARING_H
#define GSEL_MCMC_SHARING_H

#include "mcmc/visit.h"

enum { GSEL_MAX_CLASSES = 8, GSEL_MAX_ATOMS = 4, GSEL_BACKGROUND = 0 };

/* One chain's parameters. */
typedef struct gsel_sharing {
    int q, classes, atoms;
    double slab_centre; /* the prior mean of the slab's variance */
    gsel_slab slab;
    double empty_share, class_shares[GSEL_MAX_CLASSES];
    double class_weights[GSEL_MAX_CLASSES]; /* the share, over the chance that some group joins */
    double chances[GSEL_MAX_CLASSES][GSEL_MAX_GROUPS];
    double atom_shares[1 + GSEL_MAX_ATOMS]; /* a group's own weight comes first */
} gsel_sharing;

/* Parameters drawn from their prior. */
gsel_sharing gsel_sharing_draw(int q, double slab_centre, gsel_rng *rng);

/* Resets the shares to where a chain on p variables starts: every class open, and from half an edge
 * to four edges per variable. The prior's own densities would make the first sweeps very slow. */
void gsel_sharing_start(gsel_sharing *sharing, int p, gsel_rng *rng);

/* How many integers gsel_sharing_count adds to. */
size_t gsel_sharing_counts(const gsel_sharing *sharing);

/* Call once a sweep for every slot that is not empty. */
void gsel_sharing_count(const gsel_sharing *sharing, gsel_slot slot, gsel_rng *rng,
                        int64_t *counts);

void gsel_sharing_update(gsel_sharing *sharing, size_t slots, const int64_t *counts, gsel_rng *rng);

/* Of the slot's pattern, atoms and distinct weights. */
double gsel_sharing_log_prior(const gsel_sharing *sharing, gsel_slot slot);

/* Adds 1 for each pair of groups that is linked: having an edge in one is correlated with having it
 * in the other, by more than GSEL_LINK_CORRELATION. */
#define GSEL_LINK_CORRELATION 0.25
void gsel_sharing_add_links(const gsel_sharing *sharing, double *links);

/* The prior probability of a link, which is the same for every pair. */
double gsel_sharing_link_prior(int q);

void gsel_sharing_visit(const gsel_sharing *sharing, gsel_visit *visit);

#endif
