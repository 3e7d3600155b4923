/* What a sampler gives the chain driver: its state, the probabilities that it tracks, and a sweep.
 *
 * A chain has blocks that are independent given its shared parameters: runs of nodes in a
 * node-conditional model, or one block for a whole graph. A chain block is one block of one chain.
 * A sweep updates every chain block, on whichever rank and thread, sums their integer counts, and
 * then updates the chain's shared parameters from those sums, identically on every rank that works
 * on the chain. Chains never read or write each other's states. */
#ifndef GSEL_MCMC_SAMPLER_H
#define GSEL_MCMC_SAMPLER_H

#include "base/layout.h"
#include "fit/method.h"

enum { GSEL_MOST_SWEEPS = 1000000000 };

/* chains, burn_in, sweeps and tolerance. */
extern const gsel_setting gsel_chain_settings[];

static inline int gsel_chains_count(const gsel_settings *settings)
{
    return (int)gsel_settings_number(settings, "chains");
}

/* In order. Before GSEL_LATE, moves may give up exactness to find the mode sooner. */
typedef enum gsel_phase {
    GSEL_START,  /* the first few sweeps */
    GSEL_EARLY,  /* up to half of burn-in */
    GSEL_MIDDLE, /* up to two thirds */
    GSEL_LATE,   /* the rest of burn-in */
    GSEL_KEPT,
} gsel_phase;

typedef struct gsel_step {
    int chain, block, thread;
    size_t chain_block; /* block * chains + chain */
    int64_t age;        /* sweeps since the chain started */
    int64_t sweep;      /* 0 is the first kept sweep; burn-in counts up to -1 */
    gsel_phase phase;
    bool escalated; /* see gsel_escalation */
} gsel_step;

/* The step of chain block 0 at this age. */
gsel_step gsel_step_at(int64_t age, int64_t burn_in);

typedef enum gsel_state_kind {
    GSEL_PER_BLOCK, /* an item for each chain block, current only on the rank that owns it */
    GSEL_PER_BLOCK_PRIVATE,  /* the same, but not brought to rank 0 after the run */
    GSEL_PER_BLOCK_GATHERED, /* as the first, but a shared update sees all of its chain's items */
    GSEL_PER_CHAIN,          /* an item for each chain, current on the ranks that work on it */
} gsel_state_kind;

/* Memory without pointers. A sampler's states determine the rest of its run, so they are all that
 * a checkpoint holds of it. Every rank has addresses for all items, but a page takes memory only
 * once it is written to, so leave large items to be filled at age 0. */
typedef struct gsel_state {
    char *bytes;
    size_t items, item_size;
    gsel_state_kind kind;
} gsel_state;

static inline void *gsel_state_item(const gsel_state *state, size_t item)
{
    return state->bytes + item * state->item_size;
}

/* For an item of several arrays. */
static inline gsel_layout gsel_state_layout(const gsel_state *state, size_t item)
{
    return (gsel_layout){.base = gsel_state_item(state, item)};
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

/* Adds running totals to fixed-point sums, and clears them. */
static inline void gsel_move_sums(double *totals, size_t count, int64_t *sums)
{
    for (size_t i = 0; i < count; i++) {
        sums[i] += gsel_fixed(totals[i]);
        totals[i] = 0;
    }
}

enum { GSEL_MAX_STATES = 16, GSEL_MAX_TRACKED = 8 };

/* For a sampler that has dearer moves in reserve. If the chains prove slow, all that they have kept
 * joins the burn-in, a further burn-in follows, and every step from then on is `escalated`. */
typedef struct gsel_escalation {
    size_t watched;     /* how many of the first probabilities may call for it; 0 for none */
    int64_t max_sweeps; /* the cap afterwards */
} gsel_escalation;

typedef struct gsel_sampler {
    const gsel_job *job; /* borrowed */
    int chains, blocks;
    gsel_state states[GSEL_MAX_STATES];
    gsel_field tracked[GSEL_MAX_TRACKED]; /* the edges' probabilities come first */
    int state_count, tracked_count;
    size_t probabilities; /* in all the tracked fields */

    /* The caller sets the rest. */
    size_t counts;        /* integers exchanged per chain and sweep; may be 0 */
    double leeway;        /* how many tolerances the errors may be outside the edges; 0 for 1 */
    int64_t burn_in;      /* the default */
    int64_t max_sweeps;   /* the cap on kept sweeps when `sweeps` is not given */
    int64_t least_batch;  /* sweeps between calls of `collect`, unless `sweeps` is less; 0 for 16 */
    int64_t longest_stay; /* sweeps for which a chain may stay in a rare state; at least 16 */
    double sweep_seconds; /* a rough time for one sweep of one chain; it never changes a result */
    gsel_escalation escalation;

    void *model;
    /* Updates one chain block and adds to the chain's counts. In kept sweeps it also adds up its
     * conditional probabilities. At age 0 it first draws a dispersed start. */
    void (*update_block)(void *model, const gsel_step *step, int64_t *counts);
    /* May be NULL. The step's block does not apply. */
    void (*update_shared)(void *model, const gsel_step *step, const int64_t *counts);
    /* Adds gsel_fixed of the chain block's sums since the last call to sums[probabilities], and
     * clears them. Block 0 also brings those of its chain's shared update. Threads may collect
     * different chains at once. */
    void (*collect)(void *model, const gsel_step *step, int64_t *sums);
} gsel_sampler;

/* A sampler that has no state yet, and tracks the edges. */
gsel_sampler gsel_sampler_new(const gsel_job *job, int blocks);

/* Zeroed items that share no cache line. Check the arena before use. */
gsel_state gsel_sampler_add_state(gsel_sampler *sampler, size_t item_size, gsel_state_kind kind,
                                  gsel_arena *arena);

/* Has the driver average a field of probabilities. Returns where it starts among the sums. */
size_t gsel_sampler_track(gsel_sampler *sampler, gsel_field field);

/* The batch that follows `kept` sweeps: (1) of docs/maths/errors-and-stopping.md. */
static inline int64_t gsel_batch_length(int64_t least, int64_t kept)
{
    return (kept / 5 / least + (kept < 5 * least)) * least;
}

#endif
