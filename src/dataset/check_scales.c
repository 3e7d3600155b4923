/* Codes for missing values that lie just outside a short scale of whole numbers, as 7 does beside
 * 0 to 3. Three things give one away: unused points between it and the scale, its sign, or the
 * other answers in its rows. */
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "dataset/raw_table.h"
#include "dataset/scale_end.h"

enum { MOST_POINTS = 14, MOST_CODES = 3, FEWEST_ROWS = 8, MOST_COMPARED = 200 };

/* Minus the log of the chance that real values leave such a gap. A gap that other columns fill
 * must be the more surprising. */
static const double SURPRISING = 8, SURPRISING_IF_FILLED = 14;

typedef struct scale {
    gsel_raw_column *column;
    gsel_sighting points[MOST_POINTS]; /* in rising order */
    int count;
    int first, last; /* the run of consecutive points that has most rows */
} scale;

typedef struct scales {
    scale *all;
    int count;
} scales;

static int by_number(const void *first, const void *second)
{
    double a = ((const gsel_sighting *)first)->cell.number;
    double b = ((const gsel_sighting *)second)->cell.number;
    return (a > b) - (a < b);
}

static double point(const scale *item, int index)
{
    return item->points[index].cell.number;
}

/* The end of the run: the top if `side` is 1, the bottom if it is -1. */
static int end_of(const scale *item, int side)
{
    return side > 0 ? item->last : item->first;
}

static int count_beyond(const scale *item, int side)
{
    return side > 0 ? item->count - 1 - item->last : item->first;
}

static bool take_scale(gsel_raw_column *column, scale *item)
{
    int count = column->value_count;
    if (count < 2 || count > MOST_POINTS || column->words > 0 || column->order.count > 0 ||
        column->type == GSEL_TYPE_NOMINAL || gsel_column_observed(column) < FEWEST_ROWS)
        return false;
    *item = (scale){.column = column, .count = count};
    memcpy(item->points, column->values, count * sizeof *item->points);
    qsort(item->points, count, sizeof *item->points, by_number);
    size_t most = 0, rows = 0;
    for (int i = 0, start = 0; i < count; i++) {
        if (point(item, i) != floor(point(item, i)))
            return false;
        if (i > 0 && point(item, i) > point(item, i - 1) + 1) {
            start = i;
            rows = 0;
        }
        rows += item->points[i].count;
        if (rows > most) {
            most = rows;
            item->first = start;
            item->last = i;
        }
    }
    return item->last > item->first && 3 * most >= 2 * gsel_column_observed(column);
}

bool gsel_column_is_short_scale(gsel_raw_column *column)
{
    scale item;
    return column->role == GSEL_VARIABLE && take_scale(column, &item) &&
           item.last - item.first >= 2;
}

static void report(gsel_raw_table *raw, const scale *item, int code, int first, int last)
{
    if (!item->column->as_is)
        gsel_raw_report_code(raw, item->column, &item->points[code], point(item, first),
                             point(item, last));
}

/* The rows that a real tail would put just past the run, if it fell off faster than so far. */
static double expected_past_end(const scale *item, int side)
{
    int end = end_of(item, side);
    double last = (double)item->points[end].count, before = (double)item->points[end - side].count;
    return last * fmin(1, last / before) / 2;
}

/* A falling tail would put the rows beyond the gap on any point within it at least as readily. */
static double surprise_at_gap(const scale *item, int side)
{
    if (count_beyond(item, side) == 0)
        return expected_past_end(item, side);
    int end = end_of(item, side);
    double steps = fabs(point(item, end + side) - point(item, end));
    return expected_past_end(item, side) + (double)item->points[end + side].count * log(steps) - 1;
}

static bool has_point_between(const scale *item, double a, double b)
{
    for (int i = 0; i < item->count; i++)
        if (point(item, i) > fmin(a, b) && point(item, i) < fmax(a, b))
            return true;
    return false;
}

/* Whether the gap just past the run is too wide for the next point to be real. A usual code needs
 * less evidence than another number. */
static bool is_gap_surprising(const scales *items, const scale *item, int side)
{
    enum { FEWEST_ITEMS = 3 };
    int end = end_of(item, side), alike = 0;
    double edge = point(item, end), next = point(item, end + side), shared = 0;
    bool is_filled = false;
    for (int i = 0; i < GSEL_MIN(items->count, MOST_COMPARED); i++) {
        const scale *other = &items->all[i];
        is_filled |= has_point_between(other, edge, next);
        if (point(other, end_of(other, side)) == edge) {
            shared += surprise_at_gap(other, side);
            alike++;
        }
    }
    double own = surprise_at_gap(item, side);
    bool is_usual = next == -1 || next == 9 || (next > edge + 2 && next >= 7 && next < 9);
    if (is_filled)
        return own > (is_usual ? SURPRISING : SURPRISING_IF_FILLED);
    bool is_thin_tail =
        alike < FEWEST_ITEMS && item->points[end].count + item->points[end + side].count <= 3;
    return fmax(own, shared) > SURPRISING || (is_usual && !is_thin_tail);
}

