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

#include "mcmc/selection.h"
#include "profile/sample.h"

/* Given nothing else, d_a is half-normal with this many times the marginal 1 / sd as its scale. */
#define GSEL_SCALE_PRIOR_SPREAD 10.0

/* One chain's state; borrows every pointer. Levels are the last index of each array. */
typedef struct gsel_partials {
    const gsel_sample *sample;
    int p, q;
    size_t words;
    const double *cross; /* [p][p][q] */
    gsel_slot slots;     /* the first of them */
    double *scales;      /* [p][q]: d, or 0 where the variable is constant */
    uint64_t *adjacent;  /* [p][words]: holds every pair that has an edge at some level */
    gsel_rng *rng;
} gsel_partials;

/* Draws dispersed scales for an empty graph. */
void gsel_partials_start(const gsel_partials *model);

/* The likelihood of the pair's weight at each level, given all else. */
void gsel_partials_evidence(const gsel_partials *model, int a, int b, gsel_evidence *evidence);

/* Call when a pair gains an edge. */
void gsel_partials_join(const gsel_partials *model, int a, int b);

void gsel_partials_draw_scales(const gsel_partials *model);

/* Fills matrix[p][p]. */
void gsel_partials_concentration(const gsel_partials *model, int level, double *matrix);

#endif
