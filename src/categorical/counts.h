/* The observed and fitted counts of the table of all variables, for the estimate. */
#ifndef GSEL_CATEGORICAL_COUNTS_H
#define GSEL_CATEGORICAL_COUNTS_H

#include "categorical/model.h"
#include "fit/estimate.h"

/* Adds the estimate's two fields. Refuses tables that are too large to list. */
gsel_status gsel_counts_add(const int *levels, gsel_estimate *estimate, gsel_error *err);

/* Fills one group's part, for a model that was fitted to these complete rows with these weights.
 * Leaves any failure in the arena. */
void gsel_counts_fill(const gsel_table_model *model, const gsel_coded_rows *rows,
                      const double *weights, int group, gsel_estimate *estimate, gsel_arena *arena);

#endif
