#include "support/check.h"

#include <string.h>

#include "base/numeric.h"
#include "lasso/latent.h"
#include "lasso/precision_path.h"
#include "lasso/standard.h"
#include "numeric/cholesky.h"
#include "support/numbers.h"

enum { MAX = 48 };

typedef double matrix[MAX * MAX]; /* rows MAX apart */

static const double kkt_tolerance = 1e-4;

/* Correlations of a broken chain with a common factor, in which two columns may be equal. */
static double *draw_sample(gsel_rng *rng, int size, gsel_arena *arena)
{
    size_t n = 8 + gsel_rng_below(rng, 80);
    double *columns = GSEL_NEW(arena, double, size *n),
           *sample = GSEL_NEW(arena, double, size *size);
    double loading = 1.5 * gsel_rng_below(rng, 2) * gsel_rng_uniform(rng);
    for (size_t i = 0; i < n; i++) {
        double common = loading * gsel_rng_normal(rng), chain = 0;
        for (int j = 0; j < size; j++) {
            chain = (j % 5 ? 0.7 * chain : 0) + gsel_rng_normal(rng);
            columns[j * n + i] = chain + common;
        }
    }
    if (gsel_rng_below(rng, 4) == 0)
        memcpy(columns + (size - 1) * n, columns + (size - 2) * n, n * sizeof *columns);
    for (int j = 0; j < size; j++)
        gsel_standardise(columns + j * n, n);
    gsel_correlate(columns, size, n, sample);
    return sample;
}

static void assert_stationary(double value, double gradient, double lambda)
{
    if (value == 0)
        assert_true(fabs(gradient) <= lambda + kkt_tolerance);
    else
        assert_near(gradient, -copysign(lambda, value), kkt_tolerance);
}

/* Overwrites its argument; returns the log determinant. */
static double invert(matrix values, int size, matrix inverse)
{
    assert_true(gsel_cholesky(values, size, MAX));
    gsel_cholesky_invert(values, size, MAX, inverse);
    return gsel_cholesky_log_det(values, size, MAX);
}

static void assert_conditional_optimum(const gsel_graphical *model, double lambda)
{
    int given = model->given, size = model->size, q = size - given;
    const double *sample = model->sample;
    matrix precision, inverse, slopes = {0}, fitted = {0}; /* B = -T K^-1, and V B */
    for (int i = 0; i < q * q; i++)
        precision[i / q * MAX + i % q] = gsel_graphical_precision(model, i / q, i % q);
    assert_near(invert(precision, q, inverse), model->log_det, 1e-8);
    for (int i = 0; i < given; i++)
        for (int u = 0; u < q; u++)
            for (int v = 0; v < q; v++)
                slopes[i * MAX + u] +=
                    model->slopes[v * size + i] * model->scales[v] * inverse[v * MAX + u];
    for (int i = 0; i < given; i++)
        for (int u = 0; u < q; u++) {
            for (int k = 0; k < given; k++)
                fitted[i * MAX + u] += sample[i * size + k] * slopes[k * MAX + u];
            assert_stationary(-model->slopes[u * size + i],
                              2 * (sample[i * size + given + u] - fitted[i * MAX + u]), lambda);
        }
    for (int u = 0; u < q; u++)
        for (int v = 0; v < q; v++) {
            double gradient = sample[(given + u) * size + given + v] - inverse[u * MAX + v];
            for (int i = 0; i < given; i++)
                gradient -= slopes[i * MAX + u] * fitted[i * MAX + v];
            assert_stationary(gsel_graphical_precision(model, u, v), gradient, u == v ? 0 : lambda);
        }
}

