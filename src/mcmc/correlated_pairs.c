#include "mcmc/correlated_pairs.h"

#include <math.h>

#include "base/bitset.h"
#include "graph/graph.h"

static const double WEAKEST_CORRELATION = 0.3;

static void index_pairs(gsel_correlated_pairs *found, int p)
{
    for (size_t i = 0; i < found->count; i++) {
        found->starts[found->pairs[i].first]++;
        found->starts[found->pairs[i].second]++;
    }
    for (int j = 0; j < p; j++)
        found->starts[j + 1] += found->starts[j];
    for (size_t i = 0; i < found->count; i++) {
        found->places[--found->starts[found->pairs[i].first]] = (int)i;
        found->places[--found->starts[found->pairs[i].second]] = (int)i;
    }
}

gsel_correlated_pairs gsel_correlated_pairs_find(int p, const float *correlations,
                                                 gsel_arena *arena)
{
    size_t most = (size_t)p * GSEL_PAIRS_PER_VARIABLE;
    gsel_correlated_pairs found = {.pairs = GSEL_NEW(arena, gsel_correlated_pair, most),
                                   .starts = GSEL_NEW(arena, int, p + 1),
                                   .places = GSEL_NEW(arena, int, 2 * most)};
    uint64_t *taken = GSEL_NEW(arena, uint64_t, gsel_bitset_words(gsel_pairs(p)));
    for (int turn = 0; turn < p * GSEL_PAIRS_PER_VARIABLE && !arena->failed; turn++) {
        gsel_correlated_pair best = {turn % p, -1, (float)WEAKEST_CORRELATION};
        for (int other = 0; other < p; other++) {
            size_t pair = other == best.first ? 0 : gsel_pair_index(p, best.first, other);
            if (other != best.first && fabsf(correlations[pair]) > fabsf(best.correlation) &&
                !gsel_bitset_has(taken, pair))
                best = (gsel_correlated_pair){best.first, other, correlations[pair]};
        }
        if (best.second >= 0) {
            gsel_bitset_add(taken, gsel_pair_index(p, best.first, best.second));
            found.pairs[found.count++] = best;
        }
    }
    if (!arena->failed)
        index_pairs(&found, p);
    return found;
}
