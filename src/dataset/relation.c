#include "dataset/relation.h"

#include <stdlib.h>

#include "base/numeric.h"

/* A relation must be this much less likely by chance, on the log scale, than one in all that could
 * have been tried. */
static const double MARGIN = 6;
/* Added for reversed items, since among items that are much alike a + b - c is often one more. */
static const double REVERSAL = 3;
/* The spread of the difference of two items that merely ask the same thing, in that of one. */
static const double TWINS = 0.5;
/* Uniform errors of rounding add up to less than so many roots of their summed squared bounds. */
static const double ROUNDING_REACH = 2.5;
/* Numbers are often kept in single precision on their way to a file. */
static const double FINEST_ROUNDING = 2e-7;
/* A row must tell this much, on the log scale, before other rows may be put down to mistakes. */
static const double TELLING_ROW = 0.9;
/* In units of spread: the widest tolerance for a fitted line, or for a sum of unrounded parts; that
 * for a sum of rounded parts; and how closely a line follows a like column by chance. */
static const double TIGHT = 0.05, LOOSE = 0.75, CHANCE_FIT = 0.3;

enum { ROWS_FOR_MEDIAN = 31, ROWS_FOR_ROUNDING = 64, MOST_DECIMALS = 12, ROWS_PER_MISTAKE = 20 };

/* The median of the first few values that are not NaN. */
static double rough_median(const double *values, int rows)
{
    double first[ROWS_FOR_MEDIAN] = {0};
    int count = 0;
    for (int row = 0; row < rows && count < ROWS_FOR_MEDIAN; row++)
        if (!isnan(values[row]))
            first[count++] = values[row];
    gsel_sort_rising(first, count);
    return first[count / 2];
}

/* Values are written to some number of decimals, or of significant digits. */
static double rounding_of(const double *values, int rows, double largest)
{
    double most_scaled = 0, greatest_scale = 1;
    for (int row = 0, seen = 0; row < rows && seen < ROWS_FOR_ROUNDING; row++) {
        double size = fabs(values[row]), scale = 1;
        if (!(size > 0))
            continue;
        for (int d = 0;
             d < MOST_DECIMALS && fabs(size * scale - rint(size * scale)) > 1e-12 * size * scale;
             d++)
            scale *= 10;
        most_scaled = GSEL_MAX(most_scaled, size * scale);
        greatest_scale = GSEL_MAX(greatest_scale, scale);
        seen++;
    }
    double by_digits =
        greatest_scale > 1 ? pow(10, floor(log10(largest)) - floor(log10(most_scaled))) : 0;
    return fmax(fmax(1 / greatest_scale, fmin(by_digits, 1)) / 2, FINEST_ROUNDING * largest);
}

void gsel_sampled_column_describe(gsel_sampled_column *column, int rows)
{
    double sum = 0, squares = 0;
    column->low = INFINITY;
    column->high = -INFINITY;
    column->median = rough_median(column->values, rows);
    for (int row = 0; row < rows; row++) {
        double value = column->values[row];
        if (isnan(value)) {
            column->gaps++;
            continue;
        }
        column->low = GSEL_MIN(column->low, value);
        column->high = GSEL_MAX(column->high, value);
        sum += value - column->median;
        squares += (value - column->median) * (value - column->median);
    }
    int count = rows - column->gaps;
    column->mean = column->median + sum / count;
    column->spread = sqrt((squares - sum * sum / count) / count);
    column->is_explained = !(column->spread > 0 && isfinite(column->spread));
    if (!column->is_explained)
        column->rounding = rounding_of(column->values, rows, fmax(column->high, -column->low));
}

int gsel_relation_open_columns(const gsel_relation_search *search, int *columns)
{
    int count = 0;
    for (int i = 0; i < search->count; i++)
        if (!search->columns[i].is_explained)
            columns[count++] = i;
    return count;
}

static double weight_of(const gsel_relation *relation, int i)
{
    return relation->weights ? relation->weights[i] : 1;
}

/* The log of the number of relations as simple as this one. */
static double log_alternatives(const gsel_relation_search *search, const gsel_relation *relation)
{
    double p = search->count, k = relation->count;
    int stretches = 1;
    bool has_reversed = weight_of(relation, 0) < 0;
    for (int i = 1; i < relation->count; i++) {
        int next = relation->items[i - 1] + 1;
        stretches += relation->items[i] > next + (next == relation->score);
        has_reversed |= weight_of(relation, i) < 0;
    }
    double subsets = gsel_log_gamma(p + 1) - gsel_log_gamma(k + 1) - gsel_log_gamma(p - k + 1);
    return fmin(2 * stretches * log(p), subsets + log(p)) +
           (has_reversed ? k * M_LN2 + REVERSAL : 0);
}

