#include "lasso/linear.h"

#include <string.h>

#include "base/numeric.h"
#include "lasso/descent.h"
#include "numeric/dot.h"

enum { PATH_STEPS = 100, MAX_ROUNDS = 2000, SWEEPS_PER_ROUND = 4 };

/* With more columns than rows, noise alone keeps the deviance falling fast enough to pass the usual
 * rule. A short path then also ends at twice the parameters of its best fit, and this many more. */
enum { SPARE_PARAMETERS_PER_GROUP = 25 };

static const double largest_tolerance = 1e-6;
static const double least_unexplained = 1e-3; /* of the response's variance; the path ends there */

void gsel_linear_lasso_standardise(const gsel_data *data, double *products)
{
    size_t p = data->shape.p;
    for (int x = 0; x < data->shape.q; x++) {
        double *own = products + x * p * p;
        double share = (double)gsel_data_rows(data, x) / (double)data->shape.n;
        for (size_t j = 0; j < p; j++)
            for (size_t k = 0; k < j; k++) {
                double squares = own[j * p + j] * own[k * p + k];
                own[j * p + k] = own[k * p + j] =
                    squares > 0 ? share * own[j * p + k] / sqrt(squares) : 0;
            }
        for (size_t j = 0; j < p; j++)
            own[j * p + j] = own[j * p + j] > 0 ? share : 0;
    }
}

gsel_linear_lasso gsel_linear_lasso_new(const gsel_data *data, gsel_linear_moments moments,
                                        double sharing, gsel_simd simd, gsel_arena *arena)
{
    int p = data->shape.p, q = data->shape.q;
    gsel_linear_lasso solver = {
        .data = data,
        .products = moments.products,
        .inflation = moments.inflation,
        .sharing = sharing,
        .models = GSEL_NEW(arena, gsel_lasso, q),
        .places = GSEL_NEW(arena, int, ((size_t)q * p)),
        .shared = {.values = GSEL_NEW(arena, double, p), .columns = GSEL_NEW(arena, int, p)},
        .total_gradient = GSEL_NEW(arena, double, p),
        .pooled = gsel_lasso_new(p, simd, arena),
        .pooled_products = GSEL_NEW(arena, double, (q > 1 ? (size_t)p * p : 0)),
        .targets = GSEL_NEW(arena, double, ((q + 1) * (size_t)p))};
    for (int x = 0; x < q && !arena->failed; x++)
        solver.models[x] = gsel_lasso_new(p, simd, arena);
    return solver;
}

static void add_gradients(gsel_linear_lasso *solver)
{
    int p = solver->data->shape.p;
    double *total = solver->total_gradient;
    memset(total, 0, p * sizeof *total);
    for (int k = 0; k < solver->count && solver->shares; k++) {
        const double *gradient = solver->groups[k].model->gradient;
#pragma omp simd
        for (int j = 0; j < p; j++)
            total[j] += gradient[j];
    }
    total[solver->response] = 0;
}

/* The lambda at which the present gradients would let a coefficient in. */
static double entry_lambda(const gsel_linear_lasso *solver, const gsel_lasso *model, int column)
{
    return fmax(fabs(model->gradient[column]) / model->factor[column],
                fabs(solver->total_gradient[column]));
}

static bool can_use(const gsel_shared_group *group, int column)
{
    return group->place[column] < group->model->size;
}

/* Returns the penalty on the group's own parts, in units of lambda. */
static double start_group(gsel_linear_lasso *solver, int group)
{
    const gsel_shape *shape = &solver->data->shape;
    size_t p = shape->p, response = solver->response;
    const double *products = solver->products + group * p * p;
    double rows = (double)gsel_data_rows(solver->data, group);
    double ratio = solver->sharing * sqrt(shape->q * rows / (double)shape->n);
    gsel_lasso *model = &solver->models[group];
    int *place = solver->places + group * p;
    for (size_t j = 0; j < p; j++) {
        bool is_usable = j != response && products[j * (p + 1)] > 0;
        place[j] = (int)(is_usable ? j : p);
        model->factor[j] = is_usable ? ratio : INFINITY;
    }
    gsel_lasso_start_empty(model, products, p, shape->p, products + response * p);
    solver->groups[solver->count++] = (gsel_shared_group){model, place};
    return ratio;
}

