/* The type of a column that holds words. */
#include <fnmatch.h>
#include <string.h>

#include "base/numeric.h"
#include "dataset/identifiers.h"
#include "dataset/polarity.h"
#include "dataset/resemblance.h"
#include "dataset/word_scale.h"

static const gsel_problem TEXT_COLUMN = {
    "Columns of text with too many values for categories, such as identifiers or comments",
    "Leave them out with --exclude COLUMNS, or join their rare values. If one marks the rows of "
    "each person, give --subject COLUMN."};
static const gsel_problem STRAY_TEXT = {
    "Text among numbers",
    "Correct it, or give --missing CODES if it means missing. If it is part of the header, give "
    "--header-rows N. If all the values are categories, give --nominal COLUMNS."};
static const gsel_problem THOUSANDS = {"Numbers with thousands separators",
                                       "Save the numbers without them."};
static const gsel_problem NOT_UTF8 = {"Categories that are not in UTF-8",
                                      "To read the file, " GSEL_ENCODING_REMEDY "."};
static const gsel_problem UNLIKE_VALUES = {
    "Two values that are not one coding",
    "Correct them, or give --missing CODES if one means missing."};
static const gsel_problem SIMILAR_VALUES = {
    "Two values that may be one, spelled in two ways",
    "Spell them alike. If they differ, give --as-is COLUMNS."};
static const gsel_problem STRAY_NUMBER = {
    "Numbers among words",
    "Correct them, or give --missing CODES if they mean missing. If all the values are categories, "
    "give --nominal COLUMNS."};
static const gsel_problem UNKNOWN_SCALE = {
    "Words that look like a scale, whose order is not known",
    "Give --order WORDS, from least to most, and --missing CODES for any that are no answer. If "
    "they have no order, give --nominal COLUMNS."};

static const gsel_problem UNKNOWN_LABELLED_SCALE = {
    "Value labels that look like a scale, whose order is not known",
    "Name any that are no answer in --missing CODES. Give --ordinal COLUMNS to order the rest by "
    "their codes, or --nominal COLUMNS if they have no order."};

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

static bool refuse_pair(gsel_raw_table *raw, const gsel_problem *kind,
                        const gsel_raw_column *column, int first, int second)
{
    const gsel_sighting *values = column->values;
    gsel_problem_add(&raw->problems, kind, "%s has %s, and %s on line %ld",
                     GSEL_QUOTED(column->name), GSEL_QUOTED(values[first].text),
                     GSEL_QUOTED(values[second].text), values[second].line);
    return false;
}

/* Among many names, some are alike by chance. */
static bool check_spellings(gsel_raw_table *raw, const gsel_raw_column *column)
{
    const gsel_sighting *values = column->values;
    if (column->as_is || column->value_count > GSEL_MOST_SCALE_POINTS)
        return true;
    for (int j = 1; j < column->value_count; j++)
        for (int i = 0; i < j; i++)
            if (!gsel_pair_polarity(values[i].text, values[j].text) &&
                (strlen(values[i].text) > 1 || strlen(values[j].text) > 1) &&
                gsel_labels_resemble(values[i].text, values[i].count, values[j].text,
                                     values[j].count))
                return refuse_pair(raw, &SIMILAR_VALUES, column, i, j);
    return true;
}

static bool refuse_text(gsel_raw_table *raw, const gsel_problem *kind,
                        const gsel_raw_column *column)
{
    gsel_problem_add(
        &raw->problems, gsel_datum_has_thousands(column->word.text) ? &THOUSANDS : kind,
        "%s has %s on line %ld (text in %zu of %zu rows)", GSEL_QUOTED(column->name),
        GSEL_QUOTED(column->word.text), column->word.line, column->words, column->rows);
    return false;
}

/* Names whichever is rarer, the text or the numbers. */
static bool refuse_mixture(gsel_raw_table *raw, const gsel_raw_column *column)
{
    if (2 * column->words <= gsel_column_observed(column))
        return refuse_text(raw, &STRAY_TEXT, column);
    const gsel_sighting *number = column->values;
    while (number->cell.type != GSEL_DATUM_NUMBER &&
           number + 1 < column->values + column->value_count)
        number++;
    gsel_problem_add(&raw->problems, &STRAY_NUMBER, "%s has %s on line %ld (%zu in all)",
                     GSEL_QUOTED(column->name), GSEL_QUOTED(number->text), number->line,
                     number->count);
    return false;
}

static bool refuse_scale(gsel_raw_table *raw, const gsel_raw_column *column)
{
    const char *list = "";
    for (int i = 0; list && i < GSEL_MIN(column->value_count, GSEL_MOST_SCALE_POINTS); i++)
        list = gsel_arena_printf(&raw->arena, "%s%s%s", list, i ? ", " : "",
                                 GSEL_QUOTED(column->values[i].text));
    gsel_problem_add(&raw->problems, column->is_labelled ? &UNKNOWN_LABELLED_SCALE : &UNKNOWN_SCALE,
                     "%s has %s", GSEL_QUOTED(column->name), list ? list : "");
    return false;
}

