#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "simulate/families.h"
#include "support/check.h"

typedef struct drawn {
    gsel_truth truth;
    gsel_data data;
} drawn;

static drawn draw(const char *words, int seed)
{
    drawn set;
    test_simulate("ising", words, seed, &set.truth, &set.data);
    return set;
}

static gsel_status draw_design(const char *words, const gsel_graph *file, int replicate, drawn *set,
                               gsel_error *err)
{
    const gsel_simulator *simulator;
    assert_int_equal(gsel_simulator_find("ising", &simulator, err), GSEL_OK);
    gsel_arena arena = {0};
    gsel_settings keys = test_settings(simulator->keys, words, &arena);
    gsel_status status =
        gsel_simulator_draw(simulator, &(gsel_design){&keys, .graph = file}, gsel_stream_root(1, 0),
                            gsel_stream_root(1, replicate), &set->truth, &set->data, err);
    gsel_arena_free(&arena);
    return status;
}

static void release(drawn *set)
{
    gsel_truth_free(&set->truth);
    gsel_data_free(&set->data);
}

static int shared_edges(const gsel_graph *graph, uint64_t groups)
{
    int count = 0;
    for (size_t pair = 0, pairs = gsel_pairs(graph->p); pair < pairs; pair++) {
        bool in_all = true;
        for (int group = 0; group < graph->q; group++)
            in_all &= !(groups >> group & 1) || graph->edges[group * pairs + pair];
        count += in_all;
    }
    return count;
}

static int largest_degree(const gsel_graph *graph, int group)
{
    int largest = 0;
    for (int a = 0; a < graph->p; a++) {
        int degree = 0;
        for (int b = 0; b < graph->p; b++)
            degree += a != b && *gsel_graph_edge(graph, group, a, b);
        largest = GSEL_MAX(largest, degree);
    }
    return largest;
}

static void assert_path(const gsel_graph *graph, int group)
{
    gsel_edge edges[64];
    int leaders[64];
    assert_int_equal(gsel_graph_list(graph, group, edges), graph->p - 1);
    assert_true(gsel_edges_are_forest(edges, graph->p - 1, graph->p, leaders));
    assert_int_equal(largest_degree(graph, group), 2);
}

/* The probability that all the variables of each subset are 1, by enumeration. */
static double *exact_moments(const gsel_truth *truth, int group, double main_effect,
                             double baseline)
{
    int p = truth->graph.p;
    const double *weights = truth->weights + group * gsel_pairs(p);
    double *moments = calloc(1U << p, sizeof *moments);
    for (unsigned cell = 1; cell < 1U << p; cell++) {
        int a = __builtin_ctz(cell);
        moments[cell] = moments[cell & (cell - 1)] + main_effect;
        for (int b = 0; b < p; b++)
            if (b != a)
                moments[cell] += weights[gsel_pair_index(p, a, b)] * ((cell >> b & 1) - baseline);
    }
    for (unsigned cell = 0; cell < 1U << p; cell++)
        moments[cell] = exp(moments[cell]);
    for (int a = 0; a < p; a++)
        for (unsigned cell = 0; cell < 1U << p; cell++)
            if (cell >> a & 1)
                moments[cell ^ 1U << a] += moments[cell];
    for (unsigned cell = 1U << p; cell-- > 0;)
        moments[cell] /= moments[0];
    return moments;
}

/* The share of a group's rows in which the three variables, which may repeat, are all 1. */
static double frequency(const gsel_data *data, int group, int a, int b, int c)
{
    size_t n = data->shape.n, ones = 0;
    for (size_t row = data->group_start[group]; row < data->group_start[group + 1]; row++)
        ones += data->binary[a * n + row] & data->binary[b * n + row] & data->binary[c * n + row];
    return (double)ones / gsel_data_rows(data, group);
}

static void assert_frequency(double observed, double chance, size_t rows)
{
    assert_near(observed, chance, 4.5 * sqrt(chance * (1 - chance) / rows) + 2.0 / rows);
}

