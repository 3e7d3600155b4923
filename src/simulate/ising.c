/* The `ising` simulator: binary data with one Ising graph per group. */
#include "simulate/ising_design.h"
#include "simulate/ising_model.h"

static gsel_status ising_shape(const gsel_design *design, gsel_shape *shape, gsel_error *err)
{
    gsel_ising_design ising;
    gsel_status status = gsel_ising_design_read(design, &ising, err);
    *shape = ising.shape;
    return status;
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
    gsel_ising_list_neighbours(&truth->graph, truth->weights, group, &model, &arena);
    if (gsel_settings_is(keys, "sampler", "sequential"))
        gsel_ising_draw_sequential(&model, rows, &arena);
    else
        gsel_ising_draw_joint(&model, (int)gsel_settings_number(keys, "thinning"), rows, &arena);
    hide_values(gsel_settings_number(keys, "missing"), model.p, rows);
    gsel_status status = gsel_arena_check(&arena, err);
    gsel_arena_free(&arena);
    return status;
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
    return GSEL_OK;
}

const gsel_simulator gsel_ising_simulator = {
    .name = "ising",
    .summary = "binary data from one Ising graph per group",
    .revision = 1,
    .keys = {gsel_ising_keys},
    .shape = ising_shape,
    .draw = ising_draw,
};
