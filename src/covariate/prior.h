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

/* An edge that joins two components is one of about all the pairs. In a chordal graph any other
 * edge must complete a triangle, and such places are about as few as the nodes. If `triangles` is
 * positive, closing edges therefore have a rate of their own, with Beta(1, triangles) odds. */
typedef struct gsel_graph_prior {
    gsel_set_prior edges;
    double triangles;
} gsel_graph_prior;

static inline double gsel_graph_prior_odds(const gsel_graph_prior *prior, gsel_edge_counts others,
                                           bool closes)
{
    if (prior->triangles == 0)
        return gsel_set_prior_odds(&prior->edges, others.joining + others.closing);
    if (closes)
        return (1.0 + others.closing) / (1.0 + others.closing + prior->triangles);
    return gsel_set_prior_odds(&prior->edges, others.joining);
}

static inline double gsel_graph_prior_log(const gsel_graph_prior *prior, gsel_edge_counts counts)
{
    if (prior->triangles == 0)
        return gsel_set_prior_log(&prior->edges, counts.joining + counts.closing);
    return gsel_set_prior_log(&prior->edges, counts.joining) +
           gsel_log_beta(1 + counts.closing, prior->triangles);
}

#endif
