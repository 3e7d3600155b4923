/* Missing binary values, redrawn every sweep from their node's regression on the rest of the row.
 * They serve only as covariates: a node's own regression leaves out the rows where it is missing.
 */
#ifndef GSEL_ISING_IMPUTE_H
#define GSEL_ISING_IMPUTE_H

#include "base/rng.h"
#include "ising/columns.h"
#include "ising/conditional.h"

/* Whether a column has so few answers that its gaps take its commoner value instead. */
bool gsel_impute_gives_up(const gsel_columns *columns, int group, int node);

/* Redraws one column of `filled`, a chain's copy of columns->ones. `offset` is the predictor where
 * every neighbour is 0. */
void gsel_impute_column(const gsel_columns *columns, int group, int node, double offset,
                        const gsel_neighbour *neighbours, int count, uint64_t *filled,
                        gsel_rng *rng);

#endif
