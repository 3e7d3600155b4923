/* Chordal graphs and DAGs against brute force, along random walks. */
#include "graph/chordal.h"
#include "graph/dag.h"
#include "support/check.h"

/* The walk uses a few nodes scattered over several words. */
enum { USED = 9, SPACING = 17, NODES = USED * SPACING };

typedef struct matrix {
    bool at[USED][USED];
} matrix;

static bool is_simplicial(const matrix *m, const bool *gone, int v)
{
    for (int a = 0; a < USED; a++)
        for (int b = 0; b < a; b++)
            if (!gone[a] && !gone[b] && m->at[v][a] && m->at[v][b] && !m->at[a][b])
                return false;
    return true;
}

static bool is_chordal(const matrix *m)
{
    bool gone[USED] = {0};
    for (int round = 0; round < USED; round++) {
        int v = 0;
        while (v < USED && (gone[v] || !is_simplicial(m, gone, v)))
            v++;
        if (v == USED)
            return false;
        gone[v] = true;
    }
    return true;
}

static matrix closure(matrix m)
{
    for (int via = 0; via < USED; via++)
        for (int a = 0; a < USED; a++)
            for (int b = 0; b < USED; b++)
                m.at[a][b] |= m.at[a][via] && m.at[via][b];
    return m;
}

static bool is_acyclic(const matrix *m)
{
    matrix paths = closure(*m);
    for (int v = 0; v < USED; v++)
        if (paths.at[v][v])
            return false;
    return true;
}

static matrix read_sets(const gsel_adjacency *sets)
{
    matrix m;
    for (int a = 0; a < USED; a++)
        for (int b = 0; b < USED; b++)
            m.at[a][b] = gsel_adjacency_has(sets, a * SPACING, b * SPACING);
    return m;
}

static gsel_layout roomy_layout(gsel_arena *arena)
{
    return (gsel_layout){.base = GSEL_NEW(arena, char, 1 << 16)};
}

static void check_directed(gsel_chordal *graph, const matrix *edges, gsel_adjacency *parents)
{
    gsel_chordal_direct(graph, parents);
    matrix arrows = read_sets(parents), paths = closure(*edges);
    assert_true(is_acyclic(&arrows));
    for (int v = 0; v < USED; v++)
        for (int a = 0; a < USED; a++) {
            assert_int_equal(arrows.at[v][a] + arrows.at[a][v], edges->at[v][a]);
            assert_int_equal(graph->component[v * SPACING] == graph->component[a * SPACING],
                             v == a || paths.at[v][a]);
            for (int b = 0; b < a; b++)
                assert_true(!arrows.at[v][a] || !arrows.at[v][b] || edges->at[a][b]);
        }
}

static void chordal_moves_match_brute_force(void **state)
{
    (void)state;
    gsel_arena arena = {0};
    gsel_layout layout = roomy_layout(&arena);
    gsel_chordal graph = gsel_chordal_place(NODES, &layout);
    gsel_adjacency parents = gsel_adjacency_place(NODES, &layout);
    gsel_chordal_label(&graph);
    gsel_rng rng = test_rng(1);
    matrix edges = {0};
    int refused[2] = {0};
    for (int step = 0; step < 40000; step++) {
        int u = (int)gsel_rng_below(&rng, USED),
            v = (u + 1 + (int)gsel_rng_below(&rng, USED - 1)) % USED;
        matrix flipped = edges;
        flipped.at[u][v] = flipped.at[v][u] = !edges.at[u][v];
        bool allowed = (edges.at[u][v] ? gsel_chordal_can_remove : gsel_chordal_can_add)(
            &graph.neighbours, u * SPACING, v * SPACING);
        assert_int_equal(allowed, is_chordal(&flipped));
        refused[edges.at[u][v]] += !allowed;
        double wanted_density = 0.5 + 0.45 * sin(step / 500.0);
        if (!allowed || (gsel_rng_uniform(&rng) < wanted_density) == edges.at[u][v])
            continue;
        gsel_chordal_flip(&graph, u * SPACING, v * SPACING);
        edges = flipped;
        check_directed(&graph, &edges, &parents);
    }
    assert_true(refused[0] > 1000 && refused[1] > 1000);
    gsel_arena_free(&arena);
}

static bool same_colliders(const matrix *one, const matrix *other)
{
    for (int v = 0; v < USED; v++)
        for (int a = 0; a < USED; a++)
            for (int b = 0; b < a; b++)
                if (!one->at[a][b] && !one->at[b][a] &&
                    (one->at[v][a] && one->at[v][b]) != (other->at[v][a] && other->at[v][b]))
                    return false;
    return true;
}

/* Tries every way to direct the skeleton, and keeps the arrows that all equivalent graphs have. */
static matrix compelled_by_enumeration(const matrix *parents, int arrows)
{
    matrix kept = *parents;
    for (int reversed = 0; reversed < 1 << arrows; reversed++) {
        matrix other = {0};
        for (int cell = 0, arrow = 0; cell < USED * USED; cell++) {
            int v = cell / USED, a = cell % USED;
            if (parents->at[v][a])
                *(reversed >> arrow++ & 1 ? &other.at[a][v] : &other.at[v][a]) = true;
        }
        if (!same_colliders(parents, &other) || !is_acyclic(&other))
            continue;
        for (int cell = 0; cell < USED * USED; cell++)
            kept.at[cell / USED][cell % USED] &= other.at[cell / USED][cell % USED];
    }
    return kept;
}

static void compelled_arrows_match_enumeration(void **state)
{
    (void)state;
    gsel_arena arena = {0};
    gsel_layout layout = roomy_layout(&arena);
    gsel_dag dag = gsel_dag_place(NODES, &layout);
    gsel_adjacency compelled = gsel_adjacency_place(NODES, &layout);
    gsel_rng rng = test_rng(2);
    uint64_t descendants[(NODES + 63) / 64];
    for (int step = 0, arrows = 0; step < 3000; step++) {
        int from = (int)gsel_rng_below(&rng, 6), to = (int)gsel_rng_below(&rng, 6);
        matrix parents = read_sets(&dag.parents), ancestors = closure(parents);
        gsel_adjacency_closure(&dag.children, to * SPACING, descendants);
        bool cycles = from == to || gsel_bitset_has(descendants, from * SPACING);
        assert_int_equal(cycles, from == to || ancestors.at[from][to]);
        if (cycles || (!parents.at[to][from] && arrows == 8))
            continue;
        arrows += parents.at[to][from] ? -1 : 1;
        gsel_adjacency_toggle(&dag.parents, to * SPACING, from * SPACING);
        gsel_dag_find_children(&dag);
        gsel_dag_compelled(&dag, &compelled);
        parents = read_sets(&dag.parents);
        matrix found = read_sets(&compelled), expected = compelled_by_enumeration(&parents, arrows);
        assert_memory_equal(&found, &expected, sizeof found);
    }
    gsel_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chordal_moves_match_brute_force),
        cmocka_unit_test(compelled_arrows_match_enumeration),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
