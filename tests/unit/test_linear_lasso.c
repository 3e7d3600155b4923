/* shared-lasso, against its optimality conditions and glmnet. */
#include "base/numeric.h"
#include "lasso/descent.h"
#include "lasso/linear.h"
#include "lasso/standard.h"
#include "profile/sample.h"
#include "support/check.h"
#include "support/numbers.h"

enum { P = 9, Q = 4, MOST_ROWS = 300 };

/* A chain whose links vary between groups, plus `common` times a factor that moves every column. */
static gsel_data draw(const size_t *sizes, int q, double common, double variation, int seed)
{
    gsel_data data;
    gsel_rng rng = test_rng(seed);
    assert_ok(gsel_data_init(&data, (gsel_shape){GSEL_CONTINUOUS, P, .q = q}, sizes, &err));
    for (int x = 0; x < q; x++)
        for (size_t row = data.group_start[x]; row < data.group_start[x + 1]; row++) {
            double factor = common * gsel_rng_normal(&rng), value = 0;
            for (int j = 0; j < P; j++) {
                value = gsel_rng_normal(&rng) + (0.5 - variation * ((j + x) % 3)) * value;
                data.values[j * data.shape.n + row] = (x + 1) * (value + factor) + 10 * x;
            }
        }
    return data;
}

/* The downhill gradient of RSS / 2N in one group's coefficients, from the rows themselves. */
static void find_gradient(const gsel_data *data, int group, int response, const double *slopes,
                          double *gradient)
{
    size_t rows = gsel_data_rows(data, group);
    static double columns[P][MOST_ROWS];
    for (int j = 0; j < P; j++) {
        for (size_t i = 0; i < rows; i++)
            columns[j][i] = gsel_data_value(data, j, data->group_start[group] + i);
        gsel_standardise(columns[j], rows);
        gradient[j] = 0;
    }
    for (size_t i = 0; i < rows; i++) {
        double residual = columns[response][i];
        for (int j = 0; j < P; j++)
            residual -= slopes[j] * columns[j][i];
        for (int j = 0; j < P; j++)
            gradient[j] += j == response ? 0 : residual * columns[j][i] / (double)data->shape.n;
    }
}

static void assert_optimal(gsel_data *data, double lambda, double sharing)
{
    int q = data->shape.q;
    gsel_job job = test_job(data, 1);
    gsel_sample sample;
    assert_ok(gsel_sample_init(&sample, &job, &data->arena, &err));
    gsel_linear_lasso_standardise(data, sample.cross);
    gsel_linear_lasso solver = gsel_linear_lasso_new(data, (gsel_linear_moments){sample.cross, 1},
                                                     sharing, job.simd, &data->arena);
    for (int response = 0; response < P; response++) {
        double slopes[Q][P], scores[Q][P], gradient[P], total[P] = {0};
        gsel_node_slopes fit = {slopes[0], .scores = scores[0]};
        gsel_linear_lasso_fit(&solver, response, (gsel_tuning){.lambda = lambda}, &fit);
        assert_true(fit.converged);
        for (int x = 0; x < q; x++) {
            double ratio =
                sharing * sqrt(q * (double)gsel_data_rows(data, x) / (double)data->shape.n);
            find_gradient(data, x, response, slopes[x], gradient);
            for (int j = 0; j < P; j++) {
                double own = gradient[j] == 0 ? 0 : slopes[x][j] - solver.shared.values[j];
                own = fabs(own) < 1e-12 ? 0 : own;
                assert_true(gsel_lasso_violation(own, gradient[j], lambda * ratio) < 2e-6);
                total[j] += gradient[j];
            }
        }
        for (int j = 0; j < P; j++)
            assert_true(gsel_lasso_violation(solver.shared.values[j], total[j], lambda) < 5e-6);
    }
}

static void every_regression_meets_its_optimality_conditions(void **state)
{
    (void)state;
    const size_t sizes[][Q] = {{50, 50, 50, 50}, {300, 6, 20, 4}, {4, 3, 5, 4}};
    for (int trial = 0; trial < 12; trial++) {
        gsel_data data = draw(sizes[trial % 3], trial < 9 ? Q : 1, trial % 2 * 10, 0.4, trial);
        for (size_t row = 0; trial > 5 && row < data.group_start[1]; row++)
            data.values[2 * data.shape.n + row] = 7;
        assert_optimal(&data, 0.1, trial < 9 ? 0.5 : 1);
        assert_optimal(&data, 0.003, trial < 9 ? 0.7 : 1);
        assert_optimal(&data, 0.03, 0.2);
        gsel_data_free(&data);
    }
}

