#include "simulate/gaussian_rows.h"

#include <string.h>

#include "numeric/cholesky.h"

static const double LEAST_EIGENVALUE = 0.01;

static bool factorise_less(const double *matrix, int p, double shift, double *factor)
{
    memcpy(factor, matrix, (size_t)p * p * sizeof *factor);
    for (int a = 0; a < p; a++)
        factor[a * p + a] -= shift;
    return gsel_cholesky(factor, p, p);
}

bool gsel_gaussian_factorise(const double *matrix, int p, double *factor)
{
    return factorise_less(matrix, p, LEAST_EIGENVALUE, factor) &&
           factorise_less(matrix, p, 0, factor);
}

void gsel_gaussian_matrix(const double *weights, int p, bool undirected, double *matrix)
{
    for (int a = 0; a < p; a++) {
        matrix[a * p + a] = 1;
        for (int b = a + 1; b < p; b++, weights++)
            matrix[b * p + a] = undirected ? 0 - *weights : *weights;
    }
}

void gsel_gaussian_draw(const double *factor, int p, bool undirected, gsel_rng *rng, double *row)
{
    for (int a = 0; a < p; a++)
        row[a] = gsel_rng_normal(rng);
    if (undirected)
        gsel_cholesky_backward(factor, p, p, row);
    for (int a = p - 1; !undirected && a >= 0; a--) {
        row[a] *= factor[a * p + a];
        for (int b = 0; b < a; b++)
            row[a] += factor[a * p + b] * row[b];
    }
}
