/* Priors on sets and graphs that depend only on how many members or edges they have. */
#ifndef GSEL_COVARIATE_PRIOR_H
#define GSEL_COVARIATE_PRIOR_H

#include <stdbool.h>

#include "base/numeric.h"

/* Each of `slots` members is present at one rate, which is Beta(a, b). */
typedef struct gsel_set_prior {
    double a, b, slots;
} gsel_set_prior;

/* The odds of one more member beside `others`. */
static inline double gsel_set_prior_odds(const gsel_set_prior *prior, int others)
{
    return (prior->a + others) / (prior->b + prior->slots - others - 1);
}

static inline double gsel_log_beta(double a, double b)
{
    return gsel_log_gamma(a) + gsel_log_gamma(b) - gsel_log_gamma(a + b);
}

static inline double gsel_set_prior_log(const gsel_set_prior *prior, int size)
{
    return gsel_log_beta(prior->a + size, prior->b + prior->slots - size);
}

/* A graph's edges are those of a spanning forest and the rest, which close cycles. */
typedef struct gsel_edge_counts {
    int joining, closing;
} gsel_edge_counts;

/* A set prior on the edges, times `discount` for each edge of a spanning forest. */
typedef struct gsel_graph_prior {
    gsel_set_prior edges;
    double discount;
} gsel_graph_prior;

static inline double gsel_graph_prior_odds(const gsel_graph_prior *prior, gsel_edge_counts others,
                                           bool closes)
{
    return gsel_set_prior_odds(&prior->edges, others.joining + others.closing) *
           (closes ? 1 : prior->discount);
}

static inline double gsel_graph_prior_log(const gsel_graph_prior *prior, gsel_edge_counts counts)
{
    return gsel_set_prior_log(&prior->edges, counts.joining + counts.closing) +
           counts.joining * log(prior->discount);
}

#endif
