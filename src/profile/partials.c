#include "profile/partials.h"

#include <string.h>

static const float *weights_of(const gsel_partials *model, int a, int b)
{
    return gsel_partials_term(model, a, b).weights;
}

static double marginal_variance(const gsel_partials *model, int level, int a)
{
    double squares = gsel_sample_cross(model->sample, level)[a * model->p + a];
    return squares > 0 ? squares / gsel_sample_df(model->sample, level) : 0;
}

void gsel_partials_start(const gsel_partials *model)
{
    double spread = exp(gsel_rng_uniform(model->rng) - 0.25);
    for (int a = 0; a < model->p; a++)
        for (int x = 0; x < model->q; x++) {
            double variance = marginal_variance(model, x, a);
            model->scales[a * model->q + x] = variance > 0 ? spread / sqrt(variance) : 0;
        }
}

/* The product of y_b with a's residuals, leaving b out of a's regression. */
static void project(const gsel_partials *model, int a, int b, int first, int end,
                    double *restrict products)
{
    int q = model->q;
    for (int x = first; x < end; x++)
        products[x] = model->scales[a * q + x] * gsel_partials_cross(model, b, a)[x];
    GSEL_FOR_NEIGHBOURS (j, model, a) {
        const double *cross = gsel_partials_cross(model, b, j), *scales = model->scales + j * q;
        const float *weights = weights_of(model, a, j);
        for (int x = first; j != b && x < end; x++)
            products[x] -= weights[x] * scales[x] * cross[x];
    }
}

void gsel_partials_evidence(const gsel_partials *model, int a, int b, int first, int end,
                            gsel_quadratic *evidence)
{
    double forward[GSEL_MAX_GROUPS], backward[GSEL_MAX_GROUPS];
    project(model, a, b, first, end, forward);
    project(model, b, a, first, end, backward);
    for (int x = first, q = model->q; x < end; x++) {
        double d_a = model->scales[a * q + x], d_b = model->scales[b * q + x];
        double half = d_a > 0 && d_b > 0 ? model->power / 2 : 0;
        evidence[x] = (gsel_quadratic){half * (d_b * forward[x] + d_a * backward[x]),
                                       half * (d_a * d_a * gsel_partials_cross(model, a, a)[x] +
                                               d_b * d_b * gsel_partials_cross(model, b, b)[x])};
    }
}

void gsel_partials_join(const gsel_partials *model, int a, int b)
{
    gsel_bitset_add(model->adjacent + a * model->words, b);
    gsel_bitset_add(model->adjacent + b * model->words, a);
}

/* A Metropolis step on d^power exp(-curvature d^2 / 2 + slope d). The normal proposal at the mode
 * has the heavier tails, so no start is a trap. */
static double redraw_scale(double old, double power, double curvature, double slope, gsel_rng *rng)
{
    double root = sqrt(slope * slope + 4 * power * curvature);
    double mode = slope > 0 ? (slope + root) / (2 * curvature) : 2 * power / (root - slope);
    double new = mode + gsel_rng_normal(rng) / sqrt(curvature);
    if (new <= 0)
        return old;
    double log_ratio = power * (log(new / old) - (new - old) / mode);
    return log_ratio > 0 || gsel_rng_uniform(rng) < exp(log_ratio) ? new : old;
}

static void draw_scales_of(const gsel_partials *model, int a)
{
    int q = model->q;
    double slope[GSEL_MAX_GROUPS], squares[GSEL_MAX_GROUPS], products[GSEL_MAX_GROUPS];
    for (int x = 0; x < q; x++) {
        slope[x] = 0;
        squares[x] = 1;
    }
    GSEL_FOR_NEIGHBOURS (j, model, a) {
        if (!model->terms.pattern[gsel_pair_index(model->p, a, j)]) {
            gsel_bitset_remove(model->adjacent + a * model->words, j);
            continue;
        }
        project(model, j, a, 0, q, products);
        const float *weights = weights_of(model, a, j);
        for (int x = 0; x < q; x++) {
            double scale = model->scales[j * q + x], weight = scale > 0 ? weights[x] : 0;
            slope[x] += weight * (products[x] + scale * gsel_partials_cross(model, a, j)[x]) / 2;
            squares[x] += weight * weight;
        }
    }
    for (int x = 0; x < q; x++) {
        double *scale = &model->scales[a * q + x];
        double prior =
            marginal_variance(model, x, a) / (GSEL_SCALE_PRIOR_SPREAD * GSEL_SCALE_PRIOR_SPREAD);
        if (*scale > 0)
            *scale = redraw_scale(*scale, gsel_sample_df(model->sample, x) / 2,
                                  squares[x] * gsel_partials_cross(model, a, a)[x] / 2 + prior,
                                  slope[x], model->rng);
    }
}

void gsel_partials_draw_scales(const gsel_partials *model)
{
    for (int a = 0; a < model->p; a++)
        draw_scales_of(model, a);
}

void gsel_partials_concentration(const gsel_partials *model, int level, double *matrix)
{
    int p = model->p, q = model->q;
    memset(matrix, 0, (size_t)p * p * sizeof *matrix);
    for (int a = 0; a < p; a++) {
        double scale = model->scales[a * q + level];
        matrix[a * p + a] = scale * scale;
        GSEL_FOR_NEIGHBOURS (b, model, a)
            matrix[a * p + b] =
                -weights_of(model, a, b)[level] * scale * model->scales[b * q + level];
    }
}
