#include "lasso/nodewise.h"

#include "base/numeric.h"
#include "lasso/logistic.h"

/* A task is one regression: a node, and a set of `together` groups. Tasks run in batches, so that
 * only one batch's coefficients are held and the caller is polled in between. */
typedef struct regressions {
    int p, together;
    gsel_tuning tuning;
    bool needs_both;
    gsel_packed_rows *groups;
    const gsel_linear_moments *moments;
    gsel_logistic_lasso *logistic; /* by thread, for binary data */
    gsel_linear_lasso *linear;     /* by thread, for continuous data */
    gsel_node_slopes *fits;        /* by place in the batch */
    size_t batch, first;
} regressions;

static void run_task(void *context, size_t index, int thread)
{
    regressions *work = context;
    size_t task = work->first + index;
    int node = (int)(task % work->p);
    if (work->linear)
        gsel_linear_lasso_fit(&work->linear[thread], node, work->tuning, &work->fits[index]);
    else
        gsel_logistic_lasso_fit(&work->logistic[thread],
                                work->groups + task / work->p * work->together, node, work->tuning,
                                &work->fits[index]);
}

/* Both logistic slopes estimate the log odds ratio. The two linear slopes of a pair multiply to its
 * squared partial correlation. */
static double join_slopes(const regressions *work, double a, double b)
{
    if (!work->linear)
        return (a + b) / 2;
    double weight = a * b > 0 ? copysign(sqrt(a * b), a) : (a + b) / 2;
    return fmin(fmax(weight, -1), 1);
}

/* Nodes arrive in order, so a pair's lower node leaves its values for the higher one to combine. */
static void join_node(const regressions *work, int group, int node, const double *slopes,
                      const double *scores, gsel_estimate *estimate)
{
    for (int other = 0; other < work->p; other++) {
        if (other == node)
            continue;
        size_t pair = group * gsel_pairs(work->p) + gsel_pair_index(work->p, node, other);
        double *weight = estimate->fields[GSEL_EDGE_ESTIMATE] + pair;
        double *score = estimate->fields[GSEL_EDGE_SCORE] + pair;
        if (other > node) {
            *weight = slopes[other];
            *score = scores[other];
            continue;
        }
        bool selected = (*weight != 0) + (slopes[other] != 0) > work->needs_both;
        estimate->fields[GSEL_EDGE_SELECTED][pair] = selected;
        *weight = selected ? join_slopes(work, *weight, slopes[other]) : 0;
        *score =
            work->needs_both ? GSEL_MIN(*score, scores[other]) : GSEL_MAX(*score, scores[other]);
    }
}

static void prepare_logistic(regressions *work, const gsel_job *job, double sharing,
                             gsel_arena *arena)
{
    const gsel_shape *shape = &job->data->shape;
    work->groups = GSEL_NEW(arena, gsel_packed_rows, shape->q);
    work->logistic = GSEL_NEW(arena, gsel_logistic_lasso, job->team.threads);
    size_t rows[GSEL_MAX_GROUPS] = {0};
    for (int x = 0; x < shape->q && !arena->failed; x++) {
        work->groups[x] = gsel_pack_rows(job->data, x, arena);
        rows[x % work->together] = GSEL_MAX(rows[x % work->together], work->groups[x].rows);
    }
    for (int thread = 0; thread < job->team.threads && !arena->failed; thread++) {
        gsel_logistic_lasso *solver = &work->logistic[thread];
        gsel_logistic_lasso_init(solver, shape->p, work->together, rows, sharing, job->simd);
        arena->failed |= solver->arena.failed;
    }
}

static void prepare_linear(regressions *work, const gsel_job *job, double sharing,
                           gsel_arena *arena)
{
    work->linear = GSEL_NEW(arena, gsel_linear_lasso, job->team.threads);
    for (int thread = 0; thread < job->team.threads && !arena->failed; thread++)
        work->linear[thread] =
            gsel_linear_lasso_new(job->data, *work->moments, sharing, job->simd, arena);
}

