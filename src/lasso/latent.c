/* Matrices here are symmetric or triangular, and are given to BLAS as column-major. */
#include "lasso/latent.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

#include "base/numeric.h"
#include "lasso/standard.h"
#include "numeric/cholesky.h"

enum { MAX_ITERATIONS = 1000, MAX_HALVINGS = 40 };

static size_t cells(const gsel_latent *model)
{
    return (size_t)model->size * model->size;
}

gsel_latent gsel_latent_new(const double *sample, int size, gsel_simd simd, gsel_arena *arena)
{
    size_t count = (size_t)size * size;
    double *remainder = GSEL_NEW(arena, double, count);
    return (gsel_latent){
        .size = size,
        .sample = sample,
        .sparse = gsel_graphical_new(remainder, 0, size, simd, arena),
        .loadings = GSEL_NEW(arena, double, count),
        .explained = GSEL_NEW(arena, double, count),
        .remainder = remainder,
        .proposal = GSEL_NEW(arena, double, count),
        .factor = GSEL_NEW(arena, double, count),
        .whitened = GSEL_NEW(arena, double, count),
        .vectors = GSEL_NEW(arena, double, count),
        .values = GSEL_NEW(arena, double, size),
        .support = GSEL_NEW(arena, int, 2 * size),
        .history = gsel_anderson_new(count, simd, arena),
    };
}

double gsel_latent_reset(gsel_latent *model)
{
    memset(model->explained, 0, cells(model) * sizeof(double));
    memcpy(model->remainder, model->sample, cells(model) * sizeof(double));
    return gsel_graphical_reset(&model->sparse);
}

void gsel_latent_shrink(gsel_latent *model, double ratio)
{
    /* S - F need not be positive semidefinite, so F shrinks too and the move is towards S. */
    gsel_graphical_shrink(&model->sparse, model->sample, ratio);
    for (size_t i = 0; i < cells(model); i++)
        model->remainder[i] = model->sample[i] - (model->explained[i] *= ratio);
}

/* Those of `whitened` that are above 1, with their vectors. Bisection costs by the eigenvalue, so
 * if there were many last time it is quicker to find all. */
static bool find_large_eigenvalues(gsel_latent *model)
{
    int size = model->size, small = 0;
    double *matrix = model->whitened, *values = model->values;
    if (model->rank < size / 8)
        return LAPACKE_dsyevr(LAPACK_COL_MAJOR, 'V', 'V', 'L', size, matrix, size, 1, 1e30, 0, 0,
                              1e-11, &model->rank, values, model->vectors, size,
                              model->support) == 0;
    if (LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', size, matrix, size, values) != 0)
        return false;
    while (small < size && values[small] <= 1)
        small++;
    model->rank = size - small;
    memmove(values, values + small, model->rank * sizeof *values);
    memcpy(model->vectors, matrix + small * size, (size_t)model->rank * size * sizeof *matrix);
    return true;
}

/* With K = C C', finds the eigenvalues above 1 of C'(S - mu I) C, and the objective at the best L.
 */
static bool decompose(gsel_latent *model, double lambda, double mu)
{
    int size = model->size;
    double *factor = model->factor, *whitened = model->whitened, trace = 0;
    memcpy(whitened, model->sample, cells(model) * sizeof *whitened);
    for (int u = 0; u < size; u++) {
        whitened[u * (size + 1)] -= mu;
        for (int v = u; v < size; v++) {
            double entry = factor[u * size + v] = gsel_graphical_precision(&model->sparse, u, v);
            trace += (u == v ? 1 : 2) * entry * model->sample[u * size + v];
            trace += u == v ? 0 : 2 * lambda * fabs(entry);
        }
    }
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', size, factor, size) != 0)
        return false;
    LAPACKE_dsygst_work(LAPACK_COL_MAJOR, 2, 'L', size, whitened, size, factor, size);
    if (!find_large_eigenvalues(model))
        return false;
    model->objective = trace - gsel_cholesky_log_det(factor, size, size);
    for (int k = 0; k < model->rank; k++)
        model->objective += 1 + log(model->values[k]) - model->values[k];
    return true;
}

/* Fills the loadings, and the proposal with the F that they imply; returns its distance from F. */
static double propose(gsel_latent *model)
{
    int size = model->size, rank = model->rank;
    for (int k = 0; k < rank; k++) {
        double excess = sqrt(model->values[k] - 1), root = sqrt(model->values[k]);
        for (int i = k * size; i < (k + 1) * size; i++)
            model->loadings[i] = (model->vectors[i] *= excess) / root;
    }
    cblas_dtrmm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, size, rank, 1,
                model->factor, size, model->loadings, size);
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasTrans, CblasNonUnit, size, rank, 1,
                model->factor, size, model->vectors, size);
    cblas_dsyrk(CblasColMajor, CblasUpper, CblasNoTrans, size, rank, 1, model->vectors, size, 0,
                model->proposal, size);
    gsel_mirror_lower(model->proposal, size);
    double distance = 0;
    for (size_t i = 0; i < cells(model); i++)
        distance = GSEL_MAX(distance, fabs(model->proposal[i] - model->explained[i]));
    return distance;
}

/* Moves F towards the proposal, as far as leaves the graphical lasso a positive definite start. */
static void approach(gsel_latent *model)
{
    double *covariance = model->sparse.covariance, share = 1;
    for (int halvings = 0; halvings < MAX_HALVINGS; halvings++, share /= 2) {
        for (size_t i = 0; i < cells(model); i++)
            model->whitened[i] =
                covariance[i] - 1.25 * share * (model->proposal[i] - model->explained[i]);
        if (gsel_cholesky_fast(model->whitened, model->size, model->size))
            break;
    }
    for (size_t i = 0; i < cells(model); i++) {
        double step = share * (model->proposal[i] - model->explained[i]);
        covariance[i] -= step;
        model->remainder[i] = model->sample[i] - (model->explained[i] += step);
    }
}

bool gsel_latent_solve(gsel_latent *model, double lambda, double mu, double tolerance)
{
    double least = INFINITY, accuracy = INFINITY;
    bool settled = false, definite = false;
    model->history.seen = 0;
    for (int iteration = 0; iteration < MAX_ITERATIONS && !model->sparse.stopped; iteration++) {
        double distance = 0;
        definite = decompose(model, lambda, mu);
        if (definite) {
            distance = propose(model);
            settled = distance <= tolerance && accuracy <= tolerance;
            if (settled)
                break;
            if (model->history.seen > 1 && model->objective > least + 1e-7) {
                memcpy(model->proposal, gsel_anderson_last(&model->history),
                       cells(model) * sizeof(double));
                model->history.seen = 0;
            } else if (iteration > 0) {
                least = model->objective;
                gsel_anderson_step(&model->history, model->explained, model->proposal);
            }
            approach(model);
        }
        accuracy = GSEL_MAX(GSEL_MIN(0.1 * distance, lambda), tolerance / 2);
        if (!gsel_graphical_solve(&model->sparse, lambda, accuracy) && accuracy <= tolerance)
            break;
    }
    double trace = cblas_ddot(model->rank * model->size, model->loadings, 1, model->loadings, 1);
    model->loss =
        definite ? model->objective - lambda * model->sparse.absolute_sum - mu * trace : NAN;
    return settled;
}
