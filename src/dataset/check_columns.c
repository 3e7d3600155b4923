#include <fnmatch.h>
#include <string.h>

#include "base/numeric.h"
#include "dataset/polarity.h"
#include "dataset/raw_table.h"
#include "dataset/resemblance.h"

static const gsel_problem UNNAMED_COLUMN = {
    "Columns with values but no name",
    "Name them, or leave them out by position with --exclude N."};
static const gsel_problem EMPTY_COLUMN = {"Columns with no values",
                                          "Leave them out with --exclude COLUMNS."};
static const gsel_problem IDENTIFIER = {
    "Columns that look like identifiers",
    "Leave them out with --exclude COLUMNS. If they are measurements, give "
    "--as-is COLUMNS."};
static const gsel_problem TEXT_COLUMN = {
    "Columns of text, such as identifiers or categories",
    "Leave them out with --exclude COLUMNS, make one the --group, or code "
    "them as numbers."};
static const gsel_problem STRAY_TEXT = {
    "Text among numbers", "Correct it, or give --missing CODES if it means missing. If it is part "
                          "of the header, give --header-rows N."};
static const gsel_problem THOUSANDS = {"Numbers with thousands separators",
                                       "Save the numbers without them."};
static const gsel_problem THIRD_VALUE = {
    "More than two values, where the data are binary",
    "Correct them, give --missing CODES if they mean missing, or leave the "
    "columns out with --exclude COLUMNS. For ordered scales, give --type "
    "continuous."};
static const gsel_problem UNLIKE_VALUES = {
    "Two values that are not one coding",
    "Correct them, or give --missing CODES if one means missing."};
static const gsel_problem SIMILAR_VALUES = {
    "Two values that may be one, spelled in two ways",
    "Spell them alike. If they differ, give --as-is COLUMNS."};
static const gsel_problem BINARY_AMONG_CONTINUOUS = {
    "Binary columns among continuous ones",
    "Leave them out with --exclude COLUMNS, adjust for them with "
    "--covariates COLUMNS, or treat them as continuous with "
    "--as-is COLUMNS."};
static const gsel_problem CONSTANT_COLUMN = {
    "Constant columns", "Leave them out with --exclude COLUMNS, or make one the --group."};
static const gsel_problem COPIED_COLUMN = {"Duplicate columns",
                                           "Leave one of each pair out with --exclude COLUMNS."};

typedef enum column_form {
    SETTLED, /* already among the problems, for a reason that does not depend on the data's kind */
    CONSTANT,
    TWO_VALUES,
    NEARLY_TWO_VALUES,
    MANY_VALUES,
} column_form;

/* Consecutive whole numbers, nearly all at one end, as on a scale that few people score on. */
static bool tails_off(const gsel_raw_column *column)
{
    double end = column->values[0].cell.number, step = column->values[1].cell.number - end;
    for (int i = 1; i < column->value_count; i++) {
        double steps = (column->values[i].cell.number - end) * step;
        if (!(steps >= 1 && steps <= column->value_count - (column->value_count <= 3) &&
              steps == floor(steps)))
            return false;
    }
    return fabs(step) == 1 && column->words == 0 &&
           4 * column->values[1].count <= column->values[0].count;
}

/* Whether values past the commonest two look like slips in a binary item. */
static bool is_nearly_binary(const gsel_raw_column *column)
{
    if (column->value_count < 3 || column->value_count > GSEL_MAX_SPELLINGS || tails_off(column))
        return false;
    const gsel_sighting *values = column->values;
    size_t all = gsel_column_observed(column), others = all - values[0].count - values[1].count;
    return (all >= 8 && others <= GSEL_MAX(1, all / 50)) ||
           (values[0].cell.type == GSEL_DATUM_ANSWER && values[1].cell.type == GSEL_DATUM_ANSWER);
}

/* As with 0, 1 and a rarer 7, which are no scale. */
static bool has_distant_third_value(const gsel_raw_column *column)
{
    if (column->value_count != 3 || gsel_column_observed(column) < 8)
        return false;
    double a = column->values[0].cell.number, b = column->values[1].cell.number;
    return fabs(column->values[2].cell.number - (a + b) / 2) > 3 * fabs(a - b);
}

static bool is_named_like_identifier(const char *name)
{
    const char *patterns[] = {"id",         "*[ ._-]id", "id[ ._-]*", "subject",  "participant",
                              "respondent", "patient",   "subjectid", "sampleid", "caseid"};
    for (size_t i = 0; i < GSEL_COUNT(patterns); i++)
        if (fnmatch(patterns[i], name, FNM_CASEFOLD) == 0)
            return true;
    return fnmatch("*[a-z]I[Dd]", name, 0) == 0;
}

/* Whole numbers that are called an identifier, count the rows, always rise, or in the first column
 * number the rows in any order. */
