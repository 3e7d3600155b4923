#include "mixed/scores.h"

#include <string.h>

#include "base/bitset.h"
#include "base/numeric.h"

/* Imputed continuous scores are kept within this many standard deviations, or the observed range.
 */
static const double FARTHEST_IMPUTATION = 4;

/* One node while its scores are made. */
typedef struct scorer {
    gsel_scored_data *scores;
    const gsel_data *data;
    const gsel_ranked_node *node;
    gsel_outcome *outcomes;                            /* [q] */
    double *pooled, *counts, *by_rank, *pooled_scores; /* [distinct] */
    float *row_weights;                                /* [n] */
    gsel_arena *arena;
} scorer;

/* (6): in each group they sum to the effective number of rows. */
static float *scale_row_weights(const gsel_data *data, gsel_arena *arena)
{
    float *weights = GSEL_NEW(arena, float, data->shape.n);
    for (int x = 0; x < data->shape.q && !arena->failed; x++) {
        size_t first = data->group_start[x], end = data->group_start[x + 1];
        double sum = 0, squares = 0;
        for (size_t row = first; row < end && data->row_weights; row++) {
            sum += data->row_weights[row];
            squares += data->row_weights[row] * data->row_weights[row];
        }
        for (size_t row = first; row < end; row++)
            weights[row] = squares > 0 ? (float)(data->row_weights[row] * sum / squares)
                                       : (float)!data->row_weights;
    }
    return weights;
}

/* A group without answers borrows the pooled counts, so that its values can be imputed. */
static size_t count_group(const scorer *self, int group)
{
    const size_t *start = self->data->group_start + group;
    size_t answers = gsel_count_ranks(self->node, start[0], start[1], self->counts);
    if (answers == 0)
        memcpy(self->counts, self->pooled, self->node->distinct * sizeof *self->counts);
    return answers;
}

/* Fills by_rank with one column's centred scores in a group. Returns their sum of squares. */
static double score_ranks(const scorer *self, gsel_score_kind scoring, int part, int group)
{
    const gsel_ranked_node *node = self->node;
    double *scores = self->by_rank, total = 0, mean = 0, squares = 0;
    size_t answers = count_group(self, group);
    for (int k = 0; k < node->distinct; k++)
        total += self->counts[k];
    if (node->nominal) {
        double sides[2] = {0, 1};
        if (scoring == GSEL_WITHIN)
            gsel_scores_of_counts((double[]){total - self->counts[part], self->counts[part]}, 2,
                                  sides);
        for (int k = 0; k < node->distinct; k++)
            scores[k] = sides[k == part];
    } else if (scoring == GSEL_WITHIN) {
        gsel_scores_of_counts(self->counts, node->distinct, scores);
    } else {
        memcpy(scores,
               scoring == GSEL_STEPS && node->has_steps ? node->values : self->pooled_scores,
               node->distinct * sizeof *scores);
    }
    for (int k = 0; k < node->distinct; k++)
        mean += self->counts[k] > 0 ? self->counts[k] / total * scores[k] : 0;
    for (int k = 0; k < node->distinct; k++) {
        scores[k] = self->counts[k] > 0 ? scores[k] - mean : 0;
        squares += self->counts[k] * scores[k] * scores[k];
    }
    return answers > 0 ? squares : 0;
}

static void list_levels(const scorer *self, gsel_outcome *outcome, int group)
{
    const gsel_ranked_node *node = self->node;
    size_t first = self->data->group_start[group], answers = count_group(self, group);
    int levels[GSEL_MOST_LEVELS]; /* of each rank */
    for (int k = 0; k < node->distinct; k++)
        if (self->counts[k] > 0) {
            outcome->counts[outcome->levels] = answers > 0 ? 0 : self->counts[k];
            levels[k] = outcome->levels;
            outcome->ranks[outcome->levels++] = k;
        }
    for (size_t row = 0; row < outcome->rows; row++)
        if (node->ranks[first + row] >= 0)
            outcome->counts[levels[node->ranks[first + row]]] += outcome->row_weights[row];
}

static void start_outcome(const scorer *self, int group)
{
    const gsel_ranked_node *node = self->node;
    size_t first = self->data->group_start[group], rows = gsel_data_rows(self->data, group);
    size_t height = gsel_round_up(rows, GSEL_MAX_LANES),
           levels = node->discrete ? node->distinct : 0;
    gsel_outcome *outcome = &self->outcomes[group];
    *outcome =
        (gsel_outcome){node->first_column,
                       node->columns,
                       node->discrete,
                       self->data->row_weights != NULL,
                       rows,
                       height,
                       .row_weights = GSEL_NEW(self->arena, float, height),
                       .gaps = GSEL_NEW(self->arena, int32_t, rows - count_group(self, group)),
                       .gap_set = GSEL_NEW(self->arena, uint64_t, gsel_bitset_words(rows)),
                       .responses = GSEL_NEW(self->arena, float, node->columns *height),
                       .ranks = GSEL_NEW(self->arena, int, levels),
                       .counts = GSEL_NEW(self->arena, double, levels),
                       .steps = GSEL_NEW(self->arena, float, node->columns *levels)};
    for (size_t row = 0; row < rows && !self->arena->failed; row++) {
        if (node->ranks[first + row] >= 0) {
            outcome->total += outcome->row_weights[row] = self->row_weights[first + row];
        } else {
            gsel_bitset_add(outcome->gap_set, row);
            outcome->gaps[outcome->gap_count++] = (int32_t)row;
        }
    }
    if (node->discrete && !self->arena->failed)
        list_levels(self, outcome, group);
}

