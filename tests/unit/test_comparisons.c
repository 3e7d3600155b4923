/* The overall tests under nulls that permuting rows would reject, under alternatives, and on every
 * team; and the design effect against its closed form. */
#include <string.h>

#include "base/numeric.h"
#include "compare/comparisons.h"
#include "compare/dependent_rows.h"
#include "fit/levels.h"
#include "support/check.h"
#include "support/ranks.h"

enum { P = 8, REPLICATES = 500, MOST_REJECTIONS = 30, GIBBS_SWEEPS = 12 };

typedef enum margin { NORMAL, SKEWED, FLOORED, DICHOTOMISED, ISING } margin;

typedef struct population {
    size_t rows;
    double dependence; /* of neighbours in a chain: a correlation, or a log odds ratio */
    double shift, gaps, covariate_effect;
    bool skips; /* whether a row lacks its last three values if the one before them is low */
} population;

typedef struct scenario {
    const char *name;
    margin margin;
    population groups[2];
    int repeats; /* rows of a subject in a group, which share half their variance; 0 if none do */
    bool paired, weighted;
    double tail_df; /* of the multivariate t that lies behind the values; 0 for the normal */
} scenario;

static void draw_chain(gsel_rng *rng, double correlation, double *row)
{
    row[0] = gsel_rng_normal(rng);
    for (int a = 1; a < P; a++)
        row[a] =
            correlation * row[a - 1] + sqrt(1 - correlation * correlation) * gsel_rng_normal(rng);
}

static void draw_ising(gsel_rng *rng, const population *group, double *row)
{
    memset(row, 0, P * sizeof *row);
    for (int step = 0; step < GIBBS_SWEEPS * P; step++) {
        int a = step % P;
        double neighbours = (a > 0 ? row[a - 1] : 0) + (a + 1 < P ? row[a + 1] : 0);
        row[a] =
            gsel_rng_uniform(rng) < gsel_logistic(group->shift + group->dependence * neighbours);
    }
}

static double observe(margin kind, double value)
{
    if (kind == FLOORED)
        return (value > 0.3) + (value > 1) + (value > 1.6);
    return kind == SKEWED ? exp(value) : kind == DICHOTOMISED ? value > 0 : value;
}

static void draw_row(const scenario *of, int x, size_t row, int seed, gsel_rng *rng,
                     gsel_data *data)
{
    const population *group = &of->groups[x];
    double values[P], trait[P], covariate = 0;
    if (of->margin == ISING)
        draw_ising(rng, group, values);
    else
        draw_chain(rng, group->dependence, values);
    if (of->repeats) {
        data->subjects[row] = (int)(row - (of->paired ? data->group_start[x] : 0)) / of->repeats;
        gsel_rng own = gsel_rng_start(gsel_stream_numbered(
            gsel_stream_numbered((gsel_stream){{0}}, seed), data->subjects[row]));
        draw_chain(&own, group->dependence, trait);
    }
    if (data->shape.covariates)
        data->covariates[row] = covariate = x + gsel_rng_normal(rng);
    if (of->weighted)
        data->row_weights[row] = x ? 1 : exp(0.7 * gsel_rng_normal(rng));
    double size = of->tail_df ? sqrt(of->tail_df / gsel_rng_chi_square(rng, of->tail_df)) : 1;
    for (int a = 0; a < P; a++) {
        double value = size * (of->repeats ? (values[a] + trait[a]) * M_SQRT1_2 : values[a]);
        if (of->margin != ISING)
            value = observe(of->margin, value + group->shift + group->covariate_effect * covariate);
        bool is_missing = gsel_rng_uniform(rng) < group->gaps ||
                          (group->skips && a >= P - 3 && values[P - 4] < 0);
        data->values[a * data->shape.n + row] = is_missing ? NAN : value;
    }
}

static gsel_data draw(const scenario *of, int seed)
{
    gsel_data data;
    gsel_shape shape = {GSEL_CONTINUOUS, P, 2, .covariates = of->groups[0].covariate_effect != 0};
    assert_ok(
        gsel_data_init(&data, shape, (size_t[]){of->groups[0].rows, of->groups[1].rows}, &err));
    assert_ok(gsel_data_name_rest(&data, &err));
    data.subjects = of->repeats ? GSEL_NEW(&data.arena, int, data.shape.n) : NULL;
    data.row_weights = of->weighted ? GSEL_NEW(&data.arena, double, data.shape.n) : NULL;
    gsel_rng rng = test_rng(seed);
    for (size_t row = 0; row < data.shape.n; row++)
        draw_row(of, row >= data.group_start[1], row, seed, &rng, &data);
    for (int a = 0; a < P && of->margin >= FLOORED; a++)
        assert_ok(gsel_data_set_type(&data, a, GSEL_TYPE_ORDINAL, &err));
    return data;
}

typedef struct outcome {
    const gsel_data *data;
    double statistics[GSEL_TESTS], p_values[GSEL_TESTS];
} outcome;

