/* A new likelihood, to copy from: each continuous variable is regressed on the others, with no
 * intercept and errors of variance 1. The node-conditional sampler does the rest, under any prior.
 * Put the file in src/methods/, and add GSEL_METHOD(gsel_linear) to src/methods/list.h. */
#include "prior/table.h"
#include "select/nodewise.h"

/* One thread's view of the regressions. */
typedef struct view {
    const gsel_selection *selection;
    const double *cross; /* [q][p][p] */
    gsel_block block;
    /* In each group and lane, the likelihood of the focused weight. */
    gsel_quadratic focused[GSEL_MAX_GROUPS][GSEL_MAX_LANES];
    gsel_term terms[GSEL_MAX_LANES];
    float *weights; /* [block's terms][q] */
} view;

static void focus(void *context, const gsel_lane_terms *lanes, int first, int end,
                  const gsel_lanes *current)
{
    (void)current;
    view *self = context;
    size_t p = self->selection->p, q = self->selection->q;
    for (int lane = 0; lane < lanes->count; lane++) {
        gsel_term term = self->terms[lane] = lanes->terms[lane];
        int node = self->block.step->block * self->selection->nodes_per_block + term.response;
        for (int x = first; x < end; x++) {
            const double *cross = self->cross + (x * p + term.source) * p;
            double score = cross[node];
            for (size_t j = 0; j < p; j++)
                if (j != term.source)
                    score -= cross[j] * self->weights[(term.response * p + j) * q + x];
            self->focused[x][lane] = (gsel_quadratic){score, cross[term.source]};
        }
    }
}

static void slopes(void *context, int group, unsigned lanes, const float *weights, gsel_slopes *out)
{
    GSEL_FOR_LANES (lane, lanes) {
        gsel_quadratic own = ((view *)context)->focused[group][lane];
        out->gradient[lane] = (float)(own.score - own.information * weights[lane]);
        out->curvature[lane] = (float)own.information;
    }
}

static void assign(void *context, int group, unsigned lanes, const float *weights)
{
    view *self = context;
    size_t p = self->selection->p, q = self->selection->q;
    GSEL_FOR_LANES (lane, lanes) {
        gsel_term term = self->terms[lane];
        self->weights[(term.response * p + term.source) * q + group] = weights[lane];
    }
}

static gsel_regressions open_block(void *context, const gsel_block *block)
{
    view *self = (view *)context + block->step->thread;
    self->block = *block;
    for (size_t i = 0; i < block->count * self->selection->q; i++)
        self->weights[i] = block->states.weights[i];
    return (gsel_regressions){self, focus, slopes, .assign = assign};
}

static void *create(const gsel_selection *selection, gsel_sampler *sampler, gsel_arena *arena)
{
    const gsel_data *data = sampler->job->data;
    size_t p = selection->p, q = selection->q, n = data->shape.n;
    double *cross = GSEL_NEW(arena, double, q *p *p);
    for (size_t x = 0; cross && x < q; x++)
        for (size_t cell = 0; cell < p * p; cell++)
            for (size_t row = data->group_start[x]; row < data->group_start[x + 1]; row++)
                cross[x * p * p + cell] +=
                    data->values[cell / p * n + row] * data->values[cell % p * n + row];
    view *views = GSEL_NEW(arena, view, sampler->job->team.threads);
    for (int thread = 0; views && thread < sampler->job->team.threads; thread++)
        views[thread] =
            (view){selection, cross, .weights = GSEL_NEW(arena, float, selection->block_terms *q)};
    return views;
}

static const gsel_likelihood likelihood = {.create = create, .open = open_block};

static gsel_status fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    gsel_nodewise_model model = {&likelihood, gsel_prior_named("learned", job->simd),
                                 .prior_plan.slab_variance = 0.05};
    return gsel_nodewise_fit(job, model, estimate, err);
}

const gsel_method gsel_linear = {
    .name = "linear",
    .summary = "node-conditional linear regressions with errors of variance 1",
    .kind = GSEL_CONTINUOUS,
    .takes_groups = true,
    .spans_ranks = true,
    .settings = {gsel_chain_settings},
    .likelihood = &likelihood,
    .cost = gsel_nodewise_cost,
    .fit = fit,
};
