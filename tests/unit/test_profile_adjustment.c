/* profile-bayes on data that a Gaussian model with linear covariates did not generate. */
#include <string.h>

#include "base/numeric.h"
#include "profile/margins.h"
#include "support/check.h"

#define SHORT "chains=2 sweeps=100"

static gsel_data data;
static gsel_estimate estimate;

static int release(void **state)
{
    (void)state;
    gsel_data_free(&data);
    gsel_estimate_free(&estimate);
    return 0;
}

static double *variable(int a)
{
    return data.values + a * data.shape.n;
}

/* Standard normal variables whose graph is the chain, and unrelated normal covariates. */
static void make_chain(gsel_shape shape, size_t rows, double correlation, gsel_rng *rng)
{
    release(NULL);
    shape.kind = GSEL_CONTINUOUS;
    assert_ok(gsel_data_init(&data, shape, (size_t[]){rows, rows}, &err));
    assert_ok(gsel_data_name_rest(&data, &err));
    for (size_t row = 0; row < data.shape.n; row++) {
        variable(0)[row] = gsel_rng_normal(rng);
        for (int a = 1; a < shape.p; a++)
            variable(a)[row] = correlation * variable(a - 1)[row] +
                               sqrt(1 - correlation * correlation) * gsel_rng_normal(rng);
    }
    for (size_t cell = 0; cell < data.shape.n * shape.covariates; cell++)
        data.covariates[cell] = gsel_rng_normal(rng);
}

static void fit(const char *words)
{
    gsel_estimate_free(&estimate);
    estimate = test_fit("profile-bayes", words, &data, 1);
}

/* Pairs that are selected but not in the chain, or the other way round, over all groups. */
static int wrong_pairs(void)
{
    int wrong = 0, p = data.shape.p;
    const double *selected = estimate.fields[GSEL_EDGE_SELECTED];
    for (int x = 0; x < data.shape.q; x++)
        for (int a = 0; a < p; a++)
            for (int b = a + 1; b < p; b++)
                wrong += (*selected++ > 0) != (b == a + 1);
    return wrong;
}

static bool notes_say(const char *words)
{
    return estimate.notes && strstr(estimate.notes, words);
}

typedef enum kind {
    LINEAR,
    SKEWED_WHOLE,
    SKEWED_NOISE,
    LOGARITHMIC,
    U_SHAPED,
    WILD_COVARIATE,
    WILD_ROW,
    GAPS_BY_COVARIATE,
    KINDS
} kind;

/* Lets the first covariate act on every variable. */
static void confound(kind how, gsel_rng *rng)
{
    for (size_t row = 0; row < data.shape.n; row++) {
        double cause = 3.4 * gsel_rng_uniform(rng) - 1.7;
        data.covariates[row] = how == LOGARITHMIC ? exp(2 * cause) : cause;
        for (int a = 0; a < data.shape.p; a++) {
            double *y = &variable(a)[row], slope = a % 3 == 1 ? -1.5 : 2;
            *y = (how == SKEWED_NOISE ? exp(*y) : *y) +
                 slope * cause * (how == U_SHAPED ? cause : 1);
            *y = how == SKEWED_WHOLE ? exp(*y) : *y;
            *y = how == WILD_ROW && row == 0 && a % 2 ? 300 : *y;
            *y = how == GAPS_BY_COVARIATE && cause > 0 && gsel_rng_uniform(rng) < 0.4 ? NAN : *y;
        }
    }
    if (how == WILD_COVARIATE)
        data.covariates[0] = 999;
}

static void a_confounder_leaves_no_edges_however_it_acts(void **state)
{
    (void)state;
    static const gsel_shape shapes[] = {{.p = 7, .q = 1, .covariates = 1},
                                        {.p = 7, .q = 2, .covariates = 80}};
    gsel_rng rng = test_rng(1);
    for (size_t i = 0; i < GSEL_COUNT(shapes); i++)
        for (kind how = 0; how < KINDS; how++) {
            make_chain(shapes[i], 600 / shapes[i].q, 0.5, &rng);
            confound(how, &rng);
            fit(SHORT);
            if (wrong_pairs() > 0 || !estimate.fields[GSEL_PREDICTOR_SELECTED][0])
                fail_msg("shape %zu, kind %d: %d wrong pairs", i, how, wrong_pairs());
            for (int j = 1; j < data.shape.covariates; j++)
                assert_near(estimate.fields[GSEL_PREDICTOR_SELECTED][j], 0, 0);
        }
}

