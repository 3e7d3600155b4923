/* Graphs as CSV, with the columns group,from,to and one edge in each row.
 *
 * A row with `from` alone names a vertex, and one with `group` alone names a group, so vertices and
 * groups need have no edges. Both are numbered in order of first appearance. A file with no `group`
 * column holds one graph. An `edges` table is a graph file too: where there is a column `selected`,
 * only its rows with 1 are edges. */
#ifndef GSEL_IO_GRAPH_FILE_H
#define GSEL_IO_GRAPH_FILE_H

#include <stdio.h>

#include "fit/data.h"
#include "graph/graph.h"

/* Everything lies in the arena given to the reader. */
typedef struct gsel_graph_file {
    const char *path;
    gsel_graph graph; /* with names; the one graph of a file without groups is named "" */
    /* [q][pairs], or NULL where the file lacks the column; 0 for a pair that it does not list. */
    double *probability;
    double *weight; /* the column `weight` or `estimate` */
} gsel_graph_file;

gsel_status gsel_graph_file_read(const char *path, gsel_graph_file *file, gsel_arena *arena,
                                 gsel_error *err);

/* Renumbers the file to the vertices and groups of `order`, whose edges are not used. A name that
 * `order` lacks is refused, and `owner` says whose names they are, such as "the data". What the
 * file does not name has no edges. A file without groups gives its graph to every group. */
gsel_status gsel_graph_file_align(gsel_graph_file *file, const gsel_graph *order, const char *owner,
                                  gsel_arena *arena, gsel_error *err);

/* The names of a data set, as an `order`. */
static inline gsel_graph gsel_data_order(const gsel_data *data)
{
    return (gsel_graph){.p = data->shape.p,
                        .q = data->shape.q,
                        .names = data->names,
                        .group_names = data->group_names};
}

/* Names every vertex and group, so that the graph reads back the same. It must have names.
 * `weights` is [q][pairs] or NULL. The caller checks the stream. */
void gsel_graph_file_write(FILE *out, const gsel_graph *graph, const double *weights);

#endif
