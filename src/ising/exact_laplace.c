#include "ising/exact_laplace.h"

#include "base/bitset.h"
#include "base/numeric.h"
#include "numeric/cholesky.h"

enum { MAX_ITERATIONS = 300 };

/* Tuning. The last Newton step bounds the error in the mode, and so in the log determinant. */
static const double LAST_STEP = 1e-3, LONGEST_STEP = 4, START_SHRINK = 0.7;

/* The model. A variable is 1 in half of the imaginary rows, unless one of its values is rare. Rows
 * in which several rare variables are 1 would then be a large share of their ones, and would link
 * them all.
 */
static const double RARE_SHARE = 0.125, LEAST_PRIOR_MEAN = 0.02;

static double prior_mean(size_t ones, size_t rows)
{
    double share = (double)GSEL_MIN(ones, rows - ones) / (double)rows;
    double rarer = fmax(0.5 * fmin(share / RARE_SHARE, 1), LEAST_PRIOR_MEAN);
    return 2 * ones <= rows ? rarer : 1 - rarer;
}

/* The prior's mode is independence, where the covariance's determinant is a product over features.
 * This is one feature's part in the prior's constant: an edge's, or a vertex's if a = b. */
static double log_prior_constant(const gsel_exact_table *table, int a, int b)
{
    double mean = table->prior_means[a], other = table->prior_means[b];
    double count = table->prior_count, variance = mean * (1 - mean);
    if (a != b)
        return -log(count * variance * other * (1 - other)) / 2;
    return count * (mean * log(mean) + (1 - mean) * log(1 - mean)) - log(count * variance) / 2;
}

/* A saturated model's mode is the table itself, and the determinant is the product of its cells. */
static double log_saturated_constant(const double *cells, int count, double total)
{
    double sum = log(total) / 2;
    for (int cell = 0; cell < count; cell++)
        sum += cells[cell] * log(cells[cell] / total) - log(cells[cell]) / 2;
    return sum;
}

void gsel_exact_table_fill(gsel_exact_table *table, const gsel_packed *columns, int group,
                           double prior_count)
{
    size_t rows = columns->groups[group].rows, words = columns->groups[group].words;
    const uint64_t *sets = columns->ones + gsel_packed_at(columns, group, 0);
    size_t ones[GSEL_EXACT_MAX_P];
    double total = table->total = rows + prior_count;
    table->prior_count = prior_count;
    for (int a = 0; a < columns->p; a++) {
        ones[a] = gsel_bitset_count(sets + a * words, words);
        table->prior_means[a] = prior_mean(ones[a], rows);
        double prior_ones = prior_count * table->prior_means[a];
        double prior_zeros = prior_count - prior_ones;
        double sides[] = {rows - ones[a] + prior_zeros, ones[a] + prior_ones};
        table->ones[a][a] = sides[1];
        table->mode[a][a] = log(sides[1] / sides[0]);
        table->evidence[a][a] =
            log_saturated_constant(sides, 2, total) - log_prior_constant(table, a, a);

        for (int b = 0; b < a; b++) {
            size_t both = gsel_bitset_overlap(sets + a * words, sets + b * words, words);
            double mean = table->prior_means[b];
            double cells[] = {rows + both - ones[a] - ones[b] + prior_zeros * (1 - mean),
                              ones[a] - both + prior_ones * (1 - mean),
                              ones[b] - both + prior_zeros * mean, both + prior_ones * mean};
            table->ones[a][b] = table->ones[b][a] = cells[3];
            table->mode[a][b] = table->mode[b][a] = log(cells[0] * cells[3] / cells[1] / cells[2]);
            table->shift[a][b] = log(cells[1] / cells[0]) - table->mode[a][a];
            table->shift[b][a] = log(cells[2] / cells[0]) - table->mode[b][b];
            table->evidence[a][b] = table->evidence[b][a] =
                log_saturated_constant(cells, 4, total) - log_prior_constant(table, a, a) -
                log_prior_constant(table, b, b) - log_prior_constant(table, a, b) -
                table->evidence[a][a] - table->evidence[b][b];
        }
    }
}

/* Newton's method on the log posterior divided by the total count. The point being tried is
 * fit->mode = base + length * step. */
typedef struct ascent {
    gsel_laplace *fit;
    int size;
    double targets[GSEL_EXACT_MAX_FEATURES]; /* the features' means at the mode */
    double base[GSEL_EXACT_MAX_FEATURES], step[GSEL_EXACT_MAX_FEATURES];
    double length, rise; /* `rise` is what a whole step gains, to second order */
} ascent;

