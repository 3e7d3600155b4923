/* What every prior on terms must do, at every width of vector. */
#include <string.h>

#include "prior/settings.h"
#include "prior/table.h"
#include "select/selection.h"
#include "select/sweep.h"
#include "support/check.h"

enum { P = 5, Q = 4, PAIRS = P * (P - 1) / 2, CHOICES = 2 + GSEL_MAX_SHARED, BURN_IN = 64 };

/* Each weight is observed once, with normal error. */
static const double INFORMATION = 6;
static double observation(size_t pair, int group)
{
    return 0.1 * (double)(pair + 3) * (pair % 3 == 2 && group > 1 ? -1 : 1) + 0.15 * group;
}

static void focus(void *context, const gsel_lane_terms *terms, int first, int end,
                  const gsel_lanes *current)
{
    (void)first, (void)end, (void)current;
    *(gsel_lane_terms *)context = *terms;
}

static void slopes(void *context, int group, unsigned lanes, const float *weights, gsel_slopes *out)
{
    GSEL_FOR_LANES (lane, lanes) {
        gsel_term term = ((gsel_lane_terms *)context)->terms[lane];
        double seen = observation(gsel_pair_index(P, term.response, term.source), group);
        out->gradient[lane] = (float)(INFORMATION * (seen - weights[lane]));
        out->curvature[lane] = (float)INFORMATION;
    }
}

static void assign(void *context, int group, unsigned lanes, const float *weights)
{
    (void)context, (void)group, (void)lanes, (void)weights;
}

/* Of one weight that these groups have, against their having none; by quadrature. */
static double bayes_factor(gsel_slab slab, size_t pair, uint64_t groups)
{
    double sum = 0;
    for (int step = -250; step < 250; step++) {
        double weight = 0.02 * (step + 0.5), log_term = gsel_slab_log_density(slab, weight);
        GSEL_FOR_GROUPS (x, groups)
            log_term += INFORMATION * weight * (observation(pair, x) - weight / 2);
        sum += 0.02 * exp(log_term);
    }
    return sum;
}

/* A configuration is a number whose digits say, for each group, 0 for no edge or 1 + its label. */
static double posterior_mass(const gsel_selection *selection, size_t pair, int configuration,
                             uint64_t *pattern)
{
    gsel_term_prior prior = selection->prior.of->present(selection->prior.context, 0);
    float weights[Q] = {0};
    uint8_t labels[Q] = {0};
    uint64_t users[Q + CHOICES] = {0}; /* of each own weight, and then of each shared one */
    *pattern = 0;
    for (int x = 0; x < Q; x++, configuration /= CHOICES) {
        int label = configuration % CHOICES - 1;
        if (label > prior.shared_weights)
            return 0;
        if (label < 0)
            continue;
        *pattern |= 1u << x;
        weights[x] = 1;
        labels[x] = (uint8_t)label;
        users[label == GSEL_OWN ? x : Q + label] |= 1u << x;
    }
    double mass =
        exp(gsel_selection_log_prior(selection, 0, (gsel_term_state){pattern, weights, labels}));
    for (size_t i = 0; i < GSEL_COUNT(users); i++)
        if (users[i])
            mass *= bayes_factor(prior.slab, pair, users[i]) /
                    exp(gsel_slab_log_density(prior.slab, 1));
    return mass;
}

static void enumerate(const gsel_selection *selection, size_t pair, double *probabilities)
{
    double total = 0;
    for (int configuration = 0; configuration < (int)pow(CHOICES, Q); configuration++) {
        uint64_t pattern;
        double mass = posterior_mass(selection, pair, configuration, &pattern);
        total += mass;
        GSEL_FOR_GROUPS (x, pattern)
            probabilities[x] += mass;
    }
    for (int x = 0; x < Q; x++)
        probabilities[x] /= total;
}

