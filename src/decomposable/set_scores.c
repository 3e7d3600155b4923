#include "decomposable/set_scores.h"

#include <string.h>

enum { MOST_CACHE_BITS = 17 }; /* tuning; it changes no result */

static int cache_bits(int nodes)
{
    return GSEL_MIN(nodes + 2, MOST_CACHE_BITS);
}

double gsel_set_cache_bytes(int nodes)
{
    return ldexp(sizeof(gsel_cached_set), cache_bits(nodes));
}

gsel_set_scores gsel_set_scores_place(const gsel_score *score, gsel_layout *layout)
{
    size_t nodes = score->columns->responses, clique = score->max_clique;
    int bits = cache_bits((int)nodes);
    gsel_set_scores scores = {.score = score, .cache_shift = 64 - bits};
    scores.products = GSEL_PLACE(layout, double, (nodes * nodes));
    scores.constants = GSEL_PLACE(layout, double, (clique + 1));
    scores.powers = GSEL_PLACE(layout, double, (clique + 1));
    scores.block = GSEL_PLACE(layout, double, (clique * clique));
    scores.cache = GSEL_PLACE(layout, gsel_cached_set, ((size_t)1 << bits));
    return scores;
}

void gsel_set_scores_start(const gsel_set_scores *scores, const gsel_scorer *scorer)
{
    const gsel_score *score = scores->score;
    size_t nodes = score->columns->responses;
    for (size_t v = 0; v < nodes; v++)
        memcpy(scores->products + v * nodes, scorer->products + v * scorer->stride,
               nodes * sizeof(double));
    for (int d = 0; d < score->max_clique; d++) {
        scores->constants[d + 1] =
            scores->constants[d] + gsel_score_constant(score, scorer->predictors, d);
        scores->powers[d + 1] = (score->power[scorer->predictors] + (score->wishart ? d : 0)) / 2;
    }
}

double gsel_set_score_afresh(const gsel_set_scores *scores, uint64_t set)
{
    const gsel_reduced_data *columns = scores->score->columns;
    int members[GSEL_MOST_SET_NODES], size = gsel_append_members(set, 0, members, 0);
    if (size > scores->score->max_clique)
        return -INFINITY;
    double *block = scores->block;
    for (int i = 0; i < size; i++)
        for (int j = i; j < size; j++)
            block[i * size + j] = scores->products[members[i] * columns->responses + members[j]];

    /* One logarithm serves for as many pivots as keep their product far from the limits. */
    double log_det = 0, product = 1;
    for (int k = 0; k < size; k++) {
        double pivot = gsel_eliminate(block, size, k);
        if (!(pivot > columns->negligible))
            return -INFINITY;
        product *= pivot;
        if (product < 1e-200 || product > 1e200) {
            log_det += log(product);
            product = 1;
        }
    }
    return scores->constants[size] - scores->powers[size] * (log_det + log(product));
}

double gsel_set_scores_total(const gsel_set_scores *scores, const gsel_adjacency *parents)
{
    double total = 0;
    for (int node = 0; node < parents->nodes; node++)
        if (!gsel_response_is_constant(scores->score->columns, node))
            total += gsel_family_score(scores, node, *gsel_adjacent(parents, node));
    return total;
}
