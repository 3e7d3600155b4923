/* The marginal likelihood of a response v given d parents P and p predictors, (5) or (6) of
 * docs/maths/obfbf.md. With R the responses' residual products and RSS what P leaves of R_vv, its
 * logarithm is
 *
 *     constant[p][d] - power[p] / 2 * log RSS                          (fractional), or
 *     constant[p][d] - (power[p] + d) / 2 * log RSS - log det R_PP / 2   (Wishart).
 *
 * A graph scores the sum over its nodes. */
#ifndef GSEL_DECOMPOSABLE_SCORE_H
#define GSEL_DECOMPOSABLE_SCORE_H

#include "base/rng.h"
#include "decomposable/reduced_data.h"
#include "graph/adjacency.h"

/* In the order of the `training` setting's choices. */
typedef enum gsel_training {
    GSEL_TRAINING_RESIDUAL,
    GSEL_TRAINING_COMMON,
    GSEL_TRAINING_LITERAL
} gsel_training;

typedef struct gsel_score {
    const gsel_reduced_data *columns; /* borrowed */
    int max_clique;
    bool wishart;
    double *constant; /* [max_predictors + 1][max_clique] */
    double *power;    /* [max_predictors + 1] */
} gsel_score;

/* Check the arena before using either. */
gsel_score gsel_score_fractional(const gsel_reduced_data *columns, gsel_training training,
                                 int max_predictors, int max_clique, gsel_arena *arena);
/* For the hyper-inverse Wishart prior with `df` degrees of freedom and `scale` times the identity,
 * which R must include. */
gsel_score gsel_score_wishart(const gsel_reduced_data *columns, double df, double scale,
                              int max_predictors, int max_clique, gsel_arena *arena);

static inline double gsel_score_constant(const gsel_score *score, int predictors, int parents)
{
    return score->constant[(size_t)predictors * score->max_clique + parents];
}

/* Step k of Gaussian elimination, on the upper triangle of a symmetric block; returns the pivot.
 * It needs no roots, and its steps overlap better than Cholesky's. */
static inline double gsel_eliminate(double *block, int size, int k)
{
    const double *pivot = block + k * size, inverse = 1 / pivot[k];
    for (int i = k + 1; i < size; i++) {
        double *row = block + i * size, scale = pivot[i] * inverse;
        for (int j = i; j < size; j++)
            row[j] -= scale * pivot[j];
    }
    return pivot[k];
}

/* A score applied to one chain's residuals. Borrows every pointer. */
typedef struct gsel_scorer {
    const gsel_score *score;
    const double *products; /* R */
    size_t stride;
    int predictors;
    double tempering; /* of the evidence for an edge, (15) */
    int *node_list;   /* [responses]: the nodes in hand, parents first */
    double *factor;   /* the Cholesky factor of their block of R, `size` to a row */
    double *solved;   /* [max_clique] scratch */
} gsel_scorer;

/* Makes the node list the node's parents and then itself, and factors it. Returns the number of
 * parents, or -1 if the block is singular. */
int gsel_scorer_factor_node(const gsel_scorer *scorer, const gsel_adjacency *parents, int node);

/* The log Bayes factor (8) for u as a further parent of v, whose other parents start the node list.
 * It is symmetric in u and v, and minus infinity if the edge is not allowed. */
double gsel_scorer_edge(const gsel_scorer *scorer, int given, int u, int v);

/* That logarithm is constant + power * log(RSS before / RSS after), and for a Wishart score less
 * half the logarithms of u's and v's RSS before. */
typedef struct gsel_edge_terms {
    double constant, power;
} gsel_edge_terms;

static inline gsel_edge_terms gsel_scorer_edge_terms(const gsel_scorer *scorer, int given)
{
    const gsel_score *score = scorer->score;
    double power = score->power[scorer->predictors] + (score->wishart ? given + 1 : 0);
    return (gsel_edge_terms){gsel_score_constant(score, scorer->predictors, given + 1) -
                                 gsel_score_constant(score, scorer->predictors, given),
                             scorer->tempering * power / 2};
}

/* Puts v after the first `given` of the node list and factors them. Returns v's residual sum of
 * squares, or 0 if it can have no further parent. */
double gsel_scorer_take_child(const gsel_scorer *scorer, int given, int v);

/* The score of a whole graph, without the Wishart score's term for the predictors alone. */
double gsel_scorer_total(const gsel_scorer *scorer, const gsel_adjacency *parents);

/* Adds a posterior draw (12) of the precision matrix to [responses][responses]; false if there is
 * none. Only the cells among a node and its parents are touched. */
bool gsel_scorer_draw_precision(const gsel_scorer *scorer, const gsel_adjacency *parents,
                                gsel_rng *rng, double *precision);

#endif
