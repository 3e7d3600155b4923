/* profile-lasso: Lazzerini's (2021) selection, first of the circles and then of the edges. */
#include <string.h>

#include "base/numeric.h"
#include "graph/chain_graph.h"
#include "numeric/distributions.h"
#include "profile/likelihood.h"
#include "profile/validation.h"
#include "profile/vertices.h"

enum { MIN_ROWS = 3, MAX_REGRESSORS = 5000, MAX_MOMENTS = 500000000 };

static const gsel_setting settings[] = {
    {"rule", GSEL_CHOICE, "and", .choices = "and, or",
     .help = "whether an edge needs both of its regressions, or one"},
    {"folds", GSEL_INTEGER, "10", 2, 1000, .help = "for cross-validation; at most one per row"},
    {"alpha", GSEL_REAL, "0.05", 0, 1, true, .help = "the level of the bidirected reading's tests"},
    {"variant", GSEL_CHOICE, "text", .choices = "text, scripts, hybrid",
     .help = "the undirected method of the thesis's text, that of its scripts, or the scripts' "
             "circles with the text's edges"},
    {"circle_penalty", GSEL_CHOICE, "1se", .choices = "1se, min",
     .help = "for undirected circles: the largest penalty within one standard error of the least "
             "cross-validated error, or the penalty with that error"},
    {0},
};

typedef struct selector {
    const gsel_job *job;
    gsel_sample sample;
    bool numbered_levels;      /* the factor is one column 0..q-1, and not q - 1 indicators */
    bool splits_at_one_circle; /* an edge may differ by level even if one end is a square */
    int fold_count;
    gsel_folds folds;
    gsel_validation *workspaces; /* by thread */
    uint8_t *circles;
    float *strengths; /* [p][p][q]: the size of b's coefficient in a's regression */
    int first;        /* the vertex that the team's index 0 stands for */
} selector;

/* The regressors of stage one that stand for the factor. */
static int level_columns(const selector *s)
{
    return s->numbered_levels ? 1 : s->sample.q - 1;
}

static void find_circle(void *context, size_t index, int thread)
{
    selector *s = context;
    gsel_validation *work = &s->workspaces[thread];
    int a = s->first + (int)index, p = s->sample.p, size = 0;
    for (int column = 0; column < p + level_columns(s); column++)
        if (column != a)
            work->regressors[size++] = (gsel_regressor){column, GSEL_EVERY_LEVEL};
    gsel_validation_fit(work, &s->folds, a, size);
    for (int j = p - 1; j < size; j++)
        s->circles[a] |= work->lasso.beta[j] != 0;
}

static int add_regressors(gsel_validation *work, int size, int variable, int levels_apart)
{
    if (levels_apart == 0)
        work->regressors[size++] = (gsel_regressor){variable, GSEL_EVERY_LEVEL};
    for (int level = 0; level < levels_apart; level++)
        work->regressors[size++] = (gsel_regressor){variable, level};
    return size;
}

static void set_strength(selector *s, int a, gsel_regressor regressor, double coefficient)
{
    float *strengths = s->strengths + ((size_t)a * s->sample.p + regressor.variable) * s->sample.q;
    for (int level = 0; level < s->sample.q; level++)
        if (regressor.level == level || regressor.level == GSEL_EVERY_LEVEL)
            strengths[level] = (float)fabs(coefficient);
}

static void regress(selector *s, gsel_validation *work, int a, int size)
{
    gsel_validation_fit(work, &s->folds, a, size);
    for (int j = 0; j < size; j++)
        set_strength(s, a, work->regressors[j], work->lasso.beta[j]);
}

static void find_undirected_edges(void *context, size_t index, int thread)
{
    selector *s = context;
    int a = s->first + (int)index, size = 0;
    for (int b = 0; b < s->sample.p; b++) {
        bool split = s->splits_at_one_circle ? s->circles[a] || s->circles[b]
                                             : s->circles[a] && s->circles[b];
        if (b != a)
            size = add_regressors(&s->workspaces[thread], size, b, split ? s->sample.q : 0);
    }
    regress(s, &s->workspaces[thread], a, size);
}

static bool significant(const selector *s, double statistic, int df)
{
    return gsel_chi_square_tail(statistic, df) < gsel_settings_number(s->job->settings, "alpha");
}

static void test_squares(selector *s, int a, int b)
{
    int p = s->sample.p;
    double aa = 0, ab = 0, bb = 0, df = (double)s->sample.n - 2;
    for (int level = 0; level < s->sample.q; level++) {
        const double *cross = gsel_sample_cross(&s->sample, level);
        aa += cross[a * p + a];
        ab += cross[a * p + b];
        bb += cross[b * p + b];
        df -= s->sample.levels[level].rank - 1;
    }
    if (significant(s, df * ab * ab / fmax(aa * bb - ab * ab, 0), 1))
        set_strength(s, a, (gsel_regressor){b, GSEL_EVERY_LEVEL}, ab / sqrt(aa * bb));
}

