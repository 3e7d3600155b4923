/* A third value in a binary item, which would make it a scale and change the method. */
#include "base/numeric.h"
#include "dataset/raw_table.h"

static const gsel_problem THIRD_VALUE = {
    "More than two values, where the data are binary",
    "Correct them, give --missing CODES if they mean missing, or leave the columns out with "
    "--exclude COLUMNS. If they are real, give --ordinal COLUMNS or --nominal COLUMNS."};

/* Whether the values past the commonest two are rare beside both, or as far from them as 7 is from
 * 0 and 1. In a count that is mostly 0, the second value is itself rare. */
static bool looks_like_slips(const gsel_raw_column *column)
{
    enum { ROWS_PER_SLIP = 50, RARER_BY = 8, FEWEST_ROWS = 8, DISTANT = 3 };
    if (column->value_count < 3 || !column->values || gsel_column_observed(column) < FEWEST_ROWS)
        return false;
    const gsel_sighting *values = column->values;
    size_t all = gsel_column_observed(column), others = all - values[0].count - values[1].count;
    double a = values[0].cell.number, b = values[1].cell.number;
    bool is_even = 4 * values[1].count > values[0].count;
    bool is_rare = others <= GSEL_MAX(1, all / ROWS_PER_SLIP) &&
                   (is_even || RARER_BY * others <= values[1].count);
    bool is_distant = column->value_count == 3 && (is_even || values[1].count >= RARER_BY) &&
                      fabs(values[2].cell.number - (a + b) / 2) > DISTANT * fabs(a - b);
    return is_rare || is_distant;
}

static void report(gsel_raw_table *raw, gsel_raw_column *column)
{
    enum { MOST_LISTED = 5 };
    const gsel_sighting *values = column->values;
    column->is_refused = true;
    if (column->value_count > MOST_LISTED)
        gsel_problem_add(&raw->problems, &THIRD_VALUE, "%s has many values",
                         GSEL_QUOTED(column->name));
    for (int i = 2; i < column->value_count && column->value_count <= MOST_LISTED; i++)
        gsel_problem_add(&raw->problems, &THIRD_VALUE,
                         "%s has %s on line %ld (%zu in all), beside %s and %s",
                         GSEL_QUOTED(column->name), GSEL_QUOTED(values[i].text), values[i].line,
                         values[i].count, GSEL_QUOTED(values[0].text), GSEL_QUOTED(values[1].text));
}

void gsel_raw_check_slips(gsel_raw_table *raw)
{
    const gsel_data_options *options = raw->options;
    int binary = 0, scales = 0;
    for (int i = 0; i < raw->shape.p; i++) {
        const gsel_raw_column *column = raw->used[i];
        bool is_binary = column->value_count <= 2 || looks_like_slips(column);
        binary += is_binary;
        scales += !is_binary && column->type == GSEL_TYPE_ORDINAL && !column->has_codes &&
                  !column->is_refused;
    }
    /* Beside real scales, an item with a rare third point is one of them. */
    bool expects_binary = 2 * binary >= raw->shape.p && 4 * scales < binary;
    for (int i = 0; i < raw->shape.p; i++) {
        gsel_raw_column *column = raw->used[i];
        if (column->value_count <= 2 || column->is_refused || column->has_codes ||
            column->is_declared)
            continue;
        bool is_doubtful = expects_binary && !column->as_is && column->order.count == 0 &&
                           looks_like_slips(column);
        if (options->kind_is_given ? options->kind == GSEL_BINARY : is_doubtful)
            report(raw, column);
    }
}
