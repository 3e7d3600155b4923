/* The Gibbs draw (9) among no arrow, u -> v and v -> u for every pair of a DAG. */
#include "decomposable/graph_state.h"

typedef enum arrow { NONE, FORWARD, BACKWARD, ARROWS } arrow;

enum { CERTAIN = 500 }; /* a log Bayes factor, well short of overflow */

/* Of the node in hand. */
typedef struct relatives {
    uint64_t ancestors[GSEL_MAX_WORDS], descendants[GSEL_MAX_WORDS];
    const float *factors; /* of its further parents */
} relatives;

GSEL_INLINE gsel_adjacency children_of(const gsel_graph_state *graph)
{
    return (gsel_adjacency){graph->links.nodes, graph->links.words,
                            graph->chain->dag.children.sets};
}

/* Of one more arrow. */
GSEL_INLINE double prior_odds(const gsel_graph_state *graph, int fewer)
{
    gsel_edge_counts others = {graph->counts.joining - fewer, 0};
    return gsel_graph_prior_odds(&graph->chain->model->graph_prior, others, false);
}

/* The factors of arrows from earlier nodes are needed by parent, and only from `first` on. */
GSEL_INLINE void copy_factors(const gsel_graph_state *graph, int child, int first)
{
    const float *row = graph_factors(graph, child);
    float *column = graph->chain->forward_factors + child;
    for (int parent = first; parent < child; parent++)
        column[(size_t)parent * graph->links.nodes] = row[parent];
}

GSEL_INLINE void flip_arrow(gsel_graph_state *graph, int u, int v, arrow which)
{
    if (which == NONE)
        return;
    int from = which == FORWARD ? u : v, to = which == FORWARD ? v : u;
    gsel_adjacency children = children_of(graph);
    graph->counts.joining += graph_has(graph, from, to) ? -1 : 1;
    graph_toggle(graph, from, to);
    gsel_adjacency_toggle(&children, from, to);
}

GSEL_INLINE bool meets(const gsel_adjacency *links, int node, const uint64_t *set)
{
    uint64_t both = 0;
    for (size_t word = 0; word < links->words; word++)
        both |= gsel_adjacent(links, node)[word] & set[word];
    return both;
}

/* The weights of the three choices, whichever of them holds now. */
GSEL_INLINE void weigh(const gsel_graph_state *graph, int u, int v, const relatives *of_u,
                       double prior, double *weights)
{
    static const gsel_cached_edge cyclic = {.log_factor = -INFINITY, .inverse_factor = INFINITY};
    gsel_adjacency children = children_of(graph);
    bool leads_up = meets(&children, v, of_u->ancestors);
    bool leads_down = meets(&graph->links, v, of_u->descendants);
    gsel_cached_edge forward = leads_up ? cyclic : *graph_edge_factor(graph, u, v);
    gsel_cached_edge backward = leads_down ? cyclic : *graph_edge_factor(graph, v, u);
    double largest = GSEL_MAX(forward.log_factor, backward.log_factor);
    bool certain = largest > CERTAIN;
    weights[NONE] = !certain;
    weights[FORWARD] = certain ? exp(forward.log_factor - largest) : prior / forward.inverse_factor;
    weights[BACKWARD] =
        certain ? exp(backward.log_factor - largest) : prior / backward.inverse_factor;
}

GSEL_INLINE void change_arrow(gsel_graph_state *graph, int u, int v, arrow old, arrow new)
{
    flip_arrow(graph, u, v, old);
    flip_arrow(graph, u, v, new);
    if (old == FORWARD || new == FORWARD)
        copy_factors(graph, v, u);
    gsel_path path = {.length = old != NONE && new != NONE ? 2 : 1, 1, {{u, v}, {v, u}}};
    if (path.length == 1 && (old == BACKWARD || new == BACKWARD))
        path.flips[0] = path.flips[1];
    gsel_path_moves_offer(&graph->chain->paths, &path);
}

/* Returns whether the arrow changed. */
GSEL_INLINE bool draw_pair(gsel_graph_state *graph, int u, int v, const relatives *of_u,
                           double uniform, double *sum)
{
    arrow old = graph_has(graph, u, v) * FORWARD + graph_has(graph, v, u) * BACKWARD, new = NONE;
    double weights[ARROWS];
    weigh(graph, u, v, of_u, prior_odds(graph, old != NONE), weights);
    double scale = 1 / (weights[NONE] + weights[FORWARD] + weights[BACKWARD]);
    double forward = weights[FORWARD] * scale, either = forward + weights[BACKWARD] * scale;
    sum[0] += either;
    sum[graph->chain->at.forward] += forward;
    if (uniform < either)
        new = uniform < forward ? FORWARD : BACKWARD;
    if (new != old)
        change_arrow(graph, u, v, old, new);
    return new != old;
}

