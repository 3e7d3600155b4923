#include "fit/data.h"

#include <math.h>

static gsel_status check_limit(size_t count, size_t least, size_t most, const char *what,
                               gsel_error *err)
{
    if (count >= least && count <= most)
        return GSEL_OK;
    return gsel_fail(err, GSEL_BAD_INPUT, "the number of %s is %zu; it must be from %zu to %zu",
                     what, count, least, most);
}

static void set_plain_types(gsel_data *data)
{
    static const char *zero_and_one[] = {"0", "1"};
    for (int i = 0; i < data->shape.p; i++)
        data->variables[i] = data->binary ? (gsel_variable){GSEL_TYPE_BINARY, 2, zero_and_one}
                                          : (gsel_variable){.type = GSEL_TYPE_CONTINUOUS};
    for (int j = 0; j < data->shape.covariates; j++)
        data->covariate_sets[j] = j;
    data->grouping = (gsel_grouping){.factors = 1, .names = {"group"}};
    for (int group = 0; group < data->shape.q; group++)
        data->grouping.levels[0][group] = group;
}

gsel_status gsel_data_init(gsel_data *data, gsel_shape shape, const size_t *group_sizes,
                           gsel_error *err)
{
    if (check_limit(shape.p, 2, GSEL_MAX_VARIABLES, "variables", err) ||
        check_limit(shape.q, 1, GSEL_MAX_GROUPS, "groups", err) ||
        check_limit(shape.covariates, 0, GSEL_MAX_COVARIATES, "covariates", err))
        return err->code;
    *data = (gsel_data){.shape = shape};
    for (int group = 0; group < shape.q; group++) {
        if (check_limit(group_sizes[group], 1, GSEL_MAX_ROWS, "rows in a group", err))
            return err->code;
        data->group_start[group + 1] = data->group_start[group] + group_sizes[group];
    }
    size_t n = data->shape.n = data->group_start[shape.q];
    if (check_limit(n, 1, GSEL_MAX_ROWS, "rows", err))
        return err->code;

    gsel_arena *arena = &data->arena;
    if (shape.kind == GSEL_BINARY)
        data->binary = GSEL_NEW(arena, uint8_t, n * shape.p);
    else
        data->values = GSEL_NEW(arena, double, n *shape.p);
    data->covariates = GSEL_NEW(arena, double, n *shape.covariates);
    data->names = GSEL_NEW(arena, const char *, shape.p);
    data->group_names = GSEL_NEW(arena, const char *, shape.q);
    data->covariate_names = GSEL_NEW(arena, const char *, shape.covariates);
    data->variables = GSEL_NEW(arena, gsel_variable, shape.p);
    data->covariate_sets = GSEL_NEW(arena, int, shape.covariates);
    data->covariate_set_names = GSEL_NEW(arena, const char *, shape.covariates);
    if (gsel_arena_check(arena, err) != GSEL_OK)
        return err->code;
    set_plain_types(data);
    return GSEL_OK;
}

static void name_rest(const char **names, int count, char letter, int first, gsel_arena *arena)
{
    for (int i = 0; i < count; i++)
        if (!names[i])
            names[i] = gsel_arena_printf(arena, "%c%d", letter, first + i);
}

gsel_status gsel_data_name_rest(gsel_data *data, gsel_error *err)
{
    name_rest(data->names, data->shape.p, 'v', 1, &data->arena);
    name_rest(data->group_names, data->shape.q, 'g', 0, &data->arena);
    name_rest(data->covariate_names, data->shape.covariates, 'x', 1, &data->arena);
    return gsel_arena_check(&data->arena, err);
}

void gsel_data_free(gsel_data *data)
{
    gsel_arena_free(&data->arena);
    *data = (gsel_data){0};
}

int gsel_data_find_type(const gsel_data *data, gsel_variable_type type)
{
    for (int i = 0; i < data->shape.p; i++)
        if (data->variables[i].type == type)
            return i;
    return -1;
}

size_t gsel_data_missing(const gsel_data *data)
{
    size_t missing = 0;
    for (size_t cell = 0; cell < data->shape.n * data->shape.p; cell++)
        missing += data->binary ? data->binary[cell] == GSEL_MISSING : !!isnan(data->values[cell]);
    for (size_t cell = 0; cell < data->shape.n * data->shape.covariates; cell++)
        missing += !!isnan(data->covariates[cell]);
    return missing;
}

gsel_status gsel_data_check_row_weights(const gsel_data *data, gsel_error *err)
{
    for (int group = 0; group < data->shape.q; group++) {
        size_t row = data->group_start[group];
        while (row < data->group_start[group + 1] && data->row_weights[row] == 0)
            row++;
        if (row == data->group_start[group + 1])
            return gsel_fail(err, GSEL_BAD_INPUT, "every row weight is 0 in the group '%s'",
                             data->group_names[group]);
    }
    return GSEL_OK;
}

gsel_status gsel_data_check_covariates(const gsel_data *data, gsel_error *err)
{
    size_t n = data->shape.n;
    for (int j = 0; j < data->shape.covariates; j++) {
        size_t missing = 0;
        for (size_t row = 0; row < n; row++)
            missing += !!isnan(data->covariates[j * n + row]);
        if (missing > 0)
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "covariate '%s' is missing in %zu of %zu rows, which cannot be "
                             "adjusted for it; give --complete-rows to leave out incomplete rows, "
                             "or leave out the covariate",
                             data->covariate_names[j], missing, n);
    }
    return GSEL_OK;
}
