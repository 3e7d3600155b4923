/* The `ising` simulator: binary data with one Ising graph per group. */
#include <string.h>

#include "simulate/ising_design.h"
#include "simulate/ising_model.h"

static gsel_status ising_shape(const gsel_design *design, gsel_shape *shape, gsel_error *err)
{
    gsel_ising_design ising;
    gsel_status status = gsel_ising_design_read(design, &ising, err);
    *shape = ising.shape;
    return status;
}

static void add_neighbour(gsel_ising_model *model, int vertex, int neighbour, double weight)
{
    size_t at = --model->first[vertex];
    model->neighbours[at] = neighbour;
    model->weights[at] = weight;
}

static void list_neighbours(const gsel_truth *truth, int group, gsel_ising_model *model,
                            gsel_arena *arena)
{
    int p = model->p;
    size_t count = gsel_graph_list(&truth->graph, group, NULL);
    gsel_edge *edges = GSEL_NEW(arena, gsel_edge, count);
    model->first = GSEL_NEW(arena, size_t, p + 1);
    model->neighbours = GSEL_NEW(arena, int, 2 * count);
    model->weights = GSEL_NEW(arena, double, 2 * count);
    if (arena->failed)
        return;
    gsel_graph_list(&truth->graph, group, edges);
    for (size_t i = 0; i < count; i++) {
        model->first[edges[i].a]++;
        model->first[edges[i].b]++;
    }
    for (int vertex = 0; vertex < p; vertex++)
        model->first[vertex + 1] += model->first[vertex];
    for (size_t i = 0; i < count; i++) {
        gsel_edge edge = edges[i];
        double weight = truth->weights[group * gsel_pairs(p) + gsel_pair_index(p, edge.a, edge.b)];
        add_neighbour(model, edge.a, edge.b, weight);
        add_neighbour(model, edge.b, edge.a, weight);
    }
}

static void draw_rows(const gsel_settings *keys, const gsel_ising_model *model,
                      gsel_ising_rows rows, gsel_arena *arena)
{
    bool *left = GSEL_NEW(arena, bool, model->p);
    if (arena->failed)
        return;
    if (gsel_settings_is(keys, "sampler", "sequential"))
        gsel_ising_draw_sequential(model, rows, arena);
    else
        gsel_ising_draw_exact(model, rows, left, arena);
    if (memchr(left, true, model->p))
        gsel_ising_draw_gibbs(model, left, (int)gsel_settings_number(keys, "thinning"), rows,
                              arena);
}

static void hide_values(double chance, int p, gsel_ising_rows rows)
{
    for (int vertex = 0; chance > 0 && vertex < p; vertex++) {
        gsel_rng rng = gsel_ising_column_rng(gsel_stream_named(rows.stream, "missing"), vertex);
        for (size_t row = 0; row < rows.count; row++)
            if (gsel_rng_uniform(&rng) < chance)
                rows.values[vertex * rows.stride + row] = GSEL_MISSING;
    }
}

static gsel_status draw_group(const gsel_settings *keys, const gsel_truth *truth,
                              const double *main_effects, int group, gsel_stream stream,
                              gsel_data *data, gsel_error *err)
{
    gsel_arena arena = {0};
    gsel_ising_model model = {.p = data->shape.p,
                              .main_effects = main_effects,
                              .baseline = gsel_settings_number(keys, "centred") / 2};
    gsel_ising_rows rows = {.values = data->binary + data->group_start[group],
                            .count = gsel_data_rows(data, group),
                            .stride = data->shape.n,
                            .stream = gsel_stream_numbered(stream, group)};
    list_neighbours(truth, group, &model, &arena);
    draw_rows(keys, &model, rows, &arena);
    hide_values(gsel_settings_number(keys, "missing"), model.p, rows);
    gsel_status status = gsel_arena_check(&arena, err);
    gsel_arena_free(&arena);
    return status;
}

static void copy_names(const char **to, const char *const *from, int count, gsel_arena *arena)
{
    for (int i = 0; from && i < count; i++)
        to[i] = gsel_arena_printf(arena, "%s", from[i]);
}

static gsel_status ising_draw(const gsel_design *design, gsel_stream truth_stream,
                              gsel_stream data_stream, gsel_truth *truth, gsel_data *data,
                              gsel_error *err)
{
    gsel_ising_design ising;
    if (gsel_ising_design_read(design, &ising, err) ||
        gsel_data_init(data, ising.shape, ising.rows, err))
        return err->code;
    double *main_effects = GSEL_NEW(&truth->arena, double, ising.shape.p);
    if (gsel_ising_design_draw(&ising, truth_stream, truth, main_effects, err))
        return err->code;
    for (int group = 0; group < ising.shape.q; group++)
        if (draw_group(design->keys, truth, main_effects, group, data_stream, data, err))
            return err->code;

    const gsel_graph *file = design->graph;
    if (file)
        copy_names(data->names, file->names, file->p, &data->arena);
    if (file && file->q > 1)
        copy_names(data->group_names, file->group_names, file->q, &data->arena);
    return gsel_arena_check(&data->arena, err);
}

const gsel_simulator gsel_ising_simulator = {
    .name = "ising",
    .summary = "binary data from one Ising graph per group",
    .revision = 1,
    .keys = {gsel_ising_keys},
    .shape = ising_shape,
    .draw = ising_draw,
};
