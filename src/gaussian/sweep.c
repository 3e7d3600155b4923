#include "gaussian/sweep.h"

#include "gaussian/mark_prior.h"
#include "gaussian/repeats.h"
#include "mcmc/tempering.h"

/* Tuning. In burn-in, every pair is measured in the first sweeps and then at this period, and each
 * measurement counts for this share of what is known. */
enum { FIRST_SURVEYS = 2, SURVEY_PERIOD = 8, PASSES_PER_TRIAL = 8 };
static const double BURN_IN_SHARE = 0.5;

gsel_gaussian_chain gsel_gaussian_chain_place(const gsel_gaussian_model *model, int thread,
                                              gsel_layout *layout)
{
    gsel_gaussian_workspace *work = &model->workspaces[thread];
    const gsel_graph_model *shape = &model->graph;
    gsel_graph_chain graph = {shape, &work->products, &work->graph, .power = 1};
    graph.rng = GSEL_PLACE(layout, gsel_rng, 1);
    graph.learned = GSEL_PLACE(layout, gsel_learned, 1);
    graph.link_sums = GSEL_PLACE(layout, double, gsel_pairs(shape->q));
    graph.marks = GSEL_PLACE(layout, uint8_t, (shape->pairs * shape->q));
    graph.occupied = GSEL_PLACE(layout, uint64_t, gsel_bitset_words(shape->pairs));
    graph.rates = gsel_rates_place(shape->p, shape->q, shape->patterns, layout);
    return (gsel_gaussian_chain){model, work, graph,
                                 gsel_residuals_place(&model->residuals, &work->residuals, layout)};
}

void gsel_gaussian_chain_start(const gsel_gaussian_chain *chain, gsel_stream stream)
{
    *chain->graph.rng = gsel_rng_start(stream);
    gsel_mark_prior_start(&chain->graph);
}

/* Ends a batch of burn-in, whose sums are dropped. */
static void close_batch(const gsel_graph_chain *chain, bool measures_noise)
{
    const gsel_rates *rates = &chain->rates;
    if (rates->totals->passes == 0)
        return;
    gsel_rates_end_batch(rates, chain->marks);
    if (measures_noise)
        gsel_repeats_plan(rates);
    gsel_rates_begin_batch(rates, rates->totals->earlier_passes == 0 ? 1 : BURN_IN_SHARE);
}

/* Visits every site, to learn the rates. */
static void survey(const gsel_graph_chain *chain, gsel_phase phase)
{
    close_batch(chain, phase >= GSEL_LATE);
    gsel_rates_choose_all(&chain->rates, chain->work->due);
    GSEL_DISPATCH(chain->model->simd, gsel_visit_sites)(chain);
    GSEL_DISPATCH(chain->model->simd, gsel_repeat_visits)(chain);
    close_batch(chain, false);
}

static void update_graph(const gsel_graph_chain *chain, const gsel_step *step)
{
    const gsel_graph_model *model = chain->model;
    gsel_mark_prior_tabulate(chain);
    if (chain->rates.totals->earlier_passes == 0 || step->sweep == 0 ||
        (step->phase != GSEL_KEPT && (step->age < FIRST_SURVEYS || step->age % SURVEY_PERIOD == 0)))
        survey(chain, step->phase);
    for (int pass = 0; pass < GSEL_PASSES_PER_SWEEP; pass++) {
        gsel_rates_choose(&chain->rates, chain->work->due, chain->rng);
        GSEL_DISPATCH(model->simd, gsel_visit_sites)(chain);
        if (model->undirected)
            GSEL_DISPATCH(model->simd, gsel_swap_sources)(chain);
        GSEL_DISPATCH(model->simd, gsel_repeat_visits)(chain);
        if (model->learned)
            gsel_mark_prior_update(chain, step->phase, pass % PASSES_PER_TRIAL == 0);
    }
    if (model->learned && step->phase == GSEL_KEPT)
        gsel_learned_add_links(chain->learned, chain->link_sums);
}

/* A bi-directed graph says nothing simple about conditionals, so each variable stands alone. */
static gsel_conditionals draw_conditionals(const gsel_gaussian_chain *chain,
                                           const gsel_scatter *scatter)
{
    gsel_gaussian_workspace *work = chain->work;
    gsel_conditionals conditionals = {scatter->p, work->graph.regressions, chain->model->units,
                                      work->precisions};
    if (chain->model->graph.undirected) {
        gsel_conditionals_draw(&conditionals, &chain->graph);
        return conditionals;
    }
    for (int a = 0; a < scatter->p; a++) {
        work->precisions[a] = 1;
        for (int x = 0; x < scatter->q; x++) {
            double squares = gsel_scatter_row(scatter, x, a)[a];
            work->units[x * scatter->p + a] = squares > 0 ? sqrt(scatter->df[x] / squares) : 0;
        }
    }
    conditionals.units = work->units;
    return conditionals;
}

void gsel_gaussian_sweep(gsel_gaussian_chain *chain, const gsel_step *step, gsel_weight_sink sink)
{
    const gsel_gaussian_model *model = chain->model;
    const gsel_residual_model *residuals = &model->residuals;
    const gsel_sample *sample = residuals->sample;
    gsel_graph_chain *graph = &chain->graph;
    gsel_scatter scatter = gsel_residuals_scatter(&chain->residuals, step);
    if (gsel_residuals_vary(residuals))
        gsel_products_fill(&chain->work->products, &scatter, model->units, sample->inflation);

    /* Edges that got there first could hide a confounder from every one of its responses. */
    if (!(residuals->subtracts && step->phase == GSEL_START)) {
        graph->power = gsel_tempering_power(step, (double)sample->n / sample->q);
        GSEL_DISPATCH(model->graph.simd, gsel_build_regressions)(graph, model->graph.slab_variance);
        update_graph(graph, step);
    }

    bool redraws_residuals = residuals->gaps.count > 0 || residuals->design.candidates > 0;
    if (sink.draw || redraws_residuals)
        GSEL_DISPATCH(model->graph.simd, gsel_build_regressions)
    (graph, gsel_weights_slab_variance(&model->graph));
    if (sink.draw)
        gsel_weights_record(graph, sink.draws, sink.draw, sink.rng);
    if (redraws_residuals) {
        gsel_conditionals conditionals = draw_conditionals(chain, &scatter);
        gsel_residuals_update(&chain->residuals, graph, &conditionals, step);
    }
}
