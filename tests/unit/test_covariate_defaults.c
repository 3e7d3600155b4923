/* What obfbf and hypert do, with their default model, on simulated and awkward data. */
#include <string.h>

#include "base/numeric.h"
#include "score/metrics.h"
#include "support/check.h"

#define SHORT "chains=2 burn_in=64 sweeps=100"

static const char *const methods[] = {"obfbf", "hypert"};

static gsel_data simulated(const char *keys, int seed)
{
    gsel_truth truth;
    gsel_data data;
    test_simulate("covariate", keys, seed, &truth, &data);
    gsel_truth_free(&truth);
    return data;
}

static double total(const gsel_estimate *fit, gsel_field field)
{
    double sum = 0;
    for (size_t i = 0; i < gsel_estimate_field_length(fit, field); i++)
        sum += fit->fields[field][i];
    return sum;
}

static double mean_metric(const char *method, const char *words, const char *keys, int replicates,
                          const char *name)
{
    const gsel_simulator *simulator;
    assert_ok(gsel_simulator_find("covariate", &simulator, &err));
    int metric = 0;
    while (strcmp(gsel_metrics_name(&simulator->scoring, metric), name) != 0)
        metric++;
    double sum = 0, values[GSEL_MAX_METRICS];
    for (int seed = 1; seed <= replicates; seed++) {
        gsel_truth truth;
        gsel_data data;
        test_simulate("covariate", keys, seed, &truth, &data);
        gsel_estimate fit = test_fit(method, words, &data, seed);
        assert_ok(gsel_metrics_score(&simulator->scoring, &truth, &fit, values, NULL, &err));
        sum += values[metric];
        gsel_estimate_free(&fit);
        gsel_data_free(&data);
        gsel_truth_free(&truth);
    }
    return sum / replicates;
}

static void banded_graph_is_recovered(void **state)
{
    (void)state;
    assert_true(mean_metric("obfbf", "chains=2 sweeps=200", "design=banded", 60, "mcc") > 0.85);
}

/* The complete graph would have 28 false edges of 45. */
static void few_responses_do_not_give_the_complete_graph(void **state)
{
    (void)state;
    for (size_t m = 0; m < GSEL_COUNT(methods); m++)
        assert_true(mean_metric(methods[m], SHORT, "design=banded nodes=10", 10, "mcc") > 0.7);
}

static void intervals_cover_the_partial_correlations(void **state)
{
    (void)state;
    const char *keys = "design=banded samples=1000 covariates=10";
    assert_near(mean_metric("obfbf", "sweeps=200", keys, 8, "coverage"), 0.95, 0.03);
    assert_near(mean_metric("obfbf", "predictors=own burn_in=64 sweeps=100", keys, 4, "coverage"),
                0.95, 0.04);
}

static void predictors_are_found_among_thousands(void **state)
{
    (void)state;
    const char *keys = "covariates=2100 nodes=10 effect=1";
    assert_true(mean_metric("obfbf", SHORT, keys, 4, "predictor_mcc") > 0.8);
}

static void an_empty_graph_scores_well_if_the_diagonal_counts(void **state)
{
    (void)state;
    const char *empty = "max_clique=1 max_predictors=0 sweeps=1";
    assert_near(mean_metric("obfbf", empty, "", 1, "mcc"), 0, 0);
    assert_near(mean_metric("obfbf", empty, "", 1, "misr"), 10.0 / 435, 1e-12);
    assert_near(mean_metric("obfbf", empty, "", 1, "mcc_with_diagonal"),
                sqrt(30.0 / 50 * 850 / 870), 1e-12);
}

static void change_units(double *columns, int count, size_t n)
{
    static const double scales[] = {1e-200, 3, 1e5, 1e200, 0.01};
    for (size_t cell = 0; cell < count * n; cell++)
        columns[cell] = (columns[cell] + 100) * scales[cell / n % GSEL_COUNT(scales)];
}

