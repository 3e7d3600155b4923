#include "report/table.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/numeric.h"
#include "csv/field.h"

/* Widths and alignment come from this many rows; a later, wider cell pushes its row along. */
enum { ROWS_HELD = 4096 };

/* A held cell is one of these bytes, then its text and a zero. */
enum { TEXT_CELL = 't', NUMERIC_CELL = 'n' };

typedef struct gsel_table_column {
    int width;
    bool numeric;
} gsel_table_column;

static const struct {
    const char *name;
    gsel_markup markup;
    const char *row_start, *between, *row_end;
} styles[] = {
    [GSEL_FORMAT_TEXT] = {"text", GSEL_MARKUP_TERMINAL, "", "  ", "\n"},
    [GSEL_FORMAT_CSV] = {.name = "csv"},
    [GSEL_FORMAT_MARKDOWN] = {"markdown", GSEL_MARKUP_MARKDOWN, "| ", " | ", " |\n"},
    [GSEL_FORMAT_LATEX] = {"latex", GSEL_MARKUP_LATEX, "", " & ", " \\\\\n"},
};

gsel_status gsel_format_find(const char *name, gsel_format *format, gsel_error *err)
{
    for (*format = 0; *format < GSEL_COUNT(styles); ++*format)
        if (!name || strcmp(name, styles[*format].name) == 0)
            return GSEL_OK;
    return gsel_fail(err, GSEL_BAD_INPUT, "unknown format '%s'; use text, csv, markdown or latex",
                     name);
}

gsel_markup gsel_format_markup(gsel_format format)
{
    return styles[format].markup;
}

/* Columns on a terminal, in the thread's locale. */
static int display_width(const char *text)
{
    int width = 0;
    mbstate_t state = {0};
    for (size_t left = strlen(text); left > 0;) {
        wchar_t letter = (unsigned char)*text;
        size_t size = letter < 128 ? 1 : mbrtowc(&letter, text, left, &state);
        if (size > left)
            return width + (int)left;
        width += size == 1 ? 1 : abs(wcwidth(letter));
        text += size;
        left -= size;
    }
    return width;
}

static const char *next_cell(const char *cell)
{
    return cell + strlen(cell) + 1;
}

static const char *first_held(const gsel_table *table)
{
    return (const char *)table->held.data;
}

static const char *end_of_held(const gsel_table *table)
{
    return first_held(table) + table->held.size;
}

static void lay_out(gsel_table *table)
{
    table->layout = GSEL_NEW(&table->arena, gsel_table_column, table->columns);
    size_t index = 0;
    for (const char *cell = first_held(table); cell < end_of_held(table) && table->layout;
         cell = next_cell(cell)) {
        gsel_table_column *column = &table->layout[index++ % table->columns];
        int width = display_width(cell + 1);
        column->width = GSEL_MAX(column->width, width);
        column->numeric |= *cell == NUMERIC_CELL;
    }
}

static void write_after_spaces(FILE *out, int spaces, const char *text)
{
    while (spaces-- > 0)
        putc_unlocked(' ', out);
    while (*text)
        putc_unlocked(*text++, out);
}

/* Returns the next row's first cell. */
static const char *write_row(const gsel_table *table, const char *cell)
{
    /* Plain text owes its spaces to the next word, so that no line ends with any. */
    bool plain = table->format == GSEL_FORMAT_TEXT;
    const char *between = styles[table->format].between;
    int owed = 0, gap = (int)strlen(between);
    fputs_unlocked(styles[table->format].row_start, table->out);
    for (size_t i = 0; i < table->columns && cell < end_of_held(table);
         i++, cell = next_cell(cell)) {
        const char *text = cell + 1;
        int spare = table->layout[i].width - display_width(text);
        spare = GSEL_MAX(spare, 0);
        if (i > 0 && plain) {
            owed += gap;
        } else if (i > 0) {
            write_after_spaces(table->out, owed, between);
            owed = 0;
        }
        int before = table->layout[i].numeric ? spare : 0;
        owed += before;
        if (*text) {
            write_after_spaces(table->out, owed, text);
            owed = 0;
        }
        owed += spare - before;
    }
    write_after_spaces(table->out, plain ? 0 : owed, styles[table->format].row_end);
    return cell;
}

static void write_markdown_rule(const gsel_table *table)
{
    for (size_t i = 0; i < table->columns; i++) {
        fputs("|--", table->out);
        for (int dash = 1; dash < table->layout[i].width; dash++)
            putc('-', table->out);
        putc(table->layout[i].numeric ? ':' : '-', table->out);
    }
    fputs("|\n", table->out);
}