static void check_against_enumeration(const char *words, double main_effect, double baseline)
{
    drawn set = draw(words, 3);
    int p = set.data.shape.p;
    for (int group = 0; group < set.data.shape.q; group++) {
        double *moments = exact_moments(&set.truth, group, main_effect, baseline);
        for (int a = 0; a < p; a++)
            for (int b = a; b < p; b++)
                for (int c = b; c < GSEL_MIN(p, b + 2); c++)
                    assert_frequency(frequency(&set.data, group, a, b, c),
                                     moments[1U << a | 1U << b | 1U << c],
                                     gsel_data_rows(&set.data, group));
        free(moments);
    }
    release(&set);
}

static void exact_draws_match_enumeration(void **state)
{
    (void)state;
    check_against_enumeration("scenario=B samples=30000", -1, 0);
    check_against_enumeration("graph=hub groups=2 overlap=0.5 samples=30000 centred=true", -1, 0.5);
    check_against_enumeration(
        "graph=grid nodes=12 groups=1 samples=50000 weight=0.5,2 negative_share=0.4", -1, 0);
    check_against_enumeration("graph=random nodes=13 groups=2 overlap=0 density=0.15,0.8 "
                              "samples=30000 main_effect=0.3 centred=true negative_share=0.5",
                              0.3, 0.5);
}

/* Complete graphs on 16 variables are past the reach of elimination. The second has two modes. */
static void gibbs_draws_match_enumeration(void **state)
{
    (void)state;
    check_against_enumeration("graph=random nodes=16 groups=1 density=1 samples=15000 "
                              "weight=0.2,1 negative_share=0.5",
                              -1, 0);
    check_against_enumeration("graph=random nodes=16 groups=1 density=1 samples=15000 weight=1 "
                              "main_effect=-0.05 centred=true",
                              -0.05, 0.5);
}

static void sequential_draws_walk_the_path(void **state)
{
    (void)state;
    enum { ROWS = 50000 };
    drawn set = draw("sampler=sequential groups=1 samples=50000", 1);
    double mean = gsel_logistic(-1);
    for (int a = 0; a < 9; a++) {
        assert_frequency(frequency(&set.data, 0, a, a, a), mean, ROWS);
        assert_frequency(frequency(&set.data, 0, a, a, a + 1), mean * gsel_logistic(0.5), ROWS);
        mean = mean * gsel_logistic(0.5) + (1 - mean) * gsel_logistic(-1);
    }
    release(&set);
}

static void scenarios_share_whole_paths_or_nothing(void **state)
{
    (void)state;
    const char *scenarios[] = {"scenario=A", "scenario=B", "scenario=C", "scenario=D",
                               "scenario=B nodes=8"};
    const char *classes[] = {"aaaa", "abcd", "aabb", "aaab", "abcd"};
    for (int seed = 1; seed <= 100; seed++) {
        drawn set = draw(scenarios[seed % 5], seed);
        const gsel_graph *graph = &set.truth.graph;
        for (int x = 0; x < 4; x++) {
            assert_path(graph, x);
            for (int h = 0; h < x; h++)
                assert_int_equal(shared_edges(graph, 1 << x | 1 << h),
                                 classes[seed % 5][x] == classes[seed % 5][h] ? graph->p - 1 : 0);
        }
        release(&set);
    }
}

static void overlap_is_the_share_common_to_all(void **state)
{
    (void)state;
    const char *designs[] = {"groups=2 overlap=0.8", "groups=20 overlap=0.8", "overlap=0.8"};
    for (int seed = 1; seed <= 30; seed++) {
        drawn set = draw(designs[seed % 3], seed);
        assert_int_equal(shared_edges(&set.truth.graph, UINT64_MAX), 7);
        for (int group = 0; group < set.data.shape.q; group++)
            assert_path(&set.truth.graph, group);
        release(&set);
    }
}

