#include "report/table.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/numeric.h"
#include "io/csv_field.h"

/* Widths and alignment come from this many rows; a later, wider cell pushes its row along. */
enum { ROWS_HELD = 4096 };

typedef struct gsel_cell {
    struct gsel_cell *next;
    bool numeric;
    char text[];
} gsel_cell;

typedef struct gsel_column {
    int width;
    bool numeric;
} gsel_column;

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
        width += abs(wcwidth(letter));
        text += size;
        left -= size;
    }
    return width;
}

static void lay_out(gsel_table *table)
{
    table->layout = GSEL_NEW(&table->arena, gsel_column, table->columns);
    size_t index = 0;
    for (const gsel_cell *cell = table->first; cell && table->layout; cell = cell->next) {
        gsel_column *column = &table->layout[index++ % table->columns];
        int width = display_width(cell->text);
        column->width = GSEL_MAX(column->width, width);
        column->numeric |= cell->numeric;
    }
}

/* Returns the next row's first cell. */
static const gsel_cell *write_row(const gsel_table *table, const gsel_cell *cell)
{
    /* Plain text owes its spaces to the next word, so that no line ends with any. */
    bool plain = table->format == GSEL_FORMAT_TEXT;
    const char *between = styles[table->format].between;
    int owed = 0;
    fputs(styles[table->format].row_start, table->out);
    for (size_t i = 0; i < table->columns && cell; i++, cell = cell->next) {
        int spare = table->layout[i].width - display_width(cell->text);
        spare = GSEL_MAX(spare, 0);
        if (i > 0 && plain) {
            owed += (int)strlen(between);
        } else if (i > 0) {
            fprintf(table->out, "%*s%s", owed, "", between);
            owed = 0;
        }
        int before = table->layout[i].numeric ? spare : 0;
        owed += before;
        if (cell->text[0]) {
            fprintf(table->out, "%*s%s", owed, "", cell->text);
            owed = 0;
        }
        owed += spare - before;
    }
    fprintf(table->out, "%*s%s", plain ? 0 : owed, "", styles[table->format].row_end);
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

static const gsel_cell *write_header(const gsel_table *table)
{
    if (table->format == GSEL_FORMAT_LATEX) {
        fputs("\\begin{tabular}{", table->out);
        for (size_t i = 0; i < table->columns; i++)
            putc(table->layout[i].numeric ? 'r' : 'l', table->out);
        fputs("}\n\\hline\n", table->out);
    }
    const gsel_cell *rest = write_row(table, table->first);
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
    const gsel_cell *cell = table->first;
    if (!table->layout && cell) {
        lay_out(table);
        cell = table->layout ? write_header(table) : NULL;
    }
    while (cell)
        cell = write_row(table, cell);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    table->arena.failed |= table->cells.failed;
    gsel_arena_free(&table->cells);
    table->first = table->last = NULL;
}

static void hold_cell(gsel_table *table, const char *text, bool numeric)
{
    text = gsel_escape(styles[table->format].markup, text, &table->cells);
    size_t size = strlen(text) + 1;
    gsel_cell *cell = gsel_arena_alloc(&table->cells, 1, sizeof *cell + size);
    if (!cell)
        return;
    cell->numeric = numeric;
    memcpy(cell->text, text, size);
    *(table->last ? &table->last->next : &table->first) = cell;
    table->last = cell;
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
    if (decimals == GSEL_SIGNIFICANT || fabs(value) >= 1e15)
        snprintf(text, sizeof text, "%.6g", value);
    else
        snprintf(text, sizeof text, "%.*f", decimals, value);
    bool minus_zero = text[0] == '-' && text[strspn(text, "-0.")] == '\0';
    add_cell(table, text + minus_zero, true);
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
    else if (table->rows % ROWS_HELD == 0)
        write_held_rows(table);
}

gsel_status gsel_table_finish(gsel_table *table, gsel_error *err)
{
    if (table->columns > 0)
        write_held_rows(table);
    if (table->format == GSEL_FORMAT_LATEX && table->layout)
        fputs("\\hline\n\\end{tabular}\n", table->out);
    gsel_status status = gsel_arena_check(&table->arena, err);
    gsel_arena_free(&table->cells);
    gsel_arena_free(&table->arena);
    *table = (gsel_table){.out = table->out, .format = table->format};
    return status != GSEL_OK ? status : gsel_output_check(table->out, err);
}

gsel_status gsel_output_check(FILE *out, gsel_error *err)
{
    if (fflush(out) != 0 || ferror(out))
        return gsel_fail(err, GSEL_IO_FAILED, "cannot write the output: %s", strerror(errno));
    return GSEL_OK;
}
