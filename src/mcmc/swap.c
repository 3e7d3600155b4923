#include "mcmc/swap.h"

#include <string.h>

#include "base/bitset.h"
#include "base/numeric.h"

enum { RIVALS_PER_VARIABLE = 3 };
static const double WEAKEST_CORRELATION = 0.3, NEAR_COPY = 0.8, TRIES_PER_HEAT = 2;

static void index_pairs(gsel_rivals *rivals)
{
    for (size_t i = 0; i < rivals->count; i++) {
        rivals->starts[rivals->pairs[i].first]++;
        rivals->starts[rivals->pairs[i].second]++;
    }
    for (int j = 0; j < rivals->p; j++)
        rivals->starts[j + 1] += rivals->starts[j];
    for (size_t i = 0; i < rivals->count; i++) {
        rivals->places[--rivals->starts[rivals->pairs[i].first]] = (int)i;
        rivals->places[--rivals->starts[rivals->pairs[i].second]] = (int)i;
    }
}

gsel_rivals gsel_rivals_find(const gsel_shape *shape, const float *correlations, bool all_groups,
                             gsel_arena *arena)
{
    int p = shape->p;
    size_t most = (size_t)p * RIVALS_PER_VARIABLE;
    gsel_rivals rivals = {p,
                          shape->q,
                          all_groups,
                          .pairs = GSEL_NEW(arena, gsel_rival_pair, most),
                          .starts = GSEL_NEW(arena, int, p + 1),
                          .places = GSEL_NEW(arena, int, 2 * most)};
    uint64_t *taken = GSEL_NEW(arena, uint64_t, gsel_bitset_words(gsel_pairs(p)));
    for (int turn = 0; turn < p * RIVALS_PER_VARIABLE && !arena->failed; turn++) {
        gsel_rival_pair best = {turn % p, -1, (float)WEAKEST_CORRELATION};
        for (int other = 0; other < p; other++) {
            size_t pair = other == best.first ? 0 : gsel_pair_index(p, best.first, other);
            if (other != best.first && fabsf(correlations[pair]) > fabsf(best.correlation) &&
                !gsel_bitset_has(taken, pair))
                best = (gsel_rival_pair){best.first, other, correlations[pair]};
        }
        if (best.second >= 0) {
            gsel_bitset_add(taken, gsel_pair_index(p, best.first, best.second));
            rivals.pairs[rivals.count++] = best;
        }
    }
    if (!arena->failed)
        index_pairs(&rivals);
    return rivals;
}

/* Moves the weights of `groups` to a slot that has none there. */
static void transfer(gsel_slot from, gsel_slot to, uint64_t groups, float sign)
{
    for (uint64_t rest = groups; rest; rest &= rest - 1) {
        int x = __builtin_ctzll(rest);
        to.weights[x] = sign * from.weights[x];
        to.atoms[x] = from.atoms[x];
        from.weights[x] = 0;
        from.atoms[x] = 0;
    }
    *from.pattern &= ~groups;
    *to.pattern |= groups;
}

/* One node of a piece. */
typedef struct swapper {
    gsel_selection *selection;
    const gsel_step *step;
    const gsel_regressions *regressions;
    int place;
    size_t first_slot;
} swapper;

