/* The learned prior's sampler, by Geweke's (2004) test: a chain that redraws the data from the
 * model after every sweep must have the prior as its stationary distribution. */
#include <string.h>

#include "base/numeric.h"
#include "prior/learned_chains.h"
#include "prior/learned_slab.h"
#include "prior/table.h"
#include "select/selection.h"
#include "select/sweep.h"
#include "support/check.h"

enum { P = 3, PAIRS = P * (P - 1) / 2, TERMS = 2 * PAIRS, MOST_GROUPS = 6 };

/* A block also has room for each variable's term on itself. */
static size_t place_of(int term)
{
    return term + term / P + 1;
}
static const double CENTRE = 0.7, EMPTY_EXTRA = 1;

enum { EDGE, OCCUPIED, SQUARE, LINK, PROBABILITY, MEMBER_COUNT, TIED, UNTIED, TWO_TIES, FEATURES };

/* One normal observation of each weight. */
typedef struct observations {
    double values[P * P][MOST_GROUPS];
    size_t terms[GSEL_MAX_LANES];
    gsel_lanes current[MOST_GROUPS];
} observations;

static double information_of(int group)
{
    return 0.5 + group % 3;
}

static void observe(const float *weights, int q, double *values, gsel_rng *rng)
{
    for (int x = 0; x < q; x++)
        values[x] = weights[x] + gsel_rng_normal(rng) / sqrt(information_of(x));
}

static void focus(void *context, const gsel_lane_terms *batch, int first, int end,
                  const gsel_lanes *current)
{
    observations *data = context;
    for (int lane = 0; lane < batch->count; lane++) {
        data->terms[lane] = (size_t)batch->terms[lane].response * P + batch->terms[lane].source;
        for (int x = first; x < end; x++)
            data->current[x][lane] = current[x - first][lane];
    }
}

/* Deliberately inexact: they may shape the proposals only. */
static void slopes(void *context, int group, unsigned lanes, const float *weights, gsel_slopes *out)
{
    const observations *data = context;
    GSEL_FOR_LANES (lane, lanes) {
        double distance = data->values[data->terms[lane]][group] + 0.2 - weights[lane];
        out->curvature[lane] = (float)(0.8 * information_of(group));
        out->gradient[lane] = (float)(out->curvature[lane] * distance);
    }
}

static void log_ratios(void *context, int group, unsigned lanes, const float *weights,
                       float *ratios)
{
    const observations *data = context;
    GSEL_FOR_LANES (lane, lanes) {
        double value = data->values[data->terms[lane]][group];
        double before = value - data->current[group][lane], after = value - weights[lane];
        ratios[lane] = (float)(0.5 * information_of(group) * (before * before - after * after));
    }
}

static void assign(void *context, int group, unsigned lanes, const float *weights)
{
    GSEL_FOR_LANES (lane, lanes)
        ((observations *)context)->current[group][lane] = weights[lane];
}

static void add_features(const float *weights, int q, double *features)
{
    int ties = 0;
    bool occupied = false;
    for (int x = 0; x < q; x++) {
        int earlier_equal = 0;
        for (int h = 0; h < x && weights[x] != 0; h++) {
            earlier_equal += weights[h] == weights[x];
            features[UNTIED] += weights[h] != 0 && weights[h] != weights[x];
        }
        features[EDGE] += (weights[x] != 0) / (double)q;
        features[SQUARE] += weights[x] * weights[x];
        features[TIED] += earlier_equal;
        ties += earlier_equal == 1;
        occupied |= weights[x] != 0;
    }
    features[OCCUPIED] += occupied;
    features[TWO_TIES] += ties > 1;
}

/* The moment slab is a chi variable with 3 degrees of freedom and a random sign. */
static float draw_weight(const gsel_learned *prior, gsel_rng *rng)
{
    double size = sqrt(prior->slab.variance * gsel_rng_chi_square(rng, 3));
    return (float)(gsel_rng_uniform(rng) < 0.5 ? size : -size);
}

