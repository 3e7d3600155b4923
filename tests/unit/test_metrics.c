#include "score/metrics.h"
#include "score/recovery.h"
#include "support/check.h"

/* Three variables in two groups, small enough to score by hand. */
static uint8_t edges[] = {1, 1, 0, 1, 0, 0};
static double weights[] = {2, -1, 0, 2, 0, 0};
static const gsel_truth truth = {.graph = {3, 2, edges, NULL, NULL}, .weights = weights};

static void groups_are_averaged_or_pooled(void **state)
{
    (void)state;
    gsel_estimate estimate = {.fields[GSEL_EDGE_SELECTED] = (double[]){1, 1, 0, 1, 1, 0}};
    double values[GSEL_MAX_METRICS];
    gsel_curves curves;
    assert_ok(gsel_metrics_score(NULL, &truth, &estimate, values, &curves, &err));
    const double expected[] = {0.75, 5.0 / 6, 1,   0.75, 0.75, NAN, NAN, 1,
                               NAN,  NAN,     NAN, 0.25, NAN,  NAN, NAN, NAN};
    for (int metric = 0; metric < gsel_metrics_count(NULL); metric++)
        assert_true(isnan(expected[metric]) ? isnan(values[metric])
                                            : fabs(values[metric] - expected[metric]) < 1e-12);
    assert_false(curves.has_roc);

    gsel_scoring pooling = {.pools_groups = true, .metrics = (const char *[]){"own", NULL}};
    assert_ok(gsel_metrics_score(&pooling, &truth, &estimate, values, NULL, &err));
    assert_near(values[GSEL_METRIC_MCC], M_SQRT1_2, 1e-12);
    assert_near(values[GSEL_METRIC_F1], 6.0 / 7, 1e-12);
    assert_string_equal(gsel_metrics_name(&pooling, gsel_metrics_count(&pooling) - 1), "own");
}

static void probabilities_intervals_and_differences_are_scored(void **state)
{
    (void)state;
    gsel_estimate estimate = {.fields = {
                                  [GSEL_EDGE_SELECTED] = (double[]){1, 0, 0, 1, 0, 0},
                                  [GSEL_EDGE_PROBABILITY] = (double[]){1, 0.25, 0.45, 0.95, 0, 0},
                                  [GSEL_EDGE_ESTIMATE] = (double[]){1.5, -0.25, 9, 2.5, 0, 0},
                                  [GSEL_EDGE_LOWER] = (double[]){1, -0.5, 1, 2, 0, 0},
                                  [GSEL_EDGE_UPPER] = (double[]){3, 0, 2, 3, 0, 0},
                                  [GSEL_DIFFERENCE_SELECTED] = (double[]){0, 1, 0},
                              }};
    double values[GSEL_MAX_METRICS];
    gsel_curves curves;
    assert_ok(gsel_metrics_score(NULL, &truth, &estimate, values, &curves, &err));
    assert_near(values[GSEL_METRIC_AUC], 0.75, 1e-12);
    assert_near(values[GSEL_METRIC_BRIER], (0.5625 + 0.2025 + 0.0025) / 6, 1e-12);
    assert_near(values[GSEL_METRIC_AUC_PR], ((1 + 2.0 / 3) / 2 + 1) / 2, 1e-12);
    assert_near(values[GSEL_METRIC_BIAS], (-0.5 - 0.75 + 0.5) / 3, 1e-12);
    assert_near(values[GSEL_METRIC_RMSE], sqrt((0.25 + 0.5625 + 0.25) / 3), 1e-12);
    assert_near(values[GSEL_METRIC_INTERVAL_WIDTH], (2 + 0.5 + 1) / 3, 1e-12);
    assert_near(values[GSEL_METRIC_COVERAGE], 2.0 / 3, 1e-12);
    assert_near(values[GSEL_METRIC_FALSE_DIFFERENCE], 0, 0);
    assert_near(values[GSEL_METRIC_DIFFERENCES_FOUND], 1, 0);
    assert_near(curves.roc_sensitivity[0], 0.75, 1e-12);
    const double *pairs = curves.calibration, *present = pairs + GSEL_CALIBRATION_BINS;
    assert_true(pairs[9] == 2.0 / 6 && present[9] == 2.0 / 6 && pairs[0] == 2.0 / 6);
    assert_true(pairs[4] == 1.0 / 6 && present[4] == 0);
    assert_near(curves.calibration[2 * GSEL_CALIBRATION_BINS + 9], 1.95 / 6, 1e-12);

    estimate.fields[GSEL_DIFFERENCE_SELECTED] = (double[]){1, 0, 0};
    assert_ok(gsel_metrics_score(NULL, &truth, &estimate, values, NULL, &err));
    assert_near(values[GSEL_METRIC_FALSE_DIFFERENCE], 1, 0);
    assert_near(values[GSEL_METRIC_DIFFERENCES_FOUND], 0, 0);
}

