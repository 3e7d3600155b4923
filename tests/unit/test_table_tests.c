/* The likelihood ratio tests of profile-ml: their size on sparse tables, and nested graphs. */
#include <string.h>

#include "base/numeric.h"
#include "support/check.h"

enum { MOST_VARIABLES = 8 };

typedef struct design {
    int p, q, levels, rows;
    bool is_cycle; /* the true graph; otherwise a path */
    const char *words;
    bool is_nested; /* tested within the cycle, and not the saturated model */
    double missing;
} design;

static gsel_graph ring(const design *plan, bool is_closed, gsel_arena *arena)
{
    gsel_graph graph = gsel_graph_new(plan->p, plan->q, arena);
    for (int x = 0; x < plan->q; x++)
        for (int a = is_closed ? 0 : 1; a < plan->p; a++)
            *gsel_graph_edge(&graph, x, a, (a + plan->p - 1) % plan->p) = 1;
    return graph;
}

/* By rejection from independent variables: neighbours that disagree make a row less likely. */
static void draw_undirected(const design *plan, gsel_rng *rng, double *row)
{
    for (double chance = 0; gsel_rng_uniform(rng) > chance;) {
        chance = 1;
        for (int a = 0; a < plan->p; a++)
            row[a] = floor(plan->levels * pow(gsel_rng_uniform(rng), 1.3));
        for (int a = plan->is_cycle ? 0 : 1; a < plan->p; a++)
            chance *= row[a] == row[(a + plan->p - 1) % plan->p] ? 1 : 0.5;
    }
}

/* Neighbours on the path share a hidden cause. With no levels the row is Gaussian. */
static void draw_bidirected(const design *plan, gsel_rng *rng, double *row)
{
    double cause = gsel_rng_normal(rng);
    for (int a = 0; a < plan->p; a++) {
        double next = gsel_rng_normal(rng), sum = cause + next + gsel_rng_normal(rng);
        row[a] = plan->levels ? floor(plan->levels * gsel_logistic(sum - 0.5)) : sum;
        cause = next;
    }
}

/* The first variable is always seen, and says how often the others are. */
static gsel_data draw(const design *plan, gsel_rng *rng)
{
    gsel_data data;
    size_t sizes[GSEL_MAX_GROUPS];
    for (int x = 0; x < plan->q; x++)
        sizes[x] = plan->rows;
    assert_ok(
        gsel_data_init(&data, (gsel_shape){GSEL_CONTINUOUS, plan->p, .q = plan->q}, sizes, &err));
    assert_ok(gsel_data_name_rest(&data, &err));
    for (size_t i = 0; i < data.shape.n; i++) {
        double row[MOST_VARIABLES];
        (strstr(plan->words, "bidirected") ? draw_bidirected : draw_undirected)(plan, rng, row);
        for (int a = 0; a < plan->p; a++) {
            bool is_hidden =
                a > 0 && gsel_rng_uniform(rng) < plan->missing * (row[0] > 0 ? 2 : 0.5);
            data.values[a * data.shape.n + i] = is_hidden ? NAN : row[a];
        }
    }
    for (int a = 0; plan->levels && a < plan->p; a++)
        data.variables[a] = (gsel_variable){GSEL_TYPE_NOMINAL, .levels = plan->levels};
    return data;
}

static double p_value_of(const gsel_job *job, const char *words)
{
    gsel_arena arena = {0};
    gsel_estimate estimate;
    words = gsel_arena_printf(&arena, "structure=%s %s", job->structure ? "g.csv" : "empty", words);
    assert_ok(test_run("profile-ml", words, *job, &estimate, &err));
    double p_value = gsel_estimate_scalar(&estimate, "p_value");
    gsel_estimate_free(&estimate);
    gsel_arena_free(&arena);
    return p_value;
}

/* The share of p-values at or below 0.1, when the path or the true graph is tested. */
static double rejections(design plan, bool tests_path, int replicates)
{
    gsel_rng rng = test_rng(plan.rows);
    int rejected = 0;
    for (int replicate = 0; replicate < replicates; replicate++) {
        gsel_data data = draw(&plan, &rng);
        gsel_graph graph = ring(&plan, plan.is_cycle && !tests_path, &data.arena);
        gsel_graph larger = ring(&plan, true, &data.arena);
        gsel_job job = test_job(&data, replicate);
        job.structure = &graph;
        job.against = plan.is_nested ? &larger : NULL;
        rejected += p_value_of(&job, plan.words) <= 0.1 + 1e-12;
        gsel_data_free(&data);
    }
    return (double)rejected / replicates;
}

static void assert_size(design plan, int replicates)
{
    assert_near(rejections(plan, false, replicates), 0.1, 3.3 * sqrt(0.09 / replicates));
}

static void shuffles_hold_their_size_where_the_chi_square_does_not(void **state)
{
    (void)state;
    assert_size((design){5, 2, 3, 60, .words = "resamples=19"}, 1000);
    assert_size((design){4, 2, 3, 150, true, .words = "resamples=19"}, 600);
    assert_size((design){4, 1, 3, 30, false, "resamples=9", .is_nested = true}, 600);
    assert_true(rejections((design){4, 6, 3, 150, true, .words = "resamples=0"}, false, 100) >
                0.25);
}

static void the_bootstrap_holds_its_size(void **state)
{
    (void)state;
    assert_size((design){4, 3, 2, 25, .words = "graph=bidirected resamples=19"}, 300);
}

static void gaps_that_depend_on_seen_values_reject_no_more(void **state)
{
    (void)state;
    design plan = {4, 2, 2, 150, .words = "resamples=19", .missing = 0.15};
    assert_true(rejections(plan, false, 300) < 0.13);
}

static void a_missing_edge_is_detected(void **state)
{
    (void)state;
    design plan = {4, 1, 3, 300, true, "resamples=19", .is_nested = true};
    assert_true(rejections(plan, true, 40) > 0.9);
    plan.missing = 0.1;
    assert_true(rejections(plan, true, 40) > 0.8);
}

static void nested_gaussian_graphs_hold_their_size_on_few_rows(void **state)
{
    (void)state;
    assert_size((design){6, 3, 0, 40, false, "graph=bidirected", .is_nested = true}, 1000);
}

/* Of the 924 ways to place the second variable's six ones, 36 agree with the first variable in ten
 * rows, as these do, and one in all twelve. As many disagree so often. */
static void two_binary_variables_get_fishers_exact_test(void **state)
{
    (void)state;
    gsel_data data;
    assert_ok(gsel_data_init(&data, (gsel_shape){GSEL_BINARY, 2, .q = 1}, (size_t[]){12}, &err));
    assert_ok(gsel_data_name_rest(&data, &err));
    memcpy(data.binary,
           (uint8_t[]){0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 1, 0, 1, 1, 1, 1, 1}, 24);
    gsel_job job = test_job(&data, 1);
    assert_near(p_value_of(&job, "resamples=100000"), 2 * (36 + 1) / 924.0, 0.003);
    assert_near(p_value_of(&job, ""), 2 * (36 + 1) / 924.0, 0.03);
    gsel_data_free(&data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shuffles_hold_their_size_where_the_chi_square_does_not),
        cmocka_unit_test(the_bootstrap_holds_its_size),
        cmocka_unit_test(gaps_that_depend_on_seen_values_reject_no_more),
        cmocka_unit_test(a_missing_edge_is_detected),
        cmocka_unit_test(nested_gaussian_graphs_hold_their_size_on_few_rows),
        cmocka_unit_test(two_binary_variables_get_fishers_exact_test),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
