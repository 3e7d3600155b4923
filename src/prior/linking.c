#include "prior/linking.h"

enum { MOST_SIZES = GSEL_MAX_LINKED_GROUPS + 1, MOST_LINKS = MOST_SIZES * (MOST_SIZES - 1) / 2 };

typedef struct chain_state {
    gsel_rng rng;
    double theta[MOST_LINKS], link_sums[MOST_LINKS];
    double tables[]; /* each pattern's probability, then its logarithm */
} chain_state;

typedef struct gsel_linking {
    int q, links, rounds;
    size_t terms, patterns, first_link;
    gsel_slab slab;
    double theta_shape, theta_rate, link_prior;
    int points;
    double *masses, *powers; /* the grid of nu: [points], and e^(k nu) as [q + 1][points] */
    gsel_state states;
} gsel_linking;

/* A term's counts are how many groups have it, then for each link whether both do. */
static const int64_t *shared_counts(const gsel_linking *linking, const int64_t *counts)
{
    return counts + linking->q + 1;
}

static chain_state *state_of(const gsel_linking *linking, int chain)
{
    return gsel_state_item(&linking->states, chain);
}

/* The trapezoid rule, whose error falls exponentially with the distance to the integrand's poles
 * (at least pi / q) over the step. Both tails are geometric and are lumped into the end points. */
static void lay_grid(gsel_linking *linking, double a, double b, gsel_arena *arena)
{
    double spread = sqrt(1 / a + 1 / b), step = fmin(fmin(0.6, 2.0 / linking->q), spread);
    double mode = log(a / b), low = mode - fmin(14 + 3 * linking->q, 40 * spread);
    int points = (int)((mode + fmin(12, 12 * spread) - low) / step) + 1;
    linking->points = (int)gsel_round_up(points, 4);
    linking->masses = GSEL_NEW(arena, double, linking->points);
    linking->powers = GSEL_NEW(arena, double, (linking->q + 1) * linking->points);
    if (arena->failed)
        return;

    double total = 0;
    for (int i = 0; i < linking->points; i++) {
        double nu = low + i * step;
        double mass = exp(a * (nu - mode) - (a + b) * (gsel_softplus(nu) - gsel_softplus(mode)));
        if (i == 0 || i == linking->points - 1)
            mass /= -expm1(-step * (i == 0 ? a : b));
        total += linking->masses[i] = mass;
        for (int size = 0; size <= linking->q; size++)
            linking->powers[size * linking->points + i] = exp(fmax(size * nu, -600));
    }
    for (int i = 0; i < linking->points; i++)
        linking->masses[i] /= total;
}

/* P(d) = exp(2 sum theta d d) integrals[|d|], where `totals` sums that exponential by size. */
static void integrate(const gsel_linking *linking, const double *totals, double *integrals)
{
    enum { BLOCK = 4 };
    double sums[MOST_SIZES][BLOCK] = {{0}};
    for (int start = 0; start < linking->points; start += BLOCK) {
        const double *powers = linking->powers + start;
        double ratio[BLOCK] = {0};
        for (int size = 0; size <= linking->q; size++)
            for (int i = 0; i < BLOCK; i++)
                ratio[i] += totals[size] * powers[size * linking->points + i];
        for (int i = 0; i < BLOCK; i++)
            ratio[i] = linking->masses[start + i] / ratio[i];
        for (int size = 0; size <= linking->q; size++)
            for (int i = 0; i < BLOCK; i++)
                sums[size][i] += ratio[i] * powers[size * linking->points + i];
    }
    for (int size = 0; size <= linking->q; size++)
        integrals[size] = sums[size][0] + sums[size][1] + sums[size][2] + sums[size][3];
}

/* Sets the tables to 2 sum theta d d and its exponential. */
static void tabulate_energies(const gsel_linking *linking, chain_state *state)
{
    double *weight = state->tables, *energy = weight + linking->patterns;
    energy[0] = 0;
    weight[0] = 1;
    for (size_t pattern = 1; pattern < linking->patterns; pattern++) {
        size_t rest = pattern & (pattern - 1);
        energy[pattern] = energy[rest];
        for (size_t left = rest; left; left &= left - 1)
            energy[pattern] +=
                2 * state->theta[gsel_pair_index(linking->q, __builtin_ctzll(pattern),
                                                 __builtin_ctzll(left))];
        weight[pattern] = exp(energy[pattern]);
    }
}

