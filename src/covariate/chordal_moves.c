/* Moves between decomposable graphs: a Gibbs draw for every pair, then swaps of one edge's end. */
#include <string.h>

#include "covariate/chain.h"
#include "graph/graph.h"

typedef struct edge_flip {
    int u, v;
    bool present, closes;
    double log_factor, inverse_factor, prior_odds; /* for the edge, whether present or not */
} edge_flip;

/* A chain keeps returning to the same few edges and separators. */
static const gsel_remembered_edge *recall(gsel_covariate_chain *chain, int shared, int u, int v)
{
    uint64_t key = (uint64_t)chain->state->epoch << 32 |
                   gsel_pair_index(chain->chordal.neighbours.nodes, u, v);
    key = gsel_splitmix64(key);
    for (int i = 0; i < shared; i++)
        key = gsel_splitmix64(key + chain->scorer.family[i] + 1);
    gsel_remembered_edge *edge = &chain->remembered[(key >> 32) * chain->remembered_count >> 32];
    if (edge->key != key) {
        double log_factor = gsel_scorer_edge(&chain->scorer, shared, u, v);
        *edge = (gsel_remembered_edge){key, log_factor, exp(-log_factor)};
    }
    return edge;
}

/* False if the flip would leave the decomposable graphs. */
static bool weigh(gsel_covariate_chain *chain, int u, int v, edge_flip *flip)
{
    int shared = gsel_chordal_separator(&chain->chordal, u, v, chain->scorer.family);
    *flip = (edge_flip){.u = u,
                        .v = v,
                        .present = gsel_adjacency_has(&chain->chordal.neighbours, u, v),
                        .closes = shared > 0};
    if (shared < 0)
        return false;
    gsel_edge_counts others = chain->state->counts;
    *(flip->closes ? &others.closing : &others.joining) -= flip->present;
    flip->prior_odds = gsel_graph_prior_odds(&chain->model->graph_prior, others, flip->closes);
    const gsel_remembered_edge *edge = recall(chain, shared, u, v);
    flip->log_factor = edge->log_factor;
    flip->inverse_factor = edge->inverse_factor;
    return true;
}

static void apply(gsel_covariate_chain *chain, edge_flip *flip)
{
    gsel_edge_counts *counts = &chain->state->counts;
    gsel_chordal_flip(&chain->chordal, flip->u, flip->v);
    *(flip->closes ? &counts->closing : &counts->joining) += flip->present ? -1 : 1;
    flip->present = !flip->present;
}

/* The nodes within two steps of u. No other pair in u's component can flip. */
static void find_nearby(const gsel_covariate_chain *chain, int u, uint64_t *nearby)
{
    const gsel_adjacency *neighbours = &chain->chordal.neighbours;
    int *list = chain->scorer.family, count = gsel_adjacency_list(neighbours, u, list);
    for (size_t word = 0; word < neighbours->words; word++) {
        uint64_t bits = gsel_adjacent(neighbours, u)[word];
        for (int i = 0; i < count; i++)
            bits |= gsel_adjacent(neighbours, list[i])[word];
        nearby[word] = bits;
    }
}

/* Returns whether the pair flipped. */
static bool draw_near_pair(gsel_covariate_chain *chain, int u, int v, double *sum)
{
    edge_flip flip;
    if (!weigh(chain, u, v, &flip)) {
        *sum += flip.present;
        return false;
    }
    double probability = flip.prior_odds / (flip.prior_odds + flip.inverse_factor);
    *sum += probability;
    if ((gsel_rng_uniform(&chain->state->rng) < probability) == flip.present)
        return false;
    apply(chain, &flip);
    return true;
}

/* Draws u's pairs with nodes from v up to `end`, none of them nearby, and stops after adding an
 * edge. One uniform number serves the whole run: an edge appears where the chance that none has
 * yet falls below it. Returns the node joined, or `end`. */
static int draw_far_pairs(gsel_covariate_chain *chain, int u, int v, int end, double *sums)
{
    const int *component = chain->chordal.component, own = component[u];
    const double *factors = chain->factors + (size_t)u * chain->chordal.neighbours.nodes;
    double prior = gsel_graph_prior_odds(&chain->model->graph_prior, chain->state->counts, false);
    double uniform = gsel_rng_uniform(&chain->state->rng), none_yet = 1;
    for (; v < end; v++, sums++) {
        double odds = prior * factors[v] * (component[v] != own), absent = 1 / (1 + odds);
        *sums += odds * absent;
        none_yet *= absent;
        if (none_yet < uniform) {
            apply(chain, &(edge_flip){.u = u, .v = v});
            break;
        }
    }
    return v;
}

