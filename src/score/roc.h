/* The ROC curve of a ranking. Tied scores are joined by a straight line. */
#ifndef GSEL_SCORE_ROC_H
#define GSEL_SCORE_ROC_H

#include <stdint.h>

#include "base/arena.h"

enum { GSEL_ROC_POINTS = 51 };

/* The grid of false positive rates, from 0 to 1. It is finest near 0, where sparse graphs lie. */
static inline double gsel_roc_rate(int point)
{
    return (double)(point * point) / ((GSEL_ROC_POINTS - 1) * (GSEL_ROC_POINTS - 1));
}

typedef struct gsel_roc {
    double area; /* exact, not from the grid */
    /* The area under the precision-recall curve: the mean, over true items, of the precision among
     * all that score as high. 1 if no item is true. */
    double average_precision;
    double sensitivity[GSEL_ROC_POINTS];
} gsel_roc;

/* Higher scores rank first, and NaN last. If `truth` is all 0 or all 1 the curve is the diagonal.
 */
gsel_status gsel_roc_find(const uint8_t *truth, const double *scores, size_t count, gsel_roc *roc,
                          gsel_error *err);

#endif
