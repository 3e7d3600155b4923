/* Runs any sampler: several chains over a team, burn-in, Monte Carlo errors, the stopping rule,
 * traces and checkpoints.
 *
 * A chain has `units` parts that are independent given its shared state: the nodes of a
 * node-conditional model, or one part for a whole graph. A piece is one unit of one chain. A sweep
 * updates every piece, on whichever rank and thread, sums the pieces' integer counts, and then
 * updates the chain's shared state from those sums, identically on every rank. */
#ifndef GSEL_MCMC_CHAINS_H
#define GSEL_MCMC_CHAINS_H

#include "fit/method.h"

/* chains, burn_in, sweeps and tolerance. */
extern const gsel_setting gsel_chain_settings[];

typedef struct gsel_step {
    int chain, unit, thread;
    size_t piece;  /* unit * chains + chain */
    int64_t sweep; /* 0 is the first kept sweep; burn-in counts up to -1 */
    int64_t age;   /* sweeps since the chain started */
} gsel_step;

typedef enum gsel_state_kind {
    GSEL_PER_PIECE,     /* one item per piece, current only on the rank that owns the piece */
    GSEL_PER_PIECE_ALL, /* the same, but gathered before each shared update */
    GSEL_SHARED,        /* one item, the same on every rank */
} gsel_state_kind;

/* Memory without pointers. All of it, with what `restore` rebuilds, determines the rest of a run.
 */
typedef struct gsel_state {
    void *bytes;
    size_t item_size;
    gsel_state_kind kind;
} gsel_state;

/* Zeroed items that share no cache line. Check the arena before use. */
gsel_state gsel_piece_state_new(size_t pieces, size_t item_size, gsel_arena *arena);

static inline void *gsel_state_item(const gsel_state *state, size_t piece)
{
    return (char *)state->bytes + piece * state->item_size;
}

/* Probabilities and other real numbers are summed in fixed point, where order does not matter. */
static inline int64_t gsel_fixed(double x)
{
    return (int64_t)(x * 0x1p32);
}

static inline double gsel_unfixed(int64_t x)
{
    return (double)x * 0x1p-32;
}

enum { GSEL_MAX_STATES = 16 };

typedef struct gsel_sampler {
    void *model;
    int units;
    size_t counts;        /* integers exchanged per chain and sweep; may be 0 */
    size_t probabilities; /* tracked; the [q][pairs] edge probabilities come first */
    double rest_leeway;   /* how many tolerances the errors of the others may be; 0 for 1 */
    int64_t burn_in;      /* the default */
    int64_t max_sweeps;   /* the cap on kept sweeps when `sweeps` is not given */
    int64_t least_batch;  /* sweeps between calls of `collect`, unless `sweeps` is less; 0 for 16 */
    double sweep_seconds; /* a rough time for one sweep of one chain; only paces the checks */
    gsel_state states[GSEL_MAX_STATES];

    /* Updates one piece and adds to the chain's counts. From sweep 0 on, it also adds up its
     * conditional probabilities. At age 0 it first draws a dispersed start. */
    void (*update_unit)(void *model, const gsel_step *step, int64_t *counts);
    /* May be NULL. Only step->chain, thread, sweep and age apply. */
    void (*update_shared)(void *model, const gsel_step *step, const int64_t *counts);
    /* Adds gsel_fixed of the piece's sums since the last call to sums[probabilities], and clears
     * them. Unit 0 also brings those of its chain's shared update. */
    void (*collect)(void *model, const gsel_step *step, int64_t *sums);
    /* Rebuilds what is not in `states` after a checkpoint is loaded; may be NULL. */
    void (*restore)(void *model);
} gsel_sampler;

/* The length of the batch that follows `kept` sweeps: about a fifth, in multiples of the least. */
static inline int64_t gsel_chains_batch(int64_t least, int64_t kept)
{
    return (kept / 5 / least + (kept < 5 * least)) * least;
}

/* The `chains` setting. */
int gsel_chains_count(const gsel_settings *settings);

/* Burn-in plus kept sweeps over all chains, for a cost estimate, given how many kept sweeps per
 * chain usually reach the default tolerance. */
double gsel_chains_expected_sweeps(const gsel_settings *settings, double burn_in, double usual);

/* Fills the estimate's edge probabilities, errors and selection, its trace, and the diagnostics
 * converged, rhat, max_mcse, sweeps, burn_in, chains and hit_cap. `rest` receives the means of the
 * probabilities after the edges. Afterwards rank 0 holds every piece's states. `ready` is the
 * status of the sampler's set-up, so that a failure on one rank ends them all. */
gsel_status gsel_chains_run(const gsel_sampler *sampler, const gsel_job *job, gsel_status ready,
                            gsel_estimate *estimate, double *rest, gsel_error *err);

#endif
