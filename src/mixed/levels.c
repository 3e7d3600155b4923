#include "mixed/levels.h"

#include <string.h>

#include "base/numeric.h"
#include "numeric/distributions.h"

/* The model. A column of more values than this is continuous, unless it is ordinal or one value
 * holds HEAVY_SHARE of it. Those are cut into bins: one for each such value, and up to MOST_BINS
 * for the rest. */
enum { MOST_ORDERED_LEVELS = 12, MOST_BINS = 6, ROWS_PER_BIN = 10 };
static const double HEAVY_SHARE = 0.25;
/* A column is far from normal if its normal scores leave this share of its variance, plus so many
 * rows' worth. */
static const double NORMAL_MISFIT = 0.01, MISFIT_ROWS = 4;

static int place_among(const double *values, int count, double value)
{
    int place = 0;
    for (; count > 1; count -= count / 2)
        place += values[place + count / 2] <= value ? count / 2 : 0;
    return place;
}

/* Sorts only what is new, so that a column of few values takes one pass. */
static int find_distinct(const double *column, size_t n, double *values)
{
    size_t sorted = 0, count = 0;
    for (size_t row = 0; row < n; row++) {
        double value = column[row];
        if (!isnan(value) && (!sorted || values[place_among(values, (int)sorted, value)] != value))
            values[count++] = value;
        if (count <= 2 * sorted + GSEL_MOST_LEVELS && row + 1 < n)
            continue;
        gsel_sort_rising(values, count);
        sorted = 0;
        for (size_t i = 0; i < count; i++)
            if (sorted == 0 || values[i] != values[sorted - 1])
                values[sorted++] = values[i];
        count = sorted;
    }
    return (int)count;
}

size_t gsel_count_ranks(const gsel_ranked_node *node, size_t first, size_t end, double *counts)
{
    size_t answers = 0;
    memset(counts, 0, node->distinct * sizeof *counts);
    for (size_t row = first; row < end; row++)
        if (node->ranks[row] >= 0) {
            counts[node->ranks[row]]++;
            answers++;
        }
    return answers;
}

static double normal_density(double share_below)
{
    if (share_below <= 0 || share_below >= 1)
        return 0;
    double z = gsel_normal_quantile(share_below);
    return exp(-z * z / 2) / sqrt(2 * M_PI);
}

void gsel_scores_of_counts(const double *counts, int distinct, double *scores)
{
    double total = 0, below = 0, lower_density = 0;
    for (int k = 0; k < distinct; k++)
        total += counts[k];
    for (int k = 0; k < distinct; k++) {
        if (counts[k] == 0)
            continue;
        double upper_density = normal_density((below += counts[k]) / total);
        scores[k] = (lower_density - upper_density) * total / counts[k];
        lower_density = upper_density;
    }
}

/* `scores` is scratch. */
static bool is_near_normal(const gsel_ranked_node *node, const double *counts, double total,
                           double *scores)
{
    double mean = 0, squares = 0, score_squares = 0, product = 0;
    gsel_scores_of_counts(counts, node->distinct, scores);
    for (int k = 0; k < node->distinct; k++)
        mean += counts[k] * node->values[k] / total;
    for (int k = 0; k < node->distinct; k++) {
        squares += counts[k] * (node->values[k] - mean) * (node->values[k] - mean);
        score_squares += counts[k] * scores[k] * scores[k];
        product += counts[k] * scores[k] * (node->values[k] - mean);
    }
    return 1 - product * product / (squares * score_squares) < NORMAL_MISFIT + MISFIT_ROWS / total;
}

/* Fills bins[distinct] with numbers that rise from 0, and returns how many there are. */
static int find_bins(const double *counts, int distinct, double total, double *bins)
{
    double light = 0, below = 0;
    for (int k = 0; k < distinct; k++)
        light += counts[k] < HEAVY_SHARE * total ? counts[k] : 0;
    double per_row = fmin(floor(light / ROWS_PER_BIN), MOST_BINS) / light;
    int count = 0, last_part = -1;
    for (int k = 0; k < distinct; k++) {
        bool heavy = counts[k] >= HEAVY_SHARE * total;
        int part = heavy ? -1 : (int)((below + counts[k] / 2) * per_row);
        below += heavy ? 0 : counts[k];
        count += heavy || part != last_part;
        bins[k] = count - 1;
        last_part = part;
    }
    return count;
}

