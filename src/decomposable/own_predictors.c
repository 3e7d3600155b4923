/* Responses with predictors of their own: seemingly unrelated regressions, whose residuals have the
 * graph. No closed form integrates out both the coefficients and the precision matrix, so they take
 * turns. The graph moves given the residuals, with the precision integrated out; a response's set
 * moves given the precision, with that response's coefficients integrated out.
 *
 * The priors are (7). A predictor may be local or a hub, and the covariance's scale is learned,
 * since the residual variance may be any small part of the total. */
#include <cblas.h>
#include <float.h>
#include <string.h>

#include "decomposable/moves.h"
#include "numeric/cholesky.h"
#include "numeric/dot.h"

/* The model. A coefficient's prior is then Student's t with two degrees of freedom and scale 0.22.
 */
static const double SLAB_SHAPE = 1, SLAB_RATE = 0.05;
static const double SCALE_SHAPE = 0.5;

/* One response's regression, given the other responses' residuals. */
typedef struct response_update {
    gsel_covariate_chain *chain;
    int response;
    double precision;
    double lone_effect; /* the prior probability that a predictor which acts, acts here alone */
    int acting;         /* predictors that act on any response */
} response_update;

/* Sets the regression up for the response, less what the other residuals predict of it. */
static void begin_response(response_update *now)
{
    gsel_covariate_chain *chain = now->chain;
    const gsel_reduced_data *columns = chain->model->columns;
    int v = now->response, size = 0;
    const double *row = chain->precision + (size_t)v * columns->responses;
    now->precision = row[v];
    memcpy(chain->own.target, gsel_reduced_column(columns, columns->predictors + v),
           columns->rows * sizeof(double));
    for (int u = 0; u < columns->responses; u++)
        if (u != v && row[u] != 0)
            gsel_reduced_add(columns, row[u] / row[v], gsel_own_residual(chain, u),
                             chain->own.target);
    gsel_reduced_project(columns, chain->own.target, chain->regression.rows);
    chain->regression.rows[columns->predictors] = 0;
    for (int j = 0; j < columns->predictors; j++)
        if (gsel_own_coefficients(chain, v)[j] != 0)
            chain->regression.members[size++] = j;
    gsel_regression_start(&chain->regression, size, 1 / (row[v] * chain->own.slab_variances[v]));
}

static void flip(response_update *now, int predictor)
{
    int *effect_counts = &now->chain->own.effect_counts[predictor];
    gsel_regression_flip(&now->chain->regression, predictor);
    now->acting -= *effect_counts > 0;
    *effect_counts += now->chain->regression.is_member[predictor] ? 1 : -1;
    now->acting += *effect_counts > 0;
}

/* The odds (14) that the predictor acts on this response are scale * exp(evidence). */
static double odds_scale(const response_update *now, int predictor, double *evidence)
{
    const gsel_covariate_model *model = now->chain->model;
    const gsel_regression *regression = &now->chain->regression;
    bool member = regression->is_member[predictor];
    int elsewhere = now->chain->own.effect_counts[predictor] - member;
    double prior = elsewhere > 0 ? gsel_further_effect_odds(model, elsewhere)
                                 : now->lone_effect * gsel_set_prior_odds(&model->predictor_prior,
                                                                          now->acting - member);
    double pivot = fabs(regression->pivots[predictor]), inverse = 1 / pivot;
    double entry = regression->rows[predictor];
    *evidence = now->precision / 2 * entry * entry * inverse;
    return prior * sqrt(regression->state->ridge * (member ? pivot : inverse));
}

static void draw_each(response_update *now)
{
    gsel_covariate_chain *chain = now->chain;
    const gsel_reduced_data *columns = chain->model->columns;
    const gsel_regression *regression = &chain->regression;
    double share = 1.0 / columns->varying_responses;
    for (int j = 0; j < columns->predictors; j++) {
        bool member = regression->is_member[j];
        double probability = 0, evidence;
        if (member || (regression->state->size < chain->model->max_predictors &&
                       gsel_regression_can_add(regression, j))) {
            double scale = odds_scale(now, j, &evidence);
            probability = scale / (scale + exp(-evidence));
        }
        chain->sums[chain->at.effects + (size_t)j * columns->responses + now->response] +=
            probability;
        chain->sums[chain->at.predictors + j] +=
            share * (chain->own.effect_counts[j] > member ? 1 : probability);
        if ((gsel_rng_uniform(&chain->state->rng) < probability) != member)
            flip(now, j);
    }
}

/* Drops a random member and draws its successor, which may be itself, from all the rest. */
static void swap_member(response_update *now)
{
    gsel_covariate_chain *chain = now->chain;
    const gsel_regression *regression = &chain->regression;
    int predictors = chain->model->columns->predictors;
    int old = regression->members[gsel_rng_below(&chain->state->rng, regression->state->size)];
    flip(now, old);
    for (int j = 0; j < predictors; j++) {
        double evidence = 0;
        double scale = gsel_regression_can_add(regression, j) ? odds_scale(now, j, &evidence) : 0;
        chain->weights[j] = log(scale) + evidence;
    }
    int new = gsel_choose_by_log_weight(&chain->state->rng, chain->weights, predictors);
    flip(now, new < 0 ? old : new);
}