static void test_plain_and_conditional_paths_are_optimal(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(1);
    for (int trial = 0; trial < 40; trial++) {
        gsel_arena arena = {0};
        int given = trial % 2 * (int)gsel_rng_below(&rng, 20),
            size = given + 2 + (int)gsel_rng_below(&rng, 27);
        const double *sample = draw_sample(&rng, size, &arena);
        gsel_graphical model = gsel_graphical_new(sample, given, size, gsel_simd_best(), &arena);
        double lambda = gsel_graphical_reset(&model);
        for (int step = 0; step < 7; step++, lambda *= 0.6) {
            gsel_graphical_shrink(&model, sample, step ? 0.6 : 1);
            assert_true(gsel_graphical_solve(&model, lambda, GSEL_PRECISION_TOLERANCE));
            assert_int_equal(model.edges + model.effects > 0, step > 0);
            assert_conditional_optimum(&model, lambda);
        }
        gsel_arena_free(&arena);
    }
}

static void assert_latent_optimum(const gsel_latent *model, double lambda, double mu)
{
    int q = model->size;
    matrix marginal, inverse, slack;
    double loss = 0;
    for (int u = 0; u < q; u++)
        for (int v = 0; v < q; v++) {
            double entry = gsel_graphical_precision(&model->sparse, u, v);
            for (int k = 0; k < model->rank; k++)
                entry -= model->loadings[k * q + u] * model->loadings[k * q + v];
            loss += (marginal[u * MAX + v] = entry) * model->sample[u * q + v];
        }
    assert_near(loss - invert(marginal, q, inverse), model->loss, 1e-8);
    for (int u = 0; u < q; u++)
        for (int v = 0; v < q; v++) {
            double gradient = model->sample[u * q + v] - inverse[u * MAX + v];
            assert_stationary(gsel_graphical_precision(&model->sparse, u, v), gradient,
                              u == v ? 0 : lambda);
            slack[u * MAX + v] = (u == v) * (mu + 1e-8) - gradient;
        }
    for (int k = 0; k < model->rank; k++)
        for (int u = 0; u < q; u++) {
            double product = 0;
            for (int v = 0; v < q; v++)
                product += slack[u * MAX + v] * model->loadings[k * q + v];
            assert_near(product, 0, 1e-6);
        }
    assert_true(gsel_cholesky(slack, q, MAX));
}

static void test_latent_paths_are_optimal(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(2);
    int ranks = 0;
    for (int trial = 0; trial < 18; trial++) {
        gsel_arena arena = {0};
        int q = 2 + (int)gsel_rng_below(&rng, 28);
        gsel_latent model =
            gsel_latent_new(draw_sample(&rng, q, &arena), q, gsel_simd_best(), &arena);
        double lambda = gsel_latent_reset(&model);
        for (int step = 0; step < 7; step++, lambda *= 0.6) {
            double mu = lambda * sqrt(q) / (1 << trial % 3);
            gsel_latent_shrink(&model, step ? 0.6 : 1);
            assert_true(gsel_latent_solve(&model, lambda, mu, GSEL_PRECISION_TOLERANCE));
            assert_latent_optimum(&model, lambda, mu);
            ranks += model.rank;
        }
        gsel_arena_free(&arena);
    }
    assert_true(ranks > 100);
}

static void test_partial_correlations_match_r(void **state)
{
    (void)state;
    enum { CELLS = 12 * 15, PAIRS = 105 };
    gsel_data data;
    gsel_shape shape = {.kind = GSEL_CONTINUOUS, .p = 15, .q = 1};
    assert_ok(gsel_data_init(&data, shape, (size_t[]){12}, &err));
    const double *peer = test_read_numbers("lasso_glasso.txt", CELLS + PAIRS, &data.arena);
    memcpy(data.values, peer, CELLS * sizeof *peer);
    /* With no covariates, or no room for a latent part, the other two are the graphical lasso. */
    gsel_estimate fits[] = {test_fit("glasso", "lambda=0.15", &data, 1),
                            test_fit("condit", "lambda=0.15", &data, 1),
                            test_fit("lowrank", "lambda=0.15 rank_penalty=100", &data, 1)};
    for (size_t k = 0; k < GSEL_COUNT(fits); k++) {
        for (int pair = 0; pair < PAIRS; pair++) {
            assert_near(fits[k].fields[GSEL_EDGE_ESTIMATE][pair], peer[CELLS + pair], 1e-4);
            assert_int_equal(fits[k].fields[GSEL_EDGE_SELECTED][pair], peer[CELLS + pair] != 0);
        }
        assert_near(gsel_estimate_scalar(&fits[k], "criterion"),
                    gsel_estimate_scalar(fits, "criterion"), 0.01);
    }
    for (size_t k = 0; k < GSEL_COUNT(fits); k++)
        gsel_estimate_free(&fits[k]);
    gsel_data_free(&data);
}