static bool try_swap(const swapper *self, int giver, int taker, uint64_t groups, float sign)
{
    gsel_selection *selection = self->selection;
    const gsel_step *step = self->step;
    gsel_slot from = gsel_selection_slot(selection, step->piece, self->first_slot + giver);
    gsel_slot to = gsel_selection_slot(selection, step->piece, self->first_slot + taker);
    const gsel_regressions *on = self->regressions;
    gsel_ends giving = {(uint16_t)self->place, (uint16_t)giver},
              taking = {giving.a, (uint16_t)taker};
    double log_ratio = -gsel_selection_log_prior(selection, step->chain, from) -
                       gsel_selection_log_prior(selection, step->chain, to);
    for (uint64_t rest = groups; rest; rest &= rest - 1) {
        int x = __builtin_ctzll(rest);
        gsel_focus_one(on, giving, x, from.weights[x]);
        log_ratio += gsel_log_ratio_of_one(on, x, from.weights[x], 0);
        gsel_assign_one(on, x, 0);
        gsel_focus_one(on, taking, x, 0);
        log_ratio += gsel_log_ratio_of_one(on, x, 0, sign * from.weights[x]);
    }
    transfer(from, to, groups, sign);
    log_ratio += gsel_selection_log_prior(selection, step->chain, from) +
                 gsel_selection_log_prior(selection, step->chain, to);

    bool accepted = log(gsel_rng_uniform(gsel_selection_rng(selection, step->piece))) < log_ratio;
    if (!accepted)
        transfer(to, from, groups, sign);
    for (uint64_t rest = groups; rest; rest &= rest - 1) {
        int x = __builtin_ctzll(rest);
        if (!accepted)
            gsel_focus_one(on, giving, x, 0);
        gsel_assign_one(on, x, (accepted ? to : from).weights[x]);
    }
    return accepted;
}

/* Returns the variable that took an edge, or -1. Every condition for trying holds after a swap if
 * it held before. */
static int try_pair(const swapper *self, const gsel_rivals *rivals, gsel_rival_pair pair,
                    const uint64_t *patterns)
{
    size_t piece = self->step->piece;
    gsel_rng *rng = gsel_selection_rng(self->selection, piece);
    int a = pair.first, b = pair.second;
    uint64_t groups = patterns[a] | patterns[b];
    if (!rivals->all_groups)
        groups &= UINT64_C(1) << gsel_rng_below(rng, rivals->q);
    if (!(patterns[a] & groups) == !(patterns[b] & groups))
        return -1;
    int group = __builtin_ctzll(groups);
    double heats[] = {gsel_selection_heat(self->selection, piece, self->first_slot + a, group),
                      gsel_selection_heat(self->selection, piece, self->first_slot + b, group)};
    if (fabsf(pair.correlation) < NEAR_COPY &&
        gsel_rng_uniform(rng) > TRIES_PER_HEAT * GSEL_MIN(heats[0], heats[1]))
        return -1;
    int giver = patterns[a] & groups ? a : b, taker = a + b - giver;
    return try_swap(self, giver, taker, groups, copysignf(1, pair.correlation)) ? taker : -1;
}

static void mark_pairs(const gsel_rivals *rivals, size_t variable, uint64_t *marked)
{
    for (int i = rivals->starts[variable]; i < rivals->starts[variable + 1]; i++)
        gsel_bitset_add(marked, rivals->places[i]);
}

/* The pairs are tried in order. Those with no edge at either end need not be looked at. */
void gsel_rivals_swap(const gsel_rivals *rivals, gsel_selection *selection, const gsel_step *step,
                      int node, int place, const gsel_regressions *regressions)
{
    swapper self = {selection, step, regressions, place, (size_t)place * rivals->p};
    gsel_slot slots = gsel_selection_slot(selection, step->piece, self.first_slot);
    uint64_t marked[GSEL_MAX_VARIABLES * RIVALS_PER_VARIABLE / 64 + 1];
    size_t words = gsel_bitset_words(rivals->count);
    memset(marked, 0, words * sizeof *marked);
    GSEL_FOR_OCCUPIED (variable, slots, rivals->p)
        mark_pairs(rivals, variable, marked);
    for (int i = -1; (i = gsel_bitset_next(marked, words, i + 1)) >= 0;) {
        gsel_rival_pair pair = rivals->pairs[i];
        int taker = pair.first == node || pair.second == node
                        ? -1
                        : try_pair(&self, rivals, pair, slots.pattern);
        if (taker >= 0)
            mark_pairs(rivals, taker, marked);
    }
}
