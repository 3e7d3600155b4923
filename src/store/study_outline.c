#include "store/study_outline.h"

#include <stdio.h>
#include <string.h>

#include "base/stream.h"

enum { VARIABLES, GROUPS, COVARIATES, ROWS, GRAPH, DESIGN_COLUMNS };

static const char *const design_paths[DESIGN_COLUMNS] = {
    "designs/variables", "designs/groups", "designs/covariates", "designs/rows", "designs/graph"};

static const char method_revisions_path[] = "study/method_revisions";
static const char model_revision_path[] = "study/model_revision";

typedef struct path_text {
    char text[48];
} path_text;

static path_text numbered(const char *group, int number, const char *rest)
{
    path_text path;
    snprintf(path.text, sizeof path.text, "%s/%d%s", group, number, rest);
    return path;
}

static gsel_h5_layout integers(const char *path, const char *axis, size_t length)
{
    return (gsel_h5_layout){path, GSEL_H5_INT32, {{axis, length}}, 0};
}

static gsel_h5_layout by_pair(const char *path, gsel_h5_type type, const gsel_graph *graph)
{
    return (gsel_h5_layout){path, type, {{"group", graph->q}, {"pair", gsel_pairs(graph->p)}}, 0};
}

static gsel_h5_layout bidirected_layout(const gsel_outline *outline)
{
    return (gsel_h5_layout){"arms/bidirected", GSEL_H5_UINT8, {{"arm", outline->arms}}, 0};
}

static void write_sweep(gsel_h5 *file, const gsel_outline *outline, gsel_arena *arena)
{
    size_t keys = outline->key_count;
    const char **names = gsel_h5_allocate(file, arena, keys, sizeof *names);
    int32_t *owners = gsel_h5_allocate(file, arena, keys, sizeof *owners);
    int32_t *column = gsel_h5_allocate(file, arena, outline->arms, sizeof *column);
    if (!column)
        return;
    for (int key = 0; key < outline->key_count; key++) {
        const gsel_swept_key *swept = &outline->keys[key];
        names[key] = swept->name;
        owners[key] = swept->method;
        gsel_h5_write_strings(file, numbered("sweep/values", key, "").text,
                              (gsel_h5_axis){"value", swept->count}, swept->values);
        if (swept->listed)
            gsel_h5_write(file, integers(numbered("cells", key, "").text, "cell", outline->cells),
                          swept->listed);
        for (size_t arm = 0; arm < outline->arms; arm++)
            column[arm] = gsel_outline_value(outline, arm, key);
        gsel_h5_write(file, integers(numbered("arms/values", key, "").text, "arm", outline->arms),
                      column);
    }
    gsel_h5_write_strings(file, "sweep/keys", (gsel_h5_axis){"key", keys}, names);
    gsel_h5_write(file, integers("sweep/method", "key", keys), owners);
    for (size_t arm = 0; arm < outline->arms; arm++)
        column[arm] = gsel_outline_method(outline, arm);
    gsel_h5_write(file, integers("arms/method", "arm", outline->arms), column);
    for (size_t arm = 0; arm < outline->arms; arm++)
        column[arm] = (int32_t)gsel_outline_design(outline, arm);
    gsel_h5_write(file, integers("arms/design", "arm", outline->arms), column);
}

static void write_designs(gsel_h5 *file, const gsel_outline *outline, gsel_arena *arena)
{
    int32_t *column = gsel_h5_allocate(file, arena, outline->designs, sizeof *column);
    for (int which = 0; column && which < DESIGN_COLUMNS; which++) {
        for (size_t design = 0; design < outline->designs; design++) {
            const gsel_shape *shape = &outline->shapes[design];
            column[design] = (int32_t[]){shape->p, shape->q, shape->covariates, (int32_t)shape->n,
                                         outline->design_graphs[design]}[which];
        }
        gsel_h5_write(file, integers(design_paths[which], "design", outline->designs), column);
    }
}

