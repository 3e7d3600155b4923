/* Points and commas in numbers, which mark decimals in some countries and thousands in others. */
#include "dataset/raw_table.h"

static const gsel_problem MIXED_MARKS = {
    "Both decimal points and decimal commas",
    "Save the numbers with one decimal mark and no thousands separator."};
static const gsel_problem AMBIGUOUS_POINT = {
    "Points that may mark decimals or thousands",
    "Save the numbers with no thousands separator, or give --as-is "
    "COLUMNS if they are decimals."};
static const gsel_problem AMBIGUOUS_COMMA = {
    "Commas that may mark decimals or thousands",
    "Give --decimal-comma, or save the numbers with no thousands "
    "separator."};

static void report(gsel_raw_table *raw, const gsel_problem *kind, const gsel_raw_column *column,
                   const gsel_mark *mark)
{
    gsel_problem_add(&raw->problems, kind, "%s has %s on line %ld", GSEL_QUOTED(column->name),
                     GSEL_QUOTED(mark->first.text), mark->first.line);
}

/* 1.234 is a decimal if another number shows that points are decimal marks, though not beside 987
 * in a long column that has no such number. If all of its column are so written, the other reading
 * would only change the unit. */
static bool may_mark_thousands(const gsel_raw_column *column, const gsel_mark *mark,
                               bool file_is_sure)
{
    enum { LONG_COLUMN = 10 };
    if (!mark->first.text || mark->is_decimal || column->as_is || column->largest_whole == 0)
        return false;
    return !file_is_sure || (column->rows >= LONG_COLUMN && column->largest_whole >= 100 &&
                             column->largest_whole < 1000);
}

void gsel_raw_check_marks(gsel_raw_table *raw)
{
    const gsel_raw_column *point = NULL, *comma = NULL;
    bool decimal_point = false, decimal_comma = raw->options->decimal_comma;
    for (int i = raw->csv.columns - 1; i >= 0; i--) {
        const gsel_raw_column *column = &raw->columns[i];
        point = column->point.first.text ? column : point;
        comma = column->comma.first.text ? column : comma;
        decimal_point |= column->point.is_decimal;
        decimal_comma |= column->comma.is_decimal;
    }
    if (point && (comma || decimal_comma)) {
        report(raw, &MIXED_MARKS, point, &point->point);
        if (comma)
            report(raw, &MIXED_MARKS, comma, &comma->comma);
        return;
    }
    for (int i = 0; i < raw->csv.columns && !raw->options->decimal_comma; i++) {
        const gsel_raw_column *column = &raw->columns[i];
        if (may_mark_thousands(column, &column->point, decimal_point))
            report(raw, &AMBIGUOUS_POINT, column, &column->point);
        if (may_mark_thousands(column, &column->comma, decimal_comma))
            report(raw, &AMBIGUOUS_COMMA, column, &column->comma);
    }
}