static void start_pooled(gsel_linear_lasso *solver, uint64_t groups)
{
    size_t p = solver->data->shape.p;
    double *sum = solver->pooled_products;
    if (groups != solver->pooled_groups) {
        memset(sum, 0, p * p * sizeof *sum);
        for (int k = 0; k < solver->count; k++)
            GSEL_DISPATCH(solver->pooled.simd, gsel_axpy)
        (1, solver->groups[k].model->gram, sum, p * p);
        solver->pooled_groups = groups;
    }
    for (size_t j = 0; j < p; j++)
        solver->pooled.factor[j] = (int)j == solver->response ? INFINITY : 1;
    gsel_lasso_start_empty(&solver->pooled, sum, p, (int)p, sum + solver->response * p);
}

/* Returns the least lambda at which every slope is 0. */
static double start(gsel_linear_lasso *solver, int response)
{
    size_t p = solver->data->shape.p;
    solver->response = response;
    solver->count = solver->shared.count = 0;
    memset(solver->shared.values, 0, p * sizeof(double));
    double ratios = 0;
    uint64_t groups = 0;
    for (int x = 0; x < solver->data->shape.q; x++)
        if (solver->products[x * p * p + response * (p + 1)] > 0) {
            ratios += start_group(solver, x);
            groups |= (uint64_t)1 << x;
        }
    solver->shares = solver->count > 1 && ratios > 1;
    if (solver->shares)
        start_pooled(solver, groups);
    add_gradients(solver);
    double largest = 0;
    for (const gsel_shared_group *g = solver->groups; g < solver->groups + solver->count; g++)
        for (int j = 0; j < (int)p; j++)
            largest = can_use(g, j) ? fmax(largest, entry_lambda(solver, g->model, j)) : largest;
    return largest;
}

/* Lists the shared coefficients that are or should be nonzero. True if any of them is 0. */
static bool admit_shared(gsel_linear_lasso *solver, double lambda, double tolerance)
{
    gsel_shared *shared = &solver->shared;
    bool has_new = false;
    add_gradients(solver);
    shared->count = 0;
    for (int j = 0; j < solver->data->shape.p; j++) {
        bool is_new = shared->values[j] == 0;
        if (is_new && fabs(solver->total_gradient[j]) - lambda <= tolerance)
            continue;
        shared->columns[shared->count++] = j;
        has_new |= is_new;
    }
    return has_new;
}

/* Solves for the shared parts, with the own parts held fixed. */
static void solve_shared(gsel_linear_lasso *solver, double lambda, double tolerance)
{
    size_t p = solver->data->shape.p;
    gsel_lasso *pooled = &solver->pooled;
    double *target = solver->targets + solver->data->shape.q * p, *shared = solver->shared.values;
    add_gradients(solver);
    memcpy(target, solver->total_gradient, p * sizeof *target);
    memcpy(pooled->beta, shared, p * sizeof *shared);
    gsel_lasso_set_gradient(pooled, target);
    gsel_lasso_solve(pooled, lambda, tolerance);
    for (size_t j = 0; j < p; j++) {
        for (int k = 0; k < solver->count && shared[j] != pooled->beta[j]; k++) {
            gsel_lasso *model = solver->groups[k].model;
            GSEL_DISPATCH(model->simd, gsel_axpy)
            (shared[j] - pooled->beta[j], model->gram + j * p, model->gradient, p);
        }
        shared[j] = pooled->beta[j];
    }
}

/* Solves for each group's own parts, with the shared parts held fixed. */
static bool solve_own(gsel_linear_lasso *solver, double lambda, double tolerance)
{
    size_t p = solver->data->shape.p;
    bool solved = true;
    for (int k = 0; k < solver->count; k++) {
        gsel_lasso *model = solver->groups[k].model;
        if (solver->shares) {
            memcpy(solver->targets + k * p, model->gradient, p * sizeof(double));
            gsel_lasso_set_gradient(model, solver->targets + k * p);
        }
        solved &= gsel_lasso_solve(model, lambda, tolerance);
    }
    return solved;
}

/* Until the conditions (2) hold. The two solves cope with correlated columns, and the sweeps pass
 * weight between a column's shared and own parts. */
static bool solve(gsel_linear_lasso *solver, double lambda)
{
    double tolerance = fmin(largest_tolerance, 0.01 * lambda * fmin(solver->sharing, 1));
    if (!solver->shares)
        return solve_own(solver, lambda, tolerance);
    for (int round = 0; round < MAX_ROUNDS; round++) {
        if (round > 0)
            solve_own(solver, lambda, tolerance);
        solve_shared(solver, lambda, tolerance);
        admit_shared(solver, lambda, tolerance);
        if (gsel_shared_solve(&solver->shared, solver->groups, solver->count, lambda, lambda,
                              tolerance, SWEEPS_PER_ROUND) &&
            !admit_shared(solver, lambda, tolerance))
            return true;
    }
    return false;
}