/* Decides how a variable of many values is modelled. `counts` and `scratch` have room for n. */
static void treat_many_values(gsel_ranked_node *node, bool ordinal, size_t n, double *counts,
                              double *scratch)
{
    double total = (double)gsel_count_ranks(node, 0, n, counts), most = 0;
    for (int k = 0; k < node->distinct; k++)
        most = fmax(most, counts[k]);
    node->discrete = ordinal || most >= HEAVY_SHARE * total;
    node->has_steps = !node->discrete && is_near_normal(node, counts, total, scratch);
    if (!node->discrete)
        return;
    node->distinct = find_bins(counts, node->distinct, total, scratch);
    for (size_t row = 0; row < n; row++)
        if (node->ranks[row] >= 0)
            node->ranks[row] = (int32_t)scratch[node->ranks[row]];
}

/* `scratch` has room for n. */
static gsel_ranked_node rank_column(const double *column, size_t n, int levels, double *scratch,
                                    gsel_arena *arena)
{
    int distinct = levels ? levels : find_distinct(column, n, scratch);
    gsel_ranked_node node = {.columns = levels ? levels : 1,
                             .discrete = levels || distinct <= MOST_ORDERED_LEVELS,
                             .nominal = levels > 0,
                             .has_steps = true,
                             .distinct = distinct,
                             .values = GSEL_NEW(arena, double, distinct),
                             .ranks = GSEL_NEW(arena, int32_t, n)};
    for (int k = 0; k < distinct && !arena->failed; k++)
        node.values[k] = levels ? k : scratch[k];
    for (size_t row = 0; row < n && !arena->failed; row++)
        node.ranks[row] = isnan(column[row]) ? -1 : place_among(node.values, distinct, column[row]);
    return node;
}

static gsel_ranked_node rank_variable(const gsel_data *data, int a, double *column, double *scratch,
                                      gsel_arena *arena)
{
    const gsel_variable *variable = &data->variables[a];
    size_t n = data->shape.n;
    for (size_t row = 0; row < n; row++)
        column[row] = gsel_data_value(data, a, row);
    int levels = variable->type == GSEL_TYPE_NOMINAL ? variable->levels : 0;
    gsel_ranked_node node = rank_column(column, n, levels, scratch, arena);
    if (!node.discrete && !arena->failed)
        treat_many_values(&node, variable->type == GSEL_TYPE_ORDINAL, n, column, scratch);
    else if (variable->type == GSEL_TYPE_CONTINUOUS && node.distinct > 2)
        node.discrete = false;
    return node;
}

static gsel_ranked_node rank_covariate(const gsel_data *data, int first, double *column,
                                       double *scratch, gsel_arena *arena)
{
    size_t n = data->shape.n;
    int levels = 1;
    while (first + levels < data->shape.covariates && data->covariate_sets[first + levels] == first)
        levels++;
    const double *values = data->covariates + first * n;
    if (levels == 1)
        return rank_column(values, n, 0, scratch, arena);
    for (size_t row = 0; row < n; row++) {
        column[row] = 0;
        for (int level = 0; level < levels; level++)
            column[row] += level * values[level * n + row];
    }
    return rank_column(column, n, levels, scratch, arena);
}

gsel_ranked_data gsel_rank_data(const gsel_data *data, gsel_arena *arena)
{
    int p = data->shape.p;
    gsel_ranked_data ranked = {
        data, .nodes = GSEL_NEW(arena, gsel_ranked_node,
                                p + (1 + GSEL_MOST_CURVES) * data->shape.covariates)};
    double *column = GSEL_NEW(arena, double, data->shape.n);
    double *scratch = GSEL_NEW(arena, double, data->shape.n);
    while (!arena->failed &&
           (ranked.count < p || ranked.columns < ranked.responses + data->shape.covariates)) {
        gsel_ranked_node *node = &ranked.nodes[ranked.count];
        *node = ranked.count < p ? rank_variable(data, ranked.count, column, scratch, arena)
                                 : rank_covariate(data, ranked.columns - ranked.responses, column,
                                                  scratch, arena);
        node->first_column = ranked.columns;
        ranked.columns += node->columns;
        if (++ranked.count == p)
            ranked.responses = ranked.columns;
    }
    return ranked;
}

void gsel_ranked_append(gsel_ranked_data *ranked, const double *column, double *scratch,
                        gsel_arena *arena)
{
    gsel_ranked_node *node = &ranked->nodes[ranked->count++];
    *node = rank_column(column, ranked->data->shape.n, 0, scratch, arena);
    node->first_column = ranked->columns++;
}
