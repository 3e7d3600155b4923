/* Columns without units, and their correlations. */
#ifndef GSEL_LASSO_STANDARD_H
#define GSEL_LASSO_STANDARD_H

#include "fit/data.h"

/* Dividing by `size` first keeps squares finite whatever the units. */
typedef struct gsel_scaling {
    double size, mean, deviation;
} gsel_scaling;

/* The deviation is 0 for a constant column and NaN if any value is not finite. */
gsel_scaling gsel_scaling_measure(const double *column, size_t n, double divisor);

/* `scaled` may be `values`. */
void gsel_scaling_apply(gsel_scaling by, const double *values, size_t count, double *scaled);

/* To mean 0 and variance 1, with divisor n. A constant column becomes 0. */
void gsel_standardise(double *column, size_t n);

/* The covariates if wanted, then the variables: [columns][n]. NULL if the arena fails. */
double *gsel_standard_columns(const gsel_data *data, bool with_covariates, gsel_arena *arena);

/* Fills [count][count] from standardised columns. The diagonal is 1, for constant columns too. */
void gsel_correlate(const double *columns, int count, size_t n, double *correlation);

/* Copies the lower triangle of a square matrix to the upper. */
void gsel_mirror_lower(double *matrix, int size);

#endif
