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
        fputs("group,", out);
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
