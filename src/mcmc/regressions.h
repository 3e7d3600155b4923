/* What gsel_selection needs from a model: the likelihood of each group, as a function of a single
 * coefficient in each of a few regressions at a time. */
#ifndef GSEL_MCMC_REGRESSIONS_H
#define GSEL_MCMC_REGRESSIONS_H

#include <stdint.h>

#include "base/simd.h"

/* A node's place in its unit and the variable that it is regressed on; or the ends of a pair. */
typedef struct gsel_ends {
    uint16_t a, b;
} gsel_ends;

/* Slots that share no regression, and so can be updated together, one in each lane of a vector. */
typedef struct gsel_batch {
    int count;
    gsel_ends ends[GSEL_MAX_LANES];
} gsel_batch;

typedef float gsel_lanes[GSEL_MAX_LANES];

/* The first derivative of the log likelihood, and minus the second and third. */
typedef struct gsel_slopes {
    gsel_lanes gradient, curvature, skew;
} gsel_slopes;

/* Every array has a value for each lane, of which only those in the bit set `lanes` are written. */
typedef struct gsel_regressions {
    void *context;

    /* Turns the groups from `first` to `end` to slots whose weights are now current[group - first].
     * The others apply to those slots. */
    void (*focus)(void *context, const gsel_batch *batch, int first, int end,
                  const gsel_lanes *current);
    void (*slopes)(void *context, int group, unsigned lanes, const float *weights,
                   gsel_slopes *slopes);
    /* The log likelihood at `weights` less that at the current ones. NULL if it is exactly
     * quadratic, so that the slopes at 0 say all. */
    void (*log_ratios)(void *context, int group, unsigned lanes, const float *weights,
                       float *ratios);
    /* Moves to `weights`, which ends the focus. The sampler stores the weights itself. */
    void (*assign)(void *context, int group, unsigned lanes, const float *weights);
} gsel_regressions;

/* The same for a move of one weight at a time. */
static inline void gsel_focus_one(const gsel_regressions *regressions, gsel_ends ends, int group,
                                  float current)
{
    const gsel_lanes weights[] = {{current}};
    regressions->focus(regressions->context, &(gsel_batch){1, {ends}}, group, group + 1, weights);
}

static inline float gsel_log_ratio_of_one(const gsel_regressions *regressions, int group,
                                          float current, float weight)
{
    if (regressions->log_ratios) {
        gsel_lanes ratios = {0};
        regressions->log_ratios(regressions->context, group, 1, (gsel_lanes){weight}, ratios);
        return ratios[0];
    }
    gsel_slopes slopes = {0};
    regressions->slopes(regressions->context, group, 1, (gsel_lanes){(weight + current) / 2},
                        &slopes);
    return (weight - current) * slopes.gradient[0];
}

static inline void gsel_assign_one(const gsel_regressions *regressions, int group, float weight)
{
    regressions->assign(regressions->context, group, 1, (gsel_lanes){weight});
}

#endif