static bool is_identifier(const gsel_raw_column *column)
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
    return is_named_like_identifier(column->name) || (steps >= 4 && unit_steps >= 0.9 * steps) ||
           (steps >= 20 && (rises == steps || shuffled));
}

/* Two numbers, yes and no, or two other words; F and M are such words. */
static bool is_one_coding(const gsel_sighting *a, const gsel_sighting *b)
{
    if (a->cell.type > b->cell.type)
        return is_one_coding(b, a);
    if (a->cell.type == b->cell.type)
        return true;
    if (b->cell.type == GSEL_DATUM_ANSWER)
        return a->cell.number == 1 - b->cell.number;
    if (gsel_word_polarity(a->text) * gsel_word_polarity(b->text) < 0)
        return true;
    if (a->cell.type == GSEL_DATUM_ANSWER && a->cell.number == 1 &&
        gsel_pair_polarity(a->text, b->text) > 0)
        return true;
    return strcasecmp(a->text, "f") == 0 || strcasecmp(a->text, "t") == 0;
}

static void report_words(gsel_raw_table *raw, const gsel_raw_column *column)
{
    bool mostly = 2 * column->words > gsel_column_observed(column);
    const gsel_problem *kind = mostly ? &TEXT_COLUMN : &STRAY_TEXT;
    gsel_problem_add(
        &raw->problems, gsel_datum_has_thousands(column->word.text) ? &THOUSANDS : kind,
        "%s has %s on line %ld (text in %zu of %zu rows)", GSEL_QUOTED(column->name),
        GSEL_QUOTED(column->word.text), column->word.line, column->words, column->rows);
}

/* A short scale is judged beside the other scales. */
static int check_codes(gsel_raw_table *raw, gsel_raw_column *column)
{
    return column->as_is || gsel_column_is_short_scale(column) ? 0
                                                               : gsel_raw_check_codes(raw, column);
}

static column_form classify(gsel_raw_table *raw, gsel_raw_column *column, int *binary_lead)
{

    const gsel_sighting *values = column->values;
    if (column->value_count == 0) {
        gsel_problem_add(&raw->problems, &EMPTY_COLUMN, "%s", GSEL_QUOTED(column->name));
        return SETTLED;
    }
    if (column->value_count == 1)
        return CONSTANT;
    if (column->is_tick_box) {
        ++*binary_lead;
        return TWO_VALUES;
    }
    if (is_nearly_binary(column)) {
        ++*binary_lead;
        return NEARLY_TWO_VALUES;
    }
    if (column->value_count == 2 && !is_one_coding(&values[0], &values[1])) {
        gsel_problem_add(&raw->problems, &UNLIKE_VALUES, "%s has %s, and %s on line %ld",
                         GSEL_QUOTED(column->name), GSEL_QUOTED(values[0].text),
                         GSEL_QUOTED(values[1].text), values[1].line);
        return SETTLED;
    }
    if (column->value_count == 2 && column->words > 0 && !column->as_is &&
        !gsel_pair_polarity(values[0].text, values[1].text) &&
        gsel_labels_resemble(values[0].text, values[0].count, values[1].text, values[1].count)) {
        gsel_problem_add(&raw->problems, &SIMILAR_VALUES, "%s has %s, and %s on line %ld",
                         GSEL_QUOTED(column->name), GSEL_QUOTED(values[0].text),
                         GSEL_QUOTED(values[1].text), values[1].line);
        return SETTLED;
    }
    if (column->value_count > 2 && column->words > 0) {
        report_words(raw, column);
        return SETTLED;
    }
    if (column->value_count > 2 && !column->as_is && is_identifier(column)) {
        gsel_problem_add(&raw->problems, &IDENTIFIER, "%s, column %d", GSEL_QUOTED(column->name),
                         column->position);
        return SETTLED;
    }
    int codes = check_codes(raw, column);
    *binary_lead += column->value_count - codes <= 2 || has_distant_third_value(column) ? 1 : -1;
    return codes > 0 ? SETTLED : column->value_count == 2 ? TWO_VALUES : MANY_VALUES;
}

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

static void report_constant(gsel_raw_table *raw, const gsel_raw_column *column)
{
    gsel_problem_add(&raw->problems, &CONSTANT_COLUMN, "%s is always %s", GSEL_QUOTED(column->name),
                     GSEL_QUOTED(column->values[0].text));
}

