/* Monte Carlo errors and the stopping rule, on toy samplers whose answers are known. */
#include "mcmc/chains.h"
#include "mcmc/pace.h"
#include "mcmc/stopping.h"
#include "support/check.h"

enum { CHAINS = 4, MOST_PAIRS = 100 * 99 / 2 };

/* The first `moving` edges are separate two-state chains with this `probability`, each drawn afresh
 * with chance `refresh` in a sweep. With a `script`, it gives their values instead. */
typedef struct toy {
    int moving, seed;
    double probability, refresh;
    double (*script)(const gsel_step *step);
    int64_t longest_stay;
    struct toy_chain {
        gsel_rng rng;
        bool present[MOST_PAIRS];
        double sums[MOST_PAIRS];
    } * chains;
} toy;

static void sweep(void *model, const gsel_step *step, int64_t *counts)
{
    (void)counts;
    const toy *self = model;
    struct toy_chain *chain = &self->chains[step->chain];
    if (step->age == 0)
        chain->rng = test_rng(self->seed * CHAINS + step->chain);
    for (int pair = 0; pair < self->moving; pair++) {
        if (step->age == 0 || gsel_rng_uniform(&chain->rng) < self->refresh)
            chain->present[pair] = gsel_rng_uniform(&chain->rng) < self->probability;
        chain->sums[pair] += self->script ? self->script(step) : chain->present[pair];
    }
}

static void collect(void *model, const gsel_step *step, int64_t *sums)
{
    const toy *self = model;
    gsel_move_sums(self->chains[step->chain].sums, self->moving, sums);
}

static gsel_estimate run_toy(toy model, const char *words)
{
    gsel_data data = {.shape = {.p = 2, .q = 1}};
    while (gsel_pairs(data.shape.p) < (size_t)model.moving)
        data.shape.p++;
    gsel_estimate estimate = {.shape = data.shape};
    model.chains = GSEL_NEW(&estimate.arena, struct toy_chain, CHAINS);
    gsel_settings settings =
        test_settings((const gsel_setting *[]){gsel_chain_settings, NULL}, words, &estimate.arena);
    gsel_job job = test_job(&data, 1);
    job.settings = &settings;
    gsel_sampler sampler = gsel_sampler_new(&job, 1);
    sampler.max_sweeps = 6000;
    sampler.longest_stay = model.longest_stay;
    sampler.model = &model;
    sampler.update_block = sweep;
    sampler.collect = collect;
    assert_ok(gsel_chains_run(&sampler, GSEL_OK, &estimate, &err));
    return estimate;
}

typedef struct outcome {
    bool converged, hit_cap;
    double sweeps, sweeps_needed, max_mcse, spread_ratio, first_probability;
} outcome;

static outcome outcome_of(toy model, const char *words)
{
    gsel_estimate fit = run_toy(model, words);
    outcome found = {
        gsel_estimate_scalar(&fit, "converged") == 1, gsel_estimate_scalar(&fit, "hit_cap") == 1,
        gsel_estimate_scalar(&fit, "sweeps"),         gsel_estimate_scalar(&fit, "sweeps_needed"),
        gsel_estimate_scalar(&fit, "max_mcse"),       gsel_estimate_scalar(&fit, "spread_ratio"),
        fit.fields[GSEL_EDGE_PROBABILITY][0]};
    assert_memory_equal(&(double){gsel_estimate_scalar(&fit, "rhat")}, &found.spread_ratio,
                        sizeof(double));
    gsel_estimate_free(&fit);
    return found;
}

static toy coins(int count, double refresh)
{
    return (toy){.moving = count, .probability = 0.5, .refresh = refresh};
}

static void errors_match_the_closed_form(void **state)
{
    (void)state;
    enum { COINS = 190, SWEEPS = 2000 };
    for (double refresh = 1; refresh > 0.1; refresh /= 2.5) {
        gsel_estimate fit = run_toy(coins(COINS, refresh), "sweeps=2000");
        double variance = 0.25 * (2 - refresh) / refresh / (SWEEPS * CHAINS);
        double reported = 0, actual = 0;
        for (int pair = 0; pair < COINS; pair++) {
            reported += pow(fit.fields[GSEL_EDGE_MCSE][pair], 2) / COINS;
            actual += pow(fit.fields[GSEL_EDGE_PROBABILITY][pair] - 0.5, 2) / COINS;
        }
        assert_near(reported / variance, 1, 0.1);
        assert_near(actual / variance, 1, 0.35);
        assert_near(gsel_estimate_scalar(&fit, "sweeps"), SWEEPS, 0);
        gsel_estimate_free(&fit);
    }
}

/* A fair coin needs 625 sweeps of each chain for an error of 0.01. */
static void more_pairs_take_hardly_longer(void **state)
{
    (void)state;
    for (int count = 10; count <= 4000; count *= 20) {
        outcome run = outcome_of(coins(count, 1), "");
        assert_true(run.converged && !run.hit_cap);
        assert_true(run.max_mcse < 0.013);
        assert_in_range(run.sweeps, 625, 1700);
    }
}

