/* Each group's rows as standardised scores, which serve data of every type. Equation numbers are
 * those of docs/maths/centrality.md. */
#ifndef GSEL_POSTERIOR_ROWS_H
#define GSEL_POSTERIOR_ROWS_H

#include "fit/method.h"
#include "mixed/scores.h"
#include "numeric/dot.h"
#include "numeric/projection.h"

/* The data's scores, from at most a few thousand rows of each group. */
typedef struct gsel_scored_rows {
    const gsel_job *job;           /* borrowed */
    const gsel_estimate *estimate; /* borrowed */
    size_t *origins;               /* each kept row's place in the job's data */
    double design_effect; /* by which repeated rows inflate every variance; 1 without them */
    gsel_scored_data scores;
} gsel_scored_rows;

/* Check the arena before use. */
gsel_scored_rows gsel_scored_rows_new(const gsel_job *job, const gsel_estimate *estimate,
                                      gsel_arena *arena);

/* One group. The variables' columns come first, and then those of the covariates and, if
 * they are few, of their squares. */
typedef struct gsel_group_rows {
    const gsel_scored_rows *all; /* borrowed */
    const gsel_ranked_node *nodes;
    int group, p, first_covariate, columns;
    size_t rows;
    double total;        /* of the weights: the effective number of rows */
    double *weights;     /* [rows] */
    double *values;      /* [columns][rows], with mean 0 and variance 1 or 0; gaps are imputed */
    double *spreads;     /* [columns]: the standard deviations before that */
    double *correlation; /* [columns][columns] */
    double *precision;   /* its inverse; NULL if the rows are too few */
} gsel_group_rows;

/* Check the arena before use. */
gsel_group_rows gsel_group_rows_new(const gsel_scored_rows *all, int group, gsel_arena *arena);

static inline const gsel_outcome *gsel_rows_outcome(const gsel_group_rows *rows, int variable)
{
    return gsel_scored_outcome(&rows->all->scores, variable, rows->group);
}

static inline double *gsel_rows_column(const gsel_group_rows *rows, int column)
{
    return rows->values + column * rows->rows;
}

/* Arithmetic on arrays over the rows. */
static inline double gsel_rows_dot(const gsel_group_rows *rows, const double *a, const double *b)
{
    return GSEL_DISPATCH(rows->all->job->simd, gsel_dot)(a, b, rows->rows);
}

static inline void gsel_rows_add(const gsel_group_rows *rows, double times, const double *a,
                                 double *to)
{
    GSEL_DISPATCH(rows->all->job->simd, gsel_axpy)(times, a, to, rows->rows);
}

static inline void gsel_rows_multiply(const gsel_group_rows *rows, const double *a, const double *b,
                                      double *product)
{
#pragma omp simd
    for (size_t row = 0; row < rows->rows; row++)
        product[row] = a[row] * b[row];
}

/* Whether the variable has one column, which is not constant in this group. */
static inline bool gsel_rows_has_scale(const gsel_group_rows *rows, int variable)
{
    const gsel_ranked_node *node = &rows->nodes[variable];
    return !node->nominal && rows->spreads[node->first_column] > 0;
}

static inline bool gsel_rows_has_edge(const gsel_group_rows *rows, int a, int b)
{
    size_t edge = rows->group * gsel_pairs(rows->p) + gsel_pair_index(rows->p, a, b);
    return a != b && rows->all->estimate->fields[GSEL_EDGE_SELECTED][edge] > 0;
}

/* With room for any variable's neighbours twice over. Check the arena before use. */
gsel_held gsel_rows_held(const gsel_group_rows *rows, gsel_arena *arena);

/* Lets go of everything else. */
void gsel_rows_hold_covariates(const gsel_group_rows *rows, gsel_held *held);

/* Adds the columns of the variable's selected neighbours, other than `except`. */
void gsel_rows_hold_neighbours(const gsel_group_rows *rows, int variable, int except,
                               gsel_held *held);

#endif
