#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "ising/exact_evidence.h"
#include "score/metrics.h"
#include "support/oracle.h"

/* One group's data, ready for evidences. */
typedef struct bench {
    gsel_truth truth;
    gsel_data data;
    gsel_exact_table table;
    gsel_exact_evidence evidence;
} bench;

static bench *bench_new(const char *words, int seed)
{
    bench *self = calloc(1, sizeof *self);
    test_simulate("ising", words, seed, &self->truth, &self->data);
    gsel_exact_evidence_init(&self->evidence, self->data.shape.p, &self->table,
                             test_job(&self->data, 1).simd, &self->data.arena);
    return self;
}

static void fill_table(bench *self, double prior_count)
{
    gsel_packed columns = gsel_pack(&self->data, &self->data.arena);
    gsel_exact_table_fill(&self->table, &columns, 0, prior_count);
}

static void bench_free(bench *self)
{
    gsel_truth_free(&self->truth);
    gsel_data_free(&self->data);
    free(self);
}

static gsel_exact_graph random_graph(int p, double density, gsel_rng *rng)
{
    gsel_exact_graph graph = {0};
    for (int a = 0; a < p; a++)
        for (int b = 0; b < a; b++)
            if (gsel_rng_uniform(rng) < density)
                gsel_exact_toggle(&graph, a, b);
    return graph;
}

static void both_match_the_exact_answers(void **state)
{
    (void)state;
    test_ising_oracle("be", "prior_count=0.02 tolerance=0.001", 0.005);
    test_ising_oracle("bel", "prior_count=0.02 tolerance=0.0012", 0.005);
}

/* The sum of the weights of the cells in which all of `ones` are 1. */
static double sum_over(const double *weights, int p, unsigned ones)
{
    double sum = 0;
    for (unsigned cell = ones; cell < 1U << p; cell = (cell + 1) | ones)
        sum += weights[cell];
    return sum;
}

static void check_moments(gsel_junction *junction, int p, gsel_simd simd, gsel_rng *rng)
{
    double parameters[GSEL_EXACT_MAX_FEATURES], weights[256];
    unsigned masks[GSEL_EXACT_MAX_FEATURES];
    for (int i = 0; i < junction->feature_count; i++) {
        parameters[i] = gsel_rng_normal(rng);
        masks[i] = 1U << junction->features[i].a | 1U << junction->features[i].b;
    }
    for (unsigned cell = 0; cell < 1U << p; cell++) {
        double energy = 0;
        for (int i = 0; i < junction->feature_count; i++)
            energy += (cell & masks[i]) == masks[i] ? parameters[i] : 0;
        weights[cell] = exp(energy);
    }
    double total = sum_over(weights, p, 0);
    assert_near(GSEL_DISPATCH(simd, gsel_junction_sum)(junction, parameters), log(total), 1e-11);
    GSEL_DISPATCH(simd, gsel_junction_mean)(junction);
    GSEL_DISPATCH(simd, gsel_junction_covariance)(junction);
    for (int i = 0; i < junction->feature_count; i++) {
        assert_near(junction->mean[i], sum_over(weights, p, masks[i]) / total, 1e-12);
        for (int j = 0; j <= i; j++)
            assert_near(junction->covariance[i * junction->stride + j],
                        sum_over(weights, p, masks[i] | masks[j]) / total -
                            junction->mean[i] * junction->mean[j],
                        1e-12);
    }
}

static void elimination_gives_the_moments_of_enumeration(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(1);
    for (int trial = 0; trial < 105; trial++) {
        int p = 2 + trial % 7;
        gsel_arena arena = {0};
        gsel_junction *junction = GSEL_NEW(&arena, gsel_junction, 1);
        gsel_junction_init(junction, p, &arena);
        gsel_exact_graph graph = random_graph(p, (1 + trial % 5) / 5.0, &rng);
        assert_true(gsel_junction_plan(junction, &graph, (1U << p) - 1));
        int ends = 0;
        for (int a = 0; a < p; a++)
            ends += __builtin_popcount(graph.neighbours[a]);
        assert_int_equal(junction->feature_count, p + ends / 2);
        for (gsel_simd simd = GSEL_SIMD_GENERIC; simd <= gsel_simd_best(); simd++)
            check_moments(junction, p, simd, &rng);
        gsel_arena_free(&arena);
    }
}

