/* One group's rows of categorical variables, and the strata that a set of variables makes. */
#ifndef GSEL_CATEGORICAL_ROWS_H
#define GSEL_CATEGORICAL_ROWS_H

#include "fit/data.h"

enum { GSEL_MAX_CATEGORICAL_VARIABLES = 64 }; /* a set of them fits one word */

typedef uint64_t gsel_variable_set; /* bit v for variable v */

static inline gsel_variable_set gsel_set_of(int variable)
{
    return (gsel_variable_set)1 << variable;
}

static inline gsel_variable_set gsel_set_of_all(int p)
{
    return UINT64_MAX >> (64 - p);
}

/* The set must not be empty. `for (; set; set &= set - 1)` visits each member as the first. */
static inline int gsel_set_first(gsel_variable_set set)
{
    return __builtin_ctzll(set);
}

typedef struct gsel_coded_rows {
    int p;
    const int *levels; /* [p]; borrowed */
    size_t count;
    uint8_t *codes; /* [p][count]: each below its variable's levels, or equal to them if missing */
    bool has_gaps;
} gsel_coded_rows;

static inline uint8_t *gsel_coded_column(const gsel_coded_rows *rows, int variable)
{
    return rows->codes + variable * rows->count;
}

/* Each of the next three leaves any failure in the arena. */

/* `count` complete rows of zeros, with the variables of `like`. */
gsel_coded_rows gsel_coded_rows_new(const gsel_coded_rows *like, size_t count, gsel_arena *arena);

/* A group's rows, less any with no value at all. A scale's points are taken as categories. */
gsel_coded_rows gsel_coded_rows_of(const gsel_data *data, int group, const int *levels,
                                   gsel_arena *arena);

gsel_coded_rows gsel_coded_rows_pick(const gsel_coded_rows *rows, const int *picked, size_t count,
                                     gsel_arena *arena);

/* A stratum holds the rows that agree on some variables. They are numbered as they first appear. */
typedef struct gsel_row_strata {
    int count;
    int *labels;    /* [rows] */
    int *firsts;    /* [count]: a row of each */
    double *totals; /* [count]: the sum of its rows' weights */
    uint64_t *keys; /* this and the slots are scratch */
    int *slots;
    int slot_bits;
} gsel_row_strata;

/* For up to `rows` rows; check the arena before use. */
gsel_row_strata gsel_row_strata_new(size_t rows, gsel_arena *arena);

/* Here and elsewhere, NULL `weights` count each row once. A gap is a value like any other. */
void gsel_row_strata_find(gsel_row_strata *strata, const gsel_coded_rows *rows,
                          const double *weights, gsel_variable_set variables);

#endif
