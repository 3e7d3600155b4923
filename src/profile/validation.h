/* Cross-validated lasso regressions among a set of variables, from each fold's cross-products. */
#ifndef GSEL_PROFILE_VALIDATION_H
#define GSEL_PROFILE_VALIDATION_H

#include "fit/method.h"
#include "lasso/lasso.h"

enum { GSEL_EVERY_LEVEL = -1 };

/* A variable on one level's rows and 0 elsewhere, or on all rows. */
typedef struct gsel_regressor {
    int variable, level;
} gsel_regressor;

typedef struct gsel_folds {
    int count, levels;
    int width;       /* the variables, then a column of ones */
    double *moments; /* [1 + count][1 + levels][width][width]; the first of each is the total */
    bool takes_least_error; /* for the caller to set; see gsel_validation_fit */
} gsel_folds;

/* `columns` is [variables][n]. Rows go to folds at random, and alike in every call for one job.
 * Only if `by_level` may regressors name a level. Check the arena before use. */
gsel_folds gsel_folds_new(const gsel_job *job, const double *columns, int variables, int count,
                          bool by_level, gsel_arena *arena);

/* One thread's workspace. */
typedef struct gsel_validation {
    gsel_regressor *regressors; /* filled by the caller */
    gsel_lasso lasso;           /* its beta is the answer, on standardised columns */
    bool unsolved;              /* some lasso ran out of iterations */
    double *held_out, *gram, *mean, *scale;
} gsel_validation;

/* For up to `capacity` regressors. Check the arena before use. */
gsel_validation gsel_validation_new(int capacity, gsel_simd simd, gsel_arena *arena);

/* Regresses a variable on an intercept and `size` regressors, at the largest penalty whose
 * cross-validated error is within one standard error of the least, or else at that of the
 * least error itself. */
void gsel_validation_fit(gsel_validation *work, const gsel_folds *folds, int response, int size);

#endif
