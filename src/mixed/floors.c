#include "mixed/floors.h"

#include "mixed/neighbours.h"

#include <string.h>

/* The model: the constants of (17). */
static const double LEAST_SHIFT = 0.05, KOLMOGOROV_POINT = 1.36;
static const double EXCESS_FACTOR = 3, CHANCE = 6;
enum { MOST_VARIABLES = 64 };

/* One group beside the largest. */
typedef struct comparison {
    const gsel_scored_data *scores;
    double design_effect; /* of repeated rows */
    int groups[2];
    double *cross[3]; /* of each, and of both */
    gsel_held held[3];
    double *skews;       /* [2][p] */
    double *differences; /* z, signed as a floor would have it */
    size_t count;
} comparison;

static double answers(const comparison *self, int side, int node)
{
    const gsel_outcome *outcome = gsel_scored_outcome(self->scores, node, self->groups[side]);
    return (double)(outcome->rows - outcome->gap_count);
}

static double share_up_to(const gsel_outcome *outcome, int rank)
{
    double count = 0;
    for (int level = 0; level < outcome->levels && outcome->ranks[level] <= rank; level++)
        count += outcome->counts[level];
    return count / outcome->total;
}

static bool is_shifted(const comparison *self, int node)
{
    const gsel_outcome *first = gsel_scored_outcome(self->scores, node, self->groups[0]);
    const gsel_outcome *second = gsel_scored_outcome(self->scores, node, self->groups[1]);
    const gsel_ranked_node *ranked = &self->scores->ranked->nodes[node];
    if (!first->discrete || ranked->nominal || first->total == 0 || second->total == 0)
        return false;
    double distance = 0, noise = sqrt(self->design_effect *
                                      (1 / answers(self, 0, node) + 1 / answers(self, 1, node)));
    for (int rank = 0; rank < ranked->distinct; rank++)
        distance = fmax(distance, fabs(share_up_to(first, rank) - share_up_to(second, rank)));
    return distance > LEAST_SHIFT + KOLMOGOROV_POINT * noise;
}

/* Positive on a floor, and negative under a ceiling. */
static double skew_of(const gsel_scored_data *scores, int node, int group)
{
    const gsel_outcome *outcome = gsel_scored_outcome(scores, node, group);
    const float *values = gsel_scored_sources(scores, group)[outcome->first_column].values;
    double squares = 0, cubes = 0;
    for (size_t row = 0; row < outcome->rows; row++) {
        double square = (double)values[row] * values[row];
        squares += square;
        cubes += square * values[row];
    }
    return squares > 0 ? cubes * sqrt((double)outcome->rows / squares) / squares : 0;
}

static void compare_pair(comparison *self, int node, int other)
{
    const gsel_ranked_node *nodes = self->scores->ranked->nodes;
    double correlations[2], variance = 0;
    for (int side = 0; side < 2; side++) {
        gsel_residual_products left = gsel_held_residuals(
            &self->held[side], nodes[node].first_column, nodes[other].first_column);
        double rows = (double)gsel_data_rows(self->scores->ranked->data, self->groups[side]);
        double df = answers(self, side, node) * answers(self, side, other) / rows -
                    self->held[side].count - 1;
        if (!(left.first * left.second > 0 && df > 0))
            return;
        correlations[side] = left.product / sqrt(left.first * left.second);
        variance += self->design_effect / df;
    }
    const double *first = self->skews, *second = first + self->scores->ranked->data->shape.p;
    double sign = copysign(1, first[node] * first[other] - second[node] * second[other]);
    self->differences[self->count++] = sign * (correlations[0] - correlations[1]) / sqrt(variance);
}

/* A neighbour has no residual left, and so is passed over. */
static void compare_node(comparison *self, int node)
{
    const gsel_ranked_data *ranked = self->scores->ranked;
    gsel_held *both = &self->held[2];
    gsel_select_forward(both, &ranked->nodes[node], ranked->nodes[node].first_column,
                        (answers(self, 0, node) + answers(self, 1, node)) / self->design_effect);
    for (int side = 0; side < 2; side++) {
        self->held[side].count = 0;
        for (int i = 0; i < both->count; i++)
            gsel_held_add(&self->held[side], both->members[i]);
    }
    for (int other = 0; other < ranked->data->shape.p; other++)
        if (other != node && !ranked->nodes[other].nominal)
            compare_pair(self, node, other);
}

static double compare_groups(comparison *self, gsel_group_products *products)
{
    const gsel_ranked_data *ranked = self->scores->ranked;
    int shifted[MOST_VARIABLES], count = 0;
    for (int node = 0; node < ranked->data->shape.p && count < MOST_VARIABLES; node++)
        if (is_shifted(self, node))
            shifted[count++] = node;
    if (count == 0)
        return 1;
    size_t cells = (size_t)ranked->responses * ranked->responses;
    for (int side = 0; side < 2; side++) {
        memset(self->cross[side], 0, cells * sizeof(double));
        gsel_group_products_add(products, self->groups[side], self->cross[side]);
        for (int node = 0, p = ranked->data->shape.p; node < p; node++)
            self->skews[side * p + node] = skew_of(self->scores, node, self->groups[side]);
    }
    for (size_t cell = 0; cell < cells; cell++)
        self->cross[2][cell] = self->cross[0][cell] + self->cross[1][cell];
    self->count = 0;
    for (int i = 0; i < count; i++)
        compare_node(self, shifted[i]);
    if (self->count == 0)
        return 1;
    gsel_sort_rising(self->differences, self->count);
    double shift = fmax(self->differences[self->count / 2], 0);
    return 1 + EXCESS_FACTOR * (shift * shift - CHANCE / (double)self->count);
}

double gsel_floor_dispersion(const gsel_ranked_data *ranked, double design_effect, gsel_simd simd,
                             gsel_arena *arena)
{
    const gsel_data *data = ranked->data;
    if (data->shape.q == 1 || arena->failed)
        return 1;
    gsel_arena scratch = {0};
    gsel_scored_data scores = gsel_scored_new(ranked, GSEL_WITHIN, NULL, &scratch);
    gsel_group_products products = gsel_group_products_new(&scores, simd, &scratch);
    size_t p = data->shape.p;
    comparison self = {&scores, design_effect, .skews = GSEL_NEW(&scratch, double, 2 * p),
                       .differences = GSEL_NEW(&scratch, double, (MOST_VARIABLES * p))};
    for (int i = 0; i < 3; i++) {
        self.cross[i] = GSEL_NEW(&scratch, double, (size_t)ranked->responses * ranked->responses);
        self.held[i] =
            gsel_held_new(self.cross[i], ranked->responses, GSEL_MOST_NEIGHBOURS, &scratch);
    }
    for (int x = 1; x < data->shape.q; x++)
        if (gsel_data_rows(data, x) > gsel_data_rows(data, self.groups[0]))
            self.groups[0] = x;
    double most = 1;
    for (int x = 0; x < data->shape.q && !scratch.failed; x++) {
        self.groups[1] = x;
        most = fmax(most, compare_groups(&self, &products));
    }
    arena->failed |= scratch.failed;
    gsel_arena_free(&scratch);
    return most;
}