static void assert_same_graph(const gsel_estimate *one, gsel_estimate other)
{
    for (size_t pair = 0; pair < gsel_pairs(one->shape.p); pair++)
        assert_near(other.fields[GSEL_EDGE_ESTIMATE][pair], one->fields[GSEL_EDGE_ESTIMATE][pair],
                    1e-4);
    gsel_estimate_free(&other);
}

static void test_units_and_the_short_path_change_nothing(void **state)
{
    (void)state;
    const char *methods[] = {"antac", "glasso", "condit", "lowrank"};
    for (int k = 0; k < 4; k++) {
        gsel_truth truth;
        gsel_data data;
        test_simulate("covariate", "design=banded nodes=20 samples=300 covariates=15", k, &truth,
                      &data);
        gsel_estimate plain = test_fit(methods[k], "", &data, 1);
        assert_true(plain.fields[GSEL_EDGE_ESTIMATE][0] < -0.1);
        if (k > 0)
            assert_same_graph(&plain, test_fit(methods[k], "path=full", &data, 1));
        for (size_t i = 0, n = data.shape.n; i < 15 * n; i++) {
            int column = (int)(i / n);
            data.values[i] = (data.values[i] + 1000) * pow(10, 30 * column - 200);
            data.covariates[i] = (data.covariates[i] - 50) * pow(-10, 200 - 29 * column);
        }
        assert_same_graph(&plain, test_fit(methods[k], "", &data, 1));
        gsel_estimate_free(&plain);
        gsel_data_free(&data);
        gsel_truth_free(&truth);
    }
}

static void test_constant_and_repeated_columns_are_fitted(void **state)
{
    (void)state;
    const char *methods[] = {"antac", "glasso", "condit", "lowrank"};
    gsel_truth truth;
    gsel_data data;
    test_simulate("covariate", "design=banded nodes=10 covariates=4", 1, &truth, &data);
    for (size_t i = 0, n = data.shape.n; i < n; i++) {
        data.values[n + i] = -2 * data.values[i];
        data.values[2 * n + i] = data.covariates[n + i] = 0.1;
        data.values[3 * n + i] = data.covariates[2 * n + i] = data.covariates[3 * n + i];
    }
    for (int k = 0; k < 4; k++) {
        gsel_estimate estimate = test_fit(methods[k], "", &data, 1);
        const double *partial = estimate.fields[GSEL_EDGE_ESTIMATE];
        assert_true(partial[0] < -0.5 || gsel_estimate_scalar(&estimate, "rank") > 0);
        for (size_t pair = 0; pair < gsel_pairs(10); pair++)
            assert_true(fabs(partial[pair]) <= 1 && estimate.fields[GSEL_EDGE_SCORE][pair] >= 0);
        for (int other = 3; other < 10; other++)
            assert_true(partial[gsel_pair_index(10, 2, other)] == 0);
        assert_false(gsel_estimate_scalar(&estimate, "converged") == 0);
        gsel_estimate_free(&estimate);
    }
    gsel_data_free(&data);
    gsel_truth_free(&truth);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_plain_and_conditional_paths_are_optimal),
        cmocka_unit_test(test_latent_paths_are_optimal),
        cmocka_unit_test(test_partial_correlations_match_r),
        cmocka_unit_test(test_units_and_the_short_path_change_nothing),
        cmocka_unit_test(test_constant_and_repeated_columns_are_fitted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
