#include "profile/jumps.h"

#include "base/numeric.h"
#include "profile/shear.h"

static const double STRONG_CORRELATION = 0.6;

/* A sweep tries about one pair in doubt for each variable, and far fewer that seem sure. */
static const double MOST_TRIES_PER_CHANCE = 2, IDLE_TRIES_PER_VARIABLE = 0.05, SWAP_SHARE = 0.25;

typedef struct jumper {
    const gsel_partials *model;
    const gsel_selection *selection;
    int chain;
} jumper;

int *gsel_jumps_partners(const gsel_sample *sample, gsel_arena *arena)
{
    int p = sample->p, *partners = GSEL_NEW(arena, int, p);
    for (int a = 0; partners && a < p; a++) {
        double best = STRONG_CORRELATION * STRONG_CORRELATION;
        partners[a] = -1;
        for (int b = 0; b < p; b++) {
            double aa = 0, ab = 0, bb = 0;
            for (int level = 0; level < sample->q; level++) {
                const double *cross = gsel_sample_cross(sample, level);
                aa += cross[a * p + a];
                ab += cross[a * p + b];
                bb += cross[b * p + b];
            }
            if (b != a && ab * ab > best * aa * bb) {
                best = ab * ab / (aa * bb);
                partners[a] = b;
            }
        }
    }
    return partners;
}

/* Gives the place's levels one weight, or none, and the other levels none. */
static void store(const gsel_partials *model, gsel_weight_place place, float weight, int label)
{
    gsel_term_state term = gsel_partials_term(model, place.a, place.b);
    *term.pattern = weight != 0 ? place.levels : 0;
    for (int x = 0; x < model->q; x++) {
        term.weights[x] = *term.pattern >> x & 1 ? weight : 0;
        term.labels[x] = (uint8_t)(*term.pattern >> x & 1 ? label : 0);
    }
    if (weight != 0)
        gsel_partials_join(model, place.a, place.b);
}

/* An edge that is present at `weight`, or proposed there. */
typedef struct candidate {
    gsel_shear shear;
    float weight;
    double log_odds; /* against no edge, leaving out the prior of the term's pattern */
} candidate;

/* With `current` 0 the weight is drawn. False if the data say nothing of the pair. */
static bool weigh(const gsel_partials *model, gsel_weight_place place, float current,
                  candidate *edge)
{
    gsel_shear_find(model, place, current, &edge->shear);
    gsel_quadratic evidence = edge->shear.evidence;
    double prior = model->slab.variance, variance = 1 / (1 / prior + evidence.information);
    double mean = evidence.score * variance;
    edge->weight =
        current != 0 ? current : (float)(mean + sqrt(variance) * gsel_rng_normal(model->rng));
    /* The proposal covers the slab's normal factor, which leaves its moment. */
    edge->log_odds = log(sqrt(variance / prior) * edge->weight * edge->weight / prior) +
                     mean * evidence.score / 2 + gsel_shear_remainder(&edge->shear, edge->weight);
    return evidence.information > 0 && edge->weight != 0;
}

static bool accept(const gsel_partials *model, double log_ratio)
{
    return log(gsel_rng_uniform(model->rng)) < log_ratio;
}

/* All levels, or those of a random edge nearby. */
static uint64_t choose_levels(const gsel_partials *model, int a, int b)
{
    uint64_t all = gsel_all_groups(model->q), levels = all, bits = gsel_rng_bits(model->rng);
    int end = bits & 1 ? a : b, seen = 0;
    if (bits & 2)
        return all;
    GSEL_FOR_NEIGHBOURS (j, model, end) {
        uint64_t pattern = j == a || j == b ? 0 : *gsel_partials_term(model, end, j).pattern;
        if (pattern & (pattern - 1) && gsel_rng_below(model->rng, ++seen) == 0)
            levels = pattern;
    }
    return levels;
}

