/* When to visit an update site: one indicator, or several that are drawn together.
 *
 * Nearly all Monte Carlo error comes from the few sites in doubt. So a site is due for measurement
 * at a fixed period that is longer the surer it is, up to limits that rise with the run. In
 * between, a site that is mostly empty is visited if it has an edge, or else at a small rate, which
 * the visit corrects for. The schedule is learned in burn-in and then revised only between batches,
 * ever more rarely. See "The schedule" in docs/maths/node-conditional.md. */
#ifndef GSEL_MCMC_SCHEDULE_H
#define GSEL_MCMC_SCHEDULE_H

#include "mcmc/sampler.h"

/* A site's period and rate in one word, so that the macros can also read a vector of them. Zero
 * calls for a measurement every sweep. */
typedef uint32_t gsel_site_schedule;

/* The period less 1. */
#define GSEL_PERIOD_MASK(schedule) ((schedule)&0xffff)

/* Of a visit while empty, in 65536ths; 0 if the site is visited only when due. */
#define GSEL_EMPTY_RATE(schedule) ((schedule) >> 16)

/* Moving averages of what a site's measurements showed. */
typedef struct gsel_site_history {
    float inclusion;       /* the largest probability of one of its indicators */
    float variance;        /* the largest variance of one */
    uint32_t measurements; /* in this batch */
} gsel_site_history;

/* Takes in the latest probabilities of the site's `count` indicators. */
void gsel_site_learn(gsel_site_history *history, const float *probabilities, int count);

typedef struct gsel_schedule_tuning {
    int longest_included_period; /* of sites that mostly have an edge */
    double eagerness;            /* multiplies the rates of visits to the others */
} gsel_schedule_tuning;

/* The schedule for a batch of `batch` sweeps from this step on. */
gsel_site_schedule gsel_site_plan(const gsel_site_history *history, const gsel_step *step,
                                  int64_t batch, gsel_schedule_tuning tuning);

#endif
