/* Missing binary values, redrawn every sweep from their node's regression on the rest of the row.
 * They serve only as covariates: a node's own regression leaves out the rows where it is missing.
 */
#ifndef GSEL_LIKELIHOOD_LOGISTIC_IMPUTE_H
#define GSEL_LIKELIHOOD_LOGISTIC_IMPUTE_H

#include "base/rng.h"
#include "likelihood/logistic_nodes.h"
#include "likelihood/packed.h"

/* (20) of docs/maths/node-conditional.md: redraws one column of `filled`, a chain's copy of
 * columns->ones. `offset` is the predictor where every neighbour is 0. */
GSEL_DECLARE_KERNEL(void, gsel_impute_column,
                    (const gsel_packed *columns, int group, int node, double offset,
                     const gsel_neighbour *neighbours, int count, uint64_t *filled, gsel_rng *rng));

/* Adds a node's part to inflations[p][p], as in inflation.h. */
void gsel_impute_add_inflations(const gsel_packed *columns, int group, int node,
                                const gsel_neighbour *neighbours, int count, float *inflations);

#endif