/* Draws the members' coefficients, and then their variance. */
static void end_response(const response_update *now)
{
    gsel_covariate_chain *chain = now->chain;
    const gsel_reduced_data *columns = chain->model->columns;
    const gsel_regression *regression = &chain->regression;
    int size = regression->state->size, v = now->response;
    double *covariance = chain->own.covariance, *noise = chain->weights, squares = 0;
    for (int i = 0; i < size; i++) {
        for (int k = 0; k <= i; k++)
            covariance[i * size + k] =
                -gsel_regression_row(regression, 1 + i)[regression->members[k]];
        noise[i] = gsel_rng_normal(&chain->state->rng) / sqrt(now->precision);
    }
    /* The ridge and the test for collinear predictors keep this positive definite. */
    gsel_cholesky(covariance, size, size);
    memset(gsel_own_coefficients(chain, v), 0, columns->predictors * sizeof(double));
    memcpy(gsel_own_residual(chain, v), gsel_reduced_column(columns, columns->predictors + v),
           columns->rows * sizeof(double));
    for (int i = 0; i < size; i++) {
        int j = regression->members[i];
        double coefficient = regression->rows[j] + GSEL_DISPATCH(columns->simd, gsel_dot)(
                                                       covariance + i * size, noise, i + 1);
        gsel_own_coefficients(chain, v)[j] = coefficient;
        squares += coefficient * coefficient;
        gsel_reduced_add(columns, -coefficient, gsel_reduced_column(columns, j),
                         gsel_own_residual(chain, v));
    }
    chain->own.sizes[v] = size;
    chain->own.slab_variances[v] =
        (SLAB_RATE + squares / 2) / gsel_rng_gamma(&chain->state->rng, SLAB_SHAPE + size / 2.0);
}

/* Scales a symmetric matrix, given by its lower triangle, by the prior scales' inverse roots. */
static void rescale(const gsel_covariate_chain *chain, double *matrix)
{
    size_t nodes = chain->model->columns->responses;
    for (size_t u = 0; u < nodes; u++) {
        chain->weights[u] = 1 / sqrt(chain->own.prior_scales[u]);
        for (size_t v = 0; v <= u; v++)
            matrix[v * nodes + u] = matrix[u * nodes + v] *= chain->weights[u] * chain->weights[v];
    }
}

static void refresh_products(gsel_covariate_chain *chain)
{
    const gsel_reduced_data *columns = chain->model->columns;
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, columns->responses, columns->rows, 1,
                chain->own.residuals, columns->rows, 0, chain->own.products, columns->responses);
    rescale(chain, chain->own.products);
    for (size_t v = 0; v < (size_t)columns->responses; v++)
        chain->own.products[v * (columns->responses + 1)] += 1;
    chain->state->residuals_key++;
}

/* (13) */
static void draw_prior_scale(gsel_covariate_chain *chain, int v)
{
    const gsel_adjacency *links =
        chain->model->directed ? &chain->dag.children : &chain->chordal.neighbours;
    int degree = gsel_bitset_count(gsel_adjacent(links, v), links->words);
    if (chain->model->directed)
        degree += gsel_bitset_count(gsel_adjacent(&chain->dag.parents, v), links->words);
    double df = chain->model->prior_df;
    chain->own.prior_scales[v] =
        gsel_rng_gamma(&chain->state->rng, SCALE_SHAPE + (df + degree) / 2) /
        (SCALE_SHAPE / df + chain->precision[(size_t)v * (links->nodes + 1)] / 2);
}

/* And then the prior scales. */
static void draw_precision(gsel_covariate_chain *chain)
{
    size_t nodes = chain->model->columns->responses;
    memset(chain->precision, 0, nodes * nodes * sizeof *chain->precision);
    /* R is at least the identity, so the draw cannot fail. */
    gsel_scorer_draw_precision(&chain->scorer, gsel_covariate_chain_parents(chain),
                               &chain->state->rng, chain->precision);
    rescale(chain, chain->precision);
    if (chain->model->directed)
        gsel_dag_find_children(&chain->dag);
    for (size_t v = 0; v < nodes; v++)
        if (!gsel_response_is_constant(chain->model->columns, (int)v))
            draw_prior_scale(chain, (int)v);
}

void gsel_update_prior_scales(gsel_covariate_chain *chain)
{
    draw_precision(chain);
    refresh_products(chain);
}

void gsel_update_own_predictors(gsel_covariate_chain *chain)
{
    const gsel_reduced_data *columns = chain->model->columns;
    draw_precision(chain);
    response_update now = {.chain = chain};
    double harmonic = 0;
    for (int k = 1; k <= columns->varying_responses; k++)
        harmonic += 1.0 / k;
    now.lone_effect = 1 / (harmonic * columns->varying_responses);
    for (int j = 0; j < columns->predictors; j++)
        now.acting += chain->own.effect_counts[j] > 0;
    for (; now.response < columns->responses; now.response++) {
        if (gsel_response_is_constant(columns, now.response))
            continue;
        begin_response(&now);
        draw_each(&now);
        if (chain->regression.state->size > 0)
            swap_member(&now);
        end_response(&now);
    }
    gsel_update_own_rows(chain);
    refresh_products(chain);
}

/* Members start with a coefficient too small to matter. */
void gsel_start_own_predictors(gsel_covariate_chain *chain, int random_members)
{
    const gsel_reduced_data *columns = chain->model->columns;
    memcpy(chain->own.residuals, gsel_reduced_column(columns, columns->predictors),
           (size_t)columns->responses * columns->rows * sizeof(double));
    for (int v = 0; v < columns->responses; v++) {
        chain->own.prior_scales[v] = 1;
        chain->own.slab_variances[v] = SLAB_RATE;
        for (int i = 0; i < random_members && !gsel_response_is_constant(columns, v); i++) {
            size_t j = gsel_rng_below(&chain->state->rng, columns->predictors);
            if (columns->constant[j] || gsel_own_coefficients(chain, v)[j] != 0)
                continue;
            gsel_own_coefficients(chain, v)[j] = DBL_MIN;
            chain->own.effect_counts[j]++;
        }
    }
    refresh_products(chain);
}
