#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "dataset/graph_file.h"
#include "support/check.h"
#include "support/text_file.h"

static const char *vertices[] = {"a", "=b", "c,\"d\"", "e\nf", "-1"};
static const char *groups[] = {"x", "@y", "z"};
static const gsel_graph order = {.p = 5, .q = 3, .names = vertices, .group_names = groups};

static gsel_status read_in_order(const char *text, gsel_graph_table *file, gsel_arena *arena,
                                 gsel_error *err)
{
    if (gsel_graph_file_read(test_text_file(text), NULL, file, arena, err) != GSEL_OK)
        return err->code;
    return gsel_graph_file_align(file, &order, "the data", arena, err);
}

static void test_random_graphs_read_back_whole(void **state)
{
    (void)state;
    gsel_rng rng = test_rng(1);
    for (int trial = 0; trial < 50; trial++) {
        uint8_t edges[30];
        double weights[30];
        for (int slot = 0; slot < 30; slot++) {
            edges[slot] = gsel_rng_uniform(&rng) < trial / 100.0;
            weights[slot] = edges[slot] ? gsel_rng_uniform(&rng) - 0.5 : 0;
        }
        gsel_graph graph = order;
        graph.edges = edges;
        char *text;
        size_t size;
        FILE *out = open_memstream(&text, &size);
        gsel_graph_file_write(out, &graph, weights);
        fclose(out);

        gsel_arena arena = {0};
        gsel_graph_table file;
        assert_ok(gsel_graph_file_read(test_text_file(text), NULL, &file, &arena, &err));
        assert_int_equal(file.graph.p, order.p);
        assert_int_equal(file.graph.q, order.q);
        assert_ok(gsel_graph_file_align(&file, &order, "the data", &arena, &err));
        assert_memory_equal(file.graph.edges, edges, sizeof edges);
        if (memchr(edges, 1, sizeof edges))
            assert_memory_equal(file.numbers[GSEL_GRAPH_WEIGHT], weights, sizeof weights);
        gsel_arena_free(&arena);
        free(text);
    }
}

static void test_every_form_gives_one_graph(void **state)
{
    (void)state;
    const char *forms[] = {
        "group,from,to\nz,a,=b\n",
        "A graph\n\nTo;From;Group;Note\r\na;=b;z;first\r\n=b;a;z;again\r\n",
        ",group,from,to\n1,z,a,=b\n2,x,,\n3,,-1,\n",
        "group,from,to,probability,selected\nz,a,=b,0.2,1\nx,a,=b,0.9,0\n",
        "group,from,to,probability,selected\nz,a,=b,,TRUE\nx,a,=b,,FALSE\n",
        "group;from;to;probability\nz;a;=b;0,9\nx;a;=b;0,5\n",
        "group,from,to,weight\nz,a,=b,-2\nx,a,=b,0\n",
    };
    const uint8_t expected[30] = {[20] = 1};
    for (size_t i = 0; i < GSEL_COUNT(forms); i++) {
        gsel_arena arena = {0};
        gsel_graph_table file;
        assert_ok(read_in_order(forms[i], &file, &arena, &err));
        assert_memory_equal(file.graph.edges, expected, sizeof expected);
        gsel_arena_free(&arena);
    }
}

static void test_a_file_without_groups_serves_every_group(void **state)
{
    (void)state;
    gsel_arena arena = {0};
    gsel_graph_table file;
    assert_ok(read_in_order("from,to\n-1,a\n", &file, &arena, &err));
    const uint8_t expected[30] = {[3] = 1, [13] = 1, [23] = 1};
    assert_memory_equal(file.graph.edges, expected, sizeof expected);
    gsel_arena_free(&arena);
}

static void test_a_group_or_vertex_may_be_called_total(void **state)
{
    (void)state;
    const char *forms[] = {"group,from,to\nTotal,,\nx,a,b\n", "group,from,to\nTotal,a,b\n",
                           "from,to\na,b\ntotal,c\n", "from,to\na,total\ntotal,\n",
                           "group,from,to\nx,a,b\nx,total,\n"};
    for (size_t i = 0; i < GSEL_COUNT(forms); i++) {
        gsel_arena arena = {0};
        gsel_graph_table file;
        assert_ok(gsel_graph_file_read(test_text_file(forms[i]), NULL, &file, &arena, &err));
        gsel_arena_free(&arena);
    }
}

static void test_faults_are_named(void **state)
{
    (void)state;
    const char *faults[][2] = {
        {"group,source,to\nx,a,-1\n", "no column 'from'"},
        {"group,from,to\nx,a,-1\nx,a\nz,a,-1\n", "line 3 has 2 fields"},
        {"group,from,to\nx,a,a\n", "line 2|joined to itself"},
        {"group,from,to\nx,a,-1\n,a,=b\n", "line 3|no group"},
        {"group,from,to\nx,A,-1\n", "vertex 'A' is not in the data|'a'"},
        {"group,from,to\nzz,a,-1\n", "group 'zz'|'z'"},
        {"from,to,selected\na,-1,2\n", "line 2|0 or 1"},
        {"from,to,probability\na,-1,1.5\n", "line 2|from 0 to 1"},
        {"from,to,probability\na,-1,0.5\na,=b,\n", "line 3 has no probability"},
        {"from,to,selected\na,-1,1\n-1,a,0\n", "line 3|again"},
        {"group,from,to\nx,a,-1\nTotal,,\n", "line 3|totals"},
        {"group,from,to,weight\nx,a,-1,2\nGrand total,,,2\n,,,\n", "line 3|totals"},
        {"from,to,group\na,-1,x\nTOTAL,7,\n", "line 3|totals"},
        {"from;to\na;-1\nSum;\n", "line 3|totals"},
    };
    for (size_t i = 0; i < GSEL_COUNT(faults); i++) {
        gsel_arena arena = {0};
        gsel_graph_table file;
        gsel_error err = {0};
        assert_int_equal(read_in_order(faults[i][0], &file, &arena, &err), GSEL_BAD_INPUT);
        assert_mentions(err.message, faults[i][1]);
        gsel_arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_graphs_read_back_whole),
        cmocka_unit_test(test_every_form_gives_one_graph),
        cmocka_unit_test(test_a_file_without_groups_serves_every_group),
        cmocka_unit_test(test_a_group_or_vertex_may_be_called_total),
        cmocka_unit_test(test_faults_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
