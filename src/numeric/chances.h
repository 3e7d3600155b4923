/* The chances of a discrete variable's levels, when level l has a chance in proportion to
 * exp(intercept_l + score_l * predictor). */
#ifndef GSEL_NUMERIC_CHANCES_H
#define GSEL_NUMERIC_CHANCES_H

#include <stddef.h>

#include "base/simd.h"

enum { GSEL_MOST_MODEL_LEVELS = 100 };

typedef struct gsel_level_model {
    int levels;
    const double *intercepts, *scores; /* [levels]; all intercepts but one may be minus infinity */
} gsel_level_model;

/* For predictors[rows], writes chances[levels][rows], and the mean and variance of each row's
 * score. All are right to float rounding. */
GSEL_DECLARE_KERNEL(void, gsel_level_chances,
                    (const gsel_level_model *model, const double *predictors, size_t rows,
                     double *chances, double *means, double *variances));

#endif
