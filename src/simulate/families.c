#include "simulate/families.h"

#include <math.h>
#include <string.h>

#include "fit/data.h"
#include "graph/components.h"

size_t gsel_graph_list(const gsel_graph *graph, int group, gsel_edge *edges)
{
    size_t count = 0;
    for (int a = 0; a + 1 < graph->p; a++) {
        const uint8_t *row = gsel_graph_edge(graph, group, a, a + 1);
        const uint8_t *end = row + (graph->p - a - 1);
        for (const uint8_t *at = row; (at = memchr(at, 1, end - at)); at++, count++)
            if (edges)
                edges[count] = (gsel_edge){a, a + 1 + (int)(at - row)};
    }
    return count;
}

bool gsel_edges_are_forest(const gsel_edge *edges, size_t count, int p, int *leaders)
{
    gsel_components_reset(leaders, p);
    for (size_t i = 0; i < count; i++)
        if (!gsel_components_join(leaders, edges[i].a, edges[i].b))
            return false;
    return true;
}

static int grid_columns(int p)
{
    return (int)ceil(sqrt(p));
}

size_t gsel_family_size(const gsel_family *family, int group)
{
    int p = family->p, columns = grid_columns(p), rows = (p + columns - 1) / columns;
    switch (family->kind) {
    case GSEL_FAMILY_GIVEN:
        return gsel_graph_list(family->given, 0, NULL);
    case GSEL_FAMILY_EMPTY:
        return 0;
    case GSEL_FAMILY_GRID:
        return 2 * p - rows - columns;
    case GSEL_FAMILY_HUB:
        return p - family->hubs;
    case GSEL_FAMILY_RANDOM:
        return family->sizes[group];
    default:
        return p - 1;
    }
}

static void draw_grid(int p, gsel_edge *edges)
{
    for (int vertex = 1, columns = grid_columns(p); vertex < p; vertex++) {
        if (vertex % columns > 0)
            *edges++ = (gsel_edge){vertex - 1, vertex};
        if (vertex >= columns)
            *edges++ = (gsel_edge){vertex - columns, vertex};
    }
}

static void draw_hubs(int p, int hubs, gsel_edge *edges)
{
    for (int star = 0; star < hubs; star++)
        for (int hub = star * p / hubs, leaf = hub + 1; leaf < (star + 1) * p / hubs; leaf++)
            *edges++ = (gsel_edge){hub, leaf};
}

static void draw_random(int p, size_t wanted, gsel_rng *rng, gsel_edge *edges)
{
    size_t left = gsel_pairs(p);
    for (int a = 0; a < p; a++)
        for (int b = a + 1; b < p; b++)
            if (gsel_rng_below(rng, left--) < wanted)
                edges[--wanted] = (gsel_edge){a, b};
}

/* An end of a random edge is a vertex drawn in proportion to its degree. */
static void draw_scale_free(int p, gsel_rng *rng, gsel_edge *edges)
{
    edges[0] = (gsel_edge){0, 1};
    for (int vertex = 2; vertex < p; vertex++) {
        size_t end = gsel_rng_below(rng, 2 * (size_t)(vertex - 1));
        edges[vertex - 1] = (gsel_edge){end % 2 ? edges[end / 2].a : edges[end / 2].b, vertex};
    }
}

void gsel_family_draw(const gsel_family *family, gsel_rng *rng, gsel_edge *edges)
{
    switch (family->kind) {
    case GSEL_FAMILY_GIVEN:
        gsel_graph_list(family->given, 0, edges);
        break;
    case GSEL_FAMILY_EMPTY:
        break;
    case GSEL_FAMILY_PATH:
        for (int vertex = 1; vertex < family->p; vertex++)
            edges[vertex - 1] = (gsel_edge){vertex - 1, vertex};
        break;
    case GSEL_FAMILY_GRID:
        draw_grid(family->p, edges);
        break;
    case GSEL_FAMILY_HUB:
        draw_hubs(family->p, family->hubs, edges);
        break;
    case GSEL_FAMILY_RANDOM:
        draw_random(family->p, family->sizes[0], rng, edges);
        break;
    case GSEL_FAMILY_SCALE_FREE:
        draw_scale_free(family->p, rng, edges);
        break;
    }
}

gsel_status gsel_family_check_file(const gsel_graph *file, int p, int q, gsel_error *err)
{
    if (file && (file->p < 2 || file->p > GSEL_MAX_VARIABLES || file->q > GSEL_MAX_GROUPS))
        return gsel_fail(err, GSEL_BAD_INPUT, "graph must name 2 to %d nodes and at most %d groups",
                         GSEL_MAX_VARIABLES, GSEL_MAX_GROUPS);
    if (file && p != file->p)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "nodes is %d, but the graph file names %d; a row with `from` alone names "
                         "a node that has no edges",
                         p, file->p);
    if (file && file->q > 1 && q != file->q)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "groups is %d, but the graph file has %d; leave the key out", q, file->q);
    return GSEL_OK;
}
