#include "support/check.h"

#include <string.h>

#include "base/numeric.h"
#include "lasso/descent.h"
#include "lasso/scaled.h"
#include "lasso/standard.h"
#include "numeric/dot.h"

enum { ROWS = 60, MAX_COLUMNS = 120 };

static double mean_product(const double *x, const double *y)
{
    return gsel_dot_generic(x, y, ROWS) / ROWS;
}

/* The definition, step by step, on the columns other than `skip` and `also_skip`. */
static void plain_scaled_lasso(const double *columns, int count, int skip, int also_skip,
                               const double *response, double lambda, double *residual)
{
    double beta[MAX_COLUMNS] = {0};
    memcpy(residual, response, ROWS * sizeof *residual);
    for (double moved = 1; moved > 1e-9;) {
        double penalty = lambda * sqrt(mean_product(residual, residual));
        moved = 0;
        for (int j = 0; j < count; j++) {
            if (j == skip || j == also_skip)
                continue;
            double old = beta[j];
            beta[j] =
                gsel_soft_threshold(old + mean_product(columns + j * ROWS, residual), penalty);
            gsel_axpy_generic(old - beta[j], columns + j * ROWS, residual, ROWS);
            moved += fabs(old - beta[j]);
        }
    }
}

static gsel_data draw_data(int seed)
{
    gsel_truth truth;
    gsel_data data;
    test_simulate("covariate", "design=banded nodes=12 samples=60 covariates=120", seed, &truth,
                  &data);
    gsel_truth_free(&truth);
    return data;
}

static void test_the_scaled_lasso_is_optimal(void **state)
{
    (void)state;
    gsel_data data = draw_data(1);
    const double *columns = gsel_standard_columns(&data, true, &data.arena);
    gsel_wide_lasso wide =
        gsel_wide_lasso_new(columns, MAX_COLUMNS, ROWS, gsel_simd_best(), &data.arena);
    for (int u = 0; u < data.shape.p; u++) {
        const double *response = columns + (MAX_COLUMNS + u) * ROWS;
        double lambda = 0.14 + 0.03 * u, sigma = gsel_wide_scaled_lasso(&wide, response, lambda);
        double beta[MAX_COLUMNS] = {0}, residual[ROWS];
        memcpy(residual, response, sizeof residual);
        for (int k = 0; k < wide.size; k++) {
            beta[wide.chosen[k]] = wide.lasso.beta[k];
            gsel_axpy_generic(-wide.lasso.beta[k], columns + wide.chosen[k] * ROWS, residual, ROWS);
        }
        assert_near(sigma, sqrt(mean_product(residual, residual)), 1e-8);
        for (int j = 0; j < MAX_COLUMNS; j++) {
            double gradient = mean_product(columns + j * ROWS, residual);
            assert_true(gsel_lasso_violation(beta[j], gradient, lambda * sigma) < 1e-6);
        }
    }
    gsel_data_free(&data);
}

static void test_statistics_match_a_refit_of_every_pair(void **state)
{
    (void)state;
    gsel_data data = draw_data(2);
    int q = data.shape.p, selected = 0;
    gsel_job job = test_job(&data, 1);
    job.team.threads = 2;
    gsel_estimate estimate;
    assert_ok(test_run("antac", "threshold=1.5", job, &estimate, &err));

    double *columns = gsel_standard_columns(&data, true, &data.arena), one[ROWS], other[ROWS];
    double *adjusted = columns + MAX_COLUMNS * ROWS, lambda = sqrt(2 * log(q) / ROWS);
    for (double *y = adjusted; y < adjusted + q * ROWS; y += ROWS) {
        plain_scaled_lasso(columns, MAX_COLUMNS, -1, -1, y, sqrt(2 * log(MAX_COLUMNS) / ROWS), one);
        for (int i = 0; i < ROWS; i++)
            y[i] = one[i] / sqrt(mean_product(one, one));
    }
    for (int u = 0, pair = 0; u < q; u++)
        for (int v = u + 1; v < q; v++, pair++) {
            plain_scaled_lasso(adjusted, q, u, v, adjusted + u * ROWS, lambda, one);
            plain_scaled_lasso(adjusted, q, u, v, adjusted + v * ROWS, lambda, other);
            double r = mean_product(one, other) /
                       sqrt(mean_product(one, one) * mean_product(other, other));
            double statistic = ROWS * r * r / (1 + r * r);
            bool edge = statistic > 3 * log(q);
            assert_near(estimate.fields[GSEL_EDGE_SCORE][pair], statistic, 1e-4);
            assert_near(estimate.fields[GSEL_EDGE_ESTIMATE][pair], edge * r, 1e-5);
            assert_int_equal(estimate.fields[GSEL_EDGE_SELECTED][pair], edge);
            selected += edge;
        }
    assert_true(selected > 0);
    gsel_estimate_free(&estimate);
    gsel_data_free(&data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_scaled_lasso_is_optimal),
        cmocka_unit_test(test_statistics_match_a_refit_of_every_pair),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
