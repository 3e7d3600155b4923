/* Proximal Newton steps on a Hessian that is kept from one lambda to the next. Gradients are always
 * exact, so an old Hessian costs steps and never accuracy. */
#include "lasso/logistic.h"

#include <string.h>

#include "base/numeric.h"
#include "lasso/descent.h"

enum { PATH_STEPS = 100, MAX_NEWTON_STEPS = 200, MAX_HALVINGS = 30, MAX_SWEEPS = 1000 };

static const double largest_tolerance = 1e-5;
static const double rough_coarseness =
    5; /* multiplies the tolerance of a fit that cannot be kept */
/* Of a guess, in last moves: 1 suits separated data, and the ratio of lambdas suits the rest. */
static const double reach = 0.95;
static const double objective_noise = 1e-6; /* of a deviance per row, computed in floats */

void gsel_logistic_lasso_init(gsel_logistic_lasso *solver, int p, int groups, const size_t *rows,
                              double sharing, gsel_simd simd)
{
    *solver = (gsel_logistic_lasso){.p = p, .groups = groups, .sharing = sharing};
    gsel_arena *arena = &solver->arena;
    solver->all = GSEL_NEW(arena, gsel_lasso_block, groups);
    solver->blocks = GSEL_NEW(arena, gsel_lasso_block *, groups);
    solver->shared = (gsel_shared){.values = GSEL_NEW(arena, double, p),
                                   .before = GSEL_NEW(arena, double, p),
                                   .earlier = GSEL_NEW(arena, double, p),
                                   .columns = GSEL_NEW(arena, int, p)};
    solver->total_gradient = GSEL_NEW(arena, double, p);
    for (int x = 0; x < groups && !arena->failed; x++)
        solver->all[x] = gsel_lasso_block_new(p, rows[x], simd, arena);
}

/* Otherwise a shared coefficient costs at least as much as the own ones that it would replace. */
static bool shares(const gsel_logistic_lasso *solver)
{
    return solver->count > 1 && solver->count * solver->sharing > 1;
}

static void add_gradients(gsel_logistic_lasso *solver)
{
    if (!shares(solver))
        return;
    double *total = solver->total_gradient;
    memset(total, 0, solver->p * sizeof *total);
    for (int x = 0; x < solver->count; x++) {
        const double *gradient = solver->blocks[x]->gradient;
#pragma omp simd
        for (int j = 0; j < solver->p; j++)
            total[j] += gradient[j];
    }
}

static double deviance(const gsel_logistic_lasso *solver)
{
    double sum = 0;
    for (int x = 0; x < solver->count; x++)
        sum += solver->blocks[x]->logit.deviance;
    return sum;
}

static double objective(const gsel_logistic_lasso *solver, double lambda)
{
    double shared = 0, own = 0;
    for (int k = 0; k < solver->shared.count; k++)
        shared += fabs(solver->shared.values[solver->shared.columns[k]]);
    for (int x = 0; x < solver->count; x++)
        for (int k = 0; k < solver->blocks[x]->admitted; k++)
            own += fabs(solver->blocks[x]->model.beta[k]);
    return deviance(solver) * solver->blocks[0]->per_row / 2 +
           lambda * (shared + solver->sharing * own);
}

static int parameters(const gsel_logistic_lasso *solver)
{
    int count = 0;
    for (int k = 0; k < solver->shared.count; k++)
        count += solver->shared.values[solver->shared.columns[k]] != 0;
    for (int x = 0; x < solver->count; x++)
        for (int k = 0; k < solver->blocks[x]->admitted; k++)
            count += solver->blocks[x]->model.beta[k] != 0;
    return count;
}

/* Watches the columns whose gradient passes `cutoff`. All gradients must be current. */
static bool screen(gsel_logistic_lasso *solver, double cutoff)
{
    bool found = false;
    for (int x = 0; x < solver->count; x++) {
        gsel_lasso_block *block = solver->blocks[x];
        int watched = block->watched;
        for (int k = watched; k < block->usable; k++)
            if (fabs(block->gradient[block->order[k]]) > cutoff * solver->sharing)
                gsel_lasso_block_watch(block, block->order[k]);
        for (int j = 0; j < solver->p && shares(solver); j++)
            if (fabs(solver->total_gradient[j]) > cutoff)
                gsel_lasso_block_watch(block, j);
        found |= block->watched > watched;
    }
    return found;
}

static bool is_watched(const gsel_logistic_lasso *solver, int column)
{
    for (int x = 0; x < solver->count; x++) {
        const gsel_lasso_block *block = solver->blocks[x];
        if (block->place[column] >= block->watched && block->place[column] < block->usable)
            return false;
    }
    return true;
}