static void draw_term(const gsel_learned *prior, gsel_rng *rng, float *weights)
{
    int set = gsel_rng_choice(rng, prior->set_shares, prior->sets);
    uint64_t members = prior->members[set];
    double dropout = set == GSEL_SCATTERED ? 0.5 : prior->dropout;
    float labels[1 + GSEL_MAX_SHARED];
    for (int label = 1; label <= prior->shared_weights; label++)
        labels[label] = draw_weight(prior, rng);
    for (int x = 0; x < prior->q; x++) {
        bool member = members >> x & 1;
        int label =
            member ? gsel_rng_choice(rng, prior->label_shares, 1 + prior->shared_weights) : 0;
        weights[x] = 0;
        if (gsel_rng_uniform(rng) < (member ? 1 - dropout : prior->densities[x]))
            weights[x] = label ? labels[label] : draw_weight(prior, rng);
    }
}

enum { BLOCKS = 25, BLOCK_LENGTH = 3200 };

/* Each draw weighs 1 + EMPTY_EXTRA if it has no edge, and otherwise 1. */
static void simulate_prior(int q, double blocks[BLOCKS][FEATURES])
{
    gsel_rng rng = test_rng(q);
    for (int block = 0; block < BLOCKS; block++) {
        double *features = blocks[block], total = 0;
        for (int i = 0; i < BLOCK_LENGTH / 2; i++) {
            gsel_learned prior = gsel_learned_draw(P, q, CENTRE, &rng);
            double before = features[OCCUPIED], links[MOST_GROUPS * MOST_GROUPS] = {0};
            for (int term = 0; term < TERMS; term++) {
                float weights[MOST_GROUPS];
                draw_term(&prior, &rng, weights);
                add_features(weights, q, features);
            }
            double weight = features[OCCUPIED] > before ? 1 : 1 + EMPTY_EXTRA;
            gsel_learned_add_links(&prior, links);
            features[LINK] += weight * links[0];
            total += weight;
        }
        features[PROBABILITY] = features[EDGE];
        for (int feature = 0; feature < FEATURES; feature++)
            features[feature] *= BLOCK_LENGTH / total;
    }
}

static gsel_selection *new_selection(int q, gsel_arena *arena)
{
    gsel_settings settings =
        test_settings((const gsel_setting *[]){gsel_chain_settings, NULL}, "chains=1", arena);
    gsel_job job = {&(gsel_data){.shape = {.p = P, .q = q}}, &settings,
                    .stream = gsel_stream_root(q, 0), .team = GSEL_TEAM_OF(1),
                    .simd = gsel_simd_best()};
    gsel_selection_plan plan = {gsel_prior_named("learned", job.simd),
                                .prior_plan = {.slab_variance = CENTRE, .empty_extra = EMPTY_EXTRA},
                                .nodes_per_block = P};
    gsel_sampler sampler = gsel_sampler_new(&job, 1);
    gsel_selection *selection = GSEL_NEW(arena, gsel_selection, 1);
    *selection = gsel_selection_new(plan, &sampler, arena);
    return selection;
}

static gsel_learned *prior_of(const gsel_selection *selection)
{
    return gsel_learned_of(selection->prior.context, 0);
}

/* Which of the prior's parameters a chain moves. */
typedef enum learning { NOTHING, MEMBERS, EVERYTHING } learning;

/* Puts back all parameters but the subsets, which are drawn first in an update. */
static void keep_only_members(gsel_learned *prior, gsel_learned before, gsel_rng *rng)
{
    memcpy(before.members, prior->members, sizeof before.members);
    before.moved_group = prior->moved_group;
    before.trial_set = -1;
    *prior = before;
    gsel_learned_announce_trial(prior, rng);
}

static void sweep(gsel_selection *selection, const gsel_step *step, observations *data,
                  learning learns)
{
    gsel_term_counts counts = {0};
    gsel_block block = gsel_selection_block(selection, step);
    block.regressions = (gsel_regressions){data, focus, slopes, log_ratios, .assign = assign};
    gsel_learned before = *prior_of(selection);
    gsel_selection_sweep(selection, &block);
    if (learns == NOTHING)
        return;
    gsel_selection_count(selection, &block, (int64_t *)&counts);
    gsel_selection_update_prior(selection, step, (int64_t *)&counts);
    /* A trial's changes must be made before data are drawn again. */
    selection->prior.of->begin_block(selection->prior.context, &block);
    if (learns == MEMBERS)
        keep_only_members(prior_of(selection), before, block.rng);
}

