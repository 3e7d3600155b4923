/* One node of the mixed model, on data drawn from its prior: with nominal columns, gaps, a
 * covariate, and weights that two groups may share. */
#include "mixed/likelihood.h"
#include "mixed/neighbours.h"
#include "prior/learned_chains.h"
#include "prior/table.h"
#include "select/sweep.h"
#include "support/check.h"

enum { P = 5, Q = 2, ROWS = 300, LEVELS = 3, MOST_COLUMNS = 12, BURN_IN = 24, KEPT = 64 };

/* Parameters under which edges, ties and differences are all common. */
static const gsel_learned PRIOR = {.q = Q,
                                   .sets = 2,
                                   .shared_weights = 1,
                                   .members = {0, 3},
                                   .set_shares = {0.5, 0.5},
                                   .label_shares = {0.2, 0.8},
                                   .dropout = 0.15,
                                   .densities = {0.1, 0.1},
                                   .slab = {0.008, true, 0},
                                   .trial_set = -1,
                                   .moved_group = -1};

/* Variable 0 is the response. The next three are correlated scales, and the last is nominal. */
static gsel_data draw_predictors(bool nominal_response, gsel_rng *rng)
{
    gsel_data data;
    gsel_shape shape = {.kind = GSEL_CONTINUOUS, .p = P, .q = Q, .covariates = 1};
    assert_ok(gsel_data_init(&data, shape, (size_t[]){ROWS / 2, ROWS / 2}, &err));
    for (int a = 0; a < P; a++) {
        bool nominal = a == P - 1 || (a == 0 && nominal_response);
        data.variables[a] =
            (gsel_variable){nominal ? GSEL_TYPE_NOMINAL : GSEL_TYPE_ORDINAL, .levels = LEVELS};
    }
    for (size_t row = 0; row < ROWS; row++) {
        double common = data.covariates[row] = gsel_rng_normal(rng);
        data.values[row] = (double)(row % LEVELS);
        for (int a = 1; a < P - 1; a++)
            data.values[a * ROWS + row] =
                fmax(fmin(floor(0.7 * common + 0.7 * gsel_rng_normal(rng) + 1.5), 2), 0);
        data.values[(P - 1) * ROWS + row] = (double)gsel_rng_below(rng, LEVELS);
    }
    return data;
}

static float draw_weight(gsel_rng *rng)
{
    double size = sqrt(PRIOR.slab.variance * gsel_rng_chi_square(rng, 3));
    return (float)(gsel_rng_uniform(rng) < 0.5 ? size : -size);
}

static void draw_term(int siblings, gsel_rng *rng, float *weights)
{
    bool eligible = gsel_rng_below(rng, siblings) == 0, member = gsel_rng_uniform(rng) < 0.5;
    float shared = draw_weight(rng);
    for (int x = 0; x < Q && eligible; x++)
        if (gsel_rng_uniform(rng) < (member ? 1 - PRIOR.dropout : PRIOR.densities[x]))
            weights[x] =
                member && gsel_rng_uniform(rng) < PRIOR.label_shares[1] ? shared : draw_weight(rng);
}

typedef float weight_table[LEVELS][MOST_COLUMNS][Q];

/* The scores are those of data in which the response is unrelated; weights this small hardly change
 * them. */
static void draw_response(gsel_data *data, weight_table weights, gsel_rng *rng)
{
    gsel_arena arena = {0};
    gsel_ranked_data ranked = gsel_rank_data(data, &arena);
    gsel_likely_neighbours neighbours =
        gsel_likely_neighbours_find(&ranked, GSEL_SIMD_GENERIC, &arena);
    gsel_scored_data scores = gsel_scored_new(&ranked, GSEL_STEPS, neighbours.spreads, &arena);
    int parts = ranked.nodes[0].columns;
    for (int part = 0; part < parts; part++)
        for (int a = 1; a < P; a++)
            for (int k = 0; k < ranked.nodes[a].columns; k++)
                draw_term(parts * ranked.nodes[a].columns, rng,
                          weights[part][ranked.nodes[a].first_column + k]);
    for (size_t row = 0; row < ROWS; row++) {
        int x = row >= ROWS / 2;
        double masses[LEVELS] = {1, 1, 1};
        for (int i = 0; i < parts * LEVELS; i++)
            for (int column = parts; column < ranked.responses; column++)
                masses[i % LEVELS] *=
                    exp((double)gsel_scored_outcome(&scores, 0, x)->steps[i] *
                        weights[i / LEVELS][column][x] *
                        gsel_scored_sources(&scores, x)[column].values[row % (ROWS / 2)]);
        data->values[row] = gsel_rng_choice(rng, masses, LEVELS);
    }
    for (size_t i = 0; i < P * ROWS; i++)
        if (gsel_rng_uniform(rng) < (i < ROWS ? 0.2 : 0.03))
            data->values[i] = NAN;
    gsel_arena_free(&arena);
}

