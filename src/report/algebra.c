#include "report/algebra.h"

#include <math.h>
#include <string.h>

static const char *const CLASS_NAMES[] = {
    [GSEL_FULL_EDGE] = "full", [GSEL_DOTTED_EDGE] = "dotted", [GSEL_NO_EDGE] = "missing"};

gsel_status gsel_algebra_start(gsel_algebra *algebra, gsel_arena *arena, gsel_error *err)
{
    /* A cell names each vertex or group at most once, escaped, with a separator. */
    const gsel_graph *graph = &algebra->graph;
    size_t longest = 64;
    for (int i = 0; i < graph->p + graph->q; i++)
        longest +=
            2 * strlen(i < graph->p ? graph->names[i] : graph->group_names[i - graph->p]) + 8;
    algebra->line = GSEL_NEW(arena, char, longest);
    algebra->circles = GSEL_NEW(arena, uint8_t, graph->p);
    algebra->leaders = GSEL_NEW(arena, int, graph->p);
    algebra->chains = gsel_chain_graphs_of(graph, algebra->reading, arena);
    return gsel_arena_check(arena, err);
}

static void append(gsel_algebra *algebra, const char *text)
{
    algebra->line_length = stpcpy(algebra->line + algebra->line_length, text) - algebra->line;
}

/* Lists are written as options take them, with "\," for a comma within a name. */
static void append_item(gsel_algebra *algebra, const char *name, int *listed)
{
    append(algebra, (*listed)++ ? "," : "");
    for (; *name; name++)
        append(algebra, *name == ',' ? "\\," : (char[]){*name, '\0'});
}

static void end_cell(gsel_algebra *algebra)
{
    algebra->line[algebra->line_length] = '\0';
    gsel_table_text(&algebra->table, algebra->line);
    algebra->line_length = 0;
}

static void write_groups(gsel_algebra *algebra, uint64_t groups)
{
    for (int group = 0, listed = 0; group < algebra->graph.q; group++)
        if (groups >> group & 1)
            append_item(algebra, algebra->graph.group_names[group], &listed);
    end_cell(algebra);
}

static void write_circles(gsel_algebra *algebra)
{
    for (int vertex = 0, listed = 0; vertex < algebra->graph.p; vertex++)
        if (algebra->circles[vertex])
            append_item(algebra, algebra->graph.names[vertex], &listed);
    end_cell(algebra);
}

/* False once output fails, which ends a long list. */
static bool end_row(gsel_algebra *algebra)
{
    gsel_table_end_row(&algebra->table);
    return !ferror(algebra->table.out);
}

typedef struct statement_writer {
    gsel_algebra *algebra;
    gsel_markov_property property;
} statement_writer;

static int append_part(gsel_algebra *algebra, const int *parts, int part)
{
    int listed = 0;
    for (int vertex = 0; vertex < algebra->graph.p; vertex++)
        if (parts[vertex] == part)
            append_item(algebra, algebra->graph.names[vertex], &listed);
    return listed;
}

static bool write_statement(void *context, const gsel_statement *statement)
{
    const statement_writer *writer = context;
    gsel_algebra *algebra = writer->algebra;
    int others = algebra->graph.p;
    for (int part = 1; part <= statement->parts; part++) {
        append(algebra, part > 1 ? " ⊥ " : "");
        others -= append_part(algebra, statement->part, part);
    }
    if (algebra->reading == GSEL_UNDIRECTED && others > 0) {
        append(algebra, writer->property == GSEL_LOCAL ? " | " : " | the rest");
        if (writer->property == GSEL_LOCAL)
            append_part(algebra, statement->part, 0);
    }
    end_cell(algebra);
    write_groups(algebra, statement->groups);
    return end_row(algebra);
}

