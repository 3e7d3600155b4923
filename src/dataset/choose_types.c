/* The type of each column, from the options or else from its values. */
#include "base/numeric.h"
#include "dataset/identifiers.h"

static const gsel_problem EMPTY_COLUMN = {"Columns with no values",
                                          "Leave them out with --exclude COLUMNS."};
static const gsel_problem TOO_MANY_LEVELS = {
    "Nominal columns with more levels than the limit",
    "Join their rare values, or take them as numbers with --continuous COLUMNS."};

static bool is_named_like_category(const gsel_raw_column *column)
{
    const char *patterns[] = {"site*",    "cent[er][er]*", "region*", "country*", "batch*",
                              "plate",    "race*",         "ethnic*", "school",   "clinic",
                              "hospital", "cohort*",       "*code"};
    return gsel_name_matches_any(patterns, GSEL_COUNT(patterns), column->name) ||
           gsel_is_named_like_identifier(column);
}

static gsel_levels levels_of(const gsel_raw_column *column)
{
    gsel_levels levels = {0};
    for (size_t row = 0; row < column->rows; row++)
        gsel_levels_add(&levels, gsel_column_number(column, row));
    return levels;
}

/* Taking amounts for categories only costs a few rows, but a line through codes leaves part of
 * their effect, which makes false edges. So a few whole numbers are categories if the rows can
 * afford that, unless they are the 0, 1 and 2 of a genotype. */
static void type_covariate(const gsel_raw_table *raw, gsel_raw_column *column,
                           const gsel_levels *levels)
{
    enum { ROWS_PER_NAMED_LEVEL = 5, ROWS_PER_INDICATOR = 10 };
    size_t count = levels->count;
    bool are_whole = column->values && count > 2 && count <= GSEL_MAX_COVARIATE_LEVELS &&
                     !column->is_declared && !column->as_is;
    for (size_t i = 0; i < count; i++)
        are_whole &= levels->values[i] == floor(levels->values[i]);
    bool is_named =
        is_named_like_category(column) && levels->observed >= ROWS_PER_NAMED_LEVEL * count;
    column->may_be_codes =
        are_whole &&
        (is_named || (column->type == GSEL_TYPE_ORDINAL && count <= GSEL_MOST_SCALE_POINTS));
    bool is_genotype = count == 3 && levels->values[0] == 0 && levels->values[2] == 2;
    bool is_affordable = levels->observed >= ROWS_PER_INDICATOR * count * raw->shape.covariates;
    if (column->may_be_codes && (is_named || (is_affordable && !is_genotype)))
        column->type = GSEL_TYPE_NOMINAL;
    else if (column->type == GSEL_TYPE_ORDINAL)
        column->type = GSEL_TYPE_CONTINUOUS;
}

/* False if the column is among the problems. */
static bool type_numbers(gsel_raw_table *raw, gsel_raw_column *column)
{
    bool is_variable = column->role == GSEL_VARIABLE;
    if (column->value_count > 2) {
        gsel_levels levels = levels_of(column);
        column->type = gsel_levels_type(&levels);
        if (!is_variable)
            type_covariate(raw, column, &levels);
    }
    if (column->order.count > 0)
        column->type = is_variable ? GSEL_TYPE_ORDINAL : GSEL_TYPE_NOMINAL;
    bool is_nominal = gsel_column_is_declared(column, GSEL_TYPE_NOMINAL);
    int limit = is_variable ? GSEL_MAX_LEVELS : GSEL_MAX_COVARIATE_LEVELS;
    bool are_repeated = 2 * (size_t)column->value_count <= gsel_column_observed(column);
    bool are_categories = are_repeated && (is_nominal || column->type == GSEL_TYPE_NOMINAL);
    if (column->value_count > 2 && !column->as_is && !are_categories &&
        gsel_is_identifier(column)) {
        gsel_raw_refuse_identifier(raw, column);
        return false;
    }
    if (is_nominal && column->value_count > limit) {
        gsel_problem_add(&raw->problems, &TOO_MANY_LEVELS, "%s has over %d",
                         GSEL_QUOTED(column->name), limit);
        return false;
    }
    /* A short scale is judged beside the other scales. */
    if (!column->as_is && !is_nominal && column->order.count == 0 &&
        !gsel_column_is_short_scale(column))
        gsel_raw_check_codes(raw, column);
    return true;
}

static bool find_type(gsel_raw_table *raw, gsel_raw_column *column)
{
    column->type = GSEL_TYPE_BINARY;
    if (column->value_count == 0) {
        gsel_problem_add(&raw->problems, &EMPTY_COLUMN, "%s", GSEL_QUOTED(column->name));
        return false;
    }
    if (column->value_count == 1 || column->is_tick_box)
        return true;
    return column->words > 0 ? gsel_raw_type_words(raw, column) : type_numbers(raw, column);
}

/* Two categories are binary, and an ordinal covariate enters by its numbers. */
static gsel_variable_type overruled_type(const gsel_raw_table *raw, const gsel_raw_column *column)
{
    const gsel_data_options *options = raw->options;
    bool is_variable = column->role == GSEL_VARIABLE;
    if (gsel_column_is_declared(column, GSEL_TYPE_NOMINAL))
        return column->value_count > 2 ? GSEL_TYPE_NOMINAL : GSEL_TYPE_BINARY;
    if (column->is_declared)
        return is_variable ? column->declared : GSEL_TYPE_CONTINUOUS;
    if (is_variable && options->kind_is_given && options->kind == GSEL_CONTINUOUS &&
        column->type != GSEL_TYPE_NOMINAL)
        return GSEL_TYPE_CONTINUOUS;
    return column->type;
}

void gsel_raw_choose_types(gsel_raw_table *raw)
{
    raw->shape.kind = GSEL_BINARY;
    for (int i = 0; i < raw->used_count; i++) {
        gsel_raw_column *column = raw->used[i];
        column->is_refused = !find_type(raw, column);
        column->type = overruled_type(raw, column);
        if (i < raw->shape.p && column->type != GSEL_TYPE_BINARY && !column->is_refused)
            raw->shape.kind = GSEL_CONTINUOUS;
    }
}
