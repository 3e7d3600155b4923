/* The learned prior's parameters: their own prior, and their update from the slots' counts. */
#include <string.h>

#include "base/numeric.h"
#include "mcmc/chains.h"
#include "mcmc/sharing_counts.h"

/* Dirichlet counts of the families. The subsets divide theirs, so that few of them are used; each
 * gets the last while the families are being searched for. */
static const double EVERYBODY_COUNT = 0.15, SUBSETS_COUNT = 0.05, SEARCHING_COUNT = 1.5;

/* During the search a member must have this share of a subset's edges. Otherwise subsets that are
 * too large can settle in together, and pass off their extra members as frequent dropouts. A
 * subset of very few slots is exempt, or it would be cut to fit them and lock them in. */
static const double SEARCHING_LOYALTY = 0.8, FEWEST_LOYALTY_SLOTS = 5;

/* A subset is all groups with at least this chance, which is how a family is found among many
 * groups: it takes a slot or two and shrinks to fit them. */
static const double FULL_SUBSET = 0.25, FEW_SUBSETS = 6;

/* Shapes: of the level's gamma prior, the densities' beta and the slab variance's inverse gamma. */
static const double LEVEL_SHAPE = 0.6, DENSITY_SHAPE = 2, SLAB_SHAPE = 10;

/* Beta counts of dropping out and of taking the first atom. How the other members divide among own
 * weights and later atoms is learned more slowly. */
static const double DROPOUT_A = 0.7, DROPOUT_B = 12, FIRST_ATOM_A = 3, FIRST_ATOM_B = 0.8;
static const double DEVIATION_COUNTS[1 + GSEL_MAX_ATOMS] = {5, 0, 2, 0.5, 0.5};

/* Rates stay this far inside (0, 1), so that a product over the groups has a finite logarithm. */
static const double SMALLEST_RATE = 1e-12, SMALLEST_LEVEL = 1e-10;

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

/* The prior chance of a size of subset. Every edge is in two slots, so a subset cut to fit one edge
 * would explain its pattern twice for the price of once; sizes with many subsets therefore pay for
 * the choice again. What that leaves goes to the full set. */
static double size_chance(int q, int size)
{
    double subsets = 1;
    for (int i = 0; i < size; i++)
        subsets *= (double)(q - i) / (i + 1);
    return (1 - FULL_SUBSET) / (q - 2) * fmin(FEW_SUBSETS / subsets, 1);
}

static uint64_t draw_subset(const gsel_sharing *sharing, gsel_rng *rng)
{
    int q = sharing->q, size = gsel_rng_choice(rng, sharing->size_chances, q + 1);
    uint64_t members = 0;
    for (int x = 0; x < q; x++)
        if ((int)gsel_rng_below(rng, q - x) < size - __builtin_popcountll(members))
            members |= UINT64_C(1) << x;
    return members;
}

/* The prior odds of a subset with `others` members and one more, against the same without it. */
static double joining_odds(const gsel_sharing *sharing, int others)
{
    const double *chances = sharing->size_chances;
    double by_size = sharing->searching ? 1 : chances[others + 1] / chances[others];
    return by_size * (others + 1) / (sharing->q - others);
}

static void update_subset(gsel_sharing *sharing, int family, const int64_t *counts, gsel_rng *rng)
{
    uint64_t *members = &sharing->members[family];
    double slots = (double)counts[slots_at(sharing, family)];
    if (slots == 0) {
        *members = draw_subset(sharing, rng);
        return;
    }
    for (int x = 0; x < sharing->q; x++) {
        uint64_t bit = UINT64_C(1) << x;
        int others = __builtin_popcountll(*members & ~bit);
        const int64_t *edges = counts + edges_at(sharing, family, x), *ties = edges + 1;
        if (others < 2 || (*ties > 0 && !sharing->searching))
            continue;
        double density = sharing->densities[x], dropout = sharing->dropout;
        double joins = (1 - dropout) * (sharing->searching ? 1 : sharing->atom_shares[0]);
        double log_ratio = (double)*edges * log(joins / density) +
                           (slots - (double)*edges) * log(dropout / (1 - density));
        bool casual = sharing->searching && slots >= FEWEST_LOYALTY_SLOTS &&
                      (double)*edges < SEARCHING_LOYALTY * slots;
        double odds = casual ? 0 : joining_odds(sharing, others) * exp(log_ratio);
        *members = gsel_rng_uniform(rng) * (1 + odds) > 1 ? *members | bit : *members & ~bit;
    }
}

/* A subset that repeats an earlier family hands over its slots and looks elsewhere. */
static void free_if_copy(gsel_sharing *sharing, int family, int64_t *counts, gsel_rng *rng)
{
    int64_t *own = counts + slots_at(sharing, family);
    for (int earlier = EVERYBODY; earlier < family && own[0] != 0; earlier++) {
        if (sharing->members[earlier] != sharing->members[family])
            continue;
        for (int i = 0; i <= 2 * sharing->q; i++) {
            counts[slots_at(sharing, earlier) + i] += own[i];
            own[i] = 0;
        }
        sharing->members[family] = draw_subset(sharing, rng);
    }
}

