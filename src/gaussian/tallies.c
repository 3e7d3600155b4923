#include "gaussian/tallies.h"

#include "mcmc/intervals.h"
#include "numeric/distributions.h"

static const double TAIL = 0.025;

gsel_tallies gsel_tallies_place(const gsel_gaussian_model *model, gsel_layout *layout)
{
    const gsel_graph_model *graph = &model->graph;
    gsel_tallies tallies = {0};
    if (model->residuals.sample->job->wants_weights) {
        tallies.comparisons = graph->learned ? gsel_pairs(graph->q) * graph->pairs : 0;
        tallies.effects = (size_t)model->residuals.design.covariates * graph->p;
    }
    tallies.rng = GSEL_PLACE(layout, gsel_rng, 1);
    tallies.sweeps = GSEL_PLACE(layout, double, 1);
    tallies.differences = GSEL_PLACE(layout, double, tallies.comparisons);
    tallies.moments = GSEL_PLACE(layout, gsel_effect_moments, tallies.effects);
    return tallies;
}

static void add_differences(const gsel_tallies *tallies, const gsel_graph_chain *chain)
{
    int q = chain->model->q;
    GSEL_FOR_EDGES (pair, chain) {
        const uint8_t *marks = gsel_marks_of(chain, pair);
        size_t comparison = pair;
        if (gsel_sharers(marks, q, 0) == chain->products->all_groups)
            continue;
        for (int x = 0; x < q; x++)
            for (int h = x + 1; h < q; h++, comparison += chain->model->pairs)
                tallies->differences[comparison] +=
                    marks[x] != marks[h] || marks[x] == GSEL_OWN_MARK;
    }
}

/* A covariate may have several slopes on the response. Its first one stands for them all. */
static void add_effects(const gsel_tallies *tallies, const gsel_effects *effects, int a)
{
    const gsel_slope *slopes = gsel_slopes_of(effects, a);
    const int *owners = effects->design->owners;
    for (int i = 0; i < effects->counts[a]; i++) {
        int covariate = owners[slopes[i].candidate];
        double size = 0;
        bool first = true;
        for (int j = 0; j < effects->counts[a] && first; j++)
            if (owners[slopes[j].candidate] == covariate) {
                first = j >= i;
                size += gsel_effects_size(effects, a, &slopes[j]);
            }
        gsel_effect_moments *moments =
            &tallies->moments[(size_t)covariate * effects->design->p + a];
        if (first)
            *moments = (gsel_effect_moments){moments->count + 1, moments->sum + size,
                                             moments->squares + size * size};
    }
}

void gsel_tallies_add(const gsel_tallies *tallies, const gsel_gaussian_chain *chain)
{
    ++*tallies->sweeps;
    if (tallies->comparisons > 0)
        add_differences(tallies, &chain->graph);
    for (int a = 0; tallies->effects > 0 && a < chain->model->graph.p; a++)
        add_effects(tallies, &chain->residuals.effects, a);
}

void gsel_tallies_merge(const gsel_tallies *total, gsel_tallies part)
{
    *total->sweeps += *part.sweeps;
    for (size_t i = 0; i < total->comparisons; i++)
        total->differences[i] += part.differences[i];
    for (size_t i = 0; i < total->effects; i++) {
        total->moments[i].count += part.moments[i].count;
        total->moments[i].sum += part.moments[i].sum;
        total->moments[i].squares += part.moments[i].squares;
    }
}

/* Of an effect that is normal with this probability, and otherwise 0. */
static double lower_limit(double probability, double mean, double deviation)
{
    double below_zero = probability * erfc(mean / deviation * M_SQRT1_2) / 2;
    if (below_zero > TAIL)
        return mean + deviation * gsel_normal_quantile(TAIL / probability);
    if (below_zero + 1 - probability >= TAIL)
        return 0;
    return mean + deviation * gsel_normal_quantile((TAIL - 1 + probability) / probability);
}

static void report_effects(const gsel_tallies *total, gsel_estimate *estimate)
{
    double *means = gsel_estimate_add(estimate, GSEL_EFFECT_ESTIMATE);
    double *lower = gsel_estimate_add(estimate, GSEL_EFFECT_LOWER);
    double *upper = gsel_estimate_add(estimate, GSEL_EFFECT_UPPER);
    for (size_t i = 0; i < total->effects && !estimate->arena.failed; i++) {
        gsel_effect_moments moments = total->moments[i];
        if (moments.count == 0)
            continue;
        double probability = moments.count / *total->sweeps, mean = moments.sum / moments.count;
        double deviation = sqrt(fmax(moments.squares / moments.count - mean * mean, 1e-30));
        means[i] = probability * mean;
        lower[i] = lower_limit(probability, mean, deviation);
        upper[i] = 0 - lower_limit(probability, -mean, deviation);
    }
}

gsel_status gsel_tallies_report(const gsel_tallies *total, gsel_estimate *estimate, gsel_error *err)
{
    if (total->effects > 0)
        report_effects(total, estimate);
    if (total->comparisons == 0)
        return gsel_arena_check(&estimate->arena, err);
    for (size_t i = 0; i < total->comparisons; i++)
        estimate->fields[GSEL_DIFFERENCE_PROBABILITY][i] = total->differences[i] / *total->sweeps;
    return gsel_select_discoveries(estimate, GSEL_DIFFERENCE_PROBABILITY, GSEL_DIFFERENCE_SELECTED,
                                   err);
}