/* Of one source variable's end at the response. */
enum { EDGE, TIE, WEIGHT, FEATURES };

static void add_features(const gsel_selection *selection, int source, weight_table weights,
                         double share, double *features)
{
    bool edge = false, tie = false;
    for (int part = 0; part < gsel_columns_of(selection, 0); part++)
        for (int column = selection->first_columns[source];
             column < selection->first_columns[source + 1]; column++) {
            const float *own = weights[part][column];
            edge |= own[0] != 0;
            tie |= own[0] != 0 && own[0] == own[1];
            features[WEIGHT] += share * (part + 1) * own[1];
        }
    features[EDGE] += share * edge;
    features[TIE] += share * tie;
}

static void sweep(const gsel_selection *selection, void *context, gsel_step step)
{
    const gsel_likelihood *likelihood = &gsel_mixed_likelihood;
    for (step.block = 0; step.block < P; step.block++) {
        step.chain_block = step.block;
        gsel_block block = gsel_selection_block(selection, &step);
        block.regressions = likelihood->open(context, &block);
        gsel_selection_sweep(selection, &block);
        likelihood->move_terms(context, &block);
        if (step.block == 0 || gsel_selection_pauses(selection, &step))
            likelihood->update_nuisance(context, &block);
    }
    likelihood->impute(context, &step);
}

/* Sums over data sets of what has mean zero if the estimates are posterior means: truth - estimate,
 * and that times the estimate. */
typedef struct calibration {
    double sums[2], squares[2], explained;
} calibration;

static void add_miss(calibration *found, double truth, double estimate)
{
    for (int i = 0; i < 2; i++) {
        double miss = (truth - estimate) * (i ? estimate : 1);
        found->sums[i] += miss;
        found->squares[i] += miss * miss;
    }
    found->explained += estimate * estimate;
}

static void add_data_set(int seed, calibration found[2][FEATURES])
{
    gsel_arena arena = {0};
    gsel_rng rng = test_rng(seed);
    weight_table truth = {{{0}}}, drawn;
    gsel_data data = draw_predictors(seed % 3 == 0, &rng);
    draw_response(&data, truth, &rng);
    gsel_settings settings =
        test_settings((const gsel_setting *[]){gsel_scoring_settings, gsel_chain_settings, NULL},
                      "chains=1 scores=steps", &arena);
    gsel_job job = test_job(&data, seed);
    job.settings = &settings;
    gsel_sampler sampler = gsel_sampler_new(&job, P);
    gsel_selection selection = gsel_selection_new(
        (gsel_selection_plan){gsel_prior_named("learned", job.simd), .prior_plan.slab_variance = 1,
                              .nodes_per_block = 1, .splits_nominal = true},
        &sampler, &arena);
    *gsel_learned_of(selection.prior.context, 0) = PRIOR;
    void *context = gsel_mixed_likelihood.create(&selection, &sampler, &arena);

    double estimates[P][FEATURES] = {{0}};
    for (int age = 0; age < BURN_IN + KEPT; age++) {
        sweep(&selection, context, gsel_step_at(age, BURN_IN));
        for (int i = 0; i < gsel_columns_of(&selection, 0) * selection.columns * Q; i++)
            drawn[i / Q / selection.columns][i / Q % selection.columns][i % Q] =
                selection.states[0].terms.weights[i];
        for (int a = 1; a < P && age >= BURN_IN; a++)
            add_features(&selection, a, drawn, 1.0 / KEPT, estimates[a]);
    }
    int64_t *sums = GSEL_NEW(&arena, int64_t, sampler.probabilities);
    gsel_step end = gsel_step_at(BURN_IN + KEPT, BURN_IN);
    gsel_selection_collect(&selection, &end, sums);
    for (int a = 1; a < P; a++) {
        double features[FEATURES] = {0};
        add_features(&selection, a, truth, 1, features);
        estimates[a][EDGE] = 2 * gsel_unfixed(sums[a - 1]) / KEPT; /* this end brings half */
        for (int i = 0; i < FEATURES; i++)
            add_miss(&found[a == P - 1 || seed % 3 == 0][i], features[i], estimates[a][i]);
    }
    gsel_arena_free(&arena);
    gsel_data_free(&data);
}

static void probabilities_and_weights_are_calibrated(void **state)
{
    (void)state;
    calibration found[2][FEATURES] = {{{{0}, {0}, 0}}}; /* without siblings, and with */
    for (int seed = 0; seed < 240; seed++)
        add_data_set(seed, found);
    for (int i = 0; i < 2 * FEATURES; i++) {
        const calibration *own = &found[i / FEATURES][i % FEATURES];
        for (int check = 0; check < 2; check++)
            assert_near(own->sums[check] / sqrt(own->squares[check]), 0, 3.3);
        /* Estimates that said nothing would be calibrated too. */
        assert_true(own->explained > 4 * sqrt(own->squares[1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(probabilities_and_weights_are_calibrated)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
