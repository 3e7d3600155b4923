#include "ising/exact_moves.h"

#include "base/numeric.h"
#include "graph/components.h"

typedef double gsel_mass;
#include "prior/pattern_masses.h"

/* Tuning. */
static const double TRIES_PER_SQUARED_CORRELATION = 2;
static const gsel_schedule_tuning SCHEDULE = {.longest_included_period = 1, .eagerness = 1};
enum { BATCH = 16 }; /* sweeps; only the surest sites have longer periods */

gsel_exact_chain gsel_exact_chain_place(int p, int q, gsel_layout *layout)
{
    size_t pairs = gsel_pairs(p), edges = q * pairs;
    gsel_exact_chain chain;
    chain.rngs = GSEL_PLACE(layout, gsel_exact_rngs, 1);
    chain.graphs = GSEL_PLACE(layout, gsel_exact_graph, q);
    chain.gains = GSEL_PLACE(layout, double, q);
    chain.patterns = GSEL_PLACE(layout, uint64_t, pairs);
    chain.sums = GSEL_PLACE(layout, double, edges);
    chain.histories = GSEL_PLACE(layout, gsel_site_history, edges);
    chain.schedules = GSEL_PLACE(layout, gsel_site_schedule, edges);
    return chain;
}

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
            if (gsel_rng_below(&update->chain->rngs->moves, p) == 0)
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
    double log_factors[GSEL_MAX_LINKED_GROUPS], chances[GSEL_MAX_LINKED_GROUPS];
    double weights[1 << GSEL_MAX_LINKED_GROUPS]; /* of the patterns */
    double occupied;                             /* the chance that it is not empty */
} conditional;

static void weigh_patterns(const gsel_exact_update *update, int a, int b, int first, int count,
                           conditional *given)
{
    const double *prior = update->prior.of->patterns(update->prior.context, update->step->chain);
    double odds[GSEL_MAX_LINKED_GROUPS];
    for (int i = 0; i < count; i++) {
        given->log_factors[i] = edge_evidence(update, first + i, a, b);
        odds[i] = exp(GSEL_MIN(given->log_factors[i], 600));
    }
    double total = gsel_weigh_patterns(prior, count, odds, given->weights, given->chances);
    given->occupied = total / (total + given->weights[0]);
}

static void learn_schedule(const gsel_exact_update *update, size_t site, double occupied)
{
    gsel_site_history *history = &update->chain->histories[site];
    gsel_site_learn(history, &(float){(float)occupied}, 1);
    update->chain->schedules[site] = gsel_site_plan(history, update->step, BATCH, SCHEDULE);
}

/* Most patterns are empty and stay so. An empty one is therefore visited at random, once in its
 * period on average, and the draw discounts the empty pattern by that rate to stay exact. */
static void update_pattern(const gsel_exact_update *update, int a, int b, int first, int count)
{
    gsel_exact_chain *chain = update->chain;
    size_t pairs = gsel_pairs(update->evidence->p),
           pair = gsel_pair_index(update->evidence->p, a, b);
    size_t site = first * pairs + pair;
    uint64_t old = chain->patterns[pair] >> first & ((1U << count) - 1);
    double rate = 1.0 / (GSEL_PERIOD_MASK(chain->schedules[site]) + 1);
    if (!old && gsel_rng_uniform(&chain->rngs->moves) > rate)
        return;
    conditional given;
    weigh_patterns(update, a, b, first, count, &given);
    if (update->evidence->outcome)
        return;

    /* An indicator's distance from its conditional probability has mean 0, and still has when
     * scaled by anything that does not depend on the pattern. This scale keeps estimates in [0, 1].
     */
    double scale = GSEL_MIN(1, rate / given.occupied) / (old ? 1 : rate);
    if (update->step->phase != GSEL_KEPT)
        learn_schedule(update, site, given.occupied);
    given.weights[0] *= rate;
    uint64_t pattern = gsel_rng_choice(&chain->rngs->moves, given.weights, 1 << count);
    for (int i = 0; i < count; i++) {
        int was = old >> i & 1, is = pattern >> i & 1;
        if (update->step->phase == GSEL_KEPT)
            chain->sums[site + i * pairs] += was + (given.chances[i] - was) * scale;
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

/* Moves the edge between `kept` and `old` to `next`, by the Metropolis rule. */
static void try_swap(const gsel_exact_update *update, int group, int kept, int old, int next)
{
    gsel_exact_chain *chain = update->chain;
    gsel_exact_graph proposal = chain->graphs[group];
    gsel_exact_toggle(&proposal, kept, old);
    gsel_exact_toggle(&proposal, kept, next);
    double change = change_to(update, group, &proposal);
    double prior =
        prior_log_odds(update, group, kept, next) - prior_log_odds(update, group, kept, old);
    if (log(gsel_rng_uniform(&chain->rngs->moves)) < change + prior) {
        toggle(update, group, kept, old);
        toggle(update, group, kept, next);
        chain->gains[group] += change;
    }
}

/* Offers each edge that only one of the pair has to the other. A swap changes neither which edges
 * those are nor the chance of trying, so it is its own reverse. */
static void swap_ends(const gsel_exact_update *update, int group, gsel_correlated_pair pair)
{
    const gsel_exact_graph *graph = &update->chain->graphs[group];
    int a = pair.first, b = pair.second;
    double rate = TRIES_PER_SQUARED_CORRELATION * pair.correlation * pair.correlation;
    for (int kept = 0; kept < update->evidence->p && !update->evidence->outcome; kept++) {
        bool has_a = gsel_exact_has(graph, kept, a), has_b = gsel_exact_has(graph, kept, b);
        if (kept != a && kept != b && has_a != has_b &&
            gsel_rng_uniform(&update->chain->rngs->moves) < rate)
            try_swap(update, group, kept, has_a ? a : b, has_a ? b : a);
    }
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
        for (size_t i = 0; i < update->correlated->count; i++)
            swap_ends(update, group, update->correlated->pairs[i]);
}
