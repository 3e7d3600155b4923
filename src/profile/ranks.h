/* From ranks to quantiles: of the normal distribution, or of a mixture of normals. A NaN stays NaN
 * throughout. */
#ifndef GSEL_PROFILE_RANKS_H
#define GSEL_PROFILE_RANKS_H

#include <stddef.h>

typedef struct gsel_ranked {
    double value;
    size_t row;
} gsel_ranked;

/* Lists the numbers of column[rows] in increasing order, and counts them. */
size_t gsel_ranks_sort(const double *column, size_t rows, gsel_ranked *sorted);

/* Blom's normal scores of sorted entries, into scores[row]. Ties take their middle rank's. */
void gsel_ranks_score(const gsel_ranked *sorted, size_t count, double *scores);

/* Replaces column[rows] by its normal scores; `sorted` is scratch. */
void gsel_normal_scores(double *column, size_t rows, gsel_ranked *sorted);

/* For each normal score, the same quantile of the equal mixture of N(means[row], spread^2) over the
 * rows that have a score. There must be one, and the spread must be positive. */
void gsel_mixture_scores(const double *normal, const double *means, double spread, size_t rows,
                         double *scores);

#endif
