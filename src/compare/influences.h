/* What each cell adds to the difference between two groups, in every pair of columns and in total
 * strength: (11) and (12) of docs/maths/comparisons.md. */
#ifndef GSEL_COMPARE_INFLUENCES_H
#define GSEL_COMPARE_INFLUENCES_H

#include "compare/cells.h"

typedef struct gsel_influences {
    size_t pairs, stride;
    float *values; /* [cells][stride]: the pairs, total strength, and zeros */
    float *slack; /* [stride]: the bias in each pair that could have been discounted, and was not */

    /* Filled by gsel_influences_balance. */
    double *shares; /* [cells]: of the precision; they sum to 1 */
    float *means;   /* [stride]: scratch */

    /* Filled by gsel_influences_complete; [stride]. */
    float *squares, *cubes; /* sums over the cells */
    float *partnered;       /* the sum of the products of partners */
} gsel_influences;

/* Check the arena before use. */
gsel_influences gsel_influences_new(const gsel_cells *cells, gsel_arena *arena);

/* Kappa of (11): the precision of a row of the first group over that of one of the second. */
double gsel_influences_ratio(const gsel_cells *cells, const gsel_influences *influences);

/* (20). Takes out of the difference between the groups the multiple of bias[pairs], from 0 to
 * `most`, that leaves the least. Adds the rest to the slack. */
void gsel_influences_discount(const gsel_cells *cells, const gsel_influences *influences,
                              const float *bias, double most);

/* Weights each group by its precision, and centres the pairs' values. */
void gsel_influences_balance(const gsel_cells *cells, const gsel_influences *influences);

/* Turns the pooled partials[pairs] into each weight's soft sign, by their balanced influences. */
void gsel_influences_find_signs(const gsel_cells *cells, const gsel_influences *influences,
                                double *partials);

/* Adds total strength to balanced influences, and sums their powers. Uses up the slack. */
void gsel_influences_complete(const gsel_cells *cells, const gsel_influences *influences,
                              const double *signs);

#endif
