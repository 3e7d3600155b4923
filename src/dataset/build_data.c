/* From the checked and coded columns to a data set, with the rows sorted by group. */
#include <string.h>

#include "dataset/raw_table.h"

/* Into `binary` or else `numbers`. */
static void copy_rows(const gsel_raw_table *raw, const gsel_raw_column *column,
                      const gsel_data *data, uint8_t *binary, double *numbers)
{
    size_t next[GSEL_MAX_GROUPS];
    memcpy(next, data->group_start, sizeof next);
    for (size_t row = 0; row < raw->row_count; row++) {
        uint16_t group = raw->rows[row].group;
        if (group == GSEL_ROW_LEFT_OUT)
            continue;
        double value = gsel_column_number(column, row);
        if (binary)
            binary[next[group]++] = isnan(value) ? GSEL_MISSING : (uint8_t)value;
        else
            numbers[next[group]++] = value;
    }
}

/* Those of the rows that are used. */
static gsel_levels levels_of(const gsel_raw_table *raw, const gsel_raw_column *column)
{
    gsel_levels levels = {0};
    for (size_t row = 0; row < raw->row_count; row++)
        if (raw->rows[row].group != GSEL_ROW_LEFT_OUT)
            gsel_levels_add(&levels, gsel_column_number(column, row));
    return levels;
}

/* The text that was coded as this number; "" if there is none. */
static const char *level_name(const gsel_raw_column *column, double number, gsel_arena *arena)
{
    for (int i = 0; i < column->spelling_count; i++)
        if (column->spellings[i].cell.number == number)
            return gsel_arena_printf(arena, "%s", column->spellings[i].text);
    return "";
}

static gsel_status add_variable(const gsel_raw_table *raw, int index, gsel_data *data,
                                gsel_error *err)
{
    const gsel_raw_column *column = raw->used[index];
    size_t first = index * data->shape.n;
    data->names[index] = gsel_arena_printf(&data->arena, "%s", column->name);
    copy_rows(raw, column, data, data->binary ? data->binary + first : NULL,
              data->values ? data->values + first : NULL);
    if (data->binary || column->type == GSEL_TYPE_CONTINUOUS)
        return GSEL_OK;
    gsel_levels levels = levels_of(raw, column);
    if (gsel_arena_check(&data->arena, err) || gsel_data_set_type(data, index, column->type, err))
        return err->code;
    for (int level = 0; level < levels.count && data->variables[index].level_names; level++)
        data->variables[index].level_names[level] =
            level_name(column, levels.values[level], &data->arena);
    return GSEL_OK;
}

static int count_stored_columns(const gsel_raw_table *raw, const gsel_raw_column *covariate)
{
    int levels = covariate->type == GSEL_TYPE_NOMINAL ? levels_of(raw, covariate).count : 0;
    return levels > 1 ? levels : 1;
}

static void add_covariate(const gsel_raw_table *raw, const gsel_raw_column *column, int first,
                          int count, gsel_data *data)
{
    gsel_arena *arena = &data->arena;
    copy_rows(raw, column, data, NULL, data->covariates + first * data->shape.n);
    data->covariate_names[first] = gsel_arena_printf(arena, "%s", column->name);
    if (count == 1)
        return;
    gsel_levels levels = levels_of(raw, column);
    gsel_data_set_indicators(data, first, &levels);
    data->covariate_set_names[first] = data->covariate_names[first];
    for (int level = 0; level < count; level++) {
        const char *name = level_name(column, levels.values[level], arena);
        data->covariate_names[first + level] =
            gsel_arena_printf(arena, "%s=%s", column->name, name ? name : "");
    }
}

/* A factor's levels are numbered in the order of the groups. */
static void add_groups(const gsel_raw_table *raw, gsel_data *data)
{
    for (int group = 0; group < data->shape.q; group++)
        data->group_names[group] = gsel_arena_printf(&data->arena, "%s", raw->group_names[group]);
    for (int i = 0; i < raw->factor_count; i++) {
        const gsel_raw_factor *factor = &raw->factors[i];
        data->grouping.factors = i + 1;
        data->grouping.names[i] = gsel_arena_printf(&data->arena, "%s", factor->column->name);
        int numbers[GSEL_MAX_LABELS] = {0}, count = 0; /* from 1 */
        for (int group = 0; group < data->shape.q; group++) {
            int *number = &numbers[factor->level_of[raw->group_labels[group]]];
            *number = *number ? *number : ++count;
            data->grouping.levels[i][group] = *number - 1;
        }
    }
}

static gsel_status add_weights(const gsel_raw_table *raw, gsel_data *data, gsel_error *err)
{
    data->row_weights = GSEL_NEW(&data->arena, double, data->shape.n);
    if (gsel_arena_check(&data->arena, err) != GSEL_OK)
        return err->code;
    copy_rows(raw, raw->weights, data, NULL, data->row_weights);
    return gsel_data_check_row_weights(data, err);
}

/* Numbered in the order of their first rows. */
static gsel_status add_subjects(gsel_raw_table *raw, gsel_data *data, gsel_error *err)
{
    gsel_name_index index = gsel_name_index_new((int)data->shape.n, &raw->arena);
    data->subjects = GSEL_NEW(&data->arena, int, data->shape.n);
    if (gsel_arena_check(&raw->arena, err) || gsel_arena_check(&data->arena, err))
        return err->code;
    size_t next[GSEL_MAX_GROUPS];
    memcpy(next, data->group_start, sizeof next);
    const char *name = (const char *)raw->subject_names.data;
    for (size_t row = 0; row < raw->row_count; row++, name += strlen(name) + 1)
        if (raw->rows[row].group != GSEL_ROW_LEFT_OUT)
            data->subjects[next[raw->rows[row].group]++] = gsel_name_index_add(&index, name);
    return gsel_arena_check(&raw->arena, err);
}

gsel_status gsel_raw_build(gsel_raw_table *raw, gsel_data *data, gsel_error *err)
{
    gsel_shape shape = raw->shape;
    shape.covariates = 0;
    for (int i = shape.p; i < raw->used_count; i++)
        shape.covariates += count_stored_columns(raw, raw->used[i]);
    if (gsel_data_init(data, shape, raw->group_sizes, err) != GSEL_OK)
        return err->code;
    for (int i = 0; i < shape.p; i++) {
        if (add_variable(raw, i, data, err) != GSEL_OK)
            return err->code;
        gsel_column_free_rows(raw->used[i]);
    }
    for (int i = shape.p, first = 0; i < raw->used_count; i++) {
        int count = count_stored_columns(raw, raw->used[i]);
        add_covariate(raw, raw->used[i], first, count, data);
        gsel_column_free_rows(raw->used[i]);
        first += count;
    }
    add_groups(raw, data);
    if (raw->subject && add_subjects(raw, data, err) != GSEL_OK)
        return err->code;
    return raw->weights ? add_weights(raw, data, err) : gsel_arena_check(&data->arena, err);
}
