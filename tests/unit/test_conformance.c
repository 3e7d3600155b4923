/* What every row of the method table must do. */
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "support/caller.h"
#include "support/check.h"

enum { P = 6, ROWS = 200, COVARIATES = 3 };

/* A method, and data that it accepts. Only the first two variables depend on each other. */
typedef struct subject {
    const gsel_method *method;
    gsel_data data;
    const char *words;
    gsel_graph graph; /* the true one, for a method that must be given a structure */
} subject;

static const gsel_setting *setting_of(const gsel_method *method, const char *name)
{
    for (int list = 0; list < GSEL_MAX_SETTING_LISTS && method->settings[list]; list++)
        for (const gsel_setting *setting = method->settings[list]; setting->name; setting++)
            if (strcmp(setting->name, name) == 0)
                return setting;
    return NULL;
}

static void fill(gsel_data *data)
{
    gsel_rng rng = test_rng(7);
    size_t n = data->shape.n;
    for (size_t cell = 0; cell < n * P; cell++) {
        bool follows = cell / n == 1;
        if (data->binary)
            data->binary[cell] = follows ? data->binary[cell - n] ^ (gsel_rng_uniform(&rng) < 0.12)
                                         : gsel_rng_uniform(&rng) < 0.5;
        else
            data->values[cell] = gsel_rng_normal(&rng) + (follows ? data->values[cell - n] : 0);
    }
    for (size_t cell = 0; cell < n * data->shape.covariates; cell++)
        data->covariates[cell] = gsel_rng_normal(&rng);
}

static int set_up(void **state)
{
    const gsel_method *method = *state;
    subject *self = *state = calloc(1, sizeof *self);
    self->method = method;
    self->words = setting_of(method, "structure") ? "structure=true.csv"
                  : setting_of(method, "sweeps")  ? "sweeps=100"
                                                  : "";
    gsel_shape shape = {.kind = method->kind,
                        .p = P,
                        .q = method->takes_groups ? 3 : 1,
                        .covariates = method->takes_covariates ? COVARIATES : 0};
    assert_ok(gsel_data_init(&self->data, shape, (size_t[]){ROWS, ROWS / 2, ROWS + 1}, &err));
    assert_ok(gsel_data_name_rest(&self->data, &err));
    fill(&self->data);
    self->graph = gsel_graph_new(P, shape.q, &self->data.arena);
    for (int group = 0; group < shape.q; group++)
        *gsel_graph_edge(&self->graph, group, 0, 1) = 1;
    return 0;
}

static int tear_down(void **state)
{
    gsel_data_free(&((subject *)*state)->data);
    free(*state);
    return 0;
}

static gsel_job job_of(const subject *self)
{
    gsel_job job = test_job(&self->data, 1);
    job.structure = setting_of(self->method, "structure") ? &self->graph : NULL;
    return job;
}

static gsel_estimate fit_job(const subject *self, gsel_job job)
{
    gsel_estimate estimate;
    assert_ok(test_run(self->method->name, self->words, job, &estimate, &err));
    return estimate;
}

static void assert_same_field(const gsel_estimate *a, const gsel_estimate *b, gsel_field field)
{
    size_t length = gsel_estimate_field_length(a, field);
    if (!a->fields[field] != !b->fields[field] || length != gsel_estimate_field_length(b, field) ||
        (a->fields[field] &&
         memcmp(a->fields[field], b->fields[field], length * sizeof(double)) != 0))
        fail_msg("%s differs", gsel_field_layouts[field].path);
}

/* `other` must give the bits of the plain job. */
static void assert_same_fit(const subject *self, gsel_job other)
{
    gsel_estimate a = fit_job(self, job_of(self)), b = fit_job(self, other);
    for (gsel_field field = 0; field < GSEL_FIELDS; field++)
        assert_same_field(&a, &b, field);
    assert_int_equal(a.scalar_count, b.scalar_count);
    for (int i = 0; i < a.scalar_count; i++)
        assert_memory_equal(&a.scalars[i].value, &b.scalars[i].value, sizeof(double));
    gsel_estimate_free(&a);
    gsel_estimate_free(&b);
}

