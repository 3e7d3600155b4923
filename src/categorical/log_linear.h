/* Maximum likelihood for one piece of an undirected graph, by Newton's method on its log-linear
 * parameters: (6) of docs/maths/categorical.md. */
#ifndef GSEL_CATEGORICAL_LOG_LINEAR_H
#define GSEL_CATEGORICAL_LOG_LINEAR_H

#include "categorical/plan.h"

typedef enum gsel_search {
    GSEL_FRESH_SEARCH,
    GSEL_RESUMED_SEARCH, /* starts from the last fit */
    GSEL_ROUGH_SEARCH,   /* may stop a little short, which a resampled statistic can afford */
} gsel_search;

typedef struct gsel_log_linear gsel_log_linear;

/* Borrows the piece. Check the arena before use. */
gsel_log_linear *gsel_log_linear_new(const gsel_pieces *graph, const gsel_piece *piece,
                                     gsel_arena *arena);

/* Fills probabilities[cells] from counts[cells], which sum to `total`. Returns whether it
 * converged. */
bool gsel_log_linear_fit(gsel_log_linear *self, const double *counts, double total,
                         gsel_search search, double *probabilities);

#endif
