/* The logistic regressions of a few nodes on the others, in each group, as gsel_regressions.
 *
 * With k neighbours the linear predictor takes at most 2^k values, so rows are gathered into that
 * many classes and a candidate enters only through its count of ones in each. With many neighbours
 * the rows are taken one by one. */
#ifndef GSEL_LIKELIHOOD_LOGISTIC_NODES_H
#define GSEL_LIKELIHOOD_LOGISTIC_NODES_H

#include "likelihood/logistic_memo.h"
#include "likelihood/packed.h"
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
    const gsel_source_summary *sources; /* of the p variables, `stride` apart */
    size_t stride;
    bool fixed_columns; /* if not, the sources' counts do not apply */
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

    /* What follows is made when it is first needed. */
    bool loaded, by_class;
    float offset; /* as gsel_logistic_node_offset */

    bool gathered; /* whether class_rows are made, which a memo may spare */
    int class_count;
    gsel_class *classes;
    uint64_t *class_rows; /* [class_count][words] */

    size_t padded_rows;
    float *fitted, *unfitted;    /* each row's probabilities of 1 and of 0 */
    gsel_lanes means, variances; /* of the rows' responses, summed by lane */

    int source, place; /* of the focus; `place` is among the neighbours, or else their count */
} gsel_logistic_node;

/* The class of one number in every lane: its probabilities of 1 and of 0, and how many of its rows
 * have a 1 and a 0 in the focused column. */
typedef struct gsel_fitted_class {
    gsel_lanes fitted, unfitted, ones, zeros;
} gsel_fitted_class;

/* One group's terms in the lanes. A change t of a weight moves the predictor by t * (value -
 * pivot), the log likelihood's linear part by t * statistic, and the intercept by t * drift. */
typedef struct gsel_focus {
    _Alignas(64) gsel_lanes current, pivot, statistic, drift, intercept, rows, ones, inflation;
    gsel_logistic_node *of[GSEL_MAX_LANES];
    const uint64_t *columns[GSEL_MAX_LANES];
    unsigned by_class; /* lanes */
    int class_count;
    gsel_fitted_class *classes; /* those that have rows in some lane */
} gsel_focus;

/* Where the lanes' classes are set side by side. The counts are zero between uses. */
typedef struct gsel_class_tally {
    gsel_lanes offset, weights[GSEL_MOST_SPLIT];
    int32_t focused_bit[GSEL_MAX_LANES]; /* in a class's number; 0 for the intercept */
    struct {
        int32_t rows[GSEL_MAX_LANES], ones[GSEL_MAX_LANES];
    } classes[1 << GSEL_MOST_SPLIT];
} gsel_class_tally;

/* The context of the regressions. */
typedef struct gsel_logistic_block {
    gsel_focus focus[GSEL_MAX_GROUPS];
    _Alignas(64) gsel_class_tally tally;
    float moments[GSEL_MAX_LANES][4];
    int q, lanes;
    float intercept_precision;
    float power;            /* on every likelihood: 1 over the design effect */
    gsel_logistic_node *of; /* [nodes][q] */
} gsel_logistic_block;

/* Of one group. `centres` is as in gsel_logistic_node. */
typedef struct gsel_logistic_shape {
    int p;
    size_t height;
    const float *centres;
} gsel_logistic_shape;

/* Gives a zeroed block, whose q and `of` are set, the room for one group's regressions. Check the
 * arena before use. */
void gsel_logistic_block_add_group(gsel_logistic_block *block, int group, int nodes,
                                   gsel_logistic_shape shape, gsel_arena *arena);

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
