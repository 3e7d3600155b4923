/* A node's regression, against plain arithmetic and on draws from the prior. */
#include <string.h>

#include "base/bitset.h"
#include "base/numeric.h"
#include "likelihood/logistic_nodes.h"
#include "prior/settings.h"
#include "prior/table.h"
#include "select/selection.h"
#include "select/sweep.h"
#include "support/check.h"

enum { P = 12, Q = 2, RESPONSE = 0 };
static const double VARIANCE = 0.8;
static const gsel_source_summary PIVOTS[P] = {{.pivot = 0},    {.pivot = 0.3f}, {.pivot = 0.4f},
                                              {.pivot = 0.5f}, {.pivot = 0.6f}, {.pivot = 0.5f},
                                              {.pivot = 0.4f}, {.pivot = 0.5f}, {.pivot = 0.6f},
                                              {.pivot = 0.5f}, {.pivot = 0.4f}, {.pivot = 0.05f}};

/* Fixed covariates in columns 1.., with a response and its observed rows beside them. */
typedef struct node {
    size_t rows, words;
    uint64_t *columns, *included, *positive;
    float centres[P];
    gsel_response response;
} node;

static node new_node(size_t rows, double missing, gsel_rng *rng, gsel_arena *arena)
{
    size_t words = gsel_bitset_words(rows);
    node made = {rows,
                 words,
                 GSEL_NEW(arena, uint64_t, P * words),
                 GSEL_NEW(arena, uint64_t, words),
                 GSEL_NEW(arena, uint64_t, words),
                 .centres = {0}};
    for (size_t row = 0; row < rows; row++) {
        bool previous = false;
        for (int j = 1; j < P; j++) {
            /* Neighbouring columns are correlated, and the last is rare. */
            previous = gsel_rng_uniform(rng) < (j == P - 1 ? 0.05 : previous ? 0.75 : 0.3);
            if (previous)
                gsel_bitset_add(made.columns + j * words, row);
            made.centres[j] += (float)previous / (float)rows;
        }
        if (gsel_rng_uniform(rng) >= missing)
            gsel_bitset_add(made.included, row);
    }
    return made;
}

/* weights[RESPONSE] holds the intercept. */
static double predictor(const node *data, const double *weights, size_t row)
{
    double sum = weights[RESPONSE];
    for (int j = 1; j < P; j++)
        sum += weights[j] *
               (gsel_bitset_has(data->columns + j * data->words, row) - (double)data->centres[j]);
    return sum;
}

static void draw_response(node *data, const double *weights, gsel_rng *rng)
{
    memset(data->positive, 0, data->words * sizeof *data->positive);
    for (size_t row = 0; row < data->rows; row++)
        if (gsel_bitset_has(data->included, row) &&
            gsel_rng_uniform(rng) < gsel_logistic(predictor(data, weights, row)))
            gsel_bitset_add(data->positive, row);
    data->response = (gsel_response){data->included,
                                     data->positive,
                                     gsel_bitset_count(data->included, data->words),
                                     gsel_bitset_count(data->positive, data->words),
                                     PIVOTS,
                                     .stride = 1};
}

static double log_density(const node *data, const double *weights)
{
    double sum = -0.5 * weights[RESPONSE] * weights[RESPONSE] / VARIANCE;
    for (size_t row = 0; row < data->rows; row++) {
        double eta = predictor(data, weights, row);
        if (gsel_bitset_has(data->included, row))
            sum += gsel_bitset_has(data->positive, row) * eta - gsel_softplus(eta);
    }
    return sum;
}

/* Regressions of `nodes` copies of the response in each of q groups. */
static gsel_logistic_block *new_block(const node *data, int nodes, int q, gsel_arena *arena)
{
    gsel_logistic_block *all = GSEL_NEW(arena, gsel_logistic_block, 1);
    all->q = q;
    all->intercept_precision = (float)(1 / VARIANCE);
    all->power = 1;
    all->of = GSEL_NEW(arena, gsel_logistic_node, nodes * q);
    for (int x = 0; x < q; x++)
        gsel_logistic_block_add_group(
            all, x, nodes, (gsel_logistic_shape){P, data[x].rows, data[x].centres}, arena);
    for (int i = 0; i < nodes * q; i++) {
        all->of[i].columns = data[i % q].columns;
        all->of[i].response = &data[i % q].response;
    }
    return all;
}

static double density_after(const node *data, const double *weights, int term, double change,
                            double drift)
{
    double moved[P];
    memcpy(moved, weights, sizeof moved);
    moved[term] += change;
    moved[RESPONSE] += change * drift;
    return log_density(data, moved);
}

/* The skew is only an approximation, and is not checked. */
static void check_lane(const node *data, const double *weights, int term, double change,
                       double drift, double log_ratio, const gsel_slopes *slopes, int lane)
{
    double h = 1e-3, before = log_density(data, weights), rows = (double)data->rows;
    double at = density_after(data, weights, term, change, drift);
    double above = density_after(data, weights, term, change + h, drift);
    double below = density_after(data, weights, term, change - h, drift);
    assert_near(log_ratio, at - before, 2e-3 + 1e-5 * fabs(at - before));
    assert_near(slopes->gradient[lane], (above - below) / (2 * h), 1e-4 * rows);
    assert_near(slopes->curvature[lane], (2 * at - above - below) / (h * h), 1e-3 * rows);
}