static void write_graphs(gsel_h5 *file, const gsel_outline *outline, gsel_arena *arena)
{
    const char **names = gsel_h5_allocate(file, arena, outline->graph_count, sizeof *names);
    if (!names)
        return;
    for (int i = 0; i < outline->graph_count; i++) {
        const gsel_graph *graph = &outline->graphs[i].graph;
        names[i] = outline->graphs[i].name;
        gsel_h5_write_strings(file, numbered("graphs", i, "/variables").text,
                              (gsel_h5_axis){"variable", graph->p}, graph->names);
        gsel_h5_write_strings(file, numbered("graphs", i, "/groups").text,
                              (gsel_h5_axis){"group", graph->q}, graph->group_names);
        path_text edges = numbered("graphs", i, "/edges"),
                  weights = numbered("graphs", i, "/weights");
        gsel_h5_write(file, by_pair(edges.text, GSEL_H5_UINT8, graph), graph->edges);
        if (outline->graphs[i].covariates > 0)
            gsel_h5_write_strings(file, numbered("graphs", i, "/covariates").text,
                                  (gsel_h5_axis){"covariate", outline->graphs[i].covariates},
                                  outline->graphs[i].covariate_names);
        if (outline->graphs[i].weights)
            gsel_h5_write(file, by_pair(weights.text, GSEL_H5_DOUBLE, graph),
                          outline->graphs[i].weights);
    }
    gsel_h5_write_strings(file, "graphs/names", (gsel_h5_axis){"graph", outline->graph_count},
                          names);
}

/* For other programs: the names of the first design, carried on to the largest shape. */
static void write_names(gsel_h5 *file, const gsel_outline *outline)
{
    gsel_shape shape = gsel_outline_largest_shape(outline);
    gsel_outline widest = *outline;
    widest.shapes = &shape;
    gsel_data names = {0};
    if (file->status == GSEL_OK)
        file->status = gsel_outline_names(&widest, 0, &names, file->err);
    if (file->status == GSEL_OK) {
        gsel_h5_write_strings(file, "names/variables", (gsel_h5_axis){"variable", shape.p},
                              names.names);
        gsel_h5_write_strings(file, "names/groups", (gsel_h5_axis){"group", shape.q},
                              names.group_names);
        gsel_h5_write_strings(file, "names/covariates",
                              (gsel_h5_axis){"covariate", shape.covariates}, names.covariate_names);
    }
    gsel_data_free(&names);
}

void gsel_study_outline_write(gsel_h5 *file, const gsel_outline *outline)
{
    gsel_h5_set_integer(file, "seed", outline->seed);
    gsel_h5_set_integer(file, "replicates", outline->replicates);
    gsel_h5_set_integer(file, "shard", outline->shard);
    gsel_h5_set_integer(file, "shards", outline->shards);
    gsel_h5_set_text(file, "store", gsel_store_names[outline->store]);
    gsel_h5_set_text(file, "model", outline->model);
    gsel_h5_set_text(file, "data_kind",
                     outline->shapes->kind == GSEL_BINARY ? "binary" : "continuous");

    gsel_arena arena = {0};
    const char *yaml =
        gsel_arena_printf(&arena, "replicates: %d\n%s", outline->replicates, outline->resolved);
    if (yaml)
        gsel_h5_write_strings(file, "study/resolved", (gsel_h5_axis){"text", 1}, &yaml);
    gsel_h5_axis method = {"method", outline->method_count};
    gsel_h5_write_strings(file, "study/labels", method, outline->labels);
    gsel_h5_write_strings(file, "study/methods", method, outline->method_names);
    gsel_h5_write_strings(file, "study/metrics", (gsel_h5_axis){"metric", outline->metric_count},
                          outline->metric_names);
    gsel_h5_write(file, integers(method_revisions_path, "method", outline->method_count),
                  outline->method_revisions);
    gsel_h5_write(file, integers(model_revision_path, "model", 1), &outline->model_revision);
    if (outline->bidirected)
        gsel_h5_write(file, bidirected_layout(outline), outline->bidirected);
    write_sweep(file, outline, &arena);
    write_designs(file, outline, &arena);
    write_graphs(file, outline, &arena);
    write_names(file, outline);
    gsel_arena_free(&arena);
}

