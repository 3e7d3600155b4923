/* Gaussian rows whose concentration or covariance matrix has a unit diagonal. */
#ifndef GSEL_SIMULATE_GAUSSIAN_ROWS_H
#define GSEL_SIMULATE_GAUSSIAN_ROWS_H

#include <stdbool.h>

#include "base/rng.h"

/* Matrices are [p][p], of which only the lower triangle is used. Writes the Cholesky factor; false
 * unless the matrix is safely positive definite. */
bool gsel_gaussian_factorise(const double *matrix, int p, double *factor);

/* The lower triangle from one group's weights, which are partial correlations or correlations. */
void gsel_gaussian_matrix(const double *weights, int p, bool undirected, double *matrix);

/* One row of mean 0. */
void gsel_gaussian_draw(const double *factor, int p, bool undirected, gsel_rng *rng, double *row);

#endif
