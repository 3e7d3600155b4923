/* graphsel graph: what a profile graph states, and the parameters of a binary table. */
#include <string.h>

#include "base/numeric.h"
#include "base/spelling.h"
#include "cli/command.h"
#include "dataset/cell_file.h"
#include "dataset/graph_file.h"
#include "dataset/words.h"
#include "graph/binary_table.h"
#include "report/algebra.h"

#define PARAMETER_KINDS "log-linear, log-mean-linear, log-hybrid"
enum { LOG_LINEAR, LOG_MEAN_LINEAR, LOG_HYBRID };

static const gsel_option options[] = {
    {"reading", "NAME", .help = "undirected (the default) or bidirected"},
    {"table", "NAME",
     .help = "summary; labels; induced, each group's graph; edges, the file as it was read; a "
             "Markov property: pairwise, local or "
             "connected; chains, every compatible chain graph; or vertices, the minimal one"},
    {"max-size", "N", .help = "the largest set that the table connected goes through"},
    {"separate", "A,..", .help = "ask in which groups these are independent of --from"},
    {"from", "B,..", .help = "the other side of --separate"},
    {"given", "S,..", .help = "what --separate conditions on"},
    {"arrows", "A,..", .help = "ask whether arrows to these make a compatible chain graph"},
    {"parameters", "KIND",
     .help = "read a table of binary variables instead, with a count or probability last in each "
             "row, and give its parameters: " PARAMETER_KINDS},
    {"responses", "A,..", .help = "the responses of log-hybrid parameters"},
    {"inverse", NULL, .help = "read parameters and give the table's probabilities"},
    {"format", "NAME", .help = "text (the default), csv, markdown or latex"},
    {GSEL_ENCODING_OPTION},
    {0},
};

static gsel_status check_options(const gsel_arguments *arguments, gsel_error *err)
{
    static const char *const needs[][2] = {{"separate", "from"},      {"from", "separate"},
                                           {"given", "separate"},     {"responses", "parameters"},
                                           {"inverse", "parameters"}, {"max-size", "table"}};
    static const char *const questions[] = {"table", "separate", "arrows", "parameters"};
    for (size_t i = 0; i < GSEL_COUNT(needs); i++)
        if (gsel_option_given(arguments, needs[i][0]) && !gsel_option_given(arguments, needs[i][1]))
            return gsel_fail(err, GSEL_BAD_INPUT, "--%s needs --%s", needs[i][0], needs[i][1]);
    for (size_t i = 0; i < GSEL_COUNT(questions); i++)
        for (size_t j = 0; j < i; j++)
            if (gsel_option_given(arguments, questions[i]) &&
                gsel_option_given(arguments, questions[j]))
                return gsel_fail(err, GSEL_BAD_INPUT,
                                 "--%s and --%s ask different things; give one", questions[j],
                                 questions[i]);
    return GSEL_OK;
}

/* The vertices of a file, and the part that the options give to each. */
typedef struct vertex_roles {
    const gsel_arguments *arguments;
    const char **names;
    int p;
    gsel_arena *arena;
    gsel_role *roles;
} vertex_roles;

static gsel_status assign(vertex_roles *vertices, const char *option, gsel_role role,
                          gsel_error *err)
{
    gsel_words words = {0};
    const char *list = gsel_option_text(vertices->arguments, option);
    if (list && *list)
        gsel_words_add(&words, list, vertices->arena);
    if (!vertices->roles)
        vertices->roles = GSEL_NEW(vertices->arena, gsel_role, vertices->p);
    if (gsel_arena_check(vertices->arena, err))
        return err->code;
    if (words.count == 0 && role != GSEL_GIVEN && strcmp(option, "arrows") != 0)
        return gsel_fail(err, GSEL_BAD_INPUT, "--%s must name a variable", option);
    for (int i = 0; i < words.count; i++) {
        gsel_spelling spelling = {.typed = words.items[i]};
        int vertex = gsel_spelling_find(&spelling, vertices->names, vertices->p);
        if (vertex < 0)
            return gsel_fail(err, GSEL_BAD_INPUT, "--%s: %s does not name '%s'; did you mean '%s'?",
                             option, vertices->arguments->operands[0], spelling.typed,
                             spelling.nearest ? spelling.nearest : "");
        if (vertices->roles[vertex] != GSEL_OUTSIDE && vertices->roles[vertex] != role)
            return gsel_fail(err, GSEL_BAD_INPUT, "--%s: '%s' is already in another set", option,
                             spelling.typed);
        vertices->roles[vertex] = role;
    }
    return GSEL_OK;
}

static gsel_status choose_responses(const gsel_arguments *arguments, const gsel_cell_file *file,
                                    size_t *responses, gsel_arena *arena, gsel_error *err)
{
    int kind = LOG_LINEAR;
    vertex_roles variables = {arguments, file->names, file->p, arena, NULL};
    if (gsel_option_choice(arguments, "parameters", PARAMETER_KINDS, &kind, err))
        return err->code;
    if (kind != LOG_HYBRID && gsel_option_given(arguments, "responses"))
        return gsel_fail(err, GSEL_BAD_INPUT, "--responses applies only to log-hybrid parameters");
    if (kind == LOG_HYBRID && assign(&variables, "responses", GSEL_IN_A, err))
        return err->code;
    for (int variable = 0; kind != LOG_LINEAR && variable < file->p; variable++)
        *responses |= (size_t)(kind == LOG_MEAN_LINEAR || variables.roles[variable]) << variable;
    return GSEL_OK;
}

