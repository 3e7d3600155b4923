#include "posterior/posterior.h"

#include "posterior/centrality.h"
#include "posterior/checks.h"
#include "posterior/dense.h"
#include "posterior/predictability.h"

typedef struct work {
    const gsel_method *method;
    gsel_estimate *estimate;
    gsel_scored_rows scored;
    gsel_interval (*own)[GSEL_MEASURES]; /* [q][p] */
    bool failed[GSEL_MAX_GROUPS];
} work;

static void describe_group(void *context, size_t group, int thread)
{
    (void)thread;
    work *self = context;
    gsel_arena arena = {0};
    gsel_group_rows rows = gsel_group_rows_new(&self->scored, (int)group, &arena);
    gsel_interval(*own)[GSEL_MEASURES] = self->own + group * rows.p;
    if (!arena.failed)
        gsel_predictability(&rows, own, &arena);
    if (!arena.failed && self->estimate->likelihoods)
        gsel_dense_centrality(&rows, self->method->weight_scale, own, &arena);
    if (!arena.failed && !self->estimate->is_marginal)
        gsel_checks_run(&rows, self->estimate, &arena);
    self->failed[group] = arena.failed;
    gsel_arena_free(&arena);
}

static void describe_groups(const gsel_job *job, work *self, gsel_arena *arena)
{
    self->scored = gsel_scored_rows_new(job, self->estimate, arena);
    if (!self->estimate->is_marginal)
        gsel_checks_add(self->estimate);
    if (!arena->failed && !self->estimate->arena.failed)
        gsel_team_for(&job->team, job->data->shape.q, describe_group, self);
    for (int x = 0; x < job->data->shape.q; x++)
        arena->failed |= self->failed[x];
}

/* Evenly spaced among those that there are. */
static void save_draws(size_t wanted, gsel_estimate *estimate)
{
    const gsel_graph_draws *draws = &estimate->draws;
    size_t count = GSEL_MIN(wanted, draws->count);
    if (wanted > 0 && count == 0)
        gsel_estimate_note(estimate, "This method makes no posterior draws, so none are saved.");
    if (count == 0)
        return;
    gsel_estimate_set_scalar(estimate, GSEL_DIAGNOSTICS, "draws_available", (double)draws->count);
    for (size_t i = 0; i < count; i++) {
        const size_t *start = draws->starts + i * draws->count / count;
        estimate->drawn_weights += start[1] - start[0];
    }
    gsel_estimate_set_scalar(estimate, GSEL_DIAGNOSTICS, "draws_saved", (double)count);
    double *numbers = gsel_estimate_add(estimate, GSEL_DRAW_NUMBER);
    double *groups = gsel_estimate_add(estimate, GSEL_DRAW_GROUP);
    double *pairs = gsel_estimate_add(estimate, GSEL_DRAW_PAIR);
    double *weights = gsel_estimate_add(estimate, GSEL_DRAW_WEIGHT);
    for (size_t i = 0; i < count && !estimate->arena.failed; i++) {
        const size_t *start = draws->starts + i * draws->count / count;
        for (size_t place = start[0]; place < start[1]; place++) {
            *numbers++ = (double)i;
            *groups++ = draws->weights[place].group;
            *pairs++ = draws->weights[place].pair;
            *weights++ = draws->weights[place].weight;
        }
    }
}

gsel_status gsel_posterior_report(const gsel_method *method, const gsel_job *job,
                                  gsel_estimate *estimate, gsel_error *err)
{
    const gsel_shape *shape = &job->data->shape;
    if (!estimate->fields[GSEL_EDGE_ESTIMATE] || !estimate->fields[GSEL_EDGE_SELECTED])
        return GSEL_OK;
    gsel_arena arena = {0};
    size_t variables = (size_t)shape->q * shape->p;
    work self = {method, estimate, .own = gsel_arena_alloc(&arena, variables, sizeof *self.own)};
    for (size_t i = 0; i < variables && !arena.failed; i++)
        for (gsel_measure measure = 0; measure < GSEL_MEASURES; measure++)
            self.own[i][measure] = GSEL_NO_INTERVAL;
    if (estimate->draws.count > 0)
        describe_groups(job, &self, &arena);
    save_draws(job->draws_saved, estimate);
    gsel_status status = gsel_arena_check(&arena, err);
    if (status == GSEL_OK)
        status = gsel_centrality_report(job->data, *self.own, estimate, err);
    gsel_arena_free(&arena);
    return status;
}
