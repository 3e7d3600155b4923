/* What the files of the selection module share. */
#ifndef GSEL_MCMC_SELECTION_STATE_H
#define GSEL_MCMC_SELECTION_STATE_H

#include "mcmc/linking.h"
#include "mcmc/schedule.h"
#include "mcmc/selection.h"
#include "mcmc/sharing.h"

/* A seat is what has a pace of its own: one group's place in a slot if the groups are independent,
 * and otherwise the whole slot. Seat = place * slots + the slot's index. */
typedef struct gsel_tally {
    gsel_rng rng;
    int64_t sweeps; /* in this batch */
    uint64_t phase; /* of the periods in this batch */
    gsel_pace paces[];
    /* then gsel_record [seats], and the sums of conditional probabilities as float [seats][groups]
     */
} gsel_tally;

typedef struct gsel_learned {
    gsel_sharing sharing;
    gsel_rng rng;
    double link_sums[];
} gsel_learned;

struct gsel_selection {
    gsel_selection_plan plan;
    gsel_simd simd;
    gsel_habits habits;
    int p, q, least_batch;
    int places, groups_per_seat;
    size_t slots, all_slots; /* room in a piece, in whole vectors; and the slots of a chain */
    gsel_ends *ends;         /* [slots] */
    uint32_t *lists;         /* scratch for a sweep: [threads][list_size] */
    size_t list_size;
    gsel_state slot_state, tally_state, prior_state; /* a piece's slots follow a bit set of them */
    size_t learned_size;
    gsel_linking *linking;
};

static inline uint64_t *gsel_changes_of(const gsel_selection *selection, size_t piece)
{
    return gsel_state_item(&selection->slot_state, piece);
}

static inline gsel_tally *gsel_tally_of(const gsel_selection *selection, size_t piece)
{
    return gsel_state_item(&selection->tally_state, piece);
}

static inline gsel_record *gsel_records_of(const gsel_selection *selection, gsel_tally *tally)
{
    return (gsel_record *)(tally->paces + selection->slots * selection->places);
}

static inline float *gsel_sums_of(const gsel_selection *selection, gsel_tally *tally)
{
    return (float *)(gsel_records_of(selection, tally) + selection->slots * selection->places);
}

static inline gsel_learned *gsel_learned_of(const gsel_selection *selection, int chain)
{
    return (gsel_learned *)((char *)selection->prior_state.bytes + chain * selection->learned_size);
}

/* The variables at the ends of a unit's slot. They are equal where there is room but no slot. */
static inline gsel_ends gsel_variables_of(const gsel_selection *selection, int unit, size_t index)
{
    gsel_ends ends = selection->ends[index];
    int a = ends.a + unit * selection->plan.nodes_per_unit;
    return (gsel_ends){a < selection->p ? (uint16_t)a : ends.b, ends.b};
}

/* gsel_selection_sweep */
GSEL_DECLARE_KERNEL(void, gsel_sweep_slots,
                    (gsel_selection * selection, const gsel_step *step,
                     const gsel_regressions *regressions));

#endif
