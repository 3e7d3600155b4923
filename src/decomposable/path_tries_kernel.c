/* Tries a chain's path moves, by the Metropolis rules (10) and (19). */
#include "decomposable/reversal.h"

enum { BLOCK = 64 };

/* `log_odds` are the prior's, for an edge that joins and for one that closes. A move is taken if it
 * gains more than `threshold`, the logarithm of a uniform number. */
GSEL_INLINE bool try_flip(gsel_graph_state *graph, gsel_flip flip, const double *log_odds,
                          double threshold)
{
    int u = flip.from, v = flip.to;
    bool present = graph_has(graph, u, v), closes = graph_closes(graph, u, v);
    if (present && !graph_can_remove(graph, u, v))
        return false;
    int change = 1 - 2 * present;
    double gain = (graph_edge_factor(graph, u, v)->log_factor + log_odds[closes]) * change;
    if (!(gain > threshold) || (!present && !graph_can_add(graph, u, v)))
        return false;
    graph_toggle(graph, u, v);
    gsel_edge_counts_add(&graph->counts, closes, change);
    return true;
}

/* Reverses the arrow between the ends of the flip, whichever way it points. */
GSEL_INLINE bool try_reversal(gsel_graph_state *graph, gsel_flip flip, double odds,
                              double threshold)
{
    gsel_arrow arrow = graph_has(graph, flip.from, flip.to) ? (gsel_arrow){flip.from, flip.to}
                                                            : (gsel_arrow){flip.to, flip.from};
    return graph_has(graph, arrow.tail, arrow.head) && reversal_try(graph, arrow, odds, threshold);
}

/* A chordal graph must stay so at every step, for its score to be the sum of the steps'. */
GSEL_INLINE bool try_path(gsel_graph_state *graph, const gsel_path *path, const double *log_odds,
                          double threshold)
{
    int length = path->length;
    unsigned present = 0;
    for (int i = 0; i < length; i++)
        present |= (unsigned)graph_has(graph, path->flips[i].from, path->flips[i].to) << i;
    bool forwards = present == path->present;
    if (!forwards && (present ^ path->present) != (1u << length) - 1)
        return false;

    int step = forwards ? 1 : -1, first = forwards ? 0 : length - 1, end = first + step * length, i;
    gsel_edge_counts counts = graph->counts;
    double gain = 0;
    for (i = first; i != end; i += step) {
        int u = path->flips[i].from, v = path->flips[i].to;
        bool adds = !(present >> i & 1), closes = graph_closes(graph, u, v);
        if (!(adds ? graph_can_add(graph, u, v) : graph_can_remove(graph, u, v)))
            break;
        gain += (graph_edge_factor(graph, u, v)->log_factor + log_odds[closes]) * (2 * adds - 1);
        gsel_edge_counts_add(&counts, closes, 2 * adds - 1);
        graph_toggle(graph, u, v);
    }
    if (i == end && gain > threshold) {
        graph->counts = counts;
        return true;
    }
    for (int done = first; done != i; done += step)
        graph_toggle(graph, path->flips[done].from, path->flips[done].to);
    return false;
}

GSEL_INLINE void take_all(gsel_covariate_chain *chain, bool directed, size_t words,
                          const double *log_odds)
{
    gsel_graph_state graph = graph_begin(chain, directed, words);
    const gsel_path_moves *paths = &chain->paths;
    float thresholds[BLOCK];
    double arrow_odds = exp(log_odds[0]);
    for (int first = 0, count = paths->state->scheduled; first < count; first += BLOCK) {
        int length = GSEL_MIN(BLOCK, count - first);
        for (int i = 0; i < length; i += GSEL_LANES)
            vstore(thresholds + i, vlog(vuniform(&graph.lanes)));
        for (int i = 0; i < length; i++) {
            gsel_path_move *move = &paths->known[paths->schedule[first + i]];
            const gsel_path *path = &move->path;
            if (path->length == 1)
                move->successes += try_flip(&graph, path->flips[0], log_odds, thresholds[i]);
            else if (directed)
                move->successes += try_reversal(&graph, path->flips[0], arrow_odds, thresholds[i]);
            else
                move->successes += try_path(&graph, path, log_odds, thresholds[i]);
        }
    }
    graph_end(&graph);
}

/* Given a draw of the edge rate, the prior odds of an edge do not depend on the others. */
GSEL_FLATTEN void GSEL_KERNEL(gsel_try_path_moves)(gsel_covariate_chain *chain)
{
    const gsel_graph_prior *prior = &chain->model->graph_prior;
    gsel_chain_state *state = chain->state;
    double odds = gsel_graph_prior_draw_odds(prior, state->counts, &state->rng);
    const double log_odds[2] = {log(odds * prior->discount), log(odds)};
    size_t words = chain->dag.parents.words;
    if (words > 1)
        take_all(chain, chain->model->directed, words, log_odds);
    else if (chain->model->directed)
        take_all(chain, true, 1, log_odds);
    else
        take_all(chain, false, 1, log_odds);
}
