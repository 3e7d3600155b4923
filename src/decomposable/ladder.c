/* The ladder of replicas: its start, its swaps, its tuning, and its exchange with the chain. */
#include <string.h>

#include "decomposable/moves.h"
#include "graph/graph.h"

/* Every constant here is tuning. */
enum { NODE_ROUNDS_PER_SWEEP = 160, MOST_ROUNDS_PER_SWEEP = 8, FIRST_REVIEW = 64 };

/* Levels are spaced for this share of swaps to fail, unless the last would then be flatter than
 * both the least power and the evidence of the fewest rows. */
static const double SWAP_FAILURES = 0.6, LEAST_POWER = 0.2, FEWEST_ROWS = 100;

/* A pair that flips at this share of its visits is visited in every round. */
static const double BUSY_RATE = 0.05;

/* The logarithm of the greatest ratio between the powers of adjacent levels. */
static double widest_gap(const gsel_covariate_model *model)
{
    return -log(fmin(LEAST_POWER, FEWEST_ROWS / (double)model->columns->n)) / (GSEL_REPLICAS - 1);
}

/* The share of swaps that fail grows about in proportion to the gap. */
static void review_powers(gsel_ladder *ladder, double widest)
{
    double tries = (double)(ladder->rounds - ladder->reviewed) / 2, old_power = 1;
    for (int level = 0; level + 1 < GSEL_REPLICAS; level++) {
        double failures = 1 - (double)ladder->swaps[level] / tries;
        double gap = log(old_power / ladder->powers[level + 1]);
        gap = fmin(gap * SWAP_FAILURES / fmax(failures, SWAP_FAILURES / 2), widest);
        old_power = ladder->powers[level + 1];
        ladder->powers[level + 1] = ladder->powers[level] * exp(-gap);
        ladder->swaps[level] = 0;
    }
}

/* Visits go with the root of a pair's rate of flips, and are spread evenly over the cycle. */
static void review_pair(gsel_covariate_chain *chain, int from, int to)
{
    gsel_ladder *ladder = chain->replicas.ladder;
    gsel_pair_activity *pair =
        &chain->replicas.activity[to * chain->model->columns->responses + from];
    double visits = (double)(ladder->rounds - ladder->reviewed) * GSEL_REPLICAS *
                    pair->visits_per_cycle / GSEL_ROUNDS_PER_CYCLE;
    double share = visits > 0 ? fmin(sqrt((double)pair->flips / visits / BUSY_RATE), 1) : 1;
    *pair = (gsel_pair_activity){(uint32_t)fmax(ceil(share * GSEL_ROUNDS_PER_CYCLE), 1), 0};
    size_t first = gsel_rng_below(&chain->state->rng, GSEL_ROUNDS_PER_CYCLE);
    for (size_t visit = 0; visit < pair->visits_per_cycle; visit++) {
        size_t round = first + visit * GSEL_ROUNDS_PER_CYCLE / pair->visits_per_cycle;
        gsel_bitset_add(&ladder->due[round % GSEL_ROUNDS_PER_CYCLE][to], from);
    }
}

static void review_pairs(gsel_covariate_chain *chain)
{
    const gsel_reduced_data *columns = chain->model->columns;
    memset(chain->replicas.ladder->due, 0, sizeof chain->replicas.ladder->due);
    for (int to = 0; to < columns->responses; to++)
        for (int from = 0; from < (chain->model->directed ? columns->responses : to); from++)
            if (from != to && !gsel_response_is_constant(columns, from) &&
                !gsel_response_is_constant(columns, to))
                review_pair(chain, from, to);
}

/* The chain's graph, and its score under the chain's residuals and under the replicas'. */
typedef struct scored_graph {
    gsel_replica graph;
    double present_score, fixed_score;
} scored_graph;

