/* One end is regressed on the other's indicators and on its own other neighbours, within groups.
 * The scores are the indicators' coefficients or, between two nominal variables, the leading
 * singular vectors of their table. */
#include "simulate/level_scores.h"

#include "base/numeric.h"
#include "graph/graph.h"
#include "numeric/cholesky.h"

enum { ROUNDS = 30, MOST_ROWS = 10000 };

/* A variable's indicators sum to 1, so their products are singular without this. */
static const double RIDGE = 1e-6;

/* Columns of an even sample of the rows, centred in each group, with 0 for a missing value. */
typedef struct regressors {
    const gsel_data *data;
    size_t stride, rows;
    int count;
    double *columns, *means;
} regressors;

static bool is_nominal(const gsel_data *data, int variable)
{
    return variable < data->shape.p && data->variables[variable].type == GSEL_TYPE_NOMINAL;
}

/* Covariates are numbered after the variables. */
static int width_of(const gsel_data *data, int variable)
{
    return is_nominal(data, variable) ? data->variables[variable].levels : 1;
}

static void add_column(regressors *own, int variable, int level)
{
    const gsel_data *data = own->data;
    double *column = own->columns + own->count * own->rows, total = 0, seen = 0;
    for (int group = 0; group < data->shape.q; group++) {
        size_t first = (data->group_start[group] + own->stride - 1) / own->stride,
               end = (data->group_start[group + 1] + own->stride - 1) / own->stride;
        double sum = 0, count = 0;
        for (size_t i = first; i < end; i++) {
            double value = gsel_column_value(data, variable, i * own->stride);
            column[i] = is_nominal(data, variable) && !isnan(value) ? value == level : value;
            sum += isnan(value) ? 0 : column[i];
            count += !isnan(value);
        }
        for (size_t i = first; i < end; i++)
            column[i] = isnan(column[i]) ? 0 : column[i] - sum / count;
        total += sum;
        seen += count;
    }
    own->means[own->count++] = total / fmax(seen, 1);
}

static void add_variable(regressors *own, int variable)
{
    for (int level = 0; level < width_of(own->data, variable); level++)
        add_column(own, variable, level);
}

static double product(const regressors *own, int a, int b)
{
    double sum = 0;
    for (size_t i = 0; i < own->rows; i++)
        sum += own->columns[a * own->rows + i] * own->columns[b * own->rows + i];
    return sum;
}

/* Regresses each column from `size` on upon those before it; returns [responses][size], or NULL. */
static double *regress(const regressors *own, int size, gsel_arena *arena)
{
    double *factor = GSEL_NEW(arena, double, (size_t)size *size),
           *slopes = GSEL_NEW(arena, double, (size_t)(own->count - size) * size);
    for (int a = 0; a < size && !arena->failed; a++) {
        for (int b = 0; b <= a; b++)
            factor[a * size + b] = product(own, a, b);
        factor[a * size + a] = factor[a * size + a] > 0 ? factor[a * size + a] * (1 + RIDGE) : 1;
    }
    if (arena->failed || !gsel_cholesky(factor, size, size))
        return NULL;
    for (int response = size; response < own->count; response++) {
        double *row = slopes + (response - size) * size;
        for (int a = 0; a < size; a++)
            row[a] = product(own, a, response);
        gsel_cholesky_solve(factor, size, size, row);
    }
    return slopes;
}

static void standardise(double *scores, const double *shares, int levels)
{
    double mean = 0, variance = 0;
    for (int level = 0; level < levels; level++)
        mean += shares[level] * scores[level];
    for (int level = 0; level < levels; level++) {
        scores[level] -= mean;
        variance += shares[level] * scores[level] * scores[level];
    }
    for (int level = 0; variance > 0 && level < levels; level++)
        scores[level] /= sqrt(variance);
}

static bool adjusts(const gsel_data *data, const bool *edges, int source, int response, int other)
{
    return other >= data->shape.p || (other != source && other != response &&
                                      edges[gsel_pair_index(data->shape.p, response, other)]);
}

void gsel_level_scores(const gsel_data *data, const bool *edges, const int ends[2], double *scores,
                       int stride, gsel_arena *arena)
{
    int source_end = is_nominal(data, ends[0]) ? 0 : 1, source = ends[source_end],
        response = ends[!source_end];
    int levels = width_of(data, source), responses = width_of(data, response), size = levels,
        all = data->shape.p + data->shape.covariates;
    for (int other = 0; other < all; other++)
        size += adjusts(data, edges, source, response, other) ? width_of(data, other) : 0;
    regressors own = {data, .stride = (data->shape.n - 1) / MOST_ROWS + 1};
    own.rows = (data->shape.n - 1) / own.stride + 1;
    own.columns = GSEL_NEW(arena, double, (size + responses) * own.rows);
    own.means = GSEL_NEW(arena, double, size + responses);
    if (arena->failed)
        return;
    add_variable(&own, source);
    for (int other = 0; other < all; other++)
        if (adjusts(data, edges, source, response, other))
            add_variable(&own, other);
    add_variable(&own, response);

    const double *slopes = regress(&own, size, arena);
    double *u = scores + source_end * stride, *v = scores + !source_end * stride;
    for (int l = 0; l < responses; l++)
        v[l] = sqrt(l + 1); /* a start that no simple pattern is orthogonal to */
    for (int round = 0; slopes && round < (responses > 1 ? ROUNDS : 1); round++) {
        for (int k = 0; k < levels; k++) {
            u[k] = 0;
            for (int l = 0; l < responses; l++)
                u[k] += slopes[l * size + k] * v[l];
        }
        standardise(u, own.means, levels);
        for (int l = 0; responses > 1 && l < responses; l++) {
            v[l] = 0;
            for (int k = 0; own.means[size + l] > 0 && k < levels; k++)
                v[l] += own.means[k] * u[k] * slopes[l * size + k] / own.means[size + l];
        }
        standardise(v, own.means + size, responses > 1 ? responses : 0);
    }
}
