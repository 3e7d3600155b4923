/* The learned prior at fixed parameters: a slot's probability and family, and the links. */
#include "mcmc/sharing.h"

#include <string.h>

#include "base/numeric.h"
#include "mcmc/chains.h"
#include "mcmc/sharing_counts.h"

size_t gsel_sharing_counts(const gsel_sharing *sharing)
{
    return slots_at(sharing, sharing->families);
}

/* Each family's joint probability with a pattern and its atoms, and their total. */
static double weigh_families(const gsel_sharing *sharing, uint64_t pattern, const uint8_t *atoms,
                             double *weights)
{
    double as[2][GSEL_MAX_GROUPS], total = 0; /* each group's factor as outsider and as member */
    uint64_t tied = 0;
    for (int x = 0; x < sharing->q; x++) {
        bool edge = pattern >> x & 1;
        tied |= (uint64_t)(edge && atoms[x]) << x;
        as[0][x] = edge ? sharing->densities[x] : 1 - sharing->densities[x];
        as[1][x] =
            edge ? (1 - sharing->dropout) * sharing->atom_shares[atoms[x]] : sharing->dropout;
    }
    for (int k = 0; k < sharing->families; k++) {
        double weight = tied & ~sharing->members[k] ? 0 : sharing->family_shares[k];
        for (int x = 0, end = weight > 0 ? sharing->q : 0; x < end; x++)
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
    if (sharing->silent && *slot.pattern)
        return -INFINITY;
    double weights[GSEL_MAX_FAMILIES];
    double sum = log(weigh_families(sharing, *slot.pattern, slot.atoms, weights));
    for (uint64_t rest = distinct_weights(slot); rest; rest &= rest - 1)
        sum += gsel_slab_log_density(sharing->slab, slot.weights[__builtin_ctzll(rest)]);
    return sum;
}

int gsel_sharing_count(const gsel_sharing *sharing, gsel_slot slot, gsel_rng *rng, int64_t *counts)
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
    return family;
}

/* Nearly all empty slots are nobody's. The few whose members all dropped out are found by skipping
 * geometrically from one to the next. */
void gsel_sharing_count_empty(const gsel_sharing *sharing, int64_t empty, int64_t *counts,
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

void gsel_sharing_add_links(const gsel_sharing *sharing, double *links)
{
    double chances[GSEL_MAX_GROUPS][GSEL_MAX_FAMILIES], overall[GSEL_MAX_GROUPS];
    for (int x = 0; x < sharing->q; x++) {
        overall[x] = 0;
        for (int k = 0; k < sharing->families; k++) {
            chances[x][k] =
                sharing->members[k] >> x & 1 ? 1 - sharing->dropout : sharing->densities[x];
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

double gsel_sharing_link_prior(int p, int q, size_t slots, double no_edges_extra)
{
    enum { DRAWS = 2000 };
    gsel_rng rng = gsel_rng_start((gsel_stream){{0}});
    double linked = 0, total = 0;
    for (int draw = 0; draw < DRAWS / q; draw++) {
        gsel_sharing sharing = gsel_sharing_draw(p, q, 1, &rng);
        double links[GSEL_MAX_GROUPS * (GSEL_MAX_GROUPS - 1) / 2], weights[GSEL_MAX_FAMILIES];
        double no_edges = pow(weigh_families(&sharing, 0, NULL, weights), (double)slots);
        memset(links, 0, gsel_pairs(q) * sizeof *links);
        gsel_sharing_add_links(&sharing, links);
        for (size_t link = 0; link < gsel_pairs(q); link++) {
            linked += (1 + no_edges_extra * no_edges) * links[link];
            total += 1 + no_edges_extra * no_edges;
        }
    }
    return round(100 * linked / total) / 100;
}