static void weights_match_glmnet_on_the_augmented_design(void **state)
{
    (void)state;
    enum { CELLS = 7 * 160, WEIGHTS = 3 * 21 };
    gsel_data data;
    assert_ok(gsel_data_init(&data, (gsel_shape){GSEL_CONTINUOUS, 7, .q = 3},
                             (size_t[]){30, 80, 50}, &err));
    const double *peer = test_read_numbers("lasso_shared.txt", CELLS + WEIGHTS, &data.arena);
    for (int i = 0; i < CELLS; i++)
        data.values[i] = peer[i];
    gsel_estimate fit =
        test_fit("shared-lasso", "lambda=0.05 rule=or transform=none tails=normal", &data, 1);
    for (int i = 0; i < WEIGHTS; i++) {
        assert_near(fit.fields[GSEL_EDGE_ESTIMATE][i], peer[CELLS + i], 5e-5);
        assert_int_equal(fit.fields[GSEL_EDGE_SELECTED][i], peer[CELLS + i] != 0);
    }
    gsel_estimate_free(&fit);
    gsel_data_free(&data);
}

static void small_groups_borrow_the_edges_of_a_large_one(void **state)
{
    (void)state;
    gsel_data data = draw((size_t[]){300, 6, 10, 8}, Q, 0, 0, 1);
    gsel_estimate fit = test_fit("shared-lasso", "", &data, 1);
    for (int x = 0; x < Q; x++)
        for (int j = 1; j < P; j++)
            assert_true(
                fit.fields[GSEL_EDGE_SELECTED][x * gsel_pairs(P) + gsel_pair_index(P, j - 1, j)] ==
                1);
    gsel_estimate_free(&fit);
    gsel_data_free(&data);
}

/* Pairs that are not neighbours in the chain, summed over groups and data sets. */
static int count_false_edges(bool has_tails, bool is_skewed, const char *settings)
{
    int count = 0;
    for (int seed = 0; seed < 10; seed++) {
        gsel_data data = draw((size_t[]){200, 200, 200, 200}, Q, 0, 0, seed);
        gsel_rng rng = test_rng(100 + seed);
        for (int x = 0; x < Q; x++)
            for (size_t row = data.group_start[x]; row < data.group_start[x + 1]; row++) {
                double squares = 0;
                for (int df = 0; df < 3; df++)
                    squares += pow(gsel_rng_normal(&rng), 2) / 3;
                for (int j = 0; j < P; j++) {
                    double *value = &data.values[j * data.shape.n + row];
                    *value = (*value - 10 * x) / (x + 1) / (has_tails ? sqrt(squares) : 1);
                    *value = is_skewed ? exp(*value) : *value;
                }
            }
        gsel_estimate fit = test_fit("shared-lasso", settings, &data, 1);
        for (size_t i = 0; i < Q * gsel_pairs(P); i++) {
            int ends[2];
            gsel_pair_ends(P, i % gsel_pairs(P), ends);
            if (ends[1] == ends[0] + 1)
                assert_true(fit.fields[GSEL_EDGE_SELECTED][i] == 1);
            else
                count += (int)fit.fields[GSEL_EDGE_SELECTED][i];
        }
        gsel_estimate_free(&fit);
        gsel_data_free(&data);
    }
    return count;
}

static void heavy_tails_and_skew_add_few_false_edges(void **state)
{
    (void)state;
    int most = count_false_edges(false, false, "") + 20;
    assert_in_range(count_false_edges(true, false, ""), 0, most);
    assert_in_range(count_false_edges(false, true, ""), 0, most);
    assert_true(count_false_edges(true, false, "transform=none tails=normal") > 2 * most);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_regression_meets_its_optimality_conditions),
        cmocka_unit_test(weights_match_glmnet_on_the_augmented_design),
        cmocka_unit_test(small_groups_borrow_the_edges_of_a_large_one),
        cmocka_unit_test(heavy_tails_and_skew_add_few_false_edges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
