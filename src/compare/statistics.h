/* The studentised differences under one division of the cells between two groups: (13) and (14) of
 * docs/maths/comparisons.md. */
#ifndef GSEL_COMPARE_STATISTICS_H
#define GSEL_COMPARE_STATISTICS_H

#include "compare/influences.h"

/* Lambda of (14). */
#define GSEL_SOFTNESS 1.25f

enum { GSEL_MOST_DIVISIONS = 20 }; /* in one call */

typedef struct gsel_division {
    const int *chosen; /* the cells of one group */
    int count;
    float chosen_weight, other_weight; /* w / sqrt(f) of (13), on each side's cells */
    float least_scale;                 /* what multiplies all the squares in the least variance */
    double structure;                  /* the sum over the pairs of cosh(lambda z) - 1 */
    double strength; /* z, which is positive if the chosen cells have the greater strength */
} gsel_division;

/* Fills the statistics of divisions[count]. That of structure costs most of the time, and means
 * nothing unless it is wanted. */
GSEL_DECLARE_KERNEL(void, gsel_divisions_measure,
                    (const gsel_influences *influences, gsel_division *divisions, int count,
                     bool wants_structure));

/* Fills `structure` with a bound on it from above, in half the time. The cells must have no
 * partners. */
GSEL_DECLARE_KERNEL(void, gsel_divisions_bound,
                    (const gsel_influences *influences, gsel_division *divisions, int count));

#endif
