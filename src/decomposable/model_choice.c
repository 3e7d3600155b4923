#include "decomposable/model_choice.h"

#include "decomposable/sweep.h"

/* These are part of the model, or of its choice: see "The target" in docs/maths/obfbf.md. */
enum {
    CAP_MARGIN = 9,   /* how far the cap should stand above the number of predictors that act */
    SPARE_PAIRS = 4,  /* keeps an edge's odds well below 1 among very few responses */
    OWN_PRIOR_DF = 3, /* with own predictors: the least for which the prior covariance has a mean */
    PILOT_BURN_IN = 24,
    PILOT_SWEEPS = 16,
    SECOND_PILOT_SWEEPS = 256,
};
static const double FOREST_DISCOUNT = 0.5, LIKELY_EFFECT = 0.9, CERTAIN_EFFECT = 0.9999;

enum { LEAST_ROWS = 8, MOST_EFFECTS = 20000000 }; /* limits on the input */

const gsel_setting gsel_covariate_settings[] = {
    {"predictors", GSEL_CHOICE, "auto", .choices = "auto, shared, own",
     .help = "one set for all responses, or a set for each; auto shares unless that leaves effects "
             "out, and always if training, max_predictors or a Wishart setting is changed"},
    {"max_predictors", GSEL_INTEGER, NULL, 0, GSEL_MAX_COVARIATES,
     .help = "cap on the predictors in a set; kept above the number that a pilot chain finds"},
    {"max_clique", GSEL_INTEGER, NULL, 1, GSEL_MAX_VARIABLES,
     .help = "cap on a clique, or on a node and its parents; a quarter of the rows"},
    {"edge_a", GSEL_REAL, "1", 0, 1e12, true, .help = "first shape of the edge rate's beta prior"},
    {"edge_b", GSEL_REAL, NULL, 0, 1e12, true,
     .help = "its second shape; for a DAG the number of pairs, and otherwise a prior that never "
             "favours a further edge takes its place"},
    {"predictor_a", GSEL_REAL, "1", 0, 1e12, true,
     .help = "first shape of the predictor rate's beta prior"},
    {"predictor_b", GSEL_REAL, NULL, 0, 1e12, true,
     .help = "its second shape; 1, or the number of candidates if responses have their own"},
    {"tempering", GSEL_CHOICE, "auto", .choices = "off, auto, on",
     .help = "parallel tempering of the graph, for up to 64 responses; auto turns it on if the "
             "chains prove slow, or offers them whole DAGs where it can"},
    {0},
};

static bool has_value(const gsel_settings *settings, const char *name)
{
    return gsel_settings_find(settings, name)->text;
}

static bool is_wishart(const gsel_settings *settings)
{
    return gsel_settings_find(settings, "prior_df");
}

bool gsel_covariate_is_directed(const gsel_settings *settings)
{
    return !is_wishart(settings) && gsel_settings_is(settings, "graph", "dag");
}

static int clique_cap(const gsel_shape *shape, const gsel_settings *settings)
{
    int n = (int)shape->n, beside = (int)gsel_settings_number_or(settings, "max_predictors", 0);
    int usual = GSEL_MAX(GSEL_MIN(n / 4, n - 1 - beside), 2);
    int asked = (int)gsel_settings_number_or(settings, "max_clique", usual);
    return GSEL_MIN(asked, shape->p);
}

/* The highest that the cap on predictors may go. */
static int cap_limit(const gsel_shape *shape, const gsel_settings *settings)
{
    int n = (int)shape->n, left = n - 1 - GSEL_MAX(clique_cap(shape, settings), 2);
    return (int)gsel_settings_number_or(settings, "max_predictors",
                                        GSEL_MAX(GSEL_MIN(n / 2, left), 0));
}