static void compare_on_rank(void *context, gsel_team team)
{
    outcome *result = context;
    gsel_job job = test_job(result->data, 1);
    job.team = team;
    gsel_estimate estimate = {.shape = result->data->shape};
    assert_ok(gsel_compare_groups(&job, &estimate, &err));
    for (int test = 0; team.rank == 0 && test < GSEL_TESTS; test++) {
        result->statistics[test] = estimate.fields[GSEL_COMPARISON_STATISTIC][test];
        result->p_values[test] = estimate.fields[GSEL_COMPARISON_P_VALUE][test];
    }
    gsel_estimate_free(&estimate);
}

static outcome compare(const gsel_data *data)
{
    outcome result = {.data = data};
    compare_on_rank(&result, GSEL_TEAM_OF(1));
    return result;
}

static void count_rejections(const scenario *of, int replicates, int rejections[GSEL_TESTS])
{
    for (int seed = 0; seed < replicates; seed++) {
        gsel_data data = draw(of, seed);
        outcome result = compare(&data);
        for (int test = 0; test < GSEL_TESTS; test++) {
            assert_true(result.p_values[test] > 0 && result.p_values[test] <= 1);
            rejections[test] += result.p_values[test] <= 0.05;
        }
        gsel_data_free(&data);
    }
}

static void equally_dependent_groups_are_seldom_rejected(void **state)
{
    (void)state;
    static const scenario nulls[] = {
        {"sizes and spreads", SKEWED, .groups = {{40, 0.4}, {160, 0.4, .shift = 1}}},
        {"floors", FLOORED, .groups = {{150, 0.5}, {150, 0.5, .shift = 0.8}}},
        {"fields", ISING, .groups = {{120, 1.2, .shift = -2}, {120, 1.2, .shift = -1.2}}},
        {"gaps and weights", NORMAL, .groups = {{100, 0.4, .gaps = 0.2}, {100, 0.4}},
         .weighted = true},
        {"covariates", NORMAL, .groups = {{80, 0.4, .covariate_effect = 1}, {80, 0.4}}},
        {"paired", DICHOTOMISED, .groups = {{100, 0.5}, {100, 0.5, .shift = 0.3}}, 1,
         .paired = true},
        {"repeated", NORMAL, .groups = {{150, 0.4}, {150, 0.4}}, 5},
    };
    for (const scenario *of = nulls; of < nulls + GSEL_COUNT(nulls); of++) {
        int rejections[GSEL_TESTS] = {0};
        count_rejections(of, REPLICATES, rejections);
        print_message("%s: %d and %d\n", of->name, rejections[0], rejections[1]);
        for (int test = 0; test < GSEL_TESTS; test++)
            assert_in_range(rejections[test], 1, MOST_REJECTIONS);
    }
}

static void gaps_tails_and_rare_answers_are_no_difference(void **state)
{
    (void)state;
    enum { TRIES = 100, MOST = 10 };
    static const scenario nulls[] = {
        {"skipped items", NORMAL, .groups = {{600, 0.7, .skips = true}, {600, 0.7}}},
        {"tails", FLOORED, .groups = {{2000, 0.4, .shift = -0.7}, {2000, 0.4, .shift = 0.7}},
         .tail_df = 3},
        {"rare answers", DICHOTOMISED, .groups = {{200, 0.3, .shift = -1.4}, {600, 0.3}}},
        {"rare answers that avoid each other", DICHOTOMISED,
         .groups = {{1500, -0.35, .shift = -1.4}, {300, -0.35}}},
    };
    for (const scenario *of = nulls; of < nulls + GSEL_COUNT(nulls); of++) {
        int rejections[GSEL_TESTS] = {0};
        count_rejections(of, TRIES, rejections);
        print_message("%s: %d and %d\n", of->name, rejections[0], rejections[1]);
        for (int test = 0; test < GSEL_TESTS; test++)
            assert_in_range(rejections[test], 0, MOST);
    }
}

static void a_weaker_network_is_found(void **state)
{
    (void)state;
    for (margin kind = NORMAL; kind <= ISING; kind++) {
        double scale = kind == ISING ? 3 : 1, shift = kind == ISING ? -1.2 : 0;
        scenario weaker = {"", kind,
                           .groups = {{800, 0.55 * scale, shift}, {600, 0.25 * scale, shift}}};
        int rejections[GSEL_TESTS] = {0};
        count_rejections(&weaker, 10, rejections);
        assert_in_range(rejections[GSEL_STRUCTURE_TEST], 8, 10);
        assert_int_equal(rejections[GSEL_STRENGTH_TEST], 10);
    }
}

/* Reversing a variable in one group changes the signs of its weights, and none of their sizes. */
static void a_reversed_variable_changes_structure_but_not_strength(void **state)
{
    (void)state;
    gsel_data data = draw(&(scenario){"", NORMAL, .groups = {{400, 0.4}, {400, 0.4}}}, 1);
    for (size_t row = 0; row < data.group_start[1]; row++)
        data.values[row] *= -1;
    outcome result = compare(&data);
    assert_true(result.p_values[GSEL_STRUCTURE_TEST] < 0.002);
    assert_true(result.p_values[GSEL_STRENGTH_TEST] > 0.05);
    gsel_data_free(&data);
}