static int read_integer(gsel_h5 *file, const char *name, int64_t least, int64_t most)
{
    int64_t value = gsel_h5_integer(file, name);
    return gsel_h5_require(file, value >= least && value <= most, name) ? (int)value : (int)least;
}

static const int32_t *read_integers(gsel_h5 *file, gsel_h5_layout layout, int least, int most,
                                    gsel_arena *arena)
{
    const int32_t *values = gsel_h5_read(file, layout, arena);
    for (size_t i = 0; values && i < layout.axes[0].length; i++)
        gsel_h5_require(file, values[i] >= least && values[i] <= most, layout.path);
    return values;
}

/* A file that has none was made by revision 0 of everything. */
static const int32_t *read_revisions(gsel_h5 *file, gsel_h5_layout layout, gsel_arena *arena)
{
    if (gsel_h5_has(file, layout.path))
        return read_integers(file, layout, 0, INT32_MAX, arena);
    return gsel_h5_allocate(file, arena, layout.axes[0].length, sizeof(int32_t));
}

static void read_sweep(gsel_h5 *file, gsel_outline *outline, gsel_arena *arena)
{
    const char **names =
        gsel_h5_read_strings(file, "sweep/keys", 0, GSEL_MAX_ARMS, &outline->key_count, arena);
    const int32_t *owners = read_integers(file, integers("sweep/method", "key", outline->key_count),
                                          GSEL_DATA_KEY, outline->method_count - 1, arena);
    outline->keys = gsel_h5_allocate(file, arena, outline->key_count, sizeof *outline->keys);
    for (int key = 0; outline->keys && key < outline->key_count; key++) {
        gsel_swept_key *swept = &outline->keys[key];
        *swept = (gsel_swept_key){.name = names[key], .method = owners[key]};
        swept->values = gsel_h5_read_strings(file, numbered("sweep/values", key, "").text, 1,
                                             GSEL_MAX_ARMS, &swept->count, arena);
        path_text listed = numbered("cells", key, "");
        if (!gsel_h5_has(file, listed.text))
            continue;
        size_t cells =
            outline->cells ? (size_t)outline->cells : gsel_h5_length(file, listed.text, 0);
        if (gsel_h5_require(file,
                            cells >= 1 && cells <= GSEL_MAX_ARMS && swept->method == GSEL_DATA_KEY,
                            listed.text))
            outline->cells = (int)cells;
        swept->listed =
            read_integers(file, integers(listed.text, "cell", cells), 0, swept->count - 1, arena);
    }
    if (file->status == GSEL_OK)
        gsel_h5_require(file, gsel_outline_count(outline), "sweep");
}

static void read_graphs(gsel_h5 *file, gsel_outline *outline, gsel_arena *arena)
{
    const char **names =
        gsel_h5_read_strings(file, "graphs/names", 0, GSEL_MAX_ARMS, &outline->graph_count, arena);
    outline->graphs = gsel_h5_allocate(file, arena, outline->graph_count, sizeof *outline->graphs);
    for (int i = 0; outline->graphs && i < outline->graph_count; i++) {
        gsel_graph *graph = &outline->graphs[i].graph;
        outline->graphs[i].name = names[i];
        graph->names = gsel_h5_read_strings(file, numbered("graphs", i, "/variables").text, 0,
                                            GSEL_MAX_VARIABLES, &graph->p, arena);
        graph->group_names = gsel_h5_read_strings(file, numbered("graphs", i, "/groups").text, 0,
                                                  GSEL_MAX_GROUPS, &graph->q, arena);
        path_text edges = numbered("graphs", i, "/edges"),
                  weights = numbered("graphs", i, "/weights");
        graph->edges = gsel_h5_read(file, by_pair(edges.text, GSEL_H5_UINT8, graph), arena);
        path_text covariates = numbered("graphs", i, "/covariates");
        if (gsel_h5_has(file, covariates.text))
            outline->graphs[i].covariate_names =
                gsel_h5_read_strings(file, covariates.text, 0, GSEL_MAX_COVARIATES,
                                     &outline->graphs[i].covariates, arena);
        if (gsel_h5_has(file, weights.text))
            outline->graphs[i].weights =
                gsel_h5_read(file, by_pair(weights.text, GSEL_H5_DOUBLE, graph), arena);
    }
}

