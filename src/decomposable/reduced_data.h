/* The data as the samplers use them: centred, of variance 1, and in no more rows than columns. */
#ifndef GSEL_DECOMPOSABLE_REDUCED_DATA_H
#define GSEL_DECOMPOSABLE_REDUCED_DATA_H

#include "fit/data.h"
#include "numeric/dot.h"

typedef struct gsel_reduced_data {
    int predictors, responses, width; /* predictors come first */
    size_t n;
    int rows;
    double *values;             /* [width][rows], with the inner products of the n scaled rows */
    double *response_products;  /* [responses][width] */
    double *predictor_products; /* [predictors][predictors], or NULL if that is too large */
    bool *constant;             /* [width]: such a column is all zeros and takes no part */
    int varying_predictors, varying_responses;
    double mean_log_variance; /* of the varying responses, in their own units */
    double negligible;        /* a residual sum of squares below this counts as zero */
    gsel_simd simd;
} gsel_reduced_data;

/* Refuses values that are not finite, and a response that other columns determine. */
gsel_status gsel_reduced_init(gsel_reduced_data *columns, const gsel_data *data, gsel_simd simd,
                              gsel_arena *arena, gsel_error *err);

/* What gsel_reduced_init allocates. */
double gsel_reduced_bytes(const gsel_shape *shape);

static inline const double *gsel_reduced_column(const gsel_reduced_data *columns, int column)
{
    return columns->values + (size_t)column * columns->rows;
}

static inline bool gsel_response_is_constant(const gsel_reduced_data *columns, int response)
{
    return columns->constant[columns->predictors + response];
}

static inline double gsel_reduced_dot(const gsel_reduced_data *columns, const double *x,
                                      const double *y)
{
    return GSEL_DISPATCH(columns->simd, gsel_dot)(x, y, columns->rows);
}

/* y += scale * x, for vectors of `rows` entries. */
static inline void gsel_reduced_add(const gsel_reduced_data *columns, double scale, const double *x,
                                    double *y)
{
    GSEL_DISPATCH(columns->simd, gsel_axpy)(scale, x, y, columns->rows);
}

/* The inner product of `vector`, which has `rows` entries, with every predictor. */
void gsel_reduced_project(const gsel_reduced_data *columns, const double *vector, double *products);

/* The [responses][rows] residuals of least squares on at most `most` predictors whose probability
 * is over a half. That is by [predictors], or by [predictors][responses] if each has its `own`.
 * Raises `rank` to the most that any response used. NULL if the arena fails. */
double *gsel_reduced_residuals(const gsel_reduced_data *columns, const double *probability,
                               bool own, int most, int *rank, gsel_arena *arena);

#endif