static void tabulate_prior(const gsel_linking *linking, chain_state *state)
{
    double totals[MOST_SIZES] = {0}, integrals[MOST_SIZES], logs[MOST_SIZES] = {0};
    tabulate_energies(linking, state);
    for (size_t pattern = 0; pattern < linking->patterns; pattern++)
        totals[__builtin_popcountll(pattern)] += state->tables[pattern];
    integrate(linking, totals, integrals);
    for (int size = 0; size <= linking->q; size++)
        logs[size] = log(integrals[size]);
    for (size_t pattern = 0; pattern < linking->patterns; pattern++) {
        state->tables[pattern] *= integrals[__builtin_popcountll(pattern)];
        state->tables[linking->patterns + pattern] += logs[__builtin_popcountll(pattern)];
    }
}

static double draw_strength(const gsel_linking *linking, gsel_rng *rng)
{
    return gsel_rng_gamma(rng, linking->theta_shape) / linking->theta_rate + 1e-300;
}

void *gsel_linking_create(gsel_prior_plan plan, gsel_sampler *sampler, gsel_arena *arena)
{
    const gsel_job *job = sampler->job;
    const gsel_settings *settings = job->settings;
    gsel_linking *linking = GSEL_NEW(arena, gsel_linking, 1);
    if (!linking)
        return NULL;
    int q = linking->q = job->data->shape.q;
    linking->links = (int)gsel_pairs(q);
    linking->terms = plan.terms;
    linking->slab.variance = plan.slab_variance;
    /* The links mix better with more moves, which few links, or a long sweep, can afford. */
    linking->rounds =
        (int)GSEL_MIN(1 + 16 / GSEL_MAX(linking->links, 1) + plan.terms / (200 * (size_t)q * q), 6);
    linking->patterns = (size_t)1 << q;
    linking->first_link = q > 1 ? gsel_sampler_track(sampler, GSEL_LINK_PROBABILITY) : 0;
    linking->theta_shape = gsel_settings_number(settings, "theta_shape");
    linking->theta_rate = gsel_settings_number(settings, "theta_rate");
    linking->link_prior = gsel_settings_number(settings, "link_prior");
    linking->states = gsel_sampler_add_state(
        sampler, sizeof(chain_state) + 2 * linking->patterns * sizeof(double), GSEL_PER_CHAIN,
        arena);
    lay_grid(linking, gsel_settings_number(settings, "nu_a"),
             gsel_settings_number(settings, "nu_b"), arena);
    sampler->counts = q + 1 + linking->links;

    for (int chain = 0; chain < sampler->chains && !arena->failed; chain++) {
        chain_state *start = state_of(linking, chain);
        start->rng =
            gsel_rng_start(gsel_stream_numbered(gsel_stream_named(job->stream, "links"), chain));
        for (int link = 0; link < linking->links; link++)
            if (gsel_rng_uniform(&start->rng) < linking->link_prior)
                start->theta[link] = fmin(draw_strength(linking, &start->rng), 4.0 / q);
        tabulate_prior(linking, start);
    }
    return linking;
}

gsel_term_prior gsel_linking_present(const void *context, int chain)
{
    return (gsel_term_prior){((const gsel_linking *)context)->slab,
                             .empty_chance = state_of(context, chain)->tables[0]};
}

const double *gsel_linking_patterns(const void *context, int chain)
{
    return state_of(context, chain)->tables;
}

double gsel_linking_log_density(const void *context, int chain, gsel_term_state term)
{
    const gsel_linking *linking = context;
    return state_of(linking, chain)->tables[linking->patterns + *term.pattern] +
           gsel_own_weights_log_density(linking->slab, term);
}

void gsel_linking_count(void *context, const gsel_block *block, int64_t *counts)
{
    int q = ((const gsel_linking *)context)->q;
    GSEL_FOR_OCCUPIED (index, block->states, block->count) {
        uint64_t pattern = block->states.pattern[index];
        counts[__builtin_popcountll(pattern)]++;
        GSEL_FOR_GROUPS (h, pattern)
            GSEL_FOR_GROUPS (x, pattern & ((UINT64_C(1) << h) - 1))
                counts[q + 1 + gsel_pair_index(q, x, h)]++;
    }
}