static gsel_status prepare(regressions *work, const gsel_job *job, double sharing,
                           gsel_arena *arena, gsel_error *err)
{
    const gsel_shape *shape = &job->data->shape;
    double cells = (double)shape->n * shape->p * work->together / shape->q;
    work->batch = job->team.threads * (size_t)GSEL_MAX(1, GSEL_MIN(32, 4e6 / cells));
    work->fits = GSEL_NEW(arena, gsel_node_slopes, work->batch);
    double *values = GSEL_NEW(arena, double, 2 * work->batch * work->together * shape->p);
    for (size_t i = 0; i < work->batch && !arena->failed; i++) {
        work->fits[i].slopes = values + 2 * i * work->together * shape->p;
        work->fits[i].scores = work->fits[i].slopes + work->together * shape->p;
    }
    if (work->moments)
        prepare_linear(work, job, sharing, arena);
    else
        prepare_logistic(work, job, sharing, arena);
    return gsel_arena_check(arena, err);
}

static gsel_status run_batches(regressions *work, const gsel_job *job, gsel_estimate *estimate,
                               gsel_error *err)
{
    size_t tasks = (size_t)work->p * job->data->shape.q / work->together;
    bool converged = true;
    for (work->first = 0; work->first < tasks; work->first += work->batch) {
        if (gsel_job_poll(job, err) != GSEL_OK)
            return err->code;
        size_t count = GSEL_MIN(work->batch, tasks - work->first);
        gsel_team_for(&job->team, count, run_task, work);
        for (size_t i = 0, task = work->first; i < count; i++, task++) {
            const gsel_node_slopes *fit = &work->fits[i];
            converged &= fit->converged;
            for (int x = 0; x < work->together; x++)
                join_node(work, (int)(task / work->p) * work->together + x, (int)(task % work->p),
                          fit->slopes + x * work->p, fit->scores + x * work->p, estimate);
        }
        if (job->monitor.progress)
            job->monitor.progress(job->monitor.context, (double)(work->first + count) / tasks);
    }
    gsel_estimate_set_scalar(estimate, GSEL_DIAGNOSTICS, "converged", converged);
    return GSEL_OK;
}

gsel_status gsel_nodewise_lasso_fit(const gsel_job *job, const gsel_linear_moments *moments,
                                    gsel_estimate *estimate, gsel_error *err)
{
    int q = job->data->shape.q;
    bool stacked = gsel_settings_find(job->settings, "sharing");
    double sharing = stacked ? gsel_settings_number_or(job->settings, "sharing", 1 / sqrt(q)) : 1;
    gsel_arena arena = {0};
    regressions work = {.p = job->data->shape.p,
                        .together = stacked ? q : 1,
                        .tuning = gsel_tuning_read(job->settings),
                        .needs_both = gsel_settings_is(job->settings, "rule", "and"),
                        .moments = moments};
    gsel_estimate_add(estimate, GSEL_EDGE_SELECTED);
    gsel_estimate_add(estimate, GSEL_EDGE_SCORE);
    gsel_estimate_add(estimate, GSEL_EDGE_ESTIMATE);
    gsel_status status = gsel_arena_check(&estimate->arena, err);
    if (status == GSEL_OK)
        status = prepare(&work, job, sharing, &arena, err);
    if (status == GSEL_OK)
        status = run_batches(&work, job, estimate, err);
    for (int thread = 0; work.logistic && thread < job->team.threads; thread++) {
        if (status == GSEL_OK)
            status = gsel_arena_check(&work.logistic[thread].arena, err);
        gsel_arena_free(&work.logistic[thread].arena);
    }
    gsel_arena_free(&arena);
    return status;
}

gsel_cost gsel_nodewise_lasso_cost(const gsel_shape *shape, const gsel_settings *settings)
{
    double rows = (double)shape->n + 100.0 * shape->q, p = shape->p;
    double length = gsel_settings_is(settings, "path", "full") ? 10 : 1;
    if (shape->kind == GSEL_CONTINUOUS)
        return (gsel_cost){.seconds = p * p * (4e-10 * rows + 3e-7 * length * shape->q),
                           .bytes = 8 * p * (6 * (double)shape->n + 4 * p * shape->q)};
    return (gsel_cost){.seconds = 3e-9 * length * rows * p * (p + 100),
                       .bytes = (double)shape->n * (p / 8 + 20) + 12 * p * p * shape->q};
}
