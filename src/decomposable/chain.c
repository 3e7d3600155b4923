#include "decomposable/chain.h"

#include "graph/graph.h"

/* Tuning: the sizes of the caches, which change no result. */
enum {
    CACHED_PER_NODE = 256,
    LEAST_CACHED = 1 << 14,
    ROW_CELLS_PER_NODE = 2048,
    MOST_WAYS = 32,
};

static gsel_sum_offsets sum_offsets(const gsel_covariate_model *model)
{
    size_t pairs = gsel_pairs(model->columns->responses), predictors = model->columns->predictors;
    size_t directions = model->directed ? pairs : 0;
    gsel_sum_offsets at = {.forward = pairs, .identified = pairs + directions};
    at.predictors = at.identified + directions;
    at.effects = at.predictors + predictors;
    at.end = at.effects + (model->own_predictors ? predictors * model->columns->responses : 0);
    return at;
}

static gsel_own_effects place_own_effects(const gsel_covariate_model *model, gsel_layout *layout)
{
    const gsel_reduced_data *columns = model->columns;
    size_t responses = columns->responses, most = model->max_predictors;
    gsel_own_effects own;
    own.coefficients = GSEL_PLACE(layout, double, (responses * columns->predictors));
    own.residuals = GSEL_PLACE(layout, double, (responses * columns->rows));
    own.products = GSEL_PLACE(layout, double, (responses * responses));
    own.prior_scales = GSEL_PLACE(layout, double, responses);
    own.slab_variances = GSEL_PLACE(layout, double, responses);
    own.effect_counts = GSEL_PLACE(layout, int, columns->predictors);
    own.sizes = GSEL_PLACE(layout, int, responses);
    own.gradients = GSEL_PLACE(layout, double, ((size_t)GSEL_RESPONSE_BLOCK * columns->rows));
    own.target = GSEL_PLACE(layout, double, columns->rows);
    own.covariance = GSEL_PLACE(layout, double, (most * most));
    return own;
}

static void place_bayes_factors(gsel_covariate_chain *chain, gsel_layout *layout)
{
    const gsel_covariate_model *model = chain->model;
    size_t nodes = model->columns->responses;
    chain->cache_shift = __builtin_clzll(GSEL_MAX(nodes * CACHED_PER_NODE, LEAST_CACHED));
    chain->edge_cache =
        GSEL_PLACE(layout, gsel_cached_edge, (UINT64_MAX >> chain->cache_shift) + 1);
    chain->ways = model->own_predictors ? 1 : MOST_WAYS;
    while (chain->ways > 1 && chain->ways * nodes > ROW_CELLS_PER_NODE)
        chain->ways /= 2;
    chain->factor_rows = GSEL_PLACE(layout, float, (nodes * chain->ways * nodes + GSEL_MAX_LANES));
    chain->row_keys = GSEL_PLACE(layout, uint64_t, (nodes * chain->ways));
}

static gsel_replicas place_replicas(const gsel_score *score, gsel_layout *layout)
{
    size_t nodes = score->columns->responses;
    gsel_replicas replicas = {.ladder = GSEL_PLACE(layout, gsel_ladder, 1)};
    replicas.scores = gsel_set_scores_place(score, layout);
    replicas.activity = GSEL_PLACE(layout, gsel_pair_activity, (nodes * nodes));
    replicas.log_odds = GSEL_PLACE(layout, double, gsel_pairs((int)nodes));
    return replicas;
}

gsel_covariate_chain gsel_covariate_chain_place(const gsel_covariate_model *model,
                                                gsel_layout *layout)
{
    const gsel_reduced_data *columns = model->columns;
    int nodes = columns->responses;
    size_t cells = (size_t)nodes * nodes, clique = model->score.max_clique;
    gsel_covariate_chain chain = {.model = model, .at = sum_offsets(model)};
    chain.state = GSEL_PLACE(layout, gsel_chain_state, 1);
    chain.scorer = (gsel_scorer){.score = &model->score};
    chain.scorer.node_list = GSEL_PLACE(layout, int, nodes);
    chain.scorer.factor = GSEL_PLACE(layout, double, (clique * clique));
    chain.scorer.solved = GSEL_PLACE(layout, double, clique);
    chain.regression = gsel_regression_place(columns, model->own_predictors ? 1 : nodes,
                                             model->max_predictors, layout);
    if (model->own_predictors) {
        chain.own = place_own_effects(model, layout);
        chain.scorer.products = chain.own.products;
        chain.scorer.stride = nodes;
    } else if (layout->base) {
        chain.scorer.products = chain.regression.rows + columns->predictors;
        chain.scorer.stride = chain.regression.width;
    }
    chain.chordal = gsel_chordal_place(nodes, layout);
    chain.dag = gsel_dag_place(nodes, layout);
    chain.compelled = gsel_adjacency_place(nodes, layout);
    place_bayes_factors(&chain, layout);
    chain.paths = gsel_path_moves_place(nodes, layout);
    if (model->tempering != GSEL_NEVER_TEMPERED)
        chain.replicas = place_replicas(&model->score, layout);
    chain.last_probabilities = GSEL_PLACE(layout, double, columns->predictors);
    chain.precision = GSEL_PLACE(layout, double, cells);
    /* Vectors that add to the sums overhang both ends. */
    gsel_layout_place(layout, GSEL_MAX_LANES, sizeof(double));
    chain.sums = GSEL_PLACE(layout, double, (chain.at.end + GSEL_MAX_LANES));
    chain.best_parents = gsel_adjacency_place(nodes, layout);
    chain.best_predictors = GSEL_PLACE(layout, bool, columns->predictors);
    chain.forward_factors =
        GSEL_PLACE(layout, float, (model->directed ? cells + GSEL_MAX_LANES : 0));
    chain.weights = GSEL_PLACE(layout, double, columns->width);
    chain.whitened = GSEL_PLACE(layout, double, (2 * clique * GSEL_WINDOW));
    return chain;
}

const gsel_adjacency *gsel_covariate_chain_parents(gsel_covariate_chain *chain)
{
    if (!chain->model->directed)
        gsel_chordal_direct(&chain->chordal, &chain->dag.parents);
    return &chain->dag.parents;
}

void gsel_cache_edge(gsel_covariate_chain *chain, int u, int v, uint64_t key,
                     gsel_cached_edge *edge)
{
    const gsel_adjacency *links = gsel_covariate_chain_links(chain);
    int *node_list = chain->scorer.node_list, given = 0;
    for (int i = 0, count = gsel_adjacency_list(links, v, node_list); i < count; i++)
        if (chain->model->directed ? node_list[i] != u : gsel_adjacency_has(links, u, node_list[i]))
            node_list[given++] = node_list[i];
    double log_factor = gsel_scorer_edge(&chain->scorer, given, u, v);
    *edge = (gsel_cached_edge){key, log_factor, exp(-log_factor)};
}

int gsel_choose_by_log_weight(gsel_rng *rng, double *weights, int count)
{
    double largest = -INFINITY;
    for (int i = 0; i < count; i++)
        largest = GSEL_MAX(largest, weights[i]);
    /* Weights below the rounding error of the largest are not worth an exponential. */
    for (int i = 0; i < count; i++)
        weights[i] = weights[i] > largest - 40 ? exp(weights[i] - largest) : 0;
    return largest > -INFINITY ? gsel_rng_choice(rng, weights, count) : -1;
}
