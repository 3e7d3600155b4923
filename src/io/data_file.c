#include "io/data_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/sheet.h"

static void copy_column(const gsel_sheet *sheet, int index, gsel_data *data)
{
    const gsel_column *column = sheet->used[index];
    size_t n = data->shape.n, next[GSEL_MAX_GROUPS];
    int p = data->shape.p;
    memcpy(next, data->group_start, sizeof next);
    uint8_t *binary = index < p && data->binary ? data->binary + index * n : NULL;
    double *numbers = binary      ? NULL
                      : index < p ? data->values + index * n
                                  : data->covariates + (index - p) * n;
    for (size_t row = 0; row < sheet->row_count; row++) {
        uint16_t group = sheet->rows[row].group;
        if (group == GSEL_ROW_LEFT_OUT)
            continue;
        double value = gsel_column_number(column, row);
        if (binary)
            binary[next[group]++] = isnan(value) ? GSEL_MISSING : (uint8_t)value;
        else
            numbers[next[group]++] = value;
    }
}

static gsel_status build(gsel_sheet *sheet, gsel_data *data, gsel_error *err)
{
    if (gsel_data_init(data, sheet->shape, sheet->group_sizes, err) != GSEL_OK)
        return err->code;
    for (int i = 0, p = data->shape.p; i < sheet->used_count; i++) {
        copy_column(sheet, i, data);
        gsel_column_free_rows(sheet->used[i]);
        *(i < p ? &data->names[i] : &data->covariate_names[i - p]) =
            gsel_arena_printf(&data->arena, "%s", sheet->used[i]->name);
    }
    for (int group = 0; group < data->shape.q; group++)
        data->group_names[group] = gsel_arena_printf(&data->arena, "%s", sheet->group_names[group]);
    return gsel_arena_check(&data->arena, err);
}

static gsel_status interpret(gsel_sheet *sheet, gsel_error *err)
{
    if (gsel_sheet_read_ticks(sheet, err) != GSEL_OK)
        return err->code;
    gsel_sheet_check(sheet);
    gsel_sheet_check_marks(sheet);
    gsel_sheet_code(sheet);
    if (sheet->shape.kind == GSEL_CONTINUOUS) {
        gsel_sheet_check_scales(sheet);
        gsel_sheet_check_rows(sheet);
    }
    return gsel_sheet_check_sums(sheet, err);
}

static gsel_status read_and_check(gsel_sheet *sheet, const char *path, gsel_error *err)
{
    const gsel_data_options *options = sheet->options;
    gsel_csv_options form = {options->encoding, options->header_line, options->header_rows};
    if (gsel_csv_open(&sheet->csv, path, form, err) || gsel_sheet_choose(sheet, err) ||
        gsel_sheet_read(sheet, err))
        return err->code;
    gsel_sheet_check_labels(sheet);
    if (gsel_sheet_check_matrix(sheet, err) || (sheet->row_count > 0 && interpret(sheet, err)))
        return err->code;
    if (gsel_arena_check(&sheet->arena, err) || gsel_problems_check(&sheet->problems, err))
        return err->code;
    if (sheet->row_count < 2)
        return gsel_fail(err, GSEL_BAD_INPUT, "has %s of data below the header on line %ld",
                         sheet->row_count ? "only one row" : "no rows", sheet->csv.header_line);
    return GSEL_OK;
}

static gsel_status convert(gsel_sheet *sheet, gsel_data *data, const char **description,
                           gsel_error *err)
{
    if (gsel_sheet_group(sheet, err) || build(sheet, data, err))
        return err->code;

    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (out)
        gsel_sheet_describe(sheet, data, out);
    if (out && fclose(out) == 0)
        *description = gsel_arena_printf(&data->arena, "%s", text);
    free(text);
    return *description ? GSEL_OK : gsel_fail(err, GSEL_NO_MEMORY, "out of memory");
}

gsel_status gsel_data_file_read(const char *path, const gsel_data_options *options, gsel_data *data,
                                const char **description, gsel_error *err)
{
    *data = (gsel_data){0};
    *description = NULL;
    *err = (gsel_error){0};
    gsel_sheet *sheet = calloc(1, sizeof *sheet);
    if (!sheet)
        return gsel_fail(err, GSEL_NO_MEMORY, "out of memory");
    sheet->options = options;
    if (read_and_check(sheet, path, err) || convert(sheet, data, description, err))
        gsel_fail_at(err, "%s", gsel_input_name(path));

    for (int i = 0; sheet->columns && i < sheet->csv.columns; i++)
        gsel_column_free(&sheet->columns[i]);
    free(sheet->rows);
    gsel_csv_close(&sheet->csv);
    gsel_arena_free(&sheet->arena);
    free(sheet);
    return err->code;
}