static void units_do_not_matter(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"obfbf", SHORT},
                                           {"obfbf", SHORT " graph=dag"},
                                           {"obfbf", SHORT " predictors=own"},
                                           {"hypert", SHORT}};
    static const gsel_field fields[] = {GSEL_EDGE_PROBABILITY, GSEL_PREDICTOR_PROBABILITY};
    gsel_data data = simulated("design=banded nodes=12 covariates=9 active=2", 1);
    gsel_data changed = simulated("design=banded nodes=12 covariates=9 active=2", 1);
    change_units(changed.values, data.shape.p, data.shape.n);
    change_units(changed.covariates, data.shape.covariates, data.shape.n);
    for (size_t i = 0; i < GSEL_COUNT(cases); i++) {
        gsel_estimate one = test_fit(cases[i][0], cases[i][1], &data, 1);
        gsel_estimate other = test_fit(cases[i][0], cases[i][1], &changed, 1);

        for (size_t f = 0; f < GSEL_COUNT(fields); f++)
            for (size_t k = 0; k < gsel_estimate_field_length(&one, fields[f]); k++)
                assert_near(one.fields[fields[f]][k], other.fields[fields[f]][k], 1e-6);
        gsel_estimate_free(&one);
        gsel_estimate_free(&other);
    }
    gsel_data_free(&data);
    gsel_data_free(&changed);
}

#define INDEPENDENT "edges=false nodes=40 "

static void independent_responses_gather_no_edges(void **state)
{
    (void)state;
    static const char *const designs[] = {
        INDEPENDENT "covariates=0",
        INDEPENDENT "active=0",
        INDEPENDENT "covariates=3 active=3",
        INDEPENDENT "samples=12 covariates=3 active=3 effect=1",
        INDEPENDENT "samples=48 covariates=12 active=12 effect=1",
        INDEPENDENT "samples=48 active=12 effect=1",
        INDEPENDENT "samples=100 covariates=25 active=25 effect=10",
        INDEPENDENT "samples=200 design=banded active=50",
    };
    for (size_t i = 0; i < GSEL_COUNT(designs); i++) {
        gsel_data data = simulated(designs[i], 1);
        for (size_t m = 0; m < GSEL_COUNT(methods); m++) {
            gsel_estimate fit = test_fit(methods[m], SHORT, &data, 1);
            if (total(&fit, GSEL_EDGE_PROBABILITY) >= 0.01 * gsel_pairs(40))
                fail_msg("%s on %s: %g", methods[m], designs[i],
                         total(&fit, GSEL_EDGE_PROBABILITY));
            gsel_estimate_free(&fit);
        }
        gsel_data_free(&data);
    }
}

static void add_column(double *to, double scale, const double *from, size_t n)
{
    for (size_t row = 0; row < n; row++)
        to[row] += scale * from[row];
}

static void a_predictor_of_two_responses_does_not_link_them(void **state)
{
    (void)state;
    gsel_data data = simulated("edges=false nodes=300 design=banded covariates=20 active=0", 1);
    size_t n = data.shape.n;
    for (int v = 0; v < 2; v++)
        add_column(data.values + v * n, 2, data.covariates, n);
    gsel_estimate shared =
        test_fit("obfbf", "chains=1 burn_in=32 sweeps=32 max_predictors=2", &data, 1);
    assert_near(gsel_estimate_scalar(&shared, "own_predictors"), 0, 0);
    assert_near(gsel_estimate_scalar(&shared, "max_predictors"), 2, 0);
    assert_true(shared.fields[GSEL_EDGE_PROBABILITY][0] > 0.5);
    for (size_t m = 0; m < GSEL_COUNT(methods); m++) {
        gsel_estimate fit = test_fit(methods[m], "chains=1 burn_in=32 sweeps=32", &data, 1);
        assert_true(fit.notes && strstr(fit.notes, "own predictors"));
        assert_true(fit.fields[GSEL_EDGE_PROBABILITY][0] < 0.1);
        assert_true(fit.fields[GSEL_EFFECT_PROBABILITY][0] > 0.9 &&
                    fit.fields[GSEL_EFFECT_PROBABILITY][1] > 0.9);
        assert_near(total(&fit, GSEL_PREDICTOR_SELECTED), 1, 0);
        gsel_estimate_free(&fit);
    }
    gsel_estimate_free(&shared);
    gsel_data_free(&data);
}

