/* Columns that others determine up to rounding: a score beside its items, or parts of a constant
 * sum. Two searches propose relations, and one test decides on each. */
#ifndef GSEL_DATASET_RELATION_H
#define GSEL_DATASET_RELATION_H

#include "base/arena.h"

/* Rows enough to find a relation; more would only take longer. */
enum { GSEL_RELATION_ROWS = 512, GSEL_NO_SCORE = -1 };

typedef struct gsel_sampled_column {
    double *values; /* NaN if missing */
    double low, high, median, mean, spread;
    double rounding; /* half a unit in the last place written */
    int gaps;
    bool is_explained; /* by a relation already found, so that no other may use it */
} gsel_sampled_column;

/* score = a + b * (sum of weight * item), or without a score, sum of items = a. */
typedef struct gsel_relation {
    int score;
    int count;
    const int *items;      /* in rising order */
    const double *weights; /* NULL for all 1; -1 for a reversed item */
    bool is_weighted;      /* the weights are not just 1 and -1 */
    double log_chance;     /* if negative, the items are never 1 together, which is so likely */
    double offset, scale;  /* a and b, once it is known to hold */
} gsel_relation;

typedef struct gsel_relation_search {
    gsel_sampled_column *columns;
    int count, rows;
    void (*report)(const gsel_relation *relation, void *context);
    void *context;
    int found;
} gsel_relation_search;

/* Fills in what follows from the values. A constant column counts as explained. */
void gsel_sampled_column_describe(gsel_sampled_column *column, int rows);

static inline bool gsel_sampled_column_is_binary(const gsel_sampled_column *column)
{
    return column->rounding == 0.5 && column->high - column->low == 1;
}

/* Whether the relation holds in too many rows for chance. Fills in its offset and scale. */
bool gsel_relation_holds(const gsel_relation_search *search, gsel_relation *relation);

/* If it holds, reports it and returns true. */
bool gsel_relation_try(gsel_relation_search *search, gsel_relation relation);

/* Lists the columns not yet explained, and returns their number. */
int gsel_relation_open_columns(const gsel_relation_search *search, int *columns);

/* Proposes sums and means of adjacent columns, which need few rows. Check the arena after. */
void gsel_relation_search_runs(gsel_relation_search *search, gsel_arena *arena);

/* Proposes adjacent binary columns that are never 1 together. Check the arena after. */
void gsel_relation_search_dummies(gsel_relation_search *search, gsel_arena *arena);

/* Proposes any items and weights, which needs more rows than columns. Check the arena after. */
void gsel_relation_search_regressions(gsel_relation_search *search, gsel_arena *arena);

#endif