/* Random walks through the neighbour sets, one in each lane, which visit both kinds of cell. */
static void walk(gsel_simd simd, size_t rows, int lanes, int steps, double step_size,
                 bool *seen_kind)
{
    gsel_arena arena = {0};
    gsel_rng rng = test_rng((int)rows);
    node data = new_node(rows, 0.1, &rng, &arena);
    double weights[GSEL_MAX_LANES][P] = {{0}};
    draw_response(&data, weights[0], &rng);
    gsel_logistic_block *all = new_block(&data, lanes, 1, &arena);
    gsel_regressions on = GSEL_DISPATCH(simd, gsel_logistic_regressions)(all);
    /* Every other lane has a memo. */
    for (int lane = 0; lane < lanes; lane += 2) {
        all->of[lane].memo = GSEL_NEW(&arena, gsel_memo, 1);
        *all->of[lane].memo = gsel_memo_new(P, all->of[lane].most_split, &arena);
    }
    gsel_lanes intercepts = {0};
    unsigned every = (1u << lanes) - 1;

    for (int step = 0; step < steps; step++) {
        gsel_lane_terms batch = {.count = lanes};
        gsel_lanes current = {0}, next = {0}, ratios = {0};
        gsel_slopes slopes = {0};
        unsigned changed = 0;
        GSEL_FOR_LANES (lane, every) {
            int term = step < P - 1 ? 1 + step : 1 + (int)gsel_rng_below(&rng, P - 1);
            bool drops = step >= P - 1 && gsel_rng_uniform(&rng) < 0.5;
            all->of[lane].intercept = &intercepts[lane];
            all->of[lane].loaded &= step % 3 != 0; /* as at the start of a sweep */
            batch.terms[lane] = (gsel_term){(uint16_t)lane, (uint16_t)term};
            current[lane] = (float)weights[lane][term];
            next[lane] = drops ? 0 : (float)(step_size * gsel_rng_normal(&rng));
            changed |= (unsigned)(next[lane] != current[lane]) << lane;
        }
        on.focus(all, &batch, 0, 1, (const gsel_lanes *)&current);
        on.slopes(all, 0, every, next, &slopes);
        on.log_ratios(all, 0, every, next, ratios);
        on.assign(all, 0, changed, next);
        GSEL_FOR_LANES (lane, every) {
            int term = batch.terms[lane].source;
            seen_kind[all->of[lane].by_class] = true;
            check_lane(&data, weights[lane], term, (double)next[lane] - current[lane],
                       all->focus[0].drift[lane], ratios[lane], &slopes, (int)lane);
            weights[lane][term] = next[lane];
            weights[lane][RESPONSE] = intercepts[lane];
        }
    }
    gsel_arena_free(&arena);
}

static void test_likelihood_matches_plain_arithmetic(void **state)
{
    gsel_simd simd = *(gsel_simd *)*state;
    bool seen_kind[2] = {0};
    const size_t heights[] = {1, 31, 64, 97, 150, 256, 1000};
    for (size_t i = 0; i < GSEL_COUNT(heights); i++)
        walk(simd, heights[i], GSEL_MIN_LANES << simd, 40, 1, seen_kind);
    walk(simd, 100, 3, 40, 8, seen_kind); /* steps too long for a product */
    assert_true(seen_kind[false] && seen_kind[true]);
}

/* Rounding that a small sample hides would swamp the tiny steps that a large one takes. */
static void test_large_samples_keep_their_precision(void **state)
{
    (void)state;
    bool seen_kind[2] = {0};
    walk(gsel_simd_best(), 250000, 1, 11, 0.005, seen_kind);
    walk(gsel_simd_best(), 20000, 2, 20, 0.1, seen_kind); /* on both sides of the series' reach */
    assert_true(seen_kind[false] && seen_kind[true]);
}

/* Sums of f * (truth - estimate) over independent data sets, each of mean zero if the estimates are
 * posterior means, and the sums of their squares. */
enum { OVERALL, BY_PROBABILITY, WEIGHT, CHECKS };

typedef struct calibration {
    double sums[CHECKS], squares[CHECKS], explained, by_rows;
} calibration;

