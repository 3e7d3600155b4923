#include "dataset/data_write.h"

#include "csv/field.h"

static void write_header(FILE *out, const gsel_data *data)
{
    int p = data->shape.p;
    for (int i = 0; i < p + data->shape.covariates; i++) {
        if (i > 0)
            fputc(',', out);
        gsel_csv_write_field(out, i < p ? data->names[i] : data->covariate_names[i - p]);
    }
    fputc('\n', out);
}

/* Graph files know the variables by name, so it is this column's name that gives way. */
static void write_group_header(FILE *out, const gsel_data *data)
{
    gsel_arena arena = {0};
    const char *name = "group";
    for (const char *tried = NULL; name != tried;) {
        tried = name;
        name = gsel_csv_distinct_name(name, data->names, data->shape.p, &arena);
        name = gsel_csv_distinct_name(name, data->covariate_names, data->shape.covariates, &arena);
    }
    fprintf(out, "%s,", name);
    gsel_arena_free(&arena);
}

static void write_row(FILE *out, const gsel_data *data, size_t row)
{
    char text[GSEL_NUMBER_SIZE];
    size_t n = data->shape.n;
    int p = data->shape.p;
    for (int i = 0; i < p + data->shape.covariates; i++) {
        if (i > 0)
            putc_unlocked(',', out);
        if (i >= p)
            fputs_unlocked(gsel_full_precision(data->covariates[(i - p) * n + row], text), out);
        else if (!data->binary)
            fputs_unlocked(gsel_full_precision(data->values[i * n + row], text), out);
        else if (data->binary[i * n + row] != GSEL_MISSING)
            putc_unlocked('0' + data->binary[i * n + row], out);
    }
    putc_unlocked('\n', out);
}

void gsel_data_write(FILE *out, const gsel_data *data, bool with_groups)
{
    if (with_groups)
        write_group_header(out, data);
    write_header(out, data);
    for (int group = 0; group < data->shape.q; group++)
        for (size_t row = data->group_start[group]; row < data->group_start[group + 1]; row++) {
            if (with_groups) {
                gsel_csv_write_field(out, data->group_names[group]);
                putc_unlocked(',', out);
            }
            write_row(out, data, row);
        }
}
