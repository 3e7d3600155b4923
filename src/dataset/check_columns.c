/* Columns that add nothing to a graph, and weights that cannot be used. */
#include "dataset/raw_table.h"

static const gsel_problem UNNAMED_COLUMN = {
    "Columns with values but no name",
    "Name them, or leave them out by position with --exclude N."};
static const gsel_problem CONSTANT_COLUMN = {
    "Constant columns", "Leave them out with --exclude COLUMNS, or make one the --group."};
static const gsel_problem COPIED_COLUMN = {"Duplicate columns",
                                           "Leave one of each pair out with --exclude COLUMNS."};
static const gsel_problem BAD_WEIGHT = {
    "Row weights that are missing, negative or not numbers",
    "Correct them. --complete-rows leaves out the rows with no weight."};

bool gsel_raw_has_in_pair(const gsel_raw_table *raw, const char *text)
{
    for (int i = 0; i < raw->shape.p; i++) {
        const gsel_raw_column *other = raw->used[i];
        if (other->value_count == 2 && (gsel_datum_same(other->values[0].text, text) ||
                                        gsel_datum_same(other->values[1].text, text)))
            return true;
    }
    return false;
}

/* A constant binary item is kept if it can be coded, and so is a covariate that is a number. */
static void check_constant(gsel_raw_table *raw, const gsel_raw_column *column)
{
    const gsel_sighting *value = column->values;
    bool is_text = value->cell.type == GSEL_DATUM_TEXT;
    bool is_kept = column->role == GSEL_COVARIATE
                       ? !is_text
                       : raw->shape.kind == GSEL_BINARY &&
                             (!is_text || gsel_raw_has_in_pair(raw, value->text));
    if (!is_kept)
        gsel_problem_add(&raw->problems, &CONSTANT_COLUMN, "%s is always %s",
                         GSEL_QUOTED(column->name), GSEL_QUOTED(value->text));
}

static bool have_same_values(const gsel_raw_column *a, const gsel_raw_column *b)
{
    if (a->missing != b->missing)
        return false;
    for (size_t row = 0; row < a->rows; row++) {
        double x = gsel_column_number(a, row), y = gsel_column_number(b, row);
        if (x != y && !(isnan(x) && isnan(y)))
            return false;
    }
    return true;
}

/* A copy has a partial correlation of 1, and makes all others with either column meaningless. */
static void check_copy(gsel_raw_table *raw, int index)
{
    gsel_raw_column *column = raw->used[index];
    for (int j = 0; j < index && !column->as_is && !column->is_refused; j++)
        if (have_same_values(column, raw->used[j])) {
            gsel_problem_add(&raw->problems, &COPIED_COLUMN, "%s repeats the values of %s",
                             GSEL_QUOTED(column->name), GSEL_QUOTED(raw->used[j]->name));
            column->is_refused = true;
        }
}

static void check_unnamed(gsel_raw_table *raw)
{
    for (int i = 0; i < raw->csv.columns; i++) {
        const gsel_raw_column *column = &raw->columns[i];
        if (!*column->name && column != raw->weights && gsel_column_observed(column) > 0)
            gsel_problem_add(&raw->problems, &UNNAMED_COLUMN, "column %d of the header on line %ld",
                             column->position, raw->csv.header_line);
    }
}

void gsel_raw_check_columns(gsel_raw_table *raw)
{
    for (int i = 0; i < raw->used_count; i++)
        if (raw->used[i]->value_count == 1)
            check_constant(raw, raw->used[i]);
        else if (raw->used[i]->value_count > 2 && i < raw->shape.p)
            check_copy(raw, i);
    check_unnamed(raw);
}

void gsel_raw_check_weights(gsel_raw_table *raw)
{
    const gsel_raw_column *column = raw->weights;
    if (column->words > 0) {
        gsel_problem_add(&raw->problems, &BAD_WEIGHT, "%s has %s on line %ld",
                         GSEL_QUOTED(column->name), GSEL_QUOTED(column->word.text),
                         column->word.line);
        return;
    }
    for (size_t row = 0; row < raw->row_count; row++) {
        double weight = gsel_column_number(column, row);
        if (weight < 0)
            gsel_problem_add(&raw->problems, &BAD_WEIGHT,
                             "%s has the negative weight %g on line %u", GSEL_QUOTED(column->name),
                             weight, raw->rows[row].line);
        else if (isnan(weight) && !raw->options->complete_rows)
            gsel_problem_add(&raw->problems, &BAD_WEIGHT, "%s is missing on line %u",
                             GSEL_QUOTED(column->name), raw->rows[row].line);
    }
}
