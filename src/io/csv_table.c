#include "io/csv_table.h"

#include <string.h>

#include "base/numeric.h"
#include "io/cell.h"
#include "io/csv_field.h"
#include "io/excerpt.h"

enum { PREVIEW_ROWS = 100 };

typedef struct row_outline {
    long line;
    int count, filled; /* `filled` leaves out the first field, which R leaves empty in a header */
    double share_of_values; /* rather than text or nothing */
    bool starts_with_fraction, ends_empty;
    uLong first_field_hash;
} row_outline;

/* The first rows, as one separator splits them. */
typedef struct preview {
    char separator;
    row_outline rows[PREVIEW_ROWS];
    int count;
    int width, rows_of_width; /* the commonest number of fields above one */
    double values;            /* the rows' shares, added up */
} preview;

static row_outline outline(const gsel_records *row)
{
    const char *first = row->fields[0];
    row_outline result = {.line = row->line,
                          .count = row->count,
                          .starts_with_fraction = gsel_cell_parse(first).mark != '\0',
                          .ends_empty = !*row->fields[row->count - 1],
                          .first_field_hash = crc32(0, (const Bytef *)first, strlen(first))};
    int values = 0, examined = GSEL_MIN(row->count, 100);
    for (int i = 0; i < examined; i++)
        values += *row->fields[i] && gsel_cell_parse(row->fields[i]).type != GSEL_CELL_TEXT;
    for (int i = 1; i < row->count; i++)
        result.filled += *row->fields[i] != '\0';
    result.share_of_values = (double)values / examined;
    return result;
}

/* A fault only ends the preview: the separator may be wrong, and if not it will be met again. */
static void look_ahead(gsel_records *records, char separator, long first_line, preview *seen)
{
    gsel_error ignored;
    *seen = (preview){.separator = separator};
    gsel_records_start(records, separator, true);
    while (seen->count < PREVIEW_ROWS && gsel_records_next(records, &ignored) == GSEL_OK &&
           records->count > 0)
        if (records->line >= first_line)
            seen->rows[seen->count++] = outline(records);

    for (int i = 0; i < seen->count; i++) {
        int width = seen->rows[i].count, rows = 0;
        seen->values += seen->rows[i].share_of_values;
        for (int j = 0; j < seen->count; j++)
            rows += seen->rows[j].count == width;
        if (width > 1 && rows >= seen->rows_of_width) {
            seen->width = width;
            seen->rows_of_width = rows;
        }
    }
}

/* More rows of one width; or, where names and labels hold the other separator, more values. */
static bool splits_better(const preview *a, const preview *b)
{
    if (a->rows_of_width != b->rows_of_width)
        return a->rows_of_width > b->rows_of_width;
    return a->values != b->values ? a->values > b->values : a->width > b->width;
}

static void choose_separator(gsel_records *records, long first_line, preview *best)
{
    look_ahead(records, ',', first_line, best);
    for (const char *separator = ";\t"; *separator; separator++) {
        preview other;
        look_ahead(records, *separator, first_line, &other);
        if (splits_better(&other, best))
            *best = other;
    }
}

/* Of the rows above the values, the first that names most columns; any others are titles. */
static int choose_header(const preview *seen)
{
    int best = 0, most_named = 0;
    for (int i = 0; i < seen->count; i++) {
        const row_outline *row = &seen->rows[i];
        if (row->share_of_values > 0.5 && row->count == seen->width && row->filled > 0)
            return most_named > 0 ? best : i;
        int named = row->count > seen->width && row->filled == row->count - 1
                        ? 1 /* prose with many commas, unless nothing better follows */
                        : row->filled;
        if (named > most_named) {
            best = i;
            most_named = named;
        }
    }
    return best;
}

static bool rows_have_names(const preview *seen, int header)
{
    for (int i = header + 1; i < seen->count; i++) {
        if (seen->rows[i].starts_with_fraction)
            return false;
        for (int j = header + 1; j < i; j++)
            if (seen->rows[i].first_field_hash == seen->rows[j].first_field_hash)
                return false;
    }
    return true;
}

static bool rows_end_empty(const preview *seen, int header)
{
    for (int i = header + 1; i < seen->count; i++)
        if (!seen->rows[i].ends_empty)
            return false;
    return true;
}

static gsel_status take_names(gsel_csv *csv, const preview *seen, int header, gsel_error *err)
{
    gsel_records *row = &csv->row;
    /* R's write.table has no field above its row names; other programs end rows with a separator.
     */
    bool one_short = row->count == seen->width - 1;
    int first = one_short && !rows_end_empty(seen, header) && rows_have_names(seen, header);
    csv->columns = row->count + one_short;
    csv->names = GSEL_NEW(&row->arena, const char *, csv->columns);
    for (int column = 0; column < csv->columns && !row->arena.failed; column++) {
        int field = column - first;
        const char *name = field >= 0 && field < row->count ? row->fields[field] : "";
        if (!gsel_is_utf8(name))
            return gsel_fail(
                err, GSEL_BAD_INPUT,
                "the name %s on line %ld is not in UTF-8; save the file as CSV in UTF-8",
                GSEL_QUOTED(name), row->line);
        csv->names[column] = gsel_arena_printf(&row->arena, "%s", gsel_csv_unguard(name));
        if (*name)
            csv->named_columns = column + 1;
    }
    return gsel_arena_check(&row->arena, err);
}

gsel_status gsel_csv_open(gsel_csv *csv, const char *path, long header_line, gsel_error *err)
{
    *csv = (gsel_csv){.header_line = header_line};
    gsel_records *row = &csv->row;
    if (gsel_records_open(row, path, err) != GSEL_OK)
        return err->code;
    preview seen;
    choose_separator(row, header_line, &seen);
    int header = header_line ? 0 : choose_header(&seen);
    csv->separator = seen.separator;

    gsel_records_start(row, seen.separator, false);
    for (;; csv->rows_above_header++) {
        if (gsel_records_next(row, err) != GSEL_OK)
            return err->code;
        if (row->count == 0 && header_line)
            return gsel_fail(err, GSEL_BAD_INPUT, "has nothing from line %ld on", header_line);
        if (row->count == 0)
            return gsel_fail(err, GSEL_BAD_INPUT, "is empty");
        if (row->line >= GSEL_MAX(header_line, seen.rows[header].line))
            break;
    }
    csv->header_line = row->line;
    if (row->count < 2)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "line %ld has one column; separate columns by commas, semicolons or tabs",
                         row->line);
    return take_names(csv, &seen, header, err);
}

gsel_status gsel_csv_next(gsel_csv *csv, gsel_error *err)
{
    gsel_records *row = &csv->row;
    for (;; csv->ragged_count++) {
        if (gsel_records_next(row, err) != GSEL_OK)
            return err->code;
        if (row->count == 0 || (row->count >= csv->named_columns && row->count <= csv->columns))
            break;
        if (csv->ragged_count < GSEL_RAGGED_ROWS_LISTED) {
            csv->ragged[csv->ragged_count].line = row->line;
            csv->ragged[csv->ragged_count].count = row->count;
        }
    }
    while (row->count > 0 && row->count < csv->columns)
        row->fields[row->count++] = "";
    return GSEL_OK;
}

void gsel_csv_close(gsel_csv *csv)
{
    gsel_records_close(&csv->row);
}