/* `rate_odds` is the chance of trying a removal over that of trying an addition. */
static void flip(const jumper *self, int a, int b, double rate_odds)
{
    const gsel_partials *model = self->model;
    gsel_weight_place place = {a, b, choose_levels(model, a, b)};
    gsel_term_state term = gsel_partials_term(model, a, b);
    int first = __builtin_ctzll(place.levels), label = model->q > 1;
    bool present = *term.pattern != 0;
    if (present && (*term.pattern != place.levels || term.labels[first] != label ||
                    gsel_term_sharers(term, first) != place.levels))
        return;
    candidate edge;
    if (!weigh(model, place, term.weights[first], &edge))
        return;

    double log_odds =
        edge.log_odds + log(rate_odds) - gsel_slab_log_density(model->slab, edge.weight);
    store(model, place, 0, 0);
    log_odds -= gsel_selection_log_prior(self->selection, self->chain, term);
    store(model, place, edge.weight, label);
    log_odds += gsel_selection_log_prior(self->selection, self->chain, term);
    bool moves = accept(model, present ? -log_odds : log_odds);
    if (moves == present)
        store(model, place, 0, 0);
    if (moves)
        gsel_shear_apply(model, &edge.shear, present ? 0 : edge.weight);
}

/* Between the pairs (hub, first) and (hub, second), if one is empty and the other has one weight.
 */
static void swap(const gsel_partials *model, int hub, int first, int second)
{
    uint64_t here = *gsel_partials_term(model, hub, first).pattern;
    uint64_t there = *gsel_partials_term(model, hub, second).pattern;
    if (!here == !there)
        return;
    gsel_weight_place from = {hub, here ? first : second, here | there};
    gsel_weight_place to = {hub, here ? second : first, here | there};
    gsel_term_state term = gsel_partials_term(model, from.a, from.b);
    int level = __builtin_ctzll(from.levels), label = term.labels[level];
    candidate old, new;
    if (gsel_term_sharers(term, level) != from.levels ||
        !weigh(model, from, term.weights[level], &old))
        return;
    gsel_shear_apply(model, &old.shear, 0);
    store(model, from, 0, 0);
    bool moves = weigh(model, to, 0, &new) && accept(model, new.log_odds - old.log_odds);
    const candidate *kept = moves ? &new : &old;
    gsel_shear_apply(model, &kept->shear, kept->weight);
    store(model, moves ? to : from, kept->weight, label);
}

static void try_swap(const gsel_partials *model, int a, int b, const int *partners)
{
    int hub = gsel_rng_bits(model->rng) & 1 ? a : b, other = a + b - hub;
    if (partners[other] >= 0 && partners[other] != hub)
        swap(model, hub, other, partners[other]);
}

void gsel_jumps_sweep(const gsel_partials *model, const gsel_selection *selection,
                      const gsel_step *step, const int *partners)
{
    double doubt = 0, idle = 2 * IDLE_TRIES_PER_VARIABLE / model->p;
    for (size_t pair = 0; pair < gsel_pairs(model->p); pair++) {
        double heat = gsel_selection_inclusion(selection, step->chain_block, pair, 0);
        doubt += 2 * heat * (1 - heat);
    }
    double eagerness = fmin(model->p / doubt, MOST_TRIES_PER_CHANCE);
    jumper self = {model, selection, step->chain};
    size_t pair = 0;
    for (int a = 0; a < model->p; a++)
        for (int b = a + 1; b < model->p; b++, pair++) {
            if (partners[a] < 0 && partners[b] < 0)
                continue;
            double heat = gsel_selection_inclusion(selection, step->chain_block, pair, 0);
            double adding = GSEL_MIN(idle + eagerness * heat, 1);
            double removing = GSEL_MIN(idle + eagerness * (1 - heat), 1);
            if (gsel_rng_uniform(model->rng) < (model->terms.pattern[pair] ? removing : adding))
                flip(&self, a, b, removing / adding);
            if (gsel_rng_uniform(model->rng) <
                SWAP_SHARE * (heat > 0.5 ? removing + 4 * idle : adding))
                try_swap(model, a, b, partners);
        }
}
