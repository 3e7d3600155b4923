/* Maximum likelihood from rows with missing values, by the EM algorithm: (9) of
 * docs/maths/categorical.md. */
#ifndef GSEL_CATEGORICAL_INCOMPLETE_H
#define GSEL_CATEGORICAL_INCOMPLETE_H

#include "base/rng.h"
#include "categorical/model.h"
#include "fit/method.h"

/* A pattern is a distinct row, gaps and all. Its completions are the ways to fill those gaps. */
typedef struct gsel_completions {
    gsel_row_strata patterns;
    size_t *starts;        /* [patterns + 1]: where each one's completions start */
    int *cell_of;          /* by completion: its place among the cells */
    gsel_coded_rows cells; /* the distinct completions */
    double *expected;      /* [cells]: the expected counts under the last fit */
    double *chances;       /* by completion: given its pattern, under the last fit */
} gsel_completions;

/* Refuses rows with too many completions. */
gsel_status gsel_completions_init(gsel_completions *self, const gsel_coded_rows *rows,
                                  gsel_arena *arena, gsel_error *err);

/* Fits a model that has room for the cells, and sets its `converged`. */
gsel_status gsel_completions_fit(gsel_completions *self, gsel_table_model *model,
                                 const gsel_job *job, double *log_likelihood, gsel_error *err);

/* Fills `filled`, which has as many rows as the original, with a draw under the last fit. */
void gsel_completions_draw(const gsel_completions *self, gsel_rng *rng, gsel_coded_rows *filled);

#endif
