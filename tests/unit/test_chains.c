/* Errors, stopping and intervals, on a toy sampler whose answers are known. */
#include "base/numeric.h"
#include "base/rng.h"
#include "mcmc/chains.h"
#include "mcmc/draws.h"
#include "mcmc/intervals.h"
#include "support/check.h"

enum { P = 20, PAIRS = P * (P - 1) / 2, CHAINS = 4 };

/* Every edge is a fair coin that is tossed again with chance `refresh` in each sweep. */
typedef struct coins {
    double refresh;
    struct {
        gsel_rng rng;
        bool heads[PAIRS];
        int sums[PAIRS];
    } chains[CHAINS];
} coins;

static void toss(void *model, const gsel_step *step, int64_t *counts)
{
    (void)counts;
    coins *self = model;
    gsel_rng *rng = &self->chains[step->chain].rng;
    for (int pair = 0; pair < PAIRS; pair++) {
        bool *heads = &self->chains[step->chain].heads[pair];
        if (step->age == 0 || gsel_rng_uniform(rng) < self->refresh)
            *heads = gsel_rng_uniform(rng) < 0.5;
        self->chains[step->chain].sums[pair] += step->sweep >= 0 && *heads;
    }
}

static void collect(void *model, const gsel_step *step, int64_t *sums)
{
    int *own = ((coins *)model)->chains[step->chain].sums;
    for (int pair = 0; pair < PAIRS; pair++) {
        sums[pair] += gsel_fixed(own[pair]);
        own[pair] = 0;
    }
}

static gsel_job job_with(const gsel_data *data, const char *words, gsel_arena *arena)
{
    gsel_settings *settings = GSEL_NEW(arena, gsel_settings, 1);
    *settings = test_settings((const gsel_setting *[]){gsel_chain_settings, NULL}, words, arena);
    gsel_job job = test_job(data, 1);
    job.settings = settings;
    return job;
}

static gsel_estimate run_coins(double refresh, const char *words)
{
    coins model = {.refresh = refresh};
    for (int chain = 0; chain < CHAINS; chain++)
        model.chains[chain].rng = test_rng(chain);
    gsel_data data = {.shape = {.p = P, .q = 1}};
    gsel_estimate estimate = {.shape = data.shape};
    gsel_job job = job_with(&data, words, &estimate.arena);
    gsel_sampler sampler = gsel_sampler_new(&job, 1);
    sampler.max_sweeps = 3000;
    sampler.model = &model;
    sampler.update_block = toss;
    sampler.collect = collect;
    assert_ok(gsel_chains_run(&sampler, GSEL_OK, &estimate, &err));
    return estimate;
}

static void test_errors_match_the_closed_form(void **state)
{
    (void)state;
    for (double refresh = 1; refresh > 0.1; refresh /= 2.5) {
        gsel_estimate estimate = run_coins(refresh, "sweeps=2000");
        double variance = 0.25 * (2 - refresh) / refresh / (2000 * CHAINS), reported = 0,
               actual = 0;
        for (int pair = 0; pair < PAIRS; pair++) {
            reported += pow(estimate.fields[GSEL_EDGE_MCSE][pair], 2) / PAIRS;
            actual += pow(estimate.fields[GSEL_EDGE_PROBABILITY][pair] - 0.5, 2) / PAIRS;
        }
        assert_near(reported / variance, 1, 0.1);
        assert_near(actual / variance, 1, 0.35);
        assert_near(gsel_estimate_scalar(&estimate, "sweeps"), 2000, 0);
        gsel_estimate_free(&estimate);
    }
}

static void test_a_run_stops_soon_after_reaching_the_tolerance(void **state)
{
    (void)state;
    gsel_estimate estimate = run_coins(1, "");
    double needed = 0.25 / (0.01 * 0.01) / CHAINS,
           sweeps = gsel_estimate_scalar(&estimate, "sweeps");
    assert_true(gsel_estimate_scalar(&estimate, "converged") == 1);
    assert_true(gsel_estimate_scalar(&estimate, "max_mcse") < 0.01);
    assert_true(sweeps > needed && sweeps < 3 * needed);
    gsel_estimate_free(&estimate);
}

static void test_chains_stuck_apart_do_not_converge(void **state)
{
    (void)state;
    gsel_estimate estimate = run_coins(0, "tolerance=0.2");
    assert_true(gsel_estimate_scalar(&estimate, "converged") == 0);
    assert_true(gsel_estimate_scalar(&estimate, "hit_cap") == 1);
    assert_true(gsel_estimate_scalar(&estimate, "spread_ratio") > 2);
    assert_near(gsel_estimate_scalar(&estimate, "rhat"),
                gsel_estimate_scalar(&estimate, "spread_ratio"), 0);
    gsel_estimate_free(&estimate);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_errors_match_the_closed_form),
        cmocka_unit_test(test_a_run_stops_soon_after_reaching_the_tolerance),
        cmocka_unit_test(test_chains_stuck_apart_do_not_converge),
        cmocka_unit_test(test_thinned_draws_give_the_known_intervals),
        cmocka_unit_test(test_differences_are_selected_at_five_percent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