/* A value beside yes and no, or a sign such as ? or -, may well mean missing. */
static bool looks_ordered(const gsel_raw_column *column)
{
    const char *words[GSEL_MAX_LEVELS];
    bool has_answer[2] = {0};
    for (int i = 0; i < column->value_count; i++) {
        const gsel_sighting *value = &column->values[i];
        words[i] = value->text;
        if (value->cell.type == GSEL_DATUM_ANSWER)
            has_answer[value->cell.number > 0] = true;
        if (!value->text[strspn(value->text, "?*+-_.")])
            return true;
    }
    return (has_answer[0] && has_answer[1] && column->value_count == 3) ||
           gsel_word_scale_is_likely(words, column->value_count);
}

/* The levels of a covariate become part of its names. */
static bool check_encoding(gsel_raw_table *raw, const gsel_raw_column *column)
{
    for (const gsel_sighting *value = column->values; value < column->values + column->value_count;
         value++)
        if (!gsel_is_utf8(value->text)) {
            gsel_problem_add(&raw->problems, &NOT_UTF8, "%s has %s on line %ld",
                             GSEL_QUOTED(column->name), GSEL_QUOTED(value->text), value->line);
            return false;
        }
    return true;
}

static bool may_name_category(const char *text)
{
    static const char *const others[] = {"*[!a-z]*", "?",     "??",     "???",    "miss*", "un*",
                                         "refus*",   "decl*", "skip*",  "no*",    "err*",  "blank",
                                         "empty",    "void",  "absent", "invalid"};
    for (size_t i = 0; i < GSEL_COUNT(others); i++)
        if (fnmatch(others[i], text, FNM_CASEFOLD) == 0)
            return false;
    return true;
}

/* As "rotary" is beside 4, 6 and 8 cylinders: in a table that has other categories, one word that
 * does not mean missing and that no other column has. */
static bool is_category_among_numbers(const gsel_raw_table *raw, const gsel_raw_column *column)
{
    if (column->value_count > GSEL_MOST_SCALE_POINTS || !may_name_category(column->word.text))
        return false;
    int words = 0;
    for (int i = 0; i < column->value_count; i++)
        words += column->values[i].cell.type != GSEL_DATUM_NUMBER;
    bool has_categories = false;
    for (int i = 0; i < raw->used_count; i++) {
        const gsel_raw_column *other = raw->used[i];
        if (other != column && other->word.text &&
            strcasecmp(other->word.text, column->word.text) == 0)
            return false;
        has_categories |= other->value_count > 2 && other->order.count == 0 &&
                          other->words == gsel_column_observed(other);
    }
    return words == 1 && has_categories;
}

static bool has_too_many_levels(const gsel_raw_column *column)
{
    int limit = column->role == GSEL_VARIABLE ? GSEL_MAX_LEVELS : GSEL_MAX_COVARIATE_LEVELS;
    bool are_repeated = 2 * (size_t)column->value_count <= gsel_column_observed(column);
    return column->value_count > limit ||
           !(are_repeated || column->as_is || column->order.count > 0);
}

bool gsel_raw_type_words(gsel_raw_table *raw, gsel_raw_column *column)
{
    bool is_nominal = gsel_column_is_declared(column, GSEL_TYPE_NOMINAL);
    bool has_order = column->order.count > 0 && !is_nominal;
    if (column->value_count == 2) {
        column->type = GSEL_TYPE_BINARY;
        if (has_order || is_nominal)
            return true;
        return is_one_coding(&column->values[0], &column->values[1])
                   ? check_spellings(raw, column)
                   : refuse_pair(raw, &UNLIKE_VALUES, column, 0, 1);
    }
    size_t numbers = gsel_column_observed(column) - column->words;
    if (column->role == GSEL_VARIABLE && !column->is_declared && !column->as_is && numbers == 0 &&
        column->codes && column->value_count > GSEL_MOST_SCALE_POINTS &&
        (size_t)column->value_count < gsel_column_observed(column) &&
        gsel_is_named_like_identifier(column)) {
        gsel_raw_refuse_identifier(raw, column);
        return false;
    }
    if (has_too_many_levels(column))
        return refuse_text(raw, numbers > column->words ? &STRAY_TEXT : &TEXT_COLUMN, column);
    if (column->role == GSEL_COVARIATE && !check_encoding(raw, column))
        return false;
    column->type =
        has_order && column->role == GSEL_VARIABLE ? GSEL_TYPE_ORDINAL : GSEL_TYPE_NOMINAL;
    if (has_order || is_nominal)
        return true;
    if (numbers > 0)
        return (!column->is_declared && is_category_among_numbers(raw, column)) ||
               refuse_mixture(raw, column);
    bool needs_order = column->role == GSEL_VARIABLE && !column->as_is && looks_ordered(column);
    return column->is_declared || needs_order ? refuse_scale(raw, column)
                                              : check_spellings(raw, column);
}
