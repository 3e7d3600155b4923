#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "io/csv_field.h"
#include "io/sheet.h"

/* A row of NA must count as the same row saved with empty cells, which is a blank one. */
static bool is_blank(const gsel_sheet *sheet)
{
    const gsel_records *row = &sheet->csv.row;
    for (int i = 0; i < row->count; i++)
        if (sheet->columns[i].role != GSEL_UNUSED &&
            gsel_cell_parse(row->fields[i]).type != GSEL_CELL_MISSING &&
            (sheet->columns[i].role == GSEL_GROUP ||
             !gsel_words_have(&sheet->options->missing, row->fields[i])))
            return false;
    return true;
}

/* Whether a blank row is written as unticked boxes would be: empty, or as NA if no cell is empty.
 */
static bool may_be_unticked(const gsel_sheet *sheet)
{
    for (int i = 0; i < sheet->used_count; i++) {
        const char *text = sheet->csv.row.fields[sheet->used[i]->position - 1];
        if (*text && (gsel_cell_parse(text).type != GSEL_CELL_MISSING ||
                      gsel_column_has_empty(sheet->used[i])))
            return false;
    }
    return true;
}

static gsel_status add_label(gsel_sheet *sheet, const char *text, int *label, gsel_error *err)
{
    long line = sheet->csv.row.line;
    if (!gsel_is_utf8(text))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "the group %s on line %ld is not in UTF-8; " GSEL_ENCODING_REMEDY,
                         GSEL_QUOTED(text), line);
    *label = gsel_name_index_add(&sheet->labels, text);
    if (*label < 0 && !sheet->arena.failed)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s has over %d values by line %ld, and the limit is %d groups; give "
                         "--group a column with few values",
                         GSEL_QUOTED(sheet->group->name), GSEL_MAX_LABELS, line, GSEL_MAX_GROUPS);
    return gsel_arena_check(&sheet->arena, err);
}

/* Leaves `label` negative if the row is passed over. */
static gsel_status find_label(gsel_sheet *sheet, int *label, gsel_error *err)
{
    const char *text = gsel_csv_unguard(sheet->csv.row.fields[sheet->group->position - 1]);
    *label = gsel_name_index_find(&sheet->labels, text);
    if (*label >= 0)
        return GSEL_OK;
    if (sheet->options->levels.count > 0) {
        sheet->unlisted_rows++;
        return GSEL_OK;
    }
    if (gsel_cell_parse(text).type != GSEL_CELL_MISSING)
        return add_label(sheet, text, label, err);
    if (sheet->options->keeps_unlabelled) {
        *label = gsel_name_index_add(&sheet->labels, "(unlabelled)");
        return *label >= 0 ? GSEL_OK : add_label(sheet, "(unlabelled)", label, err);
    }
    if (sheet->unlabelled_rows++ == 0)
        sheet->first_unlabelled_line = sheet->csv.row.line;
    return GSEL_OK;
}

static gsel_status make_room(gsel_sheet *sheet, gsel_error *err)
{
    size_t rows = sheet->row_count;
    if (rows >= GSEL_MAX_ROWS || (rows + 1) * sheet->used_count > GSEL_MAX_CELLS)
        return gsel_fail(err, GSEL_BAD_INPUT, "line %ld passes the limit of %d rows or %d values",
                         sheet->csv.row.line, GSEL_MAX_ROWS, GSEL_MAX_CELLS);
    if (rows < sheet->row_capacity)
        return GSEL_OK;
    sheet->row_capacity = GSEL_MAX(2 * rows, 64);
    gsel_row *grown = realloc(sheet->rows, sheet->row_capacity * sizeof *grown);
    if (!grown)
        return gsel_fail(err, GSEL_NO_MEMORY, "out of memory");
    sheet->rows = grown;
    return GSEL_OK;
}

static gsel_status take_row(gsel_sheet *sheet, gsel_error *err)
{
    const gsel_records *row = &sheet->csv.row;
    if (is_blank(sheet)) {
        sheet->blank_rows++;
        sheet->recent_blanks += may_be_unticked(sheet);
        return GSEL_OK;
    }
    int label = 0;
    if (sheet->group && (find_label(sheet, &label, err) || label < 0))
        return err->code;
    if (make_room(sheet, err) != GSEL_OK)
        return err->code;
    sheet->rows[sheet->row_count++] = (gsel_row){
        (uint32_t)row->line, (uint16_t)label, (uint16_t)GSEL_MIN(sheet->recent_blanks, UINT16_MAX)};
    sheet->recent_blanks = 0;
    for (int i = 0; i < row->count; i++) {
        gsel_column *column = &sheet->columns[i];
        if ((column->role == GSEL_VARIABLE || column->role == GSEL_COVARIATE) &&
            !gsel_column_add(column, row->fields[i], row->line, &sheet->options->missing))
            return gsel_fail(err, GSEL_NO_MEMORY, "out of memory");
    }
    return GSEL_OK;
}

static bool says_total(const char *text)
{
    const char *words[] = {"total", "totals", "grand total", "sum"};
    for (size_t i = 0; i < GSEL_COUNT(words); i++)
        if (strcasecmp(text, words[i]) == 0)
            return true;
    return false;
}

static void list_ragged_rows(gsel_sheet *sheet)
{
    const gsel_csv *csv = &sheet->csv;
    for (long i = 0; i < GSEL_MIN(csv->ragged_count, GSEL_RAGGED_ROWS_LISTED); i++)
        gsel_problem_add(&sheet->problems, GSEL_RAGGED_ROW, "line %ld has %d, not %d",
                         csv->ragged[i].line, csv->ragged[i].count, csv->named_columns);
    sheet->problems.cases[GSEL_RAGGED_ROW].count = csv->ragged_count;
}

gsel_status gsel_sheet_read(gsel_sheet *sheet, gsel_error *err)
{
    const gsel_words *levels = &sheet->options->levels;
    sheet->labels = gsel_name_index_new(GSEL_MAX_LABELS, &sheet->arena);
    gsel_status status = gsel_arena_check(&sheet->arena, err);
    for (int i = 0, label; i < levels->count && status == GSEL_OK; i++)
        status = add_label(sheet, levels->items[i], &label, err);

    const gsel_records *row = &sheet->csv.row;
    long totals_line = 0, totals_rows = 0;
    while (status == GSEL_OK && (status = gsel_csv_next(&sheet->csv, err)) == GSEL_OK &&
           row->count > 0) {
        sheet->recent_blanks += row->empty_before;
        totals_line = says_total(row->fields[0]) ? row->line : 0;
        totals_rows += totals_line > 0;
        status = take_row(sheet, err);
    }
    sheet->recent_blanks += row->empty_before;
    if (totals_line && totals_rows == 1)
        gsel_problem_add(&sheet->problems, GSEL_TOTALS_ROW, "line %ld", totals_line);
    list_ragged_rows(sheet);
    return status;
}