/* Lists the shared coefficients that are or should be nonzero; returns their worst violation. */
static double admit_shared(gsel_logistic_lasso *solver, double lambda)
{
    gsel_shared *shared = &solver->shared;
    double worst = 0;
    shared->count = 0;
    for (int j = 0; j < solver->p; j++) {
        double violation =
            gsel_lasso_violation(shared->values[j], solver->total_gradient[j], lambda);
        shared->before[j] = shared->values[j];
        if (shared->values[j] == 0 && (violation <= 0 || !is_watched(solver, j)))
            continue;
        worst = GSEL_MAX(worst, violation);
        shared->columns[shared->count++] = j;
        for (int x = 0; x < solver->count && shared->values[j] == 0; x++)
            gsel_lasso_block_admit(solver->blocks[x], j);
    }
    return worst;
}

/* Admits the watched columns that should be nonzero; returns the worst violation among all. */
static double admit(gsel_logistic_lasso *solver, double lambda)
{
    double worst = shares(solver) ? admit_shared(solver, lambda) : 0;
    for (int x = 0; x < solver->count; x++) {
        gsel_lasso_block *block = solver->blocks[x];
        worst = GSEL_MAX(worst, fabs(block->logit.residual) * block->per_row);
        for (int k = 0; k < block->watched; k++) {
            int j = block->order[k];
            double own = k < block->admitted ? block->model.beta[k] : 0;
            double violation =
                gsel_lasso_violation(own, block->gradient[j], lambda * solver->sharing);
            worst = GSEL_MAX(worst, violation);
            if (k >= block->admitted && violation > 0)
                gsel_lasso_block_admit(block, j);
        }
    }
    return worst;
}

static void evaluate(gsel_logistic_lasso *solver)
{
    for (int x = 0; x < solver->count; x++)
        gsel_lasso_block_evaluate(solver->blocks[x], solver->shared.values);
    add_gradients(solver);
}

/* Returns whether the whole step lowered the objective. */
static bool newton_step(gsel_logistic_lasso *solver, double lambda, double tolerance)
{
    gsel_shared *shared = &solver->shared;
    double before = objective(solver, lambda), own_lambda = lambda * solver->sharing;
    gsel_shared_group groups[GSEL_MAX_GROUPS];
    for (int x = 0; x < solver->count; x++) {
        gsel_lasso_block_begin_step(solver->blocks[x]);
        groups[x] = (gsel_shared_group){&solver->blocks[x]->model, solver->blocks[x]->place};
    }
    if (shared->count > 0)
        gsel_shared_solve(shared, groups, solver->count, lambda, own_lambda, tolerance, MAX_SWEEPS);
    for (int x = 0; x < solver->count; x++) {
        if (shared->count == 0)
            gsel_lasso_solve(&solver->blocks[x]->model, own_lambda, tolerance);
        gsel_lasso_block_end_step(solver->blocks[x], shared->values, shared->before);
    }
    evaluate(solver);

    int halvings = 0;
    for (; objective(solver, lambda) > before + objective_noise && halvings < MAX_HALVINGS;
         halvings++) {
        for (int k = 0; k < shared->count; k++) {
            int j = shared->columns[k];
            shared->values[j] = (shared->values[j] + shared->before[j]) / 2;
        }
        for (int x = 0; x < solver->count; x++)
            gsel_lasso_block_halve_step(solver->blocks[x]);
        evaluate(solver);
    }
    return halvings == 0;
}

/* Renews the Hessians once the steps lost to their age have cost more than new ones would. */
static void age_hessians(gsel_logistic_lasso *solver, bool overshot)
{
    double price = 0;
    for (int x = 0; x < solver->count; x++) {
        const gsel_lasso_block *block = solver->blocks[x];
        double size = block->admitted;
        price += size * (size / 2 + 6);
        solver->wasted +=
            30 + size + block->watched + 40 * size * size / (double)block->packed->rows;
    }
    if (!overshot && solver->wasted < 2 * price)
        return;
    for (int x = 0; x < solver->count; x++)
        gsel_lasso_block_renew(solver->blocks[x], solver->shared.values);
    solver->wasted = 0;
}

/* Guesses the solution at `lambda`, and which columns matter there. */
static void predict(gsel_logistic_lasso *solver, double lambda, double previous)
{
    gsel_shared *shared = &solver->shared;
    for (int x = 0; x < solver->count; x++)
        solver->blocks[x]->watched = solver->blocks[x]->admitted;
    screen(solver, 2 * lambda - previous); /* the strong rule of Tibshirani et al. (2012) */
    for (int k = 0; k < shared->count; k++) {
        int j = shared->columns[k];
        shared->values[j] = gsel_extrapolated(shared->values[j], &shared->earlier[j], reach);
    }
    for (int x = 0; x < solver->count; x++)
        gsel_lasso_block_extrapolate(solver->blocks[x], reach);
    evaluate(solver);
}

/* Ends with all gradients current. */
static bool solve(gsel_logistic_lasso *solver, double lambda, double coarseness)
{
    double tolerance =
        coarseness * GSEL_MIN(largest_tolerance, 0.01 * lambda * GSEL_MIN(solver->sharing, 1));
    for (int step = 0; step < MAX_NEWTON_STEPS && !solver->arena.failed; step++) {
        double violation = admit(solver, lambda);
        if (violation <= tolerance) {
            for (int x = 0; x < solver->count; x++)
                gsel_lasso_block_look_around(solver->blocks[x]);
            add_gradients(solver);
            if (!screen(solver, lambda))
                return true;
            continue;
        }
        bool whole = newton_step(solver, lambda, GSEL_MAX(0.3 * tolerance, 0.01 * violation));
        if (!whole || step > 0)
            age_hessians(solver, !whole);
    }
    return false;
}

