/* The `fitted` simulator: data from the model of a fit, whose selected graph is the truth. */
#include "fit/levels.h"
#include "graph/profile.h"
#include "simulate/fitted_kinds.h"
#include "simulate/simulator.h"

static const gsel_setting keys[] = {
    {GSEL_FIT_KEY, GSEL_GRAPH,
     .help = "the results file of a fit, which stands for its selected graph"},
    {"samples", GSEL_INTEGERS, NULL, 1, GSEL_MAX_ROWS,
     .help = "rows in each group; as many as the fit had"},
    {"reading", GSEL_CHOICE, "undirected", .choices = GSEL_READINGS,
     .help = "that of the fit, which the methods then follow"},
    {"missing", GSEL_REAL, "0", 0, 0.99, .help = "the chance that a variable's value is missing"},
    {0},
};

static gsel_status read_shape(const gsel_design *design, gsel_shape *shape, size_t *rows,
                              gsel_error *err)
{
    const gsel_fitted_model *fitted = design->fitted;
    if (!fitted)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "from must name the results file of a fit, as in `from: pilot.h5`");
    if (gsel_settings_is(design->keys, "reading", "bidirected") != fitted->is_bidirected)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "reading must be that of the fit; write `reading: %s`",
                         fitted->is_bidirected ? "bidirected" : "undirected");
    const gsel_value *samples = gsel_settings_find(design->keys, "samples");
    *shape = fitted->shape;
    if (samples->count > 1 && samples->count != shape->q)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "samples has %d values; give one, or one for each of %d groups",
                         samples->count, shape->q);
    shape->n = 0;
    for (int group = 0; group < shape->q; group++)
        shape->n += rows[group] =
            samples->text ? (size_t)samples->numbers[group % samples->count] : fitted->rows[group];
    return GSEL_OK;
}

static gsel_status shape_of(const gsel_design *design, gsel_shape *shape, gsel_error *err)
{
    return read_shape(design, shape, (size_t[GSEL_MAX_GROUPS]){0}, err);
}

static void hide_values(double chance, int group, gsel_stream stream, gsel_data *data)
{
    gsel_rng rng = gsel_rng_start(gsel_stream_named(stream, "missing"));
    size_t n = data->shape.n;
    for (size_t row = data->group_start[group]; chance > 0 && row < data->group_start[group + 1];
         row++)
        for (size_t at = row; at < n * data->shape.p; at += n) {
            if (gsel_rng_uniform(&rng) >= chance)
                continue;
            if (data->binary)
                data->binary[at] = GSEL_MISSING;
            else
                data->values[at] = NAN;
        }
}

/* A variable that does not vary in these rows stays a constant number. */
static gsel_status set_types(const gsel_fitted_model *fitted, gsel_data *data, gsel_error *err)
{
    size_t n = data->shape.n;
    for (int a = 0; a < data->shape.p; a++) {
        gsel_variable_type type = (gsel_variable_type)fitted->margins.types[a];
        if (type != GSEL_TYPE_CONTINUOUS && gsel_levels_of(data->values + a * n, n, 1).count > 1 &&
            gsel_data_set_type(data, a, type, err) != GSEL_OK)
            return err->code;
    }
    return GSEL_OK;
}

static gsel_status draw(const gsel_design *design, gsel_stream truth_stream,
                        gsel_stream data_stream, gsel_truth *truth, gsel_data *data,
                        gsel_error *err)
{
    (void)truth_stream;
    const gsel_fitted_model *fitted = design->fitted;
    gsel_shape shape;
    size_t rows[GSEL_MAX_GROUPS];
    if (read_shape(design, &shape, rows, err) || gsel_data_init(data, shape, rows, err))
        return err->code;
    *truth = (gsel_truth){fitted->graph, fitted->weights, .predictors = fitted->predictors};
    gsel_status status = GSEL_OK;
    for (int group = 0; group < shape.q && status == GSEL_OK; group++) {
        gsel_arena arena = {0};
        gsel_stream stream = gsel_stream_numbered(data_stream, group);
        if (fitted->fields)
            gsel_fitted_draw_mixed(fitted, group, stream, data, &arena);
        else if (shape.kind == GSEL_BINARY)
            gsel_fitted_draw_binary(fitted, group, stream, data, &arena);
        else
            gsel_fitted_draw_gaussian(fitted, group, stream, data, &arena);
        hide_values(gsel_settings_number(design->keys, "missing"), group, stream, data);
        status = gsel_arena_check(&arena, err);
        gsel_arena_free(&arena);
    }
    return status == GSEL_OK && fitted->fields && data->values ? set_types(fitted, data, err)
                                                               : status;
}

const gsel_simulator gsel_fitted_simulator = {
    .name = "fitted",
    .summary = "data like those of a fit, with its selected graph as the truth",
    .revision = 1,
    .draws_types = true,
    .keys = {keys},
    .shape = shape_of,
    .draw = draw,
};
