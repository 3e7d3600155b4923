/* The profile simulator, profile-ml and profile-lasso. */
#include <string.h>

#include "base/numeric.h"
#include "dataset/data_file.h"
#include "dataset/graph_file.h"
#include "numeric/cholesky.h"
#include "numeric/distributions.h"
#include "profile/validation.h"
#include "score/metrics.h"
#include "support/oracle.h"

static gsel_arena arena;
static gsel_truth truth;
static gsel_data data;
static gsel_estimate estimate;

static int release(void **state)
{
    (void)state;
    gsel_arena_free(&arena);
    gsel_truth_free(&truth);
    gsel_data_free(&data);
    gsel_estimate_free(&estimate);
    return 0;
}

static gsel_status fit_structure(const gsel_graph *graph, const char *reading, gsel_error *err)
{
    gsel_job job = test_job(&data, 1);
    job.structure = graph;
    gsel_estimate_free(&estimate);
    return test_run("profile-ml", gsel_arena_printf(&arena, "structure=g.csv graph=%s", reading),
                    job, &estimate, err);
}

static void tails_match_tables(void **state)
{
    (void)state;
    assert_near(gsel_chi_square_tail(3.841458820694124, 1), 0.05, 1e-12);
    assert_near(gsel_chi_square_tail(13.276704135987622, 4), 0.01, 1e-12);
    assert_near(gsel_chi_square_tail(1074.679448803441, 1000), 0.05, 1e-9);
    assert_near(gsel_log_gamma_moments(1).mean, -0.5772156649015329, 1e-10);
    assert_near(gsel_log_gamma_moments(0.5).variance, M_PI * M_PI / 2, 1e-10);
    assert_near(gsel_normal_quantile(0.975), 1.959963984540054, 1e-9);
    assert_near(gsel_normal_quantile(1e-7), -5.199337582192817, 1e-8);
}

static void ml_matches_the_oracle(void **state)
{
    (void)state;
    const char *description, *readings[] = {"undirected", "bidirected"};
    const char *values[] = {"loglik", "parameters", "df", "lrt", "aic", "bic"};
    gsel_graph graph;
    test_json json;
    test_json_load(&json, "profile_tiny.json");
    assert_ok(gsel_data_file_read(GSEL_TEST_DATA "/profile_tiny.csv",
                                  &(gsel_data_options){.group = "group"}, &data, &description,
                                  &err));
    assert_ok(gsel_graph_file_load(GSEL_TEST_DATA "/profile_tiny_graph.csv", NULL, &data, &graph,
                                   &arena, &err));
    for (int reading = 0; reading < 2; reading++) {
        assert_ok(fit_structure(&graph, readings[reading], &err));
        for (size_t i = 0; i < GSEL_COUNT(values); i++)
            assert_near(gsel_estimate_scalar(&estimate, values[i]),
                        test_json_number(&json, "%s/%s", readings[reading], values[i]), 2e-6);
    }
    const double *weight = estimate.fields[GSEL_EDGE_ESTIMATE];
    const char *path = "bidirected/covariance/g%d/%d/%d";
    for (int x = 0; x < 3; x++)
        for (int a = 0; a < 4; a++)
            for (int b = a + 1; b < 4; b++)
                assert_near(*weight++,
                            test_json_number(&json, path, x, a, b) /
                                sqrt(test_json_number(&json, path, x, a, a) *
                                     test_json_number(&json, path, x, b, b)),
                            1e-6);
    test_json_free(&json);
}

static void ml_recovers_the_simulated_weights(void **state)
{
    const char *readings[] = {"undirected", "bidirected"};
    for (int reading = 0; reading < 2; reading++) {
        test_simulate(
            "profile",
            gsel_arena_printf(&arena, "nodes=6 samples=20000,30000 reading=%s", readings[reading]),
            1, &truth, &data);
        assert_memory_not_equal(truth.graph.edges, truth.graph.edges + 15, 15);
        assert_ok(fit_structure(&truth.graph, readings[reading], &err));
        for (int i = 0; i < 30; i++)
            assert_near(estimate.fields[GSEL_EDGE_ESTIMATE][i], truth.weights[i], 0.02);
        assert_true(gsel_estimate_scalar(&estimate, "p_value") > 0.001);
        release(state);
    }
}

