/* Rows from a thinned Gibbs chain, for components too tangled to sum exactly. */
#include "base/numeric.h"
#include "graph/components.h"
#include "simulate/ising_model.h"

enum { BURN_IN_ROWS = 40, NOISE_BITS = 12, NOISE_STEPS = 1 << NOISE_BITS };

typedef struct chain {
    const gsel_ising_model *model;
    int count, *vertices, *leaders;
    uint8_t *state;
    double *intercepts, *complement_gain;
    double *logits; /* of 0, 1 / NOISE_STEPS, .., 1 */
    gsel_rng rng;
} chain;

static double logit(double chance)
{
    return gsel_portable_log(chance / (1 - chance));
}

static double field_at(const chain *run, int vertex)
{
    const gsel_ising_model *model = run->model;
    double field = 0;
    for (size_t at = model->first[vertex]; at < model->first[vertex + 1]; at++)
        field += model->weights[at] * run->state[model->neighbours[at]];
    return field;
}

/* A variable is 1 if its log odds exceed logit(u). The table nearly always settles that. */
static void sweep(chain *run)
{
    gsel_rng rng = run->rng;
    for (int i = 0; i < run->count; i++) {
        int vertex = run->vertices[i];
        double log_odds = run->intercepts[vertex] + field_at(run, vertex);
        double u = gsel_rng_uniform(&rng);
        const double *bounds = run->logits + (int)(u * NOISE_STEPS);
        bool above = log_odds > bounds[1];
        run->state[vertex] = above == (log_odds > bounds[0]) ? above : log_odds > logit(u);
    }
    run->rng = rng;
}

/* Strong weights can give a component two modes, each near the other's complement, which single
 * flips would not cross. This is a Gibbs draw between each component and its complement. */
static void complement(chain *run)
{
    const gsel_ising_model *model = run->model;
    for (int i = 0; i < run->count; i++) {
        int vertex = run->vertices[i];
        double slope = model->main_effects[vertex];
        for (size_t at = model->first[vertex]; at < model->first[vertex + 1]; at++)
            slope += (0.5 - model->baseline) * model->weights[at];
        run->complement_gain[gsel_components_find(run->leaders, vertex)] +=
            run->state[vertex] ? -slope : slope;
    }
    for (int i = 0; i < run->count; i++)
        if (run->leaders[run->vertices[i]] == run->vertices[i])
            run->complement_gain[run->vertices[i]] -= logit(gsel_rng_uniform(&run->rng));
    for (int i = 0; i < run->count; i++)
        run->state[run->vertices[i]] ^=
            run->complement_gain[gsel_components_find(run->leaders, run->vertices[i])] > 0;
    for (int i = 0; i < run->count; i++)
        run->complement_gain[run->vertices[i]] = 0;
}

static void advance(chain *run, int sweeps)
{
    complement(run);
    for (int i = 0; i < sweeps; i++)
        sweep(run);
}

static void start(chain *run, const bool *flagged)
{
    const gsel_ising_model *model = run->model;
    gsel_components_reset(run->leaders, model->p);
    for (int vertex = 0; vertex < model->p; vertex++) {
        if (!flagged[vertex])
            continue;
        run->vertices[run->count++] = vertex;
        run->state[vertex] = gsel_rng_below(&run->rng, 2);
        run->intercepts[vertex] = gsel_ising_intercept(model, vertex);
        for (size_t at = model->first[vertex]; at < model->first[vertex + 1]; at++)
            gsel_components_join(run->leaders, vertex, model->neighbours[at]);
    }
    for (int step = 0; step <= NOISE_STEPS; step++)
        run->logits[step] = logit((double)step / NOISE_STEPS);
}

void gsel_ising_draw_gibbs(const gsel_ising_model *model, const bool *flagged, int thinning,
                           gsel_ising_rows rows, gsel_arena *arena)
{
    chain run = {.model = model,
                 .vertices = GSEL_NEW(arena, int, model->p),
                 .leaders = GSEL_NEW(arena, int, model->p),
                 .state = GSEL_NEW(arena, uint8_t, model->p),
                 .intercepts = GSEL_NEW(arena, double, model->p),
                 .complement_gain = GSEL_NEW(arena, double, model->p),
                 .logits = GSEL_NEW(arena, double, NOISE_STEPS + 1),
                 .rng = gsel_rng_start(gsel_stream_named(rows.stream, "gibbs"))};
    if (arena->failed)
        return;
    start(&run, flagged);
    for (int row = 0; row < BURN_IN_ROWS; row++)
        advance(&run, thinning);
    for (size_t row = 0; row < rows.count; row++) {
        advance(&run, thinning);
        for (int i = 0; i < run.count; i++)
            rows.values[run.vertices[i] * rows.stride + row] = run.state[run.vertices[i]];
    }
}
