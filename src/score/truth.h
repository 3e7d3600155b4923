/* What generated a data set. */
#ifndef GSEL_SCORE_TRUTH_H
#define GSEL_SCORE_TRUTH_H

#include "graph/graph.h"

/* Parts that the model lacks are NULL. */
typedef struct gsel_truth {
    gsel_graph graph;
    double *weights;     /* [q][pairs], on the scale of GSEL_EDGE_ESTIMATE */
    uint8_t *vertices;   /* [p]: depends on the group */
    uint8_t *predictors; /* [covariates] */
    gsel_arena arena;
} gsel_truth;

static inline void gsel_truth_free(gsel_truth *truth)
{
    gsel_arena_free(&truth->arena);
    *truth = (gsel_truth){0};
}

#endif
