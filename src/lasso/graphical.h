/* The graphical lasso, by block coordinate ascent on the fitted covariance (Friedman, Hastie and
 * Tibshirani 2008). The first `given` variables are conditioned on: their block of the covariance
 * stays at the sample's, which makes this the conditional model of Wytock and Kolter (2013).
 *
 *     minimise  tr(S K + 2 C'T + K^-1 T'V T) - log det K + lambda (|K off the diagonal| + |T|)
 */
#ifndef GSEL_LASSO_GRAPHICAL_H
#define GSEL_LASSO_GRAPHICAL_H

#include "fit/method.h"
#include "lasso/lasso.h"

typedef struct gsel_graphical {
    int given, size;
    const double *sample; /* [size][size]; borrowed */
    /* [size][size]. Before a solve it is within lambda of the sample, equal to it on the diagonal,
     * and positive definite given the first variables. */
    double *covariance;
    double *slopes; /* [size - given][size]: each response regressed on all the other variables */
    double *scales; /* [size - given]: the diagonal of K */

    gsel_monitor monitor; /* may be set; is polled between sweeps */
    bool stopped;         /* once true, every solve fails quickly */

    /* Of the last solution. */
    double log_det, absolute_sum; /* log det K, and what lambda multiplies */
    size_t edges, effects;        /* nonzero pairs in K, and nonzeros in T */

    gsel_lasso lasso;
    int *members;
    bool *seen;
    double *block, *target;
} gsel_graphical;

/* Check the arena before use. */
gsel_graphical gsel_graphical_new(const double *sample, int given, int size, gsel_simd simd,
                                  gsel_arena *arena);

/* Goes to the solution with no edges, and returns the least lambda at which it is the solution. */
double gsel_graphical_reset(gsel_graphical *model);

/* Prepares for a lambda `ratio` times the last, by moving the covariance towards `sample`. */
void gsel_graphical_shrink(gsel_graphical *model, const double *sample, double ratio);

/* False if the iterations ran out first, or if K is not positive definite; then log_det is NaN. */
bool gsel_graphical_solve(gsel_graphical *model, double lambda, double tolerance);

/* K, with responses counted from 0. An entry is 0 unless both of its regressions have it. */
static inline double gsel_graphical_precision(const gsel_graphical *model, int u, int v)
{
    if (u == v)
        return model->scales[u];
    const double *slopes = model->slopes + model->given;
    double one = slopes[(size_t)u * model->size + v];
    double other = one == 0 ? 0 : slopes[(size_t)v * model->size + u];
    return other == 0 ? 0 : -(one * model->scales[u] + other * model->scales[v]) / 2;
}

#endif
