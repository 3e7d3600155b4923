#include "mcmc/sharing.h"

#include <string.h>

#include "base/numeric.h"
#include "mcmc/chains.h"

enum { NOBODY, EVERYBODY, FIRST_SUBSET };

/* Beta and Dirichlet counts. The subsets divide theirs, so that few of them are used. */
#define EVERYBODY_COUNT 0.4
#define SUBSETS_COUNT 0.4
#define LEVEL_SHAPE 0.5
#define DENSITY_SHAPE 2
#define DROPOUT_A 0.7
#define DROPOUT_B 12
static const double ATOM_COUNTS[1 + GSEL_MAX_ATOMS] = {0.6, 3, 0.2, 0.05, 0.05};

/* A subset is all groups with this chance, which is how a family is found among many groups: it
 * takes a slot or two and shrinks to fit them. Otherwise every size from 2 up is equally likely. */
static const double FULL_SUBSET = 0.25;

#define SLAB_SHAPE 10

/* Rates stay this far inside (0, 1), so that a product over the groups has a finite logarithm. */
static const double SMALLEST_RATE = 1e-12, SMALLEST_LEVEL = 1e-9;

/* The counts: these, then for each family its slots, and for each group its edges and its ties. */
enum { WEIGHTS, SQUARES, ATOMS, FAMILIES = ATOMS + 1 + GSEL_MAX_ATOMS };
enum { MOST_COUNTS = FAMILIES + GSEL_MAX_FAMILIES * (1 + 2 * GSEL_MAX_GROUPS) };

static size_t slots_at(const gsel_sharing *sharing, int family)
{
    return FAMILIES + (size_t)family * (1 + 2 * sharing->q);
}

static size_t edges_at(const gsel_sharing *sharing, int family, int group)
{
    return slots_at(sharing, family) + 1 + 2 * (size_t)group;
}

size_t gsel_sharing_counts(const gsel_sharing *sharing)
{
    return slots_at(sharing, sharing->families);
}

/* The prior count of slots without an edge. It guards against the ridge along which many tiny
 * weights fit as well as a few real ones. */
static double absent_count(const gsel_sharing *sharing)
{
    return 2 * sharing->p;
}

static double draw_rate(double a, double b, gsel_rng *rng)
{
    return fmin(fmax(gsel_rng_beta(rng, a, b), SMALLEST_RATE), 1 - SMALLEST_RATE);
}

static void draw_dirichlet(double *shapes, int count, gsel_rng *rng)
{
    double total = 0;
    for (int i = 0; i < count; i++)
        total += shapes[i] = gsel_rng_gamma(rng, shapes[i]) + 1e-30;
    for (int i = 0; i < count; i++)
        shapes[i] /= total;
}

static uint64_t draw_subset(int q, gsel_rng *rng)
{
    int size = gsel_rng_uniform(rng) < FULL_SUBSET ? q : 2 + (int)gsel_rng_below(rng, q - 2);
    uint64_t members = 0;
    for (int x = 0; x < q; x++)
        if ((int)gsel_rng_below(rng, q - x) < size - __builtin_popcountll(members))
            members |= UINT64_C(1) << x;
    return members;
}

/* The prior odds of a subset with `others` members and one more, against the same without it. */
static double joining_odds(int q, int others)
{
    double by_size = others + 1 < q ? 1 : FULL_SUBSET * (q - 2) / (1 - FULL_SUBSET);
    return by_size * (others + 1) / (q - others);
}

