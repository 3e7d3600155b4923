#include "decomposable/chain.h"

#include <string.h>

#include "graph/graph.h"

enum {
    HEAT_LEVELS = 16,
    COOLEST_ROWS = 20,
    UPDATES_PER_SWAP = 4,
    LONG_PERIOD = 8,
    UPDATES_PER_RARE_FLIP = 50,
    FIRST_REVIEW = 256,
    MOST_SCALE_ROUNDS = 4,
    REMEMBERED_PER_NODE = 256,
    LEAST_REMEMBERED = 1 << 14,
    ROW_CELLS_PER_NODE = 2048,
    MOST_WAYS = 32,
};

gsel_sum_offsets gsel_covariate_offsets(const gsel_covariate_model *model)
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
    const gsel_columns *columns = model->columns;
    size_t responses = columns->responses, most = model->max_predictors;
    gsel_own_effects own;
    own.coefficients = GSEL_PLACE(layout, double, (responses * columns->predictors));
    own.residuals = GSEL_PLACE(layout, double, (responses * columns->rows));
    own.products = GSEL_PLACE(layout, double, (responses * responses));
    own.prior_scales = GSEL_PLACE(layout, double, responses);
    own.slab_variances = GSEL_PLACE(layout, double, responses);
    own.reach = GSEL_PLACE(layout, int, columns->predictors);
    own.sizes = GSEL_PLACE(layout, int, responses);
    own.pulls = GSEL_PLACE(layout, double, ((size_t)GSEL_RESPONSE_BLOCK * columns->rows));
    own.target = GSEL_PLACE(layout, double, columns->rows);
    own.spread = GSEL_PLACE(layout, double, (most * most));
    return own;
}

static void place_bayes_factors(gsel_covariate_chain *chain, gsel_layout *layout)
{
    const gsel_covariate_model *model = chain->model;
    size_t nodes = model->columns->responses;
    chain->remembered_shift =
        __builtin_clzll(GSEL_MAX(nodes * REMEMBERED_PER_NODE, LEAST_REMEMBERED));
    chain->remembered =
        GSEL_PLACE(layout, gsel_remembered_edge, (UINT64_MAX >> chain->remembered_shift) + 1);
    chain->ways = model->own_predictors ? 1 : MOST_WAYS;
    while (chain->ways > 1 && chain->ways * nodes > ROW_CELLS_PER_NODE)
        chain->ways /= 2;
    chain->factor_rows = GSEL_PLACE(layout, float, (nodes * chain->ways * nodes + GSEL_MAX_LANES));
    chain->row_keys = GSEL_PLACE(layout, uint64_t, (nodes * chain->ways));
}

