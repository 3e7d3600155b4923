/* The weights of a fitted graph's edges: (14) of docs/maths/categorical.md. */
#ifndef GSEL_CATEGORICAL_WEIGHTS_H
#define GSEL_CATEGORICAL_WEIGHTS_H

#include "categorical/model.h"

/* Fills the edges' places in weights[pairs], for a model that was fitted to these complete rows
 * with these counts. Leaves any failure in the arena. */
void gsel_table_weights(const gsel_table_model *model, const gsel_coded_rows *rows,
                        const double *counts, const gsel_variable *variables, double *weights,
                        gsel_arena *arena);

#endif
