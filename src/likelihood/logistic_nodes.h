/* The logistic regressions of a few nodes on the others, in each group, as gsel_regressions.
 *
 * With k neighbours the linear predictor takes at most 2^k values, so rows are gathered into that
 * many classes and a candidate enters only through its count of ones in each. With many neighbours
 * every row is its own cell. */
#ifndef GSEL_LIKELIHOOD_LOGISTIC_NODES_H
#define GSEL_LIKELIHOOD_LOGISTIC_NODES_H

#include "likelihood/logistic_memo.h"
#include "select/regressions.h"

/* The intercept is handled as one more source. */
enum { GSEL_INTERCEPT = UINT16_MAX };

typedef struct gsel_neighbour {
    int source;
    float weight;
} gsel_neighbour;

/* One node's values in one group. It borrows the sets. */
typedef struct gsel_response {
    const uint64_t *included, *positive; /* the rows where it was observed, and where it was 1 */
    int rows, positives;
    /* [p]. A change of weight turns about a pivot, so that the intercept need not follow. */
    const float *pivots;
    const int32_t *positive_ones; /* [p]; NULL if the columns change */
} gsel_response;

/* Scratch space of one thread for one node in one group. It owns none of what it points to. */
typedef struct gsel_logistic_node {
    size_t height, words; /* of a column */
    int most_split;       /* neighbours up to which rows are gathered into classes */
    /* The predictor is intercept + sum of weight * (value - centre); NULL centres are zeros. */
    const float *centres;

    /* The node and its state. */
    const uint64_t *columns; /* [p][words] */
    const gsel_response *response;
    gsel_memo *memo;         /* may be NULL */
    const float *inflations; /* [p], as in inflation.h; NULL if nothing is imputed */
    float *intercept;
    gsel_neighbour *neighbours; /* room for p */
    int count;

    /* A cell is a row, or the rows of a class that have a 1 or a 0 in the focused column. */
    bool loaded, by_class; /* cells are made when first needed */
    bool gathered;         /* whether class_rows are made, which a memo may spare */
    size_t classes, cells;
    uint64_t *class_rows;     /* [classes][words] */
    float *fitted, *unfitted; /* probabilities of 1 and of 0 */
    int32_t *class_sizes, *sizes;
    gsel_lanes means, variances; /* of single rows' responses, summed by lane */

    int source, place; /* of the focus; `place` is among the neighbours, or else their count */
} gsel_logistic_node;

/* Check the arena before use. */
gsel_logistic_node gsel_logistic_node_new(int p, size_t height, const float *centres,
                                          gsel_arena *arena);

/* One group's terms in the lanes. A change t of a weight moves the predictor by t * (value -
 * pivot), the log likelihood's linear part by t * statistic, and the intercept by t * drift. */
typedef struct gsel_focus {
    _Alignas(64) gsel_lanes current, pivot, statistic, drift, intercept, rows, ones, inflation;
    gsel_logistic_node *of[GSEL_MAX_LANES];
    const uint64_t *columns[GSEL_MAX_LANES];
    unsigned by_class; /* lanes */
} gsel_focus;

/* The context of the regressions. It starts zeroed. */
typedef struct gsel_logistic_block {
    gsel_focus focus[GSEL_MAX_GROUPS];
    _Alignas(64) float moments[GSEL_MAX_LANES][4];
    int q;
    float intercept_precision;
    float power;            /* on every likelihood: 1 over the design effect */
    gsel_logistic_node *of; /* [nodes][q] */
} gsel_logistic_block;

GSEL_DECLARE_KERNEL(gsel_regressions, gsel_logistic_regressions, (gsel_logistic_block * all));

/* For a block whose regressions these are. */
void gsel_logistic_move_intercepts(const gsel_block *block, int nodes);

/* The predictor in a row where every neighbour is 0. */
static inline double gsel_logistic_node_offset(const gsel_logistic_node *self)
{
    double offset = *self->intercept;
    for (int i = 0; self->centres && i < self->count; i++)
        offset -= self->neighbours[i].weight * self->centres[self->neighbours[i].source];
    return offset;
}

#endif
