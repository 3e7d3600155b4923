#include "lasso/graphical.h"

#include <string.h>

#include "base/numeric.h"
#include "numeric/cholesky.h"
#include "numeric/dot.h"

enum { MAX_SWEEPS = 2000, POLLED_SIZE = 64 };

/* An entry of K counts twice in the penalty and an entry of T once. */
static const double effect_factor = 0.5;

/* Variables that can be solved apart from the rest (Witten, Friedman and Simon 2011). */
typedef struct component {
    const int *members;
    int given, size;
    size_t stride; /* of its covariance, in model->block */
} component;

static size_t padded(int size)
{
    return gsel_round_up(size, 8) | 8; /* aligned rows, whose columns spread over the cache */
}

gsel_graphical gsel_graphical_new(const double *sample, int given, int size, gsel_simd simd,
                                  gsel_arena *arena)
{
    return (gsel_graphical){
        .given = given,
        .size = size,
        .sample = sample,
        .covariance = GSEL_NEW(arena, double, (size_t)size *size),
        .slopes = GSEL_NEW(arena, double, (size_t)(size - given) * size),
        .scales = GSEL_NEW(arena, double, size - given),
        .lasso = gsel_lasso_new(size, simd, arena),
        .members = GSEL_NEW(arena, int, size),
        .seen = GSEL_NEW(arena, bool, size),
        .block = GSEL_NEW(arena, double, padded(size) * size),
        .target = GSEL_NEW(arena, double, size),
    };
}

double gsel_graphical_reset(gsel_graphical *model)
{
    size_t size = model->size, given = model->given;
    double largest = 0;
    for (size_t u = 0; u < size; u++)
        for (size_t v = 0; v < size; v++) {
            bool fixed = u == v || (u < given && v < given);
            double sample = model->sample[u * size + v];
            model->covariance[u * size + v] = fixed ? sample : 0;
            if (!fixed)
                largest = GSEL_MAX(largest, fabs(sample) / (v < given ? effect_factor : 1));
        }
    memset(model->slopes, 0, (size - given) * size * sizeof(double));
    for (size_t u = given; u < size; u++)
        model->scales[u - given] = 1 / model->sample[u * size + u];
    return largest;
}

void gsel_graphical_shrink(gsel_graphical *model, const double *sample, double ratio)
{
    double *covariance = model->covariance;
#pragma omp simd
    for (size_t i = 0; i < (size_t)model->size * model->size; i++)
        covariance[i] = sample[i] + ratio * (covariance[i] - sample[i]);
}

/* The given variables stay together, so they all start the first component. */
static component find_component(gsel_graphical *model, int root, double lambda)
{
    component part = {.members = model->members, .given = root == 0 ? model->given : 0};
    for (int v = root; v < root + GSEL_MAX(part.given, 1); v++)
        model->seen[model->members[part.size++] = v] = true;
    for (int k = 0; k < part.size && part.size < model->size - root; k++) {
        const double *row = model->sample + (size_t)model->members[k] * model->size;
        double cutoff = k < part.given ? lambda * effect_factor : lambda;
        for (int v = GSEL_MAX(root, model->given); v < model->size; v++)
            if (fabs(row[v]) > cutoff && !model->seen[v])
                model->seen[model->members[part.size++] = v] = true;
    }
    part.stride = padded(part.size);
    return part;
}

/* Refits one response. Returns how far its covariances moved; K^-1 may move `weight` times as far.
 */
static double update_column(gsel_graphical *model, const component *part, int k, double lambda,
                            double tolerance, double *weight)
{
    gsel_lasso *lasso = &model->lasso;
    int u = part->members[k], size = part->size;
    const double *sample = model->sample + (size_t)u * model->size;
    double *slopes = model->slopes + (size_t)(u - model->given) * model->size;
    double *row = model->block + k * part->stride, *fitted = model->target, length = 0;
    for (int i = 0; i < size; i++) {
        model->target[i] = sample[part->members[i]];
        length += fabs(lasso->beta[i] = slopes[part->members[i]]);
    }
    *weight = 1 + length * model->scales[u - model->given];
    lasso->factor[k] = INFINITY;
    gsel_lasso_start(lasso, model->block, part->stride, size, model->target);

    /* An exact solution leaves a positive variance, so a rough one that does not is refined. */
    double variance = 0;
    for (; !(variance > 0) && tolerance > 1e-15; tolerance /= 100) {
        gsel_lasso_solve(lasso, lambda, tolerance);
        variance = sample[u] - gsel_lasso_explained(lasso) +
                   2 * GSEL_DISPATCH(lasso->simd, gsel_dot)(lasso->beta, lasso->gradient, size);
    }
    lasso->factor[k] = 1;
    if (!(variance > 0))
        return INFINITY;

    double change = 0;
    fitted[k] = row[k] + lasso->gradient[k];
    for (int i = 0; i < size; i++) {
        double value = fitted[i] - lasso->gradient[i];
        change = GSEL_MAX(change, fabs(value - row[i]));
        model->block[i * part->stride + k] = row[i] = value;
        slopes[part->members[i]] = lasso->beta[i];
    }
    model->scales[u - model->given] = 1 / variance;
    return change;
}

