/* Writes a table cell by cell, as text, CSV, Markdown or LaTeX, in bounded memory.
 *
 *     gsel_table table = {.out = stdout, .format = format};
 *     gsel_table_header(&table, "name,value");
 *     gsel_table_text(&table, name);
 *     gsel_table_number(&table, value, 3);
 *     gsel_table_end_row(&table);
 *     return gsel_table_finish(&table, err);
 *
 * The first row is the header, so text cells given before gsel_table_header are columns too. */
#ifndef GSEL_REPORT_TABLE_H
#define GSEL_REPORT_TABLE_H

#include <stdio.h>

#include "base/bytes.h"
#include "report/escape.h"

typedef enum gsel_format {
    GSEL_FORMAT_TEXT,
    GSEL_FORMAT_CSV,
    GSEL_FORMAT_MARKDOWN,
    GSEL_FORMAT_LATEX,
} gsel_format;

/* NULL means text. */
gsel_status gsel_format_find(const char *name, gsel_format *format, gsel_error *err);

/* How text is escaped in a format other than CSV. */
gsel_markup gsel_format_markup(gsel_format format);

typedef struct gsel_table {
    FILE *out;
    gsel_format format;
    int digits; /* decimal places that replace those of every fraction; 0 leaves them */

    size_t column, columns, rows; /* the next cell's column; the header's length; rows ended */
    gsel_bytes held;              /* cells held back until the columns' widths are known */
    struct gsel_table_column *layout;
    gsel_arena arena;
} gsel_table;

/* Adds the comma-separated names and ends the row. */
void gsel_table_header(gsel_table *table, const char *names);

void gsel_table_text(gsel_table *table, const char *text);

/* Text that lines up as a number does, such as "0.91 (0.04)". */
void gsel_table_figure(gsel_table *table, const char *text);

enum { GSEL_SIGNIFICANT = -1, GSEL_MAX_DIGITS = 6 };

/* CSV gets full precision; the other formats get `decimals` places, at most 6, or six
 * significant digits. NaN is an empty cell. */
void gsel_table_number(gsel_table *table, double value, int decimals);

void gsel_table_end_row(gsel_table *table);

/* Writes what is left, frees the table and reports any failure to write. */
gsel_status gsel_table_finish(gsel_table *table, gsel_error *err);

/* Flushes `out`, and fails if anything written to it was lost. */
gsel_status gsel_output_check(FILE *out, gsel_error *err);

#endif