static double try_length(ascent *climb, double length)
{
    gsel_laplace *fit = climb->fit;
    double value = 0;
    climb->length = length;
    for (int i = 0; i < climb->size; i++) {
        fit->mode[i] = climb->base[i] + length * climb->step[i];
        value += fit->mode[i] * climb->targets[i];
    }
    return value - GSEL_DISPATCH(fit->simd, gsel_junction_sum)(&fit->junction, fit->mode);
}

/* From independence towards the mode that the graph would have if it were a tree. Cycles make that
 * overshoot, so it shrinks for as long as it improves. Returns the value there. */
static double start(ascent *climb, const gsel_exact_table *table)
{
    const gsel_junction *junction = &climb->fit->junction;
    double shifts[GSEL_EXACT_MAX_P] = {0};
    for (int i = 0; i < climb->size; i++) {
        int a = junction->features[i].a, b = junction->features[i].b;
        shifts[a] += table->shift[a][b];
        shifts[b] += table->shift[b][a];
    }
    for (int i = 0; i < climb->size; i++) {
        int a = junction->features[i].a, b = junction->features[i].b;
        climb->targets[i] = table->ones[a][b] / table->total;
        climb->base[i] = a == b ? table->mode[a][a] : 0;
        climb->step[i] = a == b ? shifts[a] : table->mode[a][b];
    }

    double length = 1, best = try_length(climb, 1);
    for (double value;
         !((value = try_length(climb, length * START_SHRINK)) <= best && isfinite(value)) &&
         length > 0.01;) {
        best = value;
        length *= START_SHRINK;
    }
    return try_length(climb, length);
}

static bool factorise(gsel_laplace *fit)
{
    gsel_junction *junction = &fit->junction;
    GSEL_DISPATCH(fit->simd, gsel_junction_covariance)(junction);
    return gsel_cholesky_fast(junction->covariance, junction->feature_count, junction->stride);
}

/* Moves the base to the point last tried. Returns the largest entry of the step from there, or NaN,
 * with nothing moved, if the model there is degenerate. */
static double find_step(ascent *climb, bool fresh_curvature)
{
    gsel_junction *junction = &climb->fit->junction;
    GSEL_DISPATCH(climb->fit->simd, gsel_junction_mean)(junction);
    if (fresh_curvature && !factorise(climb->fit))
        return NAN;
    for (int i = 0; i < climb->size; i++) {
        climb->base[i] = climb->fit->mode[i];
        climb->step[i] = climb->targets[i] - junction->mean[i];
    }
    gsel_cholesky_solve(junction->covariance, climb->size, junction->stride, climb->step);
    double largest = 0;
    climb->rise = 0;
    for (int i = 0; i < climb->size; i++) {
        largest = GSEL_MAX(largest, fabs(climb->step[i]));
        climb->rise += climb->step[i] * (climb->targets[i] - junction->mean[i]) / 2;
    }
    return largest;
}

static double gain_at(const gsel_junction *junction, const gsel_exact_table *table, double peak)
{
    int size = junction->feature_count;
    double log_det = gsel_cholesky_log_det(junction->covariance, size, junction->stride) +
                     size * log(table->total);
    double gain = table->total * peak - log_det / 2;
    for (int i = 0; i < size; i++) {
        int a = junction->features[i].a, b = junction->features[i].b;
        gain -= log_prior_constant(table, a, b) + (a == b ? table->evidence[a][a] : 0);
    }
    return gain;
}

gsel_laplace_outcome gsel_laplace_fit(gsel_laplace *fit, const gsel_exact_table *table,
                                      const gsel_exact_graph *graph, uint32_t vertices)
{
    if (!gsel_junction_plan(&fit->junction, graph, vertices))
        return GSEL_LAPLACE_TOO_WIDE;
    ascent climb;
    climb.fit = fit;
    climb.size = fit->junction.feature_count;

    const double rounding = 1e-12;
    double value = start(&climb, table), best = -INFINITY, previous = INFINITY;
    bool fresh = true;
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        double largest =
            isfinite(value) && value > best - rounding ? find_step(&climb, fresh) : NAN;
        if (fresh && largest < LAST_STEP) {
            fit->gain = gain_at(&fit->junction, table, value + climb.rise);
            return GSEL_LAPLACE_OK;
        }
        /* The curvature costs most, so it is kept while steps shrink fast, until the end is near.
         */
        fresh = !(largest < 1 && largest < previous / 2 && largest > 4 * LAST_STEP);
        previous = fresh ? INFINITY : largest;
        if (isnan(largest)) {
            value = try_length(&climb, climb.length / 2);
        } else {
            best = value;
            value = try_length(&climb, GSEL_MIN(1, LONGEST_STEP / largest));
        }
    }
    return GSEL_LAPLACE_NO_MODE;
}
