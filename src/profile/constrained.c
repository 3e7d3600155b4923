#include "profile/constrained.h"

#include <string.h>

#include "base/cholesky.h"
#include "base/dot.h"
#include "base/numeric.h"

enum { MAX_SWEEPS = 5000, MAX_RIDGES = 60, SWEEPS_PER_RIDGE = 5 };
static const double TOLERANCE = 1e-10, LEAST_EIGENVALUE = 1e-9;

gsel_constrained gsel_constrained_new(const gsel_job *job, gsel_arena *arena)
{
    size_t p = job->data->shape.p;
    return (gsel_constrained){.job = job,
                              .p = (int)p,
                              .observed = GSEL_NEW(arena, double, p *p),
                              .covariance = GSEL_NEW(arena, double, p *p),
                              .concentration = GSEL_NEW(arena, double, p *p),
                              .neighbours = GSEL_NEW(arena, int, p),
                              .factor = GSEL_NEW(arena, double, p *p),
                              .products = GSEL_NEW(arena, double, p),
                              .slopes = GSEL_NEW(arena, double, p),
                              .column = GSEL_NEW(arena, double, p)};
}

static double dot(const gsel_constrained *fit, const double *x, const double *y)
{
    return GSEL_DISPATCH(fit->job->simd, gsel_dot)(x, y, fit->p);
}

static void add_scaled(const gsel_constrained *fit, double scale, const double *x, double *y)
{
    GSEL_DISPATCH(fit->job->simd, gsel_axpy)(scale, x, y, fit->p);
}

/* Factorises the matrix with `shift` taken off its diagonal. */
static bool factorise(gsel_constrained *fit, const double *matrix, double shift)
{
    int p = fit->p;
    memcpy(fit->factor, matrix, (size_t)p * p * sizeof *matrix);
    for (int a = 0; a < p; a++)
        fit->factor[a * p + a] -= shift;
    return gsel_cholesky(fit->factor, p, p);
}

static bool invert(gsel_constrained *fit)
{
    if (!factorise(fit, fit->covariance, 0))
        return false;
    fit->log_det = gsel_cholesky_log_det(fit->factor, fit->p, fit->p);
    gsel_cholesky_invert(fit->factor, fit->p, fit->p, fit->concentration);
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
static double update_undirected(gsel_constrained *fit, int a, int degree)
{
    int p = fit->p;
    for (int i = 0; i < degree; i++) {
        fit->slopes[i] = fit->observed[a * p + fit->neighbours[i]];
        for (int j = 0; j <= i; j++)
            fit->factor[i * degree + j] =
                fit->covariance[fit->neighbours[i] * p + fit->neighbours[j]];
    }
    if (!gsel_cholesky(fit->factor, degree, degree))
        return NAN;
    gsel_cholesky_solve(fit->factor, degree, degree, fit->slopes);
    memset(fit->column, 0, p * sizeof *fit->column);
    for (int i = 0; i < degree; i++)
        add_scaled(fit, fit->slopes[i], fit->covariance + fit->neighbours[i] * p, fit->column);
    fit->column[a] = fit->covariance[a * p + a];
    return replace_column(fit, a);
}

/* Adds weight * v v' to the concentration. */
static void add_outer(gsel_constrained *fit, double weight, const double *v)
{
    for (int b = 0; b < fit->p; b++)
        add_scaled(fit, weight * v[b], v, fit->concentration + b * fit->p);
}

/* Iterative conditional fitting (Chaudhuri, Drton and Richardson 2007): a is regressed on its
 * neighbours' pseudo-variables, whose coefficients are rows of the others' inverse covariance. */
static double update_bidirected(gsel_constrained *fit, int a, int degree)
{
    int p = fit->p;
    double *inverse = fit->concentration, *direction = fit->products;
    memcpy(direction, inverse + a * p, p * sizeof *direction);
    add_outer(fit, -1 / direction[a], direction);
    for (int i = 0; i < degree; i++) {
        const double *pseudo = inverse + fit->neighbours[i] * p;
        for (int b = 0; b < p; b++)
            fit->products[b] = dot(fit, pseudo, fit->observed + b * p);
        fit->slopes[i] = fit->products[a];
        for (int j = 0; j <= i; j++)
            fit->factor[i * degree + j] = dot(fit, fit->products, inverse + fit->neighbours[j] * p);
    }
    if (!gsel_cholesky(fit->factor, degree, degree))
        return NAN;
    gsel_cholesky_solve(fit->factor, degree, degree, fit->slopes);

    memset(fit->column, 0, p * sizeof *fit->column);
    memset(direction, 0, p * sizeof *direction);
    for (int i = 0; i < degree; i++) {
        fit->column[fit->neighbours[i]] = fit->slopes[i];
        add_scaled(fit, fit->slopes[i], inverse + fit->neighbours[i] * p, direction);
    }
    double unexplained = 1 - dot(fit, direction, fit->observed + a * p);
    if (!(unexplained > LEAST_EIGENVALUE))
        return NAN;
    fit->column[a] = unexplained + dot(fit, direction, fit->column);
    direction[a] = -1;
    add_outer(fit, 1 / unexplained, direction);
    return replace_column(fit, a);
}

static gsel_status sweep(gsel_constrained *fit, const gsel_graph *graph, int level,
                         gsel_reading reading, int most, gsel_error *err)
{
    fit->converged = false;
    for (int count = 0; count < most && !fit->converged; count++) {
        if (gsel_job_poll(fit->job, err))
            return err->code;
        if (reading == GSEL_BIDIRECTED && !invert(fit))
            return GSEL_NO_FIT;
        fit->converged = true;
        for (int a = 0; a < fit->p; a++) {
            int degree = 0;
            for (int b = 0; b < fit->p; b++)
                if (b != a && *gsel_graph_edge(graph, level, a, b))
                    fit->neighbours[degree++] = b;
            double change = reading == GSEL_UNDIRECTED ? update_undirected(fit, a, degree)
                                                       : update_bidirected(fit, a, degree);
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
static gsel_status start_undirected(gsel_constrained *fit, const gsel_graph *graph, int level,
                                    gsel_error *err)
{
    memcpy(fit->covariance, fit->observed, (size_t)fit->p * fit->p * sizeof *fit->observed);
    if (factorise(fit, fit->covariance, LEAST_EIGENVALUE))
        return GSEL_OK;
    double ridge = 0.1;
    for (int round = 0; round < MAX_RIDGES && ridge > LEAST_EIGENVALUE; round++) {
        set_diagonal(fit, 1 + ridge);
        gsel_status status = sweep(fit, graph, level, GSEL_UNDIRECTED, SWEEPS_PER_RIDGE, err);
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
        gsel_status status =
            reading == GSEL_UNDIRECTED ? start_undirected(fit, graph, level, err) : GSEL_OK;
        if (status != GSEL_OK || (status = sweep(fit, graph, level, reading, MAX_SWEEPS, err)))
            return status;
    }
    return factorise(fit, fit->covariance, LEAST_EIGENVALUE) && invert(fit) ? GSEL_OK : GSEL_NO_FIT;
}
