#include "ising/exact_moves.h"

#include "base/numeric.h"
#include "graph/components.h"

typedef double gsel_mass;
#include "prior/pattern_masses.h"

static const double VISITS_PER_CHANCE = 3, LEAST_RATE = 0.02;

static void toggle(const gsel_exact_update *update, int group, int a, int b)
{
    gsel_exact_toggle(&update->chain->graphs[group], a, b);
    update->chain->patterns[gsel_pair_index(update->evidence->p, a, b)] ^= UINT64_C(1) << group;
}

static double change_to(const gsel_exact_update *update, int group, const gsel_exact_graph *graph)
{
    return gsel_exact_gain(update->evidence, group, graph) - update->chain->gains[group];
}

/* The edge with most evidence that joins two trees; a = b if none has any. */
static gsel_feature best_bridge(const gsel_exact_table *table, int p, int *leaders)
{
    gsel_feature best = {0};
    double most = 0;
    for (int a = 0; a < p; a++) {
        for (int b = 0; b < a; b++) {
            if (table->evidence[a][b] > most &&
                gsel_components_find(leaders, a) != gsel_components_find(leaders, b)) {
                most = table->evidence[a][b];
                best = (gsel_feature){a, b};
            }
        }
    }
    return best;
}

/* The best forest, upset by about p / 2 random changes. From an empty graph the chain would take in
 * every marginal association, and might pass through graphs too dense to sum. */
static void start(const gsel_exact_update *update, int group)
{
    int p = update->evidence->p, leaders[GSEL_EXACT_MAX_P];
    gsel_components_reset(leaders, p);
    for (;;) {
        gsel_feature edge = best_bridge(&update->evidence->tables[group], p, leaders);
        if (!gsel_components_join(leaders, edge.a, edge.b))
            break;
        toggle(update, group, edge.a, edge.b);
    }
    for (int a = 0; a < p; a++)
        for (int b = 0; b < a; b++)
            if (gsel_rng_below(&update->chain->rng, p) == 0)
                toggle(update, group, a, b);
    update->chain->gains[group] = change_to(update, group, &update->chain->graphs[group]);
}

/* The log Bayes factor for an edge, given the rest of the group's graph. */
static double edge_evidence(const gsel_exact_update *update, int group, int a, int b)
{
    gsel_exact_graph other = update->chain->graphs[group];
    if (gsel_exact_is_bridge(&other, a, b))
        return update->evidence->tables[group].evidence[a][b];
    gsel_exact_toggle(&other, a, b);
    double change = change_to(update, group, &other);
    return gsel_exact_has(&other, a, b) ? change : -change;
}

/* The pattern of one pair in groups [first, first + count), given everything else. */
typedef struct conditional {
    int first, count;
    double log_factors[GSEL_MAX_LINKED_GROUPS], chances[GSEL_MAX_LINKED_GROUPS];
    double weights[1 << GSEL_MAX_LINKED_GROUPS]; /* of the patterns */
    double occupied;                             /* the chance that it is not empty */
} conditional;

static void weigh_patterns(const gsel_exact_update *update, int a, int b, conditional *given)
{
    const double *prior = update->prior.of->patterns(update->prior.context, update->step->chain);
    double odds[GSEL_MAX_LINKED_GROUPS];
    for (int i = 0; i < given->count; i++) {
        given->log_factors[i] = edge_evidence(update, given->first + i, a, b);
        odds[i] = exp(GSEL_MIN(given->log_factors[i], 600));
    }
    double total = gsel_weigh_patterns(prior, given->count, odds, given->weights, given->chances);
    given->occupied = total / (total + given->weights[0]);
}

/* Most patterns are empty and stay so. An empty one is therefore visited only at a rate, learned
 * during the burn-in, and the draw discounts the empty pattern by that rate to stay exact. */
static double visit_rate(const gsel_step *step, const gsel_exact_term *term)
{
    double sweeps = (double)(step->age - GSEL_MAX(step->sweep, 0));
    double rate = (1 + VISITS_PER_CHANCE * term->occupancy) / (1 + sweeps);
    return GSEL_MIN(GSEL_MAX(rate, LEAST_RATE), 1);
}