/* The items of a relation, added up in each row. */
typedef struct totals {
    double sum[GSEL_RELATION_ROWS]; /* of those answered */
    int answered[GSEL_RELATION_ROWS];
    double spread;     /* of the sum, if the items were independent */
    double dispersion; /* of the items within a row */
    double rounding;   /* the most that the items' own rounding is likely to add up to */
    bool has_gaps;
} totals;

/* The points of a scale are exact, unless `all_rounded` says that they may be percentages. */
static void add_up(const gsel_relation_search *search, const gsel_relation *relation,
                   bool all_rounded, totals *total)
{
    enum { WIDEST_SCALE = 12 };
    *total = (totals){0};
    double low = INFINITY, high = -INFINITY, squares = 0, roundings = 0, rounding_squares = 0;
    for (int i = 0; i < relation->count; i++) {
        low = fmin(low, search->columns[relation->items[i]].low);
        high = fmax(high, search->columns[relation->items[i]].high);
    }
    for (int i = 0; i < relation->count; i++) {
        const gsel_sampled_column *item = &search->columns[relation->items[i]];
        double weight = weight_of(relation, i);
        double shift = weight < 0 && !relation->is_weighted ? low + high : 0;
        for (int row = 0; row < search->rows; row++) {
            double term = shift + weight * item->values[row];
            if (!isnan(term)) {
                total->sum[row] += term;
                total->answered[row]++;
                squares += term * term;
            }
        }
        bool is_exact =
            item->rounding == 0.5 && item->high - item->low <= WIDEST_SCALE && !all_rounded;
        double rounding = is_exact ? 0 : fabs(weight) * item->rounding;
        roundings += rounding;
        rounding_squares += rounding * rounding;
        total->spread = hypot(total->spread, weight * item->spread);
        total->has_gaps |= item->gaps > 0;
    }
    double df = 0;
    for (int row = 0; row < search->rows; row++)
        if (total->answered[row] > 0) {
            squares -= total->sum[row] * total->sum[row] / total->answered[row];
            df += total->answered[row] - 1;
        }
    total->dispersion = df > 0 ? sqrt(fmax(squares, 0) / df) : INFINITY;
    total->rounding = fmin(roundings, ROUNDING_REACH * sqrt(rounding_squares));
}

/* Whether residuals lie within the tolerance too often for chance, under which they would be normal
 * with this spread. Where a match is rare enough, a few rows may have been added up wrongly. */
static bool is_convincing(const double *residuals, int rows, int telling_rows, double tolerance,
                          double chance_spread, bool allows_mistakes, double needed)
{
    int mistakes = 0;
    for (int row = 0; row < rows; row++)
        mistakes += fabs(residuals[row]) > tolerance * (1 + 1e-6);
    double per_row = -log(erf(tolerance / (M_SQRT2 * chance_spread)));
    int allowed = allows_mistakes && per_row > TELLING_ROW ? telling_rows / ROWS_PER_MISTAKE : 0;
    return mistakes <= allowed && (telling_rows - 2 * mistakes) * per_row > needed + MARGIN;
}

/* How a score treats a row with unanswered items. */
typedef enum gap_rule { ANY_WAY, SUM_OF_ANSWERED, MEAN_OF_ANSWERED } gap_rule;
typedef enum score_form { SUM, MEAN, RESCALED } score_form;

static void fit_line(const double *x, const double *y, int rows, gsel_relation *relation)
{
    double count = 0, mean_x = 0, mean_y = 0, squares = 0, products = 0;
    for (int row = 0; row < rows; row++) {
        if (isnan(x[row]))
            continue;
        double dx = x[row] - mean_x;
        mean_x += dx / ++count;
        mean_y += (y[row] - mean_y) / count;
        squares += dx * (x[row] - mean_x);
        products += dx * (y[row] - mean_y);
    }
    relation->scale = squares > 0 ? products / squares : 0;
    relation->offset = mean_y - relation->scale * mean_x;
}