static void read_designs(gsel_h5 *file, gsel_outline *outline, gsel_arena *arena)
{
    const int least[DESIGN_COLUMNS] = {2, 1, 0, 1, -1};
    const int most[DESIGN_COLUMNS] = {GSEL_MAX_VARIABLES, GSEL_MAX_GROUPS, GSEL_MAX_COVARIATES,
                                      GSEL_MAX_ROWS, outline->graph_count - 1};
    const int32_t *columns[DESIGN_COLUMNS];
    gsel_arena scratch = {0};
    for (int which = 0; which < DESIGN_COLUMNS; which++)
        columns[which] =
            read_integers(file, integers(design_paths[which], "design", outline->designs),
                          least[which], most[which], &scratch);
    bool binary = strcmp(gsel_h5_text(file, "data_kind", &scratch), "binary") == 0;
    outline->design_graphs = gsel_h5_allocate(file, arena, outline->designs, sizeof(int));
    outline->shapes = gsel_h5_allocate(file, arena, outline->designs, sizeof(gsel_shape));
    for (size_t design = 0; outline->shapes && design < outline->designs; design++) {
        outline->shapes[design] = (gsel_shape){
            binary ? GSEL_BINARY : GSEL_CONTINUOUS, columns[VARIABLES][design],
            columns[GROUPS][design], columns[COVARIATES][design], (size_t)columns[ROWS][design]};
        outline->design_graphs[design] = columns[GRAPH][design];
    }
    gsel_arena_free(&scratch);
}

void gsel_study_outline_read(gsel_h5 *file, gsel_outline *outline, gsel_arena *arena)
{
    *outline = (gsel_outline){0};
    outline->seed = read_integer(file, "seed", 0, GSEL_MAX_SEED);
    outline->replicates = read_integer(file, "replicates", 1, GSEL_MAX_REPLICATES);
    outline->shards = read_integer(file, "shards", 1, GSEL_MAX_SHARDS);
    outline->shard = read_integer(file, "shard", 0, outline->shards - 1);
    outline->model = gsel_h5_text(file, "model", arena);
    const char *store = gsel_h5_text(file, "store", arena);
    while (outline->store < GSEL_STORE_ESTIMATES &&
           strcmp(store, gsel_store_names[outline->store]) != 0)
        outline->store++;

    int count;
    const char **yaml = gsel_h5_read_strings(file, "study/resolved", 1, 1, &count, arena);
    const char *first_line_end = count ? strchr(*yaml, '\n') : NULL;
    if (gsel_h5_require(file, first_line_end != NULL, "study/resolved"))
        outline->resolved = first_line_end + 1;
    outline->labels = gsel_h5_read_strings(file, "study/labels", 1, GSEL_MAX_ARMS, &count, arena);
    outline->method_names =
        gsel_h5_read_strings(file, "study/methods", count, count, &outline->method_count, arena);
    outline->metric_names =
        gsel_h5_read_strings(file, "study/metrics", 1, 1000, &outline->metric_count, arena);
    read_sweep(file, outline, arena);
    read_graphs(file, outline, arena);
    read_designs(file, outline, arena);
    outline->method_revisions = read_revisions(
        file, integers(method_revisions_path, "method", outline->method_count), arena);
    const int32_t *revision =
        read_revisions(file, integers(model_revision_path, "model", 1), arena);
    outline->model_revision = revision ? *revision : 0;
    gsel_h5_layout bidirected = bidirected_layout(outline);
    if (gsel_h5_has(file, bidirected.path))
        outline->bidirected = gsel_h5_read(file, bidirected, arena);
}
