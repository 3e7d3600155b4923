#include "lasso/anderson.h"

#include <string.h>

#include "base/numeric.h"
#include "numeric/cholesky.h"
#include "numeric/dot.h"

enum { DEPTH = GSEL_ANDERSON_DEPTH };

gsel_anderson gsel_anderson_new(size_t length, gsel_simd simd, gsel_arena *arena)
{
    return (gsel_anderson){.length = length,
                           .simd = simd,
                           .images = GSEL_NEW(arena, double, DEPTH *length),
                           .residuals = GSEL_NEW(arena, double, DEPTH *length)};
}

void gsel_anderson_step(gsel_anderson *history, const double *x, double *image)
{
    size_t length = history->length;
    int newest = history->seen++ % DEPTH, count = GSEL_MIN(history->seen, DEPTH);
    double *residual = history->residuals + newest * length;
    memcpy(history->images + newest * length, image, length * sizeof *image);
#pragma omp simd
    for (size_t i = 0; i < length; i++)
        residual[i] = image[i] - x[i];
    for (int k = 0; k < count; k++)
        history->products[k][newest] = history->products[newest][k] = GSEL_DISPATCH(
            history->simd, gsel_dot)(residual, history->residuals + k * length, length);

    /* The weights that sum to 1 and make the combined residual shortest. */
    double factor[DEPTH * DEPTH], weights[DEPTH], total = 0;
    memcpy(factor, history->products, sizeof factor);
    for (int k = 0; k < count; k++) {
        factor[k * DEPTH + k] *= 1 + 1e-8;
        weights[k] = 1;
    }
    if (!gsel_cholesky(factor, count, DEPTH))
        return;
    gsel_cholesky_solve(factor, count, DEPTH, weights);
    for (int k = 0; k < count; k++)
        total += weights[k];
    memset(image, 0, length * sizeof *image);
    for (int k = 0; k < count; k++)
        GSEL_DISPATCH(history->simd, gsel_axpy)
    (weights[k] / total, history->images + k * length, image, length);
}

const double *gsel_anderson_last(const gsel_anderson *history)
{
    return history->images + (history->seen - 1) % DEPTH * history->length;
}
