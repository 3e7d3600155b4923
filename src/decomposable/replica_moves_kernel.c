/* One round of Metropolis moves for every replica, each under its own target (21). */
#include "decomposable/moves.h"
#include "numeric/vector_rng.h"

enum { THRESHOLDS = 64 };

typedef struct mover {
    gsel_replicas all;
    const uint64_t *due; /* [node]: its pairs to visit in this round */
    int nodes;
    double log_discount;
    vrng lanes;
    float thresholds[THRESHOLDS]; /* logarithms of uniform numbers */
    int thresholds_left;

    gsel_replica *replica; /* in hand */
    double power;
    uint64_t component; /* of some node of a decomposable graph, or 0 if none is known */
} mover;

GSEL_INLINE uint64_t only(int node)
{
    return UINT64_C(1) << node;
}

/* Built where it is used, so that the compiler knows that a set is one word. */
GSEL_INLINE gsel_adjacency links_of(const mover *self)
{
    return (gsel_adjacency){self->nodes, 1, self->replica->links};
}

/* A gain that is not a number is refused. */
GSEL_INLINE bool accepts(mover *self, double gain)
{
    if (self->thresholds_left == 0)
        for (; self->thresholds_left < THRESHOLDS; self->thresholds_left += GSEL_LANES)
            vstore(self->thresholds + self->thresholds_left, vlog(vuniform(&self->lanes)));
    return gain > self->thresholds[--self->thresholds_left];
}

/* The prior's log odds of an edge against the graph without it. */
GSEL_INLINE double prior_log_odds(const mover *self, bool present, bool closes)
{
    gsel_edge_counts counts = self->replica->counts;
    return self->all.log_odds[counts.joining + counts.closing - present] +
           (closes ? 0 : self->log_discount);
}

GSEL_INLINE bool are_connected(mover *self, int u, int v)
{
    const gsel_adjacency links = links_of(self);
    if (!(self->component & (only(u) | only(v)))) {
        gsel_adjacency_closure(&links, v, &self->component);
        self->component |= only(v);
    }
    return self->component & only(u) && self->component & only(v);
}

GSEL_INLINE void flip_edge(mover *self, int u, int v)
{
    const gsel_adjacency links = links_of(self);
    uint64_t *neighbours = self->replica->links, shared = neighbours[u] & neighbours[v];
    bool present = neighbours[v] & only(u);
    /* Either change needs the shared neighbours to be complete. An addition also needs them to
     * separate its ends, which is dear to test and so is left until last. */
    if (shared ? !gsel_chordal_can_remove(&links, u, v) : !present && are_connected(self, u, v))
        return;
    int change = present ? -1 : 1;
    double gain = change * (gsel_family_score(&self->all.scores, v, shared | only(u)) -
                            gsel_family_score(&self->all.scores, v, shared) +
                            prior_log_odds(self, present, shared));
    if (!accepts(self, self->power * gain) ||
        (shared && !present && !gsel_chordal_can_add(&links, u, v)))
        return;
    if (!shared)
        self->component = 0;
    neighbours[u] ^= only(v);
    neighbours[v] ^= only(u);
    gsel_edge_counts_add(&self->replica->counts, shared, change);
    self->replica->log_weight += gain;
    self->all.activity[v * self->nodes + u].flips++;
}

GSEL_INLINE void move_decomposable(mover *self)
{
    self->component = 0;
    for (int v = 0; v < self->nodes; v++)
        for (uint64_t due = self->due[v]; due; due &= due - 1)
            flip_edge(self, __builtin_ctzll(due), v);
}

/* Returns the score of v's family afterwards. */
GSEL_INLINE double flip_parents(mover *self, gsel_adjacency *children, int v)
{
    uint64_t *parents = &self->replica->links[v], descendants;
    gsel_adjacency_closure(children, v, &descendants);
    double score = gsel_family_score(&self->all.scores, v, *parents);
    for (uint64_t due = self->due[v] & ~descendants; due; due &= due - 1) {
        int u = __builtin_ctzll(due);
        bool present = *parents & only(u);
        int change = present ? -1 : 1;
        double new_score = gsel_family_score(&self->all.scores, v, *parents ^ only(u));
        if (!accepts(self, self->power * (new_score - score) +
                               change * prior_log_odds(self, present, false)))
            continue;
        *parents ^= only(u);
        children->sets[u] ^= only(v);
        self->replica->counts.joining += change;
        self->replica->log_weight += new_score - score;
        self->all.activity[v * self->nodes + u].flips++;
        score = new_score;
    }
    return score;
}

GSEL_INLINE void reverse_arrow(mover *self, int tail, int head, double *family_scores)
{
    const gsel_adjacency links = links_of(self);
    uint64_t *parents = self->replica->links, open = UINT64_MAX;
    parents[head] ^= only(tail);
    if (!gsel_adjacency_reaches(&links, head, tail, &open)) {
        double of_tail = gsel_family_score(&self->all.scores, tail, parents[tail] | only(head));
        double of_head = gsel_family_score(&self->all.scores, head, parents[head]);
        double gain = of_tail + of_head - family_scores[tail] - family_scores[head];
        if (accepts(self, self->power * gain)) {
            parents[tail] ^= only(head);
            family_scores[tail] = of_tail;
            family_scores[head] = of_head;
            self->replica->log_weight += gain;
            return;
        }
    }
    parents[head] ^= only(tail);
}

/* Reversals keep the skeleton, so its edges can be taken in a fixed order. */
GSEL_INLINE void move_dag(mover *self)
{
    int nodes = self->nodes;
    uint64_t *parents = self->replica->links, children[GSEL_MOST_SET_NODES];
    double family_scores[GSEL_MOST_SET_NODES];
    memset(children, 0, nodes * sizeof *children);
    for (int v = 0; v < nodes; v++)
        for (uint64_t left = parents[v]; left; left &= left - 1)
            children[__builtin_ctzll(left)] |= only(v);
    for (int v = 0; v < nodes; v++)
        family_scores[v] = flip_parents(self, &(gsel_adjacency){nodes, 1, children}, v);
    for (int v = 0; v < nodes; v++)
        for (uint64_t left = (parents[v] | children[v]) & -only(v); left; left &= left - 1) {
            int u = __builtin_ctzll(left);
            bool inwards = parents[v] & only(u);
            reverse_arrow(self, inwards ? u : v, inwards ? v : u, family_scores);
        }
}

__attribute__((flatten)) void GSEL_KERNEL(gsel_move_replicas)(gsel_covariate_chain *chain)
{
    gsel_ladder *ladder = chain->replicas.ladder;
    mover self = {.all = chain->replicas,
                  .due = ladder->due[ladder->rounds % GSEL_ROUNDS_PER_CYCLE],
                  .nodes = chain->model->columns->responses,
                  .log_discount = log(chain->model->graph_prior.discount),
                  .lanes = vrng_start(&chain->state->rng)};
    for (int level = 0; level < GSEL_REPLICAS; level++) {
        self.replica = &ladder->replicas[ladder->replica_at[level]];
        self.power = ladder->powers[level];
        if (chain->model->directed)
            move_dag(&self);
        else
            move_decomposable(&self);
    }
}
