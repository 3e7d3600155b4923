#include "dataset/cell_file.h"

#include <math.h>

#include "csv/datum.h"
#include "csv/field.h"
#include "csv/table.h"
#include "graph/binary_table.h"

static gsel_status read_row(const gsel_records *row, gsel_cell_file *file, bool *seen,
                            gsel_error *err)
{
    size_t cell = 0;
    for (int variable = 0; variable < file->p; variable++) {
        double value = gsel_datum_parse(row->fields[variable]).number;
        if (value != 0 && value != 1)
            return gsel_fail(err, GSEL_BAD_INPUT, "line %ld: %s must be 0 or 1", row->line,
                             file->names[variable]);
        cell |= (size_t)value << variable;
    }
    if (seen[cell])
        return gsel_fail(err, GSEL_BAD_INPUT, "line %ld repeats an earlier cell", row->line);
    seen[cell] = true;
    file->numbers[cell] = gsel_datum_parse(row->fields[file->p]).number;
    if (isnan(file->numbers[cell]))
        return gsel_fail(err, GSEL_BAD_INPUT, "line %ld: the last column must be a number",
                         row->line);
    return GSEL_OK;
}

static gsel_status read_table(gsel_csv *csv, gsel_cell_file *file, gsel_arena *arena,
                              gsel_error *err)
{
    /* R writes row names in a first column that has no name. */
    int first = csv->names[0][0] == '\0';
    int p = file->p = csv->named_columns - 1 - first;
    if (p < 1 || p > GSEL_MAX_TABLE_VARIABLES)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "a table has 1 to %d columns of 0 and 1, and then a column of numbers",
                         GSEL_MAX_TABLE_VARIABLES);
    size_t cells = (size_t)1 << p, rows = 0;
    file->names = GSEL_NEW(arena, const char *, p);
    file->numbers = GSEL_NEW(arena, double, cells);
    bool *seen = GSEL_NEW(arena, bool, cells);
    for (int variable = 0; file->names && variable < p; variable++)
        file->names[variable] =
            gsel_arena_printf(arena, "%s", gsel_csv_unguard(csv->names[first + variable]));
    gsel_status status = gsel_arena_check(arena, err);
    while (status == GSEL_OK && (status = gsel_csv_next(csv, err)) == GSEL_OK && csv->row.count) {
        gsel_records row = {.fields = csv->row.fields + first, .line = csv->row.line};
        status = read_row(&row, file, seen, err);
        rows++;
    }
    if (status == GSEL_OK && rows < cells)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%d variables have %zu cells, but only %zu are listed", p, cells, rows);
    return status;
}

gsel_status gsel_cell_file_read(const char *path, const char *encoding, gsel_cell_file *file,
                                gsel_arena *arena, gsel_error *err)
{
    gsel_csv csv = {0};
    gsel_status status =
        gsel_csv_open(&csv, path, (gsel_csv_options){.encoding = encoding, .header_rows = 1}, err);
    if (status == GSEL_OK)
        status = read_table(&csv, file, arena, err);
    gsel_csv_close(&csv);
    return status == GSEL_OK ? GSEL_OK : gsel_fail_at(err, "%s", gsel_input_name(path));
}
