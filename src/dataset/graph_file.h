/* Graphs as CSV, with the columns group,from,to and one edge in each row.
 *
 * A row with `from` alone names a vertex, and one with `group` alone names a group, so vertices and
 * groups need have no edges. Both are numbered in order of first appearance. A file with no `group`
 * column holds one graph. An `edges` table is a graph file too: where there is a column `selected`,
 * only its rows with 1 are edges. Failing that, edges have a `probability` over one half, or a
 * `weight` other than 0. A `score` ranks pairs, and selects none. */
#ifndef GSEL_DATASET_GRAPH_FILE_H
#define GSEL_DATASET_GRAPH_FILE_H

#include <stdio.h>

#include "fit/data.h"
#include "graph/graph.h"

typedef enum gsel_graph_number {
    GSEL_GRAPH_PROBABILITY,
    GSEL_GRAPH_WEIGHT, /* the column `weight` or `estimate` */
    GSEL_GRAPH_LOWER,
    GSEL_GRAPH_UPPER,
    GSEL_GRAPH_SCORE,
    GSEL_GRAPH_NUMBERS
} gsel_graph_number;

/* Everything lies in the arena given to the reader. */
typedef struct gsel_graph_table {
    const char *path;
    gsel_graph graph; /* with names; the one graph of a file without groups is named "" */
    /* [q][pairs], or NULL where the file lacks the column. A pair that it does not list has 0, or
     * the lowest possible score. */
    double *numbers[GSEL_GRAPH_NUMBERS];
    bool lists_absent_pairs;
    bool only_ranks; /* it has scores and nothing that selects, so `graph` has no edges */
} gsel_graph_table;

/* One column of `numbers` in which no pair is listed yet; NULL if memory ran out. */
double *gsel_graph_numbers_new(gsel_graph_number column, size_t slots, gsel_arena *arena);

/* Refuses a file that only ranks pairs, where a graph is needed. */
gsel_status gsel_graph_file_check_selects(const gsel_graph_table *file, gsel_error *err);

/* `encoding` is NULL for UTF-8. */
gsel_status gsel_graph_file_read(const char *path, const char *encoding, gsel_graph_table *file,
                                 gsel_arena *arena, gsel_error *err);

/* Renumbers the file to the vertices and groups of `order`, whose edges are not used. A name that
 * `order` lacks is refused, and `owner` says whose names they are, such as "the data". What the
 * file does not name has no edges. A file without groups gives its graph to every group, and
 * where both sides have one group its name does not matter. */
gsel_status gsel_graph_file_align(gsel_graph_table *file, const gsel_graph *order,
                                  const char *owner, gsel_arena *arena, gsel_error *err);

/* The names of a data set, as an `order`. */
static inline gsel_graph gsel_data_order(const gsel_data *data)
{
    return (gsel_graph){.p = data->shape.p,
                        .q = data->shape.q,
                        .names = data->names,
                        .group_names = data->group_names};
}

/* Reads the graph alone: in the order of the data's names, or with NULL in the file's own. */
gsel_status gsel_graph_file_load(const char *path, const char *encoding, const gsel_data *names,
                                 gsel_graph *graph, gsel_arena *arena, gsel_error *err);

/* The same with the weights of its edges. */
gsel_status gsel_graph_file_load_weighted(const char *path, const char *encoding,
                                          const gsel_data *names, gsel_named_graph *loaded,
                                          gsel_arena *arena, gsel_error *err);

/* Writes the edges, and names the vertices and groups that have none. The graph must have names.
 * `weights` is [q][pairs] or NULL. The caller checks the stream. */
void gsel_graph_file_write(FILE *out, const gsel_graph *graph, const double *weights);

#endif
