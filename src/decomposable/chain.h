/* The state of one Markov chain over graphs and predictors. */
#ifndef GSEL_DECOMPOSABLE_CHAIN_H
#define GSEL_DECOMPOSABLE_CHAIN_H

#include "decomposable/model.h"
#include "decomposable/path_moves.h"
#include "decomposable/regression.h"
#include "decomposable/replicas.h"
#include "graph/chordal.h"
#include "graph/dag.h"

/* Where each kind of probability starts in a chain's sums; the edges start at 0. */
typedef struct gsel_sum_offsets {
    size_t forward, identified, predictors, effects, end;
} gsel_sum_offsets;

typedef struct gsel_chain_state {
    gsel_rng rng, weight_rng;
    gsel_edge_counts counts; /* in a DAG all count as joining */
    uint64_t residuals_key;  /* a hash of the shared set; or a count of changes to own effects */
    uint64_t context;        /* a hash of that and the tempering, which decide all Bayes factors */
    int predictor_period;    /* sweeps between updates of the shared set */
    int64_t predictor_updates, predictor_flips; /* since that was decided */
    int64_t whole_dags;                         /* that the chain has accepted */
    double best_score;
} gsel_chain_state;

/* What responses with their own predictors need. */
typedef struct gsel_own_effects {
    double *coefficients;                    /* [responses][predictors] */
    double *residuals;                       /* [responses][rows] */
    double *products;                        /* R, in units of each response's prior scale */
    double *prior_scales;                    /* [responses] */
    double *slab_variances;                  /* [responses] */
    int *effect_counts;                      /* [predictors]: on how many responses each acts */
    int *sizes;                              /* [responses]: how many act on each */
    double *target, *covariance, *gradients; /* scratch */
} gsel_own_effects;

/* The Bayes factor of an edge, under a hash of its ends, the nodes given and the context. */
typedef struct gsel_cached_edge {
    uint64_t key;
    double log_factor, inverse_factor;
} gsel_cached_edge;

/* Every pointer but the model's leads into one block, which is all that a checkpoint needs. */
typedef struct gsel_covariate_chain {
    const gsel_covariate_model *model;
    gsel_sum_offsets at;
    gsel_chain_state *state;
    gsel_scorer scorer;
    gsel_regression regression; /* of all responses, or of the one in hand if they have their own */
    gsel_own_effects own;
    gsel_chordal chordal;
    gsel_dag dag; /* for a chordal graph, the parents are those of gsel_covariate_chain_parents */
    gsel_adjacency compelled;
    gsel_cached_edge *edge_cache;
    int cache_shift;    /* turns a key into an index */
    float *factor_rows; /* [child][way][parent]: Bayes factors of edges that are absent */
    uint64_t *row_keys; /* [child][way] */
    int ways;           /* a power of 2 */
    gsel_path_moves paths;
    gsel_replicas replicas;     /* unless the model is never tempered */
    double *precision;          /* the last one drawn */
    double *sums;               /* of conditional probabilities */
    double *last_probabilities; /* of the shared predictors */
    gsel_adjacency best_parents;
    bool *best_predictors;
    float *forward_factors; /* [parent][child], for a DAG; this and the rest are scratch */
    double *weights, *whitened;
} gsel_covariate_chain;

/* Predictors are weighed this many at a time. */
enum { GSEL_WINDOW = 128 };

/* A predictor's own effects are redrawn on at most this many responses at a time. */
enum { GSEL_RESPONSE_BLOCK = 12 };

static inline double *gsel_own_residual(const gsel_covariate_chain *chain, int response)
{
    return chain->own.residuals + (size_t)response * chain->model->columns->rows;
}

static inline double *gsel_own_coefficients(const gsel_covariate_chain *chain, int response)
{
    return chain->own.coefficients + (size_t)response * chain->model->columns->predictors;
}

/* The prior odds that a predictor acts on one more response, beside at least one `elsewhere`. */
static inline double gsel_further_effect_odds(const gsel_covariate_model *model, int elsewhere)
{
    return (double)elsewhere / (model->columns->varying_responses - elsewhere);
}

gsel_covariate_chain gsel_covariate_chain_place(const gsel_covariate_model *model,
                                                gsel_layout *layout);

/* The present graph's parents, or its neighbours. */
static inline gsel_adjacency *gsel_covariate_chain_links(gsel_covariate_chain *chain)
{
    return chain->model->directed ? &chain->dag.parents : &chain->chordal.neighbours;
}

/* The present graph as a DAG. */
const gsel_adjacency *gsel_covariate_chain_parents(gsel_covariate_chain *chain);

/* Works out the Bayes factor of u -> v or u - v in the present graph, for `edge` to hold. */
void gsel_cache_edge(gsel_covariate_chain *chain, int u, int v, uint64_t key,
                     gsel_cached_edge *edge);

/* Draws an index in proportion to the exponentials of `weights`, which it overwrites. */
int gsel_choose_by_log_weight(gsel_rng *rng, double *weights, int count);

#endif
