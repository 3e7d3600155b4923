/* The distribution of the likelihood ratio statistic when the graph is true. The usual chi-square
 * needs far more rows than variables, and otherwise rejects almost every graph.
 *
 * Order a decomposable graph so that the d_i earlier neighbours of vertex i = 0, 1, .. are all
 * adjacent. With df degrees of freedom, the ratio of the saturated to the fitted determinant is
 * then a product of independent Beta((df - i) / 2, (i - d_i) / 2) variables. A scaled chi-square is
 * given the mean and variance of its logarithm. For other graphs the product is an approximation.
 */
#ifndef GSEL_PROFILE_RATIO_TEST_H
#define GSEL_PROFILE_RATIO_TEST_H

#include "graph/profile.h"

/* Starts zeroed. */
typedef struct gsel_ratio_null {
    double mean, variance;
    double correction; /* to the mean, where the product is not exact */
} gsel_ratio_null;

/* Adds a level, whose statistic is `weight` times minus the log of that ratio. Needs df >= p. */
gsel_status gsel_ratio_null_add(gsel_ratio_null *null, const gsel_graph *graph, int level,
                                gsel_reading reading, double df, double weight, gsel_error *err);

/* Leaves the distribution for the test against a larger graph. That statistic is independent of the
 * larger graph's own, so their means and variances add up. */
void gsel_ratio_null_subtract(gsel_ratio_null *null, const gsel_ratio_null *larger);

/* NaN if the approximation could move it much. */
double gsel_ratio_p_value(const gsel_ratio_null *null, double statistic);

#endif
