/* Graphs for several groups that share chosen edges, and as few others as can be found. */
#include <string.h>

#include "base/numeric.h"
#include "graph/components.h"
#include "simulate/families.h"

/* Random tries for a renumbering or for one edge; and, for a search of all groups, the most fresh
 * starts and the edges that they may place in all. Paths get more starts, because they can be kept
 * apart whenever their edges fit, which stars and grids cannot. */
enum { TRIES = 32, STARTS = 20, PATH_STARTS = 2000, SEARCH_EDGES = 100000 };

typedef struct builder {
    const gsel_family *family;
    gsel_graph *graph;
    gsel_rng *rng;
    gsel_edge *first; /* group 0, with the common edges in front */
    size_t first_size, common;
    int degree_cap; /* for a forest; otherwise 0 */
    uint8_t *users; /* [pairs]: distinct graphs with this edge */

    /* The graph being built. `open` lists vertices, some of which may have reached the cap. */
    int group, open_count;
    size_t size, clashes;
    int *degrees, *leaders, *open, *numbering, *trial;
} builder;

static uint8_t *users_of(const builder *work, gsel_edge edge)
{
    return &work->users[gsel_pair_index(work->graph->p, edge.a, edge.b)];
}

static void begin_group(builder *work, int group)
{
    int p = work->graph->p;
    work->group = group;
    work->size = 0;
    work->open_count = p;
    memset(work->degrees, 0, p * sizeof *work->degrees);
    gsel_components_reset(work->leaders, p);
    for (int vertex = 0; vertex < p; vertex++)
        work->open[vertex] = work->trial[vertex] = vertex;
}

static void add_edge(builder *work, gsel_edge edge)
{
    *gsel_graph_edge(work->graph, work->group, edge.a, edge.b) = 1;
    ++*users_of(work, edge);
    work->degrees[edge.a]++;
    work->degrees[edge.b]++;
    gsel_components_join(work->leaders, edge.a, edge.b);
    work->size++;
}

static gsel_edge renumbered(gsel_edge edge, const int *numbering)
{
    return (gsel_edge){numbering[edge.a], numbering[edge.b]};
}

static void add_renumbered_copy(builder *work)
{
    size_t fewest = SIZE_MAX;
    for (int attempt = 0; attempt < TRIES && fewest > 0; attempt++) {
        gsel_rng_shuffle(work->rng, work->trial, work->graph->p);
        size_t clashes = 0;
        for (size_t i = 0; i < work->first_size; i++)
            clashes += *users_of(work, renumbered(work->first[i], work->trial)) > 0;
        if (clashes < fewest) {
            fewest = clashes;
            memcpy(work->numbering, work->trial, work->graph->p * sizeof *work->trial);
        }
    }
    for (size_t i = 0; i < work->first_size; i++) {
        gsel_edge edge = renumbered(work->first[i], work->numbering);
        if (*users_of(work, edge) == 0)
            add_edge(work, edge);
    }
}

static int draw_open_vertex(builder *work)
{
    for (;;) {
        int *vertex = &work->open[gsel_rng_below(work->rng, work->open_count)];
        if (!work->degree_cap || work->degrees[*vertex] < work->degree_cap)
            return *vertex;
        *vertex = work->open[--work->open_count];
    }
}

/* One always exists: an unfinished forest has two trees, each with a leaf under the cap. */
static gsel_edge draw_allowed_edge(builder *work)
{
    for (;;) {
        int a = draw_open_vertex(work), b = draw_open_vertex(work);
        if (work->degree_cap
                ? gsel_components_find(work->leaders, a) != gsel_components_find(work->leaders, b)
                : a != b && !*gsel_graph_edge(work->graph, work->group, a, b))
            return (gsel_edge){a, b};
    }
}

static void add_least_used_edge(builder *work)
{
    gsel_edge best = draw_allowed_edge(work);
    for (int attempt = 1; attempt<TRIES && * users_of(work, best)> 0; attempt++) {
        gsel_edge edge = draw_allowed_edge(work);
        if (*users_of(work, edge) < *users_of(work, best))
            best = edge;
    }
    work->clashes += *users_of(work, best);
    add_edge(work, best);
}

