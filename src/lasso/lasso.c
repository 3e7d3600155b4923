#include "lasso/lasso.h"

#include <string.h>

#include "base/numeric.h"
#include "lasso/descent.h"
#include "numeric/dot.h"

enum { MAX_BASIS = 1024, MAX_ROUNDS = 5000, PASSES = 3 };

gsel_lasso gsel_lasso_new(int capacity, gsel_simd simd, gsel_arena *arena)
{
    int rows = GSEL_MIN(capacity, MAX_BASIS);
    gsel_lasso lasso = {
        .factor = GSEL_NEW(arena, double, capacity),
        .beta = GSEL_NEW(arena, double, capacity),
        .gradient = GSEL_NEW(arena, double, capacity),
        .simd = simd,
        .active = GSEL_NEW(arena, int, capacity),
        .basis = {.capacity = rows,
                  .columns = GSEL_NEW(arena, int, rows),
                  .has = GSEL_NEW(arena, bool, capacity),
                  .rows = GSEL_NEW(arena, double, (rows + 1) * rows / 2),
                  .step = GSEL_NEW(arena, double, rows),
                  .slope = GSEL_NEW(arena, double, rows)},
    };
    for (int j = 0; lasso.factor && j < capacity; j++)
        lasso.factor[j] = 1;
    return lasso;
}

static void retarget(gsel_lasso *lasso, const double *target)
{
    lasso->target = target;
    GSEL_DISPATCH(lasso->simd, gsel_lasso_refresh)(lasso);
}

void gsel_lasso_start(gsel_lasso *lasso, const double *gram, size_t stride, int size,
                      const double *target)
{
    gsel_lasso_basis *basis = &lasso->basis;
    while (basis->size > 0)
        basis->has[basis->columns[--basis->size]] = false;
    lasso->gram = gram;
    lasso->stride = stride;
    lasso->size = size;
    retarget(lasso, target);
}

void gsel_lasso_start_empty(gsel_lasso *lasso, const double *gram, size_t stride, int size,
                            const double *target)
{
    memset(lasso->beta, 0, size * sizeof *lasso->beta);
    gsel_lasso_start(lasso, gram, stride, size, target);
}

void gsel_lasso_set_gradient(gsel_lasso *lasso, double *gradient)
{
    retarget(lasso, gradient);
    for (int j = 0; j < lasso->size; j++) {
        double product = gradient[j] - lasso->gradient[j];
        lasso->gradient[j] = gradient[j];
        gradient[j] += product;
    }
}

/* Descent goes on until it has cost about as much as a factor would. */
static bool factor_pays(const gsel_lasso *lasso, double moves)
{
    int count = 0;
    for (int j = 0; j < lasso->size; j++)
        count += lasso->beta[j] != 0;
    return moves * (lasso->size + 50) > count * (count * (count / 4.0 + 40) + 400);
}

bool gsel_lasso_solve(gsel_lasso *lasso, double lambda, double tolerance)
{
    bool newton = lasso->basis.size > 0;
    double spent = 0;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        if (newton)
            GSEL_DISPATCH(lasso->simd, gsel_lasso_newton)(lasso, lambda);
        int passes = newton && lasso->basis.size < MAX_BASIS ? 1 : PASSES;
        int moves =
            GSEL_DISPATCH(lasso->simd, gsel_lasso_descend)(lasso, lambda, tolerance, passes);
        if (moves == 0)
            return true;
        spent += moves;
        newton = newton || factor_pays(lasso, spent);
    }
    return false;
}

double gsel_lasso_largest_lambda(const gsel_lasso *lasso)
{
    double largest = 0;
    for (int j = 0; j < lasso->size; j++)
        if (lasso->factor[j] > 0)
            largest = GSEL_MAX(largest, fabs(lasso->gradient[j]) / lasso->factor[j]);
    return largest;
}

double gsel_lasso_explained(const gsel_lasso *lasso)
{
    return GSEL_DISPATCH(lasso->simd, gsel_dot)(lasso->beta, lasso->target, lasso->size) +
           GSEL_DISPATCH(lasso->simd, gsel_dot)(lasso->beta, lasso->gradient, lasso->size);
}