static void empty_margins_follow_the_stated_conventions(void **state)
{
    (void)state;
    gsel_recovery nothing = {.true_negatives = 5}, all = {.true_positives = 5};
    gsel_recovery missed = {.true_negatives = 3, .false_negatives = 2};
    assert_true(gsel_recovery_mcc(nothing) == 0 && gsel_recovery_mcc(missed) == 0);
    assert_true(gsel_recovery_fdr(nothing) == 0 && gsel_recovery_fdr(missed) == 0);
    assert_true(gsel_recovery_f1(nothing) == 1 && gsel_recovery_f1(missed) == 0);
    assert_true(gsel_recovery_precision(nothing) == 1 && gsel_recovery_precision(missed) == 0);
    assert_true(gsel_recovery_sensitivity(nothing) == 1 && gsel_recovery_specificity(all) == 1);

    gsel_roc roc;
    assert_ok(gsel_roc_find((uint8_t[]){0, 0}, (double[]){1, 2}, 2, &roc, &err));
    assert_near(roc.area, 0.5, 0);
    assert_near(roc.sensitivity[20], gsel_roc_rate(20), 1e-15);
}

static double pairwise_area(const uint8_t *present, const double *scores, int count)
{
    double wins = 0, contests = 0;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++)
            if (present[i] && !present[j]) {
                wins += (scores[i] > scores[j]) + (scores[i] == scores[j]) / 2.0;
                contests++;
            }
    return wins / contests;
}

static double average_precision(const uint8_t *present, const double *scores, int count)
{
    double sum = 0, items = 0;
    for (int i = 0; i < count; i++) {
        double as_high = 0, true_as_high = 0;
        for (int j = 0; j < count; j++) {
            as_high += scores[j] >= scores[i];
            true_as_high += present[j] && scores[j] >= scores[i];
        }
        sum += present[i] * true_as_high / as_high;
        items += present[i];
    }
    return sum / items;
}

static void the_roc_area_is_the_chance_of_ranking_an_edge_first(void **state)
{
    (void)state;
    enum { MOST = 60 };
    gsel_rng rng = test_rng(1);
    for (int trial = 0; trial < 500; trial++) {
        uint8_t present[MOST];
        double scores[MOST];
        int count = 2 + trial % (MOST - 1);
        for (int i = 0; i < count; i++) {
            present[i] = i < 2 ? i : gsel_rng_uniform(&rng) < 0.3;
            scores[i] = log((double)gsel_rng_below(&rng, 1 + trial % 13 + 2 * present[i]));
        }
        gsel_roc roc;
        assert_ok(gsel_roc_find(present, scores, count, &roc, &err));
        assert_near(roc.area, pairwise_area(present, scores, count), 1e-12);
        assert_near(roc.average_precision, average_precision(present, scores, count), 1e-12);
        double below = 0, above = 0;
        for (int point = 1; point < GSEL_ROC_POINTS; point++) {
            double width = gsel_roc_rate(point) - gsel_roc_rate(point - 1);
            assert_true(roc.sensitivity[point] >= roc.sensitivity[point - 1]);
            below += width * roc.sensitivity[point - 1];
            above += width * roc.sensitivity[point];
        }
        assert_true(below <= roc.area + 1e-12 && roc.area <= above + 1e-12);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_are_averaged_or_pooled),
        cmocka_unit_test(probabilities_intervals_and_differences_are_scored),
        cmocka_unit_test(empty_margins_follow_the_stated_conventions),
        cmocka_unit_test(the_roc_area_is_the_chance_of_ranking_an_edge_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