/* A tenth of the p-values should fall below 0.1, and they should average a half. */
static void p_values_are_uniform_on_few_rows(void **state)
{
    static const char *const cases[][2] = {
        {"nodes=37 samples=43 groups=1 graph=empty", "undirected"},
        {"nodes=12 samples=15,20", "undirected"},
        {"nodes=12 samples=30,40", "bidirected"}};
    enum { SETS = 300 };
    for (size_t i = 0; i < GSEL_COUNT(cases); i++) {
        double mean = 0, small = 0;
        for (int seed = 1; seed <= SETS; seed++) {
            test_simulate("profile",
                          gsel_arena_printf(&arena, "%s reading=%s", cases[i][0], cases[i][1]),
                          seed, &truth, &data);
            assert_ok(fit_structure(&truth.graph, cases[i][1], &err));
            mean += gsel_estimate_scalar(&estimate, "p_value") / SETS;
            small += (gsel_estimate_scalar(&estimate, "p_value") < 0.1) / (double)SETS;
            release(state);
        }
        assert_near(mean, 0.5, 0.06);
        assert_near(small, 0.1, 0.05);
    }
}

static void a_selected_graph_has_no_p_value(void **state)
{
    (void)state;
    test_simulate("profile", "nodes=6 samples=100 groups=1", 1, &truth, &data);
    estimate = test_fit("profile-lasso", "", &data, 1);
    assert_true(gsel_estimate_scalar(&estimate, "lrt") > 0);
    assert_true(isnan(gsel_estimate_scalar(&estimate, "p_value")));
}

static double covariance(int a, int b)
{
    double n = (double)data.shape.n, sum_a = 0, sum_b = 0, product = 0;
    for (size_t row = 0; row < data.shape.n; row++) {
        sum_a += data.values[a * data.shape.n + row];
        sum_b += data.values[b * data.shape.n + row];
        product += data.values[a * data.shape.n + row] * data.values[b * data.shape.n + row];
    }
    return product / n - sum_a * sum_b / n / n;
}

/* A path's likelihood is a chain of simple regressions, however few the rows. */
static void ml_fits_a_path_with_fewer_rows_than_variables(void **state)
{
    (void)state;
    test_simulate("profile", "nodes=12 groups=1 samples=5", 1, &truth, &data);
    gsel_graph path = gsel_graph_new(12, 1, &arena);
    double log_det = log(covariance(0, 0));
    for (int a = 1; a < 12; a++) {
        *gsel_graph_edge(&path, 0, a - 1, a) = 1;
        log_det += log(covariance(a, a) - pow(covariance(a, a - 1), 2) / covariance(a - 1, a - 1));
    }
    assert_ok(fit_structure(&path, "undirected", &err));
    assert_near(gsel_estimate_scalar(&estimate, "loglik"),
                -2.5 * (12 * log(2 * M_PI * M_E) + log_det), 1e-6);
    assert_true(isnan(gsel_estimate_scalar(&estimate, "lrt")));
    assert_non_null(strstr(estimate.notes, "no saturated fit"));

    gsel_error err;
    memset(path.edges, 1, 60);
    assert_int_equal(fit_structure(&path, "undirected", &err), GSEL_NO_FIT);
    assert_non_null(strstr(err.message, "5 rows are too few"));
}

/* Under either reading, separate cliques keep their sample covariances. These are large enough for
 * the blocked algebra. */
static void ml_fits_separate_cliques(void **state)
{
    (void)state;
    enum { SIZE = 26, P = 2 * SIZE, ROWS = 80 };
    test_simulate("profile", "nodes=52 groups=1 samples=80", 1, &truth, &data);
    gsel_graph cliques = gsel_graph_new(P, 1, &arena);
    double log_det = 0, block[SIZE][SIZE];
    for (int clique = 0; clique < 2; clique++) {
        for (int i = 0; i < SIZE; i++)
            for (int j = 0; j <= i; j++) {
                block[i][j] = covariance(2 * i + clique, 2 * j + clique);
                if (j < i)
                    *gsel_graph_edge(&cliques, 0, 2 * i + clique, 2 * j + clique) = 1;
            }
        assert_true(gsel_cholesky(*block, SIZE, SIZE));
        log_det += gsel_cholesky_log_det(*block, SIZE, SIZE);
    }
    for (int reading = 0; reading < 2; reading++) {
        assert_ok(fit_structure(&cliques, reading ? "bidirected" : "undirected", &err));
        assert_near(gsel_estimate_scalar(&estimate, "loglik"),
                    -ROWS / 2.0 * (P * log(2 * M_PI * M_E) + log_det), 1e-6);
    }
}

