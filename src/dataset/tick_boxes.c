/* A tick box is saved as its label or as a blank, so there a blank means 0 and not missing. */
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "dataset/polarity.h"
#include "dataset/raw_table.h"

static const gsel_problem DOUBTFUL_TICK_BOX = {
    "One value and many blanks: a tick box, or a constant with gaps",
    "For a tick box, give --tick-boxes COLUMNS. For a constant, give --as-is COLUMNS."};
static const gsel_problem BLANK_LAST_ROWS = {
    "Blank rows below tick boxes, which may be people who ticked nothing",
    "Delete them, or give --as-is '*' if they are observations."};

static double blank_share(const gsel_raw_column *column)
{
    return (double)column->missing / (double)column->rows;
}

/* The greatest share of blanks among the variables that have other values too; -1 if there are
 * none. */
static double most_blanks_elsewhere(const gsel_raw_table *raw)
{

    double most = -1;
    for (int i = 0; i < raw->shape.p; i++)
        if (raw->used[i]->value_count > 1)
            most = fmax(most, blank_share(raw->used[i]));
    return most;
}

/* Beside items of yes and no, one of yes and blanks is more likely a constant with gaps. */
static bool is_tick_box(gsel_raw_table *raw, const gsel_raw_column *column, double blanks_elsewhere)
{
    enum { MANY_BLANKS = 10 };
    const double many_more = 0.2; /* as a share of the rows */
    const gsel_sighting *label = column->values;
    if (column->value_count != 1 || label->cell.number == 0 || gsel_word_polarity(label->text) < 0)
        return false;
    if (column->is_tick_box || (blanks_elsewhere < 0 && column->role == GSEL_VARIABLE))
        return true;
    if (column->missing == 0)
        return false;
    if (label->cell.type == GSEL_DATUM_TEXT && !gsel_raw_has_in_pair(raw, label->text))
        return true;
    if (!column->as_is && column->missing >= MANY_BLANKS &&
        blank_share(column) > many_more + 2 * blanks_elsewhere)
        gsel_problem_add(&raw->problems, &DOUBTFUL_TICK_BOX, "%s has %s and %zu blanks",
                         GSEL_QUOTED(column->name), GSEL_QUOTED(label->text), column->missing);
    return false;
}

/* Rows with no tick look blank, and were passed over. Leaving them out would make the boxes seem
 * to exclude each other. */
static bool restore_blank_rows(gsel_raw_table *raw)
{
    enum { SPARE = 3 };
    size_t added = 0, longest = 0, last = raw->recent_blanks;
    for (size_t row = 0; row < raw->row_count; row++) {
        added += raw->rows[row].blanks_before;
        longest = GSEL_MAX(longest, raw->rows[row].blanks_before);
    }
    if (last > 2 * longest + SPARE && !raw->used[0]->as_is)
        gsel_problem_add(&raw->problems, &BLANK_LAST_ROWS, "%zu after line %u", last,
                         raw->rows[raw->row_count - 1].line);
    size_t count = raw->row_count + added + last, place = 0;
    gsel_row *rows = calloc(count, sizeof *rows);
    bool *is_added = GSEL_NEW(&raw->arena, bool, count);
    if (!rows || !is_added) {
        free(rows);
        return false;
    }
    memset(is_added, true, count);
    for (size_t row = 0; row < raw->row_count; row++) {
        place += raw->rows[row].blanks_before;
        is_added[place] = false;
        rows[place++] = raw->rows[row];
    }
    free(raw->rows);
    raw->rows = rows;
    raw->row_count = raw->row_capacity = count;
    raw->blank_rows -= GSEL_MIN(raw->blank_rows, added + last);
    raw->unticked_rows = added + last;
    for (int i = 0; i < raw->used_count; i++)
        if (!gsel_column_insert_blanks(raw->used[i], is_added, count))
            return false;
    return true;
}

/* Where boxes are left empty, NA keeps its meaning. R and pandas write NA for an empty box. */
static void untick_blanks(gsel_raw_column *column, bool only_empty)
{
    for (int i = 0; i < column->spelling_count; i++) {
        gsel_sighting *spelling = &column->spellings[i];
        if (spelling->cell.type != GSEL_DATUM_MISSING) {
            spelling->cell = (gsel_datum){.type = GSEL_DATUM_NUMBER, .number = 1};
        } else if (only_empty ? !*spelling->text
                              : gsel_datum_parse(spelling->text).type == GSEL_DATUM_MISSING) {
            spelling->cell = (gsel_datum){.type = GSEL_DATUM_NUMBER, .number = 0};
            column->missing -= spelling->count;
        }
    }
}

gsel_status gsel_raw_read_ticks(gsel_raw_table *raw, gsel_error *err)
{
    double blanks_elsewhere = most_blanks_elsewhere(raw);
    int boxes = 0;
    size_t blanks = 0;
    bool only_empty = false;
    bool *is_box = GSEL_NEW(&raw->arena, bool, raw->used_count);
    for (int i = 0; is_box && i < raw->used_count; i++) {
        is_box[i] = is_tick_box(raw, raw->used[i], blanks_elsewhere);
        boxes += is_box[i];
        blanks += is_box[i] ? raw->used[i]->missing : 0;
        only_empty |= is_box[i] && gsel_column_has_empty(raw->used[i]);
    }
    if (gsel_arena_check(&raw->arena, err) != GSEL_OK)
        return err->code;
    if (blanks > 0 && boxes == raw->used_count && raw->factor_count == 0 && !raw->weights &&
        !raw->subject && !restore_blank_rows(raw))
        return gsel_fail(err, GSEL_NO_MEMORY, "out of memory");
    for (int i = 0; i < raw->used_count; i++) {
        raw->used[i]->is_tick_box = is_box[i] && blanks > 0;
        if (raw->used[i]->is_tick_box) {
            untick_blanks(raw->used[i], only_empty);
            gsel_column_list_values(raw->used[i], &raw->arena);
        }
    }
    return gsel_arena_check(&raw->arena, err);
}