/* Each row is drawn by Gibbs sampling. */
static void a_ring_gets_no_chord(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(1);
    make_chain((gsel_shape){.p = 4, .q = 1, .covariates = 1}, 1000, 0, &rng);
    for (size_t row = 0; row < data.shape.n; row++)
        for (int step = 0; step < 4 * 30; step++) {
            int a = step % 4;
            variable(a)[row] = 0.4 * (variable((a + 1) % 4)[row] + variable((a + 3) % 4)[row]) +
                               gsel_rng_normal(&rng);
        }
    fit(SHORT);
    const double ring[] = {1, 0, 1, 1, 0, 1};
    assert_memory_equal(estimate.fields[GSEL_EDGE_SELECTED], ring, sizeof ring);
    assert_true(notes_say("every covariate"));
}

static void more_covariates_may_act_than_there_are_rows(void **state)
{
    (void)state;
    enum { P = 22, ROWS = 64, EACH = 3 };
    gsel_rng rng = test_rng(1);
    make_chain((gsel_shape){.p = P, .q = 1, .covariates = 80}, ROWS, 0.7, &rng);
    for (size_t cell = 0; cell < P * EACH * ROWS; cell++)
        variable((int)(cell / ROWS / EACH))[cell % ROWS] += 2 * data.covariates[cell];
    fit(SHORT);
    assert_true(wrong_pairs() < P / 3);
    for (int j = 0; j < P * EACH; j++)
        assert_true(estimate.fields[GSEL_EFFECT_PROBABILITY][j * P + j / EACH] > 0.5);
}

/* An indicator for each of many sites, which shift every variable a little. */
static void many_weak_confounders_leave_no_edges(void **state)
{
    (void)state;
    enum { P = 10, ROWS = 200, SITES = 25 };
    gsel_rng rng = test_rng(1);
    make_chain((gsel_shape){.p = P, .q = 1, .covariates = SITES}, ROWS, 0.5, &rng);
    for (int site = 0; site < SITES; site++) {
        double shift = 0.7 * gsel_rng_normal(&rng);
        for (int row = 0; row < ROWS; row++) {
            data.covariates[site * ROWS + row] = row % SITES == site;
            for (int a = 0; a < P && row % SITES == site; a++)
                variable(a)[row] += a % 3 ? shift : -shift;
        }
    }
    fit(SHORT);
    assert_true(notes_say("selected together"));
    assert_int_equal(wrong_pairs(), 0);
    data.shape.covariates = 0;
    fit(SHORT);
    assert_true(wrong_pairs() > 3);
}

static void a_covariate_may_act_in_opposite_ways_in_two_groups(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(1);
    make_chain((gsel_shape){.p = 6, .q = 2, .covariates = 60}, 200, 0.5, &rng);
    for (size_t row = 0; row < data.shape.n; row++)
        for (int a = 0; a < 6; a += 2)
            variable(a)[row] += (row < 200 ? 1.5 : -1.5) * data.covariates[row];
    fit(SHORT);
    assert_int_equal(wrong_pairs(), 0);
    for (int a = 0; a < 6; a += 2)
        assert_near(estimate.fields[GSEL_EFFECT_PROBABILITY][a], 1, 0.01);
}

/* An effect of 0.75 on noise of variance 1 is 0.6 standard deviations of the response. */
static void effects_are_standardised(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(1);
    for (int covariates = 2; covariates < 400; covariates += 200) {
        make_chain((gsel_shape){.p = 3, .q = 2, .covariates = covariates}, 1000, 0.5, &rng);
        for (size_t row = 0; row < data.shape.n; row++) {
            variable(1)[row] = 7 * (variable(1)[row] - 0.75 * data.covariates[row]);
            data.covariates[row] *= 100;
        }
        fit(SHORT);
        double *const *fields = estimate.fields;
        assert_near(fields[GSEL_EFFECT_ESTIMATE][1], -0.6, 0.04);
        assert_near(fields[GSEL_EFFECT_UPPER][1] - fields[GSEL_EFFECT_LOWER][1], 0.06, 0.02);
        assert_near(fields[GSEL_EFFECT_ESTIMATE][0], 0, 0.02);
        assert_true(fields[GSEL_EFFECT_LOWER][0] <= 0 && fields[GSEL_EFFECT_UPPER][0] >= 0);
    }
}

static void make_tails_heavy(gsel_rng *rng)
{
    for (size_t row = 0; row < data.shape.n; row++) {
        double size = sqrt(3 / gsel_rng_chi_square(rng, 3));
        for (int a = 0; a < data.shape.p; a++)
            variable(a)[row] *= size;
    }
}

