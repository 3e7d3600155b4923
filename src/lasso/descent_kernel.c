#include "lasso/descent.h"

#include "base/dot.h"
#include "base/vector.h"

static int list_active(gsel_lasso *lasso)
{
    int count = 0;
    for (int j = 0; j < lasso->size; j++) {
        lasso->active[count] = j;
        count += lasso->beta[j] != 0;
    }
    return count;
}

void GSEL_KERNEL(gsel_lasso_refresh)(gsel_lasso *lasso)
{
    int size = lasso->size, count = list_active(lasso), done = 0;
    double *gradient = lasso->gradient;
    memcpy(gradient, lasso->target, size * sizeof *gradient);
    for (; done + 4 <= count; done += 4) {
        const int *j = lasso->active + done;
        const double *a = lasso->gram + j[0] * lasso->stride,
                     *b = lasso->gram + j[1] * lasso->stride;
        const double *c = lasso->gram + j[2] * lasso->stride,
                     *d = lasso->gram + j[3] * lasso->stride;
        double wa = lasso->beta[j[0]], wb = lasso->beta[j[1]];
        double wc = lasso->beta[j[2]], wd = lasso->beta[j[3]];
#pragma omp simd
        for (int i = 0; i < size; i++)
            gradient[i] -= (wa * a[i] + wb * b[i]) + (wc * c[i] + wd * d[i]);
    }
    for (; done < count; done++) {
        int j = lasso->active[done];
        GSEL_KERNEL(gsel_axpy)(-lasso->beta[j], lasso->gram + j * lasso->stride, gradient, size);
    }
}

GSEL_INLINE bool move_coordinate(gsel_lasso *lasso, int j, double lambda, double tolerance)
{
    double *gradient = lasso->gradient, old = lasso->beta[j], penalty = lambda * lasso->factor[j];
    if (gsel_lasso_violation(old, gradient[j], penalty) <= tolerance)
        return false;
    const double *row = lasso->gram + j * lasso->stride;
    if (!(row[j] > 0))
        return false;
    lasso->beta[j] = gsel_soft_threshold(gradient[j] + row[j] * old, penalty) * (1 / row[j]);
    double change = lasso->beta[j] - old;
    int size = lasso->size;
#pragma omp simd
    for (int i = 0; i < size; i++)
        gradient[i] -= change * row[i];
    return true;
}

int GSEL_KERNEL(gsel_lasso_descend)(gsel_lasso *lasso, double lambda, double tolerance, int passes)
{
    int moves = 0, count = 0;
    for (int j = 0; j < lasso->size; j++) {
        moves += move_coordinate(lasso, j, lambda, tolerance);
        lasso->active[count] = j;
        count += lasso->beta[j] != 0;
    }
    for (int before = 0; passes > 0 && moves > before; passes--) {
        before = moves;
        for (int k = 0; k < count; k++)
            moves += move_coordinate(lasso, lasso->active[k], lambda, tolerance);
    }
    return moves;
}