static double family_count(const gsel_sharing *sharing, int family)
{
    if (family < FIRST_SUBSET)
        return family == NOBODY ? absent_count(sharing) : EVERYBODY_COUNT;
    return sharing->searching ? SEARCHING_COUNT
                              : SUBSETS_COUNT / (sharing->families - FIRST_SUBSET);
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
    return sum;
}

/* Either a random walk, or a draw from the posterior that equal densities would give, which crosses
 * the many orders of magnitude that are possible when there are few edges. */
static void move_level(gsel_sharing *sharing, const int64_t *with, const int64_t *without,
                       gsel_rng *rng)
{
    double level = sharing->level, proposal = level * exp(gsel_rng_normal(rng)), log_ratio = 0;
    if (gsel_rng_bits(rng) % 4 != 0) {
        double shape = LEVEL_SHAPE, rate = absent_count(sharing);
        for (int x = 0; x < sharing->q; x++) {
            shape += (double)with[x];
            rate += (double)without[x];
        }
        proposal = gsel_rng_gamma(rng, shape) / rate;
        log_ratio = shape * log(level / proposal) - rate * (level - proposal);
    }
    log_ratio += level_log_posterior(sharing, proposal, with, without) -
                 level_log_posterior(sharing, level, with, without);
    if (proposal > SMALLEST_LEVEL && log(gsel_rng_uniform(rng)) < log_ratio)
        sharing->level = proposal;
}

/* The groups' densities scatter about a common level, so a small group borrows the others'. */
static void draw_densities(gsel_sharing *sharing, const int64_t *with, const int64_t *without,
                           gsel_rng *rng)
{
    move_level(sharing, with, without, rng);
    for (int x = 0; x < sharing->q; x++)
        sharing->densities[x] =
            draw_rate(DENSITY_SHAPE + (double)with[x],
                      density_b(sharing, sharing->level) + (double)without[x], rng);
}

static void draw_atom_shares(gsel_sharing *sharing, const int64_t *of_atom, int64_t own,
                             gsel_rng *rng)
{
    double *shares = sharing->atom_shares, deviations = 0, total = 0;
    for (int atom = 0; atom <= sharing->atoms; atom++) {
        if (atom == 1)
            continue;
        double count = (double)(atom ? of_atom[atom] : own);
        deviations += count;
        total += shares[atom] = gsel_rng_gamma(rng, DEVIATION_COUNTS[atom] + count) + 1e-30;
    }
    double first = draw_rate(FIRST_ATOM_A + (double)of_atom[1], FIRST_ATOM_B + deviations, rng);
    for (int atom = 0; atom <= sharing->atoms; atom++)
        shares[atom] = atom == 1 ? first : shares[atom] * (1 - first) / total;
}

static void draw_family_shares(gsel_sharing *sharing, const int64_t *counts, gsel_rng *rng)
{
    double total = 0;
    for (int k = 0; k < sharing->families; k++) {
        double shape = family_count(sharing, k) + (double)counts[slots_at(sharing, k)];
        total += sharing->family_shares[k] = gsel_rng_gamma(rng, shape) + 1e-30;
    }
    for (int k = 0; k < sharing->families; k++)
        sharing->family_shares[k] /= total;
}

static void draw_rates(gsel_sharing *sharing, const int64_t *counts, gsel_rng *rng)
{
    int64_t stayed = 0, dropped = 0, own_weights = 0;                    /* as members */
    int64_t with[GSEL_MAX_GROUPS] = {0}, without[GSEL_MAX_GROUPS] = {0}; /* as outsiders */
    for (int k = 0; k < sharing->families; k++) {
        int64_t slots = counts[slots_at(sharing, k)];
        for (int x = 0; x < sharing->q; x++) {
            int64_t edges = counts[edges_at(sharing, k, x)],
                    ties = counts[edges_at(sharing, k, x) + 1];
            if (sharing->members[k] >> x & 1) {
                stayed += edges;
                dropped += slots - edges;
                own_weights += edges - ties;
            } else {
                with[x] += edges;
                without[x] += slots - edges;
            }
        }
    }
    draw_densities(sharing, with, without, rng);
    sharing->dropout = draw_rate(DROPOUT_A + (double)dropped, DROPOUT_B + (double)stayed, rng);
    draw_atom_shares(sharing, counts + ATOMS, own_weights, rng);
}

/* A conjugate draw, or a random walk below the limit when that draw passes it. */
static void draw_slab(gsel_sharing *sharing, const int64_t *counts, gsel_rng *rng)
{
    double shape = SLAB_SHAPE + 1.5 * (double)counts[WEIGHTS], *variance = &sharing->slab.variance;
    double scale = (SLAB_SHAPE - 1) * sharing->slab_centre + gsel_unfixed(counts[SQUARES]) / 2;
    double drawn = scale / gsel_rng_gamma(rng, shape);
    if (sharing->slab_limit > 0 && drawn > sharing->slab_limit) {
        double step = gsel_rng_normal(rng) / sqrt(shape);
        drawn = *variance * exp(step);
        if (drawn > sharing->slab_limit ||
            log(gsel_rng_uniform(rng)) > scale * (1 / *variance - 1 / drawn) - shape * step)
            return;
    }
    *variance = drawn;
}

