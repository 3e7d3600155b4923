#include "report/counts.h"

#include <string.h>

#include "csv/field.h"

/* Scripts look for the table's own columns by name, so it is a variable's name that gives way. */
static void write_header(gsel_table *table, const char *const *names, int p)
{
    gsel_table_text(table, "group");
    for (int v = 0; v < p; v++) {
        const char *name = names[v];
        if (!strcmp(name, "group") || !strcmp(name, "observed") || !strcmp(name, "fitted"))
            name = gsel_csv_distinct_name(name, names, p, &table->arena);
        gsel_table_text(table, name);
    }
    gsel_table_header(table, "observed,fitted");
}

/* The first variable's level changes fastest. */
static void write_levels(gsel_table *table, const gsel_fit_record *fit, size_t cell)
{
    const char *const *names = fit->columns.level_names;
    for (int v = 0; v < fit->estimate.shape.p; v++) {
        size_t levels = (size_t)fit->columns.levels[v];
        gsel_table_text(table, names[cell % levels]);
        cell /= levels;
        names += levels;
    }
}

gsel_status gsel_counts_table(gsel_table *table, const gsel_fit_record *fit, gsel_error *err)
{
    const gsel_estimate *estimate = &fit->estimate;
    const double *observed = estimate->fields[GSEL_COUNT_OBSERVED];
    const double *fitted = estimate->fields[GSEL_COUNT_FITTED];
    if (!observed || !fitted)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "this fit holds no counts; fit categorical data with --method profile-ml "
                         "--set counts=true");
    write_header(table, fit->names, estimate->shape.p);
    for (int x = 0; x < estimate->shape.q; x++)
        for (size_t cell = 0; cell < estimate->table_cells; cell++) {
            gsel_table_text(table, fit->group_names[x]);
            write_levels(table, fit, cell);
            gsel_table_number(table, *observed++, 2);
            gsel_table_number(table, *fitted++, 2);
            gsel_table_end_row(table);
        }
    return GSEL_OK;
}
