/* Profile graph algebra, on the thesis's examples and against brute force. */
#include <string.h>

#include "graph/binary_table.h"
#include "graph/chain_graph.h"
#include "graph/markov.h"
#include "support/check.h"

static gsel_arena arena;

/* Levels are separated by '|' and edges by spaces; vertices are letters. */
static gsel_graph parse(int p, int q, const char *text)
{
    gsel_graph graph = gsel_graph_new(p, q, &arena);
    for (int level = 0; *text; text++)
        if (*text == '|')
            level++;
        else if (*text != ' ' && text[1] >= 'a' && text[1] <= 'z')
            *gsel_graph_edge(&graph, level, text[0] - 'a', text[1] - 'a') = 1;
    return graph;
}

static gsel_graph figure_one(void)
{
    return parse(4, 3, "ab bc bd|ab ac bd|ac bd");
}

static gsel_graph random_graph(int p, int q, gsel_rng *rng)
{
    gsel_graph graph = gsel_graph_new(p, q, &arena);
    double density = 0.5 * gsel_rng_uniform(rng);
    for (size_t i = 0; i < q * gsel_pairs(p); i++)
        graph.edges[i] = gsel_rng_uniform(rng) < density;
    return graph;
}

typedef struct transcript {
    int p;
    char text[512], *end;
} transcript;

static bool write_down(void *context, const gsel_statement *statement)
{
    transcript *out = context;
    for (int part = 1; part <= statement->parts; part++) {
        for (int vertex = 0; vertex < out->p; vertex++)
            if (statement->part[vertex] == part)
                *out->end++ = (char)('a' + vertex);
        *out->end++ = part < statement->parts ? '/' : ':';
    }
    for (int level = 0; level < 3; level++)
        if (statement->groups >> level & 1)
            *out->end++ = (char)('0' + level);
    *out->end++ = ' ';
    return true;
}

static void assert_statements(gsel_graph graph, gsel_markov_property property, const char *wanted)
{
    transcript out = {.p = graph.p};
    out.end = out.text;
    assert_ok(gsel_markov_list(&graph, property, graph.p, write_down, &out, &err));
    assert_string_equal(out.text, wanted);
}

static void lists_each_statement_once(void **state)
{
    (void)state;
    assert_statements(figure_one(), GSEL_PAIRWISE, "a/b:2 a/c:0 a/d:012 b/c:12 c/d:012 ");
    assert_statements(figure_one(), GSEL_LOCAL,
                      "a/cd:0 a/bd:2 b/ac:2 c/ad:0 c/bd:12 d/ac:012 a/d:1 b/c:1 ");
    assert_statements(figure_one(), GSEL_CONNECTED_SET,
                      "a/b:2 a/c:0 a/d:012 b/c:12 c/d:012 ac/b:2 a/bd:2 a/c/d:0 ac/d:12 bd/c:12 "
                      "ac/bd:2 ");
    assert_statements(parse(3, 1, "ab bc"), GSEL_LOCAL, "a/c:0 ");
}

static uint64_t separation(gsel_graph graph, gsel_reading reading, const gsel_role *roles)
{
    uint64_t levels = 0;
    for (int level = 0; level < graph.q; level++)
        levels |= (uint64_t)gsel_profile_separates(&graph, level, reading, roles, (int[16]){0})
                  << level;
    return levels;
}

static void answers_the_published_queries(void **state)
{
    (void)state;
    const gsel_role given_a[] = {GSEL_GIVEN, GSEL_OUTSIDE, GSEL_IN_A, GSEL_IN_B};
    const gsel_role given_ab[] = {GSEL_GIVEN, GSEL_GIVEN, GSEL_IN_A, GSEL_IN_B};
    assert_int_equal(separation(figure_one(), GSEL_UNDIRECTED, given_a), 6);
    assert_int_equal(separation(figure_one(), GSEL_UNDIRECTED, given_ab), 7);
    assert_int_equal(separation(figure_one(), GSEL_BIDIRECTED, given_ab), 4);
}

/* Whether some way to put the passable vertices on two sides, A and B apart, cuts no edge. */
static bool can_be_split(const gsel_graph *graph, int level, const gsel_role *roles,
                         gsel_role barred)
{
    for (unsigned side = 0; side < 1u << graph->p; side++) {
        bool clean = true;
        for (int a = 0; a < graph->p; a++) {
            clean &= roles[a] != (side >> a & 1 ? GSEL_IN_A : GSEL_IN_B);
            for (int b = 0; b < a; b++)
                clean &= roles[a] == barred || roles[b] == barred ||
                         !((side >> a ^ side >> b) & *gsel_graph_edge(graph, level, a, b));
        }
        if (clean)
            return true;
    }
    return false;
}

static void separation_agrees_with_brute_force(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(1);
    for (int trial = 0; trial < 300; trial++) {
        gsel_graph graph = random_graph(7, 2, &rng);
        gsel_role roles[7] = {GSEL_IN_A, GSEL_IN_B};
        for (int vertex = 2; vertex < 7; vertex++)
            roles[vertex] = (gsel_role)gsel_rng_below(&rng, 4);
        for (int level = 0; level < 2; level++) {
            assert_int_equal(separation(graph, GSEL_UNDIRECTED, roles) >> level & 1,
                             can_be_split(&graph, level, roles, GSEL_GIVEN));
            assert_int_equal(separation(graph, GSEL_BIDIRECTED, roles) >> level & 1,
                             can_be_split(&graph, level, roles, GSEL_OUTSIDE));
        }
    }
}

/* The first vertex is the highest bit, so that of two equal sets the earlier is the larger. */
static unsigned as_bits(const uint8_t *circles, int p)
{
    unsigned bits = 0;
    for (int vertex = 0; vertex < p; vertex++)
        bits = 2 * bits + circles[vertex];
    return bits;
}

