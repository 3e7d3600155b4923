#include "store/fit_columns.h"

#include "fit/levels.h"

static gsel_fit_columns new_columns(const gsel_shape *shape, gsel_arena *arena)
{
    int most = shape->p + shape->covariates;
    return (gsel_fit_columns){.names = GSEL_NEW(arena, const char *, most),
                              .types = GSEL_NEW(arena, const char *, most),
                              .levels = GSEL_NEW(arena, double, most),
                              .missing = GSEL_NEW(arena, double, most)};
}

static void add(gsel_fit_columns *columns, const char *name, gsel_variable_type type, int levels,
                double missing)
{
    int i = columns->count++;
    columns->names[i] = name;
    columns->types[i] = gsel_type_name(type);
    columns->levels[i] = type == GSEL_TYPE_CONTINUOUS ? NAN : (double)levels;
    columns->missing[i] = missing;
}

static void add_covariate(gsel_fit_columns *columns, const gsel_data *data, int first)
{
    size_t n = data->shape.n;
    gsel_levels levels = gsel_levels_of(data->covariates + first * n, n, 1);
    double missing = (double)(n - levels.observed);
    int end = first + 1;
    while (end < data->shape.covariates && data->covariate_sets[end] == first)
        end++;
    if (data->covariate_set_names[first])
        add(columns, data->covariate_set_names[first], GSEL_TYPE_NOMINAL, end - first, missing);
    else
        add(columns, data->covariate_names[first],
            levels.count == 2 ? GSEL_TYPE_BINARY : GSEL_TYPE_CONTINUOUS, 2, missing);
}

gsel_fit_columns gsel_fit_columns_of(const gsel_data *data, gsel_arena *arena)
{
    gsel_fit_columns columns = new_columns(&data->shape, arena);
    for (int i = 0; i < data->shape.p && !arena->failed; i++) {
        size_t missing = 0;
        for (size_t row = 0; row < data->shape.n; row++)
            missing += !gsel_data_observed(data, i, row);
        add(&columns, data->names[i], data->variables[i].type, data->variables[i].levels,
            (double)missing);
    }
    for (int j = 0; j < data->shape.covariates && !arena->failed; j++)
        if (data->covariate_sets[j] == j)
            add_covariate(&columns, data, j);
    return columns;
}

static gsel_h5_layout layout_of(const char *path, size_t count)
{
    return (gsel_h5_layout){.path = path, .axes = {{"column", count}}};
}

void gsel_fit_columns_write(gsel_h5 *file, const gsel_fit_columns *columns)
{
    gsel_h5_axis axis = {"column", columns->count};
    gsel_h5_write_strings(file, "columns/name", axis, columns->names);
    gsel_h5_write_strings(file, "columns/type", axis, columns->types);
    gsel_h5_write(file, layout_of("columns/levels", axis.length), columns->levels);
    gsel_h5_write(file, layout_of("columns/missing", axis.length), columns->missing);
}

gsel_fit_columns gsel_fit_columns_read(gsel_h5 *file, const gsel_shape *shape,
                                       const char *const *names, const char *const *covariate_names,
                                       gsel_arena *arena)
{
    gsel_fit_columns columns = new_columns(shape, arena);
    if (!gsel_h5_require(file, !arena->failed, "columns"))
        return columns;
    if (!gsel_h5_has(file, "columns")) {
        for (int i = 0; i < shape->p; i++)
            add(&columns, names[i],
                shape->kind == GSEL_BINARY ? GSEL_TYPE_BINARY : GSEL_TYPE_CONTINUOUS, 2, NAN);
        for (int j = 0; j < shape->covariates; j++)
            add(&columns, covariate_names[j], GSEL_TYPE_CONTINUOUS, 0, NAN);
        return columns;
    }
    int *count = &columns.count;
    columns.names = gsel_h5_read_strings(file, "columns/name", shape->p,
                                         shape->p + shape->covariates, count, arena);
    columns.types = gsel_h5_read_strings(file, "columns/type", *count, *count, count, arena);
    columns.levels = gsel_h5_read(file, layout_of("columns/levels", *count), arena);
    columns.missing = gsel_h5_read(file, layout_of("columns/missing", *count), arena);
    return columns;
}

static const char level_names_path[] = "names/levels";

void gsel_fit_levels_write(gsel_h5 *file, const gsel_data *data)
{
    const char **names =
        GSEL_NEW(&file->arena, const char *, (size_t)data->shape.p *GSEL_MAX_LEVELS);
    size_t count = 0;
    for (int v = 0; names && v < data->shape.p; v++)
        for (int level = 0; level < data->variables[v].levels; level++)
            names[count++] = data->variables[v].level_names[level];
    if (file->status == GSEL_OK)
        file->status = gsel_arena_check(&file->arena, file->err);
    gsel_h5_write_strings(file, level_names_path, (gsel_h5_axis){"level", count}, names);
}

size_t gsel_fit_levels_read(gsel_h5 *file, int p, gsel_fit_columns *columns, gsel_arena *arena)
{
    double cells = 1, levels = 0;
    bool is_sound = file->status == GSEL_OK && columns->count >= p;
    for (int v = 0; is_sound && v < p; v++) {
        double own = columns->levels[v];
        is_sound = own >= 1 && own <= GSEL_MAX_LEVELS && own == floor(own);
        cells *= own;
        levels += own;
    }
    if (!gsel_h5_require(file, is_sound && cells <= INT32_MAX, level_names_path))
        return 0;
    int count;
    columns->level_names =
        gsel_h5_read_strings(file, level_names_path, (int)levels, (int)levels, &count, arena);
    return (size_t)cells;
}
