/* Looks for path moves. A search forces a change on the graph, lets the edges around it respond,
 * and offers the path if it ends at a graph about as good. It then puts all back, so it is free to
 * search in any way. A DAG needs no search, since a reversal draws its own response. */
#include "decomposable/graph_state.h"

/* Tuning. In log probability: what a response must gain, and what the whole path may lose. */
static const double LEAST_RESPONSE = 1, GREATEST_LOSS = 4;

/* Searches per node and sweep: most at first, and fewer as the chain ages. */
static const double MOST_SEARCHES = 0.1, FEWEST_SEARCHES = 0.01, SWEEPS_TO_HALVE = 200;

typedef struct search {
    gsel_graph_state graph;
    double log_odds[2]; /* the prior's, for an edge that joins and for one that closes */
    gsel_path path;
    double gain; /* of the path so far */
} search;

static gsel_flip flip_of(int from, int to)
{
    return from < to ? (gsel_flip){from, to} : (gsel_flip){to, from};
}

/* Minus infinity if the flip is not allowed, or gains no more than `least`. */
static double gain_of(const search *self, gsel_flip flip, double least)
{
    const gsel_graph_state *graph = &self->graph;
    int u = flip.from, v = flip.to;
    bool present = graph_has(graph, u, v);
    if (u == v || (present && !graph_can_remove(graph, u, v)))
        return -INFINITY;
    for (int i = 0; i < self->path.length; i++)
        if (self->path.flips[i].from == u && self->path.flips[i].to == v)
            return -INFINITY;
    double gain =
        graph_edge_factor(graph, u, v)->log_factor + self->log_odds[graph_closes(graph, u, v)];
    gain = present ? -gain : gain;
    return gain > least && (present || graph_can_add(graph, u, v)) ? gain : -INFINITY;
}

static bool extend(search *self, gsel_flip flip)
{
    gsel_path *path = &self->path;
    double gain = gain_of(self, flip, -INFINITY);
    if (path->length == GSEL_LONGEST_PATH || !isfinite(gain))
        return false;
    path->present |= graph_has(&self->graph, flip.from, flip.to) << path->length;
    path->flips[path->length++] = flip;
    self->gain += gain;
    graph_toggle(&self->graph, flip.from, flip.to);
    return true;
}

/* A random neighbour; or the node itself if it has none. */
static int step_from(search *self, int node)
{
    gsel_covariate_chain *chain = self->graph.chain;
    int *list = chain->scorer.node_list,
        count = gsel_adjacency_list(&self->graph.links, node, list);
    return count ? list[gsel_rng_below(&self->graph.rng, count)] : node;
}

/* Removes an edge or closes a triangle. */
static bool force_change(search *self)
{
    gsel_graph_state *graph = &self->graph;
    int v = (int)gsel_rng_below(&graph->rng, graph->links.nodes), u = step_from(self, v);
    bool removes = gsel_rng_below(&graph->rng, 2);
    return extend(self, flip_of(removes ? u : step_from(self, u), v));
}

/* Lists the ends of the forced change, then the rest of the clique that it made if `in_clique`, or
 * else the nodes linked to them. */
static int list_region(const search *self, bool in_clique, int *region)
{
    const gsel_graph_state *graph = &self->graph;
    int u = region[0] = self->path.flips[0].from, v = region[1] = self->path.flips[0].to, count = 2;
    const uint64_t *of_u = gsel_adjacent(&graph->links, u), *of_v = gsel_adjacent(&graph->links, v);
    for (size_t word = 0; word < graph->links.words; word++) {
        uint64_t bits = in_clique ? of_u[word] & of_v[word] : of_u[word] | of_v[word];
        count = gsel_append_members(bits, word, region, count);
    }
    return count;
}

/* Makes the best flip within a new clique, or else between the ends and the nodes around them. */
static bool respond(search *self)
{
    bool in_clique = !(self->path.present & 1);
    int region[GSEL_MAX_VARIABLES + 2], count = list_region(self, in_clique, region);
    double best_gain = LEAST_RESPONSE;
    gsel_flip best = {0, 0};
    for (int i = 0; i < (in_clique ? count : 2); i++)
        for (int k = GSEL_MAX(i + 1, 2); k < count; k++) {
            gsel_flip flip = flip_of(region[k], region[i]);
            double gain = gain_of(self, flip, best_gain);
            if (gain > best_gain) {
                best_gain = gain;
                best = flip;
            }
        }
    return extend(self, best);
}

static void search_once(search *self)
{
    self->path = (gsel_path){0};
    self->gain = 0;
    if (force_change(self))
        while (self->gain < 0 && respond(self))
            if (self->gain > -GREATEST_LOSS)
                gsel_path_moves_offer(&self->graph.chain->paths, &self->path);
    for (int i = 0; i < self->path.length; i++)
        graph_toggle(&self->graph, self->path.flips[i].from, self->path.flips[i].to);
}

static void offer_reversals(search *self)
{
    int v = (int)gsel_rng_below(&self->graph.rng, self->graph.links.nodes);
    int *parents = self->graph.chain->scorer.node_list;
    int count = gsel_adjacency_list(&self->graph.links, v, parents);
    while (count-- > 0)
        gsel_path_moves_offer(&self->graph.chain->paths,
                              &(gsel_path){2, 1, {{parents[count], v}, {v, parents[count]}}});
}

void GSEL_KERNEL(gsel_search_paths)(gsel_covariate_chain *chain, int64_t age)
{
    search self = {.graph = graph_begin(chain, chain->model->directed, chain->dag.parents.words)};
    gsel_edge_counts others = {GSEL_MAX(self.graph.counts.joining - 1, 0),
                               self.graph.counts.closing};
    for (int closes = 0; closes < 2; closes++)
        self.log_odds[closes] =
            log(gsel_graph_prior_odds(&chain->model->graph_prior, others, closes));
    double share = fmax(MOST_SEARCHES / (1 + (double)age / SWEEPS_TO_HALVE), FEWEST_SEARCHES);
    int searches = (int)(share * self.graph.links.nodes + gsel_rng_uniform(&self.graph.rng));
    while (searches-- > 0)
        if (self.graph.directed)
            offer_reversals(&self);
        else
            search_once(&self);
    graph_end(&self.graph);
}