static void assert_well_formed(const gsel_estimate *estimate)
{
    assert_non_null(estimate->fields[GSEL_EDGE_SELECTED]);
    for (gsel_field field = 0; field < GSEL_FIELDS; field++) {
        const char *path = gsel_field_layouts[field].path;
        const double *values = estimate->fields[field];
        bool flag = strstr(path, "/selected"), chance = strstr(path, "/probability");
        for (size_t i = 0; values && i < gsel_estimate_field_length(estimate, field); i++)
            if ((flag && values[i] != 0 && values[i] != 1) ||
                (chance && !(values[i] >= 0 && values[i] <= 1)))
                fail_msg("%s holds %g", path, values[i]);
    }
}

static void assert_first_pair_found(const gsel_estimate *estimate)
{
    for (int group = 0; group < estimate->shape.q; group++) {
        size_t slot = group * gsel_pairs(P);
        assert_true(estimate->fields[GSEL_EDGE_SELECTED][slot] == 1);
        if (estimate->fields[GSEL_EDGE_ESTIMATE])
            assert_true(estimate->fields[GSEL_EDGE_ESTIMATE][slot] > 0);
    }
}

static void the_same_seed_gives_the_same_fit(void **state)
{
    subject *self = *state;
    assert_same_fit(self, job_of(self));
}

static void two_threads_give_the_bits_of_one(void **state)
{
    subject *self = *state;
    gsel_job job = job_of(self);
    job.team = GSEL_TEAM_OF(2);
    assert_same_fit(self, job);
}

static void a_strong_edge_is_found_at_every_vector_width(void **state)
{
    subject *self = *state;
    gsel_job job = job_of(self);
    for (int simd = (int)job.simd; simd >= GSEL_SIMD_GENERIC; simd--) {
        job.simd = simd;
        gsel_estimate estimate = fit_job(self, job);
        assert_well_formed(&estimate);
        assert_true(self->method->weight_scale || !estimate.fields[GSEL_EDGE_ESTIMATE]);
        assert_first_pair_found(&estimate);
        size_t slots = gsel_estimate_field_length(&estimate, GSEL_EDGE_SELECTED), selected = 0;
        for (size_t slot = 0; slot < slots; slot++)
            selected += estimate.fields[GSEL_EDGE_SELECTED][slot] > 0;
        assert_true(selected < slots / 2);
        gsel_estimate_free(&estimate);
    }
}

/* A Gaussian likelihood has no maximum then, so those methods may refuse, naming the column. */
static void a_constant_column_is_fitted_or_named(void **state)
{
    subject *self = *state;
    gsel_data *data = &self->data;
    for (size_t cell = 3 * data->shape.n; cell < 4 * data->shape.n; cell++) {
        if (data->binary)
            data->binary[cell] = 1;
        else
            data->values[cell] = 2.5;
    }
    gsel_estimate estimate;
    gsel_error err = {0};
    gsel_status status = test_run(self->method->name, self->words, job_of(self), &estimate, &err);
    if (status == GSEL_OK) {
        assert_well_formed(&estimate);
        assert_first_pair_found(&estimate);
    } else if (data->binary || status != GSEL_NO_FIT || !strstr(err.message, data->names[3])) {
        fail_msg("status %d: %s", status, err.message);
    }
    gsel_estimate_free(&estimate);
}

static void missing_values_are_fitted_or_refused(void **state)
{
    subject *self = *state;
    gsel_data *data = &self->data;
    for (size_t cell = 0; cell < P * data->shape.n; cell += 17) {
        if (data->binary)
            data->binary[cell] = GSEL_MISSING;
        else
            data->values[cell] = NAN;
    }
    gsel_estimate estimate;
    gsel_error err = {0};
    gsel_status status = test_run(self->method->name, self->words, job_of(self), &estimate, &err);
    assert_int_equal(status, self->method->takes_missing ? GSEL_OK : GSEL_BAD_INPUT);
    if (status == GSEL_OK) {
        assert_well_formed(&estimate);
        assert_first_pair_found(&estimate);
    }
    gsel_estimate_free(&estimate);
}

