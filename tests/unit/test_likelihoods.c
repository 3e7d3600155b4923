/* What every node-conditional likelihood must do, at every width of vector. */
#include "prior/table.h"
#include "select/likelihood.h"
#include "support/check.h"

enum { P = 6, Q = 2 };

/* One chain of one block, which the test moves by hand. */
typedef struct model {
    const gsel_likelihood *likelihood;
    void *context;
    gsel_selection selection;
    gsel_step step;
    gsel_block block;
} model;

static void reopen(model *self)
{
    self->block = gsel_selection_block(&self->selection, &self->step);
    self->block.regressions = self->likelihood->open(self->context, &self->block);
    self->step.age++;
}

static gsel_term_state state_of(const model *self, gsel_term term)
{
    return gsel_term_at(self->block.states, Q, (size_t)term.response * P + term.source);
}

static void focus(const model *self, gsel_term term, int group)
{
    gsel_focus_one(&self->block.regressions, term, group, state_of(self, term).weights[group]);
}

static double log_ratio(const model *self, gsel_term term, int group, float weight)
{
    focus(self, term, group);
    return gsel_log_ratio_of_one(&self->block.regressions, group,
                                 state_of(self, term).weights[group], weight);
}

/* Returns the change in the log likelihood. */
static double move(const model *self, gsel_term term, int group, float weight)
{
    gsel_term_state state = state_of(self, term);
    if (weight == state.weights[group])
        return 0;
    double change = log_ratio(self, term, group, weight);
    gsel_assign_one(&self->block.regressions, group, weight);
    state.weights[group] = weight;
    *state.pattern = (*state.pattern & ~(1u << group)) | (weight != 0) << group;
    return change;
}

static gsel_term random_term(int response, gsel_rng *rng)
{
    return (gsel_term){(uint16_t)response,
                       (uint16_t)((response + 1 + gsel_rng_below(rng, P - 1)) % P)};
}

static float random_weight(gsel_rng *rng)
{
    return gsel_rng_uniform(rng) < 0.3 ? 0 : (float)(0.3 * gsel_rng_normal(rng));
}

/* Terms in several lanes give what each gives alone, and slopes are those of the ratios. */
static void check_lanes(const model *self, int group, gsel_rng *rng)
{
    const gsel_regressions *on = &self->block.regressions;
    const float step = 0.05f;
    gsel_lane_terms lanes = {GSEL_MIN_LANES, {{0}}};
    gsel_lanes current = {0}, weights = {0}, ratios = {0};
    for (int lane = 0; lane < lanes.count; lane++) {
        lanes.terms[lane] = random_term(lane, rng);
        current[lane] = state_of(self, lanes.terms[lane]).weights[group];
        weights[lane] = random_weight(rng);
    }
    gsel_slopes slopes = {0};
    on->focus(on->context, &lanes, group, group + 1, (const gsel_lanes *)&current);
    on->slopes(on->context, group, (1u << lanes.count) - 1, weights, &slopes);
    if (on->log_ratios)
        on->log_ratios(on->context, group, (1u << lanes.count) - 1, weights, ratios);
    for (int lane = 0; lane < lanes.count; lane++) {
        double at = log_ratio(self, lanes.terms[lane], group, weights[lane]);
        double above = log_ratio(self, lanes.terms[lane], group, weights[lane] + step);
        double below = log_ratio(self, lanes.terms[lane], group, weights[lane] - step);
        double curvature = (2 * at - above - below) / (step * step);
        assert_true(curvature > 1);
        assert_near(on->log_ratios ? ratios[lane] : at, at, 1e-3);
        assert_near(slopes.gradient[lane], (above - below) / (2 * step), 0.02 * curvature);
        assert_near(slopes.curvature[lane], curvature, 0.3 + 0.05 * curvature);
    }
}

/* Ratios must be those of one function of the state, which survives from sweep to sweep. */
static void check_round_trip(model *self, int group, gsel_rng *rng)
{
    enum { MOVES = 4 };
    int response = (int)gsel_rng_below(rng, P);
    gsel_term terms[MOVES];
    float before[P];
    double total = 0;
    for (int source = 0; source < P; source++)
        before[source] = state_of(self, (gsel_term){response, source}).weights[group];
    for (int i = 0; i < MOVES; i++) {
        terms[i] = random_term(response, rng);
        total += move(self, terms[i], group, random_weight(rng));
    }
    reopen(self);
    for (int i = 0; i < MOVES; i++)
        total += move(self, terms[i], group, before[terms[i].source]);
    assert_near(total, 0, 5e-3);
}

static void check_likelihood(const gsel_method *method, gsel_simd simd)
{
    gsel_arena arena = {0};
    gsel_truth truth;
    gsel_data data;
    test_simulate(method->kind == GSEL_BINARY ? "ising" : "profile", "nodes=6 groups=2 samples=150",
                  1, &truth, &data);
    gsel_settings settings = test_settings(method->settings, "chains=1", &arena);
    gsel_job job = {&data, &settings, .team = GSEL_TEAM_OF(1), .simd = simd};
    gsel_sampler sampler = gsel_sampler_new(&job, 1);
    gsel_selection_plan plan = {gsel_prior_named("learned", simd), .prior_plan.slab_variance = 1,
                                .nodes_per_block = P};
    model self = {method->likelihood, .selection = gsel_selection_new(plan, &sampler, &arena),
                  .step.phase = GSEL_LATE};
    self.context = self.likelihood->create(&self.selection, &sampler, &arena);
    assert_ok(gsel_arena_check(&arena, &err));
    reopen(&self);

    gsel_rng rng = test_rng(2);
    for (int trial = 0; trial < 40; trial++) {
        move(&self, random_term(trial % P, &rng), trial % Q, random_weight(&rng));
        if (self.likelihood->update_nuisance)
            self.likelihood->update_nuisance(self.context, &self.block);
        check_lanes(&self, trial % Q, &rng);
        check_round_trip(&self, trial % Q, &rng);
    }
    gsel_arena_free(&arena);
    gsel_data_free(&data);
    gsel_truth_free(&truth);
}

static void every_likelihood_is_consistent(void **state)
{
    (void)state;
    int checked = 0;
    for (const gsel_method *const *method = gsel_methods; *method; method++)
        for (gsel_simd simd = 0; (*method)->likelihood && simd <= gsel_simd_best(); simd++) {
            check_likelihood(*method, simd);
            checked++;
        }
    assert_true(checked > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_likelihood_is_consistent)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
