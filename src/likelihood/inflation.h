/* How far to flatten the likelihood of an edge between two neighbours of an imputed node, which
 * would otherwise be selected to make up for the errors in that node's weights. Equation (21) of
 * docs/maths/node-conditional.md. */
#ifndef GSEL_LIKELIHOOD_INFLATION_H
#define GSEL_LIKELIHOOD_INFLATION_H

#include "base/numeric.h"

/* Lambda, for a neighbour that has this squared correlation with the node. */
static inline float gsel_inflation(float squared_correlation, size_t gaps, size_t answers)
{
    /* The weights err once as estimates, and once more as draws. */
    return 2 * ((float)gaps / (float)GSEL_MAX(answers, 1)) * fminf(squared_correlation, 0.5f);
}

/* Adds to both ends of an edge in inflations[columns][columns]. */
static inline void gsel_inflate(float *inflations, size_t columns, int a, int b, float inflation)
{
    inflations[a * columns + b] += inflation;
    inflations[b * columns + a] += inflation;
}

#endif