/* 0 -> 2 <- 1 is a collider; the direction of 3 -> 4 cannot be told. */
static void only_a_collider_has_identified_directions(void **state)
{
    (void)state;
    gsel_data data = simulated("design=banded edges=false nodes=5 samples=3000 covariates=0", 1);
    size_t n = data.shape.n;
    add_column(data.values + 2 * n, 0.4, data.values, n);
    add_column(data.values + 2 * n, 0.4, data.values + n, n);
    add_column(data.values + 4 * n, 0.4, data.values + 3 * n, n);
    gsel_estimate fit = test_fit("obfbf", "graph=dag", &data, 1);
    size_t into = gsel_pair_index(5, 1, 2), alone = gsel_pair_index(5, 3, 4);
    assert_true(fit.fields[GSEL_DIRECTION_FORWARD][into] > 0.9);
    assert_true(fit.fields[GSEL_DIRECTION_IDENTIFIED][into] > 0.9);
    assert_near(fit.fields[GSEL_DIRECTION_FORWARD][alone], 0.5, 0.1);
    assert_near(fit.fields[GSEL_DIRECTION_BACKWARD][alone], 0.5, 0.1);
    assert_true(fit.fields[GSEL_DIRECTION_IDENTIFIED][alone] < 0.2);
    gsel_estimate_free(&fit);
    gsel_data_free(&data);
}

#define SMALL "design=banded nodes=6 covariates=4 active=1 effect=2"

static void constant_and_repeated_predictors_are_harmless(void **state)
{
    (void)state;
    gsel_data data = simulated(SMALL, 1);
    size_t n = data.shape.n;
    memset(data.values, 0, n * sizeof(double));
    memset(data.covariates + n, 0, n * sizeof(double));
    memcpy(data.covariates + 2 * n, data.covariates, n * sizeof(double));
    gsel_estimate fit = test_fit("obfbf", "", &data, 1);
    const double *predictors = fit.fields[GSEL_PREDICTOR_PROBABILITY];
    assert_near(predictors[0], 0.5, 0.05);
    assert_near(predictors[2], 0.5, 0.05);
    assert_near(predictors[1], 0, 0);
    for (int v = 1; v < data.shape.p; v++)
        assert_near(fit.fields[GSEL_EDGE_PROBABILITY][gsel_pair_index(data.shape.p, 0, v)], 0, 0);
    assert_non_null(strstr(fit.notes, "never vary (2"));
    assert_non_null(strstr(fit.notes, "'x1' and 'x3' hold the same"));
    gsel_estimate_free(&fit);
    gsel_data_free(&data);
}

static void assert_refused(gsel_data *data, const char *words, const char *part)
{
    gsel_estimate fit;
    gsel_error err = {0};
    assert_int_equal(test_run("obfbf", words, test_job(data, 1), &fit, &err), GSEL_BAD_INPUT);
    if (!strstr(err.message, part))
        fail_msg("'%s' lacks '%s'", err.message, part);
    gsel_estimate_free(&fit);
    gsel_data_free(data);
}

static void unusable_data_are_refused_with_the_cause(void **state)
{
    (void)state;
    gsel_data data = simulated(SMALL, 1);
    size_t n = data.shape.n;
    memcpy(data.values + 3 * n, data.values + n, n * sizeof(double));
    assert_refused(&data, "", "'v2' and 'v4' hold the same");

    data = simulated(SMALL, 1);
    memcpy(data.values + 3 * n, data.values + n, n * sizeof(double));
    add_column(data.values + 3 * n, 2, data.covariates, n);
    assert_refused(&data, "", "'v4' is an exact linear combination");

    data = simulated(SMALL, 1);
    data.covariates[n + 5] = NAN;
    assert_refused(&data, "", "missing");

    data = simulated(SMALL " samples=7", 1);
    assert_refused(&data, "", "at least 8 rows");

    data = simulated(SMALL " samples=10", 1);
    assert_refused(&data, "max_predictors=6 max_clique=4", "must be below the number of rows");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(banded_graph_is_recovered),
        cmocka_unit_test(few_responses_do_not_give_the_complete_graph),
        cmocka_unit_test(intervals_cover_the_partial_correlations),
        cmocka_unit_test(predictors_are_found_among_thousands),
        cmocka_unit_test(an_empty_graph_scores_well_if_the_diagonal_counts),
        cmocka_unit_test(units_do_not_matter),
        cmocka_unit_test(independent_responses_gather_no_edges),
        cmocka_unit_test(a_predictor_of_two_responses_does_not_link_them),
        cmocka_unit_test(only_a_collider_has_identified_directions),
        cmocka_unit_test(constant_and_repeated_predictors_are_harmless),
        cmocka_unit_test(unusable_data_are_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
