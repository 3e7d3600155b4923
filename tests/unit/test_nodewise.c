/* ba, bal and adaptive, as methods. */
#include <string.h>

#include "base/numeric.h"
#include "score/metrics.h"
#include "support/oracle.h"

static void test_ba_and_bal_match_enumeration(void **state)
{
    (void)state;
    test_ising_oracle("ba", "tolerance=0.001", 0.005);
    test_ising_oracle("bal", "tolerance=0.0015", 0.005);
}

static void test_recoding_an_item_changes_only_signs(void **state)
{
    (void)state;
    enum { P = 6, RECODED = 2 };
    gsel_truth truth;
    gsel_data data;
    test_simulate("ising", "nodes=6 groups=2 samples=120 main_effect=-2 missing=0.05", 4, &truth,
                  &data);
    gsel_estimate before = test_fit("adaptive", "sweeps=1500", &data, 1);
    for (uint8_t *value = data.binary + RECODED * data.shape.n, *end = value + data.shape.n;
         value < end; value++)
        *value = *value == GSEL_MISSING ? *value : !*value;
    gsel_estimate after = test_fit("adaptive", "sweeps=1500", &data, 2);

    for (int x = 0, i = 0; x < 2; x++) {
        for (int a = 0; a < P; a++) {
            for (int b = a + 1; b < P; b++, i++) {
                double sign = a == RECODED || b == RECODED ? -1 : 1;
                double error =
                    hypot(before.fields[GSEL_EDGE_MCSE][i], after.fields[GSEL_EDGE_MCSE][i]);
                assert_near(after.fields[GSEL_EDGE_PROBABILITY][i],
                            before.fields[GSEL_EDGE_PROBABILITY][i], 4.5 * error + 1e-3);
                assert_near(after.fields[GSEL_EDGE_ESTIMATE][i],
                            sign * before.fields[GSEL_EDGE_ESTIMATE][i], 0.06);
            }
        }
    }
    gsel_estimate_free(&before);
    gsel_estimate_free(&after);
    gsel_data_free(&data);
    gsel_truth_free(&truth);
}

/* The mean of each common metric, and the links of the last replicate. */
typedef struct summary {
    double metrics[GSEL_COMMON_METRICS], links[6];
} summary;

static summary study(const char *design, int replicates)
{
    summary found = {0};
    for (int replicate = 0; replicate < replicates; replicate++) {
        gsel_truth truth;
        gsel_data data;
        test_simulate("ising", design, 1 + replicate, &truth, &data);
        gsel_estimate estimate = test_fit("adaptive", "chains=2 sweeps=160", &data, replicate);
        double values[GSEL_MAX_METRICS];
        assert_ok(gsel_metrics_score(NULL, &truth, &estimate, values, NULL, &err));
        for (int i = 0; i < GSEL_COMMON_METRICS; i++)
            found.metrics[i] += values[i] / replicates;
        for (size_t i = 0; i < GSEL_MIN(gsel_pairs(data.shape.q), GSEL_COUNT(found.links)); i++)
            found.links[i] = estimate.fields[GSEL_LINK_PROBABILITY][i];
        gsel_estimate_free(&estimate);
        gsel_data_free(&data);
        gsel_truth_free(&truth);
    }
    return found;
}

static void test_equal_groups_show_no_difference(void **state)
{
    (void)state;
    summary found = study("nodes=8 samples=40,600 groups=2 missing=0.1", 20);
    assert_true(found.metrics[GSEL_METRIC_FALSE_DIFFERENCE] < 0.06);
    assert_true(found.metrics[GSEL_METRIC_COVERAGE] > 0.88);
}

static void test_a_flipped_sign_is_found(void **state)
{
    (void)state;
    summary found = study("nodes=8 samples=600 groups=2 flip_share=0.15 centred=true", 10);
    assert_true(found.metrics[GSEL_METRIC_DIFFERENCES_FOUND] > 0.89);
}

static void test_links_follow_the_families(void **state)
{
    (void)state;
    summary found = study("nodes=14 samples=300 scenario=C", 1);
    const double expected[] = {1, 0, 0, 0, 0, 1};
    for (size_t i = 0; i < GSEL_COUNT(expected); i++)
        assert_near(found.links[i], expected[i], 0.1);
}

static void test_no_edges_are_invented(void **state)
{
    (void)state;
    assert_true(study("nodes=12 graph=empty", 40).metrics[GSEL_METRIC_FALSE_EDGES] < 0.5);
}

