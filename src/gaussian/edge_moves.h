/* A change in one pair's marks, as the likelihood of either reading sees it. For *_kernel.c files
 * only. */
#ifndef GSEL_GAUSSIAN_EDGE_MOVES_H
#define GSEL_GAUSSIAN_EDGE_MOVES_H

#include "gaussian/chain.h"
#include "gaussian/moves.h"

/* A ratio of likelihoods, as exp(fit) squares^(-N / 4) notches^(1/2) determinants^(-1/4), with N
 * the rows of all groups. Regressions multiply these parts, so that one logarithm serves them all.
 */
typedef struct gsel_ratio {
    double fit, squares, notches, determinants;
} gsel_ratio;

#define GSEL_EVEN_RATIO ((gsel_ratio){0, 1, 1, 1})

/* Ratios are cut off far past where it could matter, so that they can be added. */
GSEL_INLINE double gsel_ratio_value(const gsel_graph_chain *chain, gsel_ratio ratio)
{
    const double largest_log = 300;
    double fit = chain->power * (ratio.fit - chain->products->all_rows / 4 * log(ratio.squares));
    double factor = sqrt(ratio.notches / sqrt(ratio.determinants));
    return factor * exp(GSEL_MAX(GSEL_MIN(fit, largest_log), -largest_log));
}

/* Begins a move in the regression of `response`, which must have a spare column. */
GSEL_INLINE void gsel_end_begin(const gsel_graph_chain *chain, gsel_move *move, int response,
                                int source, uint64_t block, bool has_edge)
{
    const gsel_products *products = chain->products;
    gsel_collapsed *regression = &chain->work->regressions[response];
    int from = has_edge ? gsel_collapsed_find(regression, source, block) : GSEL_ABSENT_COLUMN;
    if (gsel_move_begin(move, regression, source, block, from))
        return;
    const double *of_group = gsel_products_cell(products, source, 0) + __builtin_ctzll(block);
    bool single = (block & (block - 1)) == 0;
    int count = 0;
    for (int k = GSEL_FIRST_COLUMN, size = regression->size; k < size; k++) {
        int other = regression->sources[k];
        uint64_t groups = regression->groups[k] & block;
        move->products[count] = single ? of_group[other * products->width]
                                       : gsel_products_sum(products, source, other, groups);
        move->columns[count] = k;
        count += groups != 0;
    }
    move->overlaps = count;
    gsel_move_project(move, gsel_products_sum(products, source, source, block),
                      gsel_products_sum(products, source, response, block));
}

/* Multiplies the ratio by that of one regression's share of (4). */
GSEL_INLINE void gsel_end_weigh(const gsel_graph_chain *chain, const gsel_move *move, int to,
                                gsel_ratio *ratio)
{
    const double least_share = 1e-30;
    gsel_change change = gsel_move_change(move, to);
    double share = GSEL_MAX(1 + change.squares * (1 / move->regression->squares), least_share);
    double rows_lost = chain->products->all_rows -
                       chain->products->rows[move->regression - chain->work->regressions];
    ratio->squares *= share;
    if (rows_lost > 0)
        ratio->fit += rows_lost / 4 * log(share);
    ratio->determinants *= change.determinant;
    if (chain->model->notch > 0)
        ratio->notches *= gsel_move_notch_ratio(move, &change, chain->model->notch);
}

/* Multiplies the ratio by (8) for a weight that these groups share, or divides it. */
GSEL_INLINE void gsel_correlation_weigh(const gsel_graph_chain *chain, gsel_term ends,
                                        uint64_t groups, bool divides, gsel_ratio *ratio)
{
    double slab = chain->model->slab_variance, notch = chain->model->notch;
    double score = gsel_products_sum(chain->products, ends.response, ends.source, groups);
    double information = gsel_products_sum(chain->products, ends.source, ends.response, groups);
    double variance = 1 / (information + 1 / slab), mean = score * variance;
    double moment = mean * mean + variance;
    double factor = moment * (slab + notch) / (slab * (moment + notch));
    double square = factor * factor * variance / slab;
    ratio->fit += (divides ? -score : score) * mean / 2;
    ratio->notches *= divides ? 1 / square : square;
}

