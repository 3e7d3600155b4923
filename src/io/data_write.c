#include "io/data_write.h"

#include "io/csv_field.h"

static void write_names(FILE *out, const char *const *names, int count)
{
    for (int i = 0; i < count; i++) {
        fputc(',', out);
        gsel_csv_write_field(out, names[i]);
    }
}

static void write_numbers(FILE *out, const double *columns, int count, size_t rows, size_t row)
{
    char text[GSEL_NUMBER_SIZE];
    for (int i = 0; i < count; i++) {
        putc_unlocked(',', out);
        fputs_unlocked(gsel_full_precision(columns[i * rows + row], text), out);
    }
}

static void write_items(FILE *out, const uint8_t *columns, int count, size_t rows, size_t row)
{
    for (int i = 0; i < count; i++) {
        putc_unlocked(',', out);
        if (columns[i * rows + row] != GSEL_MISSING)
            putc_unlocked('0' + columns[i * rows + row], out);
    }
}

void gsel_data_write(FILE *out, const gsel_data *data)
{
    const gsel_shape *shape = &data->shape;
    fputs("group", out);
    write_names(out, data->names, shape->p);
    write_names(out, data->covariate_names, shape->covariates);
    fputc('\n', out);
    for (int group = 0; group < shape->q; group++)
        for (size_t row = data->group_start[group]; row < data->group_start[group + 1]; row++) {
            gsel_csv_write_field(out, data->group_names[group]);
            if (data->binary)
                write_items(out, data->binary, shape->p, shape->n, row);
            else
                write_numbers(out, data->values, shape->p, shape->n, row);
            write_numbers(out, data->covariates, shape->covariates, shape->n, row);
            putc_unlocked('\n', out);
        }
}