static void assert_chain_graphs(gsel_graph graph, gsel_reading reading, unsigned minimal, int count)
{
    gsel_chain_graphs graphs = gsel_chain_graphs_of(&graph, reading, &arena);
    uint8_t circles[16] = {0};
    assert_true(gsel_chain_graphs_complete(&graphs, circles));
    assert_int_equal(as_bits(circles, graph.p), minimal);
    assert_int_equal((int)gsel_chain_graphs_count(&graphs), count);
    memset(circles, 1, sizeof circles);
    do {
        assert_true(gsel_chain_graphs_admit(&graphs, circles, (int[2]){0}));
        count--;
    } while (gsel_chain_graphs_next(&graphs, circles));
    assert_int_equal(count, 0);
}

static bool admits(gsel_graph graph, gsel_reading reading, const uint8_t *circles)
{
    gsel_chain_graphs graphs = gsel_chain_graphs_of(&graph, reading, &arena);
    return gsel_chain_graphs_admit(&graphs, circles, (int[2]){0});
}

static void finds_the_published_chain_graphs(void **state)
{
    (void)state;
    assert_chain_graphs(figure_one(), GSEL_UNDIRECTED, 0xE, 2);
    assert_chain_graphs(figure_one(), GSEL_BIDIRECTED, 0xC, 8);
    /* Taking the busiest vertex first would need four circles. */
    assert_chain_graphs(parse(7, 2, "ab ac ad be cf dg|"), GSEL_BIDIRECTED, 0x38, 35);

    gsel_graph example = parse(3, 2, "bc|ab bc");
    for (gsel_reading reading = GSEL_UNDIRECTED; reading <= GSEL_BIDIRECTED; reading++) {
        assert_false(admits(example, reading, (uint8_t[]){0, 0, 1}));
        assert_int_equal(admits(example, reading, (uint8_t[]){0, 1, 1}),
                         reading == GSEL_BIDIRECTED);
        assert_true(admits(example, reading, (uint8_t[]){1, 1, 1}));
    }
}

static void covers_agree_with_brute_force(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(2);
    for (int trial = 0; trial < 300; trial++) {
        int p = 2 + trial % 10, count = 0;
        gsel_graph graph = random_graph(p, 2, &rng);
        unsigned best = ~0u;
        for (unsigned set = 0; set < 1u << p; set++) {
            bool covers = true;
            for (int a = 0; a < p; a++)
                for (int b = 0; b < a; b++)
                    covers &=
                        (set >> (p - 1 - a) | set >> (p - 1 - b)) & 1 ||
                        *gsel_graph_edge(&graph, 0, a, b) == *gsel_graph_edge(&graph, 1, a, b);
            count += covers;
            if (covers && __builtin_popcount(set) <= __builtin_popcount(best))
                best = set;
        }
        assert_chain_graphs(graph, GSEL_BIDIRECTED, best, count);
    }
}

static void a_hard_cover_is_valid_and_unproven(void **state)
{
    (void)state;
    enum { P = 600 };
    gsel_rng rng = test_rng(3);
    gsel_graph graph = gsel_graph_new(P, 2, &arena);
    for (size_t pair = 0; pair < gsel_pairs(P); pair++)
        graph.edges[pair] = gsel_rng_uniform(&rng) < 0.02;
    gsel_chain_graphs graphs = gsel_chain_graphs_of(&graph, GSEL_BIDIRECTED, &arena);
    uint8_t circles[P] = {0};
    assert_false(gsel_chain_graphs_complete(&graphs, circles));
    assert_true(gsel_chain_graphs_admit(&graphs, circles, (int[2]){0}));
}

static void binary_parameters_go_both_ways(void **state)
{
    (void)state;
    const double cells[8] = {.2, .1, .15, .05, .05, .1, .15, .2};
    const size_t responses[3] = {0, 7, 6};
    const double wanted[3][8] = {{-1.6094, -.6931, -.2877, -.4055, -1.3863, 1.3863, 1.3863, 0},
                                 {0, -.7985, -.5978, .0101, -.6931, .2877, .2412, -.0588},
                                 {-.5978, -.2007, -.6061, .0183, -1.0116, .6061, .3185, -.1361}};
    for (int kind = 0; kind < 3; kind++) {
        double table[8];
        memcpy(table, cells, sizeof table);
        assert_ok(gsel_table_to_parameters(table, 3, responses[kind], &err));
        for (int cell = 0; cell < 8; cell++)
            assert_near(table[cell], wanted[kind][cell], 5e-5);
        assert_ok(gsel_table_from_parameters(table, 3, responses[kind], &err));
        for (int cell = 0; cell < 8; cell++)
            assert_near(table[cell], cells[cell], 1e-14);
    }
    gsel_error err;
    assert_true(gsel_table_from_parameters((double[]){0, -.1, -.1, -3}, 2, 3, &err));
    assert_non_null(strstr(err.message, "cell 0,0"));
    assert_true(gsel_table_from_parameters((double[]){0, 0, 0, 0}, 2, 0, &err));
    assert_non_null(strstr(err.message, "sum to 4"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_each_statement_once),
        cmocka_unit_test(answers_the_published_queries),
        cmocka_unit_test(separation_agrees_with_brute_force),
        cmocka_unit_test(finds_the_published_chain_graphs),
        cmocka_unit_test(covers_agree_with_brute_force),
        cmocka_unit_test(a_hard_cover_is_valid_and_unproven),
        cmocka_unit_test(binary_parameters_go_both_ways),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    gsel_arena_free(&arena);
    return failures;
}