static void families_have_their_shapes(void **state)
{
    (void)state;
    const struct {
        const char *words;
        int edges, least_degree, most_degree;
    } cases[] = {
        {"scenario=B nodes=30 graph=empty", 0, 0, 0},
        {"scenario=B nodes=30 graph=grid", 49, 4, 7},
        {"scenario=B nodes=23 graph=grid", 36, 4, 7},
        {"scenario=B nodes=30 graph=hub", 27, 9, 9},
        {"scenario=B nodes=30 graph=hub hubs=1", 29, 26, 29},
        {"scenario=B nodes=30 graph=random density=0.2", 87, 6, 16},
        {"scenario=B nodes=200 graph=scale-free", 199, 12, 199},
    };
    for (size_t i = 0; i < GSEL_COUNT(cases); i++) {
        drawn set = draw(cases[i].words, 2);
        for (int group = 0; group < 4; group++) {
            assert_int_equal(shared_edges(&set.truth.graph, 1 << group), cases[i].edges);
            assert_in_range(largest_degree(&set.truth.graph, group), cases[i].least_degree,
                            cases[i].most_degree);
        }
        assert_int_equal(shared_edges(&set.truth.graph, 15), 0);
        release(&set);
    }
}

static void every_family_works_at_the_smallest_and_a_large_size(void **state)
{
    (void)state;
    gsel_arena arena = {0};
    const char *families[] = {"empty", "path", "grid", "hub", "random", "scale-free"};
    const char *sizes[] = {"nodes=2 groups=3", "nodes=3 groups=1", "nodes=5 groups=64",
                           "nodes=600 groups=2"};
    for (size_t i = 0; i < GSEL_COUNT(families) * GSEL_COUNT(sizes) * 2; i++) {
        drawn set = draw(gsel_arena_printf(&arena, "graph=%s %s overlap=%g samples=5",
                                           families[i % 6], sizes[i / 6 % 4], i < 24 ? 0 : 0.5),
                         1);
        for (int group = 1; group < set.data.shape.q; group++)
            assert_int_equal(gsel_graph_list(&set.truth.graph, group, NULL),
                             gsel_graph_list(&set.truth.graph, 0, NULL));
        release(&set);
    }
    gsel_arena_free(&arena);
}

static void shared_edges_have_one_weight_unless_asked(void **state)
{
    (void)state;
    drawn set = draw("nodes=41 groups=3 weight=1,2 negative_share=0.25 flip_share=0.1 "
                     "resize_share=0.2 resize_factor=3",
                     1);
    int negative = 0, flipped = 0, resized = 0;
    for (size_t pair = 0, pairs = gsel_pairs(41); pair < pairs; pair++) {
        double first = set.truth.weights[pair], last = set.truth.weights[2 * pairs + pair];
        assert_true(set.truth.weights[pairs + pair] == first);
        assert_true(set.truth.graph.edges[pair] ? fabs(first) >= 1 && fabs(first) <= 2 : !first);
        assert_true(fabs(last) == fabs(first) || fabs(last) == 3 * fabs(first));
        negative += first < 0;
        flipped += first * last < 0;
        resized += fabs(last) != fabs(first);
    }
    assert_int_equal(negative, 10);
    assert_int_equal(flipped, 4);
    assert_int_equal(resized, 8);
    release(&set);
}

static void lists_give_each_group_its_size_and_density(void **state)
{
    (void)state;
    drawn set = draw("nodes=21 samples=40,700,9000 graph=random density=0.3,0,0.1 missing=0.1", 1);
    const int rows[] = {40, 700, 9000}, edges[] = {63, 0, 21};
    assert_int_equal(set.data.shape.q, 3);
    for (int group = 0; group < 3; group++) {
        assert_int_equal(gsel_data_rows(&set.data, group), rows[group]);
        assert_int_equal(shared_edges(&set.truth.graph, 1 << group), edges[group]);
    }
    size_t cells = 21 * set.data.shape.n;
    assert_frequency((double)gsel_data_missing(&set.data) / cells, 0.1, cells);
    release(&set);
}

