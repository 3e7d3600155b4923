#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "csv/field.h"
#include "dataset/raw_table.h"

static const gsel_problem RAGGED_ROW = {
    "Ragged rows, with another number of fields than the header",
    "Correct them, and put quotes round any field that holds the separator. "
    "If the header is elsewhere, give --header-line N."};
static const gsel_problem NO_SUBJECT = {
    "Rows with no subject", "Fill them in; a row of its own needs only a value that no other has."};
static const gsel_problem TOTALS_ROW = {"The last row looks like totals, not an observation",
                                        "Delete it."};

/* A row of NA must count as the same row saved with empty cells, which is a blank one. */
static bool is_blank(const gsel_raw_table *raw)
{
    const gsel_records *row = &raw->csv.row;
    for (int i = 0; i < row->count; i++)
        if (raw->columns[i].role != GSEL_UNUSED && raw->columns[i].role != GSEL_SUBJECT &&
            gsel_datum_parse(row->fields[i]).type != GSEL_DATUM_MISSING &&
            (raw->columns[i].role == GSEL_GROUP || raw->columns[i].role == GSEL_ROW_WEIGHT ||
             !gsel_words_have(&raw->options->missing, row->fields[i])))
            return false;
    return true;
}

/* Whether a blank row is written as unticked boxes would be: empty, or as NA if no cell is empty.
 */
static bool may_be_unticked(const gsel_raw_table *raw)
{
    for (int i = 0; i < raw->used_count; i++) {
        const char *text = raw->csv.row.fields[raw->used[i]->position - 1];
        if (*text && (gsel_datum_parse(text).type != GSEL_DATUM_MISSING ||
                      gsel_column_has_empty(raw->used[i])))
            return false;
    }
    return true;
}

static gsel_status make_room(gsel_raw_table *raw, gsel_error *err)
{
    size_t rows = raw->row_count;
    if (rows >= GSEL_MAX_ROWS || (rows + 1) * raw->used_count > GSEL_MAX_CELLS)
        return gsel_fail(err, GSEL_BAD_INPUT, "line %ld passes the limit of %d rows or %d values",
                         raw->csv.row.line, GSEL_MAX_ROWS, GSEL_MAX_CELLS);
    if (rows < raw->row_capacity)
        return GSEL_OK;
    raw->row_capacity = GSEL_MAX(2 * rows, 64);
    gsel_row *grown = realloc(raw->rows, raw->row_capacity * sizeof *grown);
    if (!grown)
        return gsel_fail(err, GSEL_NO_MEMORY, "out of memory");
    raw->rows = grown;
    return GSEL_OK;
}

static gsel_status take_subject(gsel_raw_table *raw, gsel_error *err)
{
    const char *name = raw->csv.row.fields[raw->subject->position - 1];
    if (gsel_datum_parse(name).type == GSEL_DATUM_MISSING)
        gsel_problem_add(&raw->problems, &NO_SUBJECT, "%s is missing on line %ld",
                         GSEL_QUOTED(raw->subject->name), raw->csv.row.line);
    gsel_bytes_put(&raw->subject_names, name, strlen(name) + 1);
    return raw->subject_names.failed ? gsel_fail(err, GSEL_NO_MEMORY, "out of memory") : GSEL_OK;
}

static gsel_status take_row(gsel_raw_table *raw, gsel_error *err)
{
    const gsel_records *row = &raw->csv.row;
    gsel_raw_clear_missing_labels(raw);
    if (is_blank(raw)) {
        raw->blank_rows++;
        raw->recent_blanks += may_be_unticked(raw);
        return GSEL_OK;
    }
    int label = 0;
    if (raw->factor_count > 0 && (gsel_raw_find_label(raw, &label, err) || label < 0))
        return err->code;
    if (make_room(raw, err) != GSEL_OK)
        return err->code;
    raw->rows[raw->row_count++] = (gsel_row){(uint32_t)row->line, (uint16_t)label,
                                             (uint16_t)GSEL_MIN(raw->recent_blanks, UINT16_MAX)};
    raw->recent_blanks = 0;
    for (int i = 0; i < row->count; i++) {
        gsel_raw_column *column = &raw->columns[i];
        if ((column->role == GSEL_VARIABLE || column->role == GSEL_COVARIATE) &&
            !gsel_column_add(column, row->fields[i], row->line, &raw->options->missing))
            return gsel_fail(err, GSEL_NO_MEMORY, "out of memory");
    }
    /* The codes in --missing are those of answers: a weight of 9 is a weight. */
    if (raw->weights && !gsel_column_add(raw->weights, row->fields[raw->weights->position - 1],
                                         row->line, &(gsel_words){0}))
        return gsel_fail(err, GSEL_NO_MEMORY, "out of memory");
    return raw->subject ? take_subject(raw, err) : GSEL_OK;
}

/* Moves to the next row of the right width. */
static gsel_status next_row(gsel_raw_table *raw, gsel_error *err)
{
    for (int last_width = 0; gsel_csv_next(&raw->csv, err) && raw->csv.is_ragged;
         *err = (gsel_error){0}) {
        gsel_problem_add(&raw->problems, &RAGGED_ROW, "%s", err->message);
        raw->lengthening_rows =
            raw->csv.row.count == last_width + 1 ? raw->lengthening_rows + 1 : 1;
        last_width = raw->csv.row.count;
    }
    return err->code;
}

gsel_status gsel_raw_read(gsel_raw_table *raw, gsel_error *err)
{
    const gsel_words *levels = &raw->options->levels;
    raw->labels = gsel_name_index_new(GSEL_MAX_LABELS, &raw->arena);
    for (int i = 0; i < levels->count && !raw->arena.failed; i++)
        gsel_name_index_add(&raw->labels, levels->items[i]);
    if (raw->factor_count > 1)
        raw->joined_label = GSEL_NEW(&raw->arena, char, GSEL_MAX_RECORD_BYTES + 100);
    gsel_status status = gsel_arena_check(&raw->arena, err);

    const gsel_records *row = &raw->csv.row;
    long totals_line = 0, totals_rows = 0;
    while (status == GSEL_OK && (status = next_row(raw, err)) == GSEL_OK && row->count > 0) {
        raw->recent_blanks += row->empty_before;
        totals_line = gsel_datum_says_total(row->fields[0]) ? row->line : 0;
        totals_rows += totals_line > 0;
        status = take_row(raw, err);
    }
    raw->recent_blanks += row->empty_before;
    if (totals_line && totals_rows == 1)
        gsel_problem_add(&raw->problems, &TOTALS_ROW, "line %ld", totals_line);

    for (int i = 0; i < raw->used_count; i++)
        gsel_column_list_values(raw->used[i], &raw->arena);
    return status == GSEL_OK ? gsel_arena_check(&raw->arena, err) : status;
}
