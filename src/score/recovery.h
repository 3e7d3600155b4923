/* How well a selection recovers a true set: of edges, vertices or predictors. */
#ifndef GSEL_SCORE_RECOVERY_H
#define GSEL_SCORE_RECOVERY_H

#include <stddef.h>
#include <stdint.h>

typedef struct gsel_recovery {
    double true_positives, false_positives, true_negatives, false_negatives;
} gsel_recovery;

/* Both arrays hold 0 or 1. */
gsel_recovery gsel_recovery_count(const uint8_t *truth, const double *selected, size_t count);

/* 1 if the total is 0: where nothing was to be found, nothing was missed. */
static inline double gsel_share(double part, double total)
{
    return total > 0 ? part / total : 1;
}

double gsel_recovery_sensitivity(gsel_recovery counts); /* 1 if nothing is true */
double gsel_recovery_specificity(gsel_recovery counts); /* 1 if everything is true */
double gsel_recovery_f1(gsel_recovery counts);          /* 1 if nothing is true or selected */
double gsel_recovery_mcc(gsel_recovery counts);         /* 0 if a margin is empty */
double gsel_recovery_fdr(gsel_recovery counts);         /* 0 if nothing is selected */

/* If nothing is selected: 1 if nothing is true, else 0. */
double gsel_recovery_precision(gsel_recovery counts);

#endif
