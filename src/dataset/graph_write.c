#include <math.h>

#include "csv/field.h"
#include "dataset/graph_file.h"

/* `weight` is NULL if the file has no such column. */
static void write_row(FILE *out, const char *group, const char *from, const char *to,
                      const double *weight)
{
    char text[GSEL_NUMBER_SIZE];
    gsel_csv_write_field(out, group);
    fputc(',', out);
    gsel_csv_write_field(out, from);
    fputc(',', out);
    gsel_csv_write_field(out, to);
    if (weight)
        fprintf(out, ",%s", gsel_full_precision(*weight, text));
    fputc('\n', out);
}

static bool is_isolated(const gsel_graph *graph, int vertex)
{
    for (int group = 0; group < graph->q; group++)
        for (int other = 0; other < graph->p; other++)
            if (other != vertex && *gsel_graph_edge(graph, group, vertex, other))
                return false;
    return true;
}

void gsel_graph_file_write(FILE *out, const gsel_graph *graph, const double *weights)
{
    const double nothing = NAN, *no_weight = weights ? &nothing : NULL;
    fputs(weights ? "group,from,to,weight\n" : "group,from,to\n", out);
    size_t slot = 0;
    for (int group = 0; group < graph->q; group++) {
        bool is_empty = true;
        for (int a = 0; a < graph->p; a++)
            for (int b = a + 1; b < graph->p; b++, slot++)
                if (graph->edges[slot]) {
                    write_row(out, graph->group_names[group], graph->names[a], graph->names[b],
                              weights ? &weights[slot] : NULL);
                    is_empty = false;
                }
        if (is_empty)
            write_row(out, graph->group_names[group], "", "", no_weight);
    }
    for (int vertex = 0; vertex < graph->p; vertex++)
        if (is_isolated(graph, vertex))
            write_row(out, graph->group_names[0], graph->names[vertex], "", no_weight);
}
