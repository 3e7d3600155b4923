#include "report/export.h"

#include "base/numeric.h"
#include "csv/field.h"
#include "report/escape.h"
#include "report/table.h"

typedef struct edge {
    int from, to;
    size_t pair;
    uint64_t present, absent; /* sets of groups */
    double weight;            /* the mean over the groups that have the edge */
    double probability;       /* the greatest in any group */
    bool directed;
} edge;

static double group_value(const gsel_export *graph, int series, int group, size_t pair)
{
    return gsel_view_value(&graph->view, series, group * gsel_pairs(graph->view.shape.p) + pair);
}

static edge edge_between(const gsel_export *graph, int a, int b)
{
    size_t pair = gsel_pair_index(graph->view.shape.p, a, b);
    int direction = gsel_view_direction(&graph->view, pair);
    edge found = {.from = direction < 0 ? b : a,
                  .to = direction < 0 ? a : b,
                  .pair = pair,
                  .probability = NAN,
                  .directed = direction != 0};
    for (int x = graph->first_group; x < graph->end_group; x++) {
        bool selected = group_value(graph, GSEL_EDGE_SELECTED, x, pair) > 0.5;
        *(selected ? &found.present : &found.absent) |= UINT64_C(1) << x;
        found.weight += selected ? group_value(graph, GSEL_EDGE_ESTIMATE, x, pair) : 0;
        found.probability =
            fmax(found.probability, group_value(graph, GSEL_EDGE_PROBABILITY, x, pair));
    }
    found.weight /= __builtin_popcountll(found.present);
    return found;
}

typedef struct writer {
    FILE *out;
    const gsel_export *graph;
    gsel_markup markup;
    bool directed;
    const char **names, **group_names; /* escaped */
    gsel_arena arena;
} writer;

static const char **escape_all(writer *to, const char *const *names, int count)
{
    const char **escaped = GSEL_NEW(&to->arena, const char *, count);
    for (int i = 0; escaped && i < count; i++)
        escaped[i] = gsel_escape(to->markup, names[i], &to->arena);
    return escaped;
}

/* The parts of a file in one format. */
typedef struct dialect {
    gsel_markup markup;
    void (*start)(const writer *to);
    void (*vertex)(const writer *to, int vertex);
    void (*edge)(const writer *to, const edge *line);
    const char *end;
} dialect;

static gsel_status write_graph(FILE *out, const gsel_export *graph, const dialect *format,
                               gsel_error *err)
{
    const gsel_view *view = &graph->view;
    writer to = {.out = out,
                 .graph = graph,
                 .markup = format->markup,
                 .directed = gsel_view_has(view, GSEL_DIRECTION_FORWARD)};
    to.names = escape_all(&to, view->names, view->shape.p);
    to.group_names = escape_all(&to, view->group_names, view->shape.q);
    gsel_status status = gsel_arena_check(&to.arena, err);
    if (status == GSEL_OK) {
        format->start(&to);
        for (int a = 0; a < view->shape.p; a++)
            format->vertex(&to, a);
        for (int a = 0; a < view->shape.p; a++)
            for (int b = a + 1; b < view->shape.p; b++) {
                edge line = edge_between(graph, a, b);
                if (line.present)
                    format->edge(&to, &line);
            }
        fputs(format->end, out);
        status = gsel_output_check(out, err);
    }
    gsel_arena_free(&to.arena);
    return status;
}

static void write_groups(const writer *to, const char *before, uint64_t groups, const char *after)
{
    fputs(before, to->out);
    for (const char *comma = ""; groups; groups &= groups - 1, comma = ", ")
        fprintf(to->out, "%s%s", comma, to->group_names[__builtin_ctzll(groups)]);
    fputs(after, to->out);
}

static bool has_shapes(const writer *to)
{
    return to->graph->end_group - to->graph->first_group > 1 &&
           gsel_view_has(&to->graph->view, GSEL_VERTEX_SELECTED);
}

static const char *shape_of(const writer *to, int vertex)
{
    return gsel_view_flag(&to->graph->view, GSEL_VERTEX_SELECTED, vertex) ? "circle" : "square";
}

static void dot_start(const writer *to)
{
    fprintf(to->out, "%s graphsel {\n  graph [overlap=false];\n",
            to->directed ? "digraph" : "graph");
    if (to->graph->bidirected)
        fputs("  edge [dir=both];\n", to->out);
}

static void dot_vertex(const writer *to, int vertex)
{
    fprintf(to->out, "  \"%s\" [label=\"%s\"", to->names[vertex], to->names[vertex]);
    if (has_shapes(to))
        fprintf(to->out, ", shape=%s", shape_of(to, vertex));
    fputs("];\n", to->out);
}

static void dot_number(const writer *to, const char *name, double value)
{
    char text[GSEL_NUMBER_SIZE];
    if (!isnan(value))
        fprintf(to->out, ", %s=\"%s\"", name, gsel_full_precision(value, text));
}

