#include "mcmc/swap.h"

#include "base/bitset.h"
#include "base/numeric.h"

enum { RIVALS_PER_VARIABLE = 3 };
static const double WEAKEST_CORRELATION = 0.3, NEAR_COPY = 0.8, TRIES_PER_HEAT = 2;

gsel_rivals gsel_rivals_find(const gsel_shape *shape, const float *correlations, bool all_groups,
                             gsel_arena *arena)
{
    int p = shape->p;
    gsel_rivals rivals = {GSEL_NEW(arena, gsel_rival_pair, (size_t)p * RIVALS_PER_VARIABLE), 0,
                          shape->q, all_groups};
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

static void try_swap(gsel_selection *selection, const gsel_step *step,
                     const gsel_regressions *regressions, int giver, int taker, uint64_t groups,
                     float sign)
{
    void *context = regressions->context;
    gsel_slot from = gsel_selection_slot(selection, step->piece, giver);
    gsel_slot to = gsel_selection_slot(selection, step->piece, taker);
    double log_ratio = -gsel_selection_log_prior(selection, step->chain, from) -
                       gsel_selection_log_prior(selection, step->chain, to);
    for (uint64_t rest = groups; rest; rest &= rest - 1) {
        int x = __builtin_ctzll(rest);
        regressions->focus(context, x, giver, from.weights[x]);
        log_ratio += regressions->log_ratio(context, x, 0);
        regressions->assign(context, x, 0);
        regressions->focus(context, x, taker, 0);
        log_ratio += regressions->log_ratio(context, x, sign * from.weights[x]);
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
            regressions->focus(context, x, giver, 0);
        regressions->assign(context, x, (accepted ? to : from).weights[x]);
    }
}

void gsel_rivals_swap(const gsel_rivals *rivals, gsel_selection *selection, const gsel_step *step,
                      const gsel_regressions *regressions)
{
    gsel_rng *rng = gsel_selection_rng(selection, step->piece);
    const uint64_t *patterns = gsel_selection_slot(selection, step->piece, 0).pattern;
    for (size_t i = 0; i < rivals->count; i++) {
        int a = rivals->pairs[i].first, b = rivals->pairs[i].second;
        /* Every condition below holds after a swap if it held before. */
        if (patterns[a] == patterns[b] || a == step->unit || b == step->unit)
            continue;
        uint64_t groups = patterns[a] | patterns[b];
        if (!rivals->all_groups)
            groups &= UINT64_C(1) << gsel_rng_below(rng, rivals->q);
        if (!(patterns[a] & groups) == !(patterns[b] & groups))
            continue;
        float correlation = rivals->pairs[i].correlation;
        double heat = fmin(gsel_selection_heat(selection, step->piece, a, __builtin_ctzll(groups)),
                           gsel_selection_heat(selection, step->piece, b, __builtin_ctzll(groups)));
        if (fabsf(correlation) < NEAR_COPY && gsel_rng_uniform(rng) > TRIES_PER_HEAT * heat)
            continue;
        bool forward = patterns[a] & groups;
        try_swap(selection, step, regressions, forward ? a : b, forward ? b : a, groups,
                 copysignf(1, correlation));
    }
}
