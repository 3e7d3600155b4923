/* Priors on sets and graphs that depend only on how many members or edges they have. */
#ifndef GSEL_DECOMPOSABLE_PRIOR_H
#define GSEL_DECOMPOSABLE_PRIOR_H

#include <stdbool.h>

#include "base/numeric.h"
#include "base/rng.h"

/* Each of `candidates` members is present at one rate, which is Beta(a, b): (3). */
typedef struct gsel_set_prior {
    double a, b, candidates;
} gsel_set_prior;

/* The odds of one more member beside `others`. */
static inline double gsel_set_prior_odds(const gsel_set_prior *prior, int others)
{
    return (prior->a + others) / (prior->b + prior->candidates - others - 1);
}

static inline double gsel_set_prior_log(const gsel_set_prior *prior, int size)
{
    double a = prior->a + size, b = prior->b + prior->candidates - size;
    return gsel_log_gamma(a) + gsel_log_gamma(b) - gsel_log_gamma(a + b);
}

/* A graph's edges are those of a spanning forest and the rest, which close cycles. */
typedef struct gsel_edge_counts {
    int joining, closing;
} gsel_edge_counts;

static inline void gsel_edge_counts_add(gsel_edge_counts *counts, bool closes, int change)
{
    counts->closing += closes * change;
    counts->joining += !closes * change;
}

/* (4): a prior on the number of edges e, times `discount` for each edge of a spanning forest. The
 * former is the set prior; or, given an `odds_rate`, all edges share odds that are Gamma(a,
 * odds_rate), so that a graph weighs Gamma(a + e) / odds_rate^e. */
typedef struct gsel_graph_prior {
    gsel_set_prior edges;
    double odds_rate; /* 0 for none */
    double discount;
} gsel_graph_prior;

static inline double gsel_graph_prior_odds(const gsel_graph_prior *prior, gsel_edge_counts others,
                                           bool closes)
{
    int edges = others.joining + others.closing;
    double odds = prior->odds_rate > 0 ? (prior->edges.a + edges) / prior->odds_rate
                                       : gsel_set_prior_odds(&prior->edges, edges);
    return odds * (closes ? 1 : prior->discount);
}

static inline double gsel_graph_prior_log(const gsel_graph_prior *prior, gsel_edge_counts counts)
{
    int edges = counts.joining + counts.closing;
    double by_size = prior->odds_rate > 0
                         ? gsel_log_gamma(prior->edges.a + edges) - edges * log(prior->odds_rate)
                         : gsel_set_prior_log(&prior->edges, edges);
    return by_size + counts.joining * log(prior->discount);
}

/* The odds that all edges share, before the discount, drawn given the graph. */
static inline double gsel_graph_prior_draw_odds(const gsel_graph_prior *prior,
                                                gsel_edge_counts counts, gsel_rng *rng)
{
    int edges = counts.joining + counts.closing;
    double present = gsel_rng_gamma(rng, prior->edges.a + edges);
    if (prior->odds_rate > 0)
        return present / prior->odds_rate;
    return present / gsel_rng_gamma(rng, prior->edges.b + (prior->edges.candidates - edges));
}

#endif
