/* From a graph and its weights to rows. */
#include <string.h>

#include "simulate/families.h"
#include "simulate/ising_model.h"

static void add_neighbour(gsel_ising_model *model, int vertex, int neighbour, double weight)
{
    size_t at = --model->first[vertex];
    model->neighbours[at] = neighbour;
    model->weights[at] = weight;
}

void gsel_ising_list_neighbours(const gsel_graph *graph, const double *weights, int group,
                                gsel_ising_model *model, gsel_arena *arena)
{
    int p = model->p;
    size_t count = gsel_graph_list(graph, group, NULL);
    gsel_edge *edges = GSEL_NEW(arena, gsel_edge, count);
    model->first = GSEL_NEW(arena, size_t, p + 1);
    model->neighbours = GSEL_NEW(arena, int, 2 * count);
    model->weights = GSEL_NEW(arena, double, 2 * count);
    if (arena->failed)
        return;
    gsel_graph_list(graph, group, edges);
    for (size_t i = 0; i < count; i++) {
        model->first[edges[i].a]++;
        model->first[edges[i].b]++;
    }
    for (int vertex = 0; vertex < p; vertex++)
        model->first[vertex + 1] += model->first[vertex];
    for (size_t i = 0; i < count; i++) {
        gsel_edge edge = edges[i];
        double weight = weights[group * gsel_pairs(p) + gsel_pair_index(p, edge.a, edge.b)];
        add_neighbour(model, edge.a, edge.b, weight);
        add_neighbour(model, edge.b, edge.a, weight);
    }
}

void gsel_ising_draw_joint(const gsel_ising_model *model, int thinning, gsel_ising_rows rows,
                           gsel_arena *arena)
{
    bool *left = GSEL_NEW(arena, bool, model->p);
    if (arena->failed)
        return;
    gsel_ising_draw_exact(model, rows, left, arena);
    if (memchr(left, true, model->p))
        gsel_ising_draw_gibbs(model, left, thinning, rows, arena);
}
