/* Moves of the one set of predictors that acts on all responses, with every parameter integrated
 * out: the Gibbs draw (11) for each predictor, and a swap of one member for any other predictor. */
#include <string.h>

#include "decomposable/flip_gains.h"
#include "decomposable/moves.h"

enum { FLIPS_PER_REBUILD = 64 };

/* Starting from the data again stops rounding errors from building up. */
static void rebuild(gsel_covariate_chain *chain)
{
    const gsel_reduced_data *columns = chain->model->columns;
    gsel_regression *regression = &chain->regression;
    memcpy(regression->rows, columns->response_products,
           (size_t)columns->responses * columns->width * sizeof(double));
    for (int v = 0; v < columns->responses; v++)
        gsel_regression_row(regression, v)[columns->predictors + v] += chain->model->prior_scale;
    gsel_regression_start(regression, regression->state->size, chain->model->ridge);
}

static void flip(gsel_covariate_chain *chain, int predictor)
{
    gsel_regression_flip(&chain->regression, predictor);
    chain->state->residuals_key ^= gsel_splitmix64(predictor);
    chain->scorer.predictors = chain->regression.state->size;
}

/* Fills the chain's weights for one window, and returns where the window ends. */
static int weigh_from(gsel_covariate_chain *chain, int first)
{
    const gsel_reduced_data *columns = chain->model->columns;
    int count = GSEL_MIN(GSEL_WINDOW, columns->predictors - first);
    GSEL_DISPATCH(columns->simd, gsel_flip_gains)(chain, first, count, chain->weights + first);
    return first + count;
}

static void draw_each(gsel_covariate_chain *chain)
{
    const gsel_covariate_model *model = chain->model;
    for (int j = 0, weighed = 0; j < model->columns->predictors; j++) {
        if (j == weighed)
            weighed = weigh_from(chain, j);
        bool member = chain->regression.is_member[j];
        double prior =
            gsel_set_prior_odds(&model->predictor_prior, chain->scorer.predictors - member);
        double probability = prior / (prior + exp(member ? chain->weights[j] : -chain->weights[j]));
        chain->last_probabilities[j] = probability;
        if ((gsel_rng_uniform(&chain->state->rng) < probability) != member) {
            flip(chain, j);
            chain->state->predictor_flips++;
            weighed = j + 1;
        }
    }
}

/* Drops a random member and draws its successor, which may be itself, from all the rest. */
static void swap_member(gsel_covariate_chain *chain)
{
    gsel_regression *regression = &chain->regression;
    int predictors = chain->model->columns->predictors;
    int old = regression->members[gsel_rng_below(&chain->state->rng, regression->state->size)];
    flip(chain, old);
    for (int first = 0; first < predictors;)
        first = weigh_from(chain, first);
    for (int i = 0; i < regression->state->size; i++)
        chain->weights[regression->members[i]] = -INFINITY;
    int new = gsel_choose_by_log_weight(&chain->state->rng, chain->weights, predictors);
    flip(chain, new < 0 ? old : new);
    chain->state->predictor_flips += new != old;
}

void gsel_update_shared_predictors(gsel_covariate_chain *chain, bool swap)
{
    const gsel_regression_state *set = chain->regression.state;

    if (set->flips > FLIPS_PER_REBUILD + 4 * set->size)
        rebuild(chain);
    draw_each(chain);
    if (swap && set->size > 0)
        swap_member(chain);
}

static void try_to_add(gsel_covariate_chain *chain, int predictor)
{
    weigh_from(chain, predictor);
    if (!chain->regression.is_member[predictor] && isfinite(chain->weights[predictor]))
        flip(chain, predictor);
}

void gsel_start_shared_predictors(gsel_covariate_chain *chain, int random_members)
{
    const gsel_covariate_model *model = chain->model;
    rebuild(chain);
    chain->scorer.predictors = 0;
    for (int j = 0; model->first_set && j < model->columns->predictors; j++)
        if (model->first_set[j] > 0.5)
            try_to_add(chain, j);
    for (int i = 0; i < random_members; i++)
        try_to_add(chain, (int)gsel_rng_below(&chain->state->rng, model->columns->predictors));
}
