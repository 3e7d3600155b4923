/* The Gibbs draw (9) for every pair of a decomposable graph. */
#include "decomposable/graph_state.h"

/* The nodes within two steps of u. No other pair in u's component can flip. */
GSEL_INLINE void find_nearby(const gsel_adjacency *neighbours, int u, uint64_t *nearby)
{
    const uint64_t *own = gsel_adjacent(neighbours, u);
    for (size_t word = 0; word < neighbours->words; word++)
        nearby[word] = own[word];
    for (size_t word = 0; word < neighbours->words; word++)
        for (uint64_t bits = own[word]; bits; bits &= bits - 1) {
            const uint64_t *next =
                gsel_adjacent(neighbours, (int)word * 64 + __builtin_ctzll(bits));
            for (size_t other = 0; other < neighbours->words; other++)
                nearby[other] |= next[other];
        }
}

GSEL_INLINE void flip(gsel_graph_state *graph, int u, int v, bool closes)
{
    gsel_edge_counts_add(&graph->counts, closes, graph_has(graph, u, v) ? -1 : 1);
    if (closes)
        graph_toggle(graph, u, v);
    else
        gsel_chordal_flip(&graph->chain->chordal, u, v);
    gsel_path_moves_offer(&graph->chain->paths, &(gsel_path){1, 0, {{u, v}}});
}

/* Returns whether the pair flipped. */
GSEL_INLINE bool draw_pair(gsel_graph_state *graph, int u, int v, double *sum)
{
    bool present = graph_has(graph, u, v), closes = graph_closes(graph, u, v);
    if (present ? !graph_can_remove(graph, u, v) : !graph_can_add(graph, u, v)) {
        *sum += present;
        return false;
    }
    gsel_edge_counts others = graph->counts;
    gsel_edge_counts_add(&others, closes, -present);
    double prior = gsel_graph_prior_odds(&graph->chain->model->graph_prior, others, closes);
    double total = prior + graph_edge_factor(graph, u, v)->inverse_factor;
    *sum += prior / total; /* (18) */
    if ((gsel_rng_uniform(&graph->rng) * total < prior) == present)
        return false;
    flip(graph, u, v, closes);
    return true;
}

/* Draws u's pairs in one vector of nodes, from `v` on, until one of them flips. Those in other
 * components are all weighed at once. Returns the next node to draw. */
GSEL_INLINE int draw_lanes(gsel_graph_state *graph, int u, int v, const float *factors,
                           uint64_t *nearby, double *sums)
{
    int first = v & -GSEL_LANES, end = GSEL_MIN(first + GSEL_LANES, graph->links.nodes);
    unsigned ahead = (1u << (end - first)) - (1u << (v - first));
    unsigned singly = nearby[gsel_word_of(&graph->links, first)] >> (first & 63) & ahead,
             joined = 0;
    vfloat probability = {0};
    if (singly != ahead) {
        const int *component = graph->chain->chordal.component;
        vint apart = (vint)vload((const float *)component + first) != component[u];
        vfloat factor = vmasked(apart, vload(factors + first));
        vint cut_off = factor >= GSEL_HUGE_FACTOR;
        vfloat odds = vmasked(~cut_off, graph_lane_odds(graph) * factor);
        singly |= vlanes_of(cut_off) & ahead;
        probability = odds / (1 + odds);
        joined = vlanes_of(vuniform(&graph->lanes) < probability) & ahead;
    }
    for (unsigned due = singly | joined; due; due &= due - 1) {
        int lane = __builtin_ctz(due);
        if (joined >> lane & 1)
            flip(graph, u, first + lane, false);
        else if (!draw_pair(graph, u, first + lane, sums + first + lane))
            continue;
        find_nearby(&graph->links, u, nearby);
        ahead &= (2u << lane) - 1;
        end = first + lane + 1;
        break;
    }
    if (ahead & ~singly)
        graph_add_lanes(sums + first, probability, ahead);
    return end;
}

GSEL_INLINE void draw_row(gsel_graph_state *graph, int u)
{
    const float *factors = graph_factors(graph, u);
    double *sums = graph_sums(graph, u);
    uint64_t nearby[GSEL_MAX_WORDS];
    find_nearby(&graph->links, u, nearby);
    for (int v = u + 1; v < graph->links.nodes;)
        v = draw_lanes(graph, u, v, factors, nearby, sums);
}

GSEL_INLINE void draw_rows(gsel_covariate_chain *chain, size_t words)
{
    gsel_graph_state graph = graph_begin(chain, false, words);
    for (int u = 0; u + 1 < graph.links.nodes; u++)
        draw_row(&graph, u);
    graph_end(&graph);
}

GSEL_FLATTEN void GSEL_KERNEL(gsel_update_chordal)(gsel_covariate_chain *chain)
{
    size_t words = chain->chordal.neighbours.words;
    gsel_chordal_label(&chain->chordal);
    if (words == 1)
        draw_rows(chain, 1);
    else
        draw_rows(chain, words);
}