typedef struct solution {
    double unexplained; /* RSS, as a share of the response's sum of squares */
    int parameters;
} solution;

static solution measure(const gsel_linear_lasso *solver)
{
    const double *shared = solver->shared.values;
    double total = 0, explained = 0;
    int p = solver->data->shape.p, parameters = 0;
    for (int j = 0; j < p; j++)
        parameters += shared[j] != 0;
    for (int k = 0; k < solver->count; k++) {
        const gsel_lasso *model = solver->groups[k].model;
        const double *products = model->gram + (size_t)solver->response * p;
        total += products[solver->response];
#pragma omp simd reduction(+ : explained, parameters)
        for (int j = 0; j < p; j++) {
            explained += (model->beta[j] + shared[j]) * (products[j] + model->gradient[j]);
            parameters += model->beta[j] != 0;
        }
    }
    return (solution){fmax(1 - explained / total, least_unexplained * least_unexplained),
                      parameters};
}

static void record(const gsel_linear_lasso *solver, double lambda, bool chosen,
                   gsel_node_slopes *fit)
{
    int p = solver->data->shape.p;
    for (const gsel_shared_group *g = solver->groups; g < solver->groups + solver->count; g++) {
        size_t first = (size_t)(g->model - solver->models) * p;
        for (int j = 0; j < p; j++) {
            double slope = can_use(g, j) ? g->model->beta[j] + solver->shared.values[j] : 0;
            if (slope != 0 && fit->scores[first + j] == 0)
                fit->scores[first + j] = lambda;
            if (chosen)
                fit->slopes[first + j] = slope;
        }
    }
}

static void score_the_rest(const gsel_linear_lasso *solver, double lambda, gsel_node_slopes *fit)
{
    int p = solver->data->shape.p;
    for (const gsel_shared_group *g = solver->groups; g < solver->groups + solver->count; g++) {
        double *scores = fit->scores + (size_t)(g->model - solver->models) * p;
        for (int j = 0; j < p; j++)
            if (can_use(g, j) && scores[j] == 0)
                scores[j] = fmin(entry_lambda(solver, g->model, j), lambda);
    }
}

void gsel_linear_lasso_fit(gsel_linear_lasso *solver, int response, gsel_tuning tuning,
                           gsel_node_slopes *fit)
{
    const gsel_shape *shape = &solver->data->shape;
    memset(fit->slopes, 0, (size_t)shape->q * shape->p * sizeof(double));
    memset(fit->scores, 0, (size_t)shape->q * shape->p * sizeof(double));
    fit->converged = true;
    double largest = start(solver, response), rows = 0;
    if (largest < 1e-12) /* nothing but rounding */
        return;
    for (int k = 0; k < solver->count; k++)
        rows +=
            (double)gsel_data_rows(solver->data, (int)(solver->groups[k].model - solver->models));

    double columns = (shape->p - 1.0) * (shape->q + (shape->q > 1));
    double cost = log(rows) + (tuning.extended ? 0.5 * log(columns) : 0);
    gsel_penalties penalties =
        gsel_penalties_start(tuning, largest, rows < columns ? 1e-2 : 1e-4, PATH_STEPS, cost);
    int best_parameters = 0;
    while (gsel_penalties_next(&penalties)) {
        fit->converged &= solve(solver, penalties.lambda);
        solution found = measure(solver);
        /* The criterion (3) falls without bound as the parameters use up the rows. */
        if (isnan(tuning.lambda) && 2 * found.parameters > rows - solver->count)
            break;
        double deviance = (rows - solver->count) * log(found.unexplained) / solver->inflation;
        bool chosen = gsel_penalties_offer(&penalties, deviance, cost * found.parameters);
        record(solver, penalties.lambda, chosen, fit);
        best_parameters = chosen ? found.parameters : best_parameters;
        bool is_far_past =
            !tuning.full_path && rows < columns &&
            found.parameters > 2 * best_parameters + SPARE_PARAMETERS_PER_GROUP * shape->q;
        if (isnan(tuning.lambda) && (is_far_past || found.unexplained < least_unexplained))
            break;
    }
    score_the_rest(solver, penalties.lambda, fit);
}