static int count_members(const gsel_learned *prior)
{
    return __builtin_popcountll(prior->members[3]) + __builtin_popcountll(prior->members[4]);
}

/* `start` may be NULL. */
static void run_chain(int q, const gsel_learned *start, learning learns,
                      double blocks[BLOCKS][FEATURES])
{
    gsel_arena arena = {0};
    gsel_rng rng = test_rng(100 + q);
    gsel_selection *selection = new_selection(q, &arena);
    if (start)
        *prior_of(selection) = *start;
    observations data = {0};
    /* Given parameters must not be searched away. */
    int64_t burn_in = start ? 1100 : 100;
    for (int64_t age = burn_in - 100; age < burn_in + BLOCKS * BLOCK_LENGTH; age++) {
        gsel_step step = gsel_step_at(age, burn_in);
        int64_t sums[64] = {0};
        double *features = blocks[GSEL_MAX(step.sweep, 0) / BLOCK_LENGTH];
        sweep(selection, &step, &data, learns);
        for (int term = 0; term < TERMS; term++) {
            const float *weights = gsel_selection_term(selection, 0, place_of(term)).weights;
            if (step.sweep >= 0)
                add_features(weights, q, features);
            observe(weights, q, data.values[place_of(term)], &rng);
        }
        if (learns == MEMBERS && step.sweep >= 0)
            features[MEMBER_COUNT] += count_members(prior_of(selection));
        if (++step.sweep > 0 && step.sweep % BLOCK_LENGTH == 0) {
            gsel_selection_collect(selection, &step, sums);
            for (int i = 0; i < q * PAIRS; i++)
                features[PROBABILITY] += 2 * gsel_unfixed(sums[i]) / q;
            features[LINK] = gsel_unfixed(sums[q * PAIRS]);
        }
    }
    gsel_arena_free(&arena);
}

/* Features from `vague` on may be too rare to pin down. */
static void compare(double direct[BLOCKS][FEATURES], double chained[BLOCKS][FEATURES], int vague)
{
    for (int feature = 0; feature < FEATURES; feature++) {
        double sum = 0, squares = 0, size = 0;
        for (int block = 0; block < BLOCKS; block++) {
            double difference = chained[block][feature] - direct[block][feature];
            sum += difference;
            squares += difference * difference;
            size += direct[block][feature];
        }
        double error = sqrt((squares - sum * sum / BLOCKS) * BLOCKS / (BLOCKS - 1));
        assert_near(sum, 0, 5 * error);
        assert_true(feature >= vague || error <= 0.15 * size); /* or the test would say nothing */
    }
}

static void test_the_chain_keeps_the_prior(void **state)
{
    (void)state;
    for (int q = 1; q <= 4; q *= 2) {
        double direct[BLOCKS][FEATURES] = {{0}}, chained[BLOCKS][FEATURES] = {{0}};
        simulate_prior(q, direct);
        run_chain(q, NULL, EVERYTHING, chained);
        compare(direct, chained, TIED);
    }
}

/* Parameters under which every kind of configuration is common. Every subset of two or more groups
 * is equally likely. */
static const gsel_learned RICH = {.p = P,
                                  .q = MOST_GROUPS,
                                  .sets = 5,
                                  .shared_weights = 3,
                                  .size_chances = {0, 0, 15, 20, 15, 6, 1},
                                  .moved_group = -1,
                                  .trial_set = -1,
                                  .slab = {0.9, true, 0},
                                  .members = {0, 077, 077, 007, 074},
                                  .set_shares = {0.2, 0.1, 0.15, 0.2, 0.35},
                                  .label_shares = {0.15, 0.55, 0.2, 0.1},
                                  .dropout = 0.15,
                                  .densities = {0.02, 0.05, 0.1, 0.02, 0.2, 0.05}};