static void parts_add_up_to_the_whole_graph(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(2);
    bench *self = bench_new("nodes=14 groups=1 main_effect=-4,0", 1);
    gsel_laplace *whole = &self->evidence.laplace;
    fill_table(self, 1);
    for (int trial = 0; trial < 400; trial++) {
        gsel_exact_graph graph = random_graph(14, 0.08 + trial % 4 * 0.06, &rng);
        double gain = gsel_exact_gain(&self->evidence, 0, &graph);
        assert_int_equal(gsel_laplace_fit(whole, &self->table, &graph, (1U << 14) - 1), 0);
        assert_near(gain, whole->gain, 0.006);
        assert_true(gain == gsel_exact_gain(&self->evidence, 0, &graph));

        if (gsel_exact_is_bridge(&graph, 3, 4)) {
            gsel_exact_toggle(&graph, 3, 4);
            double change = gsel_exact_gain(&self->evidence, 0, &graph) - gain;
            assert_near(gsel_exact_has(&graph, 3, 4) ? change : -change, self->table.evidence[3][4],
                        0.003);
        }
    }
    bench_free(self);
}

/* Empty cells and a tiny prior put the mode far out, where Newton's method needs its safeguards. */
static void the_mode_is_found_on_degenerate_data(void **state)
{
    (void)state;
    const char *designs[] = {"groups=1 samples=3",
                             "groups=1 samples=40 graph=grid",
                             "groups=1 samples=200000 weight=30 main_effect=0 centred=true",
                             "groups=1 samples=200000 main_effect=-40,40",
                             "groups=1 samples=200 weight=30 main_effect=0 centred=true",
                             "groups=1 samples=500 weight=6 centred=true negative_share=0.5"};
    gsel_rng rng = test_rng(3);
    for (size_t i = 0; i < 2 * GSEL_COUNT(designs); i++) {
        bench *self = bench_new(designs[i / 2], 1);
        gsel_laplace *fit = &self->evidence.laplace;
        fill_table(self, i % 2 && self->data.shape.n < 1000 ? 0.001 : 4);
        for (int trial = 0; trial < 20; trial++) {
            gsel_exact_graph graph = random_graph(10, (trial + 1) / 20.0, &rng);
            assert_int_equal(gsel_laplace_fit(fit, &self->table, &graph, 1023), GSEL_LAPLACE_OK);
            for (int j = 0; j < fit->junction.feature_count; j++) {
                gsel_feature feature = fit->junction.features[j];
                double count = self->table.ones[feature.a][feature.b];
                assert_near(fit->junction.mean[j] * self->table.total, count, 0.01 * count);
            }
        }
        bench_free(self);
    }
}

/* Weak data on six variables: cycles are common, so the rates and the swaps all matter. */
static void the_chain_matches_a_sum_over_all_graphs(void **state)
{
    (void)state;
    enum { P = 6, PAIRS = 15 };
    bench *self = bench_new("nodes=6 groups=1 samples=60 weight=2.2 centred=true", 4);
    fill_table(self, 4);
    double total = 0, sums[PAIRS] = {0};
    for (unsigned edges = 0; edges < 1U << PAIRS; edges++) {
        gsel_exact_graph graph = {0};
        for (int a = 0; a < P; a++)
            for (int b = 0; b < a; b++)
                if (edges >> gsel_pair_index(P, a, b) & 1)
                    gsel_exact_toggle(&graph, a, b);
        double weight =
            exp(gsel_exact_gain(&self->evidence, 0, &graph)) * pow(0.25, __builtin_popcount(edges));
        total += weight;
        for (int pair = 0; pair < PAIRS; pair++)
            sums[pair] += weight * (edges >> pair & 1);
    }
    gsel_estimate fit = test_fit("be", "tolerance=0.001", &self->data, 1);
    for (int pair = 0; pair < PAIRS; pair++)
        assert_near(fit.fields[GSEL_EDGE_PROBABILITY][pair], sums[pair] / total, 0.004);
    gsel_estimate_free(&fit);
    bench_free(self);
}

