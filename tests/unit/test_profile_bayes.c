/* profile-bayes: what users rely on. */
#include <string.h>

#include "score/metrics.h"
#include "support/check.h"

static gsel_truth truth;
static gsel_data data;
static gsel_estimate estimate;

static int release(void **state)
{
    (void)state;
    gsel_truth_free(&truth);
    gsel_data_free(&data);
    gsel_estimate_free(&estimate);
    return 0;
}

static void fit(const char *words)
{
    gsel_estimate_free(&estimate);
    estimate = test_fit("profile-bayes", words, &data, 1);
}

static double metric(gsel_metric which)
{
    double values[GSEL_MAX_METRICS];
    assert_ok(gsel_metrics_score(NULL, &truth, &estimate, values, NULL, &err));
    return values[which];
}

static double *column(int a, int group)
{
    return data.values + a * data.shape.n + data.group_start[group];
}

static void units_change_nothing(void **state)
{
    (void)state;
    test_simulate("profile", "nodes=6 samples=40,60 skew=1 missing=0.05", 1, &truth, &data);
    gsel_estimate before = test_fit("profile-bayes", "sweeps=50", &data, 1);
    assert_non_null(strstr(before.notes, "normal scores"));
    for (size_t row = 0; row < data.shape.n; row++)
        column(2, 0)[row] = 1e4 + 250 * column(2, 0)[row];
    fit("sweeps=50");
    const gsel_field fields[] = {GSEL_EDGE_PROBABILITY, GSEL_EDGE_UPPER, GSEL_VERTEX_PROBABILITY};
    for (int i = 0; i < 3; i++)
        for (size_t j = 0; j < gsel_estimate_field_length(&before, fields[i]); j++)
            assert_near(estimate.fields[fields[i]][j], before.fields[fields[i]][j], 1e-6);
    gsel_estimate_free(&before);
}

static void variances_are_not_differences(void **state)
{
    (void)state;
    test_simulate("profile", "nodes=8 samples=600,600 shifted=0", 1, &truth, &data);
    for (size_t row = 0; row < 600; row++)
        column(3, 1)[row] *= 4;
    fit("sweeps=300");
    assert_near(metric(GSEL_METRIC_MCC), 1, 0);
    assert_near(metric(GSEL_METRIC_FALSE_DIFFERENCE), 0, 0);

    for (size_t row = 0; row < 600; row++)
        column(7, 1)[row] *= -1;
    fit("sweeps=300");
    for (int a = 0; a < 7; a++)
        assert_near(estimate.fields[GSEL_DIFFERENCE_SELECTED][gsel_pair_index(8, a, 7)], a >= 5, 0);
}

static void skew_invents_no_edges(void **state)
{
    (void)state;
    test_simulate("profile", "nodes=10 samples=800,800 skew=1", 1, &truth, &data);
    fit("sweeps=200");
    assert_near(metric(GSEL_METRIC_MCC), 1, 0);
    fit("sweeps=200 transform=none");
    assert_true(metric(GSEL_METRIC_MCC) < 0.9);
}

/* Leaving out rows, or filling in means, would shrink these weights by far more. */
static void imputation_recovers_the_weights(void **state)
{
    const char *designs[][2] = {{"nodes=6 samples=2000,2000 missing=0.25", "sweeps=150"},
                                {"nodes=6 samples=2000,2000 missing=0.25 reading=bidirected",
                                 "sweeps=150 graph=bidirected"}};
    for (int reading = 0; reading < 2; reading++) {
        test_simulate("profile", designs[reading][0], 1, &truth, &data);
        fit(designs[reading][1]);
        for (int edge = 0; edge < 30; edge++)
            assert_near(estimate.fields[GSEL_EDGE_ESTIMATE][edge], truth.weights[edge], 0.05);
        release(state);
    }
}

static void covariates_are_adjusted_for(void **state)
{
    (void)state;
    test_simulate("profile", "nodes=6 samples=300,300 graph=empty shifted=0 missing=0.1", 1, &truth,
                  &data);
    gsel_rng rng = test_rng(1);
    data.covariates = GSEL_NEW(&data.arena, double, 600);
    data.covariate_names = (const char *[]){"x"};
    for (size_t row = 0; row < 600; row++) {
        data.covariates[row] = gsel_rng_normal(&rng) + (row >= 300);
        for (int a = 0; a < 6; a++)
            column(a, 0)[row] += 2 * data.covariates[row];
    }
    fit("sweeps=100 graph=bidirected");
    assert_near(metric(GSEL_METRIC_FALSE_EDGES), 30, 0);
    data.shape.covariates = 1;
    fit("sweeps=100 graph=bidirected");
    assert_near(metric(GSEL_METRIC_FALSE_EDGES), 0, 0);
    fit("sweeps=100");
    assert_near(metric(GSEL_METRIC_FALSE_EDGES), 0, 0);
    for (int a = 0; a < 6; a++)
        assert_near(estimate.fields[GSEL_VERTEX_SELECTED][a], 0, 0);
}

static void circles_are_the_shifted_vertices(void **state)
{
    (void)state;
    test_simulate("profile", "nodes=10 groups=3 samples=700", 1, &truth, &data);
    fit("sweeps=100");
    for (int a = 0; a < 10; a++)
        assert_near(estimate.fields[GSEL_VERTEX_SELECTED][a], a < 4, 0);
}

static void awkward_columns_get_finite_answers(void **state)
{
    (void)state;
    test_simulate("profile", "nodes=8 samples=200,5,1 shifted=0", 1, &truth, &data);
    for (size_t row = 0; row < data.shape.n; row++) {
        column(5, 0)[row] = 0.1;
        column(6, 0)[row] = 3 - 2 * column(0, 0)[row];
        column(7, 0)[row] = column(1, 0)[row] + column(2, 0)[row];
        column(4, 0)[row] = row < 200 ? column(4, 0)[row] : NAN;
    }
    fit("sweeps=200");
    assert_non_null(strstr(estimate.notes, "fixed by others: v6"));
    assert_non_null(strstr(estimate.notes, "original): v7, v8."));
    for (int a = 0; a < 5; a++)
        for (int b = 5; b < 8; b++)
            assert_near(estimate.fields[GSEL_EDGE_ESTIMATE][gsel_pair_index(8, a, b)],
                        -(a == 0 && b == 6), 0);
    assert_near(estimate.fields[GSEL_EDGE_ESTIMATE][0], -0.5, 0.15);
    for (int reading = 0; reading < 2; reading++, fit("sweeps=200 graph=bidirected"))
        for (int edge = 0; edge < 3 * 28; edge++)
            assert_true(estimate.fields[GSEL_EDGE_LOWER][edge] >= -1 &&
                        estimate.fields[GSEL_EDGE_UPPER][edge] <= 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(units_change_nothing, release),
        cmocka_unit_test_teardown(variances_are_not_differences, release),
        cmocka_unit_test_teardown(skew_invents_no_edges, release),
        cmocka_unit_test_teardown(imputation_recovers_the_weights, release),
        cmocka_unit_test_teardown(covariates_are_adjusted_for, release),
        cmocka_unit_test_teardown(circles_are_the_shifted_vertices, release),
        cmocka_unit_test_teardown(awkward_columns_get_finite_answers, release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