static void update_pattern(const gsel_exact_update *update, int a, int b, int first, int count)
{
    gsel_exact_chain *chain = update->chain;
    size_t pairs = gsel_pairs(update->evidence->p),
           pair = gsel_pair_index(update->evidence->p, a, b);
    gsel_exact_term *terms = &chain->terms[first * pairs + pair];
    uint64_t old = chain->patterns[pair] >> first & ((1U << count) - 1);
    double rate = visit_rate(update->step, terms);
    if (!old && gsel_rng_uniform(&chain->rng) > rate)
        return;
    conditional given;
    given.first = first;
    given.count = count;
    weigh_patterns(update, a, b, &given);
    if (update->evidence->outcome)
        return;

    /* An indicator's distance from its conditional probability has mean 0, and still has when
     * scaled by anything that does not depend on the pattern. This scale keeps estimates in [0, 1].
     */
    double scale = GSEL_MIN(1, rate / given.occupied) / (old ? 1 : rate);
    if (update->step->sweep < 0)
        terms->occupancy += !!old + (given.occupied - !!old) * scale;
    given.weights[0] *= rate;
    uint64_t pattern = gsel_rng_choice(&chain->rng, given.weights, 1 << count);
    for (int i = 0; i < count; i++) {
        int was = old >> i & 1, is = pattern >> i & 1;
        if (update->step->sweep >= 0)
            terms[i * pairs].sum += was + (given.chances[i] - was) * scale;
        if (is != was) {
            chain->gains[first + i] += (is - was) * given.log_factors[i];
            toggle(update, first + i, a, b);
        }
    }
}

static double prior_log_odds(const gsel_exact_update *update, int group, int a, int b)
{
    uint64_t pattern = update->chain->patterns[gsel_pair_index(update->evidence->p, a, b)];
    const double *masses = update->prior.of->patterns(update->prior.context, update->step->chain);
    if (!update->prior.of->joins_groups)
        return log(masses[1] / masses[0]);
    uint64_t bit = UINT64_C(1) << group;
    return log(masses[pattern | bit] / masses[pattern & ~bit]);
}

/* Moves one end of an edge to another variable. The more alike the two are, the more they compete
 * for the same edges and the more often this is tried; that chance is the same both ways. */
static void swap_end(const gsel_exact_update *update, int group, gsel_feature *edge)
{
    gsel_exact_chain *chain = update->chain;
    size_t choice = gsel_rng_below(&chain->rng, 2 * (size_t)update->evidence->p);
    int kept = choice % 2 ? edge->a : edge->b, old = edge->a + edge->b - kept;
    int next = (int)(choice / 2);
    if (gsel_rng_uniform(&chain->rng) > update->evidence->tables[group].likeness[old][next] ||
        next == kept || gsel_exact_has(&chain->graphs[group], kept, next))
        return;

    gsel_exact_graph proposal = chain->graphs[group];
    gsel_exact_toggle(&proposal, kept, old);
    gsel_exact_toggle(&proposal, kept, next);
    double change = change_to(update, group, &proposal);
    double prior =
        prior_log_odds(update, group, kept, next) - prior_log_odds(update, group, kept, old);
    if (log(gsel_rng_uniform(&chain->rng)) < change + prior) {
        toggle(update, group, kept, old);
        toggle(update, group, kept, next);
        chain->gains[group] += change;
        *edge = (gsel_feature){kept, next};
    }
}

/* Swaps keep the number of edges, so how many are tried may depend on it. */
static void swap_ends(const gsel_exact_update *update, int group)
{
    gsel_feature edges[GSEL_COUNT(update->chain->patterns)];
    int p = update->evidence->p, count = 0;
    for (int a = 0; a < p; a++)
        for (int b = 0; b < a; b++)
            if (gsel_exact_has(&update->chain->graphs[group], a, b))
                edges[count++] = (gsel_feature){a, b};
    for (int left = 2 * p * count; left > 0 && !update->evidence->outcome; left--)
        swap_end(update, group, &edges[gsel_rng_below(&update->chain->rng, count)]);
}

void gsel_exact_sweep(const gsel_exact_update *update)
{
    int p = update->evidence->p;
    for (int group = 0; group < update->q && update->step->age == 0; group++)
        start(update, group);
    int together = update->prior.of->joins_groups ? update->q : 1;
    for (int first = 0; first < update->q; first += together)
        for (int a = 0; a < p; a++)
            for (int b = a + 1; b < p && !update->evidence->outcome; b++)
                update_pattern(update, a, b, first, together);
    for (int group = 0; group < update->q; group++)
        swap_ends(update, group);
}
