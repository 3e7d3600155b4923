#include "dataset/identifiers.h"

#include <fnmatch.h>

#include "base/numeric.h"
#include "profile/ranks.h"

static const gsel_problem IDENTIFIER = {
    "Columns that look like identifiers",
    "Leave them out with --exclude COLUMNS. If they are measurements, give "
    "--as-is COLUMNS."};
static const gsel_problem REPEATED_IDENTIFIER = {
    "Identifiers that repeat, so that the rows may not be independent",
    "Give --subject COLUMN if rows with the same value are one person's. If they are measurements, "
    "give --as-is COLUMNS."};

bool gsel_name_matches_any(const char *const *patterns, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

bool gsel_is_named_like_identifier(const gsel_raw_column *column)
{
    const char *name = column->name;
    const char *patterns[] = {"id",         "*[ ._-]id", "id[ ._-]*", "subject",  "participant",
                              "respondent", "patient",   "subjectid", "sampleid", "caseid"};
    return gsel_name_matches_any(patterns, GSEL_COUNT(patterns), name) ||
           fnmatch("*[a-z]I[Dd]", name, 0) == 0;
}

bool gsel_is_identifier(const gsel_raw_column *column)
{
    size_t steps = column->rows - 1, unit_steps = 0, rises = 0;
    double last = NAN, least = NAN, most = NAN, sum = 0, rows = (double)column->rows;
    for (size_t row = 0; row < column->rows; row++) {
        double value = gsel_column_number(column, row);
        if (value != floor(value) && !isnan(value))
            return false;
        unit_steps += value == last + 1;
        rises += value > last;
        least = fmin(least, value);
        most = fmax(most, value);
        sum += value;
        last = value;
    }
    bool shuffled =
        column->position == 1 && most - least + 1 == rows && sum == rows * (least + most) / 2;
    return gsel_is_named_like_identifier(column) || (steps >= 4 && unit_steps >= 0.9 * steps) ||
           (steps >= 20 && (rises == steps || shuffled));
}

static bool repeats(const gsel_raw_column *column, gsel_arena *arena)
{
    for (int i = 0; i < column->spelling_count; i++)
        if (column->spellings[i].count > 1 && column->spellings[i].cell.type != GSEL_DATUM_MISSING)
            return true;
    gsel_ranked *sorted = column->numbers ? GSEL_NEW(arena, gsel_ranked, column->rows) : NULL;
    size_t count = sorted ? gsel_ranks_sort(column->numbers, column->rows, sorted) : 0;
    for (size_t i = 1; i < count; i++)
        if (sorted[i].value == sorted[i - 1].value)
            return true;
    return false;
}

void gsel_raw_refuse_identifier(gsel_raw_table *raw, const gsel_raw_column *column)
{
    bool needs_subject = !raw->subject && repeats(column, &raw->arena);
    gsel_problem_add(&raw->problems, needs_subject ? &REPEATED_IDENTIFIER : &IDENTIFIER,
                     "%s, column %d", GSEL_QUOTED(column->name), column->position);
}
