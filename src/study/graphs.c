/* The graph files that a study names. */
#include <inttypes.h>
#include <string.h>

#include "dataset/graph_file.h"
#include "simulate/fitted_model.h"
#include "study/loading.h"

const char *gsel_settings_graph_path(const gsel_settings *settings)
{
    for (int i = 0; i < settings->count; i++) {
        const gsel_value *value = &settings->values[i];
        if (value->setting->type == GSEL_GRAPH && value->number < 0)
            return value->text;
    }
    return NULL;
}

/* NULL if memory ran out. */
static const char *beside_study(const gsel_loading *loading, const char *path, gsel_arena *arena)
{
    const char *study_path = loading->document.path, *slash = strrchr(study_path, '/');
    int folder =
        slash && *path != '/' && !loading->options->tree ? (int)(slash + 1 - study_path) : 0;
    return gsel_arena_printf(arena, "%.*s%s", folder, study_path, path);
}

static gsel_status read_beside_study(gsel_loading *loading, const char *path,
                                     const gsel_data *names, gsel_named_graph *file,
                                     gsel_error *err)
{
    const char *full = beside_study(loading, path, &loading->scratch);
    if (!full)
        return gsel_arena_check(&loading->scratch, err);
    return gsel_graph_file_load_weighted(full, loading->options->encoding, names, file,
                                         &loading->study->arena, err);
}

static void list_scripts(const gsel_program *program, gsel_bytes *paths)
{
    if (program)
        gsel_bytes_put(paths, program->scripts.paths, program->scripts.count * sizeof(char *));
}

void gsel_loading_list_inputs(const gsel_loading *loading)
{
    gsel_study *study = loading->study;
    gsel_bytes scripts = {0};
    list_scripts(study->generator ? study->generator->program : NULL, &scripts);
    for (int method = 0; method < study->outline.method_count; method++)
        list_scripts(study->methods[method].program, &scripts);
    int graphs = study->outline.graph_count;
    study->arena.failed |= scripts.failed;
    study->inputs =
        GSEL_NEW(&study->arena, const char *, graphs + scripts.size / sizeof(char *) + 2);
    if (study->inputs) {
        study->inputs[0] = gsel_arena_printf(&study->arena, "%s", loading->document.path);
        for (int graph = 0; graph < graphs; graph++)
            study->inputs[1 + graph] =
                beside_study(loading, loading->graph_paths[graph], &study->arena);
        if (scripts.data)
            memcpy(study->inputs + 1 + graphs, scripts.data, scripts.size);
    }
    gsel_bytes_free(&scripts);
}

static const char *name_by_contents(const gsel_named_graph *file, gsel_arena *arena)
{
    const gsel_graph *graph = &file->graph;
    gsel_stream digest = gsel_stream_numbered((gsel_stream){{0}}, (uint64_t)graph->p);
    for (int variable = 0; variable < graph->p; variable++)
        digest = gsel_stream_named(digest, graph->names[variable]);
    for (int group = 0; group < graph->q; group++)
        digest = gsel_stream_named(digest, graph->group_names[group]);
    for (size_t edge = 0; edge < graph->q * gsel_pairs(graph->p); edge++) {
        if (!graph->edges[edge])
            continue;
        digest = gsel_stream_numbered(digest, edge);
        if (file->weights) {
            uint64_t bits;
            memcpy(&bits, &file->weights[edge], sizeof bits);
            digest = gsel_stream_numbered(digest, bits);
        }
    }
    if (file->fitted)
        return gsel_arena_printf(arena, "fit-%016" PRIx64 ".h5",
                                 gsel_stream_numbered(digest, file->fitted->digest.key[3]).key[3]);
    return gsel_arena_printf(arena, "graph-%016" PRIx64 ".csv", digest.key[3]);
}

int gsel_loading_find_graph(const gsel_loading *loading, const char *path)
{
    for (int graph = 0; path && graph < loading->study->outline.graph_count; graph++)
        if (strcmp(loading->graph_paths[graph], path) == 0)
            return graph;
    return -1;
}