static void build_group(builder *work, int group)
{
    begin_group(work, group);
    for (size_t i = 0; i < (group == 0 ? work->first_size : work->common); i++)
        add_edge(work, work->first[i]);
    if (work->size == 0 && work->family->kind != GSEL_FAMILY_RANDOM)
        add_renumbered_copy(work);
    for (size_t size = gsel_family_size(work->family, group); work->size < size;)
        add_least_used_edge(work);
}

/* Returns how many times an edge was shared against the plan. */
static size_t build_all(builder *work, const int *same_as)
{
    gsel_graph *graph = work->graph;
    size_t pairs = gsel_pairs(graph->p);
    work->clashes = 0;
    for (int group = 0; group < graph->q; group++) {
        if (same_as[group] < group)
            memcpy(graph->edges + group * pairs, graph->edges + same_as[group] * pairs, pairs);
        else
            build_group(work, group);
    }
    return work->clashes;
}

static void clear(builder *work)
{
    size_t pairs = gsel_pairs(work->graph->p);
    memset(work->graph->edges, 0, work->graph->q * pairs);
    memset(work->users, 0, pairs);
}

/* Starts afresh until nothing clashes; failing that, replays the best start. */
static void search(builder *work, const int *same_as)
{
    size_t placed = 0, fewest = SIZE_MAX;
    for (int group = 0; group < work->graph->q; group++)
        if (same_as[group] == group)
            placed += gsel_family_size(work->family, group) - (group > 0 ? work->common : 0);
    if (placed == 0)
        return;
    if (placed > gsel_pairs(work->graph->p)) { /* clashes are certain */
        build_all(work, same_as);
        return;
    }
    gsel_rng best = *work->rng;
    size_t starts = work->family->kind == GSEL_FAMILY_PATH ? PATH_STARTS : STARTS;
    for (size_t start = 0; start <= GSEL_MIN(starts, SEARCH_EDGES / placed); start++) {
        gsel_rng before = *work->rng;
        size_t clashes = build_all(work, same_as);
        if (clashes == 0)
            return;
        if (clashes < fewest) {
            fewest = clashes;
            best = before;
        }
        clear(work);
    }
    *work->rng = best;
    build_all(work, same_as);
}

static void draw_first(builder *work, double overlap)
{
    const gsel_family *family = work->family;
    gsel_family_draw(family, work->rng, work->first);
    size_t smallest = work->first_size;
    for (int group = 1; group < work->graph->q; group++)
        smallest = GSEL_MIN(smallest, gsel_family_size(family, group));
    work->common = (size_t)round(overlap * smallest);
    for (size_t i = 0; i < work->common; i++) {
        gsel_edge *other = &work->first[i + gsel_rng_below(work->rng, work->first_size - i)];
        gsel_edge edge = *other;
        *other = work->first[i];
        work->first[i] = edge;
    }

    if (family->kind == GSEL_FAMILY_RANDOM ||
        !gsel_edges_are_forest(work->first, work->first_size, family->p, work->leaders))
        return;
    work->degree_cap = 2;
    for (size_t i = 0; i < work->first_size; i++) {
        int a = ++work->degrees[work->first[i].a], b = ++work->degrees[work->first[i].b];
        work->degree_cap = GSEL_MAX(work->degree_cap, GSEL_MAX(a, b));
    }
}

gsel_status gsel_family_draw_groups(const gsel_family *family, const int *same_as, double overlap,
                                    gsel_rng *rng, gsel_graph *graph, gsel_error *err)
{
    gsel_arena arena = {0};
    size_t first_size = gsel_family_size(family, 0);
    builder work = {.family = family,
                    .graph = graph,
                    .rng = rng,
                    .first = GSEL_NEW(&arena, gsel_edge, first_size),
                    .first_size = first_size,
                    .users = GSEL_NEW(&arena, uint8_t, gsel_pairs(graph->p)),
                    .degrees = GSEL_NEW(&arena, int, graph->p),
                    .leaders = GSEL_NEW(&arena, int, graph->p),
                    .open = GSEL_NEW(&arena, int, graph->p),
                    .numbering = GSEL_NEW(&arena, int, graph->p),
                    .trial = GSEL_NEW(&arena, int, graph->p)};
    gsel_status status = gsel_arena_check(&arena, err);
    if (status == GSEL_OK) {
        draw_first(&work, overlap);
        search(&work, same_as);
    }
    gsel_arena_free(&arena);
    return status;
}
