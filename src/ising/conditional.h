/* The logistic regression of one node on the others in one group, as gsel_regressions.
 *
 * With k neighbours the linear predictor takes at most 2^k values, so rows are gathered into that
 * many classes and a candidate enters only through its count of ones in each. With many neighbours
 * every row is its own cell. */
#ifndef GSEL_ISING_CONDITIONAL_H
#define GSEL_ISING_CONDITIONAL_H

#include "base/simd.h"
#include "mcmc/visit.h"

/* The intercept is handled as one more slot. */
enum { GSEL_INTERCEPT_SLOT = -1 };

typedef struct gsel_neighbour {
    int slot;
    float weight;
} gsel_neighbour;

/* Scratch space of one thread for one group. It owns none of what it points to. */
typedef struct gsel_conditional {
    size_t height, words; /* of a column */
    int most_split;       /* neighbours up to which rows are gathered into classes */
    /* The predictor is intercept + sum of weight * (value - centre); NULL centres are zeros. */
    const float *centres;
    double intercept_precision;

    /* The node and its state; gsel_conditionals_list sets the last three. */
    const uint64_t *columns;  /* [p][words] */
    const uint64_t *included; /* the rows where the node was observed */
    const uint64_t *positive; /* and those where it was 1 */
    float *intercept;
    gsel_neighbour *neighbours; /* room for p */
    int count;

    /* Cells: fitted probabilities of 1 and of 0, rows, and rows with a 1 in the focused column. */
    bool loaded, by_class; /* cells are made when first needed */
    size_t classes, cells;
    uint64_t *class_rows; /* [classes / 4][words][4] */
    float *fitted, *unfitted, *sizes, *ones;
    double rows, positives, pivot_per_one, pivot_per_positive_one;

    /* The focus. A change t of its weight moves the predictor by t * (value - pivot). */
    int slot;
    double current, pivot, statistic, intercept_drift;
} gsel_conditional;

/* Check the arena before use. */
gsel_conditional gsel_conditional_new(int p, size_t height, double intercept_variance,
                                      const float *centres, gsel_arena *arena);

/* Sets every group's intercept and neighbours from a node's [q] intercepts and its first slot. */
void gsel_conditionals_list(gsel_conditional *groups, int p, int q, gsel_slot slots,
                            float *intercepts);

/* `regressions` comes from gsel_conditional_regressions. */
void gsel_conditionals_move_intercepts(const gsel_regressions *regressions, int q, bool warming,
                                       gsel_rng *rng);

static inline double gsel_conditional_centre(const gsel_conditional *self, int slot)
{
    return self->centres ? self->centres[slot] : 0;
}

/* The predictor in a row where every neighbour is 0. */
static inline double gsel_conditional_offset(const gsel_conditional *self)
{
    double offset = *self->intercept;
    for (int i = 0; i < self->count; i++)
        offset -=
            self->neighbours[i].weight * gsel_conditional_centre(self, self->neighbours[i].slot);
    return offset;
}

/* `groups` has one conditional for each group. */
GSEL_DECLARE_KERNEL(gsel_regressions, gsel_conditional_regressions, (gsel_conditional * groups));

#endif