static bool poll_stop(gsel_graphical *model)
{
    if (!model->stopped && model->monitor.stop)
        model->stopped = model->monitor.stop(model->monitor.context);
    return model->stopped;
}

static bool ascend(gsel_graphical *model, const component *part, double lambda, double tolerance)
{
    for (int k = 0; k < part->size; k++)
        model->lasso.factor[k] = k < part->given ? effect_factor : 1;
    double accuracy = 0.003 * lambda;
    for (int sweep = 0; sweep < MAX_SWEEPS; sweep++) {
        double change = 0, error = 0, heaviest = 1, weight;
        for (int k = part->given; k < part->size; k++) {
            double moved = update_column(model, part, k, lambda, accuracy, &weight);
            change = GSEL_MAX(change, moved);
            error = GSEL_MAX(error, moved * weight);
            heaviest = GSEL_MAX(heaviest, weight);
        }
        if (error <= tolerance && accuracy <= tolerance)
            return true;
        if (isinf(change) || (part->size >= POLLED_SIZE && poll_stop(model)))
            break;
        accuracy = GSEL_MAX(GSEL_MIN(accuracy / 2, 0.03 * change), 0.3 * tolerance / heaviest);
    }
    return false;
}

static void gather(gsel_graphical *model, const component *part)
{
    for (int k = 0; k < part->size; k++) {
        const double *row = model->covariance + (size_t)part->members[k] * model->size;
        for (int i = 0; i < part->size; i++)
            model->block[k * part->stride + i] = row[part->members[i]];
    }
}

/* Writes a row of the component's values into a full row, which is 0 elsewhere. */
static void spread(const component *part, const double *values, double *row, int size)
{
    memset(row, 0, size * sizeof *row);
    for (int i = 0; i < part->size; i++)
        row[part->members[i]] = values[i];
}

static void scatter(gsel_graphical *model, const component *part)
{
    size_t size = model->size;
    for (int k = 0; k < part->size; k++) {
        int u = part->members[k];
        spread(part, model->block + k * part->stride, model->covariance + u * size, model->size);
        if (k < part->given)
            continue;
        double *slopes = model->slopes + (u - model->given) * size;
        for (int i = 0; i < part->size; i++)
            model->target[i] = slopes[part->members[i]];
        spread(part, model->target, slopes, model->size);
    }
}

static void summarise(gsel_graphical *model, const component *part)
{
    int responses = part->size - part->given, stride = (int)part->stride;
    const int *members = part->members + part->given;
    for (int k = 0; k < responses; k++) {
        int u = members[k] - model->given;
        double *row = model->block + k * part->stride, sum = 0;
        for (int i = 0; i < k; i++) {
            row[i] = gsel_graphical_precision(model, u, members[i] - model->given);
            sum += 2 * fabs(row[i]);
            model->edges += row[i] != 0;
        }
        row[k] = model->scales[u];
        for (int i = 0; i < part->given; i++) {
            double effect = model->slopes[(size_t)u * model->size + i] * model->scales[u];
            sum += fabs(effect);
            model->effects += effect != 0;
        }
        model->absolute_sum += sum;
    }
    bool definite = gsel_cholesky_fast(model->block, responses, stride);
    model->log_det += definite ? gsel_cholesky_log_det(model->block, responses, stride) : NAN;
}

bool gsel_graphical_solve(gsel_graphical *model, double lambda, double tolerance)
{
    bool converged = true;
    model->log_det = model->absolute_sum = 0;
    model->edges = model->effects = 0;
    memset(model->seen, 0, model->size * sizeof *model->seen);
    poll_stop(model);
    for (int root = 0; root < model->size && !model->stopped; root++) {
        if (model->seen[root])
            continue;
        component part = find_component(model, root, lambda);
        gather(model, &part);
        converged &= ascend(model, &part, lambda, tolerance);
        scatter(model, &part);
        summarise(model, &part);
    }
    return converged && !model->stopped && !isnan(model->log_det);
}
