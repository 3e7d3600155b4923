/* Moves between DAGs: a Gibbs draw among no arrow, u -> v and v -> u for every pair, then swaps of
 * one parent for another. */
#include "covariate/chain.h"
#include "graph/graph.h"

typedef enum arrow { NONE, FORWARD, BACKWARD, ARROWS } arrow;

enum { ANCESTORS, DESCENDANTS };

static double *factors_into(const gsel_covariate_chain *chain, int child)
{
    return chain->factors + (size_t)child * chain->dag.parents.nodes;
}

static void refresh_factors(gsel_covariate_chain *chain, int child)
{
    int given = gsel_adjacency_list(&chain->dag.parents, child, chain->scorer.family);
    gsel_scorer_edges(&chain->scorer, given, 0, child, factors_into(chain, child));
}

/* For an arrow that is absent. */
static double log_factor(gsel_covariate_chain *chain, int from, int to)
{
    int given = gsel_adjacency_list(&chain->dag.parents, to, chain->scorer.family);
    return gsel_scorer_edge(&chain->scorer, given, from, to);
}

/* Of one more arrow. */
static double prior_odds(const gsel_covariate_chain *chain)
{
    return gsel_graph_prior_odds(&chain->model->graph_prior, chain->state->counts, false);
}

static void flip_arrow(gsel_covariate_chain *chain, int u, int v, arrow which)
{
    if (which == NONE)
        return;
    int from = which == FORWARD ? u : v, to = which == FORWARD ? v : u;
    chain->state->counts.joining += gsel_adjacency_has(&chain->dag.parents, to, from) ? -1 : 1;
    gsel_dag_flip(&chain->dag, from, to);
}

static arrow arrow_between(const gsel_dag *dag, int u, int v)
{
    if (gsel_adjacency_has(&dag->children, u, v))
        return FORWARD;
    return gsel_adjacency_has(&dag->parents, u, v) ? BACKWARD : NONE;
}

static bool meets(const gsel_adjacency *links, int node, const uint64_t *set)
{
    for (size_t word = 0; word < links->words; word++)
        if (gsel_adjacent(links, node)[word] & set[word])
            return true;
    return false;
}

/* The weights of the three choices for a pair whose arrow is now removed, worked out afresh. */
static void weigh_exactly(gsel_covariate_chain *chain, int u, int v, double *weights)
{
    bool leads_up = meets(&chain->dag.children, v, chain->nearby[ANCESTORS]);
    bool leads_down = meets(&chain->dag.parents, v, chain->nearby[DESCENDANTS]);
    double forward = leads_up ? -INFINITY : log_factor(chain, u, v);
    double backward = leads_down ? -INFINITY : log_factor(chain, v, u);
    double largest = GSEL_MAX(0, GSEL_MAX(forward, backward)), prior = prior_odds(chain);
    weights[NONE] = exp(-largest);
    weights[FORWARD] = prior * exp(forward - largest);
    weights[BACKWARD] = prior * exp(backward - largest);
}

/* The same from stored Bayes factors, which serve only a pair that had no arrow. */
static bool weigh_quickly(const gsel_covariate_chain *chain, int u, int v, double prior,
                          double *weights)
{
    double forward = factors_into(chain, v)[u], backward = factors_into(chain, u)[v];
    weights[NONE] = 1;
    weights[FORWARD] = prior * forward * !gsel_bitset_has(chain->nearby[ANCESTORS], v);
    weights[BACKWARD] = prior * backward * !gsel_bitset_has(chain->nearby[DESCENDANTS], v);
    return forward + backward < GSEL_HUGE_FACTOR;
}

static void trace_lineage(gsel_covariate_chain *chain, int u)
{
    gsel_dag_lineage(&chain->dag, &chain->dag.parents, u, chain->nearby[ANCESTORS]);
    gsel_dag_lineage(&chain->dag, &chain->dag.children, u, chain->nearby[DESCENDANTS]);
}

static void draw_row(gsel_covariate_chain *chain, int u)
{
    int nodes = chain->dag.parents.nodes;
    double prior = prior_odds(chain), weights[ARROWS];
    trace_lineage(chain, u);
    for (int v = u + 1; v < nodes; v++) {
        arrow old = arrow_between(&chain->dag, u, v), new = NONE;
        flip_arrow(chain, u, v, old);
        if (old != NONE || !weigh_quickly(chain, u, v, prior, weights))
            weigh_exactly(chain, u, v, weights);
        double scale = 1 / (weights[NONE] + weights[FORWARD] + weights[BACKWARD]);
        double forward = weights[FORWARD] * scale, either = forward + weights[BACKWARD] * scale;
        double *sum = chain->sums + gsel_pair_index(nodes, u, v);
        sum[0] += either;
        sum[chain->at.forward] += forward;
        double uniform = gsel_rng_uniform(&chain->state->rng);
        if (uniform < either)
            new = uniform < forward ? FORWARD : BACKWARD;
        flip_arrow(chain, u, v, new);
        if (new == old)
            continue;
        if (old == FORWARD || new == FORWARD)
            refresh_factors(chain, v);
        if (old == BACKWARD || new == BACKWARD)
            refresh_factors(chain, u);
        trace_lineage(chain, u);
        prior = prior_odds(chain);
    }
}

/* Proposes to exchange a random parent for a random node. */
static void swap_parent(gsel_covariate_chain *chain, int child)
{
    gsel_rng *rng = &chain->state->rng;
    gsel_dag *dag = &chain->dag;
    int count = gsel_adjacency_list(&dag->parents, child, chain->scorer.family);
    if (count == 0)
        return;
    int old = chain->scorer.family[gsel_rng_below(rng, count)];
    int new = (int)gsel_rng_below(rng, dag->parents.nodes);
    if (gsel_adjacency_has(&dag->parents, child, new) ||
        gsel_bitset_has(chain->nearby[DESCENDANTS], new))
        return;
    gsel_dag_flip(dag, old, child);
    bool accepted =
        gsel_rng_uniform(rng) < exp(log_factor(chain, new, child) - log_factor(chain, old, child));
    gsel_dag_flip(dag, accepted ? new : old, child);
    if (accepted)
        refresh_factors(chain, child);
}

static void count_identified(gsel_covariate_chain *chain)
{
    int nodes = chain->compelled.nodes, *list = chain->scorer.family;
    gsel_dag_compelled(&chain->dag, &chain->compelled);
    for (int child = 0; child < nodes; child++)
        for (int i = gsel_adjacency_list(&chain->compelled, child, list); i-- > 0;)
            chain->sums[chain->at.identified + gsel_pair_index(nodes, list[i], child)]++;
}

void gsel_update_dag(gsel_covariate_chain *chain)
{
    int nodes = chain->dag.parents.nodes;
    for (int child = 0; child < nodes && !chain->state->factors_current; child++)
        refresh_factors(chain, child);
    chain->state->factors_current = true;
    for (int u = 0; u < nodes; u++) {
        draw_row(chain, u);
        swap_parent(chain, u);
    }
    count_identified(chain);
}

/* A random forest, in which parents precede their children. */
void gsel_disperse_dag(gsel_covariate_chain *chain)
{
    int nodes = chain->dag.parents.nodes;
    for (int child = 1; child < nodes; child++) {
        int parent = (int)gsel_rng_below(&chain->state->rng, nodes);
        if (parent < child && isfinite(log_factor(chain, parent, child)))
            flip_arrow(chain, parent, child, FORWARD);
    }
}