static bool score_has_form(const gsel_relation_search *search, gsel_relation *relation,
                           const totals *total, gap_rule rule, score_form form)
{
    const gsel_sampled_column *score = &search->columns[relation->score];
    int k = relation->count, rows = search->rows;
    /* Where most rows are at the floor, their agreement says nothing. */
    int telling_rows = relation->is_weighted ? -k - 1 : form == RESCALED ? -1 : 0;
    double sums[GSEL_RELATION_ROWS], residuals[GSEL_RELATION_ROWS];
    for (int row = 0; row < rows; row++) {
        int answered = total->answered[row];
        bool counts =
            !isnan(score->values[row]) && (rule == ANY_WAY ? answered == k : answered > 0);
        sums[row] =
            !counts ? NAN : total->sum[row] * (rule == MEAN_OF_ANSWERED ? (double)k / answered : 1);
        residuals[row] = score->values[row] - sums[row];
        telling_rows += counts && score->values[row] != score->median;
    }
    relation->scale = form == SUM ? 1 : 1.0 / k;
    double unit = 2 * score->rounding;
    relation->offset = form == SUM ? unit * rint(rough_median(residuals, rows) / unit) : 0;
    if (form == RESCALED)
        fit_line(sums, score->values, rows, relation);
    for (int row = 0; row < rows; row++)
        residuals[row] = score->values[row] - relation->offset - relation->scale * sums[row];

    double tolerance = score->rounding + fabs(relation->scale) * total->rounding;
    if (form == MEAN && k <= 2 && score->rounding == 0.5)
        return false; /* any column between two others would match */

    /* By chance, a column follows a mean as closely as one more item would. */
    double chance_spread = fmin(score->spread, total->dispersion * (form == SUM ? sqrt(k) : 1));
    if (form == RESCALED) {
        /* The line has its own error, and could match any two columns that are rounded coarsely. */
        tolerance = fmin(2 * tolerance, TIGHT * score->spread);
        chance_spread = CHANCE_FIT * score->spread;
    }
    return is_convincing(residuals, rows, telling_rows, tolerance,
                         chance_spread * (k == 1 ? TWINS : 1), k > 1,
                         log_alternatives(search, relation) + log(search->count));
}

static bool is_score(const gsel_relation_search *search, gsel_relation *relation)
{
    totals total;
    add_up(search, relation, false, &total);
    bool is_plain = !relation->is_weighted;
    gap_rule last = total.has_gaps && is_plain ? MEAN_OF_ANSWERED : ANY_WAY;
    for (score_form form = is_plain ? SUM : RESCALED; form <= RESCALED; form++)
        for (gap_rule rule = ANY_WAY; rule <= last; rule++)
            if (score_has_form(search, relation, &total, rule, form))
                return true;
    return false;
}

/* Whole percentages come near 100. Other whole numbers must add up all but exactly, or items that
 * merely oppose each other would pass. */
static bool is_constant_sum(const gsel_relation_search *search, gsel_relation *relation,
                            gap_rule rule)
{
    totals total;
    add_up(search, relation, true, &total);
    double residuals[GSEL_RELATION_ROWS];
    int rows = search->rows, telling_rows = -1, k = relation->count;
    for (int row = 0; row < rows; row++) {
        bool counts = rule == ANY_WAY ? total.answered[row] == k : total.answered[row] > 0;
        residuals[row] = counts ? total.sum[row] : NAN;
        telling_rows += counts;
    }
    double sum = rough_median(residuals, rows), power = pow(10, rint(log10(sum)));
    bool is_power = power >= 10 * total.rounding && fabs(sum - power) <= total.rounding;
    bool are_whole = total.rounding >= 0.5 * sqrt(k);
    relation->offset = is_power ? power : fabs(sum - rint(sum)) <= total.rounding ? rint(sum) : sum;
    bool may_be_rounded = k > 2 && (is_power || !are_whole);
    double tolerance = fmin(total.rounding, (may_be_rounded ? LOOSE : TIGHT) * total.spread);
    /* Whole numbers that match exactly would have matched within a half. */
    if (are_whole && sum == rint(sum))
        tolerance = fmax(tolerance, 0.5);
    for (int row = 0; row < rows; row++)
        residuals[row] -= relation->offset;
    return is_convincing(residuals, rows, telling_rows, tolerance,
                         total.spread * (k == 2 ? TWINS : 1), k > 2,
                         log_alternatives(search, relation));
}

bool gsel_relation_holds(const gsel_relation_search *search, gsel_relation *relation)
{
    if (relation->score != GSEL_NO_SCORE)
        return is_score(search, relation);
    if (relation->log_chance < 0)
        return -relation->log_chance > log_alternatives(search, relation) + 2 * MARGIN;
    return is_constant_sum(search, relation, ANY_WAY) ||
           is_constant_sum(search, relation, SUM_OF_ANSWERED);
}

bool gsel_relation_try(gsel_relation_search *search, gsel_relation relation)
{
    bool has_score = relation.score != GSEL_NO_SCORE;
    for (int i = 0; i < relation.count; i++)
        if (search->columns[relation.items[i]].is_explained)
            return false;
    if (!gsel_relation_holds(search, &relation))
        return false;
    if (has_score)
        search->columns[relation.score].is_explained = true;
    for (int i = 0; !has_score && i < relation.count; i++)
        search->columns[relation.items[i]].is_explained = true;
    search->found++;
    search->report(&relation, search->context);
    return true;
}
