/* One node's regression in one group, and its likelihood along a line. The likelihood includes the
 * prior on the intercepts. Equation numbers are those of docs/maths/mixed.md. */
#ifndef GSEL_MIXED_REGRESSION_H
#define GSEL_MIXED_REGRESSION_H

#include "base/layout.h"
#include "mixed/rows.h"

/* The model: the prior of (2) on an intercept, and on a covariate's effect. */
#define GSEL_INTERCEPT_PRECISION (1 / 25.0)
#define GSEL_EFFECT_PRECISION 1.0

typedef struct gsel_coefficients {
    float *intercepts;
    float *weights; /* [the node's columns][all columns] */
} gsel_coefficients;

gsel_coefficients gsel_coefficients_place(const gsel_outcome *outcome, int columns,
                                          gsel_layout *layout);
void gsel_coefficients_copy(const gsel_outcome *outcome, int columns, gsel_coefficients from,
                            gsel_coefficients to);

/* What the pilot fit fixes for a regression. None of it changes the target. */
typedef struct gsel_guide {
    gsel_coefficients fitted;
    /* For each weight: */
    float *statistics; /* the sum of the responses times the source, where that is observed */
    float *pivots;     /* [levels] each */
    float *spreads;    /* its standard error with the rest held; for covariates only */
    /* [levels - 1][levels]: moves of the intercepts, about uncorrelated and of one standard error.
     */
    float *intercept_moves;
} gsel_guide;

/* One thread's scratch space, for any regression. */
typedef struct gsel_workspace {
    const gsel_row_kernels *kernels;
    int columns;
    float power; /* as in gsel_scored_data */
    gsel_predictors predictors;
    gsel_coefficients coefficients;
    float *cells;
} gsel_workspace;

/* Check the arena before use. */
gsel_workspace gsel_workspace_new(const gsel_scored_data *scores, gsel_simd simd,
                                  gsel_arena *arena);

static inline size_t gsel_outcome_cells(const gsel_outcome *outcome)
{
    return outcome->height * GSEL_MAX(outcome->levels, 1);
}

/* It borrows everything. */
typedef struct gsel_mixed_regression {
    const gsel_outcome *outcome;
    const gsel_guide *guide;
    const gsel_score_column *sources; /* the group's columns */
    gsel_workspace *work;
    gsel_coefficients coefficients;
    float *cells; /* which are filled when first needed */
    bool loaded;
} gsel_mixed_regression;

/* Whether the rows say anything about the coefficients. */
static inline bool gsel_outcome_varies(const gsel_outcome *outcome)
{
    return outcome->total > 0 && (!outcome->discrete || outcome->levels > 1);
}

/* Fills work->predictors. */
const gsel_predictors *gsel_mixed_list(const gsel_mixed_regression *regression);
void gsel_mixed_load(gsel_mixed_regression *regression);

/* A line through the present coefficients. A step t along it adds to the log likelihood
 * t * linear - t^2 * quadratic / 2, less the growth of a discrete regression (10). A line is good
 * until the regression moves. */
typedef struct gsel_line {
    gsel_mixed_regression *regression;
    float *weight; /* that the step adds to, if there is just one */
    gsel_direction direction;
    double linear, quadratic;
    /* Once the line is expanded, steps whose sixth power is under the limit need no pass over the
     * rows. */
    gsel_growth_series series;
    float series_limit;
} gsel_line;

/* For the weight of column `source` in the node's column `part`. */
gsel_line gsel_line_of_weight(gsel_mixed_regression *regression, int part, int source);

/* For several weights of a node that has one column: a step t adds t * shares[i] to that of
 * columns[i]. The line keeps its source in `combined`, whose values must have room, and its pivots
 * in pivots[levels]. It serves only steps that it reaches, and the caller moves the weights. */
gsel_line gsel_line_of_weights(gsel_mixed_regression *regression, const int *columns,
                               const float *shares, int count, gsel_score_column *combined,
                               float *pivots);

static inline bool gsel_line_reaches(const gsel_line *line, float t)
{
    return fabsf(t) * line->direction.reach < GSEL_LONGEST_REACH;
}

/* For a discrete regression's intercepts, which a step of 1 lowers by move[levels]. */
gsel_line gsel_line_of_intercepts(gsel_mixed_regression *regression, const float *move);

/* Worth its pass over the rows if several short steps are to be tried. */
void gsel_line_expand(gsel_line *line);

/* The first derivative of the log likelihood after a step, and minus the second and third. */
typedef struct gsel_line_slopes {
    float gradient, curvature, skew;
} gsel_line_slopes;

gsel_line_slopes gsel_line_slopes_at(const gsel_line *line, float t);
float gsel_line_log_ratio(const gsel_line *line, float t);

/* A weight is set to `weight`, which the step t has led to but for rounding. */
void gsel_line_move(const gsel_line *line, float t, float weight);

#endif
