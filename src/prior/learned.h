/* The learned prior on a term's weights in all groups, at a cost linear in the number of groups.
 * Equation numbers are those of docs/maths/learned-prior.md.
 *
 * A term belongs to one of a few group sets: none, all, or a learned subset. Each member has the
 * edge unless it drops out, as half of them do if the term is scattered, and takes one of the
 * term's shared weights or a weight of its own. Every other group has an edge of its own with the
 * group's own density. */
#ifndef GSEL_PRIOR_LEARNED_H
#define GSEL_PRIOR_LEARNED_H

#include "base/rng.h"
#include "fit/data.h"
#include "select/slab.h"
#include "select/term.h"

enum { GSEL_NO_GROUPS, GSEL_ALL_GROUPS, GSEL_SCATTERED, GSEL_FIRST_SUBSET, GSEL_MAX_SETS = 11 };

/* What a group is to a set. Every group is a loose member of the scattered one. */
typedef enum gsel_set_role {
    GSEL_OUTSIDER,
    GSEL_MEMBER,
    GSEL_LOOSE_MEMBER,
    GSEL_ROLES
} gsel_set_role;

/* One chain's parameters. */
typedef struct gsel_learned {
    /* Fixed. */
    int p, q, sets, shared_weights;           /* p, q, K and M */
    double slab_centre, slab_limit;           /* of (11); a limit of 0 is none */
    double lean_limit;                        /* of (11); 0 for a symmetric slab */
    double empty_extra;                       /* e of (5) */
    double size_chances[GSEL_MAX_GROUPS + 1]; /* (7) */

    uint64_t members[GSEL_MAX_SETS];          /* S */
    double set_shares[GSEL_MAX_SETS];         /* pi */
    double dropout;                           /* delta */
    double label_shares[1 + GSEL_MAX_SHARED]; /* rho */
    double common_density;                    /* m */
    double densities[GSEL_MAX_GROUPS];        /* d */
    gsel_slab slab;                           /* (3) */
    bool all_empty;                           /* whether the chain is in the extra mass of (5) */

    bool searching; /* in the search of early burn-in */
    bool afresh;    /* whether the update in hand draws parameters without overrelaxing them */
    /* For membership.h: the subset and group on trial in the next sweep, and the group whose trial
     * was accepted in the last. -1 for none. */
    int trial_set, trial_group, moved_group;
} gsel_learned;

static inline bool gsel_learned_is_member(const gsel_learned *prior, int set, int group)
{
    return prior->members[set] >> group & 1;
}

static inline gsel_set_role gsel_learned_role(const gsel_learned *prior, int set, int group)
{
    return set == GSEL_SCATTERED ? GSEL_LOOSE_MEMBER
                                 : (gsel_set_role)gsel_learned_is_member(prior, set, group);
}

/* How many of the roles occur. */
static inline gsel_set_role gsel_learned_roles(const gsel_learned *prior)
{
    return prior->sets > GSEL_SCATTERED ? GSEL_ROLES : GSEL_LOOSE_MEMBER;
}

/* (2): a group's chance of no edge, and of an edge with this label. */
static inline double gsel_learned_absent_chance(const gsel_learned *prior, gsel_set_role role,
                                                int group)
{
    const double loose_dropout = 0.5;
    if (role == GSEL_OUTSIDER)
        return 1 - prior->densities[group];
    return role == GSEL_MEMBER ? prior->dropout : loose_dropout;
}

static inline double gsel_learned_edge_chance(const gsel_learned *prior, gsel_set_role role,
                                              int group, int label)
{
    if (role == GSEL_OUTSIDER)
        return label == GSEL_OWN ? prior->densities[group] : 0;
    return (1 - gsel_learned_absent_chance(prior, role, group)) * prior->label_shares[label];
}

/* Parameters drawn from their prior, with no extra mass and a symmetric slab of any size. */
gsel_learned gsel_learned_draw(int p, int q, double slab_centre, gsel_rng *rng);

/* Resets the shares and densities to where a chain starts: from half an edge to four edges per
 * variable, with every set open. */
void gsel_learned_start(gsel_learned *prior, gsel_rng *rng);

/* (4), of the term's pattern, labels and distinct weights. */
double gsel_learned_log_density(const gsel_learned *prior, gsel_term_state term);

/* (4), of an empty term. */
double gsel_learned_empty_chance(const gsel_learned *prior);

/* The summands of (4): each set's joint probability with a pattern and its labels. Returns their
 * total. */
double gsel_learned_weigh_sets(const gsel_learned *prior, uint64_t pattern, const uint8_t *labels,
                               double *masses);

/* The groups that are the first to have their weight. */
uint64_t gsel_distinct_weights(gsel_term_state term);

/* How many integers gsel_learned_count adds to. */
size_t gsel_learned_counts(const gsel_learned *prior);

/* (12) */
int gsel_learned_draw_set(const gsel_learned *prior, gsel_term_state term, gsel_rng *rng);

/* (21), for a term that has drawn this set. No weight changes. */
void gsel_learned_redraw_lone_labels(const gsel_learned *prior, gsel_term_state term, int set,
                                     gsel_rng *rng);

/* Call once a sweep for every occupied term, with the set that it has drawn. */
void gsel_learned_count(gsel_term_state term, int set, int64_t *integers);

/* Redraws the parameters from the counts of `terms` terms. `searching` is for early burn-in. It
 * finds the sets at the price of exactness: subsets are kept open and distinct, and a stray tie
 * does not hold a group in one. */
void gsel_learned_update(gsel_learned *prior, size_t terms, const int64_t *integers, bool searching,
                         gsel_rng *rng);

/* May follow an update. */
void gsel_learned_announce_trial(gsel_learned *prior, gsel_rng *rng);

/* The same among the subsets that expect few of the `terms`, whose trials cost little. */
void gsel_learned_announce_small_trial(gsel_learned *prior, size_t terms, gsel_rng *rng);

/* Adds 1 for each pair of groups that is linked (18). */
void gsel_learned_add_links(const gsel_learned *prior, double *links);

/* The prior probability of a link, which is the same for every pair; by simulation. */
double gsel_learned_link_prior(int p, int q, size_t terms, double empty_extra);

#endif
