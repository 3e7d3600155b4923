/* Adds or removes an edge while the node's other weights make room for it: (15) of
 * docs/maths/mixed.md. A visit holds those weights, so among correlated sources it seldom changes
 * an edge. */
#ifndef GSEL_MIXED_JOINT_FLIPS_H
#define GSEL_MIXED_JOINT_FLIPS_H

#include "mixed/regression.h"
#include "numeric/projection.h"
#include "select/selection.h"

/* One thread's scratch space. */
typedef struct gsel_flip_workspace {
    gsel_held held;
    float *values;                   /* of the combined source, for every group's rows */
    float (*pivots)[GSEL_MAX_LANES]; /* [q] */
    gsel_score_column *sources;      /* [q] */
} gsel_flip_workspace;

/* `cross` has the columns' cross-products, summed over the groups. Check the arena before use. */
gsel_flip_workspace gsel_flip_workspace_new(const gsel_scored_data *scores, const double *cross,
                                            gsel_arena *arena);

/* One node that is not nominal. It borrows everything. */
typedef struct gsel_flip_node {
    const gsel_selection *selection;
    const gsel_block *block;
    int node;
    gsel_mixed_regression *regressions; /* [q] */
    const float *inflations;            /* [q][responses][responses], or NULL */
    gsel_flip_workspace *work;
} gsel_flip_node;

void gsel_joint_flips(const gsel_flip_node *node);

#endif
