/* A likelihood as the moves see it: in each group, a function of one term in each of a few
 * regressions at a time. */
#ifndef GSEL_SELECT_REGRESSIONS_H
#define GSEL_SELECT_REGRESSIONS_H

#include "base/rng.h"
#include "base/simd.h"
#include "mcmc/sampler.h"
#include "select/term.h"

/* Terms that share no regression, and so can be updated together, one in each lane of a vector. */
typedef struct gsel_lane_terms {
    int count;
    gsel_term terms[GSEL_MAX_LANES];
} gsel_lane_terms;

typedef float gsel_lanes[GSEL_MAX_LANES];

/* The first derivative of the log likelihood, and minus the second and third. They only shape the
 * proposals, so they may be approximate, but must not depend on the term's own present weights. */
typedef struct gsel_slopes {
    gsel_lanes gradient, curvature, skew;
} gsel_slopes;

/* Every array has a value for each lane, of which only those in the bit set `lanes` are written. */
typedef struct gsel_regressions {
    void *context;

    /* Turns the groups from `first` to `end` to terms whose weights are now current[group - first].
     * The other operations apply to those terms. */
    void (*focus)(void *context, const gsel_lane_terms *terms, int first, int end,
                  const gsel_lanes *current);
    void (*slopes)(void *context, int group, unsigned lanes, const float *weights,
                   gsel_slopes *slopes);
    /* The log likelihood at `weights` less that at the current ones. NULL if it is exactly
     * quadratic, so that the slopes say all. */
    void (*log_ratios)(void *context, int group, unsigned lanes, const float *weights,
                       float *ratios);
    /* Moves to `weights`, which ends the focus. The caller stores the weights itself. */
    void (*assign)(void *context, int group, unsigned lanes, const float *weights);

    /* These only speed up the search for a weight's mode. */
    float unit;                /* about the weight that moves a row's log odds by 1; 0 for 1 */
    const gsel_lanes *guesses; /* [q], which `focus` sets from the data alone; NULL for zeros */
} gsel_regressions;

/* The terms of one chain block during its update. It borrows everything. */
typedef struct gsel_block {
    const gsel_step *step;
    size_t count;
    const gsel_term *terms; /* [count] */
    gsel_term_state states; /* the first of `count` */
    /* [count]: how many other terms make up the same end of an edge; NULL if none ever does. */
    const uint16_t *siblings;
    gsel_rng *rng;
    gsel_regressions regressions; /* which stand at these states */
} gsel_block;

/* The operations for a move of one weight at a time. */
static inline void gsel_focus_one(const gsel_regressions *regressions, gsel_term term, int group,
                                  float current)
{
    const gsel_lanes weights[] = {{current}};
    regressions->focus(regressions->context, &(gsel_lane_terms){1, {term}}, group, group + 1,
                       weights);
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