static gsel_status write_statements(gsel_algebra *algebra, gsel_markov_property property,
                                    gsel_error *err)
{
    if (property == GSEL_CONNECTED_SET &&
        gsel_markov_check_sets(algebra->graph.p, algebra->max_size, err))
        return err->code;
    gsel_table_header(&algebra->table, "statement,groups");
    return gsel_markov_list(&algebra->graph, property, algebra->max_size, write_statement,
                            &(statement_writer){algebra, property}, err);
}

static void write_labels(gsel_algebra *algebra)
{
    const gsel_graph *graph = &algebra->graph;
    gsel_table_header(&algebra->table, "from,to,edge,absent_in");
    size_t pair = 0;
    for (int a = 0; a < graph->p; a++)
        for (int b = a + 1; b < graph->p; b++) {
            uint64_t label = gsel_profile_label(graph, pair++);
            gsel_table_text(&algebra->table, graph->names[a]);
            gsel_table_text(&algebra->table, graph->names[b]);
            gsel_table_text(&algebra->table, CLASS_NAMES[gsel_profile_class(label, graph->q)]);
            write_groups(algebra, label);
            end_row(algebra);
        }
}

static void write_names(gsel_algebra *algebra, const char *group, const char *from, const char *to)
{
    gsel_table_text(&algebra->table, group);
    gsel_table_text(&algebra->table, from);
    gsel_table_text(&algebra->table, to);
}

static void write_edge_rows(gsel_algebra *algebra, bool with_weight)
{
    const gsel_graph *graph = &algebra->graph;
    size_t slot = 0;
    for (int group = 0; group < graph->q; group++)
        for (int a = 0; a < graph->p; a++)
            for (int b = a + 1; b < graph->p; b++, slot++) {
                if (!graph->edges[slot])
                    continue;
                write_names(algebra, graph->group_names[group], graph->names[a], graph->names[b]);
                if (with_weight)
                    gsel_table_number(&algebra->table,
                                      algebra->weights ? algebra->weights[slot] : NAN, 3);
                end_row(algebra);
            }
}

static void write_induced(gsel_algebra *algebra)
{
    gsel_table_header(&algebra->table, "group,from,to");
    write_edge_rows(algebra, false);
}

/* The whole file as it was understood: a row for each group, for each vertex and for each edge. */
static void write_edges(gsel_algebra *algebra)
{
    const gsel_graph *graph = &algebra->graph;
    gsel_table_header(&algebra->table, "group,from,to,weight");
    for (int i = 0; i < graph->q + graph->p; i++) {
        bool is_group = i < graph->q;
        write_names(algebra, is_group ? graph->group_names[i] : "",
                    is_group ? "" : graph->names[i - graph->q], "");
        gsel_table_number(&algebra->table, NAN, 0);
        end_row(algebra);
    }
    write_edge_rows(algebra, true);
}

static void write_vertices(gsel_algebra *algebra)
{
    bool proven = gsel_chain_graphs_complete(&algebra->chains, algebra->circles);
    gsel_table_header(&algebra->table, "name,shape,proven_minimal");
    for (int vertex = 0; vertex < algebra->graph.p; vertex++) {
        gsel_table_text(&algebra->table, algebra->graph.names[vertex]);
        gsel_table_text(&algebra->table, algebra->circles[vertex] ? "circle" : "square");
        gsel_table_number(&algebra->table, proven, 0);
        end_row(algebra);
    }
}

static void write_fact(gsel_algebra *algebra, const char *name, const char *value)
{
    gsel_table_text(&algebra->table, name);
    gsel_table_text(&algebra->table, value);
    end_row(algebra);
}

static void write_count(gsel_algebra *algebra, const char *name, long double count)
{
    char text[32];
    snprintf(text, sizeof text, count < 1e18L ? "%.0Lf" : "%.6Lg", count);
    write_fact(algebra, name, isnan(count) ? "too hard to count" : text);
}

