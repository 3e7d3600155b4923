#include "lasso/standard.h"

#include <cblas.h>
#include <float.h>

#include "base/numeric.h"

gsel_scaling gsel_scaling_measure(const double *column, size_t n, double divisor)
{
    double size = DBL_MIN, sum = 0, squares = 0;
#pragma omp simd reduction(max : size)
    for (size_t i = 0; i < n; i++)
        size = GSEL_MAX(size, fabs(column[i]));
    /* Measuring from the first value makes a constant column exactly 0. */
    double unit = 1 / size, first = column[0] * unit;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += column[i] * unit - first;
    double mean = first + sum / (double)n;
#pragma omp simd reduction(+ : squares)
    for (size_t i = 0; i < n; i++)
        squares += (column[i] * unit - mean) * (column[i] * unit - mean);
    return (gsel_scaling){size, mean, squares == 0 ? 0 : sqrt(squares / divisor)};
}

void gsel_scaling_apply(gsel_scaling by, const double *values, size_t count, double *scaled)
{
    double unit = 1 / by.size, stretch = by.deviation > 0 ? 1 / by.deviation : 0;
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        scaled[i] = (values[i] * unit - by.mean) * stretch;
}

void gsel_standardise(double *column, size_t n)
{
    gsel_scaling_apply(gsel_scaling_measure(column, n, (double)n), column, n, column);
}

double *gsel_standard_columns(const gsel_data *data, bool with_covariates, gsel_arena *arena)
{
    size_t n = data->shape.n, first = with_covariates ? data->shape.covariates : 0;
    size_t count = first + data->shape.p;
    double *columns = GSEL_NEW(arena, double, count *n);
    for (size_t j = 0; columns && j < count; j++) {
        const double *given = j < first ? data->covariates + j * n : data->values + (j - first) * n;
        gsel_scaling_apply(gsel_scaling_measure(given, n, (double)n), given, n, columns + j * n);
    }
    return columns;
}

void gsel_correlate(const double *columns, int count, size_t n, double *correlation)
{
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, count, (int)n, 1 / (double)n, columns,
                (int)n, 0, correlation, count);
    gsel_mirror_lower(correlation, count);
    for (size_t j = 0; j < (size_t)count; j++)
        correlation[j * count + j] = 1;
}

void gsel_mirror_lower(double *matrix, int size)
{
    for (size_t i = 0; i < (size_t)size; i++)
        for (size_t j = 0; j < i; j++)
            matrix[j * size + i] = matrix[i * size + j];
}
