#include "gaussian/residuals.h"

#include <string.h>

static size_t cross_cells(const gsel_sample *sample)
{
    return (size_t)sample->q * sample->p * sample->p;
}

static size_t product_cells(const gsel_design_matrix *design)
{
    return (size_t)design->q * design->candidates * design->p;
}

/* Values that were imputed given every covariate echo the chance in each one's slope. With a share
 * f imputed, that multiplies a chi-square by (1 + f) / (1 - f). */
static void set_powers(gsel_residual_model *model)
{
    const gsel_sample *sample = model->sample;
    const gsel_gaps *gaps = &model->gaps;
    for (int x = 0; x < sample->q; x++) {
        double *powers = model->powers + x * sample->p, rows = (double)sample->levels[x].rows;
        if (gaps->count > 0 && !model->subtracts)
            for (size_t gap = gaps->row_start[gaps->level_start[x]];
                 gap < gaps->row_start[gaps->level_start[x + 1]]; gap++)
                powers[gaps->variables[gap]]++;
        for (int a = 0; a < sample->p; a++)
            powers[a] = (rows - powers[a]) / (rows + powers[a]) / sample->inflation;
    }
}

void gsel_residual_model_init(gsel_residual_model *model, const gsel_sample *sample,
                              const gsel_candidates *candidates, gsel_arena *arena)
{
    *model = (gsel_residual_model){.sample = sample,
                                   .gaps = gsel_gaps_new(sample, arena),
                                   .subtracts = candidates->count > 0 && !candidates->adjusted};
    if (candidates->count == 0)
        return;
    model->design = gsel_design_new(sample, candidates, arena);
    model->products = GSEL_NEW(arena, double, product_cells(&model->design));
    model->powers = GSEL_NEW(arena, double, (sample->q * sample->p));
    if (arena->failed)
        return;
    gsel_design_multiply(&model->design, model->design.responses, model->products);
    set_powers(model);
}

gsel_residual_workspace gsel_residual_workspace_new(const gsel_residual_model *model,
                                                    gsel_arena *arena)
{
    const gsel_sample *sample = model->sample;
    gsel_residual_workspace work = {.products = model->products};
    bool has_gaps = model->gaps.count > 0, has_effects = model->design.candidates > 0;
    if (has_gaps)
        work.imputer = gsel_imputer_new(&model->gaps, arena);
    if (has_effects)
        work.effects = gsel_effects_workspace_new(&model->design, arena);
    if (has_gaps && has_effects) {
        work.responses = GSEL_NEW(arena, double, (sample->p * sample->n));
        work.products = GSEL_NEW(arena, double, product_cells(&model->design));
    }
    if (model->subtracts)
        work.cross = GSEL_NEW(arena, double, cross_cells(sample));
    if (model->subtracts && has_gaps)
        work.imputer.explained = work.explained =
            GSEL_NEW(arena, double, (model->gaps.level_start[sample->q] * sample->p));
    return work;
}

gsel_chain_residuals gsel_residuals_place(const gsel_residual_model *model,
                                          gsel_residual_workspace *work, gsel_layout *layout)
{
    gsel_chain_residuals self = {model, work, .cross = model->sample->cross};
    if (model->gaps.count > 0) {
        self.imputation = GSEL_PLACE(layout, double, gsel_gaps_state_length(&model->gaps));
        self.cross = GSEL_PLACE(layout, double, cross_cells(model->sample));
    }
    if (model->design.candidates > 0)
        self.effects = gsel_effects_place(&model->design, layout);
    return self;
}

gsel_scatter gsel_residuals_scatter(const gsel_chain_residuals *self, const gsel_step *step)
{
    const gsel_residual_model *model = self->model;
    const gsel_sample *sample = model->sample;
    gsel_residual_workspace *work = self->work;
    if (step->age == 0 && self->imputation)
        memcpy(self->cross, sample->cross, cross_cells(sample) * sizeof *self->cross);
    if (work->responses) {
        memcpy(work->responses, model->design.responses, sample->p * sample->n * sizeof(double));
        gsel_gaps_fill(&model->gaps, self->imputation, true, work->responses);
        gsel_design_multiply(&model->design, work->responses, work->products);
    }
    if (!model->subtracts)
        return gsel_scatter_of(sample, self->cross);
    memcpy(work->cross, self->cross, cross_cells(sample) * sizeof *work->cross);
    gsel_effects_subtract(&self->effects, work->products, work->cross);
    return gsel_scatter_of(sample, work->cross);
}

/* A latent variable starts as noise, which would keep it without edges. So at first it is drawn as
 * it would be in the largest group that has it. */
static int group_to_follow(const gsel_sample *sample, const gsel_step *step, int group, int a)
{
    if (step->phase >= GSEL_MIDDLE || !gsel_sample_is_unknown(sample, group, a))
        return group;
    int best = group;
    for (int x = 0; x < sample->q; x++)
        if (gsel_sample_varies(sample, x, a) && !gsel_sample_is_unknown(sample, x, a) &&
            (best == group || sample->levels[x].rows > sample->levels[best].rows))
            best = x;
    return best;
}

static void impute_group(const gsel_chain_residuals *self, const gsel_graph_chain *chain,
                         const gsel_conditionals *conditionals, const gsel_step *step, int x)
{
    const gsel_gaps *gaps = &self->model->gaps;
    gsel_residual_workspace *work = self->work;
    size_t p = gaps->sample->p, bytes = p * p * sizeof(double);
    for (size_t i = gaps->level_start[x]; work->explained && i < gaps->level_start[x + 1]; i++)
        for (size_t a = 0; a < p; a++)
            work->explained[i * p + a] =
                gsel_effects_in_row(&self->effects, (int)a, x, gaps->rows[i]);
    if (chain->model->undirected) {
        for (int a = 0; a < (int)p; a++)
            gsel_conditional_row(conditionals, group_to_follow(gaps->sample, step, x, a), a,
                                 work->imputer.concentration + a * p);
    } else {
        memcpy(work->imputer.cross, (work->cross ? work->cross : self->cross) + x * p * p, bytes);
        gsel_imputer_draw_regressions(&work->imputer, x, chain->rng);
    }
    gsel_imputer_draw_values(&work->imputer, x, self->imputation, chain->rng);
    memcpy(self->cross + x * p * p, work->imputer.cross, bytes);
}

void gsel_residuals_update(const gsel_chain_residuals *self, const gsel_graph_chain *chain,
                           const gsel_conditionals *conditionals, const gsel_step *step)
{
    const gsel_residual_model *model = self->model;
    if (model->design.candidates > 0) {
        gsel_effects_update update = {.effects = &self->effects,
                                      .conditionals = conditionals,
                                      .products = self->work->products,
                                      .powers = model->powers,
                                      .step = step,
                                      .work = &self->work->effects,
                                      .arena = &chain->work->arena,
                                      .rng = chain->rng};
        GSEL_DISPATCH(chain->model->simd, gsel_effects_redraw)(&update);
    }
    for (int x = 0; x < model->sample->q; x++)
        if (model->gaps.level_start[x] < model->gaps.level_start[x + 1])
            impute_group(self, chain, conditionals, step, x);
}