static void write_summary(gsel_algebra *algebra)
{
    const gsel_graph *graph = &algebra->graph;
    bool proven = gsel_chain_graphs_complete(&algebra->chains, algebra->circles);
    long double classes[GSEL_NO_EDGE + 1] = {0};
    for (size_t pair = 0; pair < gsel_pairs(graph->p); pair++)
        classes[gsel_profile_class(gsel_profile_label(graph, pair), graph->q)]++;

    gsel_table_header(&algebra->table, "name,value");
    write_fact(algebra, "reading",
               algebra->reading == GSEL_UNDIRECTED ? "undirected" : "bidirected");
    write_count(algebra, "vertices", graph->p);
    write_count(algebra, "groups", graph->q);
    for (int kind = GSEL_FULL_EDGE; kind <= GSEL_NO_EDGE; kind++)
        write_count(algebra, CLASS_NAMES[kind], classes[kind]);
    write_count(algebra, "compatible_chain_graphs", gsel_chain_graphs_count(&algebra->chains));
    gsel_table_text(&algebra->table, "minimal_arrows");
    write_circles(algebra);
    end_row(algebra);
    write_fact(algebra, "minimum", proven ? "proven" : "unproven: the work limit was reached");
}

static gsel_status write_chains(gsel_algebra *algebra, gsel_error *err)
{
    if (!(gsel_chain_graphs_count(&algebra->chains) <= GSEL_MAX_LISTED))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "there are more than %d compatible chain graphs, too many to list; "
                         "--arrows checks any one",
                         GSEL_MAX_LISTED);
    gsel_table_header(&algebra->table, "circles,arrows");
    memset(algebra->circles, 1, algebra->graph.p);
    do {
        int circles = 0;
        for (int vertex = 0; vertex < algebra->graph.p; vertex++)
            circles += algebra->circles[vertex];
        gsel_table_number(&algebra->table, circles, 0);
        write_circles(algebra);
    } while (end_row(algebra) && gsel_chain_graphs_next(&algebra->chains, algebra->circles));
    return GSEL_OK;
}

gsel_status gsel_algebra_write(gsel_algebra *algebra, gsel_algebra_table which, gsel_error *err)
{
    static void (*const writers[])(gsel_algebra *) = {[GSEL_ALGEBRA_SUMMARY] = write_summary,
                                                      [GSEL_ALGEBRA_LABELS] = write_labels,
                                                      [GSEL_ALGEBRA_INDUCED] = write_induced,
                                                      [GSEL_ALGEBRA_EDGES] = write_edges,
                                                      [GSEL_ALGEBRA_VERTICES] = write_vertices};
    if (which < GSEL_ALGEBRA_SUMMARY)
        return write_statements(algebra, (gsel_markov_property)which, err);
    if (which == GSEL_ALGEBRA_CHAINS)
        return write_chains(algebra, err);
    writers[which](algebra);
    return GSEL_OK;
}

void gsel_algebra_write_separation(gsel_algebra *algebra, const gsel_role *roles)
{
    const gsel_graph *graph = &algebra->graph;
    gsel_table_header(&algebra->table, "group,separated");
    for (int group = 0; group < graph->q; group++) {
        bool apart =
            gsel_profile_separates(graph, group, algebra->reading, roles, algebra->leaders);
        write_fact(algebra, graph->group_names[group], apart ? "yes" : "no");
    }
}

void gsel_algebra_write_compatibility(gsel_algebra *algebra, const gsel_role *roles)
{
    for (int vertex = 0; vertex < algebra->graph.p; vertex++)
        algebra->circles[vertex] = roles[vertex] == GSEL_IN_A;
    int ends[2];
    bool compatible = gsel_chain_graphs_admit(&algebra->chains, algebra->circles, ends);
    gsel_table_header(&algebra->table, "compatible,dotted_edge_lacking_an_arrow");
    gsel_table_text(&algebra->table, compatible ? "yes" : "no");
    for (int end = 0, listed = 0; !compatible && end < 2; end++)
        append_item(algebra, algebra->graph.names[ends[end]], &listed);
    end_cell(algebra);
    end_row(algebra);
}