static const char *write_header(const gsel_table *table)
{
    if (table->format == GSEL_FORMAT_LATEX) {
        fputs("\\begin{tabular}{", table->out);
        for (size_t i = 0; i < table->columns; i++)
            putc(table->layout[i].numeric ? 'r' : 'l', table->out);
        fputs("}\n\\hline\n", table->out);
    }
    const char *rest = write_row(table, first_held(table));
    if (table->format == GSEL_FORMAT_LATEX)
        fputs("\\hline\n", table->out);
    if (table->format == GSEL_FORMAT_MARKDOWN)
        write_markdown_rule(table);
    return rest;
}

static void write_held_rows(gsel_table *table)
{
    /* Names are UTF-8 whatever the user's locale. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), before = uselocale(utf8);
    const char *cell = first_held(table);
    if (!table->layout) {
        lay_out(table);
        cell = table->layout ? write_header(table) : end_of_held(table);
    }
    while (cell < end_of_held(table))
        cell = write_row(table, cell);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    table->held.size = 0;
}

static void hold_cell(gsel_table *table, const char *text, bool numeric)
{
    gsel_arena scratch = {0};
    text = gsel_escape(styles[table->format].markup, text, &scratch);
    size_t size = strlen(text) + 1;
    char *cell = gsel_bytes_extend(&table->held, 1 + size);
    if (cell) {
        *cell = numeric ? NUMERIC_CELL : TEXT_CELL;
        memcpy(cell + 1, text, size);
    }
    table->arena.failed |= !cell || scratch.failed;
    gsel_arena_free(&scratch);
}

static void add_cell(gsel_table *table, const char *text, bool numeric)
{
    if (table->format != GSEL_FORMAT_CSV) {
        hold_cell(table, text, numeric);
    } else {
        if (table->column > 0)
            putc_unlocked(',', table->out);
        if (numeric)
            fputs_unlocked(text, table->out);
        else
            gsel_csv_write_field(table->out, text);
    }
    table->column++;
}

void gsel_table_text(gsel_table *table, const char *text)
{
    add_cell(table, text, false);
}

void gsel_table_figure(gsel_table *table, const char *text)
{
    add_cell(table, text, table->format != GSEL_FORMAT_CSV);
}

void gsel_table_number(gsel_table *table, double value, int decimals)
{
    char text[GSEL_NUMBER_SIZE];
    if (table->format == GSEL_FORMAT_CSV || isnan(value)) {
        add_cell(table, gsel_full_precision(value, text), true);
        return;
    }
    if (decimals == GSEL_SIGNIFICANT && value == round(value))
        decimals = 0;
    if (decimals > 0 && table->digits > 0)
        decimals = table->digits;
    const char *shown = text;
    if (decimals == GSEL_SIGNIFICANT || fabs(value) >= 1e15)
        snprintf(text, sizeof text, "%.6g", value);
    else if (fabs(value) >= 1e12)
        snprintf(text, sizeof text, "%.*f", decimals, value);
    else
        shown = gsel_decimal_write(value, decimals, text);
    add_cell(table, shown, true);
}

void gsel_table_header(gsel_table *table, const char *names)
{
    char *rest = gsel_arena_printf(&table->arena, "%s", names);
    while (rest)
        gsel_table_text(table, strsep(&rest, ","));
    gsel_table_end_row(table);
}

void gsel_table_end_row(gsel_table *table)
{
    if (table->rows++ == 0)
        table->columns = table->column;
    table->column = 0;
    if (table->format == GSEL_FORMAT_CSV)
        putc_unlocked('\n', table->out);
    else if (table->rows % ROWS_HELD == 0 && table->held.size > 0)
        write_held_rows(table);
}

gsel_status gsel_table_finish(gsel_table *table, gsel_error *err)
{
    if (table->columns > 0 && table->held.size > 0)
        write_held_rows(table);
    if (table->format == GSEL_FORMAT_LATEX && table->layout)
        fputs("\\hline\n\\end{tabular}\n", table->out);
    gsel_status status = gsel_arena_check(&table->arena, err);
    gsel_bytes_free(&table->held);
    gsel_arena_free(&table->arena);
    *table = (gsel_table){.out = table->out, .format = table->format, .digits = table->digits};
    return status != GSEL_OK ? status : gsel_output_check(table->out, err);
}

gsel_status gsel_output_check(FILE *out, gsel_error *err)
{
    if (fflush(out) != 0 || ferror(out))
        return gsel_fail(err, GSEL_IO_FAILED, "cannot write the output: %s", strerror(errno));
    return GSEL_OK;
}