GSEL_INLINE void take_node(gsel_graph_state *graph, int u, relatives *of_u)
{
    gsel_adjacency children = children_of(graph);
    gsel_adjacency_closure(&graph->links, u, of_u->ancestors);
    gsel_adjacency_closure(&children, u, of_u->descendants);
    of_u->factors = graph_factors(graph, u);
}

/* Draws u's pairs in one vector of nodes, from `v` on, until one of them changes. Most have no
 * arrow and gain none, which the stored Bayes factors tell at once. Returns the next node to draw.
 */
GSEL_INLINE int draw_lanes(gsel_graph_state *graph, int u, int v, relatives *of_u, double *sums)
{
    int first = v & -GSEL_LANES, end = GSEL_MIN(first + GSEL_LANES, graph->links.nodes);
    size_t word = gsel_word_of(&graph->links, first);
    gsel_adjacency children = children_of(graph);
    vfloat forward = vload(graph->chain->forward_factors + (size_t)u * graph->links.nodes + first);
    vfloat backward = vload(of_u->factors + first);
    uint64_t linked = gsel_adjacent(&graph->links, u)[word] | gsel_adjacent(&children, u)[word];
    vint unsure = graph_lanes_in(linked, first) | (forward + backward >= GSEL_HUGE_FACTOR);
    float prior = graph_lane_odds(graph);
    forward = vmasked(~graph_lanes_in(of_u->ancestors[word], first), prior * forward);
    backward = vmasked(~graph_lanes_in(of_u->descendants[word], first), prior * backward);
    vfloat scale = 1 / (1 + forward + backward), either = (forward + backward) * scale;
    vfloat uniform = vuniform(&graph->lanes);
    unsigned ahead = (1u << (end - first)) - (1u << (v - first));
    unsigned singly = vlanes_of(unsure | (uniform < either)) & ahead;
    for (unsigned due = singly; due; due &= due - 1) {
        int lane = __builtin_ctz(due);
        /* A float is too coarse near 1 for an arrow that is almost certain. */
        double chance = unsure[lane] ? gsel_rng_uniform(&graph->rng) : uniform[lane];
        if (!draw_pair(graph, u, first + lane, of_u, chance, sums + first + lane))
            continue;
        take_node(graph, u, of_u);
        ahead &= (2u << lane) - 1;
        end = first + lane + 1;
        break;
    }
    graph_add_lanes(sums + first, either, ahead & ~singly);
    graph_add_lanes(sums + first + graph->chain->at.forward, forward * scale, ahead & ~singly);
    return end;
}

GSEL_INLINE void draw_row(gsel_graph_state *graph, int u)
{
    double *sums = graph_sums(graph, u);
    relatives of_u;
    take_node(graph, u, &of_u);
    for (int v = u + 1; v < graph->links.nodes;)
        v = draw_lanes(graph, u, v, &of_u, sums);
}

GSEL_INLINE void draw_rows(gsel_covariate_chain *chain, size_t words)
{
    gsel_graph_state graph = graph_begin(chain, true, words);
    for (int child = 0; child < graph.links.nodes; child++)
        copy_factors(&graph, child, 0);
    for (int u = 0; u + 1 < graph.links.nodes; u++)
        draw_row(&graph, u);
    graph_end(&graph);
}

static void count_identified(gsel_covariate_chain *chain)
{
    int nodes = chain->compelled.nodes, *list = chain->scorer.node_list;
    gsel_dag_compelled(&chain->dag, &chain->compelled);
    for (int child = 0; child < nodes; child++)
        for (int i = gsel_adjacency_list(&chain->compelled, child, list); i-- > 0;)
            chain->sums[chain->at.identified + gsel_pair_index(nodes, list[i], child)]++;
}

GSEL_FLATTEN void GSEL_KERNEL(gsel_update_dag)(gsel_covariate_chain *chain)
{
    const gsel_adjacency *parents = &chain->dag.parents;
    gsel_dag_find_children(&chain->dag);
    if (parents->words == 1)
        draw_rows(chain, 1);
    else
        draw_rows(chain, parents->words);
    count_identified(chain);
}
