#include "decomposable/score.h"

#include "numeric/cholesky.h"

static gsel_score new_score(const gsel_reduced_data *columns, int max_predictors, int max_clique,
                            gsel_arena *arena)
{
    size_t sizes = (size_t)max_predictors + 1;
    gsel_score score = {.columns = columns, .max_clique = max_clique};
    score.constant = GSEL_NEW(arena, double, (sizes * max_clique));
    score.power = GSEL_NEW(arena, double, sizes);
    return score;
}

/* Consonni, La Rocca and Peluso (2017) train the prior on the fraction n0 / n of the likelihood.
 * The predictors use up p + 1 of those n0 rows, so that fraction overstates what is left to train
 * the covariance, and every edge's Bayes factor is too large by the same ratio. Residual training
 * takes the fraction of the residual degrees of freedom instead. */
gsel_score gsel_score_fractional(const gsel_reduced_data *columns, gsel_training training,
                                 int max_predictors, int max_clique, gsel_arena *arena)
{
    gsel_score score = new_score(columns, max_predictors, max_clique, arena);
    double n = (double)columns->n, log_units = log(M_PI) + columns->mean_log_variance;
    for (int p = 0; p <= max_predictors && !arena->failed; p++) {
        double n0 = (training == GSEL_TRAINING_LITERAL ? p : max_predictors) + 2;
        double df = n - p - 1, df0 = n0 - p - 1;
        double per_parent = log(training == GSEL_TRAINING_RESIDUAL ? df0 / df : n0 / n);
        double common = n0 / 2 * log(n0 / n) - (n - n0) / 2 * log_units;
        score.power[p] = n - n0;
        for (int d = 0; d < max_clique; d++)
            score.constant[(size_t)p * max_clique + d] = gsel_log_gamma((df + d) / 2) -
                                                         gsel_log_gamma((df0 + d) / 2) +
                                                         d * per_parent + common;
    }
    return score;
}

gsel_score gsel_score_wishart(const gsel_reduced_data *columns, double df, double scale,
                              int max_predictors, int max_clique, gsel_arena *arena)
{
    gsel_score score = new_score(columns, max_predictors, max_clique, arena);
    score.wishart = true;
    for (int p = 0; p <= max_predictors && !arena->failed; p++) {
        score.power[p] = df + (double)columns->n - 1;
        for (int d = 0; d < max_clique; d++)
            score.constant[(size_t)p * max_clique + d] = gsel_log_gamma((score.power[p] + d) / 2) -
                                                         gsel_log_gamma((df + d) / 2) +
                                                         d * log(scale);
    }
    return score;
}

static double product(const gsel_scorer *scorer, int u, int v)
{
    return scorer->products[u * scorer->stride + v];
}

/* Factors the first `size` nodes of the node list; false if their block is singular. */
static bool factor_nodes(const gsel_scorer *scorer, int size)
{
    for (int i = 0; i < size; i++)
        for (int j = 0; j <= i; j++)
            scorer->factor[i * size + j] =
                product(scorer, scorer->node_list[i], scorer->node_list[j]);
    return gsel_cholesky(scorer->factor, size, size);
}

int gsel_scorer_factor_node(const gsel_scorer *scorer, const gsel_adjacency *parents, int node)
{
    int count = gsel_adjacency_list(parents, node, scorer->node_list);
    scorer->node_list[count] = node;
    return factor_nodes(scorer, count + 1) ? count : -1;
}

static bool can_grow(const gsel_scorer *scorer, int given, int v)
{
    return given + 2 <= scorer->score->max_clique &&
           !gsel_response_is_constant(scorer->score->columns, v);
}

double gsel_scorer_take_child(const gsel_scorer *scorer, int given, int v)
{
    scorer->node_list[given] = v;
    if (!can_grow(scorer, given, v) || !factor_nodes(scorer, given + 1))
        return 0;
    double root = scorer->factor[given * (given + 2)];
    return root * root;
}

double gsel_scorer_edge(const gsel_scorer *scorer, int given, int u, int v)
{
    if (!can_grow(scorer, given, u) || !can_grow(scorer, given, v))
        return -INFINITY;
    int size = given + 2, *node_list = scorer->node_list;
    double *block = scorer->factor, least = scorer->score->columns->negligible;
    node_list[given] = u;
    node_list[given + 1] = v;
    for (int i = 0; i < size; i++)
        for (int j = i; j < size; j++)
            block[i * size + j] = product(scorer, node_list[i], node_list[j]);
    for (int k = 0; k < given; k++)
        if (!(gsel_eliminate(block, size, k) > 0))
            return -INFINITY;
    const double *corner = block + given * (size + 1);
    double uu = corner[0], uv = corner[1], vv = corner[size + 1], left = uu * vv - uv * uv;
    if (!(uu > least && left > least * uu))
        return -INFINITY;
    gsel_edge_terms terms = gsel_scorer_edge_terms(scorer, given);
    return terms.constant + terms.power * log(uu * vv / left) -
           (scorer->score->wishart ? log(uu * vv) / 2 : 0);
}

double gsel_scorer_total(const gsel_scorer *scorer, const gsel_adjacency *parents)
{
    const gsel_score *score = scorer->score;
    double total = 0;
    for (int node = 0; node < parents->nodes; node++) {
        if (gsel_response_is_constant(score->columns, node))
            continue;
        int d = gsel_scorer_factor_node(scorer, parents, node);
        if (d < 0)
            return -INFINITY;
        double power = score->power[scorer->predictors] + (score->wishart ? d : 0);
        total += gsel_score_constant(score, scorer->predictors, d) -
                 power * log(scorer->factor[d * (d + 2)]);
        if (score->wishart)
            total -= gsel_cholesky_log_det(scorer->factor, d, d + 1) / 2;
    }
    return total;
}

/* Each node's regression on its parents adds c c' to the precision, where c is (-coefficients, 1)
 * over the residual deviation. By Bartlett's decomposition L'c is normal, but for a last entry
 * whose square is chi-squared. */
bool gsel_scorer_draw_precision(const gsel_scorer *scorer, const gsel_adjacency *parents,
                                gsel_rng *rng, double *precision)
{
    const gsel_score *score = scorer->score;
    size_t nodes = parents->nodes;
    double df = score->wishart ? score->power[scorer->predictors]
                               : (double)score->columns->n - scorer->predictors - 1;
    double *c = scorer->solved;
    for (int node = 0; node < parents->nodes; node++) {
        if (gsel_response_is_constant(score->columns, node))
            continue;
        int d = gsel_scorer_factor_node(scorer, parents, node);
        if (d < 0)
            return false;
        for (int i = 0; i < d; i++)
            c[i] = gsel_rng_normal(rng);
        c[d] = sqrt(gsel_rng_chi_square(rng, df + d));
        gsel_cholesky_backward(scorer->factor, d + 1, d + 1, c);
        for (int i = 0; i <= d; i++)
            for (int j = 0; j <= d; j++)
                precision[scorer->node_list[i] * nodes + scorer->node_list[j]] += c[i] * c[j];
    }
    return true;
}
