/* A Gibbs draw among no arrow, u -> v and v -> u for every pair of a DAG. */
#include "decomposable/walk.h"

typedef enum arrow { NONE, FORWARD, BACKWARD, ARROWS } arrow;

enum { CERTAIN = 500 }; /* a log Bayes factor, well short of overflow */

/* Of the node in hand. */
typedef struct lineage {
    uint64_t ancestors[GSEL_MAX_WORDS], descendants[GSEL_MAX_WORDS];
    const float *factors; /* of its further parents */
} lineage;

GSEL_INLINE gsel_adjacency children_of(const gsel_walk *walk)
{
    return (gsel_adjacency){walk->links.nodes, walk->links.words, walk->chain->dag.children.sets};
}

/* Of one more arrow. */
GSEL_INLINE double prior_odds(const gsel_walk *walk, int fewer)
{
    gsel_edge_counts others = {walk->counts.joining - fewer, 0};
    return gsel_graph_prior_odds(&walk->chain->model->graph_prior, others, false);
}

/* The factors of arrows from earlier nodes are needed by parent, and only from `first` on. */
GSEL_INLINE void copy_factors(const gsel_walk *walk, int child, int first)
{
    const float *row = walk_factors(walk, child);
    float *column = walk->chain->forward_factors + child;
    for (int parent = first; parent < child; parent++)
        column[(size_t)parent * walk->links.nodes] = row[parent];
}

GSEL_INLINE void flip_arrow(gsel_walk *walk, int u, int v, arrow which)
{
    if (which == NONE)
        return;
    int from = which == FORWARD ? u : v, to = which == FORWARD ? v : u;
    gsel_adjacency children = children_of(walk);
    walk->counts.joining += walk_has(walk, from, to) ? -1 : 1;
    walk_toggle(walk, from, to);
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
GSEL_INLINE void weigh(const gsel_walk *walk, int u, int v, const lineage *kin, double prior,
                       double *weights)
{
    static const gsel_remembered_edge cyclic = {.log_factor = -INFINITY,
                                                .inverse_factor = INFINITY};
    gsel_adjacency children = children_of(walk);
    bool leads_up = meets(&children, v, kin->ancestors);
    bool leads_down = meets(&walk->links, v, kin->descendants);
    gsel_remembered_edge forward = leads_up ? cyclic : *walk_recall(walk, u, v);
    gsel_remembered_edge backward = leads_down ? cyclic : *walk_recall(walk, v, u);
    double largest = GSEL_MAX(forward.log_factor, backward.log_factor);
    bool certain = largest > CERTAIN;
    weights[NONE] = !certain;
    weights[FORWARD] = certain ? exp(forward.log_factor - largest) : prior / forward.inverse_factor;
    weights[BACKWARD] =
        certain ? exp(backward.log_factor - largest) : prior / backward.inverse_factor;
}

GSEL_INLINE void change_arrow(gsel_walk *walk, int u, int v, arrow old, arrow new)
{
    flip_arrow(walk, u, v, old);
    flip_arrow(walk, u, v, new);
    if (old == FORWARD || new == FORWARD)
        copy_factors(walk, v, u);
    gsel_path path = {.length = old != NONE && new != NONE ? 2 : 1, 1, {{u, v}, {v, u}}};
    if (path.length == 1 && (old == BACKWARD || new == BACKWARD))
        path.flips[0] = path.flips[1];
    gsel_shortcuts_offer(&walk->chain->shortcuts, &path);
}

/* Returns whether the arrow changed. */
GSEL_INLINE bool draw_pair(gsel_walk *walk, int u, int v, const lineage *kin, double uniform,
                           double *sum)
{
    arrow old = walk_has(walk, u, v) * FORWARD + walk_has(walk, v, u) * BACKWARD, new = NONE;
    double weights[ARROWS];
    weigh(walk, u, v, kin, prior_odds(walk, old != NONE), weights);
    double scale = 1 / (weights[NONE] + weights[FORWARD] + weights[BACKWARD]);
    double forward = weights[FORWARD] * scale, either = forward + weights[BACKWARD] * scale;
    sum[0] += either;
    sum[walk->chain->at.forward] += forward;
    if (uniform < either)
        new = uniform < forward ? FORWARD : BACKWARD;
    if (new != old)
        change_arrow(walk, u, v, old, new);
    return new != old;
}

GSEL_INLINE void take_node(gsel_walk *walk, int u, lineage *kin)
{
    gsel_adjacency children = children_of(walk);
    gsel_adjacency_closure(&walk->links, u, kin->ancestors);
    gsel_adjacency_closure(&children, u, kin->descendants);
    kin->factors = walk_factors(walk, u);
}

/* Draws u's pairs in one vector of nodes, from `v` on, until one of them changes. Most have no
 * arrow and gain none, which the stored Bayes factors tell at once. Returns the next node to draw.
 */
GSEL_INLINE int draw_lanes(gsel_walk *walk, int u, int v, lineage *kin, double *sums)
{
    int first = v & -GSEL_LANES, end = GSEL_MIN(first + GSEL_LANES, walk->links.nodes);
    size_t word = gsel_word_of(&walk->links, first);
    gsel_adjacency children = children_of(walk);
    vfloat forward = vload(walk->chain->forward_factors + (size_t)u * walk->links.nodes + first);
    vfloat backward = vload(kin->factors + first);
    uint64_t linked = gsel_adjacent(&walk->links, u)[word] | gsel_adjacent(&children, u)[word];
    vint unsure = walk_lanes_in(linked, first) | (forward + backward >= GSEL_HUGE_FACTOR);
    float prior = walk_lane_odds(walk);
    forward = vmasked(~walk_lanes_in(kin->ancestors[word], first), prior * forward);
    backward = vmasked(~walk_lanes_in(kin->descendants[word], first), prior * backward);
    vfloat scale = 1 / (1 + forward + backward), either = (forward + backward) * scale;
    vfloat uniform = vuniform(&walk->lanes);
    unsigned ahead = (1u << (end - first)) - (1u << (v - first));
    unsigned singly = vlanes_of(unsure | (uniform < either)) & ahead;
    for (unsigned due = singly; due; due &= due - 1) {
        int lane = __builtin_ctz(due);
        /* A float is too coarse near 1 for an arrow that is almost certain. */
        double chance = unsure[lane] ? gsel_rng_uniform(&walk->rng) : uniform[lane];
        if (!draw_pair(walk, u, first + lane, kin, chance, sums + first + lane))
            continue;
        take_node(walk, u, kin);
        ahead &= (2u << lane) - 1;
        end = first + lane + 1;
        break;
    }
    walk_add_lanes(sums + first, either, ahead & ~singly);
    walk_add_lanes(sums + first + walk->chain->at.forward, forward * scale, ahead & ~singly);
    return end;
}

GSEL_INLINE void draw_row(gsel_walk *walk, int u)
{
    double *sums = walk_sums(walk, u);
    lineage kin;
    take_node(walk, u, &kin);
    for (int v = u + 1; v < walk->links.nodes;)
        v = draw_lanes(walk, u, v, &kin, sums);
}

GSEL_INLINE void draw_rows(gsel_covariate_chain *chain, size_t words)
{
    gsel_walk walk = walk_begin(chain, true, words);
    for (int child = 0; child < walk.links.nodes; child++)
        copy_factors(&walk, child, 0);
    for (int u = 0; u + 1 < walk.links.nodes; u++)
        draw_row(&walk, u);
    walk_end(&walk);
}

static void count_identified(gsel_covariate_chain *chain)
{
    int nodes = chain->compelled.nodes, *list = chain->scorer.family;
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
