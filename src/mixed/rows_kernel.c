#include "mixed/rows.h"

#include "numeric/vector.h"

/* Calls function(arguments, levels), with `levels` a constant for the usual numbers, so that the
 * loops over levels unroll and their tables stay in registers. */
#define WITH_LEVELS(levels, function, ...)                                                         \
    ((levels) == 2   ? function(__VA_ARGS__, 2)                                                    \
     : (levels) == 3 ? function(__VA_ARGS__, 3)                                                    \
     : (levels) == 4 ? function(__VA_ARGS__, 4)                                                    \
     : (levels) == 5 ? function(__VA_ARGS__, 5)                                                    \
     : (levels) == 6 ? function(__VA_ARGS__, 6)                                                    \
     : (levels) == 7 ? function(__VA_ARGS__, 7)                                                    \
                     : function(__VA_ARGS__, levels))
#define FOR_LEVELS(k, first, levels) _Pragma("GCC unroll 7") for (int k = first; k < (levels); k++)
#define FOR_ROWS(at, height)                                                                       \
    for (size_t at = 0, at##_end = (height); at < at##_end; at += GSEL_LANES)

/* The logarithm that a product of floats must stay under. */
static const float LARGEST_LOG = 80;

GSEL_INLINE vfloat predictor_of(const gsel_predictors *predictors, int part, size_t at)
{
    vfloat sum = {0};
    for (int i = part > 0 ? predictors->ends[part - 1] : 0; i < predictors->ends[part]; i++)
        sum += predictors->weights[i] * vload(predictors->values[i] + at);
    return sum;
}

/* (1) */
GSEL_INLINE double load_discrete(const gsel_outcome *outcome, const float *intercepts,
                                 const gsel_predictors *predictors, bool wants_sum, float *cells,
                                 int levels)
{
    double sum = 0;
    FOR_ROWS (at, outcome->height) {
        vfloat odds[GSEL_MOST_LEVELS], highest = {0}, total = {0};
        FOR_LEVELS (k, 0, levels)
            odds[k] = vsplat(intercepts[k]);
        for (int part = 0; part < outcome->columns; part++) {
            vfloat predictor = predictor_of(predictors, part, at);
            FOR_LEVELS (k, 1, levels)
                odds[k] += outcome->steps[part * levels + k] * predictor;
        }
        FOR_LEVELS (k, 1, levels)
            highest = vmax(highest, odds[k]);
        FOR_LEVELS (k, 0, levels)
            total += odds[k] = vexp(odds[k] - highest);
        vfloat weight = vload(outcome->row_weights + at), inverse = vmasked(weight > 0, 1 / total);
        FOR_LEVELS (k, 0, levels)
            vstore(cells + at * levels + k * GSEL_LANES,
                   k == 0 ? vselect(weight > 0, odds[0] * inverse, vsplat(1)) : odds[k] * inverse);
        if (wants_sum)
            sum += vsum(weight * (highest + vlog(total)));
    }
    return sum;
}

static void combine(const gsel_predictors *predictors, float offset, float *sums, size_t height)
{
    FOR_ROWS (at, height)
        vstore(sums + at, offset + predictor_of(predictors, 0, at));
}

static double load(const gsel_outcome *outcome, const float *intercepts,
                   const gsel_predictors *predictors, bool wants_sum, float *cells)
{
    if (outcome->discrete)
        return WITH_LEVELS(outcome->levels, load_discrete, outcome, intercepts, predictors,
                           wants_sum, cells);
    combine(predictors, intercepts[0], cells, outcome->height);
    return 0;
}

/* Where the factors exp(t (step x - pivot)) of (10) come from. A source with few values has them in
 * one vector for each level, which spares an exponential for every row. */
typedef enum factor_kind { TABLED, COMPUTED } factor_kind;

typedef struct stepped_rows {
    const gsel_outcome *outcome;
    const float *cells;
    const gsel_direction *direction;
    float t;
} stepped_rows;

#define WITH_FACTORS(function, rows, ...)                                                          \
    (is_tabled((rows)->direction->source)                                                          \
         ? WITH_LEVELS((rows)->outcome->levels, function, rows, __VA_ARGS__, TABLED)               \
         : WITH_LEVELS((rows)->outcome->levels, function, rows, __VA_ARGS__, COMPUTED))

GSEL_INLINE bool is_tabled(const gsel_score_column *source)
{
    return source->codes && source->table_length <= GSEL_LANES;
}

GSEL_INLINE vfloat added_at(const gsel_direction *direction, int level, vfloat scores)
{
    return direction->steps[level] * scores - direction->pivots[level];
}

GSEL_INLINE void make_tables(const stepped_rows *rows, vfloat *tables, factor_kind kind, int levels)
{
    if (kind != TABLED)
        return;
    vfloat scores = vload(rows->direction->source->table);
    FOR_LEVELS (k, 1, levels)
        tables[k] = vexp(rows->t * added_at(rows->direction, k, scores));
}

/* Fills masses[levels] with a vector of rows' probabilities times their factors; returns the sum.
 */
GSEL_INLINE vfloat masses_at(const stepped_rows *rows, const vfloat *tables, size_t at,
                             vfloat *masses, factor_kind kind, int levels)
{
    const gsel_score_column *source = rows->direction->source;
    const float *cells = rows->cells + at * levels;
    vint codes = kind == TABLED ? (vint)vload((const float *)source->codes + at) : (vint){0};
    vfloat scores = vload(source->values + at), total = masses[0] = vload(cells);
    FOR_LEVELS (k, 1, levels) {
        vfloat factor = kind == TABLED ? vlookup(tables[k], codes)
                                       : vexp(rows->t * added_at(rows->direction, k, scores));
        total += masses[k] = vload(cells + k * GSEL_LANES) * factor;
    }
    return total;
}

/* Without row weights, one logarithm serves as many rows as a product can hold. */
GSEL_INLINE float growth_of(const stepped_rows *rows, size_t run, factor_kind kind, int levels)
{
    vfloat tables[GSEL_MOST_LEVELS], masses[GSEL_MOST_LEVELS], sum = {0};
    make_tables(rows, tables, kind, levels);
    for (size_t start = 0, height = rows->outcome->height; start < height; start += run) {
        vfloat product = vsplat(1);
        for (size_t at = start, end = GSEL_MIN(start + run, height); at < end; at += GSEL_LANES)
            product *= masses_at(rows, tables, at, masses, kind, levels);
        sum += vlog(product) *
               (rows->outcome->weighted ? vload(rows->outcome->row_weights + start) : vsplat(1));
    }
    return vsum(sum);
}

static float growth(const gsel_outcome *outcome, const float *cells,
                    const gsel_direction *direction, float t)
{
    float vectors =
        outcome->weighted ? 1 : LARGEST_LOG / GSEL_MAX(fabsf(t) * direction->reach, 0.1f);
    stepped_rows rows = {outcome, cells, direction, t};
    return WITH_FACTORS(growth_of, &rows, (size_t)vectors * GSEL_LANES);
}

GSEL_INLINE gsel_cumulants cumulants_of(const stepped_rows *rows, const float *row_weights,
                                        factor_kind kind, int levels)
{
    vfloat tables[GSEL_MOST_LEVELS], masses[GSEL_MOST_LEVELS], sums[3] = {{0}, {0}, {0}};
    make_tables(rows, tables, kind, levels);
    FOR_ROWS (at, rows->outcome->height) {
        vfloat total = masses_at(rows, tables, at, masses, kind, levels);
        vfloat scores = vload(rows->direction->source->values + at);
        vfloat first = {0}, second = {0}, third = {0}; /* moments */
        FOR_LEVELS (k, 1, levels) {
            vfloat added = added_at(rows->direction, k, scores), part = masses[k] * added;
            first += part;
            second += part *= added;
            third += part * added;
        }
        vfloat inverse = 1 / total, weight = vload(row_weights + at);
        vfloat mean = first * inverse, variance = second * inverse - mean * mean;
        sums[0] += weight * mean;
        sums[1] += weight * variance;
        sums[2] += weight * (third * inverse - mean * (3 * variance + mean * mean));
    }
    vquad all = vsums(sums[0], sums[1], sums[2], sums[2]);
    return (gsel_cumulants){all[0], GSEL_MAX(all[1], 0), all[2]};
}

static gsel_cumulants cumulants(const gsel_outcome *outcome, const float *cells,
                                const gsel_direction *direction, float t)
{
    stepped_rows rows = {outcome, cells, direction, t};
    return WITH_FACTORS(cumulants_of, &rows, outcome->row_weights);
}

GSEL_INLINE gsel_growth_series series_of(const gsel_outcome *outcome, const float *cells,
                                         const gsel_direction *direction, int levels)
{
    vfloat means = {0}, seconds = {0}, thirds = {0}, fourths = {0}, squares = {0}, fifths = {0};
    FOR_ROWS (at, outcome->height) {
        const float *chances = cells + at * levels;
        vfloat scores = vload(direction->source->values + at), added[GSEL_MOST_LEVELS], mean = {0};
        added[0] = (vfloat){0};
        FOR_LEVELS (k, 1, levels)
            mean += vload(chances + k * GSEL_LANES) * (added[k] = added_at(direction, k, scores));
        vfloat second = {0}, third = {0}, fourth = {0}, fifth = {0}; /* moments about the mean */
        FOR_LEVELS (k, 0, levels) {
            vfloat distance = added[k] - mean, square = distance * distance;
            vfloat part = vload(chances + k * GSEL_LANES) * square, cube = part * distance;
            second += part;
            third += cube;
            fourth += part * square;
            fifth += cube * square;
        }
        vfloat weight = vload(outcome->row_weights + at);
        means += weight * mean;
        seconds += weight * second;
        thirds += weight * third;
        fourths += weight * fourth;
        squares += weight * second * second;
        fifths += weight * (fifth - 10 * second * third);
    }
    vquad low = vsums(means, seconds, thirds, fourths),
          high = vsums(squares, fifths, fifths, fifths);
    return (gsel_growth_series){{low[0], low[1], low[2], low[3] - 3 * high[0], high[1]}, low[3]};
}

static gsel_growth_series series(const gsel_outcome *outcome, const float *cells,
                                 const gsel_direction *direction)
{
    return WITH_LEVELS(outcome->levels, series_of, outcome, cells, direction);
}

GSEL_INLINE void step_into(const stepped_rows *rows, float *cells, factor_kind kind, int levels)
{
    vfloat tables[GSEL_MOST_LEVELS], masses[GSEL_MOST_LEVELS];
    make_tables(rows, tables, kind, levels);
    FOR_ROWS (at, rows->outcome->height) {
        vfloat inverse = 1 / masses_at(rows, tables, at, masses, kind, levels);
        FOR_LEVELS (k, 0, levels)
            vstore(cells + at * levels + k * GSEL_LANES, masses[k] * inverse);
    }
}

static void step(const gsel_outcome *outcome, float *cells, const gsel_direction *direction,
                 float t)
{
    stepped_rows rows = {outcome, cells, direction, t};
    WITH_FACTORS(step_into, &rows, cells);
}

static void level_covariances(const gsel_outcome *outcome, const float *cells,
                              const gsel_direction *direction, double *covariances)
{
    int levels = outcome->levels;
    vfloat sums[GSEL_MOST_LEVELS];
    memset(sums, 0, levels * sizeof *sums);
    FOR_ROWS (at, outcome->height) {
        vfloat scores = vload(direction->source->values + at), mean = {0};
        const float *chances = cells + at * levels;
        for (int k = 1; k < levels; k++)
            mean += vload(chances + k * GSEL_LANES) * added_at(direction, k, scores);
        for (int k = 0; k < levels; k++)
            sums[k] += vload(outcome->row_weights + at) * vload(chances + k * GSEL_LANES) *
                       (added_at(direction, k, scores) - mean);
    }
    for (int k = 0; k < levels; k++)
        covariances[k] = vsum(sums[k]);
}

static void residuals(const gsel_outcome *outcome, const float *cells, const float *intercepts,
                      int part, float *squares, float *variances)
{
    const float *steps = outcome->steps + part * outcome->levels;
    FOR_ROWS (at, outcome->height) {
        vfloat mean = {0}, variance = {0}, weight = vload(outcome->row_weights + at);
        for (int k = 1; k < outcome->levels; k++) {
            vfloat chance = vload(cells + at * outcome->levels + k * GSEL_LANES);
            mean += chance * steps[k];
            variance += chance * steps[k] * steps[k];
        }
        variance -= mean * mean;
        if (!outcome->discrete) {
            variance = vsplat(1 / intercepts[GSEL_KAPPA]);
            mean = vload(cells + at) * variance;
        }
        vfloat residual = vload(outcome->responses + part * outcome->height + at) - weight * mean;
        vstore(squares + at, residual * residual);
        vstore(variances + at, weight * variance);
    }
}

static float product(const float *a, const float *b, const float *c, size_t height)
{
    vfloat sum = {0};
    FOR_ROWS (at, height)
        sum += vload(a + at) * vload(b + at) * vload(c + at);
    return vsum(sum);
}

static void add(float scale, const float *x, float *y, size_t height)
{
    FOR_ROWS (at, height)
        vstore(y + at, vload(y + at) + scale * vload(x + at));
}

const gsel_row_kernels GSEL_KERNEL(gsel_rows) = {
    load, growth, cumulants, series, step, level_covariances, residuals, product, combine, add};
