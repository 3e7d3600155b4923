#include "simulate/margins.h"

#include <string.h>

#include "base/numeric.h"
#include "fit/levels.h"
#include "graph/graph.h"
#include "simulate/level_scores.h"

/* A number with more values than FEW_VALUES is continuous. Its bins come from an even sample of the
 * rows, and each has enough of them to hide any one. */
enum { FEW_VALUES = GSEL_MOST_SCALE_POINTS, MOST_SORTED = 2048, LEAST_IN_A_BIN = 5 };

static int position_of(double value, const double *levels, int count)
{
    int position = 0;
    while (position < count && levels[position] != value)
        position++;
    return position;
}

/* Returns how many values the column has, or 0 if they are not few. */
static int find_levels(const gsel_data *data, int column, double levels[GSEL_MOST_BINS])
{
    bool is_discrete =
        column < data->shape.p && data->variables[column].type != GSEL_TYPE_CONTINUOUS;
    int count = 0, most = is_discrete ? GSEL_MOST_BINS : FEW_VALUES;
    if (column < data->shape.p && data->binary) {
        levels[count++] = 0;
        levels[count++] = 1;
        return count;
    }
    for (size_t row = 0; row < data->shape.n; row++) {
        double value = gsel_column_value(data, column, row);
        if (isnan(value) || position_of(value, levels, count) < count)
            continue;
        if (count == most)
            return 0;
        levels[count++] = value;
    }
    gsel_sort_rising(levels, count);
    return count;
}

/* A group that lacks the column takes the distribution of all rows. */
typedef struct row_range {
    size_t first, end;
} row_range;

static row_range rows_for(const gsel_data *data, int group, int column)
{
    for (size_t row = data->group_start[group]; row < data->group_start[group + 1]; row++)
        if (!isnan(gsel_column_value(data, column, row)))
            return (row_range){data->group_start[group], data->group_start[group + 1]};
    return (row_range){0, data->shape.n};
}

static void find_moments(const gsel_data *data, int column, row_range rows, double *mean,
                         double *sd)
{
    double count = 0, squares = 0;
    for (size_t row = rows.first; row < rows.end; row++) {
        double value = gsel_column_value(data, column, row), gap = value - *mean;
        if (isnan(value))
            continue;
        *mean += gap / ++count;
        squares += gap * (value - *mean);
    }
    *sd = sqrt(squares / fmax(count - 1, 1));
}

static void count_levels(const gsel_data *data, int column, row_range rows, const double *levels,
                         int count, double *shares)
{
    double seen = 0;
    for (size_t row = rows.first; row < rows.end; row++) {
        int level = position_of(gsel_column_value(data, column, row), levels, count);
        if (level < count) {
            shares[level]++;
            seen++;
        }
    }
    for (int level = 0; level < count; level++)
        shares[level] /= fmax(seen, 1);
}

static void fill_bins(const gsel_data *data, int column, row_range rows, double *values,
                      double *shares)
{
    double sorted[MOST_SORTED];
    size_t count = 0, stride = (rows.end - rows.first - 1) / MOST_SORTED + 1;
    for (size_t row = rows.first; row < rows.end; row += stride)
        if (!isnan(sorted[count] = gsel_column_value(data, column, row)))
            count++;
    gsel_sort_rising(sorted, count);
    size_t bins = GSEL_MIN(count / LEAST_IN_A_BIN, GSEL_MOST_BINS);
    for (size_t bin = 0; bin < bins; bin++) {
        size_t first = bin * count / bins, end = (bin + 1) * count / bins;
        values[bin] = sorted[first]; /* exactly, if all are equal */
        for (size_t i = first; i < end; i++)
            values[bin] += (sorted[i] - sorted[first]) / (double)(end - first);
        shares[bin] = (double)(end - first) / (double)count;
    }
}

static void describe_column(const gsel_data *data, int column, gsel_margins *margins)
{
    double levels[GSEL_MOST_BINS];
    int count = margins->levels[column] ? find_levels(data, column, levels) : 0;
    for (int group = 0; group < data->shape.q; group++) {
        size_t at = gsel_margin_at(margins, group, column);
        double *values = margins->values + at * margins->bins,
               *shares = margins->shares + at * margins->bins;
        row_range rows = rows_for(data, group, column);
        find_moments(data, column, rows, &margins->means[at], &margins->sds[at]);
        memcpy(values, levels, count * sizeof *values);
        if (count > 0)
            count_levels(data, column, rows, levels, count, shares);
        else
            fill_bins(data, column, rows, values, shares);
    }
}