static void a_short_run_foresees_its_length(void **state)
{
    (void)state;
    for (int count = 10; count <= 200; count *= 20) {
        outcome early = outcome_of(coins(count, 0.5), "sweeps=200");
        assert_false(early.converged || early.hit_cap);
        assert_near(log2(early.sweeps_needed / outcome_of(coins(count, 0.5), "").sweeps), 0, 1);
    }
}

static void chains_stuck_apart_do_not_converge(void **state)
{
    (void)state;
    outcome run = outcome_of(coins(100, 0), "tolerance=0.9");
    assert_true(!run.converged && run.hit_cap && run.spread_ratio > 2);
}

/* Each edge is present 16% of the time, in stays of 300 sweeps. */
static void chains_stuck_together_run_until_they_part(void **state)
{
    (void)state;
    toy sticky = {.moving = 1, .probability = 0.16, .refresh = 1 / (300 * 0.84)};
    int fooled = 0, fooled_if_unaware = 0;
    for (sticky.seed = 0; sticky.seed < 100; sticky.seed++)
        for (sticky.longest_stay = 0; sticky.longest_stay <= 300; sticky.longest_stay += 300) {
            outcome run = outcome_of(sticky, "");
            *(sticky.longest_stay ? &fooled : &fooled_if_unaware) +=
                run.converged && fabs(run.first_probability - 0.16) > 0.06;
        }
    assert_int_equal(fooled, 0);
    assert_true(fooled_if_unaware > 10);
}

static double shared_drift(const gsel_step *step)
{
    return 0.3 + 0.4 * (1 - exp(-(double)step->age / 1000));
}

/* The chains agree, and their batches differ little; only the trend shows how far they have to go.
 */
static void chains_that_drift_together_do_not_converge(void **state)
{
    (void)state;
    outcome run = outcome_of((toy){.moving = 1, .script = shared_drift}, "");
    assert_near(run.spread_ratio, 1, 1e-6);
    assert_true(!run.converged && run.hit_cap);
}

static double one_visit(const gsel_step *step)
{
    return step->chain == 2 && step->age >= 100 && step->age < 110;
}

static double regular_visits(const gsel_step *step)
{
    return step->age % 16 == 0 ? 0.15 : 0;
}

/* Both estimates are about 0.009 with an error under the tolerance. */
static void an_estimate_from_one_visit_is_not_trusted(void **state)
{
    (void)state;
    outcome once = outcome_of((toy){.moving = 1, .script = one_visit}, "sweeps=280");
    outcome often = outcome_of((toy){.moving = 1, .script = regular_visits}, "sweeps=280");
    assert_near(once.first_probability, often.first_probability, 0.001);
    assert_true(once.max_mcse < 0.01 && !once.converged && often.converged);
}

static void limits_are_those_of_wilson(void **state)
{
    (void)state;
    /* They solve (m - limit)^2 = 9 limit (1 - limit) / n, here for 10 of 100. */
    gsel_limits limits = gsel_probability_limits(0.1, sqrt(0.1 * 0.9 / 100));
    assert_true(limits.lower < 0.1 && limits.upper > 0.1);
    assert_near(pow(0.1 - limits.lower, 2), 9 * limits.lower * (1 - limits.lower) / 100, 1e-12);
    assert_near(pow(0.1 - limits.upper, 2), 9 * limits.upper * (1 - limits.upper) / 100, 1e-12);
    assert_near(gsel_probability_limits(1, 0).lower, 1, 0);
}

/* Of 1,000 sweeps, the first 50 take a second each and the rest a tenth. */
static void dear_early_sweeps_do_not_inflate_the_time_left(void **state)
{
    (void)state;
    gsel_pace pace = gsel_pace_start(0, 0, 1000);
    double now = 0;
    for (int age = 10; age < 1000; age += 10) {
        now += age <= 50 ? 10 : 1;
        double fraction = gsel_pace_fraction(&pace, now, age, 1000);
        if (age >= 150)
            assert_near(now * (1 - fraction) / fraction / (0.1 * (1000 - age)), 1, 0.1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_match_the_closed_form),
        cmocka_unit_test(more_pairs_take_hardly_longer),
        cmocka_unit_test(a_short_run_foresees_its_length),
        cmocka_unit_test(chains_stuck_apart_do_not_converge),
        cmocka_unit_test(chains_stuck_together_run_until_they_part),
        cmocka_unit_test(chains_that_drift_together_do_not_converge),
        cmocka_unit_test(an_estimate_from_one_visit_is_not_trusted),
        cmocka_unit_test(limits_are_those_of_wilson),
        cmocka_unit_test(dear_early_sweeps_do_not_inflate_the_time_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
