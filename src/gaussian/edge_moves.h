/* A change in one pair's marks, as the likelihood of either reading sees it. For *_kernel.c files
 * only. */
#ifndef GSEL_GAUSSIAN_EDGE_MOVES_H
#define GSEL_GAUSSIAN_EDGE_MOVES_H

#include "gaussian/chain.h"
#include "gaussian/moves.h"

/* Of the draw after (16). Below 1, or two marks of equal mass would alternate for ever. */
static const double GSEL_EAGERNESS = 0.95;

/* A ratio of likelihoods, as exp(fit) squares^(-N / 4) notches^(1/2) determinants^(-1/4), with N
 * the rows of all groups. Regressions multiply these parts, so that one logarithm serves them all.
 */
typedef struct gsel_ratio {
    double fit, squares, determinants;
    vdouble notches; /* the product of its lanes */
} gsel_ratio;

#define GSEL_EVEN_RATIO ((gsel_ratio){0, 1, 1, (vdouble){0} + 1})

/* Ratios are cut off far past where it could matter, so that they can be added. */
GSEL_INLINE double gsel_ratio_value(const gsel_graph_chain *chain, gsel_ratio ratio)
{
    const double largest_log = 300;
    double log_squares = gsel_quick_log(ratio.squares);
    double fit = chain->power * (ratio.fit - chain->products->all_rows / 4 * log_squares);
    double factor = sqrt(fabs(vproduct_double(ratio.notches)) / sqrt(ratio.determinants));
    return factor * gsel_quick_exp(GSEL_MAX(GSEL_MIN(fit, largest_log), -largest_log));
}

/* Begins a move in the regression of `response`, which must have a spare column. */
GSEL_INLINE void gsel_end_begin(const gsel_graph_chain *chain, gsel_move *move, int response,
                                int source, uint64_t block, bool has_edge, bool narrow)
{
    gsel_collapsed *regression = &chain->work->regressions[response];
    gsel_move_open(move, regression, source, block, narrow);
    if (has_edge && gsel_move_begin(move, gsel_move_find(move, block)))
        return;
    size_t width = chain->products->width;
    double few[GSEL_COLUMN_STEP], *products = narrow ? few : move->products;
    double squares = 0, product = 0;
    GSEL_FOR_COLUMNS(k, move)
    products[k] = 0;
    do {
        gsel_four four = gsel_take_four(&block);
        const double *sums = gsel_products_cell(chain->products, source, 0) + four.start;
        GSEL_FOR_COLUMNS(k, move)
        products[k] += sums[regression->sources[k] * width +
                            (regression->groups[k] >> four.first & four.subset)];
        squares += sums[source * width + four.subset];
        product += sums[response * width + four.subset];
    } while (block);
    gsel_move_project(move, products, squares, product);
}

/* Multiplies the ratio by that of one regression's share of (4). */
GSEL_INLINE void gsel_end_weigh(const gsel_graph_chain *chain, const gsel_move *move, int response,
                                int to, gsel_ratio *ratio)
{
    const double least_share = 1e-30;
    gsel_change change = gsel_move_change(move, to);
    double share = GSEL_MAX(1 + change.squares * (1 / move->regression->squares), least_share);
    double rows_lost = chain->products->all_rows - chain->products->rows[response];
    ratio->squares *= share;
    if (rows_lost > 0)
        ratio->fit += rows_lost / 4 * gsel_quick_log(share);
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
    ratio->notches[0] *= divides ? 1 / square : square;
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
    bool narrow; /* undirected, with narrow regressions at both ends */
    gsel_move at_response, at_source;
} gsel_edge_move;

/* False if the pair can have no edge, or if memory has run out. */
GSEL_INLINE bool gsel_edge_begin(gsel_edge_move *move)
{
    const gsel_graph_chain *chain = move->chain;
    gsel_graph_workspace *work = chain->work;
    int a = move->ends.response, b = move->ends.source;
    if (!(chain->products->varies[a] & chain->products->varies[b]))
        return false;
    move->at_response = work->moves[0];
    move->at_source = work->moves[1];
    if (!move->narrow && !chain->model->undirected)
        return true;
    if (!move->narrow && !(gsel_collapsed_reserve(&work->regressions[a], &work->arena) &&
                           gsel_collapsed_reserve(&work->regressions[b], &work->arena)))
        return false;
    gsel_end_begin(chain, &move->at_response, a, b, move->block, move->from.has_edge, move->narrow);
    gsel_end_begin(chain, &move->at_source, b, a, move->block, move->from.has_edge, move->narrow);
    return true;
}

GSEL_INLINE bool gsel_ends_are_narrow(const gsel_graph_chain *chain, gsel_term ends)
{
    const gsel_collapsed *regressions = chain->work->regressions;
    return chain->model->undirected && gsel_is_narrow(&regressions[ends.response]) &&
           gsel_is_narrow(&regressions[ends.source]);
}

GSEL_INLINE int gsel_column_of(const gsel_move *move, gsel_destination to)
{
    if (to.partners)
        return gsel_move_find(move, to.partners);
    return to.has_edge ? move->regression->size : GSEL_ABSENT_COLUMN;
}

GSEL_INLINE double gsel_edge_weigh(const gsel_edge_move *move, gsel_destination to)
{
    const gsel_graph_chain *chain = move->chain;
    gsel_ratio ratio = GSEL_EVEN_RATIO;
    if (move->narrow || chain->model->undirected) {
        gsel_end_weigh(chain, &move->at_response, move->ends.response,
                       gsel_column_of(&move->at_response, to), &ratio);
        gsel_end_weigh(chain, &move->at_source, move->ends.source,
                       gsel_column_of(&move->at_source, to), &ratio);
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
    if (!move->chain->model->undirected)
        return;
    gsel_move_make(move->at_response, gsel_column_of(&move->at_response, to));
    gsel_move_make(move->at_source, gsel_column_of(&move->at_source, to));
}

/* Changes the mark that a block's groups have in common. */
GSEL_INLINE void gsel_set_marks(const gsel_graph_chain *chain, size_t pair, uint64_t block,
                                int mark)
{
    uint8_t *marks = gsel_marks_of(chain, pair), any = 0;
    int change = (mark != GSEL_ABSENT_MARK) - (marks[__builtin_ctzll(block)] != GSEL_ABSENT_MARK);
    gsel_rates_count_change(&chain->rates, pair, block, change);
    for (int x = 0, q = chain->model->q; x < q; x++)
        any |= marks[x] = block >> x & 1 ? (uint8_t)mark : marks[x];
    if (any)
        gsel_bitset_add(chain->occupied, pair);
    else
        gsel_bitset_remove(chain->occupied, pair);
}

/* Adds (5) to the mass of each mark in the bit set `wanted`, were the whole block to take it. */
GSEL_INLINE void gsel_weigh_marks(const gsel_graph_chain *chain, const uint8_t *marks,
                                  uint64_t block, unsigned wanted, double *masses)
{
    const gsel_mark_prior *prior = &chain->work->prior;
    GSEL_FOR_VECTORS (k, prior->sets) {
        vdouble others = vload_double(prior->shares + k);
        GSEL_FOR_GROUPS (x, chain->products->all_groups & ~block)
            others *= vload_double(prior->chances[x][marks[x]] + k);
        GSEL_FOR_LANES (mark, wanted) {
            vdouble all = others;
            GSEL_FOR_GROUPS (x, block)
                all *= vload_double(prior->chances[x][mark] + k);
            masses[mark] += vsum_double(all);
        }
    }
}

#endif