static double entry_lambda(const gsel_logistic_lasso *solver, const gsel_lasso_block *block,
                           int column)
{
    double own = fabs(block->gradient[column]) / solver->sharing;
    return shares(solver) ? GSEL_MAX(own, fabs(solver->total_gradient[column])) : own;
}

/* Returns the least lambda at which every slope is 0. */
static double start(gsel_logistic_lasso *solver, const gsel_packed_rows *groups, int response,
                    double rows)
{
    solver->count = solver->shared.count = 0;
    solver->wasted = 0;
    memset(solver->shared.values, 0, solver->p * sizeof(double));
    memset(solver->shared.before, 0, solver->p * sizeof(double));
    memset(solver->shared.earlier, 0, solver->p * sizeof(double));
    for (int x = 0; x < solver->groups; x++) {
        if (groups[x].scale[response] == 0)
            continue;
        solver->blocks[solver->count++] = &solver->all[x];
        gsel_lasso_block_start(&solver->all[x], &groups[x], response, 1 / rows);
    }
    add_gradients(solver);
    double largest = 0;
    for (int x = 0; x < solver->count; x++)
        for (int j = 0; j < solver->p; j++)
            largest = GSEL_MAX(largest, entry_lambda(solver, solver->blocks[x], j));
    return largest;
}

static void record(const gsel_logistic_lasso *solver, double lambda, bool chosen,
                   gsel_node_slopes *fit)
{
    for (int x = 0; x < solver->count; x++) {
        const gsel_lasso_block *block = solver->blocks[x];
        const gsel_packed_rows *packed = block->packed;
        size_t first = (size_t)(block - solver->all) * solver->p;
        if (chosen)
            memset(fit->slopes + first, 0, solver->p * sizeof(double));
        for (int k = 0; k < block->admitted; k++) {
            int j = block->order[k];
            double slope = (block->model.beta[k] + solver->shared.values[j]) * packed->scale[j];
            if (slope != 0 && fit->scores[first + j] == 0)
                fit->scores[first + j] = lambda;
            if (slope != 0 && chosen)
                fit->slopes[first + j] = slope;
        }
    }
}

static void score_the_rest(const gsel_logistic_lasso *solver, double lambda, gsel_node_slopes *fit)
{
    for (int x = 0; x < solver->count; x++) {
        const gsel_lasso_block *block = solver->blocks[x];
        double *scores = fit->scores + (size_t)(block - solver->all) * solver->p;
        for (int k = 0; k < block->usable; k++)
            if (scores[block->order[k]] == 0)
                scores[block->order[k]] =
                    fmin(entry_lambda(solver, block, block->order[k]), lambda);
    }
}

void gsel_logistic_lasso_fit(gsel_logistic_lasso *solver, const gsel_packed_rows *groups,
                             int response, gsel_tuning tuning, gsel_node_slopes *fit)
{
    size_t slopes = (size_t)solver->groups * solver->p;
    memset(fit->slopes, 0, slopes * sizeof(double));
    memset(fit->scores, 0, slopes * sizeof(double));
    fit->converged = true;
    double rows = 0, columns = (solver->p - 1.0) * (solver->groups + (solver->groups > 1));
    for (int x = 0; x < solver->groups; x++)
        rows += (double)groups[x].n;
    double previous = start(solver, groups, response, rows), null_deviance = deviance(solver);
    if (previous < 1e-7) /* nothing but rounding */
        return;

    double cost = log(rows) + (tuning.extended ? 0.5 * log(columns) : 0);
    gsel_penalties penalties =
        gsel_penalties_start(tuning, previous, rows < columns ? 1e-2 : 1e-4, PATH_STEPS, cost);
    bool contends = true;
    while (gsel_penalties_next(&penalties)) {
        if (penalties.step > 1)
            predict(solver, penalties.lambda, previous);
        bool rough = !contends;
        bool solved = solve(solver, penalties.lambda, rough ? rough_coarseness : 1);
        contends =
            gsel_penalties_contends(&penalties, deviance(solver) + cost * parameters(solver));
        fit->converged &= rough && contends ? solve(solver, penalties.lambda, 1) : solved;
        previous = penalties.lambda;
        bool chosen = gsel_penalties_offer(&penalties, deviance(solver), cost * parameters(solver));
        record(solver, penalties.lambda, chosen, fit);
        bool separated = penalties.deviance < 1e-3 * null_deviance;
        bool flat =
            penalties.step >= 5 && penalties.gain < GSEL_MIN(1e-5 * null_deviance, 0.1 * cost);
        if (isnan(tuning.lambda) && (separated || flat))
            break;
    }
    score_the_rest(solver, previous, fit);
}