static void add_covariates(int count, double effect, gsel_rng *rng)
{
    size_t n = data.shape.n;
    data.shape.covariates = count;
    data.covariates = GSEL_NEW(&data.arena, double, count *n);
    for (size_t cell = 0; cell < count * n; cell++) {
        data.covariates[cell] = 5 + gsel_rng_normal(rng);
        for (int a = 0; a < data.shape.p; a++)
            data.values[a * n + cell % n] += effect * data.covariates[cell];
    }
}

/* With 20 covariates in 60 rows, a test that ignored them would average 1.5 times its df. */
static void ml_counts_what_covariates_cost(void **state)
{
    gsel_rng rng = test_rng(1);
    double ratio = 0;
    for (int seed = 1; seed <= 100; seed++) {
        test_simulate("profile", "nodes=4 groups=2 samples=60 graph=empty", seed, &truth, &data);
        add_covariates(20, 1, &rng);
        assert_ok(fit_structure(&truth.graph, "undirected", &err));
        assert_near(gsel_estimate_scalar(&estimate, "parameters"), 2 * 4 * 22, 0);
        ratio += gsel_estimate_scalar(&estimate, "lrt") / 12 / 100;
        release(state);
    }
    assert_near(ratio, 1.08, 0.15);

    gsel_error err;
    test_simulate("profile", "nodes=4 samples=60,8", 1, &truth, &data);
    add_covariates(6, 1, &rng);
    assert_int_equal(fit_structure(&truth.graph, "undirected", &err), GSEL_BAD_INPUT);
    assert_non_null(strstr(err.message, "g1 has 8"));
}

/* With one regressor the lasso is a soft threshold, so leave-one-out errors have a closed form. */
static double soft_slope(const double *x, const double *y, int n, int without, double penalty,
                         double *intercept)
{
    double rows = 0, sx = 0, sy = 0, sxx = 0, sxy = 0;
    for (int row = 0; row < n; row++) {
        double used = row != without;
        rows += used;
        sx += used * x[row];
        sy += used * y[row];
        sxx += used * x[row] * x[row];
        sxy += used * x[row] * y[row];
    }
    double sd = sqrt(sxx / rows - sx * sx / rows / rows),
           target = (sxy - sx * sy / rows) / rows / sd;
    double slope = copysign(fmax(fabs(target) - penalty, 0), target) / sd;
    *intercept = (sy - slope * sx) / rows;
    return slope;
}

static void cross_validation_matches_a_direct_one(void **state)
{
    (void)state;
    enum { N = 40 };
    test_simulate("profile", "nodes=2 groups=1 samples=40 strength=1.7", 1, &truth, &data);
    const double *y = data.values, *x = y + N;
    double sd = sqrt(covariance(1, 1)), largest = fabs(covariance(0, 1)) / sd;
    double means[100] = {0}, squares[100] = {0}, intercept;
    int least = 0, chosen = 0;
    for (int step = 0; step < 100; step++) {
        for (int row = 0; row < N; row++) {
            double slope = soft_slope(x, y, N, row, largest * pow(1e-4, step / 99.0), &intercept);
            means[step] += pow(y[row] - intercept - slope * x[row], 2) / N;
            squares[step] += pow(y[row] - intercept - slope * x[row], 4) / N;
        }
        least = means[step] < means[least] ? step : least;
    }
    while (means[chosen] > means[least] + sqrt((squares[least] - pow(means[least], 2)) / (N - 1)))
        chosen++;
    assert_in_range(chosen, 1, least - 1);

    gsel_job job = test_job(&data, 1);
    gsel_folds folds = gsel_folds_new(&job, data.values, 2, N, false, &arena);
    gsel_validation work = gsel_validation_new(1, job.simd, &arena);
    work.regressors[0] = (gsel_regressor){1, GSEL_EVERY_LEVEL};
    gsel_validation_fit(&work, &folds, 0, 1);
    assert_near(work.lasso.beta[0],
                sd * soft_slope(x, y, N, -1, largest * pow(1e-4, chosen / 99.0), &intercept), 1e-6);
    folds.takes_least_error = true;
    gsel_validation_fit(&work, &folds, 0, 1);
    assert_near(work.lasso.beta[0],
                sd * soft_slope(x, y, N, -1, largest * pow(1e-4, least / 99.0), &intercept), 1e-6);
}

