/* Proposals of whole DAGs: alone against an enumeration, and within fits that stop and resume. */
#include <string.h>

#include "decomposable/model_choice.h"
#include "decomposable/sweep.h"
#include "decomposable/whole_dags.h"
#include "support/caller.h"
#include "support/check.h"
#include "support/ranks.h"

extern const gsel_method gsel_obfbf;

enum { NODES = 5, PAIRS = 10, GRAPHS = 59049 /* 3^PAIRS */, DRAWS = 200000 };

/* Noisy copies of one signal, and then constant columns. */
static gsel_data noisy_copies(size_t n, int constants)
{
    gsel_data data;
    assert_ok(gsel_data_init(&data, (gsel_shape){GSEL_CONTINUOUS, .p = NODES + constants, .q = 1},
                             &n, &err));
    memset(data.values, 0, n * data.shape.p * sizeof *data.values);
    gsel_rng rng = test_rng(3);
    for (size_t row = 0; row < n; row++) {
        double signal = gsel_rng_normal(&rng);
        for (int v = 0; v < NODES; v++)
            data.values[v * n + row] = signal + (0.4 + 0.2 * v) * gsel_rng_normal(&rng);
    }
    return data;
}

static bool is_allowed(const uint64_t *parents, int max_clique)
{
    uint64_t placed = 0;
    for (int round = 0; round < NODES; round++)
        for (int v = 0; v < NODES; v++)
            if (!(parents[v] & ~placed) && __builtin_popcountll(parents[v]) < max_clique)
                placed |= UINT64_C(1) << v;
    return placed == (1 << NODES) - 1;
}

static void add_arrows(const uint64_t *parents, double weight, double arrows[NODES][NODES])
{
    for (int v = 0; v < NODES; v++)
        for (int u = 0; u < NODES; u++)
            arrows[u][v] += parents[v] >> u & 1 ? weight : 0;
}

/* Returns the total weight. The chain is left with the empty graph. */
static double enumerate(gsel_covariate_chain *chain, double arrows[NODES][NODES])
{
    uint64_t *parents = chain->dag.parents.sets;
    double total = 0, empty = gsel_scorer_total(&chain->scorer, &chain->dag.parents);
    for (int graph = GRAPHS - 1; graph >= 0; graph--) {
        gsel_edge_counts counts = {0};
        memset(parents, 0, NODES * sizeof *parents);
        for (int u = 0, rest = graph; u < NODES; u++)
            for (int v = u + 1; v < NODES; v++, rest /= 3) {
                parents[v] |= (uint64_t)(rest % 3 == 1) << u;
                parents[u] |= (uint64_t)(rest % 3 == 2) << v;
                counts.joining += rest % 3 > 0;
            }
        if (!is_allowed(parents, chain->model->score.max_clique))
            continue;
        double weight = exp(gsel_scorer_total(&chain->scorer, &chain->dag.parents) - empty +
                            gsel_graph_prior_log(&chain->model->graph_prior, counts));
        total += weight;
        add_arrows(parents, weight, arrows);
    }
    return total;
}

/* No other move is made, so none can hide a fault. */
static void assert_exact(gsel_data data, const char *words)
{
    gsel_arena arena = {0};
    gsel_settings settings = test_settings(gsel_obfbf.settings, words, &arena);
    gsel_job job = test_job(&data, 1);
    job.settings = &settings;
    gsel_reduced_data columns;
    gsel_covariate_model model;
    assert_ok(gsel_reduced_init(&columns, &data, job.simd, &arena, &err));
    assert_ok(gsel_covariate_choose_model(&job, &columns, &model, &arena, &err));
    assert_true(gsel_whole_dags_suit(&model));
    gsel_whole_dags *whole_dags = gsel_whole_dags_new(&model, 1, &arena);
    gsel_layout layout = {0};
    gsel_covariate_chain_place(&model, &layout);
    layout = (gsel_layout){.base = GSEL_NEW(&arena, char, layout.size)};
    gsel_covariate_chain chain = gsel_covariate_chain_place(&model, &layout);
    gsel_covariate_chain_start(&chain, job.stream, false);

    double exact[NODES][NODES] = {0}, drawn[NODES][NODES] = {0}, total = enumerate(&chain, exact);
    for (int draw = 0; draw < DRAWS; draw++) {
        gsel_whole_dags_offer(whole_dags, &chain, &(gsel_step){.escalated = true});
        add_arrows(chain.dag.parents.sets, 1.0 / DRAWS, drawn);
        for (int v = 0; v < data.shape.p; v++)
            assert_int_equal(chain.dag.parents.sets[v] >> (v < NODES ? NODES : 0), 0);
    }
    for (int u = 0; u < NODES; u++)
        for (int v = 0; v < NODES; v++)
            assert_near(drawn[u][v], exact[u][v] / total, exact[u][v] > 0 ? 0.008 : 0);
    gsel_arena_free(&arena);
    gsel_data_free(&data);
}

