/* The `mixed` simulator: ordinal, binary, nominal, count and continuous columns in groups. */
#include "base/numeric.h"
#include "fit/levels.h"
#include "simulate/mixed_design.h"

static const double GAP_RATIO = 3;
static const double MOST_EXPONENT = 200; /* so that the square of a skewed value is finite */

static gsel_status shape_of(const gsel_design *given, gsel_shape *shape, gsel_error *err)
{
    gsel_mixed_design design;
    gsel_status status = gsel_mixed_design_read(given->keys, &design, err);
    *shape = design.shape;
    return status;
}

static const double *draw_confounders(const gsel_mixed_design *design, gsel_mixed_rows rows,
                                      gsel_data *data, gsel_arena *arena)
{
    size_t count = design->confounders, first = data->group_start[rows.group];
    double *confounders = GSEL_NEW(arena, double, rows.count *count);
    gsel_rng rng = gsel_rng_start(gsel_stream_named(rows.stream, "confounders"));
    for (size_t i = 0; confounders && i < rows.count * count; i++) {
        confounders[i] = gsel_rng_normal(&rng);
        if (data->shape.covariates > 0)
            data->covariates[i % count * rows.stride + first + i / count] = confounders[i];
    }
    return confounders;
}

/* What is written down of the values: some are skewed, and some are missing at random. */
static void record(const gsel_mixed_design *design, gsel_mixed_rows rows)
{
    double skew = gsel_settings_number(design->keys, "skew");
    double missing = gsel_settings_number(design->keys, "missing");
    const gsel_drawn_margin *first = &design->margins[rows.group * design->shape.p];
    int median = 0;
    double above = first->values ? 1 - first->shares[0] : 0.5;
    while (above > 0.5)
        above -= first->shares[++median];
    double usual = missing / (1 + (GAP_RATIO - 1) * above);
    gsel_rng rng = gsel_rng_start(gsel_stream_named(rows.stream, "missing"));
    for (size_t row = 0; row < rows.count; row++) {
        double chance = usual * (rows.values[row] > median ? GAP_RATIO : 1);
        for (int a = 0; a < design->shape.p; a++) {
            double *value = &rows.values[a * rows.stride + row];
            if (skew > 0 && design->types[a] == GSEL_DRAWN_CONTINUOUS)
                *value = gsel_portable_exp(fmin(skew * *value, MOST_EXPONENT));
            if (a > 0 && gsel_rng_uniform(&rng) < chance)
                *value = NAN;
        }
    }
}

/* The types that `fit` would find in these values, if it were told the nominal ones. */
static gsel_status set_types(const gsel_mixed_design *design, gsel_data *data, gsel_error *err)
{
    for (int a = 0; a < data->shape.p; a++) {
        gsel_levels levels = gsel_levels_of(data->values + a * data->shape.n, data->shape.n, 1);
        bool nominal = design->types[a] == GSEL_DRAWN_NOMINAL && levels.count > 2;
        if (gsel_data_set_type(data, a, nominal ? GSEL_TYPE_NOMINAL : gsel_levels_type(&levels),
                               err))
            return err->code;
    }
    return GSEL_OK;
}

static gsel_status draw(const gsel_design *given, gsel_stream truth_stream, gsel_stream data_stream,
                        gsel_truth *truth, gsel_data *data, gsel_error *err)
{
    gsel_mixed_design design;
    if (gsel_mixed_design_read(given->keys, &design, err) ||
        gsel_data_init(data, design.shape, design.rows, err) ||
        gsel_mixed_design_draw(&design, truth_stream, truth, err))
        return err->code;
    bool latent = gsel_settings_is(design.keys, "truth", "latent");
    gsel_status status = GSEL_OK;
    for (int group = 0; group < design.shape.q && status == GSEL_OK; group++) {
        gsel_arena arena = {0};
        gsel_mixed_rows rows = {.group = group,
                                .count = design.rows[group],
                                .stride = design.shape.n,
                                .values = data->values + data->group_start[group],
                                .truth_stream = truth_stream,
                                .stream = gsel_stream_numbered(data_stream, group)};
        rows.confounders = draw_confounders(&design, rows, data, &arena);
        (latent ? gsel_mixed_draw_latent : gsel_mixed_draw_field)(&design, rows, &arena);
        record(&design, rows);
        status = gsel_arena_check(&arena, err);
        gsel_arena_free(&arena);
    }
    return status == GSEL_OK ? set_types(&design, data, err) : status;
}

const gsel_simulator gsel_mixed_simulator = {
    .name = "mixed",
    .summary =
        "ordinal, binary, nominal, count and continuous data, from a field or a latent Gaussian",
    .draws_types = true,
    .keys = {gsel_mixed_keys},
    .shape = shape_of,
    .draw = draw,
};
