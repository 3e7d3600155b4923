#include "graph/markov.h"

#include <string.h>

#include "base/numeric.h"

typedef struct lister {
    const gsel_graph *graph;
    gsel_statement_visitor *visit;
    void *context;
    bool ended;
    int *part;            /* [q][p]: what each group states of the vertex or set in hand */
    int *parts;           /* [q]; below 2 where a group states nothing */
    uint64_t *neighbours; /* [q][p], for the connected sets */
} lister;

static void emit(lister *list, const int *part, int parts, uint64_t groups)
{
    list->ended |=
        !list->ended && !list->visit(list->context, &(gsel_statement){part, parts, groups});
}

/* Emits the groups' statements, equal ones together. */
static void emit_merged(lister *list)
{
    int p = list->graph->p, q = list->graph->q;
    for (int group = 0; group < q; group++) {
        if (list->parts[group] < 2)
            continue;
        const int *part = list->part + group * p;
        uint64_t groups = UINT64_C(1) << group;
        for (int later = group + 1; later < q; later++)
            if (list->parts[later] > 1 &&
                memcmp(part, list->part + later * p, p * sizeof *part) == 0) {
                groups |= UINT64_C(1) << later;
                list->parts[later] = 0;
            }
        emit(list, part, list->parts[group], groups);
    }
}

static void emit_pair(lister *list, int a, int b, uint64_t groups)
{
    if (!groups)
        return;
    list->part[a] = 1;
    list->part[b] = 2;
    emit(list, list->part, 2, groups);
    list->part[a] = list->part[b] = 0;
}

static void list_pairwise(lister *list)
{
    size_t pair = 0;
    for (int a = 0; a < list->graph->p; a++)
        for (int b = a + 1; b < list->graph->p; b++)
            emit_pair(list, a, b, gsel_profile_label(list->graph, pair++));
}

/* A vertex with one non-neighbour states what that one may state too, so such pairs come last.
 * `alone` is [q][p]: the only non-neighbour plus one, or 0. */
static void list_local(lister *list, int *alone)
{
    int p = list->graph->p, q = list->graph->q;
    for (int a = 0; a < p; a++) {
        for (int group = 0; group < q; group++) {
            int *part = list->part + group * p, strangers = 0, last = 0;
            for (int b = 0; b < p; b++) {
                part[b] = b == a ? 1 : 2 * !*gsel_graph_edge(list->graph, group, a, b);
                strangers += part[b] == 2;
                last = part[b] == 2 ? b : last;
            }
            list->parts[group] = strangers > 1 ? 2 : 0;
            alone[group * p + a] = strangers == 1 ? last + 1 : 0;
        }
        emit_merged(list);
    }
    memset(list->part, 0, p * sizeof *list->part);
    for (int a = 0; a < p; a++)
        for (int b = a + 1; b < p; b++) {
            uint64_t groups = 0;
            for (int group = 0; group < q; group++)
                if (alone[group * p + a] == b + 1 || alone[group * p + b] == a + 1)
                    groups |= UINT64_C(1) << group;
            emit_pair(list, a, b, groups);
        }
}

/* Numbers the components of the graph restricted to `set`, and returns how many there are. */
static int number_components(const uint64_t *neighbours, uint64_t set, int *part)
{
    int parts = 0;
    while (set) {
        parts++;
        for (uint64_t frontier = set & -set; frontier; frontier &= set) {
            int vertex = __builtin_ctzll(frontier);
            part[vertex] = parts;
            set &= ~(UINT64_C(1) << vertex);
            frontier |= neighbours[vertex];
        }
    }
    return parts;
}

/* Visits every set made of `set` and `more` vertices from `first` on. */
static void list_sets(lister *list, uint64_t set, int first, int more)
{
    int p = list->graph->p, q = list->graph->q;
    for (int vertex = first; more > 0 && vertex + more <= p && !list->ended; vertex++)
        list_sets(list, set | UINT64_C(1) << vertex, vertex + 1, more - 1);
    if (more > 0)
        return;
    memset(list->part, 0, q * p * sizeof *list->part);
    for (int group = 0; group < q; group++)
        list->parts[group] =
            number_components(list->neighbours + group * p, set, list->part + group * p);
    emit_merged(list);
}

gsel_status gsel_markov_check_sets(int p, int max_size, gsel_error *err)
{
    max_size = GSEL_MIN(max_size, p);
    if (p > GSEL_MAX_SET_VERTICES)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "connected sets are listed for up to %d vertices, and the graph has %d",
                         GSEL_MAX_SET_VERTICES, p);
    double sets = 0, of_size = p;
    for (int size = 2; size <= max_size; size++)
        sets += of_size *= (p - size + 1.0) / size;
    if (sets > GSEL_MAX_LISTED)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "there are %.3g sets of up to %d vertices, and the limit is %d; lower "
                         "--max-size",
                         sets, max_size, GSEL_MAX_LISTED);
    return GSEL_OK;
}

static void list_connected_sets(lister *list, int max_size)
{
    int p = list->graph->p;
    for (int group = 0; group < list->graph->q; group++)
        for (int a = 0; a < p; a++)
            for (int b = 0; b < p; b++)
                if (a != b && *gsel_graph_edge(list->graph, group, a, b))
                    list->neighbours[group * p + a] |= UINT64_C(1) << b;
    for (int size = 2; size <= max_size; size++)
        list_sets(list, 0, 0, size);
}

gsel_status gsel_markov_list(const gsel_graph *graph, gsel_markov_property property, int max_size,
                             gsel_statement_visitor *visit, void *context, gsel_error *err)
{
    gsel_arena arena = {0};
    size_t cells = (size_t)graph->q * graph->p;
    lister list = {.graph = graph,
                   .visit = visit,
                   .context = context,
                   .part = GSEL_NEW(&arena, int, cells),
                   .parts = GSEL_NEW(&arena, int, graph->q),
                   .neighbours = GSEL_NEW(&arena, uint64_t, cells)};
    int *alone = GSEL_NEW(&arena, int, cells);
    gsel_status status = gsel_arena_check(&arena, err);
    if (status == GSEL_OK && property == GSEL_PAIRWISE)
        list_pairwise(&list);
    else if (status == GSEL_OK && property == GSEL_LOCAL)
        list_local(&list, alone);
    else if (status == GSEL_OK)
        list_connected_sets(&list, max_size);
    gsel_arena_free(&arena);
    return status;
}
