/* What a node-conditional likelihood is: a table of operations. It holds the data and every
 * parameter but the terms' weights. A method that names one can leave the rest to nodewise.h. */
#ifndef GSEL_SELECT_LIKELIHOOD_H
#define GSEL_SELECT_LIKELIHOOD_H

#include "select/selection.h"

typedef struct gsel_likelihood {
    /* Returns the context of the other operations, and adds any states to the sampler. The
     * selection outlives it. Check the arena before use. */
    void *(*create)(const gsel_selection *selection, gsel_sampler *sampler, gsel_arena *arena);
    /* Sets the thread's regressions at the block's present weights. At age 0 those are all 0, and
     * it first starts its own parameters. */
    gsel_regressions (*open)(void *context, const gsel_block *block);

    /* The rest may be NULL. */

    /* Moves of the terms that this likelihood knows to be worth making, after every sweep. */
    void (*move_terms)(void *context, const gsel_block *block);
    /* Moves the block's own parameters, such as intercepts. */
    void (*update_nuisance)(void *context, const gsel_block *block);
    /* Redraws a chain's missing values, if the data have any. It may read every block's states. */
    void (*impute)(void *context, const gsel_step *step);
    /* The [pairs] correlations of the columns, which aim the swaps; they start as zeros. */
    void (*correlate)(const void *context, float *correlations);
    /* For each variable, -1 if the regressions have it reversed, and otherwise 1. */
    const float *(*signs)(const void *context);
    /* Adds to an estimate whose edges are selected. Rank 0 only. */
    gsel_status (*report)(const void *context, gsel_estimate *estimate, gsel_error *err);

    size_t rows_in_hand; /* the most, over all nodes, that a block should have; 0 for no limit */
} gsel_likelihood;

#endif