/* The likelihood of one link's strength, with the others fixed. */
typedef struct link_likelihood {
    double terms_of_size[MOST_SIZES], shared;
    double apart[MOST_SIZES], together[MOST_SIZES]; /* totals by size, at theta = 0 */
} link_likelihood;

static double log_likelihood(const gsel_linking *linking, const link_likelihood *link, double theta)
{
    double totals[MOST_SIZES] = {0}, integrals[MOST_SIZES], factor = exp(2 * theta);
    for (int size = 0; size <= linking->q; size++)
        totals[size] = link->apart[size] + factor * link->together[size];
    /* Beyond this the tables would overflow; the prior has no mass worth the name there. */
    if (!(totals[linking->q] < 1e200))
        return -INFINITY;
    integrate(linking, totals, integrals);
    double sum = 2 * theta * link->shared;
    for (int size = 0; size <= linking->q; size++)
        if (link->terms_of_size[size] > 0)
            sum += link->terms_of_size[size] * log(integrals[size]);
    return sum;
}

/* A link is switched on or off, with a strength from the prior while off, and then a random walk
 * moves its strength. Returns the conditional probability that it is on. */
static double move_link(const gsel_linking *linking, const link_likelihood *link, double *theta,
                        gsel_rng *rng)
{
    double strength = *theta > 0 ? *theta : draw_strength(linking, rng);
    double on = log_likelihood(linking, link, strength);
    double odds = linking->link_prior / (1 - linking->link_prior) *
                  exp(on - log_likelihood(linking, link, 0));
    double uniform = gsel_rng_uniform(rng);
    if (*theta > 0 ? uniform * odds < 1 : uniform > odds) {
        *theta = 0;
    } else {
        double step = gsel_rng_normal(rng) * 3 / sqrt(4 + link->shared * gsel_rng_uniform(rng));
        double proposal = strength * exp(step);
        double log_ratio = log_likelihood(linking, link, proposal) - on +
                           linking->theta_shape * step -
                           linking->theta_rate * (proposal - strength);
        *theta = log(gsel_rng_uniform(rng)) < log_ratio ? proposal : strength;
    }
    return 1 - 1 / (1 + odds);
}

static double update_link(const gsel_linking *linking, chain_state *state, int x, int h,
                          const int64_t *counts)
{
    size_t index = gsel_pair_index(linking->q, x, h), both = (size_t)1 << x | (size_t)1 << h;
    link_likelihood link = {.shared = (double)shared_counts(linking, counts)[index]};
    link.terms_of_size[0] = (double)linking->terms;
    for (int size = 1; size <= linking->q; size++)
        link.terms_of_size[0] -= link.terms_of_size[size] = (double)counts[size];

    double *weight = state->tables, undo = exp(-2 * state->theta[index]);
    for (size_t pattern = 0; pattern < linking->patterns; pattern++) {
        if ((pattern & both) == both)
            link.together[__builtin_popcountll(pattern)] += weight[pattern] * undo;
        else
            link.apart[__builtin_popcountll(pattern)] += weight[pattern];
    }
    double probability = move_link(linking, &link, &state->theta[index], &state->rng);
    double change = undo * exp(2 * state->theta[index]);
    for (size_t pattern = both; pattern < linking->patterns; pattern = (pattern + 1) | both)
        weight[pattern] *= change;
    return probability;
}

void gsel_linking_update(void *context, const gsel_step *step, const int64_t *counts)
{
    const gsel_linking *linking = context;
    if (linking->links == 0)
        return;
    chain_state *state = state_of(linking, step->chain);
    tabulate_energies(linking, state);
    for (int round = 0; round < linking->rounds; round++) {
        for (int x = 0, link = 0; x < linking->q; x++) {
            for (int h = x + 1; h < linking->q; h++, link++) {
                double probability = update_link(linking, state, x, h, counts);
                if (step->phase == GSEL_KEPT)
                    state->link_sums[link] += probability / linking->rounds;
            }
        }
    }
    tabulate_prior(linking, state);
}

void gsel_linking_collect(void *context, int chain, int64_t *sums)
{
    const gsel_linking *linking = context;
    gsel_move_sums(state_of(linking, chain)->link_sums, linking->links, sums + linking->first_link);
}

double gsel_linking_link_prior(const void *context)
{
    return ((const gsel_linking *)context)->link_prior;
}
