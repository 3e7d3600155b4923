/* One binary variable's logistic regression on a few others, at its maximum. A faint ridge keeps
 * that finite where the predictors separate the outcomes. */
#ifndef GSEL_EVIDENCE_LOGISTIC_FIT_H
#define GSEL_EVIDENCE_LOGISTIC_FIT_H

#include "evidence/strata.h"

/* Borrows the sets. */
typedef struct gsel_binary_rows {
    size_t rows, words;
    const uint64_t *ones; /* [p][words] */
    gsel_simd simd;
} gsel_binary_rows;

/* One thread's. Coefficient 0 is the intercept, and coefficient 1 + i that of predictor i. */
typedef struct gsel_logistic_fit {
    gsel_binary_rows data;
    gsel_strata strata;
    int size;                                      /* of the coefficients */
    double *design;                                /* [size][strata], centred */
    double *rows, *positives, *fitted, *variances; /* [strata]; a variance is of one row */
    double *coefficients, *factor;                 /* the information's is [size][size] */
    double total_rows, total_positives, log_likelihood;
    double *per_stratum, *per_coefficient; /* scratch */
} gsel_logistic_fit;

/* Check the arena before use. */
gsel_logistic_fit gsel_logistic_fit_new(gsel_binary_rows data, int most_predictors,
                                        gsel_arena *arena);

/* On the `included` rows, as in gsel_strata_join. */
void gsel_logistic_fit_run(gsel_logistic_fit *fit, const uint64_t *included, int response,
                           const int *predictors, int count);

/* A weight's score at zero and its information, with the other coefficients free to follow. */
typedef struct gsel_score_test {
    double score, information;
} gsel_score_test;

/* Of the predictor at this place in the last run's list. */
gsel_score_test gsel_logistic_fit_test_within(gsel_logistic_fit *fit, int place);

/* Of a variable that the last run, on all rows, left out. */
gsel_score_test gsel_logistic_fit_test_added(gsel_logistic_fit *fit, int response, int variable);

#endif