/* `counts` covers the empty slots too. */
static void draw_parameters(gsel_sharing *sharing, int64_t *counts, gsel_rng *rng)
{
    for (int k = FIRST_SUBSET; k < sharing->families; k++) {
        update_subset(sharing, k, counts, rng);
        if (sharing->searching)
            free_if_copy(sharing, k, counts, rng);
    }
    draw_rates(sharing, counts, rng);
    draw_family_shares(sharing, counts, rng);
    draw_slab(sharing, counts, rng);
}

gsel_sharing gsel_sharing_draw(int p, int q, double slab_centre, gsel_rng *rng)
{
    int64_t nothing[MOST_COUNTS] = {0};
    gsel_sharing sharing = {.p = p,
                            .q = q,
                            .families = q <= 2 ? q : GSEL_MIN(FIRST_SUBSET + q, GSEL_MAX_FAMILIES),
                            .atoms = GSEL_MIN(q / 2, GSEL_MAX_ATOMS),
                            .slab_centre = slab_centre,
                            .trial_family = -1,
                            .moved_group = -1,
                            .slab.moment = true,
                            .members[EVERYBODY] = gsel_group_range(0, q)};
    sharing.size_chances[q] = 1;
    for (int size = 2; size < q; size++)
        sharing.size_chances[q] -= sharing.size_chances[size] = size_chance(q, size);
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
    if (sharing->slab_limit > 0)
        sharing->slab.variance = fmin(sharing->slab.variance, sharing->slab_limit);
    sharing->family_shares[NOBODY] = 1;
    for (int k = EVERYBODY; k < sharing->families; k++)
        sharing->family_shares[NOBODY] -= sharing->family_shares[k] =
            density / (k == EVERYBODY ? 2 : 20);
}

/* What a subset must hold to outlive the search. The more groups there are, the more slots one can
 * fit by chance, and a chain would be slow to let them go. */
static double fewest_slots(const gsel_sharing *sharing)
{
    return fmin(5 + 0.5 * sharing->q, 15);
}

/* The subset is drawn by its share, which the trial does not change. */
void gsel_sharing_announce_trial(gsel_sharing *sharing, gsel_rng *rng)
{
    if (sharing->families <= FIRST_SUBSET)
        return;
    int family = FIRST_SUBSET + gsel_rng_choice(rng, sharing->family_shares + FIRST_SUBSET,
                                                sharing->families - FIRST_SUBSET);
    sharing->trial_group = (int)gsel_rng_below(rng, sharing->q);
    if (__builtin_popcountll(sharing->members[family] & ~(UINT64_C(1) << sharing->trial_group)) > 1)
        sharing->trial_family = family;
}

/* `empty` of the family's slots have no edge, and were not weighed by the pieces. */
static void judge_trial(gsel_sharing *sharing, int64_t empty, int64_t *counts, gsel_rng *rng)
{
    int family = sharing->trial_family, x = sharing->trial_group;
    uint64_t *members = &sharing->members[family], bit = UINT64_C(1) << x;
    int direction = *members & bit ? -1 : 1;
    double to_join = log(joining_odds(sharing, __builtin_popcountll(*members & ~bit))) +
                     (double)empty * log(sharing->dropout / (1 - sharing->densities[x]));
    if (log(gsel_rng_uniform(rng)) >= direction * to_join + gsel_unfixed(counts[TRIAL_LOG_RATIO]))
        return;
    *members ^= bit;
    sharing->moved_group = x;
    int64_t ties = direction * counts[TRIAL_CHANGES];
    counts[edges_at(sharing, family, x)] += ties;
    counts[edges_at(sharing, family, x) + 1] += ties;
    counts[ATOMS + 1] += ties;
}

void gsel_sharing_update(gsel_sharing *sharing, size_t slots, const int64_t *counts, bool searching,
                         gsel_rng *rng)
{
    bool search_ends = sharing->searching && !searching;
    sharing->searching = searching;
    int64_t all[MOST_COUNTS], empty = (int64_t)slots;
    memcpy(all, counts, gsel_sharing_counts(sharing) * sizeof *all);
    for (int k = 0; k < sharing->families; k++)
        empty -= counts[slots_at(sharing, k)];
    gsel_sharing_count_empty(sharing, empty, all, rng);
    sharing->moved_group = -1;
    if (sharing->trial_family >= 0) {
        size_t at = slots_at(sharing, sharing->trial_family);
        judge_trial(sharing, all[at] - counts[at], all, rng);
    }
    sharing->trial_family = -1;
    draw_parameters(sharing, all, rng);
    sharing->silent = counts[WEIGHTS] == 0 && !searching &&
                      gsel_rng_uniform(rng) * (1 + sharing->no_edges_extra) > 1;
    for (int k = FIRST_SUBSET; search_ends && k < sharing->families; k++)
        if ((double)all[slots_at(sharing, k)] < fewest_slots(sharing))
            sharing->members[k] = sharing->members[EVERYBODY];
}
