/* A Gibbs draw for every pair of a decomposable graph. */
#include "decomposable/walk.h"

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

GSEL_INLINE void flip(gsel_walk *walk, int u, int v, bool closes)
{
    walk_count(&walk->counts, closes, walk_has(walk, u, v) ? -1 : 1);
    if (closes)
        walk_toggle(walk, u, v);
    else
        gsel_chordal_flip(&walk->chain->chordal, u, v);
    gsel_shortcuts_offer(&walk->chain->shortcuts, &(gsel_path){1, 0, {{u, v}}});
}

/* Returns whether the pair flipped. */
GSEL_INLINE bool draw_pair(gsel_walk *walk, int u, int v, double *sum)
{
    bool present = walk_has(walk, u, v), closes = walk_closes(walk, u, v);
    if (present ? !walk_can_remove(walk, u, v) : !walk_can_add(walk, u, v)) {
        *sum += present;
        return false;
    }
    gsel_edge_counts others = walk->counts;
    walk_count(&others, closes, -present);
    double prior = gsel_graph_prior_odds(&walk->chain->model->graph_prior, others, closes);
    double total = prior + walk_recall(walk, u, v)->inverse_factor;
    *sum += prior / total;
    if ((gsel_rng_uniform(&walk->rng) * total < prior) == present)
        return false;
    flip(walk, u, v, closes);
    return true;
}

/* Draws u's pairs in one vector of nodes, from `v` on, until one of them flips. Those in other
 * components are all weighed at once. Returns the next node to draw. */
GSEL_INLINE int draw_lanes(gsel_walk *walk, int u, int v, const float *factors, uint64_t *nearby,
                           double *sums)
{
    int first = v & -GSEL_LANES, end = GSEL_MIN(first + GSEL_LANES, walk->links.nodes);
    unsigned ahead = (1u << (end - first)) - (1u << (v - first));
    unsigned singly = nearby[gsel_word_of(&walk->links, first)] >> (first & 63) & ahead, joined = 0;
    vfloat probability = {0};
    if (singly != ahead) {
        const int *component = walk->chain->chordal.component;
        vint apart = (vint)vload((const float *)component + first) != component[u];
        vfloat factor = vmasked(apart, vload(factors + first));
        vint cut_off = factor >= GSEL_HUGE_FACTOR;
        vfloat odds = vmasked(~cut_off, walk_lane_odds(walk) * factor);
        singly |= vlanes_of(cut_off) & ahead;
        probability = odds / (1 + odds);
        joined = vlanes_of(vuniform(&walk->lanes) < probability) & ahead;
    }
    for (unsigned due = singly | joined; due; due &= due - 1) {
        int lane = __builtin_ctz(due);
        if (joined >> lane & 1)
            flip(walk, u, first + lane, false);
        else if (!draw_pair(walk, u, first + lane, sums + first + lane))
            continue;
        find_nearby(&walk->links, u, nearby);
        ahead &= (2u << lane) - 1;
        end = first + lane + 1;
        break;
    }
    if (ahead & ~singly)
        walk_add_lanes(sums + first, probability, ahead);
    return end;
}

GSEL_INLINE void draw_row(gsel_walk *walk, int u)
{
    const float *factors = walk_factors(walk, u);
    double *sums = walk_sums(walk, u);
    uint64_t nearby[GSEL_MAX_WORDS];
    find_nearby(&walk->links, u, nearby);
    for (int v = u + 1; v < walk->links.nodes;)
        v = draw_lanes(walk, u, v, factors, nearby, sums);
}

GSEL_INLINE void draw_rows(gsel_covariate_chain *chain, size_t words)
{
    gsel_walk walk = walk_begin(chain, false, words);
    for (int u = 0; u + 1 < walk.links.nodes; u++)
        draw_row(&walk, u);
    walk_end(&walk);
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