static void check_binary(gsel_raw_table *raw, const gsel_raw_column *column, column_form form)
{
    enum { MOST_LISTED = 5 };
    const char *name = column->name;
    const gsel_sighting *values = column->values;
    if (form == CONSTANT && values[0].cell.type == GSEL_DATUM_TEXT &&
        !gsel_raw_has_in_pair(raw, values[0].text))
        report_constant(raw, column);
    if (column->value_count > MOST_LISTED && form == MANY_VALUES) {
        gsel_problem_add(&raw->problems, &THIRD_VALUE, "%s has many values", GSEL_QUOTED(name));
        return;
    }
    for (int i = 2; i < column->value_count; i++)
        gsel_problem_add(&raw->problems, &THIRD_VALUE,
                         "%s has %s on line %ld (%zu in all), beside %s and %s", GSEL_QUOTED(name),
                         GSEL_QUOTED(values[i].text), values[i].line, values[i].count,
                         GSEL_QUOTED(values[0].text), GSEL_QUOTED(values[1].text));
}

/* Whether two values are the first points of a scale on which other variables go further. Sex,
 * coded 1 and 2 among items from 1 to 5, is not: its values are about as common as each other, or
 * the items do not crowd at that end. */
static bool is_start_of_scale(const gsel_raw_table *raw, const gsel_raw_column *column)
{
    enum { WIDEST_STEP = 3, RARER_BY = 20 };
    int alike = 0, compared = GSEL_MIN(raw->shape.p, GSEL_MOST_COMPARED);
    double step = fabs(column->values[1].cell.number - column->values[0].cell.number);
    bool is_rare =
        tails_off(column) ||
        (step <= WIDEST_STEP && RARER_BY * column->values[1].count <= column->values[0].count);
    for (int i = 0; i < compared && is_rare; i++) {
        const gsel_raw_column *other = raw->used[i];
        alike += other->value_count > 2 && other->value_count <= GSEL_MAX_SPELLINGS &&
                 tails_off(other) && other->values[0].cell.number == column->values[0].cell.number;
    }
    return 4 * alike >= compared;
}

static void check_continuous(gsel_raw_table *raw, gsel_raw_column *column, column_form form)
{

    bool variable = column->role == GSEL_VARIABLE;
    if (form == CONSTANT && (variable || column->values[0].cell.type == GSEL_DATUM_TEXT))
        report_constant(raw, column);
    if (form == NEARLY_TWO_VALUES && column->words > 0)
        report_words(raw, column);
    else if (form == NEARLY_TWO_VALUES)
        check_codes(raw, column);
    if (form == TWO_VALUES && variable && !column->as_is && !raw->options->kind_is_given &&
        !is_start_of_scale(raw, column))
        gsel_problem_add(&raw->problems, &BINARY_AMONG_CONTINUOUS, "%s has only %s and %s",
                         GSEL_QUOTED(column->name), GSEL_QUOTED(column->values[0].text),
                         GSEL_QUOTED(column->values[1].text));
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
static void check_copies(gsel_raw_table *raw, const column_form *forms)
{
    for (int i = 1; i < raw->shape.p; i++) {
        gsel_raw_column *column = raw->used[i];
        for (int j = 0; j < i && forms[i] == MANY_VALUES && !column->as_is; j++)
            if (have_same_values(column, raw->used[j])) {
                gsel_problem_add(&raw->problems, &COPIED_COLUMN, "%s repeats the values of %s",
                                 GSEL_QUOTED(column->name), GSEL_QUOTED(raw->used[j]->name));
                column->is_refused = true;
                break;
            }
    }
}

static void check_unnamed(gsel_raw_table *raw)
{
    for (int i = 0; i < raw->csv.columns; i++) {
        const gsel_raw_column *column = &raw->columns[i];
        if (!*column->name && gsel_column_observed(column) > 0)
            gsel_problem_add(&raw->problems, &UNNAMED_COLUMN, "column %d of the header on line %ld",
                             column->position, raw->csv.header_line);
    }
}

void gsel_raw_check(gsel_raw_table *raw)
{
    column_form *forms = GSEL_NEW(&raw->arena, column_form, raw->used_count);
    if (!forms)
        return;

    int binary_lead = 0, uncounted = 0; /* most variables decide the kind; the rest are problems */
    for (int i = 0; i < raw->used_count; i++) {

        forms[i] = classify(raw, raw->used[i], i < raw->shape.p ? &binary_lead : &uncounted);
        raw->used[i]->is_refused = forms[i] == SETTLED && !raw->used[i]->has_codes;
    }
    raw->shape.kind = binary_lead >= 0 ? GSEL_BINARY : GSEL_CONTINUOUS;
    if (raw->options->kind_is_given)
        raw->shape.kind = raw->options->kind;

    for (int i = 0; i < raw->used_count; i++) {

        if (forms[i] != SETTLED && raw->shape.kind == GSEL_BINARY && i < raw->shape.p)
            check_binary(raw, raw->used[i], forms[i]);
        else if (forms[i] != SETTLED)
            check_continuous(raw, raw->used[i], forms[i]);
    }
    if (raw->shape.kind == GSEL_CONTINUOUS)
        check_copies(raw, forms);
    check_unnamed(raw);
}