/* Learns the prior's parameters in burn-in, and then holds them. */
static void run(const gsel_selection *selection, const gsel_sampler *sampler, int64_t sweeps,
                int64_t *sums, double *frequencies, gsel_arena *arena)
{
    int64_t *counts = GSEL_NEW(arena, int64_t, sampler->counts);
    gsel_lane_terms focused;
    for (int64_t age = 0; age < BURN_IN + sweeps; age++) {
        gsel_step step = gsel_step_at(age, BURN_IN);
        gsel_block block = gsel_selection_block(selection, &step);
        block.regressions = (gsel_regressions){&focused, focus, slopes, .assign = assign};
        gsel_selection_sweep(selection, &block);
        if (step.phase <= GSEL_EARLY) {
            memset(counts, 0, sampler->counts * sizeof *counts);
            gsel_selection_count(selection, &block, counts);
            gsel_selection_update_prior(selection, &step, counts);
        }
        for (int i = 0; step.phase == GSEL_KEPT && i < P * P * Q; i++)
            if (block.states.weights[i] != 0)
                frequencies[gsel_pair_index(P, i / Q / P, i / Q % P) * Q + i % Q] +=
                    0.5 / (double)sweeps;
    }
    gsel_step end = gsel_step_at(BURN_IN + sweeps, BURN_IN);
    gsel_selection_collect(selection, &end, sums);
}

static void check_prior(const gsel_prior *prior, gsel_simd simd)
{
    enum { SWEEPS = 20000 };
    gsel_arena arena = {0};
    gsel_settings settings = test_settings(
        (const gsel_setting *[]){gsel_chain_settings, prior->settings, NULL}, "chains=1", &arena);
    gsel_job job = {&(gsel_data){.shape = {.p = P, .q = Q}}, &settings, .team = GSEL_TEAM_OF(1),
                    .simd = simd};
    gsel_sampler sampler = gsel_sampler_new(&job, 1);
    gsel_selection selection = gsel_selection_new(
        (gsel_selection_plan){prior, .prior_plan.slab_variance = 0.5, .nodes_per_block = P},
        &sampler, &arena);
    int64_t *sums = GSEL_NEW(&arena, int64_t, sampler.probabilities);
    double frequencies[PAIRS * Q] = {0};
    run(&selection, &sampler, SWEEPS, sums, frequencies, &arena);

    int in_doubt = 0;
    for (size_t pair = 0; pair < PAIRS; pair++) {
        double exact[Q] = {0};
        enumerate(&selection, pair, exact);
        for (int x = 0; x < Q; x++) {
            assert_near(gsel_unfixed(sums[x * PAIRS + pair]) / SWEEPS, exact[x], 0.015);
            assert_near(frequencies[pair * Q + x], exact[x], 0.03);
            in_doubt += exact[x] > 0.1 && exact[x] < 0.9;
        }
    }
    assert_true(in_doubt >= 3);
    assert_int_equal(sampler.tracked_count > 1, prior->link_prior != NULL);
    gsel_arena_free(&arena);
}

static void visits_draw_from_the_density_that_the_prior_states(void **state)
{
    (void)state;
    for (gsel_simd simd = GSEL_SIMD_GENERIC; simd <= gsel_simd_best(); simd++)
        for (int row = 0; gsel_prior_at(row, simd); row++)
            check_prior(gsel_prior_at(row, simd), simd);
}

static void a_prior_is_found_by_name_and_refuses_too_many_groups(void **state)
{
    (void)state;
    const gsel_prior *prior;
    for (int row = 0; (prior = gsel_prior_at(row, GSEL_SIMD_GENERIC)); row++) {
        gsel_error refusal = {0};
        assert_ptr_equal(gsel_prior_named(prior->name, GSEL_SIMD_GENERIC), prior);
        assert_ok(gsel_prior_check(prior->name, &(gsel_shape){.q = prior->max_groups}, &err));
        gsel_prior_check(prior->name, &(gsel_shape){.q = prior->max_groups + 1}, &refusal);
        assert_non_null(strstr(refusal.message, prior->name));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(visits_draw_from_the_density_that_the_prior_states),
        cmocka_unit_test(a_prior_is_found_by_name_and_refuses_too_many_groups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