static void the_truth_changes_only_if_redrawn(void **state)
{
    (void)state;
    for (int redraw = 0; redraw < 2; redraw++) {
        const char *words = redraw ? "graph=random redraw_graph=true" : "graph=random";
        drawn first, second;
        assert_ok(draw_design(words, NULL, 0, &first, &err));
        assert_ok(draw_design(words, NULL, 1, &second, &err));
        assert_int_equal(memcmp(first.truth.graph.edges, second.truth.graph.edges, 180) != 0,
                         redraw);
        assert_memory_not_equal(first.data.binary, second.data.binary, 4000);
        release(&first);
        release(&second);
    }
}

static void a_graph_file_gives_graphs_and_names(void **state)
{
    (void)state;
    uint8_t edges[] = {1, 1, 1, 0, 0, 1};
    gsel_graph file = {3, 2, edges, (const char *[]){"a", "b", "c"}, (const char *[]){"x", "y"}};
    drawn set;
    assert_ok(draw_design("graph=g.csv", &file, 0, &set, &err));
    assert_memory_equal(set.truth.graph.edges, edges, sizeof edges);
    assert_string_equal(set.data.names[2], "c");
    assert_string_equal(set.data.group_names[1], "y");
    release(&set);

    const char *refused[] = {"sampler=sequential graph=g.csv", "nodes=4 graph=g.csv",
                             "groups=3 graph=g.csv", "overlap=1 graph=g.csv"};
    for (size_t i = 0; i < GSEL_COUNT(refused); i++) {
        gsel_error err = {0};
        assert_int_equal(draw_design(refused[i], &file, 0, &set, &err), GSEL_BAD_INPUT);
        assert_memory_equal(err.message, refused[i], strcspn(refused[i], "="));
    }

    file.q = 1;
    assert_ok(draw_design("graph=g.csv groups=5", &file, 0, &set, &err));
    assert_int_equal(shared_edges(&set.truth.graph, UINT64_MAX), 3);
    release(&set);
}

static void keys_that_clash_are_named_first(void **state)
{
    (void)state;
    const char *refused[] = {"scenario=A groups=3",
                             "overlap=1 scenario=A",
                             "samples=5,6 groups=3",
                             "samples=20000000",
                             "sampler=sequential graph=grid",
                             "density=0.1",
                             "density=0.1,0.2,0.3,0.4 graph=random scenario=C",
                             "density=0.5 graph=random nodes=5000",
                             "hubs=11 graph=hub",
                             "weight=2,1",
                             "main_effect=1,2,3"};
    for (size_t i = 0; i < GSEL_COUNT(refused); i++) {
        drawn set;
        gsel_error err = {0};
        assert_int_equal(draw_design(refused[i], NULL, 0, &set, &err), GSEL_BAD_INPUT);
        assert_memory_equal(err.message, refused[i], strcspn(refused[i], "="));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_draws_match_enumeration),
        cmocka_unit_test(gibbs_draws_match_enumeration),
        cmocka_unit_test(sequential_draws_walk_the_path),
        cmocka_unit_test(scenarios_share_whole_paths_or_nothing),
        cmocka_unit_test(overlap_is_the_share_common_to_all),
        cmocka_unit_test(families_have_their_shapes),
        cmocka_unit_test(every_family_works_at_the_smallest_and_a_large_size),
        cmocka_unit_test(shared_edges_have_one_weight_unless_asked),
        cmocka_unit_test(lists_give_each_group_its_size_and_density),
        cmocka_unit_test(the_truth_changes_only_if_redrawn),
        cmocka_unit_test(a_graph_file_gives_graphs_and_names),
        cmocka_unit_test(keys_that_clash_are_named_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
