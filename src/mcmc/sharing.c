#include "mcmc/sharing.h"

#include "base/numeric.h"
#include "mcmc/chains.h"

enum { COMMON = 1 }; /* the class that expects every group to join; later ones expect a subset */

typedef struct beta_prior {
    double a, b;
} beta_prior;

#define BACKGROUND_CHANCE                                                                          \
    (beta_prior)                                                                                   \
    {                                                                                              \
        1, 6                                                                                       \
    }
#define COMMON_CHANCE                                                                              \
    (beta_prior)                                                                                   \
    {                                                                                              \
        3, 0.3                                                                                     \
    }
#define SUBSET_CHANCE                                                                              \
    (beta_prior)                                                                                   \
    {                                                                                              \
        0.2, 0.2                                                                                   \
    }
/* Chances stay this far inside (0, 1), so that no product over the groups underflows. */
static const double MARGIN = 1e-4;

/* Dirichlet counts. The subset classes divide theirs, so that few of them are used. */
#define EMPTY_COUNT 3
#define BACKGROUND_COUNT 0.5
#define COMMON_COUNT 0.5
#define SUBSETS_COUNT 0.5
static const double ATOM_COUNTS[1 + GSEL_MAX_ATOMS] = {0.6, 3, 0.2, 0.05, 0.05};

#define SLAB_SHAPE 3
/* of the inverse gamma prior on the slab's variance */

/* The counts: these, then for each class its slots and how many of them each group has. */
enum { WEIGHTS, SQUARES, ATOMS, CLASSES = ATOMS + 1 + GSEL_MAX_ATOMS };

static size_t class_counts_at(const gsel_sharing *sharing, int k)
{
    return CLASSES + (size_t)k * (1 + sharing->q);
}

size_t gsel_sharing_counts(const gsel_sharing *sharing)
{
    return class_counts_at(sharing, sharing->classes);
}

static beta_prior chance_prior(int k)
{
    return k == GSEL_BACKGROUND ? BACKGROUND_CHANCE : k == COMMON ? COMMON_CHANCE : SUBSET_CHANCE;
}

static double class_count(const gsel_sharing *sharing, int k)
{
    return k == GSEL_BACKGROUND ? BACKGROUND_COUNT
           : k == COMMON        ? COMMON_COUNT
                                : SUBSETS_COUNT / (sharing->classes - 2);
}

static bool allowed(double chance)
{
    return chance > MARGIN && chance < 1 - MARGIN;
}

static double chance_of_any(const double *chances, int q)
{
    double any = 0;
    for (int x = 0; x < q; x++)
        any += (1 - any) * chances[x];
    return any;
}

static void draw_dirichlet(double *shapes, int count, gsel_rng *rng)
{
    double total = 0;
    for (int i = 0; i < count; i++)
        total += shapes[i] = gsel_rng_gamma(rng, shapes[i]) + 1e-30;
    for (int i = 0; i < count; i++)
        shapes[i] /= total;
}

/* Everything but the chances has a conjugate update. */
static void draw_shares(gsel_sharing *sharing, size_t slots, const int64_t *counts, gsel_rng *rng)
{
    double shares[1 + GSEL_MAX_CLASSES] = {EMPTY_COUNT + (double)slots};
    for (int k = 0; k < sharing->classes; k++) {
        double members = (double)counts[class_counts_at(sharing, k)];
        shares[1 + k] = class_count(sharing, k) + members;
        shares[0] -= members;
    }
    draw_dirichlet(shares, 1 + sharing->classes, rng);
    sharing->empty_share = shares[0];
    for (int k = 0; k < sharing->classes; k++) {
        sharing->class_shares[k] = shares[1 + k];
        sharing->class_weights[k] = shares[1 + k] / chance_of_any(sharing->chances[k], sharing->q);
    }

    for (int atom = 0; atom <= sharing->atoms; atom++)
        sharing->atom_shares[atom] = ATOM_COUNTS[atom] + (double)counts[ATOMS + atom];
    draw_dirichlet(sharing->atom_shares, 1 + sharing->atoms, rng);

    double scale = (SLAB_SHAPE - 1) * sharing->slab_centre + gsel_unfixed(counts[SQUARES]) / 2;
    sharing->slab.variance =
        scale / gsel_rng_gamma(rng, SLAB_SHAPE + 1.5 * (double)counts[WEIGHTS]);
}

