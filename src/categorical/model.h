/* The fit of one group's graph to complete rows, piece by piece: (5) of docs/maths/categorical.md.
 */
#ifndef GSEL_CATEGORICAL_MODEL_H
#define GSEL_CATEGORICAL_MODEL_H

#include "categorical/log_linear.h"
#include "categorical/log_mean_linear.h"
#include "categorical/proportional.h"

typedef struct gsel_piece_fit {
    double *counts, *probabilities; /* [cells] */
    double *log_conditional;        /* [cells]: of its own variables, given its separator */
    gsel_proportional proportional; /* the solvers that the piece's plan needs */
    gsel_log_linear *log_linear;
    gsel_log_mean_linear *log_mean_linear;
} gsel_piece_fit;

typedef struct gsel_table_model {
    const gsel_pieces *graph; /* borrowed; NULL for the saturated model */
    gsel_piece_fit *fits;     /* by piece */
    bool converged;           /* the last fit */
    int *cells;               /* [rows], scratch */
    gsel_row_strata strata;   /* the saturated model's */
} gsel_table_model;

/* For up to `rows` rows. Check the arena before use. */
gsel_table_model gsel_table_model_new(const gsel_pieces *graph, size_t rows, gsel_arena *arena);

/* Returns the maximum of the log likelihood (1). */
double gsel_table_model_fit(gsel_table_model *model, const gsel_coded_rows *rows,
                            const double *weights, gsel_search search);

/* Fills logs[rows] with each row's fitted log probability. Not for the saturated model. */
void gsel_table_model_predict(gsel_table_model *model, const gsel_coded_rows *rows, double *logs);

/* Roughly the CPU time of one fit to a sparse table. It depends on nothing but the arguments. */
double gsel_table_model_seconds(const gsel_pieces *graph, int p, size_t rows);

#endif