static void draw_row(gsel_covariate_chain *chain, int u)
{
    int nodes = chain->chordal.neighbours.nodes;
    uint64_t *nearby = chain->nearby[0];
    bool changed = true;
    for (int v = u + 1; v < nodes;) {
        if (changed)
            find_nearby(chain, u, nearby);
        double *sums = chain->sums + gsel_pair_index(nodes, u, v);
        int next = gsel_bitset_next(nearby, chain->chordal.neighbours.words, v);
        if (next == v) {
            changed = draw_near_pair(chain, u, v++, sums);
        } else {
            int end = next < 0 ? nodes : next;
            v = draw_far_pairs(chain, u, v, end, sums);
            changed = v < end;
            v += changed;
        }
    }
}

/* Exchanges u-v for u-w by the Metropolis-Hastings rule. */
static void try_swap(gsel_covariate_chain *chain, int u, int v, int w, double proposal_ratio)
{
    edge_flip old, new;
    if (gsel_adjacency_has(&chain->chordal.neighbours, u, w) || !weigh(chain, u, v, &old))
        return;
    apply(chain, &old);
    bool accepted =
        weigh(chain, u, w, &new) &&
        gsel_rng_uniform(&chain->state->rng) <
            exp(new.log_factor - old.log_factor) * proposal_ratio * new.prior_odds / old.prior_odds;
    apply(chain, accepted ? &new : &old);
}

/* Slides the far end of u-v to one of v's other neighbours. */
static void slide_edge(gsel_covariate_chain *chain, int u, int v)
{
    const gsel_adjacency *neighbours = &chain->chordal.neighbours;
    int *list = chain->scorer.family, choices = gsel_adjacency_list(neighbours, v, list) - 1;
    if (choices == 0)
        return;
    int w = list[gsel_rng_below(&chain->state->rng, choices)];
    if (w == u)
        w = list[choices];
    int choices_back = gsel_bitset_count(gsel_adjacent(neighbours, w), neighbours->words);
    try_swap(chain, u, v, w, (double)choices / choices_back);
}

/* Moves the far end of u-v to any node, favouring those correlated with u. */
static void jump_edge(gsel_covariate_chain *chain, int u, int v)
{
    int nodes = chain->chordal.neighbours.nodes;
    const double *factors = chain->factors + (size_t)u * nodes;
    for (int w = 0; w < nodes; w++)
        chain->weights[w] = GSEL_MIN(factors[w], nodes);
    if (chain->weights[v] == 0)
        return;
    int w = gsel_rng_choice(&chain->state->rng, chain->weights, nodes);
    try_swap(chain, u, v, w, chain->weights[v] / chain->weights[w]);
}

/* A swap keeps u's degree, so the choice of v is as likely as its reverse. */
static void swap_edge(gsel_covariate_chain *chain, int u)
{
    gsel_rng *rng = &chain->state->rng;
    int degree = gsel_adjacency_list(&chain->chordal.neighbours, u, chain->scorer.family);
    if (degree == 0)
        return;
    int v = chain->scorer.family[gsel_rng_below(rng, degree)];
    if (gsel_rng_bits(rng) & 1)
        slide_edge(chain, u, v);
    else
        jump_edge(chain, u, v);
}

static void refresh_factors(gsel_covariate_chain *chain)
{
    size_t nodes = chain->chordal.neighbours.nodes;
    for (size_t u = 0; u < nodes; u++) {
        gsel_scorer_edges(&chain->scorer, 0, (int)u + 1, (int)u, chain->factors + u * nodes);
        for (size_t v = u + 1; v < nodes; v++)
            chain->factors[v * nodes + u] = chain->factors[u * nodes + v];
    }
    chain->state->factors_current = true;
    chain->state->epoch++;
}

void gsel_update_chordal(gsel_covariate_chain *chain)
{
    if (!chain->state->factors_current)
        refresh_factors(chain);
    for (int u = 0; u < chain->chordal.neighbours.nodes; u++) {
        draw_row(chain, u);
        swap_edge(chain, u);
    }
}

void gsel_disperse_chordal(gsel_covariate_chain *chain)
{
    int nodes = chain->chordal.neighbours.nodes;
    for (int u = 1; u < nodes; u++) {
        edge_flip flip;
        int v = (int)gsel_rng_below(&chain->state->rng, nodes);
        if (v < u && weigh(chain, u, v, &flip) && isfinite(flip.log_factor))
            apply(chain, &flip);
    }
}