static void check_rich_prior(learning learns)
{
    double direct[BLOCKS][FEATURES] = {{0}}, chained[BLOCKS][FEATURES] = {{0}};
    gsel_rng rng = test_rng(9);
    gsel_learned prior = RICH;
    for (int block = 0; block < BLOCKS; block++) {
        for (int i = 0; i < TERMS * BLOCK_LENGTH; i++) {
            for (int k = GSEL_FIRST_SUBSET; learns == MEMBERS && k < prior.sets; k++)
                do
                    prior.members[k] = gsel_rng_below(&rng, 1 << MOST_GROUPS);
                while (__builtin_popcountll(prior.members[k]) < 2);
            if (learns == MEMBERS)
                direct[block][MEMBER_COUNT] += count_members(&prior) / (double)TERMS;
            float drawn[MOST_GROUPS];
            draw_term(&prior, &rng, drawn);
            add_features(drawn, MOST_GROUPS, direct[block]);
        }
        direct[block][PROBABILITY] = direct[block][EDGE];
    }
    run_chain(MOST_GROUPS, &RICH, learns, chained);
    for (int block = 0; block < BLOCKS; block++)
        chained[block][LINK] = 0;
    compare(direct, chained, FEATURES);
}

static void test_visits_keep_a_rich_prior(void **state)
{
    (void)state;
    check_rich_prior(NOTHING);
}

static void test_trials_of_membership_keep_it_too(void **state)
{
    (void)state;
    check_rich_prior(MEMBERS);
}

/* With one shared weight to a term, one of the two pairs would have to differ. */
static void test_two_pairs_of_groups_can_each_share_a_weight(void **state)
{
    (void)state;
    enum { SWEEPS = 5000 };
    gsel_arena arena = {0};
    gsel_selection *selection = new_selection(4, &arena);
    observations data = {0};
    for (int i = 0; i < P * P * 4; i++)
        data.values[i / 4][i % 4] = i % 4 < 2 ? 12 : -12;
    double features[FEATURES] = {0};
    for (int age = 0; age < SWEEPS; age++) {
        gsel_step step = gsel_step_at(age, 100);
        sweep(selection, &step, &data, EVERYTHING);
        add_features(gsel_selection_term(selection, 0, place_of(0)).weights, 4, features);
    }
    assert_true(features[TWO_TIES] > 0.5 * SWEEPS);
    gsel_arena_free(&arena);
}

/* How often the search keeps group 0 in a subset, when it has half of the edges, rounded down. */
static double share_kept(int terms)
{
    enum { TRIES = 200, SUBSET = GSEL_FIRST_SUBSET };
    gsel_rng rng = test_rng(terms);
    int kept = 0;
    for (int i = 0; i < TRIES; i++) {
        gsel_learned prior = RICH;
        prior.slab_centre = CENTRE;
        prior.common_density = 0.05;
        prior.dropout = 0.5;
        gsel_term_counts counts = {.sets[SUBSET] = {terms, .edges = {terms / 2, terms, terms}}};
        gsel_learned_update(&prior, terms, (int64_t *)&counts, true, &rng);
        kept += prior.members[SUBSET] & 1;
    }
    return kept / (double)TRIES;
}

/* Either mistake leaves chains in different modes. */
static void test_the_search_drops_weak_members_of_large_subsets_only(void **state)
{
    (void)state;
    assert_near(share_kept(20), 0, 0);
    assert_true(share_kept(1) > 0.1);
}

