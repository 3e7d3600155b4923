#include "lasso/scaled.h"

#include <string.h>

#include "base/numeric.h"
#include "numeric/dot.h"

enum { MAX_ROUNDS = 1000, MAX_CHOSEN = 2048, NEW_PER_ROUND = 32 };

static const double tolerance = 1e-7; /* relative to sigma */

double gsel_scaled_lasso(gsel_lasso *lasso, double lambda, double sigma)
{
    for (int round = 0; round < MAX_ROUNDS; round++) {
        double before = sigma;
        gsel_lasso_solve(lasso, lambda * sigma, 0.1 * tolerance * sigma);
        sigma = sqrt(fmax(1 - gsel_lasso_explained(lasso), 0));
        sigma = GSEL_MAX(sigma, GSEL_LEAST_SIGMA);
        if (fabs(sigma - before) <= tolerance * sigma)
            break;
    }
    return sigma;
}

gsel_wide_lasso gsel_wide_lasso_new(const double *columns, int count, size_t n, gsel_simd simd,
                                    gsel_arena *arena)
{
    int capacity = GSEL_MIN(count, MAX_CHOSEN);
    return (gsel_wide_lasso){
        .columns = columns,
        .count = count,
        .capacity = capacity,
        .n = n,
        .lasso = gsel_lasso_new(capacity, simd, arena),
        .chosen = GSEL_NEW(arena, int, capacity),
        .gram = GSEL_NEW(arena, double, capacity *capacity),
        .target = GSEL_NEW(arena, double, capacity),
        .gradient = GSEL_NEW(arena, double, count),
        .residual = GSEL_NEW(arena, double, n),
    };
}

static double mean_product(const gsel_wide_lasso *wide, int column, const double *values)
{
    const double *own = wide->columns + column * wide->n;
    return GSEL_DISPATCH(wide->lasso.simd, gsel_dot)(own, values, wide->n) / (double)wide->n;
}

static void choose(gsel_wide_lasso *wide, int column, const double *response)
{
    int place = wide->size++;
    wide->chosen[place] = column;
    wide->gradient[column] = wide->lasso.beta[place] = 0;
    wide->target[place] = mean_product(wide, column, response);
    for (int k = 0; k <= place; k++)
        wide->gram[k * wide->capacity + place] = wide->gram[place * wide->capacity + k] =
            mean_product(wide, wide->chosen[k], wide->columns + column * wide->n);
}

/* The column not yet chosen whose gradient most exceeds `penalty`, or -1. */
static int steepest(const gsel_wide_lasso *wide, double penalty)
{
    int best = -1;
    for (int j = 0; j < wide->count; j++)
        if (fabs(wide->gradient[j]) > penalty)
            penalty = fabs(wide->gradient[best = j]);
    return best;
}

double gsel_wide_scaled_lasso(gsel_wide_lasso *wide, const double *response, double lambda)
{
    wide->size = 0;
    for (double sigma = 1;;) {
        memcpy(wide->residual, response, wide->n * sizeof *response);
        for (int k = 0; k < wide->size; k++)
            GSEL_DISPATCH(wide->lasso.simd, gsel_axpy)
        (-wide->lasso.beta[k], wide->columns + wide->chosen[k] * wide->n, wide->residual, wide->n);
        for (int j = 0; j < wide->count; j++)
            wide->gradient[j] = mean_product(wide, j, wide->residual);
        for (int k = 0; k < wide->size; k++)
            wide->gradient[wide->chosen[k]] = 0;

        int added = 0;
        for (int j;
             added < NEW_PER_ROUND && (j = steepest(wide, (lambda + tolerance) * sigma)) >= 0;
             added++) {
            if (wide->size == wide->capacity)
                return NAN;
            choose(wide, j, response);
        }
        if (added == 0)
            return sigma;
        gsel_lasso_start(&wide->lasso, wide->gram, wide->capacity, wide->size, wide->target);
        sigma = gsel_scaled_lasso(&wide->lasso, lambda, sigma);
    }
}