static gsel_status parameters_of_counts(gsel_cell_file *file, size_t responses, gsel_error *err)
{
    double total = 0;
    for (size_t cell = 0; cell < (size_t)1 << file->p; cell++)
        total += fabs(file->numbers[cell]);
    for (size_t cell = 0; total > 0 && cell < (size_t)1 << file->p; cell++)
        file->numbers[cell] /= total;
    return gsel_table_to_parameters(file->numbers, file->p, responses, err);
}

static gsel_status transform_table(const gsel_arguments *arguments, gsel_table *table,
                                   gsel_arena *arena, gsel_error *err)
{
    gsel_cell_file file;
    size_t responses = 0;
    bool inverse = gsel_option_given(arguments, "inverse");
    if (gsel_cell_file_read(arguments->operands[0], gsel_option_text(arguments, "encoding"), &file,
                            arena, err) ||
        choose_responses(arguments, &file, &responses, arena, err))
        return err->code;
    if (inverse ? gsel_table_from_parameters(file.numbers, file.p, responses, err)
                : parameters_of_counts(&file, responses, err))
        return gsel_fail_at(err, "%s", arguments->operands[0]);
    for (int variable = 0; variable < file.p; variable++)
        gsel_table_text(table, file.names[variable]);
    gsel_table_header(table, inverse ? "probability" : "parameter");
    for (size_t cell = 0; cell < (size_t)1 << file.p; cell++) {
        for (int variable = 0; variable < file.p; variable++)
            gsel_table_number(table, (double)(cell >> variable & 1), 0);
        gsel_table_number(table, file.numbers[cell], inverse ? GSEL_SIGNIFICANT : 6);
        gsel_table_end_row(table);
    }
    return GSEL_OK;
}

static gsel_status answer(const gsel_arguments *arguments, gsel_algebra *algebra, gsel_arena *arena,
                          gsel_error *err)
{
    int reading = GSEL_UNDIRECTED, which = GSEL_ALGEBRA_SUMMARY;
    gsel_named_graph file;
    algebra->max_size = GSEL_MAX_SET_VERTICES;
    if (gsel_option_choice(arguments, "reading", GSEL_READINGS, &reading, err) ||
        gsel_option_choice(arguments, "table", GSEL_ALGEBRA_TABLES, &which, err) ||
        gsel_option_integer(arguments, "max-size", 2, GSEL_MAX_SET_VERTICES, &algebra->max_size,
                            err) ||
        gsel_graph_file_load_weighted(arguments->operands[0],
                                      gsel_option_text(arguments, "encoding"), NULL, &file, arena,
                                      err))
        return err->code;
    algebra->graph = file.graph;
    algebra->weights = file.weights;
    algebra->reading = (gsel_reading)reading;
    if (gsel_algebra_start(algebra, arena, err))
        return err->code;

    vertex_roles vertices = {arguments, algebra->graph.names, algebra->graph.p, arena, NULL};
    if (gsel_option_given(arguments, "separate")) {
        if (assign(&vertices, "separate", GSEL_IN_A, err) ||
            assign(&vertices, "from", GSEL_IN_B, err) ||
            assign(&vertices, "given", GSEL_GIVEN, err))
            return err->code;
        gsel_algebra_write_separation(algebra, vertices.roles);
        return GSEL_OK;
    }
    if (!gsel_option_given(arguments, "arrows"))
        return gsel_algebra_write(algebra, (gsel_algebra_table)which, err);
    if (assign(&vertices, "arrows", GSEL_IN_A, err))
        return err->code;
    gsel_algebra_write_compatibility(algebra, vertices.roles);
    return GSEL_OK;
}

static gsel_status run(const gsel_arguments *arguments, gsel_error *err)
{
    gsel_algebra algebra = {.table.out = stdout};
    if (check_options(arguments, err) ||
        gsel_format_find(gsel_option_text(arguments, "format"), &algebra.table.format, err))
        return err->code;
    gsel_arena arena = {0};
    gsel_status status = gsel_option_given(arguments, "parameters")
                             ? transform_table(arguments, &algebra.table, &arena, err)
                             : answer(arguments, &algebra, &arena, err);
    if (status == GSEL_OK)
        status = gsel_table_finish(&algebra.table, err);
    gsel_arena_free(&arena);
    return status;
}

const gsel_command gsel_graph_command = {
    .name = "graph",
    .operands = "GRAPH.csv",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Read off what a profile graph states",
    .details = "GRAPH.csv has the columns group,from,to, with a row for each edge present in a "
               "group. A row with `from` alone names a vertex, and one with `group` alone names a "
               "group. A fit's edges table is such a file.",
    .options = options,
    .run = run,
};
