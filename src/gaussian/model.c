/* What the chains of the Gaussian sampler have in common, and how its units are found. */
#include "gaussian/sweep.h"
#include "gaussian/units.h"

/* The model: tau of (2) and c of (3). Weights are expected to be about 0.4 in size, and under the
 * learned prior are unlikely to be much below the root of c. */
static const double SLAB_VARIANCE = 0.2, NOTCH = 0.01;

/* Of the pilot chain: its burn-in, and the sweeps over which its units are averaged. */
enum { PILOT_BURN_IN = 24, PILOT_SWEEPS = 16 };

static gsel_term *list_pairs(int p, gsel_arena *arena)
{
    gsel_term *ends = GSEL_NEW(arena, gsel_term, gsel_pairs(p)), *next = ends;
    for (int a = 0; ends && a < p; a++)
        for (int b = a + 1; b < p; b++)
            *next++ = (gsel_term){(uint16_t)a, (uint16_t)b};
    return ends;
}

static void init_workspace(const gsel_gaussian_model *model, gsel_gaussian_workspace *work,
                           gsel_arena *arena)
{
    int p = model->graph.p, q = model->graph.q;
    size_t pairs = model->graph.pairs;
    work->graph.regressions = GSEL_NEW(arena, gsel_collapsed, p);
    for (size_t i = 0; i < GSEL_COUNT(work->graph.moves); i++)
        work->graph.moves[i] = gsel_move_new((size_t)p * q, arena);
    work->graph.due.sites =
        GSEL_NEW(arena, uint64_t, gsel_bitset_words(pairs * gsel_site_count(q)));
    work->graph.due.pairs = GSEL_NEW(arena, uint64_t, gsel_bitset_words(pairs));
    if (model->graph.patterns)
        work->graph.by_group = GSEL_NEW(arena, double, (2 * GSEL_FOUR * (size_t)p * q));
    work->graph.on_trial = GSEL_NEW(arena, uint32_t, pairs);
    work->residuals = gsel_residual_workspace_new(&model->residuals, arena);
    if (work == model->workspaces || gsel_residuals_vary(&model->residuals))
        work->products = gsel_products_new(p, q, arena);
    work->precisions = GSEL_NEW(arena, double, p);
    work->units = GSEL_NEW(arena, double, (q * p));
}

void gsel_gaussian_model_init(gsel_gaussian_model *model, const gsel_sample *sample,
                              const gsel_candidates *candidates, gsel_arena *arena)
{
    const gsel_job *job = sample->job;
    bool learned = gsel_settings_is(job->settings, "prior", "learned");
    model->graph = (gsel_graph_model){
        .p = sample->p,
        .q = sample->q,
        .pairs = gsel_pairs(sample->p),
        .simd = job->simd,
        .undirected = gsel_job_reading(job) == GSEL_UNDIRECTED,
        .learned = learned,
        .slab_variance = gsel_settings_number_or(job->settings, "slab_variance", SLAB_VARIANCE),
        .notch = learned ? NOTCH : 0,
        .edge_prior = gsel_settings_number(job->settings, "edge_prior"),
        .ends = list_pairs(sample->p, arena)};
    int marks = GSEL_FIRST_SHARED_MARK + (learned ? sample->q / 2 : 0);
    if (model->graph.undirected && sample->q > 1 && sample->q <= GSEL_FOUR)
        model->graph.patterns = gsel_patterns_new(sample->q, marks, job->simd, arena);
    gsel_residual_model_init(&model->residuals, sample, candidates, arena);
    model->units =
        model->graph.undirected ? GSEL_NEW(arena, double, (sample->q * sample->p)) : NULL;
    model->workspaces = GSEL_NEW(arena, gsel_gaussian_workspace, job->team.threads);
    for (int thread = 0; thread < job->team.threads && !arena->failed; thread++)
        init_workspace(model, &model->workspaces[thread], arena);
}

/* Where the residuals are not known, a short chain refits the units to its own after every sweep.
 * Its stream does not depend on the seed, so neither does the target of the chains that count. The
 * pilot's last imputation stays in the sample's values, for the Bayes factors and the circles. */
static gsel_status run_pilot_chain(gsel_gaussian_model *model, gsel_arena *arena, gsel_error *err)
{
    const gsel_sample *sample = model->residuals.sample;
    int cells = model->units ? sample->q * sample->p : 0;
    gsel_layout layout = {0};
    gsel_gaussian_chain_place(model, 0, &layout);
    layout = (gsel_layout){.base = gsel_arena_alloc(arena, 1, layout.size)};
    double *mean_logs = GSEL_NEW(arena, double, cells);
    if (gsel_arena_check(arena, err))
        return err->code;
    gsel_gaussian_chain chain = gsel_gaussian_chain_place(model, 0, &layout);
    gsel_gaussian_chain_start(&chain, gsel_stream_named((gsel_stream){{0}}, "pilot"));
    for (int age = 0; age < PILOT_BURN_IN + PILOT_SWEEPS; age++) {
        gsel_step step = gsel_step_at(age, PILOT_BURN_IN);
        gsel_scatter scatter = gsel_residuals_scatter(&chain.residuals, &step);
        if (gsel_job_poll(sample->job, err) ||
            (model->units && gsel_units_fit(&scatter, model->units, err)))
            return err->code;
        for (int cell = 0; cell < cells && step.phase == GSEL_KEPT; cell++)
            mean_logs[cell] += log(model->units[cell]) / PILOT_SWEEPS;
        gsel_gaussian_sweep(&chain, &step, (gsel_weight_sink){0});
    }
    for (int cell = 0; cell < cells; cell++)
        model->units[cell] = exp(mean_logs[cell]);
    gsel_gaps_fill(&model->residuals.gaps, chain.residuals.imputation, false, sample->values);
    return GSEL_OK;
}

gsel_status gsel_gaussian_model_set_units(gsel_gaussian_model *model, gsel_error *err)
{
    const gsel_sample *sample = model->residuals.sample;
    if (gsel_residuals_vary(&model->residuals)) {
        gsel_arena arena = {0};
        gsel_status status = run_pilot_chain(model, &arena, err);
        gsel_arena_free(&arena);
        return status;
    }
    gsel_scatter scatter = gsel_scatter_of(sample, sample->cross);
    if (model->units && gsel_units_fit(&scatter, model->units, err))
        return err->code;
    gsel_products_fill(&model->workspaces->products, &scatter, model->units, sample->inflation);
    for (int thread = 1; thread < sample->job->team.threads; thread++)
        model->workspaces[thread].products = model->workspaces->products;
    return GSEL_OK;
}

gsel_status gsel_gaussian_model_release(gsel_gaussian_model *model, gsel_error *err)
{
    gsel_status status = GSEL_OK;
    int threads = model->workspaces ? model->residuals.sample->job->team.threads : 0;
    for (int thread = 0; thread < threads; thread++) {
        gsel_arena *arena = &model->workspaces[thread].graph.arena;
        status = status == GSEL_OK ? gsel_arena_check(arena, err) : status;
        gsel_arena_free(arena);
    }
    return status;
}