static scored_graph take_graph(gsel_covariate_chain *chain)
{
    const gsel_adjacency *parents = gsel_covariate_chain_parents(chain);
    scored_graph taken = {.present_score = gsel_scorer_total(&chain->scorer, parents),
                          .fixed_score = gsel_set_scores_total(&chain->replicas.scores, parents)};
    memcpy(taken.graph.links, gsel_covariate_chain_links(chain)->sets,
           parents->nodes * sizeof(uint64_t));
    taken.graph.counts = chain->state->counts;
    taken.graph.log_weight = taken.fixed_score;
    if (!chain->model->directed)
        taken.graph.log_weight +=
            gsel_graph_prior_log(&chain->model->graph_prior, taken.graph.counts);
    return taken;
}

static void give_graph(gsel_covariate_chain *chain, const gsel_replica *graph)
{
    gsel_adjacency *links = gsel_covariate_chain_links(chain);
    memcpy(links->sets, graph->links, links->nodes * sizeof(uint64_t));
    chain->state->counts = graph->counts;
}

static void start(gsel_covariate_chain *chain)
{
    const gsel_covariate_model *model = chain->model;
    gsel_ladder *ladder = chain->replicas.ladder;
    gsel_set_scores_start(&chain->replicas.scores, &chain->scorer);
    for (int others = 0; others < (int)gsel_pairs(model->columns->varying_responses); others++)
        chain->replicas.log_odds[others] =
            log(gsel_graph_prior_odds(&model->graph_prior, (gsel_edge_counts){others, 0}, true));
    gsel_replica graph = take_graph(chain).graph;
    for (int level = 0; level < GSEL_REPLICAS; level++) {
        ladder->replicas[level] = graph;
        ladder->replica_at[level] = level;
        ladder->powers[level] = exp(-level * widest_gap(model));
    }
    review_pairs(chain);
    ladder->started = true;
}

/* (22). Even and odd levels take turns, so that a replica keeps its direction along the ladder. */
static void swap_levels(gsel_ladder *ladder, gsel_rng *rng)
{
    for (int level = (int)(ladder->rounds % 2); level + 1 < GSEL_REPLICAS; level += 2) {
        int lower = ladder->replica_at[level], upper = ladder->replica_at[level + 1];
        double gain = (ladder->powers[level] - ladder->powers[level + 1]) *
                      (ladder->replicas[upper].log_weight - ladder->replicas[lower].log_weight);
        if (gain > log(gsel_rng_uniform(rng))) {
            ladder->replica_at[level] = upper;
            ladder->replica_at[level + 1] = lower;
            ladder->swaps[level]++;
        }
    }
}

/* (23) */
static void exchange_with_chain(gsel_covariate_chain *chain)
{
    gsel_ladder *ladder = chain->replicas.ladder;
    gsel_replica *first = &ladder->replicas[ladder->replica_at[0]];
    scored_graph old = take_graph(chain);
    give_graph(chain, first);
    scored_graph new = take_graph(chain);
    double gain = (new.present_score - old.present_score) - (new.fixed_score - old.fixed_score);
    if (gain > log(gsel_rng_uniform(&chain->state->rng)))
        *first = old.graph;
    else
        give_graph(chain, &old.graph);
}

void gsel_update_replicas(gsel_covariate_chain *chain)
{
    const gsel_reduced_data *columns = chain->model->columns;
    gsel_ladder *ladder = chain->replicas.ladder;
    if (!ladder->started)
        start(chain);
    int rounds = GSEL_MIN(NODE_ROUNDS_PER_SWEEP / columns->responses, MOST_ROUNDS_PER_SWEEP);
    for (; rounds > 0; rounds--) {
        GSEL_DISPATCH(columns->simd, gsel_move_replicas)(chain);
        swap_levels(ladder, &chain->state->rng);
        if (++ladder->rounds < GSEL_MAX(2 * ladder->reviewed, FIRST_REVIEW))
            continue;
        review_powers(ladder, widest_gap(chain->model));
        review_pairs(chain);
        ladder->reviewed = ladder->rounds;
    }
    exchange_with_chain(chain);
}