static gsel_status keep_graph(gsel_loading *loading, const char *path, gsel_named_graph file,
                              gsel_error *err)
{
    gsel_outline *outline = &loading->study->outline;
    gsel_arena *arena = &loading->study->arena;
    if (outline->graph_count == GSEL_MAX_STUDY_GRAPHS)
        return gsel_fail(err, GSEL_BAD_INPUT, "a study may name %d graph files",
                         GSEL_MAX_STUDY_GRAPHS);
    if (!outline->graphs) {
        outline->graphs = GSEL_NEW(arena, gsel_named_graph, GSEL_MAX_STUDY_GRAPHS);
        loading->graph_paths = GSEL_NEW(arena, const char *, GSEL_MAX_STUDY_GRAPHS);
    }
    if (gsel_arena_check(arena, err) != GSEL_OK)
        return err->code;
    loading->graph_paths[outline->graph_count] = path;
    file.name = name_by_contents(&file, arena);
    outline->graphs[outline->graph_count++] = file;
    return GSEL_OK;
}

gsel_status gsel_loading_add_graph(gsel_loading *loading, const char *path, bool is_fit,
                                   gsel_error *err)
{
    if (gsel_loading_find_graph(loading, path) >= 0)
        return GSEL_OK;
    if (is_fit && loading->options->fit)
        return keep_graph(loading, path, *loading->options->fit, err);
    gsel_named_graph file;
    const char *full = beside_study(loading, path, &loading->scratch);
    if (gsel_arena_check(&loading->scratch, err) ||
        (is_fit ? loading->options->read_fit(full, &file, &loading->study->arena, err)
                : read_beside_study(loading, path, NULL, &file, err)))
        return err->code;
    return keep_graph(loading, path, file, err);
}

gsel_status gsel_loading_add_names(gsel_loading *loading, const gsel_data *data, int *position,
                                   gsel_error *err)
{
    gsel_arena *arena = &loading->study->arena;
    gsel_named_graph file = {.graph = gsel_graph_new(data->shape.p, data->shape.q, arena)};
    file.graph.names = gsel_arena_copy_texts(arena, data->names, data->shape.p);
    file.graph.group_names = gsel_arena_copy_texts(arena, data->group_names, data->shape.q);
    const char *path = arena->failed ? NULL : name_by_contents(&file, arena);
    if (gsel_arena_check(arena, err) ||
        (gsel_loading_find_graph(loading, path) < 0 && keep_graph(loading, path, file, err)))
        return err->code;
    *position = gsel_loading_find_graph(loading, path);
    return GSEL_OK;
}

const gsel_graph *gsel_study_structure(const gsel_study *study, size_t arm, const char *path)
{
    size_t design = gsel_outline_design(&study->outline, arm);
    const gsel_shape *shape = &study->outline.shapes[design];
    for (const gsel_structure *own = study->structures; own && path; own = own->next)
        if (own->p == shape->p && own->q == shape->q &&
            own->design_graph == study->outline.design_graphs[design] &&
            strcmp(own->path, path) == 0)
            return &own->graph;
    return NULL;
}

gsel_status gsel_loading_add_structure(gsel_loading *loading, size_t arm, const char *path,
                                       gsel_error *err)
{
    gsel_study *study = loading->study;
    if (!path || gsel_study_structure(study, arm, path))
        return GSEL_OK;
    gsel_structure *own = GSEL_NEW(&study->arena, gsel_structure, 1);
    if (!own)
        return gsel_arena_check(&study->arena, err);

    size_t design = gsel_outline_design(&study->outline, arm);
    gsel_data names;
    gsel_status status = gsel_outline_names(&study->outline, design, &names, err);
    *own = (gsel_structure){path, names.shape.p, names.shape.q,
                            study->outline.design_graphs[design], .next = study->structures};
    gsel_named_graph file = {0};
    if (status == GSEL_OK)
        status = read_beside_study(loading, path, &names, &file, err);
    own->graph = file.graph;
    own->graph.names = own->graph.group_names = NULL;
    if (status == GSEL_OK)
        study->structures = own;
    gsel_data_free(&names);
    return status;
}
