/* An Ising model with a fit's weights, and the main effects that give the fit's margins. */
#include "base/numeric.h"
#include "graph/components.h"
#include "simulate/fitted_kinds.h"
#include "simulate/intercepts.h"
#include "simulate/ising_model.h"

/* So many trial rows leave a margin with a standard error of 0.003 at most. */
enum { TRIAL_ROWS = 30000, TRIAL_THINNING = 3, THINNING = 25 };

/* The share of ones, kept off 0 and 1 by half a row. */
static double target(const gsel_fitted_model *fitted, int group, int variable)
{
    double least = 0.5 / (double)(fitted->rows[group] + 1);
    return fmin(
        fmax(fitted->margins.means[gsel_margin_at(&fitted->margins, group, variable)], least),
        1 - least);
}

/* The chance that both are 1 in the 2 x 2 table with these margins and this log odds ratio. */
static double chance_of_both(double first, double second, double weight)
{
    double ratio = gsel_portable_exp(weight), linear = 1 + (ratio - 1) * (first + second);
    return 2 * ratio * first * second /
           (linear + sqrt(linear * linear - 4 * ratio * (ratio - 1) * first * second));
}

/* The Bethe approximation (Welling and Teh, 2003), which is exact for a forest. */
static double bethe_main_effect(const gsel_fitted_model *fitted, int group,
                                const gsel_ising_model *model, int vertex)
{
    double own = target(fitted, group, vertex), log_odds = gsel_portable_log(own / (1 - own)),
           effect = log_odds;
    for (size_t at = model->first[vertex]; at < model->first[vertex + 1]; at++) {
        double other = target(fitted, group, model->neighbours[at]),
               both = chance_of_both(own, other, model->weights[at]);
        double given_zero = gsel_portable_log((own - both) / (1 - own - other + both));
        effect += isfinite(given_zero) ? given_zero - log_odds : 0;
    }
    return effect;
}

/* Gives 2 levels to the vertices of the components that have a cycle, and none to the others. */
static void mark_tangled(const gsel_ising_model *model, int *levels, gsel_arena *arena)
{
    int *leaders = GSEL_NEW(arena, int, model->p);
    bool *closes = GSEL_NEW(arena, bool, model->p);
    if (arena->failed)
        return;
    gsel_components_reset(leaders, model->p);
    for (int vertex = 0; vertex < model->p; vertex++)
        for (size_t at = model->first[vertex]; at < model->first[vertex + 1]; at++)
            if (model->neighbours[at] > vertex)
                closes[vertex] |= !gsel_components_join(leaders, vertex, model->neighbours[at]);
    for (int vertex = 0; vertex < model->p; vertex++)
        closes[gsel_components_find(leaders, vertex)] |= closes[vertex];
    for (int vertex = 0; vertex < model->p; vertex++)
        levels[vertex] = closes[gsel_components_find(leaders, vertex)] ? 2 : 0;
}

typedef struct trial {
    const gsel_ising_model *model;
    double *main_effects; /* the model's */
    double (*intercepts)[2];
} trial;

static void take_main_effects(const trial *own)
{
    for (int vertex = 0; vertex < own->model->p; vertex++)
        own->main_effects[vertex] = own->intercepts[vertex][1] - own->intercepts[vertex][0];
}

static bool draw_trial(void *context, uint8_t *drawn, gsel_arena *arena)
{
    const trial *own = context;
    take_main_effects(own);
    gsel_ising_rows rows = {drawn, TRIAL_ROWS, TRIAL_ROWS,
                            gsel_stream_named((gsel_stream){{0}}, "main effects")};
    gsel_ising_draw_joint(own->model, TRIAL_THINNING, rows, arena);
    return true;
}

static void find_main_effects(const gsel_fitted_model *fitted, int group,
                              const gsel_ising_model *model, gsel_arena *arena)
{
    int p = model->p, *levels = GSEL_NEW(arena, int, p);
    double(*targets)[2] = gsel_arena_alloc(arena, p, sizeof *targets);
    trial own = {model, fitted->main_effects + group * p,
                 gsel_arena_alloc(arena, p, sizeof *own.intercepts)};
    mark_tangled(model, levels, arena);
    if (arena->failed)
        return;
    for (int vertex = 0; vertex < p; vertex++) {
        targets[vertex][1] = target(fitted, group, vertex);
        targets[vertex][0] = 1 - targets[vertex][1];
        own.intercepts[vertex][1] = bethe_main_effect(fitted, group, model, vertex);
    }
    gsel_intercepts_find(&(gsel_intercept_search){p, 2, TRIAL_ROWS, levels, (double *)targets,
                                                  (double *)own.intercepts, draw_trial, &own},
                         arena);
    take_main_effects(&own);
}

static gsel_ising_model model_of(const gsel_fitted_model *fitted, int group, gsel_arena *arena)
{
    gsel_ising_model model = {.p = fitted->shape.p,
                              .main_effects = fitted->main_effects + group * fitted->shape.p};
    gsel_ising_list_neighbours(&fitted->graph, fitted->weights, group, &model, arena);
    return model;
}

void gsel_fitted_prepare_binary(gsel_fitted_model *fitted, gsel_arena *arena)
{
    int p = fitted->shape.p;
    fitted->main_effects = GSEL_NEW(arena, double, (fitted->shape.q * p));
    for (int group = 0; group < fitted->shape.q && !arena->failed; group++) {
        gsel_arena scratch = {0};
        gsel_ising_model model = model_of(fitted, group, &scratch);
        find_main_effects(fitted, group, &model, &scratch);
        arena->failed |= scratch.failed;
        gsel_arena_free(&scratch);
    }
}

void gsel_fitted_draw_binary(const gsel_fitted_model *fitted, int group, gsel_stream stream,
                             gsel_data *data, gsel_arena *arena)
{
    gsel_ising_model model = model_of(fitted, group, arena);
    gsel_ising_rows rows = {data->binary + data->group_start[group], gsel_data_rows(data, group),
                            data->shape.n, stream};
    gsel_ising_draw_joint(&model, THINNING, rows, arena);
}
