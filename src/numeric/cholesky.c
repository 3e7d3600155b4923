#include "numeric/cholesky.h"

#include <lapacke.h>
#include <math.h>
#include <stddef.h>

enum { LAPACK_FROM = 24 }; /* rows */

/* A pivot this far below its diagonal entry is rounding error. */
static const double LEAST_PIVOT = 1e-13;

bool gsel_cholesky(double *matrix, int size, int stride)
{
    for (int i = 0; i < size; i++) {
        double *row = matrix + (size_t)i * stride, pivot = row[i];
        gsel_cholesky_forward(matrix, i, stride, row);
        for (int j = 0; j < i; j++)
            pivot -= row[j] * row[j];
        if (!(pivot > LEAST_PIVOT * fabs(row[i])))
            return false;
        row[i] = sqrt(pivot);
    }
    return true;
}

bool gsel_cholesky_fast(double *matrix, int size, int stride)
{
    if (size < LAPACK_FROM)
        return gsel_cholesky(matrix, size, stride);
    bool definite = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', size, matrix, stride) == 0;
    for (int i = 0; definite && i < size; i++) {
        const double *row = matrix + (size_t)i * stride;
        double diagonal = 0;
#pragma omp simd reduction(+ : diagonal)
        for (int j = 0; j <= i; j++)
            diagonal += row[j] * row[j];
        definite = row[i] * row[i] > LEAST_PIVOT * diagonal;
    }
    return definite;
}

void gsel_cholesky_forward(const double *factor, int size, int stride, double *x)
{
    for (int i = 0; i < size; i++) {
        const double *row = factor + (size_t)i * stride;
        double rest = x[i], scale = 1 / row[i];
        for (int j = 0; j < i; j++)
            rest -= row[j] * x[j];
        x[i] = rest * scale;
    }
}

void gsel_cholesky_backward(const double *factor, int size, int stride, double *x)
{
    for (int i = size - 1; i >= 0; i--) {
        const double *row = factor + (size_t)i * stride;
        double value = x[i] *= 1 / row[i];
        for (int j = 0; j < i; j++)
            x[j] -= row[j] * value;
    }
}

void gsel_cholesky_solve(const double *factor, int size, int stride, double *x)
{
    gsel_cholesky_forward(factor, size, stride, x);
    gsel_cholesky_backward(factor, size, stride, x);
}

void gsel_cholesky_invert(const double *factor, int size, int stride, double *inverse)
{
    for (int i = 0; i < size; i++) {
        /* Entries from the diagonal on need only the trailing block of the factor. */
        double *row = inverse + (size_t)i * stride;
        for (int j = 0; j < size; j++)
            row[j] = j < i ? inverse[(size_t)j * stride + i] : j == i;
        gsel_cholesky_solve(factor + (size_t)i * stride + i, size - i, stride, row + i);
    }
}

double gsel_cholesky_log_det(const double *factor, int size, int stride)
{
    double sum = 0;
    for (int i = 0; i < size; i++)
        sum += log(factor[(size_t)i * stride + i]);
    return 2 * sum;
}
