#include "decomposable/sweep.h"

#include <string.h>

#include "decomposable/moves.h"
#include "mcmc/schedule.h"
#include "mcmc/tempering.h"

/* Tuning. */
enum { UPDATES_PER_SWAP = 4, LONGEST_PERIOD = 8, FIRST_REVIEW = 256, MOST_SCALE_ROUNDS = 4 };
static const gsel_schedule_tuning SET_SCHEDULE = {.eagerness = 4};

/* A random forest, in which parents precede their children. */
static void start_with_forest(gsel_covariate_chain *chain)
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
    chain->scorer.tempering = 1;
    if (dispersed)
        start_with_forest(chain);
}

static void keep_if_best(gsel_covariate_chain *chain)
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

/* The set is one update site, whose variance shows in how often it changes. Its period is decided
 * over the second half of burn-in, and again each time the run doubles. */
static void plan_shared_predictors(gsel_chain_state *state, const gsel_step *step)
{
    int64_t kept = step->sweep;
    bool due = kept == 0 || (kept >= FIRST_REVIEW && (kept & (kept - 1)) == 0);
    if (!due || state->predictor_updates == 0)
        return;
    /* An indicator that is drawn afresh changes at twice its variance. */
    gsel_site_history history = {.variance = (float)state->predictor_flips /
                                             (float)(2 * state->predictor_updates)};
    gsel_site_schedule schedule = gsel_site_plan(&history, step, LONGEST_PERIOD, SET_SCHEDULE);
    state->predictor_period = (int)GSEL_MIN(GSEL_PERIOD_MASK(schedule) + 1, LONGEST_PERIOD);
    state->predictor_flips = state->predictor_updates = 0;
}

static void visit_shared_predictors(gsel_covariate_chain *chain, const gsel_step *step)
{
    gsel_chain_state *state = chain->state;
    chain->scorer.predictors = chain->regression.state->size;
    plan_shared_predictors(state, step);
    if (step->age % state->predictor_period == 0) {
        state->predictor_updates++;
        gsel_covariate_chain_parents(chain);
        gsel_update_shared_predictors(chain,
                                      step->age / state->predictor_period % UPDATES_PER_SWAP == 0);
        keep_if_best(chain);
    }
    if (step->phase < GSEL_MIDDLE)
        state->predictor_flips = state->predictor_updates = 0;
    for (int j = 0; j < chain->model->columns->predictors; j++)
        chain->sums[chain->at.predictors + j] += chain->last_probabilities[j];
}

static void try_path_moves(gsel_covariate_chain *chain)
{
    gsel_chain_state *state = chain->state;
    state->context = gsel_splitmix64(gsel_splitmix64(state->residuals_key) +
                                     (uint64_t)(chain->scorer.tempering * 0x1p60));
    GSEL_DISPATCH(chain->model->columns->simd, gsel_try_path_moves)(chain);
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
    gsel_path_moves_learn(&chain->paths, gsel_covariate_chain_links(chain), age,
                          &chain->state->rng);
    try_path_moves(chain);
    for (int round = scale_rounds(chain->model); round > 0; round--) {
        gsel_update_prior_scales(chain);
        try_path_moves(chain);
    }
    if (chain->model->directed)
        GSEL_DISPATCH(simd, gsel_update_dag)(chain);
    else
        GSEL_DISPATCH(simd, gsel_update_chordal)(chain);
    GSEL_DISPATCH(simd, gsel_search_paths)(chain, age);
}

void gsel_covariate_chain_sweep(gsel_covariate_chain *chain, const gsel_step *step)
{
    const gsel_covariate_model *model = chain->model;
    if (step->sweep == 0)
        memset(chain->sums, 0, chain->at.end * sizeof *chain->sums);
    chain->scorer.tempering = gsel_tempering_power(step, (double)model->columns->n);
    if (model->own_predictors)
        gsel_update_own_predictors(chain);
    else
        visit_shared_predictors(chain, step);
    if ((model->tempering == GSEL_TEMPERED_IF_SLOW && step->escalated) ||
        (model->tempering == GSEL_ALWAYS_TEMPERED && step->phase >= GSEL_MIDDLE))
        gsel_update_replicas(chain);
    update_graph(chain, step->age);
}