static void a_bad_setting_is_named(void **state)
{
    subject *self = *state;
    gsel_arena *arena = &self->data.arena;
    gsel_settings settings = test_settings(self->method->settings, "", arena);
    gsel_error err = {0};
    assert_int_equal(gsel_settings_set(&settings, "no_such", "1", arena, &err), GSEL_BAD_INPUT);
    assert_non_null(strstr(err.message, "no_such"));
    for (int i = 0; i < settings.count; i++) {
        const gsel_setting *setting = settings.values[i].setting;
        const char *bad = setting->type == GSEL_GRAPH ? "" : "-1e300";
        assert_int_equal(gsel_settings_set(&settings, setting->name, bad, arena, &err),
                         GSEL_BAD_INPUT);
        assert_non_null(strstr(err.message, setting->name));
        assert_non_null(setting->help);
    }
}

static void the_cost_is_positive_and_finite(void **state)
{
    subject *self = *state;
    gsel_settings settings = test_settings(self->method->settings, self->words, &self->data.arena);
    gsel_cost cost = self->method->cost(&self->data.shape, &settings);
    assert_true(cost.seconds > 0 && cost.bytes > 0 && isfinite(cost.seconds + cost.bytes));
}

static void wanting_weights_changes_no_probability(void **state)
{
    subject *self = *state;
    gsel_job job = job_of(self);
    gsel_estimate with = fit_job(self, job);
    job.wants_weights = false;
    gsel_estimate without = fit_job(self, job);
    const gsel_field fields[] = {GSEL_EDGE_SELECTED,      GSEL_EDGE_PROBABILITY,
                                 GSEL_EDGE_SCORE,         GSEL_LINK_PROBABILITY,
                                 GSEL_VERTEX_PROBABILITY, GSEL_PREDICTOR_PROBABILITY};
    for (size_t i = 0; i < GSEL_COUNT(fields); i++)
        assert_same_field(&with, &without, fields[i]);
    gsel_estimate_free(&with);
    gsel_estimate_free(&without);
}

static void a_fit_stops_on_request_and_resumes_to_the_same_bits(void **state)
{
    subject *self = *state;
    test_caller user = {.stop_period = 2};
    gsel_job job = job_of(self);
    job.monitor = test_monitor(&user);
    for (int stops = 0; stops < (user.checkpoint ? 2 : 1); stops++) {
        gsel_estimate estimate;
        gsel_error err = {0};
        assert_int_equal(test_run(self->method->name, self->words, job, &estimate, &err),
                         GSEL_STOPPED);
        gsel_estimate_free(&estimate);
    }
    job.monitor.stop = NULL;
    assert_same_fit(self, job);
    gsel_arena_free(&user.arena);
}

static int check_method(const gsel_method *method)
{
    struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_seed_gives_the_same_fit),
        cmocka_unit_test(two_threads_give_the_bits_of_one),
        cmocka_unit_test(a_strong_edge_is_found_at_every_vector_width),
        cmocka_unit_test(a_constant_column_is_fitted_or_named),
        cmocka_unit_test(missing_values_are_fitted_or_refused),
        cmocka_unit_test(a_bad_setting_is_named),
        cmocka_unit_test(the_cost_is_positive_and_finite),
        cmocka_unit_test(wanting_weights_changes_no_probability),
        cmocka_unit_test(a_fit_stops_on_request_and_resumes_to_the_same_bits),
    };
    gsel_arena arena = {0};
    for (size_t i = 0; i < GSEL_COUNT(tests); i++)
        tests[i] =
            (struct CMUnitTest){gsel_arena_printf(&arena, "%s: %s", method->name, tests[i].name),
                                tests[i].test_func, set_up, tear_down, (void *)method};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    gsel_arena_free(&arena);
    return failures;
}

int main(void)
{
    int failures = 0;
    for (const gsel_method *const *method = gsel_methods; *method; method++) {
        failures += check_method(*method);
        if ((*method)->for_categories)
            failures += check_method((*method)->for_categories);
    }
    return failures > 0;
}
