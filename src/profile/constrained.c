#include "profile/constrained.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

#include "base/numeric.h"
#include "lasso/standard.h"
#include "numeric/cholesky.h"
#include "numeric/dot.h"

enum { MAX_SWEEPS = 5000, MAX_RIDGES = 60, SWEEPS_PER_RIDGE = 5, LAPACK_FROM = 24 };
static const double TOLERANCE = 1e-10, LEAST_EIGENVALUE = 1e-9;

gsel_constrained gsel_constrained_new(const gsel_job *job, gsel_arena *arena)
{
    size_t p = job->data->shape.p;
    gsel_constrained fit = {.job = job,
                            .p = (int)p,
                            .observed = GSEL_NEW(arena, double, p *p),
                            .covariance = GSEL_NEW(arena, double, p *p),
                            .concentration = GSEL_NEW(arena, double, p *p),
                            .degrees = GSEL_NEW(arena, int, p),
                            .neighbours = GSEL_NEW(arena, int, p *p),
                            .factor = GSEL_NEW(arena, double, p *p),
                            .slopes = GSEL_NEW(arena, double, p),
                            .column = GSEL_NEW(arena, double, p)};
    if (gsel_job_reading(job) == GSEL_BIDIRECTED)
        fit.pseudo = gsel_pseudo_variables_new(fit.p, arena);
    return fit;
}

static double dot(const gsel_constrained *fit, const double *x, const double *y)
{
    return GSEL_DISPATCH(fit->job->simd, gsel_dot)(x, y, fit->p);
}

static void add_scaled(const gsel_constrained *fit, double scale, const double *x, double *y,
                       int count)
{
    GSEL_DISPATCH(fit->job->simd, gsel_axpy)(scale, x, y, count);
}

/* Factorises the matrix with `shift` taken off its diagonal. */
static bool factorise(gsel_constrained *fit, const double *matrix, double shift)
{
    int p = fit->p;
    memcpy(fit->factor, matrix, (size_t)p * p * sizeof *matrix);
    for (int a = 0; a < p; a++)
        fit->factor[a * p + a] -= shift;
    return gsel_cholesky_fast(fit->factor, p, p);
}

static bool invert(gsel_constrained *fit)
{
    int p = fit->p;
    if (!factorise(fit, fit->covariance, 0))
        return false;
    fit->log_det = gsel_cholesky_log_det(fit->factor, p, p);
    if (p < LAPACK_FROM) {
        gsel_cholesky_invert(fit->factor, p, p, fit->concentration);
        return true;
    }
    memcpy(fit->concentration, fit->factor, (size_t)p * p * sizeof *fit->factor);
    LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'U', p, fit->concentration, p);
    gsel_mirror_lower(fit->concentration, p);
    return true;
}

double gsel_constrained_observed_log_det(gsel_constrained *fit)
{
    if (!factorise(fit, fit->observed, LEAST_EIGENVALUE) || !factorise(fit, fit->observed, 0))
        return NAN;
    return gsel_cholesky_log_det(fit->factor, fit->p, fit->p);
}

/* Makes fit->column the covariances of vertex a, and returns the largest change. */
static double replace_column(gsel_constrained *fit, int a)
{
    double change = 0;
    for (int b = 0, p = fit->p; b < p; b++) {
        change = GSEL_MAX(change, fabs(fit->covariance[a * p + b] - fit->column[b]));
        fit->covariance[a * p + b] = fit->covariance[b * p + a] = fit->column[b];
    }
    return change;
}

/* Each update returns the largest change, or NaN at a singular matrix. */

/* The regression of a on its neighbours fixes its covariances with all others. */
static double update_undirected(gsel_constrained *fit, int a, const int *neighbours, int degree)
{
    int p = fit->p;
    for (int i = 0; i < degree; i++) {
        fit->slopes[i] = fit->observed[a * p + neighbours[i]];
        for (int j = 0; j <= i; j++)
            fit->factor[i * degree + j] = fit->covariance[neighbours[i] * p + neighbours[j]];
    }
    if (!gsel_cholesky_fast(fit->factor, degree, degree))
        return NAN;
    gsel_cholesky_solve(fit->factor, degree, degree, fit->slopes);
    memset(fit->column, 0, p * sizeof *fit->column);
    for (int i = 0; i < degree; i++)
        add_scaled(fit, fit->slopes[i], fit->covariance + neighbours[i] * p, fit->column, p);
    fit->column[a] = fit->covariance[a * p + a];
    return replace_column(fit, a);
}

/* Iterative conditional fitting (Chaudhuri, Drton and Richardson 2007): a is regressed on its
 * neighbours' pseudo-variables among the other vertices. */
