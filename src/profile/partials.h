/* The likelihood of profile-bayes in the undirected reading, whose weights are partial
 * correlations.
 *
 * With d_a one over the standard deviation of y_a given the rest, the regression of a has residuals
 * r_a = d_a y_a - sum_b rho_ab d_b y_b, and rho_ab = rho_ba (Peng, Wang, Zhou and Zhu 2009). The
 * product of these regressions counts the evidence on each edge twice, so its square root is used:
 *
 *     log L = sum over levels and a of (df / 2) log d_a - |r_a|^2 / 4
 *
 * Each level has its own d, so equal weights are equal partial correlations whatever the variances.
 */
#ifndef GSEL_PROFILE_PARTIALS_H
#define GSEL_PROFILE_PARTIALS_H

#include "base/bitset.h"
#include "profile/sample.h"
#include "select/selection.h"

/* Given nothing else, d_a is half-normal with this many times the marginal 1 / sd as its scale. */
#define GSEL_SCALE_PRIOR_SPREAD 10.0

/* One chain's state; borrows every pointer. Levels are the last index of each array. */
typedef struct gsel_partials {
    const gsel_sample *sample;
    int p, q;
    size_t words;
    const double *cross;   /* [p][p][q] */
    gsel_term_state terms; /* the first of them */
    double *scales;        /* [p][q]: d, or 0 where the variable is constant */
    uint64_t *adjacent;    /* [p][words]: holds every pair that has an edge at some level */
    gsel_slab slab;
    double power; /* of the likelihood: 1, except early in burn-in */
    gsel_rng *rng;
} gsel_partials;

/* May include pairs that have just lost their edges. */
#define GSEL_FOR_NEIGHBOURS(b, model, a)                                                           \
    for (int b = -1; (b = gsel_bitset_next((model)->adjacent + (a) * (model)->words,               \
                                           (model)->words, b + 1)) >= 0;)

static inline const double *gsel_partials_cross(const gsel_partials *model, int a, int b)
{
    return model->cross + ((size_t)a * model->p + b) * model->q;
}

static inline gsel_term_state gsel_partials_term(const gsel_partials *model, int a, int b)
{
    size_t pair = gsel_pair_index(model->p, a, b);
    return (gsel_term_state){model->terms.pattern + pair, model->terms.weights + pair * model->q,
                             model->terms.labels + pair * model->q};
}

/* The levels that have the same weight as one that has the edge. */
static inline uint64_t gsel_term_sharers(gsel_term_state term, int level)
{
    uint64_t sharers = UINT64_C(1) << level;
    for (uint64_t rest = term.labels[level] ? *term.pattern : 0; rest; rest &= rest - 1)
        sharers |= term.labels[__builtin_ctzll(rest)] == term.labels[level] ? rest & -rest : 0;
    return sharers;
}

/* Draws dispersed scales for an empty graph. */
void gsel_partials_start(const gsel_partials *model);

/* The likelihood of the pair's weight at the levels from `first` to `end`, given all else. */
void gsel_partials_evidence(const gsel_partials *model, int a, int b, int first, int end,
                            gsel_quadratic *evidence);

/* Minus the log likelihood's second derivative in the weights of (hub, a) and (hub, b). */
static inline double gsel_partials_coupling(const gsel_partials *model, int hub, int a, int b,
                                            int level)
{
    const double *scales = model->scales + level;
    double half = scales[hub * model->q] > 0 ? model->power / 2 : 0;
    return half * scales[a * model->q] * scales[b * model->q] *
           gsel_partials_cross(model, a, b)[level];
}

/* Call when a pair gains an edge. */
void gsel_partials_join(const gsel_partials *model, int a, int b);

void gsel_partials_draw_scales(const gsel_partials *model);

/* Fills matrix[p][p]. */
void gsel_partials_concentration(const gsel_partials *model, int level, double *matrix);

#endif