/* Where a block goes: to no edge, to a new weight, or to the weight of some other groups. */
typedef struct gsel_destination {
    bool has_edge;
    uint64_t partners;
} gsel_destination;

typedef struct gsel_edge_move {
    const gsel_graph_chain *chain;
    gsel_term ends;
    uint64_t block;
    gsel_destination from;
} gsel_edge_move;

/* False if the pair can have no edge, or if memory has run out. */
GSEL_INLINE bool gsel_edge_begin(const gsel_edge_move *move)
{
    const gsel_graph_chain *chain = move->chain;
    gsel_graph_workspace *work = chain->work;
    int a = move->ends.response, b = move->ends.source;
    if (!(chain->products->varies[a] & chain->products->varies[b]))
        return false;
    if (!chain->model->undirected)
        return true;
    if (!gsel_collapsed_reserve(&work->regressions[a], &work->arena) ||
        !gsel_collapsed_reserve(&work->regressions[b], &work->arena))
        return false;
    gsel_end_begin(chain, &work->moves[0], a, b, move->block, move->from.has_edge);
    gsel_end_begin(chain, &work->moves[1], b, a, move->block, move->from.has_edge);
    return true;
}

GSEL_INLINE int gsel_column_of(const gsel_move *move, gsel_destination to)
{
    if (to.partners)
        return gsel_collapsed_find(move->regression, move->source, to.partners);
    return to.has_edge ? move->regression->size : GSEL_ABSENT_COLUMN;
}

GSEL_INLINE double gsel_edge_weigh(const gsel_edge_move *move, gsel_destination to)
{
    const gsel_graph_chain *chain = move->chain;
    gsel_ratio ratio = GSEL_EVEN_RATIO;
    if (chain->model->undirected) {
        const gsel_move *ends = chain->work->moves;
        gsel_end_weigh(chain, &ends[0], gsel_column_of(&ends[0], to), &ratio);
        gsel_end_weigh(chain, &ends[1], gsel_column_of(&ends[1], to), &ratio);
        return gsel_ratio_value(chain, ratio);
    }
    for (int leaves = 0; leaves < 2; leaves++) {
        gsel_destination place = leaves ? move->from : to;
        if (place.has_edge) {
            gsel_correlation_weigh(chain, move->ends, place.partners | move->block, leaves, &ratio);
            gsel_correlation_weigh(chain, move->ends, place.partners, !leaves, &ratio);
        }
    }
    return gsel_ratio_value(chain, ratio);
}

/* The caller changes the marks. */
GSEL_INLINE void gsel_edge_make(const gsel_edge_move *move, gsel_destination to)
{
    gsel_move *ends = move->chain->work->moves;
    for (int end = 0; end < 2 && move->chain->model->undirected; end++)
        gsel_move_make(&ends[end], gsel_column_of(&ends[end], to));
}

/* Sets a block's marks, and whether the pair is occupied. */
GSEL_INLINE void gsel_set_marks(const gsel_graph_chain *chain, size_t pair, uint64_t block,
                                int mark)
{
    uint8_t *marks = gsel_marks_of(chain, pair), any = 0;
    for (int x = 0; x < chain->model->q; x++)
        any |= marks[x] = block >> x & 1 ? (uint8_t)mark : marks[x];
    if (any)
        gsel_bitset_add(chain->occupied, pair);
    else
        gsel_bitset_remove(chain->occupied, pair);
}

/* (5), for each mark from 0 to `count` - 1 that the whole block might take. */
GSEL_INLINE void gsel_weigh_marks(const gsel_graph_chain *chain, const uint8_t *marks,
                                  uint64_t block, int count, double *masses)
{
    const gsel_mark_prior *prior = &chain->work->prior;
    for (int mark = 0; mark < count; mark++)
        masses[mark] = 0;
    GSEL_FOR_VECTORS (k, prior->sets) {
        vdouble others = vload_double(prior->shares + k);
        GSEL_FOR_GROUPS (x, chain->products->all_groups & ~block)
            others *= vload_double(prior->chances[x][marks[x]] + k);
        for (int mark = 0; mark < count; mark++) {
            vdouble all = others;
            GSEL_FOR_GROUPS (x, block)
                all *= vload_double(prior->chances[x][mark] + k);
            masses[mark] += vsum_double(all);
        }
    }
}

#endif
