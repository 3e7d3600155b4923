/* The moves that a chain has found worth repeating.
 *
 * A sweep's Gibbs draws spend most of their time on pairs that hardly ever flip, and cannot cross
 * from one good graph to another through a poor one. A path move is a fixed sequence of a few
 * flips. It is taken forwards if the graph is as it was at the start, backwards if as at the end,
 * and so is its own reverse: any list of them leaves the posterior invariant. The list is revised
 * ever more rarely. In a DAG, the only path of several flips is the reversal of an arrow, and it is
 * made as reversal.h describes.
 *
 * mcmc/schedule.h does not serve here. It goes by conditional variance, which is near 0 for just
 * the edges that a poor graph holds in place, and it gives at most one visit a sweep. */
#ifndef GSEL_DECOMPOSABLE_PATH_MOVES_H
#define GSEL_DECOMPOSABLE_PATH_MOVES_H

#include "base/rng.h"
#include "graph/adjacency.h"

enum { GSEL_LONGEST_PATH = 6 };

typedef struct gsel_flip {
    uint16_t from, to; /* without directions, the lower node first */
} gsel_flip;

typedef struct gsel_path {
    uint8_t length;
    uint8_t present; /* a bit for each flip: whether its edge is there at the start */
    gsel_flip flips[GSEL_LONGEST_PATH]; /* of different edges */
} gsel_path;

typedef struct gsel_path_move {
    gsel_path path;
    uint64_t tries, successes;
    float batches, mean,
        squares; /* of how far along the path the graph lies, in a batch of sweeps */
} gsel_path_move;

typedef struct gsel_path_moves_state {
    int known, scheduled;
    int64_t revised; /* the chain's age */
} gsel_path_moves_state;

typedef struct gsel_path_moves {
    int capacity;
    gsel_path_moves_state *state;
    gsel_path_move *known;
    int *schedule;     /* the indices of those to try in a sweep, in order and with repeats */
    uint8_t *presence; /* [to][from]: sweeps of this batch with the edge */
    uint64_t *seen;    /* a bit for the hash of each that is known */
} gsel_path_moves;

gsel_path_moves gsel_path_moves_place(int nodes, gsel_layout *layout);

/* A path that is new is tried from the next revision on, if there is room. */
void gsel_path_moves_offer(gsel_path_moves *paths, const gsel_path *path);

/* Watches the graph, once a sweep. When it is due, forgets the moves that seldom succeed and
 * draws a new schedule. */
void gsel_path_moves_learn(gsel_path_moves *paths, const gsel_adjacency *links, int64_t age,
                           gsel_rng *rng);

#endif
