#include "mixed/neighbours.h"

#include "base/bitset.h"
#include "graph/graph.h"

#include <string.h>

/* The model: the least share of a column's variance that (4) takes to be left. */
static const double LEAST_RESIDUAL_SHARE = 0.04;

void gsel_sources_multiply(const gsel_scored_data *scores, const gsel_score_column *sources,
                           int group, gsel_simd simd, double *cross)
{
    const gsel_row_kernels *kernels = GSEL_DISPATCH(simd, &gsel_rows);
    size_t count = scores->ranked->columns, height = gsel_scored_outcome(scores, 0, group)->height;
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b <= a; b++)
            cross[a * count + b] = kernels->product(sources[a].values, sources[b].values,
                                                    sources[count].values, height);
}

/* Gaps hold zeros, so each product is scaled up from the rows that have both values. */
static void allow_for_gaps(const gsel_scored_data *scores, int group, double *cross)
{
    size_t count = scores->ranked->columns;
    for (int i = 0; i < scores->ranked->count; i++)
        for (int j = 0; j <= i; j++) {
            const gsel_outcome *first = gsel_scored_outcome(scores, i, group);
            const gsel_outcome *second = gsel_scored_outcome(scores, j, group);
            if (first->gap_count + second->gap_count == 0)
                continue;
            size_t both = first->rows - first->gap_count - second->gap_count +
                          gsel_bitset_overlap(first->gap_set, second->gap_set,
                                              gsel_bitset_words(first->rows));
            for (int a = 0; a < first->columns; a++)
                for (int b = 0; b < second->columns; b++)
                    cross[(first->first_column + a) * count + second->first_column + b] *=
                        (double)first->rows / (double)GSEL_MAX(both, 1);
        }
}

gsel_group_products gsel_group_products_new(const gsel_scored_data *scores, gsel_simd simd,
                                            gsel_arena *arena)
{
    size_t count = scores->ranked->columns, responses = scores->ranked->responses;
    double *cross = GSEL_NEW(arena, double, count *count);
    return (gsel_group_products){scores, simd, cross,
                                 gsel_held_new(cross, (int)count, (int)(count - responses), arena)};
}

void gsel_group_products_add(gsel_group_products *self, int group, double *sums)
{
    const gsel_scored_data *scores = self->scores;
    int responses = scores->ranked->responses;
    gsel_sources_multiply(scores, gsel_scored_sources(scores, group), group, self->simd,
                          self->cross);
    allow_for_gaps(scores, group, self->cross);
    self->covariates.count = 0;
    for (int column = responses; column < scores->ranked->columns; column++)
        gsel_held_add(&self->covariates, column);
    for (int a = 0; a < responses; a++)
        for (int b = 0; b <= a; b++)
            sums[(size_t)a * responses + b] += gsel_held_residuals(&self->covariates, a, b).product;
}

/* Adds up, over the groups, the variables' sums of squares and their cross-products given the
 * covariates. */
static void pool_groups(const gsel_scored_data *scores, gsel_simd simd, double *squares,
                        double *pooled, gsel_arena *arena)
{
    size_t count = scores->ranked->columns, responses = scores->ranked->responses;
    gsel_group_products products = gsel_group_products_new(scores, simd, arena);
    for (int x = 0; x < scores->q && !arena->failed; x++) {
        gsel_group_products_add(&products, x, pooled);
        for (size_t a = 0; a < responses; a++)
            squares[a] += products.cross[a * count + a];
    }
}

/* The column outside the node that explains most of what is left of `column`, if it explains more
 * than `least_share` of it; otherwise -1. */
static int best_addition(const gsel_held *held, const gsel_ranked_node *node, int column,
                         double least_share)
{
    int best = -1;
    for (int other = 0; other < held->width; other++) {
        if (other >= node->first_column && other < node->first_column + node->columns)
            continue;
        gsel_residual_products left = gsel_held_residuals(held, column, other);
        double squares = left.first * left.second;
        if (squares > 0 && left.product * left.product > least_share * squares) {
            least_share = left.product * left.product / squares;
            best = other;
        }
    }
    return best;
}

void gsel_select_forward(gsel_held *held, const gsel_ranked_node *node, int column, double rows)
{
    double least_share = -expm1(-log(rows * held->width) / rows); /* the price of (4) */
    held->count = 0;
    while (held->count < GSEL_MOST_NEIGHBOURS) {
        int best = best_addition(held, node, column, least_share);
        if (best < 0)
            break;
        gsel_held_add(held, best);
    }
}

static void correlate(const gsel_ranked_data *ranked, const double *pooled, float *correlations)
{
    size_t count = ranked->responses;
    for (int i = 0; i < ranked->data->shape.p; i++)
        for (int j = 0; j < i; j++) {
            size_t a = ranked->nodes[i].first_column, b = ranked->nodes[j].first_column;
            double squares = pooled[a * count + a] * pooled[b * count + b];
            if (!ranked->nodes[i].nominal && !ranked->nodes[j].nominal && squares > 0)
                correlations[gsel_pair_index((int)count, (int)a, (int)b)] =
                    (float)(pooled[a * count + b] / sqrt(squares));
        }
}

gsel_likely_neighbours gsel_likely_neighbours_find(const gsel_ranked_data *ranked, gsel_simd simd,
                                                   gsel_arena *arena)
{
    size_t count = ranked->responses;
    double rows = (double)ranked->data->shape.n;
    gsel_likely_neighbours found = {
        GSEL_NEW(arena, int, count), gsel_arena_alloc(arena, count, sizeof *found.of),
        GSEL_NEW(arena, double, count), GSEL_NEW(arena, float, gsel_pairs((int)count))};
    gsel_arena scratch = {.failed = arena->failed};
    gsel_scored_data scores = gsel_scored_new(ranked, GSEL_WITHIN, NULL, &scratch);
    double *squares = GSEL_NEW(&scratch, double, count);
    double *pooled = GSEL_NEW(&scratch, double, count *count);
    gsel_held held = gsel_held_new(pooled, (int)count, GSEL_MOST_NEIGHBOURS, &scratch);
    pool_groups(&scores, simd, squares, pooled, &scratch);
    for (int a = 0; a < ranked->data->shape.p && !scratch.failed; a++) {
        const gsel_ranked_node *node = &ranked->nodes[a];
        for (int column = node->first_column; column < node->first_column + node->columns;
             column++) {
            gsel_select_forward(&held, node, column, rows);
            found.counts[column] = held.count;
            memcpy(found.of[column], held.members, held.count * sizeof *held.members);
            double left =
                fmax(gsel_held_squares(&held, column), LEAST_RESIDUAL_SHARE * squares[column]);
            found.spreads[column] = left > 0 ? squares[column] / sqrt(left * rows) : 0;
        }
    }
    if (!scratch.failed)
        correlate(ranked, pooled, found.correlations);
    arena->failed |= scratch.failed;
    gsel_arena_free(&scratch);
    return found;
}
