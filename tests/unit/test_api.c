/* Uses the library through its public header alone. */
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "graphsel/graphsel.h"
#include "support/check.h"
#include "support/text_file.h"

enum { ROWS = 300, P = 4, Q = 2, PAIRS = 6, THREADS = 4 };

/* Variables 0 and 2 go together in group 1 alone. The groups' rows alternate. */
static gsel_data *make_data(bool binary, int covariates, int q)
{
    double values[ROWS][P], predictors[ROWS];
    int groups[ROWS];
    gsel_rng rng = test_rng(1);
    for (int row = 0; row < ROWS; row++) {
        groups[row] = row % q;
        predictors[row] = gsel_rng_normal(&rng);
        for (int i = 0; i < P; i++)
            values[row][i] = gsel_rng_normal(&rng);
        values[row][2] += 2 * groups[row] * values[row][0];
        for (int i = 0; i < P && binary; i++)
            values[row][i] = values[row][i] > 0;
    }
    gsel_observations observations = {ROWS, P, &values[0][0], groups, covariates, predictors};
    gsel_data *data;
    assert_ok(gsel_data_create(&observations, &data, &err));
    return data;
}

static gsel_fit *make_fit(const gsel_data *data, const char *method)
{
    gsel_fit *fit;
    assert_ok(gsel_fit_create(data, method, &fit, &err));
    return fit;
}

