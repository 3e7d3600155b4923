/* One group's binary columns, packed so that a vector of rows is read with one mask. */
#ifndef GSEL_LASSO_PACKED_ROWS_H
#define GSEL_LASSO_PACKED_ROWS_H

#include "base/simd.h"
#include "fit/data.h"

/* A tile holds GSEL_MAX_LANES words per column; bit t of word l is row t * GSEL_MAX_LANES + l. */
enum { GSEL_TILE_ROWS = 32 * GSEL_MAX_LANES };

typedef struct gsel_packed_rows {
    int p;
    size_t n;
    size_t rows;    /* stored: equal rows may be merged, and the count is padded to whole vectors */
    float *weights; /* [rows]: how many of the n rows each stands for */
    uint32_t *bits; /* [tile][p][GSEL_MAX_LANES] */
    /* [p]. A column is flipped if most of it is 1, which keeps sums in floats well conditioned. */
    bool *flipped;
    double *mean, *scale; /* after flipping; 1 / standard deviation, or 0 if constant */
} gsel_packed_rows;

/* Check the arena before use. */
gsel_packed_rows gsel_pack_rows(const gsel_data *data, int group, gsel_arena *arena);

/* sums[k] is the sum of `values` over the rows where columns[k] is 1. */
GSEL_DECLARE_KERNEL(void, gsel_packed_rows_sum,
                    (const gsel_packed_rows *packed, const float *values, const int *columns,
                     int count, double *sums));

/* Copies `values` where the column is 1, and writes 0 elsewhere. */
GSEL_DECLARE_KERNEL(void, gsel_packed_rows_mask,
                    (const gsel_packed_rows *packed, const float *values, int column,
                     float *masked));

typedef struct gsel_logit {
    int response, count;
    int *columns;
    float *slopes;
    double intercept;

    float *residuals, *curvatures; /* [rows], weighted: y - P and P (1 - P) */
    double residual, curvature;    /* their sums */
    double deviance;
} gsel_logit;

/* Fills the second half of `logit` from the first. */
GSEL_DECLARE_KERNEL(void, gsel_packed_rows_evaluate,
                    (const gsel_packed_rows *packed, gsel_logit *logit));

#endif
