#include "base/numeric.h"
#include "dataset/raw_table.h"

static const gsel_problem MISSING_CODE = {
    "Values that may be codes for missing",
    "Give --missing CODES if they are, or --as-is COLUMNS if they are real."};

/* What surveys and instruments write for a missing value, in rising order. */
static const double codes[] = {-999999, -99999, -9999, -999, -99, -98,  -88,  -77,   -9,
                               -8,      -1,     8,     9,    77,  88,   97,   98,    99,
                               777,     888,    997,   998,  999, 9998, 9999, 99999, 999999};
enum { CODES = GSEL_COUNT(codes), REPEATED = 3, NEAR_DIGIT = 3, ROWS_COMPARED = 500 };

/* The least gap between a code and the other values, as a share of their range. */
static const double REPEATED_GAP = 0.1, LONE_GAP = 1.0 / 3, UNLIKELY_GAP = 1;
static const double NEAR_SHARE = 0.125; /* of the variables, that must come near a digit */

static int find_code(double value)
{
    int code = value == floor(value) ? 0 : CODES;
    while (code < CODES && codes[code] != value)
        code++;
    return code;
}

bool gsel_is_usual_code(double value)
{
    return find_code(value) < CODES;
}

typedef struct spread {
    double low, high; /* of the values that are not in `codes` */
    gsel_sighting codes[CODES];
    bool has_fractions;
} spread;

static void add_value(spread *seen, double value, size_t count, long line)
{
    seen->has_fractions |= value > floor(value);
    if (value >= seen->low && value <= seen->high) /* so it cannot stand apart */
        return;
    int code = find_code(value);
    if (code == CODES) {
        seen->low = fmin(seen->low, value);
        seen->high = fmax(seen->high, value);
        return;
    }
    if (seen->codes[code].count == 0)
        seen->codes[code] = (gsel_sighting){.cell.number = value, .line = line};
    seen->codes[code].count += count;
}

/* Whether a code lies too far beyond the other values to be one of them. */
static bool stands_apart(const spread *seen, int code, double gap)
{
    double value = codes[code], range = seen->high - seen->low;
    if (gap <= 1 || (fabs(value) < 10 && range == 0)) /* -1 and 1 are a coding */
        return false;
    if (fabs(value) == 8) /* used only beside 9 */
        return seen->codes[value > 0 ? code + 1 : code - 1].count > 0;
    if (value < 0 && seen->low >= 0)
        return true;
    bool is_repeated = seen->codes[code].count >= REPEATED;
    /* A 9 among decimals, or a 77 with no 99, is more often a measurement. */
    bool is_unlikely = fabs(value) < 10
                           ? seen->has_fractions
                           : value > 0 && value < 99 && !seen->codes[find_code(99)].count;
    return gap >= range * (is_repeated ? REPEATED_GAP : is_unlikely ? UNLIKELY_GAP : LONE_GAP);
}

/* Whether another variable has its mean within this one's range, and a value that is no code on
 * the code's side of `limit`. */
static bool is_like_and_passes(const gsel_raw_column *other, const spread *seen, double limit,
                               int step)
{
    double sum = 0, count = 0;
    bool passes = false;
    for (size_t row = 0; row < GSEL_MIN(other->rows, ROWS_COMPARED); row++) {
        double value = gsel_column_number(other, row);
        if (isnan(value) || gsel_is_usual_code(value))
            continue;
        sum += value;
        count++;
        passes |= step * (value - limit) >= 0;
    }
    return passes && sum / count >= seen->low && sum / count <= seen->high;
}

/* A digit, or a larger code that is rare, may stand apart by chance. Then like variables come near
 * it with values that are no codes. */
static bool is_neared_by_others(const gsel_raw_table *raw, const spread *seen, int code, int step)
{
    bool is_digit = fabs(codes[code]) < 10;
    if (!is_digit && seen->codes[code].count >= REPEATED)
        return false;
    double gap = fabs(codes[code] - (step > 0 ? seen->high : seen->low));
    double reach = is_digit ? fmin(NEAR_DIGIT, gap - 1) : gap / 2;
    int compared = GSEL_MIN(raw->shape.p, GSEL_MOST_COMPARED), near = 0;
    for (int i = 0; i < compared; i++)
        near += is_like_and_passes(raw->used[i], seen, codes[code] - step * reach, step);
    return near >= GSEL_MAX(2, is_digit ? compared * NEAR_SHARE : 0);
}

void gsel_raw_report_code(gsel_raw_table *raw, gsel_raw_column *column, const gsel_sighting *code,
                          double low, double high)
{
    gsel_problem_add(&raw->problems, &MISSING_CODE,
                     "%s has %g on line %ld (%zu in all), beside values from %g to %g",
                     GSEL_QUOTED(column->name), code->cell.number, code->line, code->count, low,
                     high);
    column->has_codes = true;
    raw->codes_found++;
}

/* Walks outwards from the other values, upwards if `step` is 1 and downwards if it is -1. */
static int check_side(gsel_raw_table *raw, gsel_raw_column *column, spread *seen, int step)
{
    double *edge = step > 0 ? &seen->high : &seen->low;
    int found = 0;
    for (int code = step > 0 ? 0 : CODES - 1; code >= 0 && code < CODES; code += step) {
        double gap = step * (codes[code] - *edge);
        if (seen->codes[code].count == 0 || gap <= 0)
            continue;
        if (!found && (step * codes[code] < 0 || !stands_apart(seen, code, gap) ||
                       is_neared_by_others(raw, seen, code, step))) {
            *edge = codes[code];
            continue;
        }
        found++;
        gsel_raw_report_code(raw, column, &seen->codes[code], seen->low, seen->high);
    }
    return found;
}

int gsel_raw_check_codes(gsel_raw_table *raw, gsel_raw_column *column)
{
    spread seen = {.low = NAN, .high = NAN};
    for (const gsel_sighting *value = column->values;
         value && value < column->values + column->value_count; value++)
        add_value(&seen, value->cell.number, value->count, value->line);
    for (size_t row = 0; column->numbers && row < column->rows; row++)
        add_value(&seen, column->numbers[row], 1, raw->rows[row].line);
    if (isnan(seen.low))
        return 0;
    int below = check_side(raw, column, &seen, -1);
    return below + check_side(raw, column, &seen, 1);
}
