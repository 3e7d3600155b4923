#include "ising/exact_moves.h"

#include "base/numeric.h"
#include "graph/components.h"
#include "mcmc/linking_visit.h"

static void toggle(const gsel_exact_walk *walk, int group, int a, int b)
{
    gsel_exact_toggle(&walk->chain->graphs[group], a, b);
    walk->chain->patterns[gsel_pair_index(walk->evidence->p, a, b)] ^= UINT64_C(1) << group;
}

static double change_to(const gsel_exact_walk *walk, int group, const gsel_exact_graph *graph)
{
    return gsel_exact_gain(walk->evidence, group, graph) - walk->chain->gains[group];
}

/* The edge with most evidence that joins two trees; a = b if none has any. */
static gsel_feature best_bridge(const gsel_exact_table *table, int p, int *leaders)
{
    gsel_feature best = {0};
    double most = 0;
    for (int a = 0; a < p; a++) {
        for (int b = 0; b < a; b++) {
            if (table->evidence[a][b] > most &&
                gsel_components_find(leaders, a) != gsel_components_find(leaders, b)) {
                most = table->evidence[a][b];
                best = (gsel_feature){a, b};
            }
        }
    }
    return best;
}

/* The best forest, upset by about p / 2 random changes. From an empty graph the chain would take in
 * every marginal association, and might pass through graphs too dense to sum. */
static void start(const gsel_exact_walk *walk, int group)
{
    int p = walk->evidence->p, leaders[GSEL_EXACT_MAX_P];
    gsel_components_reset(leaders, p);
    for (;;) {
        gsel_feature edge = best_bridge(&walk->evidence->tables[group], p, leaders);
        if (!gsel_components_join(leaders, edge.a, edge.b))
            break;
        toggle(walk, group, edge.a, edge.b);
    }
    for (int a = 0; a < p; a++)
        for (int b = 0; b < a; b++)
            if (gsel_rng_below(&walk->chain->rng, p) == 0)
                toggle(walk, group, a, b);
    walk->chain->gains[group] = change_to(walk, group, &walk->chain->graphs[group]);
}

/* The log Bayes factor for an edge, given the rest of the group's graph. */
static double edge_evidence(const gsel_exact_walk *walk, int group, int a, int b)
{
    gsel_exact_graph other = walk->chain->graphs[group];
    if (gsel_exact_is_bridge(&other, a, b))
        return walk->evidence->tables[group].evidence[a][b];
    gsel_exact_toggle(&other, a, b);
    double change = change_to(walk, group, &other);
    return gsel_exact_has(&other, a, b) ? change : -change;
}

/* Draws a pair's pattern over all groups at once, and gives each group's chance of the edge. */
static uint64_t draw_pattern(const gsel_exact_walk *walk, const double *log_factors,
                             double *chances)
{
    const double *prior = gsel_linking_patterns(walk->linking, walk->step->chain);
    double log_odds = prior ? 0 : gsel_linking_log_odds(walk->linking, walk->step->chain, 0, 0);
    double odds[GSEL_MAX_GROUPS];
    for (int group = 0; group < walk->q; group++) {
        odds[group] = exp(GSEL_MIN(log_factors[group] + log_odds, 600));
        chances[group] = odds[group] / (1 + odds[group]);
    }
    if (prior) {
        double weights[1 << GSEL_MAX_LINKED_GROUPS];
        gsel_linking_weigh(prior, walk->q, odds, weights, chances);
        return gsel_rng_choice(&walk->chain->rng, weights, 1 << walk->q);
    }
    uint64_t pattern = 0;
    for (int group = 0; group < walk->q; group++)
        pattern |= (uint64_t)(gsel_rng_uniform(&walk->chain->rng) < chances[group]) << group;
    return pattern;
}

static void update_pair(const gsel_exact_walk *walk, int a, int b)
{
    double log_factors[GSEL_MAX_GROUPS], chances[GSEL_MAX_GROUPS];
    for (int group = 0; group < walk->q; group++)
        log_factors[group] = edge_evidence(walk, group, a, b);
    if (walk->evidence->outcome)
        return;

    gsel_exact_chain *chain = walk->chain;
    size_t pairs = gsel_pairs(walk->evidence->p), pair = gsel_pair_index(walk->evidence->p, a, b);
    uint64_t pattern = draw_pattern(walk, log_factors, chances);
    for (int group = 0; group < walk->q; group++) {
        if (walk->step->sweep >= 0)
            chain->sums[group * pairs + pair] += chances[group];
        if ((pattern ^ chain->patterns[pair]) >> group & 1) {
            chain->gains[group] += pattern >> group & 1 ? log_factors[group] : -log_factors[group];
            toggle(walk, group, a, b);
        }
    }
}

static double prior_log_odds(const gsel_exact_walk *walk, int group, int a, int b)
{
    uint64_t pattern = walk->chain->patterns[gsel_pair_index(walk->evidence->p, a, b)];
    return gsel_linking_log_odds(walk->linking, walk->step->chain, pattern, group);
}

/* Moves one end of an edge to another variable. The more alike the two are, the more they compete
 * for the same edges and the more often this is tried; that chance is the same both ways. */
static void swap_end(const gsel_exact_walk *walk, int group, gsel_feature *edge)
{
    gsel_exact_chain *chain = walk->chain;
    size_t choice = gsel_rng_below(&chain->rng, 2 * (size_t)walk->evidence->p);
    int kept = choice % 2 ? edge->a : edge->b, old = edge->a + edge->b - kept;
    int next = (int)(choice / 2);
    if (gsel_rng_uniform(&chain->rng) > walk->evidence->tables[group].likeness[old][next] ||
        next == kept || gsel_exact_has(&chain->graphs[group], kept, next))
        return;

    gsel_exact_graph proposal = chain->graphs[group];
    gsel_exact_toggle(&proposal, kept, old);
    gsel_exact_toggle(&proposal, kept, next);
    double change = change_to(walk, group, &proposal);
    double prior = prior_log_odds(walk, group, kept, next) - prior_log_odds(walk, group, kept, old);
    if (log(gsel_rng_uniform(&chain->rng)) < change + prior) {
        toggle(walk, group, kept, old);
        toggle(walk, group, kept, next);
        chain->gains[group] += change;
        *edge = (gsel_feature){kept, next};
    }
}

/* Swaps keep the number of edges, so how many are tried may depend on it. */
static void swap_ends(const gsel_exact_walk *walk, int group)
{
    gsel_feature edges[GSEL_COUNT(walk->chain->patterns)];
    int p = walk->evidence->p, count = 0;
    for (int a = 0; a < p; a++)
        for (int b = 0; b < a; b++)
            if (gsel_exact_has(&walk->chain->graphs[group], a, b))
                edges[count++] = (gsel_feature){a, b};
    for (int left = 2 * p * count; left > 0 && !walk->evidence->outcome; left--)
        swap_end(walk, group, &edges[gsel_rng_below(&walk->chain->rng, count)]);
}

void gsel_exact_sweep(const gsel_exact_walk *walk)
{
    int p = walk->evidence->p;
    for (int group = 0; group < walk->q && walk->step->age == 0; group++)
        start(walk, group);
    for (int a = 0; a < p; a++)
        for (int b = a + 1; b < p && !walk->evidence->outcome; b++)
            update_pair(walk, a, b);
    for (int group = 0; group < walk->q; group++)
        swap_ends(walk, group);
}