/* From by_rank, times `scale`. */
static void fill_column(const scorer *self, int part, int group, double scale, double spread)
{
    const gsel_outcome *outcome = &self->outcomes[group];
    const int32_t *ranks = self->node->ranks + self->data->group_start[group];
    gsel_score_column *source =
        &gsel_scored_sources(self->scores, group)[outcome->first_column + part];
    int codes[GSEL_MOST_LEVELS]; /* of each rank */
    *source = (gsel_score_column){.values = GSEL_NEW(self->arena, float, outcome->height),
                                  .largest =
                                      outcome->discrete ? 0 : (float)(FARTHEST_IMPUTATION * spread),
                                  .gaps = outcome->gaps,
                                  .gap_count = outcome->gap_count};
    if (outcome->discrete && outcome->gap_count == 0)
        source->codes = GSEL_NEW(self->arena, int32_t, outcome->height);
    float first = outcome->levels > 0 ? (float)(scale * self->by_rank[outcome->ranks[0]]) : 0;
    for (int level = 0; level < outcome->levels; level++) {
        int rank = outcome->ranks[level],
            code = codes[rank] = gsel_outcome_code(outcome, part, level);
        float score = source->table[code] = (float)(scale * self->by_rank[rank]);
        source->table_length = GSEL_MAX(source->table_length, code + 1);
        source->largest = fmaxf(source->largest, fabsf(score));
        outcome->steps[part * outcome->levels + level] = score - first;
    }
    for (size_t row = 0; row < outcome->rows && !self->arena->failed; row++) {
        if (ranks[row] < 0)
            continue;
        float score = source->values[row] = (float)(scale * self->by_rank[ranks[row]]);
        source->largest = GSEL_MAX(source->largest, fabsf(score));
        outcome->responses[part * outcome->height + row] =
            outcome->row_weights[row] * (score - first);
        if (source->codes)
            source->codes[row] = codes[ranks[row]];
    }
}

/* A spread of 0 keeps the column's own. */
static void score_column(const scorer *self, gsel_score_kind scoring, int part, double spread,
                         size_t answers)
{
    double squares = 0;
    for (int x = 0; x < self->scores->q && spread > 0; x++)
        squares += score_ranks(self, scoring, part, x);
    double scale = squares > 0 ? spread * sqrt((double)answers / squares) : 1;
    for (int x = 0; x < self->scores->q; x++) {
        score_ranks(self, scoring, part, x);
        fill_column(self, part, x, scale, spread);
    }
}

static void score_node(scorer *self, int index, const double *spreads)
{
    const gsel_ranked_node *node = self->node = &self->scores->ranked->nodes[index];
    bool covariate = index >= self->data->shape.p;
    gsel_score_kind scoring = covariate ? GSEL_STEPS : self->scores->scoring;
    size_t answers = gsel_count_ranks(node, 0, self->data->shape.n, self->pooled);
    if (scoring == GSEL_POOLED || (scoring == GSEL_STEPS && !node->has_steps))
        gsel_scores_of_counts(self->pooled, node->distinct, self->pooled_scores);
    self->outcomes = self->scores->outcomes + (size_t)index * self->scores->q;
    for (int x = 0; x < self->scores->q; x++)
        start_outcome(self, x);
    for (int part = 0; part < node->columns && !self->arena->failed; part++) {
        /* A covariate is standardised, but the indicators of its levels stay one apart. */
        double spread = covariate ? !node->nominal
                        : spreads ? spreads[node->first_column + part]
                                  : 0;
        score_column(self, scoring, part, spread, answers);
    }
}

static gsel_score_column ones(size_t rows, gsel_arena *arena)
{
    size_t height = gsel_round_up(rows, GSEL_MAX_LANES);
    gsel_score_column source = {GSEL_NEW(arena, float, height), 1,
                                .codes = GSEL_NEW(arena, int32_t, height), .table_length = 1,
                                .table = {1}};
    for (size_t row = 0; row < rows && !arena->failed; row++)
        source.values[row] = 1;
    return source;
}

gsel_scored_data gsel_scored_new(const gsel_ranked_data *ranked, gsel_score_kind scoring,
                                 const double *spreads, gsel_arena *arena)
{
    const gsel_data *data = ranked->data;
    size_t q = data->shape.q, most = 0;
    gsel_scored_data scores = {ranked,
                               scoring,
                               (int)q,
                               ranked->columns + 1,
                               GSEL_NEW(arena, gsel_score_column, q * (ranked->columns + 1)),
                               GSEL_NEW(arena, gsel_outcome, q * ranked->count),
                               .power = 1};
    for (int node = 0; node < ranked->count; node++)
        most = GSEL_MAX(most, (size_t)ranked->nodes[node].distinct);
    scorer self = {&scores,
                   data,
                   .pooled = GSEL_NEW(arena, double, most),
                   .counts = GSEL_NEW(arena, double, most),
                   .by_rank = GSEL_NEW(arena, double, most),
                   .pooled_scores = GSEL_NEW(arena, double, most),
                   .row_weights = scale_row_weights(data, arena),
                   .arena = arena};
    for (int node = 0; node < ranked->count && !arena->failed; node++)
        score_node(&self, node, spreads);
    for (int x = 0; x < scores.q && !arena->failed; x++)
        gsel_scored_sources(&scores, x)[ranked->columns] = ones(gsel_data_rows(data, x), arena);
    return scores;
}