/* Otherwise the groups that lack its edges would be forced to take weights near zero. */
static void test_a_dissolved_subset_leaves_its_outsiders_as_dropouts(void **state)
{
    (void)state;
    enum { GROUPS = 60, INSIDERS = 30, TERMS_IN_SUBSET = 4 };
    gsel_rng rng = test_rng(1);
    gsel_learned prior = gsel_learned_draw(P, GROUPS, CENTRE, &rng);
    prior.searching = true;
    prior.dropout = 1e-6;
    prior.members[GSEL_FIRST_SUBSET] = gsel_group_range(0, INSIDERS);
    gsel_term_counts counts = {.sets[GSEL_FIRST_SUBSET].terms = TERMS_IN_SUBSET};
    for (int x = 0; x < INSIDERS; x++)
        counts.sets[GSEL_FIRST_SUBSET].edges[x] = counts.sets[GSEL_FIRST_SUBSET].shared[x] =
            TERMS_IN_SUBSET;
    gsel_learned_update(&prior, TERMS_IN_SUBSET, (int64_t *)&counts, false, &rng);
    assert_true(prior.members[GSEL_FIRST_SUBSET] == prior.members[GSEL_ALL_GROUPS]);
    assert_near(prior.dropout, 0.5, 0.15);
}

/* The posterior mean of the slab's centre and variance, on a grid of its size and lean, if half of
 * the weights have each of two values. */
static gsel_slab mean_slab(int count, const double *values, double size_limit)
{
    enum { GRID = 400 };
    double total = 0, highest = -INFINITY;
    gsel_slab mean = {0};
    for (int i = 0; i < GRID * GRID; i++) {
        int row = i / GRID;
        double size = size_limit * (row + 0.5) / GRID, lean = (i % GRID + 0.5) / GRID;
        double variance = 3 * size * (1 + lean * lean) / (3 + 6 * lean * lean + pow(lean, 4));
        gsel_slab slab = {variance, true, lean * sqrt(variance)};
        double height = -11 * log(size) - 9 * CENTRE / size;
        for (int half = 0; half < 2; half++)
            height += count / 2.0 * gsel_slab_log_density(slab, values[half]);
        double earlier = exp(fmin(highest - height, 0)), weight = exp(fmin(height - highest, 0));
        highest = fmax(highest, height);
        total = total * earlier + weight;
        mean.centre += (slab.centre - mean.centre) * weight / total;
        mean.variance += (slab.variance - mean.variance) * weight / total;
    }
    return mean;
}

/* Many equal weights put the size far from what their squares alone suggest. */
static void test_the_slab_follows_its_posterior(void **state)
{
    (void)state;
    enum { BURN_IN = 50, DRAWS = 20000 };
    const struct {
        int count;
        double values[2], size_limit;
    } cases[] = {{2, {-1, 2}, 2}, {400, {1.4, 1.6}, 2}, {40, {-1, -2}, 2}, {30, {1, 3}, 1}};
    gsel_rng rng = test_rng(4);
    for (size_t i = 0; i < GSEL_COUNT(cases); i++) {
        int count = cases[i].count;
        double a = cases[i].values[0], b = cases[i].values[1];
        gsel_term_counts counts = {.weights = count,
                                   .sum = gsel_fixed(count * (a + b) / 2),
                                   .squares = gsel_fixed(count * (a * a + b * b) / 2)};
        gsel_learned prior = {.slab_centre = CENTRE,
                              .slab_limit = cases[i].size_limit,
                              .lean_limit = 1,
                              .slab = {CENTRE, true, 0}};
        gsel_slab mean = {0}, exact = mean_slab(count, cases[i].values, cases[i].size_limit);
        for (int draw = -BURN_IN; draw < DRAWS; draw++) {
            prior.afresh = draw < 0;
            gsel_learned_update_slab(&prior, &counts, &rng);
            mean.centre += (draw >= 0) * prior.slab.centre / DRAWS;
            mean.variance += (draw >= 0) * prior.slab.variance / DRAWS;
        }
        assert_near(mean.centre, exact.centre, 0.008);
        assert_near(mean.variance, exact.variance, 0.005);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_chain_keeps_the_prior),
        cmocka_unit_test(test_the_slab_follows_its_posterior),
        cmocka_unit_test(test_visits_keep_a_rich_prior),
        cmocka_unit_test(test_trials_of_membership_keep_it_too),
        cmocka_unit_test(test_the_search_drops_weak_members_of_large_subsets_only),
        cmocka_unit_test(test_a_dissolved_subset_leaves_its_outsiders_as_dropouts),
        cmocka_unit_test(test_two_pairs_of_groups_can_each_share_a_weight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