static void update_subset(gsel_sharing *sharing, int family, const int64_t *counts, gsel_rng *rng)
{
    uint64_t *members = &sharing->members[family];
    double slots = (double)counts[slots_at(sharing, family)];
    if (slots == 0) {
        *members = draw_subset(sharing->q, rng);
        return;
    }
    for (int x = 0; x < sharing->q; x++) {
        uint64_t bit = UINT64_C(1) << x;
        int others = __builtin_popcountll(*members & ~bit);
        const int64_t *edges = counts + edges_at(sharing, family, x), *ties = edges + 1;
        if (others < 2 || *ties > 0)
            continue;
        double density = sharing->densities[x], dropout = sharing->dropout;
        double log_ratio = (double)*edges * log((1 - dropout) * sharing->atom_shares[0] / density) +
                           (slots - (double)*edges) * log(dropout / (1 - density));
        double odds = joining_odds(sharing->q, others) * exp(log_ratio);
        *members = gsel_rng_uniform(rng) * (1 + odds) > 1 ? *members | bit : *members & ~bit;
    }
}

/* Given the level, a density is Beta(DENSITY_SHAPE, this), with a mean a little below the level. */
static double density_b(const gsel_sharing *sharing, double level)
{
    return absent_count(sharing) + DENSITY_SHAPE / level;
}

/* Of the level's logarithm, with the densities integrated out. */
static double level_log_posterior(const gsel_sharing *sharing, double level, const int64_t *with,
                                  const int64_t *without)
{
    double b = density_b(sharing, level);
    double sum = LEVEL_SHAPE * log(level) - absent_count(sharing) * level +
                 sharing->q * (gsel_log_gamma(DENSITY_SHAPE + b) - gsel_log_gamma(b));
    for (int x = 0; x < sharing->q; x++)
        sum += gsel_log_gamma(b + (double)without[x]) -
               gsel_log_gamma(DENSITY_SHAPE + b + (double)(with[x] + without[x]));
    return level > SMALLEST_LEVEL ? sum : -INFINITY;
}

/* The groups' densities scatter about a common level, so a small group borrows the others'. */
static void draw_densities(gsel_sharing *sharing, const int64_t *with, const int64_t *without,
                           gsel_rng *rng)
{
    double proposal = sharing->level * exp(1.5 * gsel_rng_normal(rng));
    if (log(gsel_rng_uniform(rng)) <
        level_log_posterior(sharing, proposal, with, without) -
            level_log_posterior(sharing, sharing->level, with, without))
        sharing->level = proposal;
    for (int x = 0; x < sharing->q; x++)
        sharing->densities[x] =
            draw_rate(DENSITY_SHAPE + (double)with[x],
                      density_b(sharing, sharing->level) + (double)without[x], rng);
}

/* `counts` covers the empty slots too. */
static void draw_parameters(gsel_sharing *sharing, const int64_t *counts, gsel_rng *rng)
{
    for (int k = FIRST_SUBSET; k < sharing->families; k++)
        update_subset(sharing, k, counts, rng);

    int64_t kept = 0, dropped = 0, own = 0, with[GSEL_MAX_GROUPS] = {0},
            without[GSEL_MAX_GROUPS] = {0};
    for (int x = 0; x < sharing->q; x++) {
        for (int k = 0; k < sharing->families; k++) {
            const int64_t *edges = counts + edges_at(sharing, k, x), *ties = edges + 1;
            bool member = sharing->members[k] >> x & 1;
            *(member ? &kept : &with[x]) += *edges;
            *(member ? &dropped : &without[x]) += counts[slots_at(sharing, k)] - *edges;
            own += member ? *edges - *ties : 0;
        }
    }
    draw_densities(sharing, with, without, rng);
    sharing->dropout = draw_rate(DROPOUT_A + (double)dropped, DROPOUT_B + (double)kept, rng);

    for (int k = 0; k < sharing->families; k++)
        sharing->family_shares[k] =
            (double)counts[slots_at(sharing, k)] +
            (k == NOBODY      ? absent_count(sharing)
             : k == EVERYBODY ? EVERYBODY_COUNT
                              : SUBSETS_COUNT / (sharing->families - FIRST_SUBSET));
    draw_dirichlet(sharing->family_shares, sharing->families, rng);

    for (int atom = 0; atom <= sharing->atoms; atom++)
        sharing->atom_shares[atom] =
            ATOM_COUNTS[atom] + (double)(atom ? counts[ATOMS + atom] : own);
    draw_dirichlet(sharing->atom_shares, 1 + sharing->atoms, rng);

    double scale = (SLAB_SHAPE - 1) * sharing->slab_centre + gsel_unfixed(counts[SQUARES]) / 2;
    sharing->slab.variance =
        scale / gsel_rng_gamma(rng, SLAB_SHAPE + 1.5 * (double)counts[WEIGHTS]);
}