static double count_above(gsel_field field, double above)
{
    double count = 0;
    for (size_t i = 0; i < gsel_estimate_field_length(&estimate, field); i++)
        count += estimate.fields[field][i] > above;
    return count;
}

/* Of 15 variables in two equal groups, 182 pairs have no edge. */
static void heavy_tails_invent_no_edges_or_differences(void **state)
{
    (void)state;
    enum { SETS = 8, EDGES = 28, OTHERS = 182 };
    gsel_rng rng = test_rng(1);
    double wrong = 0, wrong_if_normal = 0, differences = 0, supported = 0;
    for (int set = 0; set < SETS; set++) {
        make_chain((gsel_shape){.p = 15, .q = 2}, 150, 0.6, &rng);
        make_tails_heavy(&rng);
        for (size_t cell = 0; set % 2 && cell < 15 * data.shape.n; cell++)
            data.values[cell] = gsel_rng_below(&rng, 20) ? data.values[cell] : NAN;
        fit("chains=2 sweeps=32");
        assert_true(notes_say("heavy tails"));
        wrong += wrong_pairs();
        differences += count_above(GSEL_DIFFERENCE_SELECTED, 0);
        supported += count_above(GSEL_EDGE_BAYES_FACTOR, 3) - EDGES;
        fit("chains=2 sweeps=32 tails=normal");
        wrong_if_normal += wrong_pairs();
    }
    assert_true(wrong < SETS / 2.0 && wrong_if_normal > SETS);
    assert_near(differences, 0, 0);
    assert_true(supported < 0.05 * SETS * OTHERS);
}

static void normal_rows_are_not_called_heavy(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(1);
    for (int set = 0; set < 24; set++) {
        make_chain((gsel_shape){.p = 4 + 8 * (set % 3), .q = 2}, set % 4 < 2 ? 12 : 300, 0.9, &rng);
        for (size_t cell = 0; set % 2 && cell < data.shape.p * data.shape.n; cell++)
            data.values[cell] = gsel_rng_below(&rng, 8) ? data.values[cell] : NAN;
        fit("chains=1 burn_in=0 sweeps=1");
        assert_false(notes_say("heavy tails"));
    }
}

/* A group's own estimates of the units would make these weights differ with certainty. */
static void close_sums_and_copies_are_not_differences(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(1);
    for (int set = 0; set < 4; set++) {
        make_chain((gsel_shape){.p = 8, .q = 2}, 200, 0.3, &rng);
        for (size_t row = 0; row < data.shape.n; row++) {
            variable(6)[row] = variable(0)[row] + variable(3)[row] + 0.05 * variable(6)[row];
            variable(7)[row] = variable(4)[row] + 0.01 * variable(7)[row];
            for (int a = 0; a < 8 && row >= 200; a++)
                variable(a)[row] *= 1 + 0.1 * a * set;
        }
        fit(SHORT);
        assert_near(count_above(GSEL_DIFFERENCE_PROBABILITY, 0.8), 0, 0);
    }
}

/* Near copies stand in for each other, so the posterior has several modes. */
static void seeds_agree_on_collinear_variables(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(1);
    make_chain((gsel_shape){.p = 12, .q = 1}, 50, 0.4, &rng);
    for (size_t row = 0; row < data.shape.n; row++)
        for (int a = 1; a < 6; a++)
            variable(a)[row] = variable(0)[row] + 0.03 * a * variable(a)[row];
    fit("");
    gsel_estimate other = test_fit("profile-bayes", "", &data, 2);
    assert_near(gsel_estimate_scalar(&estimate, "converged"), 1, 0);
    for (size_t pair = 0; pair < gsel_pairs(12); pair++)
        assert_near(other.fields[GSEL_EDGE_PROBABILITY][pair],
                    estimate.fields[GSEL_EDGE_PROBABILITY][pair], 0.05);
    gsel_estimate_free(&other);
}

static void copies_do_not_stop_the_choice_of_covariates(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(1);
    make_chain((gsel_shape){.p = 6, .q = 1, .covariates = 40}, 200, 0.6, &rng);
    confound(LINEAR, &rng);
    for (int j = 1; j < 20; j++)
        memcpy(data.covariates + j * 200, data.covariates, 200 * sizeof(double));
    memcpy(variable(5), variable(4), 200 * sizeof(double));
    fit(SHORT);
    assert_int_equal(wrong_pairs(), 0);
}