static void sample_node(const node *data, gsel_job job, double *probability, double *mean,
                        double *by_rows)
{
    enum { BURN_IN = 16, KEPT = 48 };
    gsel_arena arena = {0};
    gsel_sampler sampler = gsel_sampler_new(&job, P);
    gsel_selection_plan plan = {gsel_prior_named("independent", job.simd),
                                .prior_plan.slab_variance = VARIANCE, .nodes_per_block = 1};
    gsel_selection selection = gsel_selection_new(plan, &sampler, &arena);
    gsel_logistic_block *all = new_block(data, 1, Q, &arena);
    gsel_logistic_node *groups = all->of;
    float intercepts[Q] = {0};
    for (int x = 0; x < Q; x++)
        groups[x].intercept = &intercepts[x];
    for (int age = 0; age < BURN_IN + KEPT; age++) {
        gsel_step step = gsel_step_at(age, BURN_IN);
        gsel_block block = gsel_selection_block(&selection, &step);
        block.regressions = GSEL_DISPATCH(job.simd, gsel_logistic_regressions)(all);
        for (int x = 0; x < Q; x++)
            groups[x].loaded = false;
        gsel_selection_sweep(&selection, &block);
        gsel_logistic_move_intercepts(&block, 1);
        for (int i = 0; i < P * Q && step.phase == GSEL_KEPT; i++)
            mean[i] += block.states.weights[i] / (double)KEPT;
    }
    gsel_step step = gsel_step_at(BURN_IN + KEPT, BURN_IN);
    *by_rows += !groups[0].by_class;
    int64_t *sums = GSEL_NEW(&arena, int64_t, sampler.probabilities);
    gsel_selection_collect(&selection, &step, sums);
    for (int j = 1; j < P; j++)
        for (int x = 0; x < Q; x++) /* this node brings half of each edge's probability */
            probability[j * Q + x] = 2 * gsel_unfixed(sums[x * gsel_pairs(P) + j - 1]) / KEPT;
    gsel_arena_free(&arena);
}

static void add_data_set(node *data, gsel_job job, gsel_rng *rng, calibration *found)
{
    double truth[Q][P], probability[P * Q], mean[P * Q] = {0}, terms[CHECKS] = {0};
    double edge_prior = gsel_settings_number(job.settings, "edge_prior");
    for (int x = 0; x < Q; x++) {
        for (int j = 0; j < P; j++) {
            bool active = j == RESPONSE || gsel_rng_uniform(rng) < edge_prior;
            truth[x][j] = active * sqrt(VARIANCE) * gsel_rng_normal(rng);
        }
        draw_response(&data[x], truth[x], rng);
    }
    sample_node(data, job, probability, mean, &found->by_rows);
    for (int i = Q; i < P * Q; i++) {
        double weight = truth[i % Q][i / Q], miss = (weight != 0) - probability[i];
        terms[OVERALL] += miss;
        terms[BY_PROBABILITY] += miss * (probability[i] - edge_prior);
        terms[WEIGHT] += (weight - mean[i]) * mean[i];
        found->explained += mean[i] * mean[i] / (edge_prior * VARIANCE * Q * (P - 1));
    }
    for (int check = 0; check < CHECKS; check++) {
        found->sums[check] += terms[check];
        found->squares[check] += terms[check] * terms[check];
    }
}

/* Returns the share of runs that ended on plain rows. */
static double calibrate(gsel_simd simd, const char *words)
{
    enum { DATA_SETS = 250 };
    gsel_arena arena = {0};
    gsel_rng rng = test_rng(5);
    node data[Q] = {new_node(150, 0, &rng, &arena), new_node(70, 0.2, &rng, &arena)};
    gsel_settings settings = test_settings(
        (const gsel_setting *[]){gsel_independent_settings, gsel_chain_settings, NULL}, words,
        &arena);
    gsel_job job = {&(gsel_data){.shape = {.p = P, .q = Q}}, &settings, .simd = simd,
                    .team = GSEL_TEAM_OF(1)};
    calibration found = {0};
    for (int i = 0; i < DATA_SETS; i++) {
        job.stream = gsel_stream_numbered(job.stream, i);
        add_data_set(data, job, &rng, &found);
    }
    for (int check = 0; check < CHECKS; check++)
        assert_near(found.sums[check] / sqrt(found.squares[check]), 0, 3.5);
    assert_true(found.explained / DATA_SETS > 0.3); /* the prior itself would also be calibrated */
    gsel_arena_free(&arena);
    return found.by_rows / DATA_SETS;
}

static void test_calibration_on_prior_draws(void **state)
{
    gsel_simd simd = *(gsel_simd *)*state;
    assert_true(calibrate(simd, "chains=1 edge_prior=0.2") < 0.3);
    assert_true(calibrate(simd, "chains=1 edge_prior=0.7") > 0.7);
}

int main(void)
{
    int failures = 0;
    for (gsel_simd level = GSEL_SIMD_GENERIC, simd; level <= GSEL_SIMD_AVX512; level++) {
        const struct CMUnitTest at_level[] = {
            cmocka_unit_test_prestate(test_likelihood_matches_plain_arithmetic, &simd),
            cmocka_unit_test_prestate(test_calibration_on_prior_draws, &simd),
        };
        if (gsel_simd_choose(gsel_simd_name(level), &simd, &(gsel_error){0}) == GSEL_OK)
            failures += cmocka_run_group_tests_name(gsel_simd_name(level), at_level, NULL, NULL);
    }
    const struct CMUnitTest once[] = {cmocka_unit_test(test_large_samples_keep_their_precision)};
    return failures + cmocka_run_group_tests(once, NULL, NULL);
}
