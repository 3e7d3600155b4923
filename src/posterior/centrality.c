#include "posterior/centrality.h"

#include "graph/graph.h"

enum { SUMS = 2 }; /* the first measures, which are sums of weights */

typedef struct work {
    const gsel_data *data;
    const gsel_interval *own;
    gsel_estimate *estimate;
    size_t length, draws; /* of a group's measures; 0 if the method has none */
    int (*ends)[2];       /* [pairs] */
    float *sums;          /* [draws][q][p][SUMS] */
    float *scratch;       /* [draws] */
} work;

static bool is_nominal(const gsel_data *data, int variable)
{
    return data->variables[variable].type == GSEL_TYPE_NOMINAL;
}

/* A nominal variable's weights have no sign. */
static bool has_sign(const work *self, size_t pair)
{
    return !is_nominal(self->data, self->ends[pair][0]) &&
           !is_nominal(self->data, self->ends[pair][1]);
}

/* (1), in every draw. */
static void sum_draws(const work *self)
{
    const gsel_graph_draws *draws = &self->estimate->draws;
    size_t p = self->data->shape.p, q = self->data->shape.q;
    for (size_t draw = 0; draw < self->draws; draw++)
        for (size_t i = draws->starts[draw]; i < draws->starts[draw + 1]; i++) {
            gsel_drawn_weight drawn = draws->weights[i];
            for (int end = 0; end < 2; end++) {
                float *sums = self->sums +
                              ((draw * q + drawn.group) * p + self->ends[drawn.pair][end]) * SUMS;
                sums[GSEL_STRENGTH] += fabsf(drawn.weight);
                sums[GSEL_EXPECTED_INFLUENCE] += has_sign(self, drawn.pair) ? drawn.weight : 0;
            }
        }
}

/* (1), for a method without draws. */
static double sum_estimates(const work *self, int group, int variable, gsel_measure measure)
{
    int p = self->data->shape.p;
    const double *weights = self->estimate->fields[GSEL_EDGE_ESTIMATE] + group * gsel_pairs(p);
    double sum = 0;
    for (int other = 0; other < p; other++) {
        double weight = other == variable ? 0 : weights[gsel_pair_index(p, variable, other)];
        sum += measure == GSEL_STRENGTH ? fabs(weight) : weight;
    }
    return sum;
}

/* Of a group's sum, less that of group `minus` unless that is -1. */
static gsel_interval posterior_of(const work *self, int group, int minus, int variable,
                                  gsel_measure measure)
{
    if (self->draws == 0)
        return (gsel_interval){sum_estimates(self, group, variable, measure) -
                                   (minus < 0 ? 0 : sum_estimates(self, minus, variable, measure)),
                               NAN, NAN};
    size_t per_group = (size_t)self->data->shape.p * SUMS;
    const float *sums = self->sums + (size_t)variable * SUMS + measure;
    for (size_t draw = 0; draw < self->draws; draw++, sums += self->data->shape.q * per_group)
        self->scratch[draw] = sums[group * per_group] - (minus < 0 ? 0 : sums[minus * per_group]);
    return gsel_interval_of(self->scratch, self->draws, self->draws);
}

/* Writes one row of the estimate, lower and upper fields, which follow `mean` in gsel_field. */
static void report_contrast(const work *self, int group, int minus, gsel_field mean, size_t row)
{
    for (size_t i = 0; i < self->length; i++) {
        int variable = (int)(i / GSEL_MEASURES);
        gsel_measure measure = i % GSEL_MEASURES;
        gsel_interval interval = self->own[group * self->length + i];
        if (minus >= 0)
            interval = gsel_interval_difference(interval, self->own[minus * self->length + i]);
        if (measure == GSEL_EXPECTED_INFLUENCE && is_nominal(self->data, variable))
            interval = GSEL_NO_INTERVAL;
        else if (measure != GSEL_PREDICTABILITY)
            interval =
                gsel_interval_hull(posterior_of(self, group, minus, variable, measure), interval);
        double **fields = self->estimate->fields + mean;
        fields[0][row * self->length + i] = interval.mean;
        fields[1][row * self->length + i] = interval.lower;
        fields[2][row * self->length + i] = interval.upper;
    }
}

gsel_status gsel_centrality_report(const gsel_data *data, const gsel_interval *own,
                                   gsel_estimate *estimate, gsel_error *err)
{
    int p = data->shape.p, q = data->shape.q;
    for (int offset = 0; offset < 3; offset++) {
        gsel_estimate_add(estimate, GSEL_CENTRALITY_ESTIMATE + offset);
        if (q > 1)
            gsel_estimate_add(estimate, GSEL_CENTRALITY_DIFFERENCE + offset);
    }
    gsel_arena arena = {0};
    size_t draws = estimate->draws.count;
    work self = {data,
                 own,
                 estimate,
                 (size_t)p * GSEL_MEASURES,
                 draws,
                 .ends = gsel_arena_alloc(&arena, gsel_pairs(p), sizeof *self.ends),
                 .sums = GSEL_NEW(&arena, float, draws *q *p *SUMS),
                 .scratch = GSEL_NEW(&arena, float, draws)};
    gsel_status status = gsel_arena_check(arena.failed ? &arena : &estimate->arena, err);
    if (status == GSEL_OK) {
        for (size_t pair = 0; pair < gsel_pairs(p); pair++)
            gsel_pair_ends(p, pair, self.ends[pair]);
        sum_draws(&self);
        for (int x = 0; x < q; x++) {
            report_contrast(&self, x, -1, GSEL_CENTRALITY_ESTIMATE, x);
            for (int h = x + 1; h < q; h++)
                report_contrast(&self, x, h, GSEL_CENTRALITY_DIFFERENCE, gsel_pair_index(q, x, h));
        }
    }
    gsel_arena_free(&arena);
    return status;
}