gsel_sharing gsel_sharing_draw(int p, int q, double slab_centre, gsel_rng *rng)
{
    static const int64_t nothing[MOST_COUNTS];
    gsel_sharing sharing = {.p = p,
                            .q = q,
                            .families = q <= 2 ? q : GSEL_MIN(FIRST_SUBSET + q, GSEL_MAX_FAMILIES),
                            .atoms = GSEL_MIN(q / 2, GSEL_MAX_ATOMS),
                            .slab_centre = slab_centre,
                            .slab.moment = true,
                            .members[EVERYBODY] = gsel_group_range(0, q)};
    while (sharing.level <= SMALLEST_LEVEL)
        sharing.level = gsel_rng_gamma(rng, LEVEL_SHAPE) / absent_count(&sharing);
    draw_parameters(&sharing, nothing, rng);
    return sharing;
}

void gsel_sharing_start(gsel_sharing *sharing, gsel_rng *rng)
{
    double density = GSEL_MIN(exp2(3 * gsel_rng_uniform(rng) - 1) / sharing->p, 0.5);
    for (int x = 0; x < sharing->q; x++)
        sharing->level = sharing->densities[x] = density / 2;
    sharing->family_shares[NOBODY] = 1;
    for (int k = EVERYBODY; k < sharing->families; k++)
        sharing->family_shares[NOBODY] -= sharing->family_shares[k] =
            density / (k == EVERYBODY ? 2 : 20);
}

/* Each family's joint probability with a pattern and its atoms, and their total. */
static double weigh_families(const gsel_sharing *sharing, uint64_t pattern, const uint8_t *atoms,
                             double *weights)
{
    double as[2][GSEL_MAX_GROUPS], total = 0; /* each group's factor as outsider and as member */
    for (int x = 0; x < sharing->q; x++) {
        bool edge = pattern >> x & 1;
        as[0][x] = !edge ? 1 - sharing->densities[x] : atoms[x] ? 0 : sharing->densities[x];
        as[1][x] =
            edge ? (1 - sharing->dropout) * sharing->atom_shares[atoms[x]] : sharing->dropout;
    }
    for (int k = 0; k < sharing->families; k++) {
        double weight = sharing->family_shares[k];
        for (int x = 0; x < sharing->q; x++)
            weight *= as[sharing->members[k] >> x & 1][x];
        total += weights[k] = weight;
    }
    return total;
}

/* The groups that are the first to have their weight. */
static uint64_t distinct_weights(gsel_slot slot)
{
    uint64_t distinct = 0;
    unsigned seen = 0;
    for (uint64_t rest = *slot.pattern; rest; rest &= rest - 1) {
        int atom = slot.atoms[__builtin_ctzll(rest)];
        if (atom == 0 || !(seen >> atom & 1))
            distinct |= rest & -rest;
        seen |= 1u << atom;
    }
    return distinct;
}

double gsel_sharing_log_prior(const gsel_sharing *sharing, gsel_slot slot)
{
    double weights[GSEL_MAX_FAMILIES];
    double sum = log(weigh_families(sharing, *slot.pattern, slot.atoms, weights));
    for (uint64_t rest = distinct_weights(slot); rest; rest &= rest - 1)
        sum += gsel_slab_log_density(sharing->slab, slot.weights[__builtin_ctzll(rest)]);
    return sum;
}

