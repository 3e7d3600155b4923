/* The scores (20) of complete sets of responses, for residual products that do not change. Sets are
 * single words. A node given its parents, and an edge given others, are differences of these. */
#ifndef GSEL_DECOMPOSABLE_SET_SCORES_H
#define GSEL_DECOMPOSABLE_SET_SCORES_H

#include "decomposable/score.h"

enum { GSEL_MOST_SET_NODES = 64 };

typedef struct gsel_cached_set {
    uint64_t set;
    double score;
} gsel_cached_set;

typedef struct gsel_set_scores {
    const gsel_score *score; /* borrowed */
    double *products;        /* [responses][responses] */
    double *constants;       /* [max_clique + 1], by the size of the set */
    double *powers;          /* [max_clique + 1]: of the determinant of its products */
    double *block;           /* scratch */
    gsel_cached_set *cache;  /* zeroed, it holds the empty set's score */
    int cache_shift;         /* turns a hash into an index */
} gsel_set_scores;

gsel_set_scores gsel_set_scores_place(const gsel_score *score, gsel_layout *layout);

double gsel_set_cache_bytes(int nodes);

/* Copies the scorer's present products. Call it once, before any score is asked for. */
void gsel_set_scores_start(const gsel_set_scores *scores, const gsel_scorer *scorer);

double gsel_set_score_afresh(const gsel_set_scores *scores, uint64_t set);

/* Minus infinity if the set is too large or singular. It must not hold a constant response. */
static inline double gsel_set_score(const gsel_set_scores *scores, uint64_t set)
{
    gsel_cached_set *entry = &scores->cache[set * 0x9e3779b97f4a7c15 >> scores->cache_shift];
    if (__builtin_expect(entry->set != set, 0))
        *entry = (gsel_cached_set){set, gsel_set_score_afresh(scores, set)};
    return entry->score;
}

/* The logarithm of m(v | P) in (5) or (6); minus infinity or NaN if it is not allowed. */
static inline double gsel_family_score(const gsel_set_scores *scores, int node, uint64_t parents)
{
    return gsel_set_score(scores, parents | UINT64_C(1) << node) - gsel_set_score(scores, parents);
}

/* The sum of that over the responses that vary. */
double gsel_set_scores_total(const gsel_set_scores *scores, const gsel_adjacency *parents);

#endif