static void draws_are_exact_under_each_prior(void **state)
{
    (void)state;
    assert_exact(noisy_copies(200, 0), "graph=dag");
    assert_exact(noisy_copies(20, 0), "graph=dag edge_a=4 edge_b=0.5 training=common");
    assert_exact(noisy_copies(40, 0), "graph=dag edge_b=1000 training=literal");
    assert_exact(noisy_copies(100, 0), "graph=dag max_clique=3");
}

static void constants_and_singular_families_are_never_drawn(void **state)
{
    (void)state;
    assert_exact(noisy_copies(60, 2), "graph=dag");

    /* Such a sum is accepted only if there are no more rows than columns. */
    const size_t n = 8;
    gsel_data data = noisy_copies(n, 4);
    for (size_t row = 0; row < n; row++)
        data.values[4 * n + row] = data.values[2 * n + row] - data.values[3 * n + row];
    assert_exact(data, "graph=dag max_clique=4 edge_a=100 edge_b=100");
}

typedef struct trial {
    const gsel_data *data;
    test_caller *caller; /* or NULL */
    gsel_status status;
    gsel_estimate estimate;
} trial;

static void fit_on_rank(void *context, gsel_team team)
{
    trial *work = context;
    gsel_job job = test_job(work->data, 1);
    job.team = team;
    if (work->caller && team.rank == 0)
        job.monitor = test_monitor(work->caller);
    gsel_estimate estimate;
    gsel_status status =
        test_run("obfbf", "graph=dag max_clique=2", job, &estimate, &(gsel_error){0});
    if (team.rank == 0) {
        work->status = status;
        work->estimate = estimate;
    } else
        gsel_estimate_free(&estimate);
}

/* With 12 nodes the pilots call for whole DAGs, and with 15 the chains escalate to them. */
static void slow_fits_are_right_and_resume_on_any_team(void **state)
{
    (void)state;
    for (int nodes = 12; nodes <= 15; nodes += 3) {
        gsel_data data = test_ring(nodes);
        test_caller caller = {.stop_period = 3};
        trial whole = {.data = &data}, part = {&data, &caller, .status = GSEL_STOPPED};
        test_on_ranks(1, 1, fit_on_rank, &whole);
        const gsel_estimate *fit = &whole.estimate;
        assert_near(gsel_estimate_scalar(fit, "whole_dags"), 1, 0);
        assert_near(gsel_estimate_scalar(fit, "converged"), 1, 0);
        assert_int_equal(gsel_estimate_scalar(fit, "burn_in") > 1000, nodes == 15);
        for (int v = 0; v < nodes; v++)
            assert_near(
                fit->fields[GSEL_EDGE_PROBABILITY][gsel_pair_index(nodes, v, (v + 1) % nodes)],
                1 - 1.0 / nodes, 0.035);

        int runs = 0;
        for (; part.status == GSEL_STOPPED; runs++) {
            gsel_estimate_free(&part.estimate);
            test_on_ranks(1 + runs % 3, 1 + runs % 2, fit_on_rank, &part);
        }
        assert_int_equal(part.status, GSEL_OK);
        assert_true(runs > 3);
        assert_memory_equal(fit->fields[GSEL_DIRECTION_FORWARD],
                            part.estimate.fields[GSEL_DIRECTION_FORWARD],
                            gsel_pairs(nodes) * sizeof(double));
        gsel_estimate_free(&whole.estimate);
        gsel_estimate_free(&part.estimate);
        gsel_arena_free(&caller.arena);
        gsel_data_free(&data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(draws_are_exact_under_each_prior),
        cmocka_unit_test(constants_and_singular_families_are_never_drawn),
        cmocka_unit_test(slow_fits_are_right_and_resume_on_any_team),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