static double correlation(const gsel_data *data, const gsel_margins *margins, int a, int b)
{
    double products = 0, squares_a = 0, squares_b = 0;
    for (int group = 0; group < data->shape.q; group++) {
        size_t at_a = gsel_margin_at(margins, group, a), at_b = gsel_margin_at(margins, group, b);
        for (size_t row = data->group_start[group]; row < data->group_start[group + 1]; row++) {
            double x =
                (gsel_column_value(data, a, row) - margins->means[at_a]) / margins->sds[at_a];
            double y =
                (gsel_column_value(data, b, row) - margins->means[at_b]) / margins->sds[at_b];
            if (!isfinite(x * y))
                continue;
            products += x * y;
            squares_a += x * x;
            squares_b += y * y;
        }
    }
    return squares_a * squares_b > 0 ? products / sqrt(squares_a * squares_b) : a == b;
}

static void describe_acting(const gsel_data *data, const double *selected, gsel_margins *margins,
                            gsel_arena *arena)
{
    int p = data->shape.p, count = 0;
    for (int j = 0; j < data->shape.covariates && count < GSEL_MOST_ACTING; j++)
        if (!selected || selected[j] > 0)
            margins->acting[count++] = j;
    margins->acting_count = count;
    double *next = margins->correlations = GSEL_NEW(arena, double, (size_t)count *(p + count));
    for (int i = 0; next && i < count; i++)
        for (int other = 0; other < p + count; other++)
            *next++ = correlation(data, margins, p + margins->acting[i],
                                  other < p ? other : p + margins->acting[other - p]);
}

static void describe_types(const gsel_data *data, const double *selected, gsel_margins *margins,
                           gsel_arena *arena)
{
    int p = data->shape.p, ends[2];
    size_t pairs = gsel_pairs(p);
    margins->types = GSEL_NEW(arena, int32_t, p);
    bool *edges = GSEL_NEW(arena, bool, pairs);
    margins->scored_pairs = GSEL_NEW(arena, int32_t, pairs);
    if (arena->failed)
        return;
    for (int a = 0; a < p; a++)
        margins->types[a] = (int32_t)data->variables[a].type;
    for (size_t pair = 0; pair < pairs; pair++) {
        for (int group = 0; group < data->shape.q; group++)
            edges[pair] |= selected[group * pairs + pair] > 0;
        gsel_pair_ends(p, pair, ends);
        if (edges[pair] && (margins->types[ends[0]] == GSEL_TYPE_NOMINAL ||
                            margins->types[ends[1]] == GSEL_TYPE_NOMINAL))
            margins->scored_pairs[margins->scored_count++] = (int32_t)pair;
    }
    margins->level_scores =
        GSEL_NEW(arena, double, (size_t)margins->scored_count * 2 * margins->bins);
    for (int i = 0; margins->level_scores && i < margins->scored_count; i++) {
        gsel_pair_ends(p, margins->scored_pairs[i], ends);
        gsel_arena scratch = {0};
        gsel_level_scores(data, edges, ends, margins->level_scores + (size_t)i * 2 * margins->bins,
                          margins->bins, &scratch);
        arena->failed |= scratch.failed;
        gsel_arena_free(&scratch);
    }
}

gsel_margins gsel_margins_of(const gsel_data *data, const gsel_estimate *estimate, bool keeps_types,
                             gsel_arena *arena)
{
    gsel_margins margins = {.columns = data->shape.p + data->shape.covariates, .bins = 1};
    margins.levels = GSEL_NEW(arena, int32_t, margins.columns);
    for (int column = 0; margins.levels && column < margins.columns; column++) {
        int count = margins.levels[column] = find_levels(data, column, (double[GSEL_MOST_BINS]){0});
        margins.bins = GSEL_MAX(margins.bins, count ? count : GSEL_MOST_BINS);
    }
    size_t count = (size_t)data->shape.q * margins.columns;
    margins.covariate_sets = data->covariate_sets;
    margins.means = GSEL_NEW(arena, double, count);
    margins.sds = GSEL_NEW(arena, double, count);
    margins.values = GSEL_NEW(arena, double, (count * margins.bins));
    margins.shares = GSEL_NEW(arena, double, (count * margins.bins));
    margins.acting = GSEL_NEW(arena, int32_t, GSEL_MOST_ACTING);
    if (arena->failed)
        return margins;
    for (int column = 0; column < margins.columns; column++)
        describe_column(data, column, &margins);
    describe_acting(data, estimate->fields[GSEL_PREDICTOR_SELECTED], &margins, arena);
    if (keeps_types)
        describe_types(data, estimate->fields[GSEL_EDGE_SELECTED], &margins, arena);
    return margins;
}
