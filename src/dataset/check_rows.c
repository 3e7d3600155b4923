/* One row far from all others, as a slip of units or a row of sums is. Normal scores tame a wild
 * value here and there, but not a row that is wild throughout, nor the points of a short scale. */
#include "base/numeric.h"
#include "dataset/raw_table.h"

static const gsel_problem WILD_ROW = {
    "Rows that lie far from all others, and could invent edges on their own",
    "Correct or delete these lines, or give --as-is COLUMNS if the values are real."};

enum { FEWEST_ROWS = 10, SCALE_POINTS = 11 };

enum { FEWEST_COLUMNS = 3, ENOUGH_COLUMNS = 10, ENOUGH_SCALES = 2 };

/* A wild value's gap, in ranges of the other rows: LEAST_GAP + FEW_ROWS / rows, or on a scale at
 * least SCALE_GAP. */
static const double LEAST_GAP = 0.75, FEW_ROWS = 60, SCALE_GAP = 3;
static const double NORMAL_TAIL_WEIGHT = 7;

typedef struct extreme {
    size_t row;
    double value, next; /* the most extreme value, and the one after it */
} extreme;

/* A row's value, and the range of the rest of its column. */
typedef struct wild_value {
    size_t row;
    double value, low, high;
} wild_value;

static bool has_few_points(const gsel_raw_column *column)
{
    return column->codes && column->spelling_count <= SCALE_POINTS + 1 &&
           column->rows > 2 * SCALE_POINTS;
}

static void note_high(extreme *top, double value, size_t row)
{
    if (value > top->value)
        *top = (extreme){row, value, top->value};
    else if (value > top->next)
        top->next = value;
}

/* The range of the other rows over their mean absolute deviation: 4 for a uniform column, about 7
 * for a normal one, and more where tails are heavy. */
static double tail_weight(const gsel_raw_column *column, const wild_value *found)
{
    double count = (double)gsel_column_observed(column) - 1, sum = 0, deviations = 0;
    for (size_t row = 0; row < column->rows; row++)
        if (row != found->row && !isnan(gsel_column_number(column, row)))
            sum += gsel_column_number(column, row);
    for (size_t row = 0; row < column->rows; row++)
        if (row != found->row && !isnan(gsel_column_number(column, row)))
            deviations += fabs(gsel_column_number(column, row) - sum / count);
    return (found->high - found->low) / (deviations / count);
}

/* A value is wild if its gap to the rest is wider than their range: much wider if they are few or
 * heavy-tailed, since then such gaps come by chance. */
static bool find_wild_value(const gsel_raw_column *column, wild_value *found)
{
    extreme top = {0, -INFINITY, -INFINITY}, bottom = top;
    for (size_t row = 0; row < column->rows; row++) {
        note_high(&top, gsel_column_number(column, row), row);
        note_high(&bottom, -gsel_column_number(column, row), row);
    }
    if (top.value - top.next >= bottom.value - bottom.next)
        *found = (wild_value){top.row, top.value, -bottom.value, top.next};
    else
        *found = (wild_value){bottom.row, -bottom.value, -bottom.next, top.value};
    double gap = fmax(found->value - found->high, found->low - found->value);
    double range = found->high - found->low;
    double least = range * (LEAST_GAP + FEW_ROWS / (double)gsel_column_observed(column));
    if (has_few_points(column))
        least = fmax(least, SCALE_GAP * range);
    return range > 0 && gap > least &&
           gap > least * pow(tail_weight(column, found) / NORMAL_TAIL_WEIGHT, 2);
}

/* The columns in which a row must be wild: a third of them, or in a wide file a tenth. */
static int columns_needed(int p)
{
    int third = GSEL_MAX(p / 3, GSEL_MIN(p, FEWEST_COLUMNS));
    return GSEL_MIN(third, GSEL_MAX(p / 10, ENOUGH_COLUMNS));
}

void gsel_raw_check_rows(gsel_raw_table *raw)
{
    typedef struct tally {
        int columns, scales;
        const gsel_raw_column *first;
        wild_value value;
    } tally;
    tally *tallies = GSEL_NEW(&raw->arena, tally, raw->shape.p);
    int count = 0;
    for (int i = 0; tallies && i < raw->shape.p; i++) {
        const gsel_raw_column *column = raw->used[i];
        wild_value found;
        if (column->as_is || column->type == GSEL_TYPE_NOMINAL || column->is_refused ||
            column->has_codes || gsel_column_observed(column) < FEWEST_ROWS ||
            !find_wild_value(column, &found))
            continue;
        int known = 0;
        while (known < count && tallies[known].value.row != found.row)
            known++;
        if (known == count)
            tallies[count++] = (tally){.first = column, .value = found};
        tallies[known].columns++;
        tallies[known].scales += has_few_points(column);
    }
    for (const tally *row = tallies; row < tallies + count; row++)
        if (row->scales >= ENOUGH_SCALES || row->columns >= columns_needed(raw->shape.p))
            gsel_problem_add(&raw->problems, &WILD_ROW,
                             "line %u, in %d columns: %s has %g, beside values from %g to %g",
                             raw->rows[row->value.row].line, row->columns,
                             GSEL_QUOTED(row->first->name), row->value.value, row->value.low,
                             row->value.high);
}