static void intervals_cover_the_true_weights(void **state)
{
    (void)state;
    bench *self = bench_new("nodes=6 groups=60 samples=1500 weight=1,2 negative_share=0.4 "
                            "graph=grid centred=true",
                            1);
    gsel_estimate fit = test_fit("be", "sweeps=150 burn_in=10", &self->data, 1);
    double metrics[GSEL_MAX_METRICS];
    assert_ok(gsel_metrics_score(NULL, &self->truth, &fit, metrics, NULL, &err));
    assert_near(metrics[GSEL_METRIC_COVERAGE], 0.95, 0.035);
    gsel_estimate_free(&fit);
    bench_free(self);
}

static void independent_rare_items_get_no_edges(void **state)
{
    (void)state;
    const char *designs[] = {"samples=1000 main_effect=-6", "samples=300 main_effect=5",
                             "samples=60 main_effect=-3", "samples=20000 main_effect=-9,-5"};
    for (size_t i = 0; i < 2 * GSEL_COUNT(designs); i++) {
        char words[128];
        snprintf(words, sizeof words, "nodes=7 groups=2 graph=empty %s", designs[i / 2]);
        bench *self = bench_new(words, (int)i);
        gsel_estimate fit = test_fit(i % 2 ? "bel" : "be", "sweeps=60 chains=1", &self->data, 1);
        double selected = 0;
        for (size_t edge = 0; edge < 2 * gsel_pairs(7); edge++)
            selected += fit.fields[GSEL_EDGE_SELECTED][edge];
        assert_in_range(selected, 0, 2);
        gsel_estimate_free(&fit);
        bench_free(self);
    }
}

static void the_limits_are_25_variables_and_sparse_graphs(void **state)
{
    (void)state;
    bench *self = bench_new("nodes=25 groups=1 samples=3000 centred=true", 1);
    gsel_estimate fit = test_fit("bel", "sweeps=20 burn_in=10 chains=2", &self->data, 1);
    double metrics[GSEL_MAX_METRICS];
    assert_ok(gsel_metrics_score(NULL, &self->truth, &fit, metrics, NULL, &err));
    assert_true(metrics[GSEL_METRIC_MCC] > 0.9);
    gsel_estimate_free(&fit);
    bench_free(self);

    const struct {
        const char *words, *cause;
        gsel_status status;
    } refusals[] = {
        {"nodes=26", "at most 25 variables", GSEL_BAD_INPUT},
        {"nodes=14 groups=1 samples=20000 graph=random density=1 weight=0.5 negative_share=0.5",
         "too dense", GSEL_NO_FIT},
    };
    for (size_t i = 0; i < GSEL_COUNT(refusals); i++) {
        gsel_truth truth;
        gsel_data data;
        gsel_error err = {0};
        test_simulate("ising", refusals[i].words, 1, &truth, &data);
        assert_int_equal(test_run("be", "", test_job(&data, 1), &fit, &err), refusals[i].status);
        assert_non_null(strstr(err.message, refusals[i].cause));
        gsel_estimate_free(&fit);
        gsel_truth_free(&truth);
        gsel_data_free(&data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_match_the_exact_answers),
        cmocka_unit_test(elimination_gives_the_moments_of_enumeration),
        cmocka_unit_test(parts_add_up_to_the_whole_graph),
        cmocka_unit_test(the_mode_is_found_on_degenerate_data),
        cmocka_unit_test(the_chain_matches_a_sum_over_all_graphs),
        cmocka_unit_test(intervals_cover_the_true_weights),
        cmocka_unit_test(independent_rare_items_get_no_edges),
        cmocka_unit_test(the_limits_are_25_variables_and_sparse_graphs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