static int first_cap(const gsel_shape *shape, const gsel_settings *settings)
{
    int limit = cap_limit(shape, settings), n = (int)shape->n;
    int usual = GSEL_MIN(shape->covariates + CAP_MARGIN, GSEL_MIN(n / 4, (int)(2 * sqrt(n))));
    return has_value(settings, "max_predictors") ? limit : GSEL_MIN(usual, limit);
}

gsel_status gsel_covariate_check(const gsel_shape *shape, const gsel_settings *settings,
                                 gsel_error *err)
{
    if (shape->n < LEAST_ROWS)
        return gsel_fail(err, GSEL_BAD_INPUT, "needs at least %d rows, and these data have %zu",
                         LEAST_ROWS, shape->n);
    int cap = cap_limit(shape, settings), clique = GSEL_MAX(clique_cap(shape, settings), 2);
    if (cap + clique >= (int)shape->n)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "max_predictors (%d) plus max_clique (%d) must be below the number of "
                         "rows (%zu)",
                         cap, clique, shape->n);
    if (gsel_settings_is(settings, "tempering", "on") && shape->p > GSEL_MOST_SET_NODES)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "tempering takes at most %d responses, and these data have %d",
                         GSEL_MOST_SET_NODES, shape->p);
    if ((size_t)shape->p * shape->covariates > MOST_EFFECTS)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "takes at most %d pairs of a response and a covariate, not %d by %d",
                         MOST_EFFECTS, shape->p, shape->covariates);
    return GSEL_OK;
}

/* Borrows every pointer. */
typedef struct chooser {
    const gsel_job *job;
    const gsel_reduced_data *columns;
    gsel_arena *arena;
} chooser;

/* A flat prior on the edge rate weighs the complete graph as much as all graphs of any other size
 * together, and past half of the pairs it rewards each further edge. With few responses that
 * outweighs the likelihood. Gamma odds, whose rate exceeds the number of pairs, make every further
 * edge cost something.
 *
 * False edges between unrelated nodes also raise the rate and so invite more. Halving their odds
 * ends that. In a decomposable graph only edges that join components need it, since the others have
 * few places to go. A DAG's edge may go anywhere, so all are halved, by an edge_b that also keeps
 * the odds below 1; and once more, to share the odds between the two directions. */
static gsel_graph_prior graph_prior(const chooser *from, bool directed)
{
    const gsel_settings *settings = from->job->settings;
    double pairs = (double)gsel_pairs(GSEL_MAX(from->columns->varying_responses, 2));
    bool given = has_value(settings, "edge_b");
    return (gsel_graph_prior){.edges = {gsel_settings_number(settings, "edge_a"),
                                        gsel_settings_number_or(settings, "edge_b", pairs), pairs},
                              .odds_rate = directed || given ? 0 : pairs + SPARE_PAIRS,
                              .discount = directed || !given ? FOREST_DISCOUNT : 1};
}

static gsel_covariate_model common_model(const chooser *from, double usual_predictor_b)
{
    const gsel_settings *settings = from->job->settings;
    const gsel_reduced_data *columns = from->columns;
    bool directed = gsel_covariate_is_directed(settings);
    return (gsel_covariate_model){
        .columns = columns,
        .directed = directed,
        .graph_prior = graph_prior(from, directed),
        .predictor_prior = {gsel_settings_number(settings, "predictor_a"),
                            gsel_settings_number_or(settings, "predictor_b", usual_predictor_b),
                            GSEL_MAX(columns->varying_predictors, 1)},
    };
}

/* Wishart scales of 1 suit standardised responses that are largely noise. Where `found` predictors
 * leave a far smaller `variance`, they would make edges free and shrink the effects, whose remains
 * would show as edges; so scales that were not given follow it. */