gsel_covariate_chain gsel_covariate_chain_place(const gsel_covariate_model *model,
                                                gsel_layout *layout)
{
    const gsel_columns *columns = model->columns;
    int nodes = columns->responses;
    size_t cells = (size_t)nodes * nodes, clique = model->score.max_clique;
    gsel_covariate_chain chain = {.model = model, .at = gsel_covariate_offsets(model)};
    chain.state = GSEL_PLACE(layout, gsel_chain_state, 1);
    chain.scorer = (gsel_scorer){.score = &model->score};
    chain.scorer.family = GSEL_PLACE(layout, int, nodes);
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
    chain.shortcuts = gsel_shortcuts_place(nodes, layout);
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

/* A random forest, in which parents precede their children. */
static void plant_forest(gsel_covariate_chain *chain)
{
    int nodes = chain->dag.parents.nodes;
    for (int child = 1; child < nodes; child++) {
        int parent = (int)gsel_rng_below(&chain->state->rng, nodes);
        if (parent >= child || !isfinite(gsel_scorer_edge(&chain->scorer, 0, parent, child)))
            continue;
        chain->state->counts.joining++;
        gsel_adjacency_toggle(gsel_covariate_chain_links(chain), child, parent);
        if (!chain->model->directed)
            gsel_adjacency_toggle(&chain->chordal.neighbours, parent, child);
    }
}

void gsel_covariate_chain_start(gsel_covariate_chain *chain, gsel_stream stream, bool dispersed)
{
    const gsel_covariate_model *model = chain->model;
    *chain->state = (gsel_chain_state){
        .rng = gsel_rng_start(gsel_stream_named(stream, "moves")),
        .weight_rng = gsel_rng_start(gsel_stream_named(stream, "weights")),
        .predictor_period = 1,
        .best_score = -INFINITY,
    };
    int most = GSEL_MIN(model->max_predictors, model->columns->predictors) / 2;
    int members = dispersed ? (int)gsel_rng_below(&chain->state->rng, most + 1) : 0;
    if (model->own_predictors)
        gsel_start_own_predictors(chain, members);
    else
        gsel_start_shared_predictors(chain, members);
    chain->scorer.heat = 1;
    if (dispersed)
        plant_forest(chain);
}

/* Over the first half of burn-in the evidence for edges grows from that of a few rows to that of
 * all. Predictors and strong edges then settle before weak edges can lock them out. */
static double heat_at(size_t n, int64_t age, int64_t burn_in)
{
    int64_t level = burn_in > 0 ? age * 2 * HEAT_LEVELS / burn_in : HEAT_LEVELS;
    if (level >= HEAT_LEVELS || n <= COOLEST_ROWS)
        return 1;
    return pow(COOLEST_ROWS / (double)n, 1 - (double)level / HEAT_LEVELS);
}

static void remember_if_best(gsel_covariate_chain *chain)
{
    const gsel_covariate_model *model = chain->model;
    const gsel_regression_state *set = chain->regression.state;
    const gsel_adjacency *parents = &chain->dag.parents;
    double score = gsel_scorer_total(&chain->scorer, parents) +
                   gsel_graph_prior_log(&model->graph_prior, chain->state->counts) +
                   gsel_set_prior_log(&model->predictor_prior, set->size);
    if (model->score.wishart)
        score -=
            model->columns->varying_responses * (set->log_det - set->size * log(set->ridge)) / 2;
    if (score <= chain->state->best_score)
        return;
    chain->state->best_score = score;
    memcpy(chain->best_parents.sets, parents->sets,
           parents->nodes * parents->words * sizeof(uint64_t));
    memcpy(chain->best_predictors, chain->regression.is_member,
           model->columns->predictors * sizeof(bool));
}

const gsel_adjacency *gsel_covariate_chain_parents(gsel_covariate_chain *chain)
{
    if (!chain->model->directed)
        gsel_chordal_direct(&chain->chordal, &chain->dag.parents);
    return &chain->dag.parents;
}

/* A set that hardly moves is updated less often. That is decided over the second half of burn-in,
 * and again each time the run doubles. */
static void pace_shared_predictors(gsel_chain_state *state, int64_t age, int64_t burn_in)
{
    int64_t kept = age - burn_in;
    bool due = kept == 0 || (kept >= FIRST_REVIEW && (kept & (kept - 1)) == 0);
    if (due)
        state->predictor_period =
            state->predictor_flips * UPDATES_PER_RARE_FLIP < state->predictor_updates ? LONG_PERIOD
                                                                                      : 1;
    if (due || age == burn_in / 2)
        state->predictor_flips = state->predictor_updates = 0;
}

static void visit_shared_predictors(gsel_covariate_chain *chain, int64_t age, int64_t burn_in)
{
    gsel_chain_state *state = chain->state;
    pace_shared_predictors(state, age, burn_in);
    if (age % state->predictor_period == 0) {
        state->predictor_updates++;
        gsel_covariate_chain_parents(chain);
        gsel_update_shared_predictors(chain, age / state->predictor_period % UPDATES_PER_SWAP == 0);
        remember_if_best(chain);
    }
    for (int j = 0; j < chain->model->columns->predictors; j++)
        chain->sums[chain->at.predictors + j] += chain->last_probabilities[j];
}

void gsel_remember_edge(gsel_covariate_chain *chain, int u, int v, uint64_t key,
                        gsel_remembered_edge *edge)
{
    const gsel_adjacency *links = gsel_covariate_chain_links(chain);
    int *family = chain->scorer.family, given = 0;
    for (int i = 0, count = gsel_adjacency_list(links, v, family); i < count; i++)
        if (chain->model->directed ? family[i] != u : gsel_adjacency_has(links, u, family[i]))
            family[given++] = family[i];
    double log_factor = gsel_scorer_edge(&chain->scorer, given, u, v);
    *edge = (gsel_remembered_edge){key, log_factor, exp(-log_factor)};
}

static void take_shortcuts(gsel_covariate_chain *chain)
{
    gsel_chain_state *state = chain->state;
    state->context = gsel_splitmix64(gsel_splitmix64(state->residuals_key) +
                                     (uint64_t)(chain->scorer.heat * 0x1p60));
    GSEL_DISPATCH(chain->model->columns->simd, gsel_take_shortcuts)(chain);
}

/* With own predictors, a node's prior scale and its degree hold each other back. They take extra
 * turns, as far as those are cheap beside the predictors'. */
static int scale_rounds(const gsel_covariate_model *model)
{
    int affordable = model->columns->predictors / (3 * model->columns->responses);
    return model->own_predictors ? GSEL_MIN(affordable, MOST_SCALE_ROUNDS) : 0;
}

static void update_graph(gsel_covariate_chain *chain, int64_t age)
{
    gsel_simd simd = chain->model->columns->simd;
    gsel_shortcuts_learn(&chain->shortcuts, gsel_covariate_chain_links(chain), age,
                         &chain->state->rng);
    take_shortcuts(chain);
    for (int round = scale_rounds(chain->model); round > 0; round--) {
        gsel_update_prior_scales(chain);
        take_shortcuts(chain);
    }
    if (chain->model->directed)
        GSEL_DISPATCH(simd, gsel_update_dag)(chain);
    else
        GSEL_DISPATCH(simd, gsel_update_chordal)(chain);
    GSEL_DISPATCH(simd, gsel_scout_shortcuts)(chain, age);
}

void gsel_covariate_chain_sweep(gsel_covariate_chain *chain, int64_t age, int64_t burn_in)
{
    const gsel_covariate_model *model = chain->model;
    if (age == burn_in)
        memset(chain->sums, 0, chain->at.end * sizeof *chain->sums);
    chain->scorer.heat = heat_at(model->columns->n, age, burn_in);
    if (!model->own_predictors)
        chain->scorer.predictors = chain->regression.state->size;

    if (model->own_predictors)
        gsel_update_own_predictors(chain);
    else
        visit_shared_predictors(chain, age, burn_in);
    update_graph(chain, age);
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
