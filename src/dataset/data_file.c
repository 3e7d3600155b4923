#include "dataset/data_file.h"

#include <stdlib.h>

#include "dataset/raw_table.h"

static gsel_status interpret(gsel_raw_table *raw, gsel_error *err)
{
    if (gsel_raw_read_ticks(raw, err) != GSEL_OK)
        return err->code;
    gsel_raw_order_words(raw);
    gsel_raw_choose_types(raw);
    gsel_raw_check_slips(raw);
    gsel_raw_check_marks(raw);
    gsel_raw_code(raw);
    gsel_raw_check_columns(raw);
    if (raw->weights)
        gsel_raw_check_weights(raw);
    if (raw->shape.kind == GSEL_CONTINUOUS) {
        gsel_raw_check_scales(raw);
        gsel_raw_check_rows(raw);
    }
    return gsel_raw_check_sums(raw, err);
}

static gsel_status read_and_check(gsel_raw_table *raw, const char *path, gsel_error *err)
{
    const gsel_data_options *options = raw->options;
    gsel_csv_options form = {options->encoding, options->header_line, options->header_rows};
    if (gsel_csv_open(&raw->csv, path, form, err) || gsel_raw_choose(raw, err))
        return err->code;
    gsel_raw_attach_labels(raw);
    if (gsel_raw_read(raw, err) || gsel_raw_apply_labels(raw, err))
        return err->code;
    gsel_raw_check_labels(raw);
    if (gsel_raw_check_matrix(raw, err) || (raw->row_count > 0 && interpret(raw, err)))
        return err->code;
    if (gsel_arena_check(&raw->arena, err) || gsel_problems_check(&raw->problems, err))
        return err->code;
    if (raw->row_count < 2)
        return gsel_fail(err, GSEL_BAD_INPUT, "has %s of data below the header on line %ld",
                         raw->row_count ? "only one row" : "no rows", raw->csv.header_line);
    return GSEL_OK;
}

static gsel_status convert(gsel_raw_table *raw, gsel_data *data, const char **description,
                           gsel_error *err)
{
    if (gsel_raw_group(raw, err) || gsel_raw_build(raw, data, err))
        return err->code;

    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (out)
        gsel_raw_describe(raw, data, out);
    if (out && fclose(out) == 0)
        *description = gsel_arena_printf(&data->arena, "%s", text);
    free(text);
    return *description && !raw->arena.failed ? GSEL_OK
                                              : gsel_fail(err, GSEL_NO_MEMORY, "out of memory");
}

gsel_status gsel_data_file_read(const char *path, const gsel_data_options *options, gsel_data *data,
                                const char **description, gsel_error *err)
{
    *data = (gsel_data){0};
    *description = NULL;
    *err = (gsel_error){0};
    gsel_raw_table *raw = calloc(1, sizeof *raw);
    if (!raw)
        return gsel_fail(err, GSEL_NO_MEMORY, "out of memory");
    raw->options = options;
    if (read_and_check(raw, path, err) || convert(raw, data, description, err))
        gsel_fail_at(err, "%s", gsel_input_name(path));
    if (raw->csv.row.source.codebook.program && strstr(err->message, " line "))
        gsel_fail_also(err, err->code,
                       "\nLine 1 stands for the names, and line 2 for the first case.");

    for (int i = 0; raw->columns && i < raw->csv.columns; i++)
        gsel_column_free(&raw->columns[i]);
    free(raw->rows);
    gsel_bytes_free(&raw->subject_names);
    gsel_csv_close(&raw->csv);
    gsel_arena_free(&raw->arena);
    free(raw);
    return err->code;
}
