/* The reversal (19) of an arrow, with new parents for both of its ends; for *_kernel.c files only.
 *
 * Turning an arrow round usually costs much, unless its ends also gain or lose parents. If both
 * ends have all the parents that either has, the arrow is covered, and its two directions give
 * Markov equivalent graphs. The move passes through those. */
#ifndef GSEL_DECOMPOSABLE_REVERSAL_H
#define GSEL_DECOMPOSABLE_REVERSAL_H

#include "decomposable/graph_state.h"

typedef struct gsel_arrow {
    int tail, head;
} gsel_arrow;

GSEL_INLINE void reversal_cover(gsel_graph_state *graph, gsel_arrow arrow, const uint64_t *pooled)
{
    size_t bytes = graph->links.words * sizeof *pooled;
    memcpy(gsel_adjacent(&graph->links, arrow.tail), pooled, bytes);
    memcpy(gsel_adjacent(&graph->links, arrow.head), pooled, bytes);
    graph_toggle(graph, arrow.tail, arrow.head);
}

/* Covers the arrow, and then takes each pooled parent from its tail, its head or neither. These
 * choices are drawn, or else are those that lead to the parents in `given`, which are the tail's
 * and the head's. Returns Z of (19). */
GSEL_INLINE double reversal_thin(gsel_graph_state *graph, gsel_arrow arrow, const uint64_t *pooled,
                                 double inverse_odds, const gsel_adjacency *given)
{
    double product = 1;
    reversal_cover(graph, arrow, pooled);
    GSEL_FOR_MEMBERS (parent, pooled, graph->links.words) {
        double tail = inverse_odds * graph_edge_factor(graph, parent, arrow.tail)->inverse_factor;
        double head = inverse_odds * graph_edge_factor(graph, parent, arrow.head)->inverse_factor;
        double total = 1 + tail + head;
        bool from_tail, from_head;
        if (given) {
            from_tail = !gsel_adjacency_has(given, 0, parent);
            from_head = !gsel_adjacency_has(given, 1, parent);
        } else {
            double chance = gsel_rng_uniform(&graph->rng) * total;
            from_tail = chance < tail;
            from_head = !from_tail && chance < tail + head;
        }
        if (from_tail || from_head)
            graph_toggle(graph, parent, from_tail ? arrow.tail : arrow.head);
        product *= total;
    }
    return product;
}

GSEL_INLINE int reversal_count_parents(const gsel_graph_state *graph, gsel_arrow arrow)
{
    return gsel_bitset_count(gsel_adjacent(&graph->links, arrow.tail), graph->links.words) +
           gsel_bitset_count(gsel_adjacent(&graph->links, arrow.head), graph->links.words);
}

/* `odds` are the prior's for one arrow, and `threshold` is the logarithm of a uniform number. */
GSEL_INLINE bool reversal_try(gsel_graph_state *graph, gsel_arrow arrow, double odds,
                              double threshold)
{
    size_t words = graph->links.words;
    uint64_t *of_tail = gsel_adjacent(&graph->links, arrow.tail);
    uint64_t *of_head = gsel_adjacent(&graph->links, arrow.head);
    uint64_t pooled[GSEL_MAX_WORDS], saved[2 * GSEL_MAX_WORDS];
    int count_before = reversal_count_parents(graph, arrow);
    memcpy(saved, of_tail, words * sizeof *saved);
    memcpy(saved + words, of_head, words * sizeof *saved);

    graph_toggle(graph, arrow.tail, arrow.head);
    for (size_t word = 0; word < words; word++)
        pooled[word] = of_tail[word] | of_head[word];
    if (gsel_bitset_count(pooled, words) + 2 <= graph->chain->model->score.max_clique &&
        graph_can_add(graph, arrow.head, arrow.tail)) {
        gsel_arrow reversed = {arrow.head, arrow.tail};
        double before =
            reversal_thin(graph, arrow, pooled, 1 / odds, &(gsel_adjacency){2, words, saved});
        double after = reversal_thin(graph, reversed, pooled, 1 / odds, NULL);
        if (isfinite(after) && log(after / before) > threshold) {
            graph->counts.joining += reversal_count_parents(graph, arrow) - count_before;
            return true;
        }
    }
    memcpy(of_tail, saved, words * sizeof *saved);
    memcpy(of_head, saved + words, words * sizeof *saved);
    return false;
}

#endif
