#include "lasso/standard.h"

#include <cblas.h>
#include <string.h>

#include "base/numeric.h"

void gsel_standardise(double *column, size_t n)
{
    /* Measuring from the first value makes a constant exactly 0, and dividing by the range keeps
     * the squares from overflowing or underflowing. */
    double origin = column[0] / 2, range = 0, mean = 0, squares = 0;
    for (size_t i = 0; i < n; i++) {
        column[i] = column[i] / 2 - origin;
        range = GSEL_MAX(range, fabs(column[i]));
    }
    if (range == 0)
        return;
    for (size_t i = 0; i < n; i++)
        mean += column[i] /= range;
    mean /= (double)n;
    for (size_t i = 0; i < n; i++)
        squares += (column[i] - mean) * (column[i] - mean);
    double scale = sqrt((double)n / squares);
    for (size_t i = 0; i < n; i++)
        column[i] = (column[i] - mean) * scale;
}

double *gsel_standard_columns(const gsel_data *data, bool with_covariates, gsel_arena *arena)
{
    size_t n = data->shape.n, first = with_covariates ? data->shape.covariates : 0;
    size_t count = first + data->shape.p;
    double *columns = GSEL_NEW(arena, double, count *n);
    for (size_t j = 0; columns && j < count; j++) {
        const double *given = j < first ? data->covariates + j * n : data->values + (j - first) * n;
        memcpy(columns + j * n, given, n * sizeof *columns);
        gsel_standardise(columns + j * n, n);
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