static void find_bidirected_edges(void *context, size_t index, int thread)
{
    selector *s = context;
    gsel_validation *work = &s->workspaces[thread];
    for (int a = s->first + (int)index, b = 0; b < s->sample.p; b++)
        if (b != a && (s->circles[a] || s->circles[b]))
            regress(s, work, a, add_regressors(work, 0, b, s->sample.q));
        else if (b != a)
            test_squares(s, a, b);
}

/* In rounds, between which a request to stop is heard. */
static gsel_status for_each_vertex(selector *s, gsel_team_body *body, gsel_error *err)
{
    int p = s->sample.p, round = 4 * s->job->team.threads;
    for (s->first = 0; s->first < p; s->first += round) {
        if (gsel_job_poll(s->job, err))
            return err->code;
        gsel_team_for(&s->job->team, GSEL_MIN(round, p - s->first), body, s);
    }
    return GSEL_OK;
}

static gsel_status lasso_circles(selector *s, gsel_arena *arena, gsel_error *err)
{
    size_t n = s->sample.n;
    int p = s->sample.p, width = p + level_columns(s);
    gsel_basis pooled = gsel_basis_new(s->job, 0, n, arena);
    double *columns = GSEL_NEW(arena, double, width *n);
    if (gsel_arena_check(arena, err))
        return err->code;
    memcpy(columns, s->sample.values, p * n * sizeof *columns);
    const size_t *start = s->job->data->group_start;
    for (int level = 1; level < s->sample.q; level++)
        for (size_t row = start[level]; row < start[level + 1]; row++)
            columns[(s->numbered_levels ? p : p + level - 1) * n + row] =
                s->numbered_levels ? level : 1;
    for (int column = 0; column < width; column++)
        gsel_basis_remove(&pooled, s->job->simd, columns + column * n);
    s->folds = gsel_folds_new(s->job, columns, width, s->fold_count, false, arena);
    s->folds.takes_least_error = gsel_settings_is(s->job->settings, "circle_penalty", "min");
    return gsel_arena_check(arena, err) ? err->code : for_each_vertex(s, find_circle, err);
}

static gsel_status test_circles(selector *s, gsel_arena *arena, gsel_error *err)
{
    gsel_level_test *tests = GSEL_NEW(arena, gsel_level_test, s->sample.p);
    if (gsel_arena_check(arena, err) || gsel_vertices_test(&s->sample, NULL, tests, err))
        return err->code;
    for (int a = 0; a < s->sample.p; a++) {
        gsel_level_test t = tests[a];
        s->circles[a] =
            significant(s, t.df_with * (t.without - t.with) / t.with, t.df_without - t.df_with);
    }
    return GSEL_OK;
}

static void join_regressions(const selector *s, double *scores, double *selected)
{
    size_t p = s->sample.p, q = s->sample.q;
    bool both = gsel_settings_is(s->job->settings, "rule", "and");
    for (size_t level = 0; level < q; level++)
        for (size_t a = 0; a < p; a++)
            for (size_t b = a + 1; b < p; b++) {
                double forward = s->strengths[(a * p + b) * q + level];
                double backward = s->strengths[(b * p + a) * q + level];
                *scores = both ? fmin(forward, backward) : fmax(forward, backward);
                *selected++ = *scores++ > 0;
            }
}

static gsel_status report(const selector *s, gsel_estimate *estimate, gsel_arena *arena,
                          gsel_error *err)
{
    double *scores = gsel_estimate_add(estimate, GSEL_EDGE_SCORE);
    double *selected = gsel_estimate_add(estimate, GSEL_EDGE_SELECTED);
    double *circles = s->sample.q > 1 ? gsel_estimate_add(estimate, GSEL_VERTEX_SELECTED) : NULL;
    if (gsel_arena_check(&estimate->arena, err))
        return err->code;
    join_regressions(s, scores, selected);
    for (int a = 0; circles && a < s->sample.p; a++)
        circles[a] = s->circles[a];
    bool solved = true;
    for (int thread = 0; thread < s->job->team.threads; thread++)
        solved &= !s->workspaces[thread].unsolved;
    gsel_estimate_set_scalar(estimate, GSEL_DIAGNOSTICS, "converged", solved);

    gsel_graph graph = gsel_selected_graph(estimate, arena);
    if (gsel_arena_check(arena, err))
        return err->code;
    gsel_chain_graphs graphs = gsel_chain_graphs_of(&graph, gsel_job_reading(s->job), arena);
    if (gsel_arena_check(arena, err))
        return err->code;
    if (!gsel_chain_graphs_admit(&graphs, s->circles, (int[2]){0}))
        gsel_estimate_note(estimate, "No chain graph has these circles: a dotted edge ends at a "
                                     "square, which the variant scripts allows.");
    return GSEL_OK;
}

