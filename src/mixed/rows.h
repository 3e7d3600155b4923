/* Sums over a regression's rows, which are nearly all of the mixed model's work. Equation numbers
 * are those of docs/maths/mixed.md.
 *
 * A discrete regression keeps each row's probabilities, in `cells`: for each vector of rows, one
 * vector per level. A row that does not count is sure of the first level, and so adds nothing to
 * any sum. A continuous regression keeps each row's linear predictor. */
#ifndef GSEL_MIXED_ROWS_H
#define GSEL_MIXED_ROWS_H

#include "mixed/scores.h"

/* A continuous regression's two "intercepts". A discrete one has each level's less the first's. */
enum { GSEL_ALPHA, GSEL_KAPPA, GSEL_CONTINUOUS_INTERCEPTS };

/* The nonzero weights of a regression. Those of its column f end at ends[f]. */
typedef struct gsel_predictors {
    int ends[GSEL_MOST_LEVELS];
    int *columns;
    const float **values;
    float *weights;
} gsel_predictors;

/* (9): a step t along it adds t (steps[k] x - pivots[k]) to level k's log odds, where x is the
 * source's score. Both are 0 for the first level. */
typedef struct gsel_direction {
    const gsel_score_column *source;
    const float *steps, *pivots;
    float reach; /* the most that a step of 1 adds, in size */
} gsel_direction;

/* Of what a step of 1 adds, summed over rows. */
typedef struct gsel_cumulants {
    float mean, variance, third;
} gsel_cumulants;

/* The same to a higher order, at the present probabilities: the Taylor series of the growth. */
enum { GSEL_SERIES_ORDER = 5 };
typedef struct gsel_growth_series {
    float cumulants[GSEL_SERIES_ORDER];
    float fourth_moment; /* about the mean */
} gsel_growth_series;

typedef struct gsel_row_kernels {
    /* Fills the cells. If asked, returns the sum of the logs of the rows' normalisers. */
    double (*load)(const gsel_outcome *outcome, const float *intercepts,
                   const gsel_predictors *predictors, bool wants_sum, float *cells);

    /* For discrete regressions, and steps that keep t * reach under GSEL_LONGEST_REACH. */
    float (*growth)(const gsel_outcome *outcome, const float *cells,
                    const gsel_direction *direction, float t); /* of that sum (10) */
    gsel_cumulants (*cumulants)(const gsel_outcome *outcome, const float *cells,
                                const gsel_direction *direction, float t);
    gsel_growth_series (*series)(const gsel_outcome *outcome, const float *cells,
                                 const gsel_direction *direction);
    void (*step)(const gsel_outcome *outcome, float *cells, const gsel_direction *direction,
                 float t);
    /* The covariance of what the direction adds with each level's indicator, summed over rows. */
    void (*level_covariances)(const gsel_outcome *outcome, const float *cells,
                              const gsel_direction *direction, double *covariances);

    /* For one of the node's columns: the square of each row's weighted residual, and its weight
     * times the variance that the model gives it. */
    void (*residuals)(const gsel_outcome *outcome, const float *cells, const float *intercepts,
                      int part, float *squares, float *variances);

    float (*product)(const float *a, const float *b, const float *c, size_t height); /* summed */
    void (*combine)(const gsel_predictors *predictors, float offset, float *sums, size_t height);
    void (*add)(float scale, const float *x, float *y, size_t height);
} gsel_row_kernels;

enum { GSEL_LONGEST_REACH = 30 };

extern const gsel_row_kernels gsel_rows_generic, gsel_rows_avx2, gsel_rows_avx512;

#endif