static void dot_edge(const writer *to, const edge *line)
{
    fprintf(to->out, "  \"%s\" %s \"%s\" [style=%s", to->names[line->from],
            to->directed ? "->" : "--", to->names[line->to], line->absent ? "dotted" : "solid");
    if (line->absent)
        write_groups(to, ", label=\"", line->absent, "\"");
    write_groups(to, ", groups=\"", line->present, "\"");
    if (to->directed && !line->directed)
        fputs(", dir=none", to->out);
    /* Not `weight`, which Graphviz reads as a positive pull on the layout. */
    dot_number(to, "estimate", line->weight);
    dot_number(to, "probability", line->probability);
    if (!isnan(line->weight))
        fprintf(to->out, ", color=\"%s\"", line->weight < 0 ? "#D55E00" : "#0072B2");
    fputs("];\n", to->out);
}

gsel_status gsel_export_dot(FILE *out, const gsel_export *graph, gsel_error *err)
{
    static const dialect dot = {GSEL_MARKUP_DOT, dot_start, dot_vertex, dot_edge, "}\n"};
    return write_graph(out, graph, &dot, err);
}

static const struct {
    const char *name;
    gsel_field field;
} per_group[] = {{"probability", GSEL_EDGE_PROBABILITY},
                 {"weight", GSEL_EDGE_ESTIMATE},
                 {"lower", GSEL_EDGE_LOWER},
                 {"upper", GSEL_EDGE_UPPER}};

static void graphml_key(const writer *to, const char *owner, const char *name, const char *type)
{
    fprintf(to->out, "  <key id=\"%s\" for=\"%s\" attr.name=\"%s\" attr.type=\"%s\"/>\n", name,
            owner, name, type);
}

static void graphml_start(const writer *to)
{
    const gsel_export *graph = to->graph;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
          "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n",
          to->out);
    graphml_key(to, "node", "name", "string");
    if (has_shapes(to))
        graphml_key(to, "node", "shape", "string");
    graphml_key(to, "edge", "kind", "string");
    graphml_key(to, "edge", "groups", "string");
    graphml_key(to, "edge", "label", "string");
    if (to->directed)
        graphml_key(to, "edge", "identified", "boolean");
    if (gsel_view_has(&graph->view, GSEL_EDGE_ESTIMATE))
        graphml_key(to, "edge", "weight", "double");
    if (gsel_view_has(&graph->view, GSEL_EDGE_PROBABILITY))
        graphml_key(to, "edge", "probability", "double");
    for (size_t i = 0; i < GSEL_COUNT(per_group); i++)
        for (int x = graph->first_group; x < graph->end_group; x++)
            if (gsel_view_has(&graph->view, per_group[i].field))
                fprintf(
                    to->out,
                    "  <key id=\"%s%d\" for=\"edge\" attr.name=\"%s:%s\" attr.type=\"double\"/>\n",
                    per_group[i].name, x, per_group[i].name, to->group_names[x]);
    fprintf(to->out, "  <graph id=\"graphsel\" edgedefault=\"%s\">\n",
            to->directed ? "directed" : "undirected");
}

static void graphml_vertex(const writer *to, int vertex)
{
    fprintf(to->out, "    <node id=\"%s\"><data key=\"name\">%s</data>", to->names[vertex],
            to->names[vertex]);
    if (has_shapes(to))
        fprintf(to->out, "<data key=\"shape\">%s</data>", shape_of(to, vertex));
    fputs("</node>\n", to->out);
}

static void graphml_number(const writer *to, const char *key, double value)
{
    char text[GSEL_NUMBER_SIZE];
    if (!isnan(value))
        fprintf(to->out, "      <data key=\"%s\">%s</data>\n", key,
                gsel_full_precision(value, text));
}

static void graphml_arc(const writer *to, const edge *line, int source, int target)
{
    fprintf(to->out, "    <edge source=\"%s\" target=\"%s\">\n", to->names[source],
            to->names[target]);
    fprintf(to->out, "      <data key=\"kind\">%s</data>\n", line->absent ? "dotted" : "full");
    write_groups(to, "      <data key=\"groups\">", line->present, "</data>\n");
    if (line->absent)
        write_groups(to, "      <data key=\"label\">", line->absent, "</data>\n");
    if (to->directed)
        fprintf(to->out, "      <data key=\"identified\">%s</data>\n",
                line->directed ? "true" : "false");
    graphml_number(to, "weight", line->weight);
    graphml_number(to, "probability", line->probability);
    for (size_t i = 0; i < GSEL_COUNT(per_group); i++)
        for (int x = to->graph->first_group; x < to->graph->end_group; x++) {
            char key[GSEL_NUMBER_SIZE];
            snprintf(key, sizeof key, "%s%d", per_group[i].name, x);
            graphml_number(to, key, group_value(to->graph, per_group[i].field, x, line->pair));
        }
    fputs("    </edge>\n", to->out);
}

/* networkx and igraph cannot mix directed and undirected edges, so an edge that may point either
 * way is written both ways. */
static void graphml_edge(const writer *to, const edge *line)
{
    graphml_arc(to, line, line->from, line->to);
    if (to->directed && !line->directed)
        graphml_arc(to, line, line->to, line->from);
}

gsel_status gsel_export_graphml(FILE *out, const gsel_export *graph, gsel_error *err)
{
    static const dialect graphml = {GSEL_MARKUP_XML, graphml_start, graphml_vertex, graphml_edge,
                                    "  </graph>\n</graphml>\n"};
    return write_graph(out, graph, &graphml, err);
}
