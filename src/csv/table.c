#include "csv/table.h"

#include <string.h>

#include "base/numeric.h"
#include "csv/captions.h"
#include "csv/datum.h"
#include "csv/excerpt.h"
#include "csv/field.h"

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
                          .starts_with_fraction = gsel_datum_parse(first).mark != '\0',
                          .ends_empty = !*row->fields[row->count - 1],
                          .first_field_hash = crc32(0, (const Bytef *)first, strlen(first))};
    int values = 0, examined = GSEL_MIN(row->count, 100);
    for (int i = 0; i < examined; i++)
        values += *row->fields[i] && gsel_datum_parse(row->fields[i]).type != GSEL_DATUM_TEXT;
    for (int i = 1; i < row->count; i++)
        result.filled += *row->fields[i] != '\0';
    result.share_of_values = (double)values / examined;
    return result;
}

static void look_ahead(gsel_records *records, char separator, long first_line, preview *seen)
{
    *seen = (preview){.separator = separator};
    gsel_records_start(records, separator, true);
    while (seen->count < PREVIEW_ROWS && gsel_records_preview(records))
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

/* Labels, dates and padding hold spaces too, so they separate only where nothing else does, or
 * where the commas turn out to be decimal marks. */
static bool spaces_split_better(const preview *spaces, const preview *best)
{
    if (2 * best->rows_of_width < spaces->rows_of_width)
        return true;
    return best->separator == ',' && spaces->rows_of_width >= best->rows_of_width &&
           spaces->values > best->values;
}

static void choose_separator(gsel_records *records, long first_line, preview *best)
{
    look_ahead(records, ',', first_line, best);
    for (const char *separator = ";\t "; *separator; separator++) {
        preview other;
        look_ahead(records, *separator, first_line, &other);
        if ((*separator == ' ' ? spaces_split_better : splits_better)(&other, best))
            *best = other;
    }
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

static int columns_named(const preview *seen, int index)
{
    const row_outline *row = &seen->rows[index];
    if (row->filled < row->count - 1)
        return row->filled;
    if (row->count > seen->width)
        return 1; /* prose with many separators, unless nothing better follows */
    bool above_row_names = row->count == seen->width - 1 && index + 1 < seen->count &&
                           row[1].share_of_values > 0 && rows_have_names(seen, index);
    return row->filled + above_row_names;
}

/* Of the rows above the values, the first that names most columns; any others are titles. */
static int choose_header(const preview *seen)
{
    int best = 0, most_named = 0;
    for (int i = 0; i < seen->count; i++) {
        const row_outline *row = &seen->rows[i];
        if (row->share_of_values > 0.5 && row->count == seen->width && row->filled > 0)
            return most_named > 0 ? best : i;
        int named = columns_named(seen, i);
        if (named > most_named) {
            best = i;
            most_named = named;
        }
    }
    return best;
}

static gsel_status take_names(gsel_csv *csv, const preview *seen, int header, gsel_error *err)
{
    gsel_records *row = &csv->row;
    /* NumPy's savetxt makes its header a comment. */
    if (seen->separator == ' ' && row->count == seen->width + 1 && !strcmp(row->fields[0], "#"))
        memmove(row->fields, row->fields + 1, --row->count * sizeof *row->fields);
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
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "the name %s on line %ld is not in UTF-8; " GSEL_ENCODING_REMEDY,
                             GSEL_QUOTED(name), row->line);
        csv->names[column] = gsel_arena_printf(&row->arena, "%s", gsel_csv_unguard(name));
        if (*name)
            csv->named_columns = column + 1;
    }
    return gsel_arena_check(&row->arena, err);
}

static gsel_status move_to_header(gsel_csv *csv, long line, bool is_given, gsel_error *err)
{
    gsel_records *row = &csv->row;
    gsel_records_start(row, csv->separator, false);
    for (;; csv->rows_above_header++) {
        if (gsel_records_next(row, err) != GSEL_OK)
            return err->code;
        if (row->count == 0 && is_given)
            return gsel_fail(err, GSEL_BAD_INPUT, "has nothing from line %ld on", line);
        if (row->count == 0)
            return gsel_fail(err, GSEL_BAD_INPUT, "is empty");
        if (row->line >= line)
            break;
    }
    csv->header_line = row->line;
    if (row->count < 2)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "line %ld has one column; separate columns by commas, semicolons, tabs or "
                         "spaces%s",
                         row->line, row->source.encoding ? ", and check --encoding" : "");
    return GSEL_OK;
}

static gsel_status skip_captions(gsel_csv *csv, int count, gsel_error *err)
{
    for (; csv->captions < count; csv->captions++) {
        if (gsel_records_next(&csv->row, err) != GSEL_OK)
            return err->code;
        if (csv->row.count == 0)
            break;
        csv->last_caption_line = csv->row.line;
    }
    return GSEL_OK;
}

gsel_status gsel_csv_open(gsel_csv *csv, const char *path, gsel_csv_options options,
                          gsel_error *err)
{
    *csv = (gsel_csv){0};
    if (gsel_records_open(&csv->row, path, options.encoding, err) != GSEL_OK)
        return err->code;
    preview seen = {.separator = ','};
    if (csv->row.source.codebook.program)
        options = (gsel_csv_options){.header_line = 1, .header_rows = 1};
    else
        choose_separator(&csv->row, options.header_line, &seen);
    csv->separator = seen.separator;
    int header = options.header_line ? 0 : choose_header(&seen);
    long line = GSEL_MAX(options.header_line, seen.rows[header].line);
    int captions = options.header_rows ? options.header_rows - 1
                                       : gsel_captions_count(&csv->row, seen.separator, line);
    if (move_to_header(csv, line, options.header_line > 0, err) ||
        take_names(csv, &seen, header, err))
        return err->code;
    return skip_captions(csv, captions, err);
}

gsel_status gsel_csv_next(gsel_csv *csv, gsel_error *err)
{
    gsel_records *row = &csv->row;
    csv->is_ragged = false;
    if (gsel_records_next(row, err) != GSEL_OK)
        return err->code;
    csv->is_ragged =
        row->count > 0 && (row->count < csv->named_columns || row->count > csv->columns);
    if (csv->is_ragged)
        return gsel_fail(err, GSEL_BAD_INPUT, "line %ld has %d fields, not %d", row->line,
                         row->count, csv->named_columns);
    while (row->count > 0 && row->count < csv->columns)
        row->fields[row->count++] = "";
    return GSEL_OK;
}

void gsel_csv_close(gsel_csv *csv)
{
    gsel_records_close(&csv->row);
}
