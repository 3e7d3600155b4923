/* The graphical lasso with latent variables (Chandrasekaran, Parrilo and Willsky 2012):
 *
 *     minimise  tr(S (K - L)) - log det (K - L) + lambda |K off the diagonal| + mu tr L,  L >= 0
 *
 * Given K, one eigendecomposition gives the best L and the covariance F = (K - L)^-1 - K^-1 that
 * the latent variables explain. Given F, the graphical lasso of S - F lowers the objective. The two
 * alternate, with acceleration, until F settles. */
#ifndef GSEL_LASSO_LATENT_H
#define GSEL_LASSO_LATENT_H

#include "lasso/anderson.h"
#include "lasso/graphical.h"

typedef struct gsel_latent {
    int size;
    const double *sample; /* borrowed */
    gsel_graphical sparse;

    /* Of the last solution. */
    int rank;
    double *loadings; /* [rank][size]; L is their cross-product */
    double loss;      /* the objective without its penalties */
    double objective;

    double *explained, *remainder, *proposal; /* F, S - F and the next F */
    double *factor, *whitened, *vectors, *values;
    int *support;
    gsel_anderson history;
} gsel_latent;

/* Check the arena before use. */
gsel_latent gsel_latent_new(const double *sample, int size, gsel_simd simd, gsel_arena *arena);

/* As for the graphical lasso. */
double gsel_latent_reset(gsel_latent *model);
void gsel_latent_shrink(gsel_latent *model, double ratio);

/* False if the iterations ran out first, or if K is not positive definite; then loss is NaN. */
bool gsel_latent_solve(gsel_latent *model, double lambda, double mu, double tolerance);

#endif