static double update_bidirected(gsel_constrained *fit, int a, const int *neighbours, int degree)
{
    int p = fit->p;
    gsel_pseudo_variables *pseudo = &fit->pseudo;
    gsel_pseudo_variables_leave_out(pseudo, a);
    const double *rows = gsel_pseudo_variables_read(pseudo, neighbours, degree);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, degree, degree, p, 1, rows + p, 2 * p,
                rows, 2 * p, 0, fit->factor, GSEL_MAX(degree, 1));
    for (int i = 0; i < degree; i++)
        fit->slopes[i] = rows[(2 * i + 1) * p + a];
    if (!gsel_cholesky_fast(fit->factor, degree, degree))
        return NAN;
    gsel_cholesky_solve(fit->factor, degree, degree, fit->slopes);

    double *residual = fit->factor; /* negated, and laid out as a pseudo-variable */
    memset(fit->column, 0, p * sizeof *fit->column);
    memset(residual, 0, 2 * (size_t)p * sizeof *residual);
    for (int i = 0; i < degree; i++) {
        fit->column[neighbours[i]] = fit->slopes[i];
        add_scaled(fit, fit->slopes[i], rows + 2 * i * p, residual, 2 * p);
    }
    double unexplained = 1 - residual[p + a];
    if (!(unexplained > LEAST_EIGENVALUE))
        return NAN;
    fit->column[a] = unexplained + dot(fit, residual, fit->column);
    residual[a] = -1;
    add_scaled(fit, -1, fit->observed + a * p, residual + p, p);
    gsel_pseudo_variables_add_outer(pseudo, 1 / unexplained, residual);
    return replace_column(fit, a);
}

static void list_neighbours(gsel_constrained *fit, const uint8_t *edges)
{
    int p = fit->p;
    memset(fit->degrees, 0, p * sizeof *fit->degrees);
    for (int a = 0; a < p; a++)
        for (int b = a + 1; b < p; b++)
            if (*edges++) {
                fit->neighbours[a * p + fit->degrees[a]++] = b;
                fit->neighbours[b * p + fit->degrees[b]++] = a;
            }
}

static gsel_status sweep(gsel_constrained *fit, gsel_reading reading, int most, gsel_error *err)
{
    fit->converged = false;
    for (int count = 0; count < most && !fit->converged; count++) {
        if (gsel_job_poll(fit->job, err))
            return err->code;
        if (reading == GSEL_BIDIRECTED) {
            if (!invert(fit))
                return GSEL_NO_FIT;
            gsel_pseudo_variables_start(&fit->pseudo, fit->concentration, fit->observed);
        }
        fit->converged = true;
        for (int a = 0; a < fit->p; a++) {
            double change = (reading == GSEL_UNDIRECTED ? update_undirected : update_bidirected)(
                fit, a, fit->neighbours + a * fit->p, fit->degrees[a]);
            if (isnan(change))
                return GSEL_NO_FIT;
            fit->converged &= change < TOLERANCE;
        }
    }
    return GSEL_OK;
}

static void set_diagonal(gsel_constrained *fit, double value)
{
    for (int a = 0; a < fit->p; a++)
        fit->covariance[a * fit->p + a] = value;
}

/* The undirected sweeps need a positive definite start that matches the sample on the graph. A
 * singular sample gives none, so a ridge is added and taken off as fast as the sweeps allow. */
static gsel_status start_undirected(gsel_constrained *fit, gsel_error *err)
{
    memcpy(fit->covariance, fit->observed, (size_t)fit->p * fit->p * sizeof *fit->observed);
    if (factorise(fit, fit->covariance, LEAST_EIGENVALUE))
        return GSEL_OK;
    double ridge = 0.1;
    for (int round = 0; round < MAX_RIDGES && ridge > LEAST_EIGENVALUE; round++) {
        set_diagonal(fit, 1 + ridge);
        gsel_status status = sweep(fit, GSEL_UNDIRECTED, SWEEPS_PER_RIDGE, err);
        if (status != GSEL_OK)
            return status;
        if (factorise(fit, fit->covariance, ridge + LEAST_EIGENVALUE)) {
            set_diagonal(fit, 1);
            return GSEL_OK;
        }
        double cut = 0.9 * ridge;
        while (cut > LEAST_EIGENVALUE && !factorise(fit, fit->covariance, cut / 0.9))
            cut /= 2;
        ridge -= cut;
    }
    return GSEL_NO_FIT;
}

gsel_status gsel_constrained_fit(gsel_constrained *fit, const gsel_graph *graph, int level,
                                 gsel_reading reading, gsel_error *err)
{
    memset(fit->covariance, 0, (size_t)fit->p * fit->p * sizeof *fit->covariance);
    set_diagonal(fit, 1);
    size_t pairs = gsel_pairs(fit->p);
    if (!memchr(graph->edges + level * pairs, 0, pairs)) {
        /* The complete graph leaves the sample as it is. */
        memcpy(fit->covariance, fit->observed, (size_t)fit->p * fit->p * sizeof *fit->observed);
        fit->converged = true;
    } else {
        list_neighbours(fit, graph->edges + level * pairs);
        gsel_status status = reading == GSEL_UNDIRECTED ? start_undirected(fit, err) : GSEL_OK;
        if (status != GSEL_OK || (status = sweep(fit, reading, MAX_SWEEPS, err)))
            return status;
    }
    return factorise(fit, fit->covariance, LEAST_EIGENVALUE) && invert(fit) ? GSEL_OK : GSEL_NO_FIT;
}
