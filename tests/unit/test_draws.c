/* Intervals and differences, from draws whose law is known. */
#include "base/numeric.h"
#include "base/rng.h"
#include "mcmc/draws.h"
#include "mcmc/intervals.h"
#include "support/check.h"

enum { CHAINS = 4 };

static gsel_job job_with(const gsel_data *data, const char *words, gsel_arena *arena)
{
    gsel_settings *settings = GSEL_NEW(arena, gsel_settings, 1);
    *settings = test_settings((const gsel_setting *[]){gsel_chain_settings, NULL}, words, arena);
    gsel_job job = test_job(data, 1);
    job.settings = settings;
    return job;
}

/* Group 0 is always N(2, 1). Group 1 shares that weight 70% of the time and is otherwise absent. */
static void test_thinned_draws_give_the_known_intervals(void **state)
{
    (void)state;
    gsel_data data = {.shape = {.p = 2, .q = 2}};
    gsel_estimate estimate = {.shape = data.shape};
    gsel_job job = job_with(&data, "", &estimate.arena);
    gsel_rng rng = test_rng(3);
    gsel_sampler sampler = gsel_sampler_new(&job, 2);
    gsel_draws draws = gsel_draws_new(&sampler, 1, &estimate.arena);
    draws.allows_ties = true;
    for (gsel_step step = {.phase = GSEL_KEPT}; step.sweep < 30000; step.sweep++) {
        for (step.chain_block = 0; step.chain_block < 2 * CHAINS; step.chain_block++) {
            gsel_draw *draw = gsel_draws_begin(&draws, &step, 0);
            if (!draw)
                continue;
            float weight = (float)(2 + gsel_rng_normal(&rng));
            for (int x = 0, groups = gsel_rng_uniform(&rng) < 0.7 ? 2 : 1; x < groups; x++)
                gsel_draws_add(&draws, draw, x, 0, weight);
        }
    }
    assert_ok(gsel_draws_report(&draws, &estimate, &err));
    assert_near(estimate.fields[GSEL_EDGE_LOWER][0], 2 - 1.96, 0.1);
    assert_near(estimate.fields[GSEL_EDGE_UPPER][0], 2 + 1.96, 0.1);
    assert_near(estimate.fields[GSEL_EDGE_ESTIMATE][1], 0.7 * 2, 0.05);
    assert_near(estimate.fields[GSEL_EDGE_LOWER][1], 0, 0);
    assert_near(estimate.fields[GSEL_DIFFERENCE_PROBABILITY][0], 0.3, 0.02);
    assert_near(estimate.fields[GSEL_DIFFERENCE_ESTIMATE][0], 0.3 * 2, 0.05);
    assert_near(estimate.fields[GSEL_CONDITIONAL_ESTIMATE][0], 2, 0.1);
    assert_near(estimate.fields[GSEL_CONDITIONAL_LOWER][0], 2 - 1.96, 0.2);
    assert_near(estimate.fields[GSEL_CONDITIONAL_UPPER][0], 2 + 1.96, 0.2);
    gsel_estimate_free(&estimate);
}

static void check_selection(const double probability[6], const double expected[6])
{
    gsel_estimate estimate = {.shape = {.p = 4, .q = 2}};
    double *field = gsel_estimate_add(&estimate, GSEL_DIFFERENCE_PROBABILITY);
    for (int i = 0; i < 6; i++)
        field[i] = probability[i];
    assert_ok(gsel_select_discoveries(&estimate, GSEL_DIFFERENCE_PROBABILITY,
                                      GSEL_DIFFERENCE_SELECTED, &err));
    assert_memory_equal(estimate.fields[GSEL_DIFFERENCE_SELECTED], expected, 6 * sizeof(double));
    gsel_estimate_free(&estimate);
}

static void test_differences_are_selected_at_five_percent(void **state)
{
    (void)state;
    check_selection((double[]){0.94, 0.2, 0.9, 0, 0, 0}, (double[]){0, 0, 0, 0, 0, 0});
    check_selection((double[]){0.88, 1, 0.6, 0.99, 0, 0.1}, (double[]){1, 1, 0, 1, 0, 0});
    check_selection((double[]){0.92, 1, 0.92, 0.92, 0, 0}, (double[]){0, 1, 0, 0, 0, 0});
}

/* Shuffled, sorted and with a period that the search's columns could fall in with. */
static void test_intervals_end_at_the_right_ranks(void **state)
{
    (void)state;
    enum { COUNT = 960, OUTSIDE = 24, PERIOD = 20 };
    gsel_rng rng = test_rng(3);
    for (int order = 0; order < 12; order++) {
        int ranks[COUNT];
        float values[COUNT];
        for (int i = 0; i < COUNT; i++)
            ranks[i] = order == 0 ? i % PERIOD * (COUNT / PERIOD) + i / PERIOD : i;
        if (order > 1)
            gsel_rng_shuffle(&rng, ranks, COUNT);
        for (int i = 0; i < COUNT; i++)
            values[i] = (float)(1 + ranks[i]);
        gsel_interval interval = gsel_interval_of(values, COUNT, COUNT);
        assert_near(interval.lower, 1 + OUTSIDE, 0);
        assert_near(interval.upper, COUNT - OUTSIDE, 0);
    }
}

static void test_intervals_are_those_of_sorted_draws(void **state)
{
    (void)state;
    enum { MOST = 3000 };
    gsel_rng rng = test_rng(4);
    for (int trial = 0; trial < 2000; trial++) {
        size_t total = 1 + gsel_rng_below(&rng, trial % 2 ? MOST : 100);
        size_t count = trial % 3 ? gsel_rng_below(&rng, total + 1) : total;
        double shift = gsel_rng_normal(&rng), steps = trial % 5 ? 1e6 : 2, sum = 0;
        double sorted[MOST] = {0};
        float values[MOST];
        for (size_t i = 0; i < count; i++)
            sum += sorted[i] = values[i] = (float)rint(steps * (shift + gsel_rng_normal(&rng)));
        gsel_sort_rising(sorted, total);
        gsel_interval interval = gsel_interval_of(values, count, total);
        assert_near(interval.lower, sorted[total / 40], 0);
        assert_near(interval.upper, sorted[total - 1 - total / 40], 0);
        assert_near(gsel_interval_of(values, count, total).mean, sum / (double)total, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_thinned_draws_give_the_known_intervals),
        cmocka_unit_test(test_intervals_end_at_the_right_ranks),
        cmocka_unit_test(test_intervals_are_those_of_sorted_draws),
        cmocka_unit_test(test_differences_are_selected_at_five_percent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
