/* A regression whose weights are integrated out under a normal slab. It has a column for each
 * distinct weight: the source's values in the groups that share the weight, and 0 in the others.
 *
 * Column 0 stands for absence: its weight is exactly 0. The columns from `size` on are spare, with
 * no groups, so their weights still follow the slab. Adding, removing and tying are then one
 * operation, the move of some groups from one column to another; see moves.h. */
#ifndef GSEL_GAUSSIAN_REGRESSION_H
#define GSEL_GAUSSIAN_REGRESSION_H

#include "base/arena.h"
#include "base/rng.h"

enum { GSEL_ABSENT_COLUMN, GSEL_FIRST_COLUMN, GSEL_COLUMN_STEP = 8 };

/* Starts zeroed. Its arrays belong to the arena that it last grew in. */
typedef struct gsel_collapsed {
    int size, room;
    double slab_variance;
    double squares;     /* R of (2) */
    double *covariance; /* [room][room]: V of (2) */
    double *variances;  /* its diagonal, but with the slab's for absence */
    double *means;      /* m of (2) */
    double *drawn;      /* see gsel_collapsed_draw */
    uint64_t *groups;
    int64_t *sources;
} gsel_collapsed;

/* Removes every column. `squares` is the response's sum of squares. */
void gsel_collapsed_clear(gsel_collapsed *regression, double squares, double slab_variance);

bool gsel_collapsed_grow(gsel_collapsed *regression, gsel_arena *arena);

/* Call before each move, which needs a spare column. False if the arena fails. */
static inline bool gsel_collapsed_reserve(gsel_collapsed *regression, gsel_arena *arena)
{
    return regression->size < regression->room || gsel_collapsed_grow(regression, arena);
}

/* Fills `drawn` with weights from their posterior, given the residuals' standard deviation. This
 * spoils `covariance`, so the regression must be cleared before its next move. */
void gsel_collapsed_draw(gsel_collapsed *regression, double deviation, gsel_rng *rng);

/* A move in progress, with z the source's values in the block's groups. */
typedef struct gsel_move {
    gsel_collapsed *regression;
    int span; /* the columns that loops run over, which include a spare one */
    int source, from;
    uint64_t block;
    double squares, product; /* s and c of (13) */
    double *projection;      /* u of (13) */
    double *products;        /* Z'z, by column */
} gsel_move;

/* For regressions of up to `most` weights. Check the arena before use. */
static inline gsel_move gsel_move_new(size_t most, gsel_arena *arena)
{
    most += 2 * GSEL_COLUMN_STEP;
    return (gsel_move){.projection = GSEL_NEW(arena, double, most),
                       .products = GSEL_NEW(arena, double, most)};
}

#endif