static gsel_status select_graph(selector *s, gsel_estimate *estimate, gsel_arena *arena,
                                gsel_error *err)
{
    const gsel_job *job = s->job;
    int p = job->data->shape.p, q = job->data->shape.q;
    bool undirected = gsel_job_reading(job) == GSEL_UNDIRECTED;
    s->circles = GSEL_NEW(arena, uint8_t, p);
    s->strengths = GSEL_NEW(arena, float, (size_t)p *p *q);
    s->workspaces = GSEL_NEW(arena, gsel_validation, job->team.threads);
    for (int thread = 0; s->workspaces && thread < job->team.threads; thread++)
        s->workspaces[thread] = gsel_validation_new(undirected ? p * q : q, job->simd, arena);
    gsel_arena scratch = {0};
    gsel_status status = gsel_sample_check_groups(job->data, err);
    if (status == GSEL_OK)
        status = gsel_sample_init(&s->sample, job, arena, err);
    if (status == GSEL_OK && q > 1)
        status = (undirected ? lasso_circles : test_circles)(s, &scratch, err);
    gsel_arena_free(&scratch);
    if (status != GSEL_OK)
        return status;
    s->folds = gsel_folds_new(job, s->sample.residuals, p, s->fold_count, q > 1, arena);
    if (gsel_arena_check(arena, err) ||
        for_each_vertex(s, undirected ? find_undirected_edges : find_bidirected_edges, err))
        return err->code;
    return report(s, estimate, arena, err);
}

static int fold_count(const gsel_shape *shape, const gsel_settings *given)
{
    return (int)fmin(gsel_settings_number(given, "folds"), (double)shape->n);
}

static gsel_status fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    gsel_arena arena = {0};
    selector s = {.job = job,
                  .numbered_levels = !gsel_settings_is(job->settings, "variant", "text"),
                  .splits_at_one_circle = gsel_settings_is(job->settings, "variant", "scripts"),
                  .fold_count = fold_count(&job->data->shape, job->settings)};
    gsel_status status = select_graph(&s, estimate, &arena, err);
    gsel_arena_free(&arena);
    return status == GSEL_OK ? gsel_likelihood_of_selection(job, estimate, err) : status;
}

static double moment_count(const gsel_shape *shape, const gsel_settings *given)
{
    int blocks = shape->q > 1 ? shape->q + 1 : 1; /* each level, and all together */
    return (fold_count(shape, given) + 1.0) * blocks * shape->p * shape->p;
}

static gsel_status check(const gsel_shape *shape, const gsel_settings *given, gsel_error *err)
{
    if (shape->n < MIN_ROWS)
        return gsel_fail(err, GSEL_BAD_INPUT, "cross-validation needs %d rows or more", MIN_ROWS);
    if (gsel_settings_is(given, "graph", "undirected") && shape->p * shape->q > MAX_REGRESSORS)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "variables times groups is %d, and the limit is %d; use profile-bayes",
                         shape->p * shape->q, MAX_REGRESSORS);
    if (moment_count(shape, given) > MAX_MOMENTS)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "the folds would need %.0f GB; set fewer folds, or use profile-bayes",
                         8e-9 * moment_count(shape, given));
    return gsel_sample_check(shape, given, err);
}

/* The memory is that of a fit in which every variable is a circle, and so has a regressor for each
 * level. The circles are not known yet, and a fit that runs out of memory is lost. */
static gsel_cost cost(const gsel_shape *shape, const gsel_settings *given)
{
    double p = shape->p, n = (double)shape->n, columns = p * shape->q;
    bool undirected = gsel_settings_is(given, "graph", "undirected");
    double per_path = undirected ? 1e-7 * columns * fmin(columns, n) : 1e-5 * p;
    return (gsel_cost){
        3e-10 * n * p * (p + 100) + fold_count(shape, given) * p * per_path,
        8 * (moment_count(shape, given) + 3 * n * p + undirected * 2 * columns * columns)};
}

const gsel_method gsel_profile_lasso = {
    .name = "profile-lasso",
    .summary = "a Gaussian profile graph by cross-validated lasso regressions",
    .revision = 1,
    .kind = GSEL_CONTINUOUS,
    .weight_scale = GSEL_PARTIAL_CORRELATION,
    .takes_groups = true,
    .takes_covariates = true,
    .settings = {gsel_reading_settings, settings},
    .check = check,
    .cost = cost,
    .fit = fit,
};
