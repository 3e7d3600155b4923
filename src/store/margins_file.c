#include "store/margins_file.h"

#include "graph/graph.h"

enum {
    LEVELS,
    SETS,
    ACTING,
    MEANS,
    SDS,
    VALUES,
    SHARES,
    CORRELATIONS,
    TYPES,
    SCORED_PAIRS,
    LEVEL_SCORES
};

static gsel_h5_layout layout_of(int array, const gsel_margins *margins, const gsel_shape *shape)
{
    gsel_h5_axis group = {"group", shape->q}, column = {"column", margins->columns},
                 bin = {"bin", margins->bins};
    gsel_h5_axis acting = {"acting", margins->acting_count},
                 scored = {"scored_pair", margins->scored_count};
    const gsel_h5_layout layouts[] = {
        [LEVELS] = {"margins/levels", GSEL_H5_INT32, {column}, 0},
        [SETS] = {"margins/covariate_sets", GSEL_H5_INT32, {{"covariate", shape->covariates}}, 0},
        [ACTING] = {"margins/acting", GSEL_H5_INT32, {acting}, 0},
        [MEANS] = {"margins/mean", GSEL_H5_DOUBLE, {group, column}, 0},
        [SDS] = {"margins/sd", GSEL_H5_DOUBLE, {group, column}, 0},
        [VALUES] = {"margins/value", GSEL_H5_DOUBLE, {group, column, bin}, 0},
        [SHARES] = {"margins/share", GSEL_H5_DOUBLE, {group, column, bin}, 0},
        [CORRELATIONS] = {"margins/correlation",
                          GSEL_H5_DOUBLE,
                          {acting, {"variable_or_acting", shape->p + acting.length}},
                          0},
        [TYPES] = {"margins/type", GSEL_H5_INT32, {{"variable", shape->p}}, 0},
        [SCORED_PAIRS] = {"margins/scored_pair", GSEL_H5_INT32, {scored}, 0},
        [LEVEL_SCORES] = {"margins/level_score", GSEL_H5_DOUBLE, {scored, {"end", 2}, bin}, 0},
    };
    return layouts[array];
}

void gsel_margins_write(gsel_h5 *file, const gsel_data *data, const gsel_estimate *estimate,
                        bool keeps_types)
{
    gsel_margins margins = gsel_margins_of(data, estimate, keeps_types, &file->arena);
    if (file->status == GSEL_OK)
        file->status = gsel_arena_check(&file->arena, file->err);
    const void *arrays[] = {
        margins.levels, margins.covariate_sets, margins.acting,      margins.means,
        margins.sds,    margins.values,         margins.shares,      margins.correlations,
        margins.types,  margins.scored_pairs,   margins.level_scores};
    for (int array = LEVELS; array <= (keeps_types ? LEVEL_SCORES : CORRELATIONS); array++)
        gsel_h5_write(file, layout_of(array, &margins, &data->shape), arrays[array]);
}

static int32_t *read_below(gsel_h5 *file, gsel_h5_layout layout, int bound, gsel_arena *arena)
{
    int32_t *values = gsel_h5_read(file, layout, arena);
    for (size_t i = 0; values && i < layout.axes[0].length; i++)
        gsel_h5_require(file, values[i] >= 0 && values[i] < bound, layout.path);
    return values;
}

static double *read_finite(gsel_h5 *file, gsel_h5_layout layout, gsel_arena *arena)
{
    double *values = gsel_h5_read(file, layout, arena);
    size_t count = layout.axes[0].length * layout.axes[1].length *
                   (layout.axes[2].name ? layout.axes[2].length : 1);
    for (size_t i = 0; values && i < count; i++)
        gsel_h5_require(file, isfinite(values[i]), layout.path);
    return values;
}

static void read_types(gsel_h5 *file, const gsel_shape *shape, gsel_margins *margins,
                       gsel_arena *arena)
{
    size_t pairs = gsel_pairs(shape->p),
           scored = gsel_h5_length(file, layout_of(SCORED_PAIRS, margins, shape).path, 0);
    margins->scored_count =
        gsel_h5_require(file, scored <= pairs, GSEL_MARGINS_PATH) ? (int)scored : 0;
    margins->types =
        read_below(file, layout_of(TYPES, margins, shape), GSEL_TYPE_CONTINUOUS + 1, arena);
    margins->scored_pairs =
        read_below(file, layout_of(SCORED_PAIRS, margins, shape), (int)pairs, arena);
    margins->level_scores = read_finite(file, layout_of(LEVEL_SCORES, margins, shape), arena);
}

gsel_margins gsel_margins_read(gsel_h5 *file, const gsel_shape *shape, gsel_arena *arena)
{
    gsel_margins margins = {.columns = shape->p + shape->covariates};
    size_t bins = gsel_h5_length(file, layout_of(VALUES, &margins, shape).path, 2);
    size_t acting = gsel_h5_length(file, layout_of(ACTING, &margins, shape).path, 0);
    if (!gsel_h5_require(file, bins >= 1 && bins <= GSEL_MOST_BINS && acting <= GSEL_MOST_ACTING,
                         GSEL_MARGINS_PATH))
        return margins;
    margins.bins = (int)bins;
    margins.acting_count = (int)acting;
    margins.levels = read_below(file, layout_of(LEVELS, &margins, shape), margins.bins + 1, arena);
    margins.covariate_sets =
        read_below(file, layout_of(SETS, &margins, shape), shape->covariates, arena);
    margins.acting = read_below(file, layout_of(ACTING, &margins, shape), shape->covariates, arena);
    margins.means = read_finite(file, layout_of(MEANS, &margins, shape), arena);
    margins.sds = read_finite(file, layout_of(SDS, &margins, shape), arena);
    margins.values = read_finite(file, layout_of(VALUES, &margins, shape), arena);
    margins.shares = read_finite(file, layout_of(SHARES, &margins, shape), arena);
    margins.correlations = read_finite(file, layout_of(CORRELATIONS, &margins, shape), arena);
    if (gsel_h5_has(file, layout_of(TYPES, &margins, shape).path))
        read_types(file, shape, &margins, arena);
    return margins;
}