static void test_an_item_that_a_group_hardly_answered_keeps_weights_sane(void **state)
{
    (void)state;
    for (size_t answered = 0; answered <= 400; answered = 3 * answered + 1) {
        gsel_truth truth;
        gsel_data data;
        test_simulate("ising", "nodes=6 groups=2 samples=2000,200 centred=true", 2, &truth, &data);
        for (size_t row = answered; row < data.group_start[1]; row++)
            data.binary[2 * data.shape.n + row] = GSEL_MISSING;
        gsel_estimate estimate = test_fit("adaptive", "sweeps=600 chains=2", &data, 1);
        assert_true(answered > 40 || strstr(estimate.notes, "too few answers to be held fixed"));
        for (size_t i = 0; i < 2 * gsel_pairs(6); i++)
            assert_near(estimate.fields[GSEL_EDGE_ESTIMATE][i], truth.weights[i], 1.5);
        gsel_estimate_free(&estimate);
        gsel_data_free(&data);
        gsel_truth_free(&truth);
    }
}

/* A chain that settles with a group in the wrong set, or alone on a shared weight that could not
 * be proposed again, disagrees with the others for thousands of sweeps. */
static void test_chains_find_the_same_mode(void **state)
{
    (void)state;
    const char *designs[] = {"nodes=10 samples=100 scenario=C",
                             "nodes=20 groups=2 samples=300 overlap=0.5"};
    int apart = 0;
    for (int seed = 0; seed < 30; seed++) {
        gsel_truth truth;
        gsel_data data;
        test_simulate("ising", designs[seed % 3 == 0], seed, &truth, &data);
        gsel_estimate estimate = test_fit("adaptive", "sweeps=200", &data, seed);
        apart += gsel_estimate_scalar(&estimate, "rhat") > 1.3;
        gsel_estimate_free(&estimate);
        gsel_data_free(&data);
        gsel_truth_free(&truth);
    }
    assert_in_range(apart, 0, 3);
}

static void test_the_shortest_runs_measure_every_sure_edge(void **state)
{
    (void)state;
    gsel_truth truth;
    gsel_data data;
    test_simulate("ising", "nodes=8 groups=2 samples=3000", 3, &truth, &data);
    const char *methods[] = {"adaptive", "ba", "bal"}, *lengths[] = {"sweeps=1", "sweeps=3"};
    for (size_t i = 0; i < GSEL_COUNT(methods) * GSEL_COUNT(lengths); i++) {
        gsel_estimate estimate = test_fit(methods[i / 2], lengths[i % 2], &data, 1);
        for (size_t edge = 0; edge < 2 * gsel_pairs(8); edge++)
            if (truth.weights[edge] != 0)
                assert_near(estimate.fields[GSEL_EDGE_PROBABILITY][edge], 1, 1e-3);
        gsel_estimate_free(&estimate);
    }
    gsel_data_free(&data);
    gsel_truth_free(&truth);
}

/* Imputations that moved the pivots could drive an intercept far off, and false edges with it. */
static void test_chains_agree_when_much_is_missing(void **state)
{
    (void)state;
    for (int seed = 1; seed <= 6; seed++) {
        gsel_truth truth;
        gsel_data data;
        test_simulate("ising", "nodes=12 groups=2 samples=300 overlap=0.5 missing=0.4", seed,
                      &truth, &data);
        gsel_estimate estimate = test_fit("adaptive", "sweeps=600 chains=2", &data, seed);
        assert_near(gsel_estimate_scalar(&estimate, "rhat"), 1, 0.06);
        gsel_estimate_free(&estimate);
        gsel_data_free(&data);
        gsel_truth_free(&truth);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_ba_and_bal_match_enumeration),
        cmocka_unit_test(test_recoding_an_item_changes_only_signs),
        cmocka_unit_test(test_equal_groups_show_no_difference),
        cmocka_unit_test(test_a_flipped_sign_is_found),
        cmocka_unit_test(test_links_follow_the_families),
        cmocka_unit_test(test_an_item_that_a_group_hardly_answered_keeps_weights_sane),
        cmocka_unit_test(test_chains_find_the_same_mode),
        cmocka_unit_test(test_the_shortest_runs_measure_every_sure_edge),
        cmocka_unit_test(test_chains_agree_when_much_is_missing),
        cmocka_unit_test(test_no_edges_are_invented),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