gsel_sharing gsel_sharing_draw(int q, double slab_centre, gsel_rng *rng)
{
    static const int64_t nothing[CLASSES + GSEL_MAX_CLASSES * (1 + GSEL_MAX_GROUPS)];
    gsel_sharing sharing = {.q = q,
                            .classes = q <= 2 ? q : GSEL_MIN(2 + q, GSEL_MAX_CLASSES),
                            .atoms = GSEL_MIN(q / 2, GSEL_MAX_ATOMS),
                            .slab_centre = slab_centre,
                            .slab.moment = true};
    for (int k = 0; k < sharing.classes; k++) {
        beta_prior prior = chance_prior(k);
        for (double *chance = sharing.chances[k]; chance < sharing.chances[k] + q; chance++)
            while (!allowed(*chance))
                *chance = gsel_rng_beta(rng, prior.a, prior.b);
    }
    draw_shares(&sharing, 0, nothing, rng);
    return sharing;
}

void gsel_sharing_start(gsel_sharing *sharing, int p, gsel_rng *rng)
{
    double density = GSEL_MIN(exp2(3 * gsel_rng_uniform(rng) - 1) / p, 0.8);
    sharing->empty_share = 1 - density;
    for (int k = 0; k < sharing->classes; k++) {
        for (int x = 0; k > COMMON && x < sharing->q; x++)
            sharing->chances[k][x] = 0.25 + 0.5 * gsel_rng_uniform(rng);
        sharing->class_shares[k] = density / sharing->classes;
        sharing->class_weights[k] =
            sharing->class_shares[k] / chance_of_any(sharing->chances[k], sharing->q);
    }
}

/* Each class's joint probability with the slot's pattern and atoms. */
static void weigh_classes(const gsel_sharing *sharing, gsel_slot slot, double *weights)
{
    double atoms = 1;
    bool tied = false;
    for (int x = 0; x < sharing->q; x++) {
        atoms *= *slot.pattern >> x & 1 ? sharing->atom_shares[slot.atoms[x]] : 1;
        tied |= slot.atoms[x] != 0;
    }
    for (int k = 0; k < sharing->classes; k++) {
        const double *chances = sharing->chances[k];
        double weight = sharing->class_weights[k] * (k == GSEL_BACKGROUND ? !tied : atoms);
        for (int x = 0; x < sharing->q; x++)
            weight *= *slot.pattern >> x & 1 ? chances[x] : 1 - chances[x];
        weights[k] = weight;
    }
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
    if (!*slot.pattern)
        return log(sharing->empty_share);
    double weights[GSEL_MAX_CLASSES], total = 0;
    weigh_classes(sharing, slot, weights);
    for (int k = 0; k < sharing->classes; k++)
        total += weights[k];
    double sum = log(total);
    for (uint64_t rest = distinct_weights(slot); rest; rest &= rest - 1)
        sum += gsel_slab_log_density(sharing->slab, slot.weights[__builtin_ctzll(rest)]);
    return sum;
}

void gsel_sharing_count(const gsel_sharing *sharing, gsel_slot slot, gsel_rng *rng, int64_t *counts)
{
    double weights[GSEL_MAX_CLASSES];
    weigh_classes(sharing, slot, weights);
    int k = gsel_rng_choice(rng, weights, sharing->classes);
    int64_t *of_class = counts + class_counts_at(sharing, k);
    of_class[0]++;
    for (uint64_t rest = *slot.pattern; rest; rest &= rest - 1) {
        int x = __builtin_ctzll(rest);
        of_class[1 + x]++;
        counts[ATOMS + slot.atoms[x]] += k != GSEL_BACKGROUND;
    }
    for (uint64_t rest = distinct_weights(slot); rest; rest &= rest - 1) {
        double weight = slot.weights[__builtin_ctzll(rest)];
        counts[WEIGHTS]++;
        counts[SQUARES] += gsel_fixed(weight * weight);
    }
}

/* One class's chances. But for the condition that some group joins they would be conjugate, with
 * posterior[x]; Metropolis moves put that right. */
typedef struct chance_update {
    int q;
    double slots, *chances;
    beta_prior posterior[GSEL_MAX_GROUPS];
    gsel_rng *rng;
} chance_update;

