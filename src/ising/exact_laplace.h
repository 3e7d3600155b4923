/* Laplace's approximation to the evidence of one Ising graph, under the Diaconis-Ylvisaker prior
 * of `prior_count` imaginary rows in which the variables are independent. */
#ifndef GSEL_ISING_EXACT_LAPLACE_H
#define GSEL_ISING_EXACT_LAPLACE_H

#include "ising/exact_junction.h"
#include "likelihood/packed.h"

typedef double gsel_exact_matrix[GSEL_EXACT_MAX_P][GSEL_EXACT_MAX_P];

/* All that is needed of one group's data. Counts include the prior's. */
typedef struct gsel_exact_table {
    double total, prior_count;
    double prior_means[GSEL_EXACT_MAX_P]; /* the share of the imaginary rows that are 1 */
    gsel_exact_matrix ones;     /* rows in which both variables are 1; the diagonal is for one */
    gsel_exact_matrix evidence; /* log scale: of a lone vertex, and what a lone edge adds to that */
    /* The mode for a lone vertex or edge, and what edge [a][b] adds to the main effect of a. */
    gsel_exact_matrix mode, shift;
} gsel_exact_table;

void gsel_exact_table_fill(gsel_exact_table *table, const gsel_packed *columns, int group,
                           double prior_count);

typedef enum gsel_laplace_outcome {
    GSEL_LAPLACE_OK,
    GSEL_LAPLACE_TOO_WIDE,
    GSEL_LAPLACE_NO_MODE,
} gsel_laplace_outcome;

/* Scratch space for one thread. After a fit, the junction's covariance is its Cholesky factor. */
typedef struct gsel_laplace {
    gsel_simd simd;
    gsel_junction junction;
    double mode[GSEL_EXACT_MAX_FEATURES];
    double gain; /* the log evidence, less that of the same vertices with no edges */
} gsel_laplace;

/* Fits the subgraph on `vertices`. The result does not depend on earlier fits. */
gsel_laplace_outcome gsel_laplace_fit(gsel_laplace *fit, const gsel_exact_table *table,
                                      const gsel_exact_graph *graph, uint32_t vertices);

#endif
