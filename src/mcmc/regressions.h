/* What gsel_selection needs from a model: the likelihood of each group, as a
 * function of a single coefficient at a time. */
#ifndef GSEL_MCMC_REGRESSIONS_H
#define GSEL_MCMC_REGRESSIONS_H

#include <stdbool.h>

typedef struct gsel_slope {
    double gradient, curvature; /* of the log likelihood; the curvature is minus the second */
} gsel_slope;

typedef struct gsel_regressions {
    void *context;
    bool quadratic; /* the log likelihood is exactly quadratic in each weight */

    /* Turns a group to a slot whose weight is now `current`. The others apply to that slot. */
    void (*focus)(void *context, int group, int slot, double current);
    gsel_slope (*slope)(void *context, int group, double weight);
    /* The log likelihood at `weight` less that at the current weight. */
    double (*log_ratio)(void *context, int group, double weight);
    /* Moves to `weight`, which ends the focus. The sampler stores the weight itself. */
    void (*assign)(void *context, int group, double weight);
} gsel_regressions;

#endif
