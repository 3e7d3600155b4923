/* True graphs: the named families, and graphs for several groups that share chosen edges. */
#ifndef GSEL_SIMULATE_FAMILIES_H
#define GSEL_SIMULATE_FAMILIES_H

#include "base/rng.h"
#include "graph/graph.h"

#define GSEL_FAMILY_NAMES "empty, path, grid, hub, random, scale-free"

/* A name's position, which is a GSEL_GRAPH key's number. */
typedef enum gsel_family_kind {
    GSEL_FAMILY_GIVEN = -1,
    GSEL_FAMILY_EMPTY,
    GSEL_FAMILY_PATH,
    GSEL_FAMILY_GRID,       /* as square as it can be; the last row may be short */
    GSEL_FAMILY_HUB,        /* separate stars of nearly equal size */
    GSEL_FAMILY_RANDOM,     /* uniform among graphs with so many edges */
    GSEL_FAMILY_SCALE_FREE, /* a tree grown by preferential attachment */
} gsel_family_kind;

typedef struct gsel_edge {
    int a, b;
} gsel_edge;

typedef struct gsel_family {
    gsel_family_kind kind;
    int p;
    int hubs;                /* of GSEL_FAMILY_HUB */
    const size_t *sizes;     /* of GSEL_FAMILY_RANDOM: the edges in each group */
    const gsel_graph *given; /* of GSEL_FAMILY_GIVEN: group 0, on at most p vertices */
} gsel_family;

/* Refuses a graph file that cannot be the truth of p variables in q groups; `file` may be NULL. */
gsel_status gsel_family_check_file(const gsel_graph *file, int p, int q, gsel_error *err);

/* The number of edges in a group's graph. */
size_t gsel_family_size(const gsel_family *family, int group);

/* Writes the gsel_family_size(family, 0) edges of one graph. */
void gsel_family_draw(const gsel_family *family, gsel_rng *rng, gsel_edge *edges);

/* Writes the edges of one group, if `edges` is not NULL, and returns their number. */
size_t gsel_graph_list(const gsel_graph *graph, int group, gsel_edge *edges);

/* `leaders` is scratch space for p ints. */
bool gsel_edges_are_forest(const gsel_edge *edges, size_t count, int p, int *leaders);

/* Fills an empty graph, whose group 0 comes straight from the family. Group x repeats group
 * same_as[x] if that is below x. The share `overlap` of the smallest graph's edges is common to all
 * groups; the other edges are shared as little as a short search can make them.
 *
 * With no common edges each graph is a renumbered copy of the first. Edges that clash, or that
 * `overlap` leaves open, go to random pairs; a forest then stays a forest, and a path a path. */
gsel_status gsel_family_draw_groups(const gsel_family *family, const int *same_as, double overlap,
                                    gsel_rng *rng, gsel_graph *graph, gsel_error *err);

#endif
