#include "categorical/pieces.h"

static gsel_variable_set neighbours_of(const gsel_pieces *graph, gsel_variable_set variables)
{
    gsel_variable_set all = 0;
    for (; variables; variables &= variables - 1)
        all |= graph->neighbours[gsel_set_first(variables)];
    return all;
}

gsel_variable_set gsel_pieces_component(const gsel_pieces *graph, gsel_variable_set within,
                                        int variable)
{
    gsel_variable_set reached = 0;
    for (gsel_variable_set fresh = gsel_set_of(variable); fresh;) {
        reached |= fresh;
        fresh = neighbours_of(graph, fresh) & within & ~reached;
    }
    return reached;
}

bool gsel_pieces_is_complete(const gsel_pieces *graph, gsel_variable_set variables)
{
    while (variables) {
        int v = gsel_set_first(variables);
        variables &= variables - 1;
        if (variables & ~graph->neighbours[v])
            return false;
    }
    return true;
}

/* MCS-M (Berry, Blair, Heggernes and Peyton 2004). It orders the variables, and gives each its
 * earlier neighbours in a minimal triangulation of the graph. */
static void triangulate(const gsel_pieces *graph, int *order, gsel_variable_set *earlier)
{
    int p = graph->p, weights[GSEL_MAX_CATEGORICAL_VARIABLES] = {0};
    gsel_variable_set left = gsel_set_of_all(p);
    for (int place = 0; place < p; place++) {
        int next = gsel_set_first(left);
        for (int v = 0; v < p; v++)
            if (left & gsel_set_of(v) && weights[v] > weights[next])
                next = v;
        order[place] = next;
        left &= ~gsel_set_of(next);

        /* A variable is joined to it if some path between them passes only lighter variables. */
        gsel_variable_set lighter = 0;
        for (int weight = 0; weight <= weights[next]; weight++) {
            gsel_variable_set reached =
                neighbours_of(graph, gsel_pieces_component(graph, lighter, next));
            for (int v = 0; v < p; v++)
                if (left & gsel_set_of(v) && weights[v] == weight) {
                    lighter |= gsel_set_of(v);
                    earlier[v] |= reached & gsel_set_of(v) ? gsel_set_of(next) : 0;
                }
        }
        for (int v = 0; v < p; v++)
            weights[v] = __builtin_popcountll(earlier[v]);
    }
}

static void put_first(gsel_pieces *graph, gsel_variable_set own, gsel_variable_set separator)
{
    for (int i = graph->count++; i > 0; i--)
        graph->pieces[i] = graph->pieces[i - 1];
    graph->pieces[0] = (gsel_piece){.own = own, .separator = separator};
}

/* Tarjan (1985): every separator that is complete is some variable's earlier neighbours. A
 * bi-directed graph can be cut only where the separator is empty. */
static void cut(gsel_pieces *graph)
{
    int order[GSEL_MAX_CATEGORICAL_VARIABLES] = {0};
    gsel_variable_set earlier[GSEL_MAX_CATEGORICAL_VARIABLES] = {0};
    triangulate(graph, order, earlier);
    gsel_variable_set left = gsel_set_of_all(graph->p);
    for (int place = graph->p - 1; place >= 0; place--) {
        gsel_variable_set separator = earlier[order[place]];
        if (graph->reading == GSEL_BIDIRECTED ? separator != 0
                                              : !gsel_pieces_is_complete(graph, separator))
            continue;
        gsel_variable_set own = gsel_pieces_component(graph, left & ~separator, order[place]);
        left &= ~own;
        /* If the last piece has all of this one, it only grows. */
        if (graph->count > 0 && graph->pieces[0].separator == (own | separator)) {
            graph->pieces[0].own |= own;
            graph->pieces[0].separator = separator;
        } else {
            put_first(graph, own, separator);
        }
    }
}

void gsel_pieces_find(gsel_pieces *found, const gsel_graph *graph, int group, gsel_reading reading,
                      const int *levels)
{
    *found = (gsel_pieces){.p = graph->p, .levels = levels, .reading = reading};
    for (int a = 0; a < graph->p; a++)
        for (int b = 0; b < graph->p; b++)
            if (a != b && *gsel_graph_edge(graph, group, a, b))
                found->neighbours[a] |= gsel_set_of(b);
    cut(found);
}
