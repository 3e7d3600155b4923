#include "mixed/curves.h"

#include "base/numeric.h"
#include "mixed/scores.h"
#include "numeric/dot.h"

/* The model: the cut of the normal scores, and the constant of (18). */
static const double LARGEST_SCORE = 2.5, LEAST_DEVIANCE = 12;
enum { ROWS_PER_CURVE = 20 };

/* One covariate's line and curves, each centred in the groups and 0 in a gap. */
typedef struct search {
    const gsel_scored_data *scores;
    const gsel_data *data;
    const gsel_ranked_node *node;
    double *counts, *normal; /* [distinct] */
    double *columns;         /* [1 + GSEL_MOST_CURVES][n], orthonormal */
    int count;
} search;

/* The covariate itself for a degree of 0, and otherwise that power of its normal score. */
static void fill_centred(const search *self, int degree, double *column)
{
    const int32_t *ranks = self->node->ranks;
    for (int x = 0; x < self->data->shape.q; x++) {
        size_t first = self->data->group_start[x], end = self->data->group_start[x + 1];
        double sum = 0, answers = 0;
        for (size_t row = first; row < end; row++) {
            if (ranks[row] < 0)
                continue;
            double score = fmax(fmin(self->normal[ranks[row]], LARGEST_SCORE), -LARGEST_SCORE);
            sum += column[row] = degree > 0 ? pow(score, degree) : self->node->values[ranks[row]];
            answers++;
        }
        for (size_t row = first; row < end; row++)
            column[row] = ranks[row] < 0 ? 0 : column[row] - sum / answers;
    }
}

/* Makes the next column. False if the earlier ones span it. */
static bool make_column(const search *self, int degree, double *column)
{
    size_t n = self->data->shape.n;
    fill_centred(self, degree, column);
    double before = gsel_plain_dot(column, column, n);
    for (const double *earlier = self->columns; earlier < column; earlier += n) {
        double slope = gsel_plain_dot(earlier, column, n);
        for (size_t row = 0; row < n; row++)
            column[row] -= slope * earlier[row];
    }
    double left = gsel_plain_dot(column, column, n);
    if (!(left > 1e-6 * before))
        return false;
    for (size_t row = 0; row < n; row++)
        column[row] /= sqrt(left);
    return true;
}

/* (18) */
static bool explains_a_variable(const search *self, const double *column)
{
    int responses = self->scores->ranked->responses;
    double most = 0;
    for (int response = 0; response < responses; response++) {
        double product = 0, squares = 0;
        for (int x = 0; x < self->scores->q; x++) {
            const float *values = gsel_scored_sources(self->scores, x)[response].values;
            const double *own = column + self->data->group_start[x];
            for (size_t row = 0; row < gsel_data_rows(self->data, x); row++) {
                product += own[row] * values[row];
                squares += (double)values[row] * values[row];
            }
        }
        most = squares > 0 ? fmax(most, product * product / squares) : most;
    }
    return (double)self->data->shape.n * most > LEAST_DEVIANCE + 2 * log(responses);
}

static void find_curves(search *self)
{
    size_t n = self->data->shape.n;
    gsel_count_ranks(self->node, 0, n, self->counts);
    gsel_scores_of_counts(self->counts, self->node->distinct, self->normal);
    self->count = make_column(self, 0, self->columns);
    for (int degree = 1; degree <= GSEL_MOST_CURVES && self->count > 0; degree++) {
        double *column = self->columns + self->count * n;
        self->count += make_column(self, degree, column) && explains_a_variable(self, column);
    }
}

void gsel_add_curves(gsel_ranked_data *ranked, gsel_arena *arena)
{
    const gsel_data *data = ranked->data;
    size_t n = data->shape.n;
    if (data->shape.covariates == 0 || arena->failed)
        return;
    gsel_arena scratch = {0};
    const gsel_ranked_data given = *ranked;
    gsel_scored_data scores = gsel_scored_new(&given, GSEL_WITHIN, NULL, &scratch);
    search self = {&scores, data, .counts = GSEL_NEW(&scratch, double, n),
                   .normal = GSEL_NEW(&scratch, double, n),
                   .columns = GSEL_NEW(&scratch, double, (1 + GSEL_MOST_CURVES) * n)};
    int most = given.count + (int)(n / data->shape.q / ROWS_PER_CURVE);
    for (int j = data->shape.p; j < given.count && !scratch.failed && !arena->failed; j++) {
        self.node = &given.nodes[j];
        if (self.node->nominal || self.node->distinct < 3)
            continue;
        find_curves(&self);
        for (int i = 1; i < self.count && ranked->count < most; i++) {
            double *column = self.columns + i * n;
            for (size_t row = 0; row < n; row++)
                column[row] = self.node->ranks[row] < 0 ? NAN : column[row];
            gsel_ranked_append(ranked, column, self.counts, arena);
        }
    }
    arena->failed |= scratch.failed;
    gsel_arena_free(&scratch);
}