static void try_chances(const chance_update *update, int first, int end, const double *proposed,
                        double log_ratio)
{
    double before = chance_of_any(update->chances, update->q), old[GSEL_MAX_GROUPS];
    for (int x = first; x < end; x++)
        if (!allowed(proposed[x]))
            return;
    for (int x = first; x < end; x++) {
        old[x] = update->chances[x];
        update->chances[x] = proposed[x];
    }
    if (update->slots > 0)
        log_ratio += update->slots * log(before / chance_of_any(update->chances, update->q));
    if (log_ratio < 0 && log(gsel_rng_uniform(update->rng)) >= log_ratio)
        for (int x = first; x < end; x++)
            update->chances[x] = old[x];
}

/* Moves the log odds of some groups by one common step. */
static void shift_chances(const chance_update *update, int first, int end, double spread)
{
    double step = spread * gsel_rng_normal(update->rng), factor = exp(step);
    double proposed[GSEL_MAX_GROUPS], log_ratio = 0;
    for (int x = first; x < end; x++) {
        beta_prior posterior = update->posterior[x];
        double total = 1 + (factor - 1) * update->chances[x];
        proposed[x] = update->chances[x] * factor / total;
        log_ratio += posterior.a * step - (posterior.a + posterior.b) * log(total);
    }
    try_chances(update, first, end, proposed, log_ratio);
}

static void update_chances(gsel_sharing *sharing, int k, const int64_t *counts, gsel_rng *rng)
{
    chance_update update = {sharing->q, (double)counts[0], sharing->chances[k], .rng = rng};
    beta_prior prior = chance_prior(k);
    double proposed[GSEL_MAX_GROUPS], overlaps = -update.slots;
    for (int x = 0; x < sharing->q; x++) {
        double joined = (double)counts[1 + x];
        beta_prior posterior = {prior.a + joined, prior.b + update.slots - joined};
        update.posterior[x] = posterior;
        overlaps += joined;
        proposed[x] = gsel_rng_beta(rng, posterior.a, posterior.b);
        try_chances(&update, x, x + 1, proposed, 0);
        if (update.slots > 0)
            shift_chances(&update, x, x + 1, 2 * sqrt(1 / posterior.a + 1 / posterior.b));
    }
    /* Only slots with several groups tell the chances' common level. */
    if (update.slots > 0)
        shift_chances(&update, 0, sharing->q, 2 / sqrt(2 + overlaps));
}

void gsel_sharing_update(gsel_sharing *sharing, size_t slots, const int64_t *counts, gsel_rng *rng)
{
    for (int k = 0; k < sharing->classes && sharing->q > 1; k++)
        update_chances(sharing, k, counts + class_counts_at(sharing, k), rng);
    draw_shares(sharing, slots, counts, rng);
}

void gsel_sharing_add_links(const gsel_sharing *sharing, double *links)
{
    double density[GSEL_MAX_GROUPS] = {0};
    for (int k = 0; k < sharing->classes; k++)
        for (int x = 0; x < sharing->q; x++)
            density[x] += sharing->class_weights[k] * sharing->chances[k][x];
    for (int x = 0; x < sharing->q; x++) {
        for (int h = x + 1; h < sharing->q; h++) {
            double covariance = -density[x] * density[h];
            for (int k = 0; k < sharing->classes; k++)
                covariance +=
                    sharing->class_weights[k] * sharing->chances[k][x] * sharing->chances[k][h];
            double variances = density[x] * (1 - density[x]) * density[h] * (1 - density[h]);
            *links++ += covariance > GSEL_LINK_CORRELATION * sqrt(variances);
        }
    }
}

double gsel_sharing_link_prior(int q)
{
    enum { DRAWS = 4000 };
    int draws = DRAWS / q;
    gsel_rng rng = gsel_rng_start((gsel_stream){{0}});
    double links[GSEL_MAX_GROUPS * (GSEL_MAX_GROUPS - 1) / 2] = {0}, sum = 0;
    for (int draw = 0; draw < draws; draw++) {
        gsel_sharing sharing = gsel_sharing_draw(q, 1, &rng);
        gsel_sharing_add_links(&sharing, links);
    }
    for (size_t link = 0; link < gsel_pairs(q); link++)
        sum += links[link];
    return round(100 * sum / ((double)gsel_pairs(q) * draws)) / 100;
}
