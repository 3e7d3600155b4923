/* One group's Ising model, and the ways to draw rows from it. Every sampler leaves a failure to
 * allocate in the arena. */
#ifndef GSEL_SIMULATE_ISING_MODEL_H
#define GSEL_SIMULATE_ISING_MODEL_H

#include "base/rng.h"
#include "graph/graph.h"

typedef struct gsel_ising_model {
    int p;
    /* The log odds of each variable when all its neighbours equal `baseline`. */
    const double *main_effects;
    double baseline;
    /* A vertex's neighbours and weights lie at [first[vertex], first[vertex + 1]). */
    size_t *first;
    int *neighbours;
    double *weights;
} gsel_ising_model;

/* Where one group's rows go, and the stream that they come from. */
typedef struct gsel_ising_rows {
    uint8_t *values; /* variable v starts at values[v * stride] */
    size_t count, stride;
    gsel_stream stream;
} gsel_ising_rows;

/* Each column has its own generator, so that more rows leave the first ones as they were. */
static inline gsel_rng gsel_ising_column_rng(gsel_stream stream, int vertex)
{
    return gsel_rng_start(gsel_stream_numbered(stream, vertex));
}

/* The log odds of a variable when all its neighbours are 0. */
static inline double gsel_ising_intercept(const gsel_ising_model *model, int vertex)
{
    double intercept = model->main_effects[vertex];
    for (size_t at = model->first[vertex]; at < model->first[vertex + 1]; at++)
        intercept -= model->baseline * model->weights[at];
    return intercept;
}

/* Fills the model's lists from one group of a graph, whose `weights` are [q][pairs]. */
void gsel_ising_list_neighbours(const gsel_graph *graph, const double *weights, int group,
                                gsel_ising_model *model, gsel_arena *arena);

/* Draws exactly where it can, and otherwise from a chain. */
void gsel_ising_draw_joint(const gsel_ising_model *model, int thinning, gsel_ising_rows rows,
                           gsel_arena *arena);

/* Walks each tree of a forest from its first leaf; a variable depends only on the one before. */
void gsel_ising_draw_sequential(const gsel_ising_model *model, gsel_ising_rows rows,
                                gsel_arena *arena);

/* Draws exactly every component that variable elimination can sum, and flags the vertices of the
 * others in left[p]. */
void gsel_ising_draw_exact(const gsel_ising_model *model, gsel_ising_rows rows, bool *left,
                           gsel_arena *arena);

/* Draws the flagged components from one chain, `thinning` sweeps apart. */
void gsel_ising_draw_gibbs(const gsel_ising_model *model, const bool *flagged, int thinning,
                           gsel_ising_rows rows, gsel_arena *arena);

#endif