static void a_missing_covariate_is_named(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(1);
    make_chain((gsel_shape){.p = 3, .q = 1, .covariates = 2}, 50, 0.5, &rng);
    data.covariates[57] = NAN;
    gsel_error err = {0};
    assert_int_equal(test_run("profile-bayes", "", test_job(&data, 1), &estimate, &err),
                     GSEL_BAD_INPUT);
    assert_non_null(strstr(err.message, "'x2' is missing in 1 of 50"));
}

/* The partial correlation of v1 and v3 given v2, as the likelihood sees it. */
static double ends_given_middle(const char *words, bool *transformed)
{
    const gsel_method *method;
    assert_ok(gsel_method_find("profile-bayes", &method, &err));
    gsel_estimate_free(&estimate);
    gsel_settings settings = test_settings(method->settings, words, &estimate.arena);
    gsel_job job = test_job(&data, 1);
    job.settings = &settings;
    gsel_sample sample;
    gsel_redundancy *found = GSEL_NEW(&estimate.arena, gsel_redundancy, data.shape.p);
    assert_ok(gsel_margins_sample(&sample, &job, found, &estimate, &estimate.arena, &err));
    *transformed = notes_say("normal scores");
    const double *first = sample.cross, *middle = first + sample.p, *last = middle + sample.p;
    return (first[2] - first[1] * last[1] / middle[1]) /
           sqrt((first[0] - first[1] * first[1] / middle[1]) *
                (last[2] - last[1] * last[1] / middle[1]));
}

/* Plain normal scores of the middle variable alone would leave a mean of 0.23. */
static void a_skewed_variable_still_separates_close_neighbours(void **state)
{
    (void)state;
    enum { SETS = 100 };
    gsel_rng rng = test_rng(1);
    for (int all = 0; all < 2; all++) {
        double mean = 0;
        for (int set = 0; set < SETS; set++) {
            make_chain((gsel_shape){.p = 3, .q = 1}, 100, 0.98, &rng);
            for (int cell = 0; cell < 300; cell++)
                if (all || cell / 100 == 1)
                    data.values[cell] = exp(1.5 * data.values[cell]);
            bool transformed;
            mean += ends_given_middle("", &transformed) / SETS;
            assert_true(transformed);
        }
        assert_near(mean, 0, 0.1);
    }
}

static void many_normal_variables_are_seldom_transformed(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(1);
    int count = 0;
    for (int set = 0; set < 200; set++) {
        make_chain((gsel_shape){.p = 150, .q = 1}, 40, 0.3, &rng);
        bool transformed;
        ends_given_middle("", &transformed);
        count += transformed;
    }
    assert_in_range(count, 0, 7);
}

static void a_variable_lost_in_one_group_does_not_join_its_neighbours(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(1);
    for (int copied = 0; copied < 2; copied++) {
        make_chain((gsel_shape){.p = 5, .q = 2}, 300, 0.6, &rng);
        for (size_t row = 300; row < 600; row++)
            variable(2)[row] = copied ? 2 * variable(1)[row] : NAN;
        fit("sweeps=300");
        assert_int_equal(wrong_pairs(), 0);
        assert_true(notes_say(copied ? "there: v3 (a copy of v2)." : "others: v3 in g1."));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_confounder_leaves_no_edges_however_it_acts, release),
        cmocka_unit_test_teardown(a_ring_gets_no_chord, release),
        cmocka_unit_test_teardown(more_covariates_may_act_than_there_are_rows, release),
        cmocka_unit_test_teardown(many_weak_confounders_leave_no_edges, release),
        cmocka_unit_test_teardown(a_covariate_may_act_in_opposite_ways_in_two_groups, release),
        cmocka_unit_test_teardown(effects_are_standardised, release),
        cmocka_unit_test_teardown(heavy_tails_invent_no_edges_or_differences, release),
        cmocka_unit_test_teardown(normal_rows_are_not_called_heavy, release),
        cmocka_unit_test_teardown(close_sums_and_copies_are_not_differences, release),
        cmocka_unit_test_teardown(seeds_agree_on_collinear_variables, release),
        cmocka_unit_test_teardown(copies_do_not_stop_the_choice_of_covariates, release),
        cmocka_unit_test_teardown(a_missing_covariate_is_named, release),
        cmocka_unit_test_teardown(a_skewed_variable_still_separates_close_neighbours, release),
        cmocka_unit_test_teardown(many_normal_variables_are_seldom_transformed, release),
        cmocka_unit_test_teardown(a_variable_lost_in_one_group_does_not_join_its_neighbours,
                                  release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
