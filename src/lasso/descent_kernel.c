#include "lasso/descent.h"

#include "numeric/dot.h"
#include "numeric/vector.h"

/* Rows of G are applied this many at a time, which saves passes over the gradient. */
enum { BATCH = 4 };

GSEL_INLINE const double *gram_row(const gsel_lasso *lasso, int column)
{
    return lasso->gram + column * lasso->stride;
}

GSEL_INLINE void subtract_rows(gsel_lasso *lasso, const int *columns, const double *weights)
{
    const double *a = gram_row(lasso, columns[0]), *b = gram_row(lasso, columns[1]);
    const double *c = gram_row(lasso, columns[2]), *d = gram_row(lasso, columns[3]);
    double wa = weights[0], wb = weights[1], wc = weights[2], wd = weights[3];
    double *gradient = lasso->gradient;
    int size = lasso->size;
#pragma omp simd
    for (int i = 0; i < size; i++)
        gradient[i] = gradient[i] - wa * a[i] - wb * b[i] - wc * c[i] - wd * d[i];
}

GSEL_INLINE void subtract_row(gsel_lasso *lasso, int column, double weight)
{
    GSEL_KERNEL(gsel_axpy)(-weight, gram_row(lasso, column), lasso->gradient, lasso->size);
}

static int list_active(gsel_lasso *lasso)
{
    int count = 0, size = lasso->size;
    for (int j = 0; j < size; j++) {
        lasso->active[count] = j;
        count += lasso->beta[j] != 0;
    }
    return count;
}

void GSEL_KERNEL(gsel_lasso_refresh)(gsel_lasso *lasso)
{
    int count = list_active(lasso), done = 0;
    const double *beta = lasso->beta;
    memcpy(lasso->gradient, lasso->target, lasso->size * sizeof(double));
    for (; done + BATCH <= count; done += BATCH) {
        const int *j = lasso->active + done;
        subtract_rows(lasso, j, (double[]){beta[j[0]], beta[j[1]], beta[j[2]], beta[j[3]]});
    }
    for (; done < count; done++)
        subtract_row(lasso, lasso->active[done], beta[lasso->active[done]]);
}

/* Sets a coefficient to its minimiser, and returns the change. */
GSEL_INLINE double minimise(gsel_lasso *lasso, int j, double gradient, double penalty)
{
    double old = lasso->beta[j], curvature = gram_row(lasso, j)[j];
    lasso->beta[j] = gsel_soft_threshold(gradient + curvature * old, penalty) * (1 / curvature);
    return lasso->beta[j] - old;
}

GSEL_INLINE bool move_one(gsel_lasso *lasso, int j, double lambda, double tolerance)
{
    double gradient = lasso->gradient[j], penalty = lambda * lasso->factor[j];
    if (gsel_lasso_violation(lasso->beta[j], gradient, penalty) <= tolerance ||
        !(gram_row(lasso, j)[j] > 0))
        return false;
    subtract_row(lasso, j, minimise(lasso, j, gradient, penalty));
    return true;
}

GSEL_INLINE int move_batch(gsel_lasso *lasso, const int *columns, double lambda, double tolerance)
{
    double changes[BATCH], gradients[BATCH], penalties[BATCH];
    int violators = 0;
#pragma GCC unroll 4
    for (int k = 0; k < BATCH; k++) {
        gradients[k] = lasso->gradient[columns[k]];
        penalties[k] = lambda * lasso->factor[columns[k]];
        violators +=
            gsel_lasso_violation(lasso->beta[columns[k]], gradients[k], penalties[k]) > tolerance;
    }
    if (violators == 0)
        return 0;
#pragma GCC unroll 4
    for (int k = 0; k < BATCH; k++) {
        changes[k] = minimise(lasso, columns[k], gradients[k], penalties[k]);
#pragma GCC unroll 4
        for (int later = k + 1; later < BATCH; later++)
            gradients[later] -= changes[k] * gram_row(lasso, columns[k])[columns[later]];
    }
    subtract_rows(lasso, columns, changes);
    return violators;
}

int GSEL_KERNEL(gsel_lasso_descend)(gsel_lasso *lasso, double lambda, double tolerance, int passes)
{
    int moves = 0, count = list_active(lasso), size = lasso->size;
    for (int pass = 0, before = -1; pass < passes && moves > before; pass++) {
        before = moves;
        int done = 0;
        for (; done + BATCH <= count; done += BATCH)
            moves += move_batch(lasso, lasso->active + done, lambda, tolerance);
        for (; done < count; done++)
            moves += move_one(lasso, lasso->active[done], lambda, tolerance);
    }
    /* The first test seldom holds, whereas the pattern of zeros cannot be predicted. */
    const double *beta = lasso->beta, *gradient = lasso->gradient, *factor = lasso->factor;
    for (int j = 0; j < size; j++)
        if (fabs(gradient[j]) - lambda * factor[j] > tolerance && beta[j] == 0)
            moves += move_one(lasso, j, lambda, tolerance);
    return moves;
}