static void test_the_data_choose_the_method(void **state)
{
    (void)state;
    const struct {
        bool binary;
        int covariates, q;
        const char *method;
    } cases[] = {{true, 0, 2, "adaptive"},
                 {true, 1, 2, "mixed"},
                 {false, 0, 1, "profile-bayes"},
                 {false, 1, 1, "profile-bayes"},
                 {false, 1, 2, "profile-bayes"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gsel_data *data = make_data(cases[i].binary, cases[i].covariates, cases[i].q);
        gsel_fit *fit = make_fit(data, NULL);
        assert_string_equal(gsel_fit_method(fit), cases[i].method);
        assert_ok(gsel_fit_run(fit, &err));
        size_t length;
        const double *selected = gsel_fit_array(fit, "edges/selected", &length);
        assert_int_equal(length, cases[i].q * PAIRS);
        for (size_t slot = 0; slot < length; slot++)
            assert_int_equal(selected[slot], slot == PAIRS + gsel_pair_position(P, 2, 0));
        assert_near(gsel_fit_value(fit, "rows_used"), ROWS, 0);
        assert_true(isnan(gsel_fit_value(fit, "unknown")));
        assert_null(gsel_fit_array(fit, "unknown", &length));
        gsel_fit_destroy(fit);
        gsel_data_destroy(data);
    }
}

/* Four groups in turn, as two crossed factors. The scales 0 and 1 go together in the odd groups, in
 * the rows that have weight. */
typedef struct survey {
    double values[4 * ROWS][P], sites[4 * ROWS], weights[4 * ROWS];
    int groups[4 * ROWS];
    gsel_observations observations;
} survey;

static void make_survey(survey *made)
{
    gsel_rng rng = test_rng(2);
    for (int row = 0; row < 4 * ROWS; row++) {
        double *values = made->values[row];
        made->groups[row] = row % 4;
        made->weights[row] = row % 3 > 0;
        made->sites[row] = row % 7 == 0 ? NAN : 10.0 * (row % 5);
        for (int i = 0; i < P; i++)
            values[i] = gsel_rng_normal(&rng);
        values[1] += row % 2 == made->weights[row] ? values[0] : 0;
        for (int i = 0; i < P - 1; i++)
            values[i] = (values[i] > -0.5) + (values[i] > 0.5);
    }
    made->observations =
        (gsel_observations){4 * ROWS, P, made->values[0], made->groups, 1, made->sites};
}

static void test_types_weights_and_factors_are_passed(void **state)
{
    (void)state;
    static survey made;
    make_survey(&made);
    gsel_annotations annotations = {(gsel_treatment[P]){[2] = GSEL_AS_NOMINAL},
                                    (gsel_treatment[]){GSEL_AS_NOMINAL},
                                    made.weights,
                                    2,
                                    (int[]){0, 0, 0, 1, 1, 0, 1, 1},
                                    NULL};
    gsel_data *data;
    assert_ok(gsel_data_create_annotated(&made.observations, &annotations, &data, &err));
    const char *types[P] = {"ordinal", "ordinal", "nominal", "continuous"};
    for (int i = 0; i < P; i++)
        assert_string_equal(gsel_data_type(data, i), types[i]);
    assert_null(gsel_data_type(data, P));

    gsel_fit *fit = make_fit(data, NULL);
    assert_string_equal(gsel_fit_method(fit), "mixed");
    assert_ok(gsel_fit_run(fit, &err));
    size_t length;
    const double *probability = gsel_fit_array(fit, "factors/probability", &length);
    assert_int_equal(length, 2 * PAIRS);
    assert_true(probability[PAIRS] > 0.95 && probability[0] < 0.5);
    assert_true(gsel_fit_array(fit, "edges/probability", NULL)[0] < 0.5);
    gsel_fit_destroy(fit);
    gsel_data_destroy(data);

    gsel_error refusal;
    made.weights[5] = -1;
    assert_int_equal(gsel_data_create_annotated(&made.observations, &annotations, &data, &refusal),
                     GSEL_BAD_INPUT);
    assert_non_null(strstr(refusal.message, "row 5"));
    assert_null(data);
}

static void test_subjects_are_passed(void **state)
{
    (void)state;
    static survey made;
    static int subjects[4 * ROWS];
    make_survey(&made);
    for (int row = 0; row < 4 * ROWS; row++)
        subjects[row] = row / 8;
    gsel_annotations annotations = {.subjects = subjects};
    gsel_data *data;
    assert_ok(gsel_data_create_annotated(&made.observations, &annotations, &data, &err));
    gsel_fit *fit = make_fit(data, NULL);
    assert_ok(gsel_fit_set(fit, "sweeps", "40", &err));
    assert_ok(gsel_fit_run(fit, &err));
    assert_near(gsel_fit_value(fit, "subjects"), ceil(ROWS / 2.0), 0);
    size_t length;
    assert_non_null(gsel_fit_array(fit, "comparisons/p_value", &length));
    assert_int_equal(length, 6 * 2);
    gsel_fit_destroy(fit);
    gsel_data_destroy(data);

    gsel_error refusal;
    subjects[5] = 4 * ROWS;
    assert_int_equal(gsel_data_create_annotated(&made.observations, &annotations, &data, &refusal),
                     GSEL_BAD_INPUT);
    assert_non_null(strstr(refusal.message, "row 5"));
}

typedef struct runner {
    gsel_fit *fit;
    pthread_t thread;
    gsel_status status;
} runner;

static void *run(void *context)
{
    runner *self = context;
    gsel_error err;
    self->status = gsel_fit_run(self->fit, &err);
    return NULL;
}

static void test_fits_at_once_equal_fits_in_turn(void **state)
{
    (void)state;
    gsel_data *data[] = {make_data(true, 0, Q), make_data(false, 0, Q)};
    runner runners[THREADS];
    double alone[THREADS][Q * PAIRS];
    for (int i = 0; i < THREADS; i++) {
        gsel_fit *fit = runners[i].fit = make_fit(data[i % 2], NULL);
        assert_ok(gsel_fit_set_seed(fit, i, &err));
        assert_ok(gsel_fit_run(fit, &err));
        memcpy(alone[i], gsel_fit_array(fit, "edges/estimate", NULL), sizeof alone[i]);
        assert_ok(gsel_fit_set_threads(fit, 1 + i / 2, &err));
    }
    assert_memory_not_equal(alone[0], alone[2], sizeof alone[0]);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&runners[i].thread, NULL, run, &runners[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(runners[i].thread, NULL);
        assert_int_equal(runners[i].status, GSEL_OK);
        assert_memory_equal(gsel_fit_array(runners[i].fit, "edges/estimate", NULL), alone[i],
                            sizeof alone[i]);
        gsel_fit_destroy(runners[i].fit);
    }
    gsel_data_destroy(data[0]);
    gsel_data_destroy(data[1]);
}

static void test_another_thread_can_cancel(void **state)
{
    (void)state;
    gsel_data *data = make_data(true, 0, Q);
    runner endless = {.fit = make_fit(data, NULL)};
    assert_ok(gsel_fit_set(endless.fit, "sweeps", "100000000", &err));
    assert_int_equal(pthread_create(&endless.thread, NULL, run, &endless), 0);
    usleep(20000);
    gsel_fit_cancel(endless.fit);
    pthread_join(endless.thread, NULL);
    assert_int_equal(endless.status, GSEL_STOPPED);
    assert_null(gsel_fit_array(endless.fit, "edges/selected", NULL));

    assert_ok(gsel_fit_set(endless.fit, "sweeps", "100", &err));
    assert_ok(gsel_fit_run(endless.fit, &err));
    gsel_fit_destroy(endless.fit);
    gsel_data_destroy(data);
}

static void test_a_structure_comes_from_memory(void **state)
{
    (void)state;
    gsel_data *data = make_data(false, 0, Q);
    gsel_fit *fit = make_fit(data, "profile-ml");
    const unsigned char edges[Q * PAIRS] = {[PAIRS + 1] = 1};
    assert_ok(gsel_fit_set_structure(fit, edges, &err));
    assert_ok(gsel_fit_run(fit, &err));
    const double *weights = gsel_fit_array(fit, "edges/estimate", NULL);
    for (int slot = 0; slot < Q * PAIRS; slot++)
        assert_near(weights[slot], edges[slot] * 2 / sqrt(5), edges[slot] ? 0.05 : 1e-8);

    assert_near(gsel_fit_value(fit, "df"), Q * PAIRS - 1, 0);
    assert_ok(gsel_fit_set_against(fit, (unsigned char[Q * PAIRS]){1, [PAIRS + 1] = 1}, &err));
    assert_ok(gsel_fit_run(fit, &err));
    assert_near(gsel_fit_value(fit, "df"), 1, 0);

    assert_ok(gsel_fit_set(fit, "structure", "graph.csv", &err));
    gsel_error err;
    assert_int_equal(gsel_fit_run(fit, &err), GSEL_BAD_INPUT);
    assert_mentions(err.message, "gsel_fit_set_structure");
    gsel_fit_destroy(fit);
    gsel_data_destroy(data);
}

static void test_bad_observations_are_refused(void **state)
{
    (void)state;
    const double values[] = {0, 1, 1, 0}, infinite[] = {0, 1, INFINITY, 0},
                 endless[] = {1, INFINITY};
    const struct {
        gsel_observations observations;
        const char *mentions;
    } cases[] = {
        {{.rows = 2, .variables = 2}, "NULL"},
        {{.rows = 0, .variables = 2, .values = values}, "no rows"},
        {{.rows = 2, .variables = -1, .values = values}, "variables"},
        {{.rows = 2, .variables = 2, .values = infinite}, "variable 0|row 1"},
        {{2, 2, values, .groups = (int[]){1, 2}}, "group 0 has no rows"},
        {{2, 2, values, .groups = (int[]){0, -1}}, "row 1"},
        {{2, 2, values, .covariates = 1, .covariate_values = endless}, "covariate 0|row 1"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gsel_data *data;
        gsel_error err;
        assert_int_equal(gsel_data_create(&cases[i].observations, &data, &err), GSEL_BAD_INPUT);
        assert_null(data);
        assert_mentions(err.message, cases[i].mentions);
    }
}

static void test_every_listed_method_can_be_chosen(void **state)
{
    (void)state;
    gsel_data *data = make_data(true, 0, Q);
    int count = 0;
    for (; gsel_method_name(count); count++)
        gsel_fit_destroy(make_fit(data, gsel_method_name(count)));
    assert_true(count > 0);
    gsel_fit *fit;
    gsel_error err;
    assert_int_equal(gsel_fit_create(data, "adaptve", &fit, &err), GSEL_BAD_INPUT);
    assert_null(fit);
    assert_mentions(err.message, "'adaptive'");
    gsel_data_destroy(data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_data_choose_the_method),
        cmocka_unit_test(test_types_weights_and_factors_are_passed),
        cmocka_unit_test(test_subjects_are_passed),
        cmocka_unit_test(test_fits_at_once_equal_fits_in_turn),
        cmocka_unit_test(test_another_thread_can_cancel),
        cmocka_unit_test(test_a_structure_comes_from_memory),
        cmocka_unit_test(test_bad_observations_are_refused),
        cmocka_unit_test(test_every_listed_method_can_be_chosen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