void gsel_sharing_count(const gsel_sharing *sharing, gsel_slot slot, gsel_rng *rng, int64_t *counts)
{
    double weights[GSEL_MAX_FAMILIES];
    weigh_families(sharing, *slot.pattern, slot.atoms, weights);
    int family = gsel_rng_choice(rng, weights, sharing->families);
    counts[slots_at(sharing, family)]++;
    for (uint64_t rest = *slot.pattern; rest; rest &= rest - 1) {
        int x = __builtin_ctzll(rest);
        counts[edges_at(sharing, family, x)]++;
        counts[edges_at(sharing, family, x) + 1] += slot.atoms[x] != 0;
        counts[ATOMS + slot.atoms[x]]++;
    }
    for (uint64_t rest = distinct_weights(slot); rest; rest &= rest - 1) {
        double weight = slot.weights[__builtin_ctzll(rest)];
        counts[WEIGHTS]++;
        counts[SQUARES] += gsel_fixed(weight * weight);
    }
}

/* Nearly all empty slots are nobody's. The few whose members all dropped out are found by skipping
 * geometrically from one to the next. */
static void count_empty_slots(const gsel_sharing *sharing, int64_t empty, int64_t *counts,
                              gsel_rng *rng)
{
    double weights[GSEL_MAX_FAMILIES], total = weigh_families(sharing, 0, NULL, weights);
    double rate = fabs(log(weights[NOBODY] / total)), place = 0;
    counts[slots_at(sharing, NOBODY)] += empty;
    while ((place += ceil(-log(gsel_rng_uniform(rng)) / rate)) <= (double)empty) {
        int family =
            EVERYBODY + gsel_rng_choice(rng, weights + EVERYBODY, sharing->families - EVERYBODY);
        counts[slots_at(sharing, family)]++;
        counts[slots_at(sharing, NOBODY)]--;
    }
}

void gsel_sharing_update(gsel_sharing *sharing, size_t slots, const int64_t *counts, gsel_rng *rng)
{
    int64_t all[MOST_COUNTS], empty = (int64_t)slots;
    memcpy(all, counts, gsel_sharing_counts(sharing) * sizeof *all);
    for (int k = 0; k < sharing->families; k++)
        empty -= counts[slots_at(sharing, k)];
    count_empty_slots(sharing, empty, all, rng);
    draw_parameters(sharing, all, rng);
}

void gsel_sharing_add_links(const gsel_sharing *sharing, double *links)
{
    double chances[GSEL_MAX_GROUPS][GSEL_MAX_FAMILIES], overall[GSEL_MAX_GROUPS];
    for (int x = 0; x < sharing->q; x++) {
        overall[x] = 0;
        for (int k = 0; k < sharing->families; k++) {
            chances[x][k] = gsel_sharing_chance(sharing, k, x);
            overall[x] += sharing->family_shares[k] * chances[x][k];
        }
    }
    for (int x = 0; x < sharing->q; x++) {
        for (int h = x + 1; h < sharing->q; h++) {
            double covariance = -overall[x] * overall[h];
            for (int k = 0; k < sharing->families; k++)
                covariance += sharing->family_shares[k] * chances[x][k] * chances[h][k];
            double variances = overall[x] * (1 - overall[x]) * overall[h] * (1 - overall[h]);
            *links++ += covariance > GSEL_LINK_CORRELATION * sqrt(variances);
        }
    }
}

double gsel_sharing_link_prior(int p, int q)
{
    enum { DRAWS = 4000 };
    int draws = DRAWS / q;
    gsel_rng rng = gsel_rng_start((gsel_stream){{0}});
    double links[GSEL_MAX_GROUPS * (GSEL_MAX_GROUPS - 1) / 2] = {0}, sum = 0;
    for (int draw = 0; draw < draws; draw++) {
        gsel_sharing sharing = gsel_sharing_draw(p, q, 1, &rng);
        gsel_sharing_add_links(&sharing, links);
    }
    for (size_t link = 0; link < gsel_pairs(q); link++)
        sum += links[link];
    return round(100 * sum / ((double)gsel_pairs(q) * draws)) / 100;
}