/* A number that nobody would choose as a code may still be a slip, if it is rare. */
static bool may_be_code_or_slip(const scale *item, int index)
{
    enum { ROWS_PER_SLIP = 50 };
    double value = point(item, index);
    bool is_digit = fabs(value) <= 9 && (value > 0) == (index > item->last);
    return is_digit || gsel_is_usual_code(value) ||
           item->points[index].count <= 1 + item->column->rows / ROWS_PER_SLIP;
}

static void check_gap(gsel_raw_table *raw, const scales *items, const scale *item, int side)
{
    int end = end_of(item, side), beyond = count_beyond(item, side);
    bool are_codes = beyond > 0 && beyond <= MOST_CODES && may_be_code_or_slip(item, end + side) &&
                     is_gap_surprising(items, item, side);
    for (int i = end + side; i >= 0 && i < item->count; i += side) {
        double value = point(item, i);
        bool is_out_of_reach = value < 0 ? point(item, item->first) >= 0 || value < -9 : value > 9;
        are_codes |=
            is_out_of_reach && gsel_is_usual_code(value) && fabs(value - point(item, end)) > 4;
        if (are_codes)
            report(raw, item, i, item->first, item->last);
    }
}

/* No scale runs from -1 to 3. Rounded measurements may, but they thin out at both ends, where a
 * scale stops short at its top or crowds at 0. */
static void check_minus_one(gsel_raw_table *raw, const scales *items)
{
    double codes = 0, zeros = 0, ones = 0, past_top = 0, top = 0;
    for (const scale *item = items->all; item < items->all + items->count; item++) {
        int zero = item->first - (int)point(item, item->first);
        if (zero < item->first || zero >= item->last)
            continue;
        if (zero > item->first + 1)
            return;
        codes += zero > item->first ? (double)item->points[item->first].count : 0;
        zeros += (double)item->points[zero].count;
        ones += (double)item->points[zero + 1].count;
        top = fmax(top, point(item, item->last));
        past_top += expected_past_end(item, 1);
    }
    bool stops_short = past_top > 3 + codes / 4, crowds = zeros > 1.5 * ones && ones > 2 * codes;
    for (const scale *item = items->all; item < items->all + items->count; item++)
        if (point(item, item->first) == -1 && top >= 2 && 2 * codes < zeros &&
            (stops_short || (crowds && top >= 3)))
            report(raw, item, item->first, item->first + 1, item->last);
}

/* Takes the items that reach the suspected end first, and then others. */
static void choose_items(const scales *items, gsel_scale_end *end)
{
    for (int wanted = 1; wanted >= 0; wanted--)
        for (int i = 0; i < items->count && end->count < GSEL_SCALE_END_ITEMS; i++) {
            const scale *item = &items->all[i];
            if ((end->side * (point(item, end_of(item, end->side)) - end->code) >= 0) == wanted)
                end->items[end->count++] = item->column;
        }
}

static void check_end(gsel_raw_table *raw, const scales *items, int side)
{
    enum { FEWEST_ITEMS = 3, FEWEST_POINTS = 3 };
    double last = -side * INFINITY, first = side * INFINITY;
    for (const scale *item = items->all; item < items->all + items->count; item++) {
        last = side * fmax(side * last, side * point(item, end_of(item, side)));
        first = side * fmin(side * first, side * point(item, end_of(item, -side)));
    }
    /* Codes may come in twos, as 8 and 9 do beside 1 to 7. */
    for (int codes = 2; codes >= 1 && items->count >= FEWEST_ITEMS; codes--) {
        gsel_scale_end end = {.code = last - side * (codes - 1), .side = side};
        choose_items(items, &end);
        if (fabs(end.code - first) < FEWEST_POINTS || !gsel_scale_end_is_code(&end, &raw->arena))
            continue;
        for (const scale *item = items->all; item < items->all + items->count; item++) {
            int inner = end_of(item, side), outer = inner, other = end_of(item, -side);
            while (inner != other && side * point(item, inner) >= side * end.code)
                inner -= side;
            for (; outer != inner; outer -= side)
                report(raw, item, outer, GSEL_MIN(inner, other), GSEL_MAX(inner, other));
        }
        return;
    }
}

void gsel_raw_check_scales(gsel_raw_table *raw)
{
    scales items = {GSEL_NEW(&raw->arena, scale, raw->shape.p), 0};
    for (int i = 0; items.all && i < raw->shape.p; i++)
        items.count += take_scale(raw->used[i], &items.all[items.count]);
    size_t known = raw->codes_found;
    for (const scale *item = items.all; item < items.all + items.count; item++)
        if (!item->column->is_refused && !item->column->has_codes) {
            check_gap(raw, &items, item, -1);
            check_gap(raw, &items, item, 1);
        }
    check_minus_one(raw, &items);
    for (int side = -1; side <= 1; side += 2)
        if (raw->codes_found == known)
            check_end(raw, &items, side);
}
