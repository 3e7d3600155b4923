/* Maximum likelihood for one connected bi-directed graph, by an interior point method on the
 * moments of its connected sets: (7) and (8) of docs/maths/categorical.md. */
#ifndef GSEL_CATEGORICAL_LOG_MEAN_LINEAR_H
#define GSEL_CATEGORICAL_LOG_MEAN_LINEAR_H

#include "categorical/log_linear.h"

typedef struct gsel_log_mean_linear gsel_log_mean_linear;

/* Both are as in log_linear.h. The maximum that the fit reaches may be a local one. */
gsel_log_mean_linear *gsel_log_mean_linear_new(const gsel_pieces *graph, const gsel_piece *piece,
                                               gsel_arena *arena);
bool gsel_log_mean_linear_fit(gsel_log_mean_linear *self, const double *counts, double total,
                              gsel_search search, double *probabilities);

#endif