static void long_groups_are_thinned_with_their_subjects(void **state)
{
    (void)state;
    scenario paired = {"", NORMAL, .groups = {{30000, 0.4}, {24000, 0.45}}, 2, .paired = true};
    gsel_data data = draw(&paired, 1);
    outcome result = compare(&data);
    assert_true(result.statistics[GSEL_STRENGTH_TEST] < -5);
    gsel_data_free(&data);
}

static void every_team_gives_the_same_bits(void **state)
{
    (void)state;
    scenario close = {"", FLOORED, .groups = {{300, 0.5, .gaps = 0.1}, {200, 0.4}}, 2, true};
    gsel_data data = draw(&close, 1);
    outcome alone = compare(&data);
    for (int ranks = 1; ranks <= TEST_MAX_RANKS; ranks *= 2) {
        outcome shared = {.data = &data};
        test_on_ranks(ranks, ranks < 4 ? 3 : 1, compare_on_rank, &shared);
        assert_memory_equal(&shared, &alone, sizeof alone);
    }
    gsel_data_free(&data);
}

/* With an intraclass correlation r in every variable, m rows of a subject raise the variance of a
 * mean by (m - 1) r, and that of a sum of products by (m - 1) r^2. */
static void the_design_effect_has_its_closed_form(void **state)
{
    (void)state;
    gsel_data data = draw(&(scenario){"", NORMAL, .groups = {{5500, 0.4}, {5500, 0.4}}, 11}, 1);
    gsel_job job = test_job(&data, 1);
    gsel_estimate estimate = {.shape = data.shape};
    assert_ok(gsel_allow_for_subjects(&job, &estimate, &err));
    assert_near(job.excess_of_products, 2.5, 0.25);
    assert_near(job.excess_of_means, 5, 0.4);

    for (size_t row = 0; row < data.shape.n; row++)
        data.subjects[row] = (int)row;
    job = test_job(&data, 1);
    assert_ok(gsel_allow_for_subjects(&job, &estimate, &err));
    assert_near(gsel_job_design_effect(&job), 1, 0);
    gsel_estimate_free(&estimate);
    gsel_data_free(&data);
}

static int count_with_differences(const char *method, margin kind, bool names_subjects)
{
    int count = 0;
    for (int seed = 0; seed < 20; seed++) {
        gsel_data data = draw(&(scenario){"", kind, .groups = {{600, 0.4}, {600, 0.4}}, 30}, seed);
        data.subjects = names_subjects ? data.subjects : NULL;
        if (kind == DICHOTOMISED) {
            data.shape.kind = GSEL_BINARY;
            data.binary = GSEL_NEW(&data.arena, uint8_t, P * data.shape.n);
            for (size_t i = 0; i < P * data.shape.n; i++)
                data.binary[i] = (uint8_t)data.values[i];
            data.values = NULL;
        }
        gsel_estimate estimate = test_fit(method, "sweeps=40", &data, seed);
        double selected = 0;
        for (size_t pair = 0; pair < gsel_pairs(P); pair++)
            selected += estimate.fields[GSEL_DIFFERENCE_SELECTED][pair];
        count += selected > 0;
        gsel_estimate_free(&estimate);
        gsel_data_free(&data);
    }
    return count;
}

/* Subjects make margins seem shifted and groups seem to differ, as floors do. */
static void mixed_counts_the_design_effect_once(void **state)
{
    (void)state;
    double mean = 0;
    for (int seed = 0; seed < 20; seed++) {
        gsel_data data =
            draw(&(scenario){"", FLOORED, .groups = {{1200, 0.4}, {1200, 0.4}}, 60}, seed);
        gsel_estimate estimate = test_fit("mixed", "sweeps=16", &data, seed);
        mean += gsel_estimate_scalar(&estimate, "dispersion") / 20;
        gsel_estimate_free(&estimate);
        gsel_data_free(&data);
    }
    assert_near(mean, 1, 0.5);
}

static void every_default_allows_for_repeated_rows(void **state)
{
    (void)state;
    const char *methods[] = {"profile-bayes", "mixed", "adaptive"};
    const margin kinds[] = {NORMAL, FLOORED, DICHOTOMISED};
    for (size_t i = 0; i < GSEL_COUNT(methods); i++) {
        assert_in_range(count_with_differences(methods[i], kinds[i], true), 0, 1);
        assert_in_range(count_with_differences(methods[i], kinds[i], false), 5, 20);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equally_dependent_groups_are_seldom_rejected),
        cmocka_unit_test(gaps_tails_and_rare_answers_are_no_difference),
        cmocka_unit_test(a_weaker_network_is_found),
        cmocka_unit_test(a_reversed_variable_changes_structure_but_not_strength),
        cmocka_unit_test(long_groups_are_thinned_with_their_subjects),
        cmocka_unit_test(every_team_gives_the_same_bits),
        cmocka_unit_test(the_design_effect_has_its_closed_form),
        cmocka_unit_test(mixed_counts_the_design_effect_once),
        cmocka_unit_test(every_default_allows_for_repeated_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