static gsel_covariate_model shared_model(const chooser *from, int cap, int found, double variance)
{
    const gsel_settings *settings = from->job->settings;
    int clique = clique_cap(&from->job->data->shape, settings);
    gsel_covariate_model model = common_model(from, 1);
    model.max_predictors = cap;
    if (is_wishart(settings)) {
        model.prior_df = gsel_settings_number(settings, "prior_df");
        model.prior_scale =
            gsel_settings_number_or(settings, "prior_scale", fmin(1, model.prior_df * variance));
        double asked = gsel_settings_number(settings, "coefficient_scale");
        model.ridge = isnan(asked) ? fmin(1, (found + 1) * variance) : 1 / asked;
        model.score = gsel_score_wishart(from->columns, model.prior_df, model.prior_scale, cap,
                                         clique, from->arena);
    } else {
        gsel_training training = (gsel_training)gsel_settings_number(settings, "training");
        model.score = gsel_score_fractional(from->columns, training, cap, clique, from->arena);
    }
    return model;
}

static gsel_covariate_model own_model(const chooser *from)
{
    const gsel_shape *shape = &from->job->data->shape;
    gsel_covariate_model model = common_model(from, shape->covariates);
    model.own_predictors = true;
    model.max_predictors = GSEL_MIN(cap_limit(shape, from->job->settings), shape->covariates);
    model.prior_df = OWN_PRIOR_DF;
    model.score = gsel_score_wishart(from->columns, OWN_PRIOR_DF, 1, 0,
                                     clique_cap(shape, from->job->settings), from->arena);
    return model;
}

/* Fills the probabilities, under a short chain, of the predictors or else of their own effects.
 * Its stream is always the same, so that the seed has no say in the model. */
static gsel_status run_pilot(const chooser *from, const gsel_covariate_model *model, int sweeps,
                             double *probabilities, gsel_error *err)
{
    const gsel_job *job = from->job;
    gsel_arena arena = {0};
    gsel_layout layout = {0};
    gsel_covariate_chain_place(model, &layout);
    layout = (gsel_layout){.base = GSEL_NEW(&arena, char, layout.size)};
    from->arena->failed |= arena.failed;
    gsel_status status = gsel_team_agree(&job->team, gsel_arena_check(from->arena, err), err);
    if (status != GSEL_OK)
        goto out;

    gsel_covariate_chain chain = gsel_covariate_chain_place(model, &layout);
    gsel_covariate_chain_start(&chain, gsel_stream_named((gsel_stream){0}, "pilot"), false);
    for (int age = 0; age < PILOT_BURN_IN + sweeps && status == GSEL_OK; age++) {
        gsel_step step = gsel_step_at(age, PILOT_BURN_IN);
        gsel_covariate_chain_sweep(&chain, &step);
        status = gsel_team_agree(&job->team, gsel_job_poll(job, err), err);
    }
    size_t first = model->own_predictors ? chain.at.effects : chain.at.predictors;
    for (size_t i = first; i < chain.at.end; i++)
        probabilities[i - first] = chain.sums[i] / sweeps;
out:
    gsel_arena_free(&arena);
    return status;
}

/* The geometric mean of the residual variances, after least squares on the likely predictors. */
static double residual_variance(const chooser *from, int cap, const double *probabilities)
{
    const gsel_reduced_data *columns = from->columns;
    gsel_arena arena = {0};
    int rank = 0;
    const double *residual =
        gsel_reduced_residuals(columns, probabilities, false, cap, &rank, &arena);
    from->arena->failed |= arena.failed;
    double log_sum = 0, df = (double)columns->n - 1 - rank;
    for (int v = 0; residual && v < columns->responses; v++, residual += columns->rows)
        if (!gsel_response_is_constant(columns, v))
            log_sum +=
                log(fmax(gsel_reduced_dot(columns, residual, residual), columns->negligible));
    gsel_arena_free(&arena);
    return exp(log_sum / GSEL_MAX(columns->varying_responses, 1)) / df;
}

/* Raises the cap until it leaves room above the predictors that act. `cap_binds` says that the rows
 * allow no such cap. */