static int dotted_edges_at_a_square(const char *settings)
{
    gsel_estimate_free(&estimate);
    estimate = test_fit("profile-lasso", settings, &data, 1);
    const double *selected = estimate.fields[GSEL_EDGE_SELECTED];
    const double *circles = estimate.fields[GSEL_VERTEX_SELECTED];
    int count = 0, ends[2];
    for (size_t pair = 0, pairs = gsel_pairs(data.shape.p); pair < pairs; pair++) {
        gsel_pair_ends(data.shape.p, pair, ends);
        count +=
            selected[pair] != selected[pairs + pair] && !(circles[ends[0]] && circles[ends[1]]);
    }
    return count;
}

static void only_the_scripts_let_a_dotted_edge_end_at_a_square(void **state)
{
    (void)state;
    test_simulate("profile", "nodes=12 groups=2 samples=30", 1, &truth, &data);
    assert_true(dotted_edges_at_a_square("variant=scripts") > 0);
    assert_int_equal(dotted_edges_at_a_square("variant=hybrid"), 0);
    assert_int_equal(dotted_edges_at_a_square("variant=text"), 0);
}

static void lasso_finds_labels_and_circles_despite_covariates(void **state)
{
    const char *readings[] = {"undirected", "bidirected"};
    const gsel_simulator *simulator;
    assert_ok(gsel_simulator_find("profile", &simulator, &err));
    gsel_rng rng = test_rng(1);
    for (int reading = 0; reading < 2; reading++) {
        test_simulate("profile",
                      gsel_arena_printf(&arena, "nodes=12 groups=3 samples=1500 reading=%s",
                                        readings[reading]),
                      1, &truth, &data);
        add_covariates(2, 3, &rng);
        estimate = test_fit("profile-lasso",
                            gsel_arena_printf(&arena, "graph=%s", readings[reading]), &data, 1);
        double values[GSEL_MAX_METRICS];
        assert_ok(gsel_metrics_score(&simulator->scoring, &truth, &estimate, values, NULL, &err));
        assert_near(values[GSEL_METRIC_SENSITIVITY], 1, 0);
        for (int metric = GSEL_COMMON_METRICS; metric < gsel_metrics_count(&simulator->scoring);
             metric++)
            assert_true(values[metric] >= 0.75);
        assert_true(isfinite(gsel_estimate_scalar(&estimate, "bic")));
        release(state);
    }
}

static void values_go_missing_at_random(void **state)
{
    (void)state;
    test_simulate("profile", "nodes=3 groups=1 samples=20000 missing=0.2", 1, &truth, &data);
    double gaps[2] = {0};
    for (size_t row = 0; row < 20000; row++)
        gaps[data.values[row] > 0] += isnan(data.values[20000 + row]) ? 1e-4 : 0;
    assert_near(gaps[0], 0.1, 0.015);
    assert_near(gaps[1], 0.3, 0.02);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tails_match_tables),
        cmocka_unit_test_teardown(ml_matches_the_oracle, release),
        cmocka_unit_test_teardown(ml_recovers_the_simulated_weights, release),
        cmocka_unit_test_teardown(ml_fits_a_path_with_fewer_rows_than_variables, release),
        cmocka_unit_test_teardown(ml_fits_separate_cliques, release),
        cmocka_unit_test_teardown(p_values_are_uniform_on_few_rows, release),
        cmocka_unit_test_teardown(a_selected_graph_has_no_p_value, release),
        cmocka_unit_test_teardown(ml_counts_what_covariates_cost, release),
        cmocka_unit_test_teardown(cross_validation_matches_a_direct_one, release),
        cmocka_unit_test_teardown(only_the_scripts_let_a_dotted_edge_end_at_a_square, release),
        cmocka_unit_test_teardown(lasso_finds_labels_and_circles_despite_covariates, release),
        cmocka_unit_test_teardown(values_go_missing_at_random, release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
