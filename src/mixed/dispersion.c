#include "mixed/dispersion.h"

#include "numeric/projection.h"

typedef struct dispersion {
    const gsel_pilot *pilot;
    const gsel_likely_neighbours *neighbours;
    gsel_workspace work;
    gsel_held held;
    float *squares, *variances, *source; /* of one group's rows */
    /* For each likely neighbour of the column in hand, the two sums of (16). */
    double seen[GSEL_MOST_NEIGHBOURS], expected[GSEL_MOST_NEIGHBOURS];
} dispersion;

/* The column's i-th neighbour, less its regression on the others. */
static void find_residual_source(dispersion *self, const gsel_mixed_regression *regression,
                                 int column, int i)
{
    const int *of = self->neighbours->of[column];
    gsel_predictors *list = &self->work.predictors;
    double slopes[GSEL_MOST_NEIGHBOURS];
    self->held.count = 0;
    for (int other = 0; other < self->neighbours->counts[column]; other++)
        if (other != i)
            gsel_held_add(&self->held, of[other]);
    gsel_held_regress(&self->held, of[i], slopes);
    list->ends[0] = self->held.count + 1;
    for (int k = 0; k <= self->held.count; k++) {
        list->values[k] = regression->sources[k > 0 ? self->held.members[k - 1] : of[i]].values;
        list->weights[k] = k > 0 ? (float)-slopes[k - 1] : 1;
    }
    self->work.kernels->combine(list, 0, self->source, regression->outcome->height);
}

static void add_group(dispersion *self, int node, int part, int group)
{
    gsel_mixed_regression regression = gsel_pilot_regression(self->pilot, node, group, &self->work);
    const gsel_outcome *outcome = regression.outcome;
    const gsel_row_kernels *kernels = self->work.kernels;
    int column = outcome->first_column + part;
    if (!gsel_outcome_varies(outcome))
        return;
    regression.cells = self->work.cells;
    gsel_mixed_load(&regression);
    kernels->residuals(outcome, regression.cells, regression.coefficients.intercepts, part,
                       self->squares, self->variances);
    for (int i = 0; i < self->neighbours->counts[column]; i++) {
        find_residual_source(self, &regression, column, i);
        self->seen[i] +=
            kernels->product(self->squares, self->source, self->source, outcome->height);
        self->expected[i] +=
            kernels->product(self->variances, self->source, self->source, outcome->height);
    }
}

double gsel_mixed_dispersion(const gsel_pilot *pilot, const gsel_likely_neighbours *neighbours,
                             const double *cross, gsel_simd simd, gsel_arena *arena)
{
    const gsel_ranked_data *ranked = pilot->scores.ranked;
    size_t height = gsel_round_up(ranked->data->shape.n, GSEL_MAX_LANES);
    dispersion self = {pilot,
                       neighbours,
                       gsel_workspace_new(&pilot->scores, simd, arena),
                       gsel_held_new(cross, ranked->columns, GSEL_MOST_NEIGHBOURS, arena),
                       GSEL_NEW(arena, float, height),
                       GSEL_NEW(arena, float, height),
                       .source = GSEL_NEW(arena, float, height)};
    double sum = 0, count = 0;
    for (int node = 0; node < ranked->data->shape.p && !arena->failed; node++)
        for (int part = 0; part < ranked->nodes[node].columns; part++) {
            for (int x = 0; x < pilot->scores.q; x++)
                add_group(&self, node, part, x);
            for (int i = 0; i < GSEL_MOST_NEIGHBOURS; i++) {
                sum += self.expected[i] > 0 ? self.seen[i] / self.expected[i] : 0;
                count += self.expected[i] > 0;
                self.seen[i] = self.expected[i] = 0;
            }
        }
    return sum > count ? sum / count : 1;
}