static gsel_status settle_cap(const chooser *from, gsel_covariate_model *model, double *shared,
                              bool *cap_binds, gsel_error *err)
{
    const gsel_shape *shape = &from->job->data->shape;
    int limit = cap_limit(shape, from->job->settings),
        room = GSEL_MIN(CAP_MARGIN, (int)shape->n / 8);
    for (;;) {
        if (run_pilot(from, model, PILOT_SWEEPS, shared, err))
            return err->code;
        double size = 0;
        for (int j = 0; j < shape->covariates; j++)
            size += shared[j];
        int found = (int)lround(size), cap = model->max_predictors;
        bool all_in = found == from->columns->varying_predictors;
        *cap_binds = found + room > cap && !all_in;
        bool settled = found + room <= cap || cap == limit;
        /* A set that fills its cap may be far larger. */
        int wanted = found + (found + 1 >= cap && !all_in ? GSEL_MAX(room, found / 4) : room);
        double variance = model->score.wishart ? residual_variance(from, cap, shared) : 1;
        *model = shared_model(from, settled ? cap : GSEL_MIN(wanted, limit), found, variance);
        /* Under a wide prior, predictors pay only all together, so no chain would gather them. */
        if (model->score.wishart && model->ridge < 1)
            model->first_set = shared;
        if (settled)
            return GSEL_OK;
    }
}

/* A shared set pays for a predictor on every response, so it leaves out one that drives only a few,
 * and those responses then look linked. Chance gives many a likely effect among so many, but seldom
 * two of one predictor, or a certain one. */
static bool misses_effects(const gsel_reduced_data *columns, const double *shared,
                           const double *effects)
{
    for (int j = 0; j < columns->predictors; j++) {
        int likely = 0;
        for (int v = 0; v < columns->responses; v++, effects++)
            likely += (*effects > LIKELY_EFFECT) + (*effects > CERTAIN_EFFECT);
        if (likely >= 2 && shared[j] < 0.5)
            return true;
    }
    return false;
}

/* Own predictors have one score, so a request to change the score keeps the set shared. */
static bool may_leave_shared(const gsel_settings *settings)
{
    if (!gsel_settings_is(settings, "predictors", "auto"))
        return false;
    if (!is_wishart(settings))
        return gsel_settings_is(settings, "training", "residual");
    return gsel_settings_number(settings, "prior_df") == OWN_PRIOR_DF &&
           !has_value(settings, "prior_scale") && !has_value(settings, "coefficient_scale");
}

gsel_status gsel_covariate_choose_model(const gsel_job *job, const gsel_reduced_data *columns,
                                        gsel_covariate_model *model, gsel_arena *arena,
                                        gsel_error *err)
{
    chooser from = {job, columns, arena};
    bool has_predictors = columns->varying_predictors > 0, cap_binds = false;
    if (gsel_settings_is(job->settings, "predictors", "own") && has_predictors) {
        *model = own_model(&from);
        return gsel_arena_check(arena, err);
    }
    *model = shared_model(&from, first_cap(&job->data->shape, job->settings), 0, 1);
    if (!has_predictors || has_value(job->settings, "max_predictors"))
        return gsel_arena_check(arena, err);

    double *shared = GSEL_NEW(arena, double, columns->predictors);
    gsel_status status = settle_cap(&from, model, shared, &cap_binds, err);
    if (status != GSEL_OK || !may_leave_shared(job->settings))
        return status;
    gsel_covariate_model own = own_model(&from);
    double *effects = GSEL_NEW(arena, double, ((size_t)columns->predictors * columns->responses));
    if (!cap_binds)
        status = run_pilot(&from, &own, PILOT_SWEEPS, effects, err);
    /* A chance effect can outlast a short pilot, and own predictors are dear. */
    if (status == GSEL_OK && !cap_binds && misses_effects(columns, shared, effects))
        status = run_pilot(&from, &own, SECOND_PILOT_SWEEPS, effects, err);
    if (status == GSEL_OK && (cap_binds || misses_effects(columns, shared, effects)))
        *model = own;
    return status == GSEL_OK ? gsel_arena_check(arena, err) : status;
}
