/* Which of a study's tasks have a result: one bit each. */
#ifndef GSEL_STUDY_LEDGER_H
#define GSEL_STUDY_LEDGER_H

#include "study/tally.h"

typedef struct gsel_ledger {
    size_t replicates;
    uint64_t *bits;
    size_t done, failed; /* `done` includes `failed` */
} gsel_ledger;

/* Empty, in the arena's memory; check the arena before use. */
gsel_ledger gsel_ledger_new(const gsel_outline *outline, gsel_arena *arena);

bool gsel_ledger_has(const gsel_ledger *ledger, size_t arm, int replicate);

/* Enters those of the tasks that are not pending. If any is there already, it enters none and
 * returns false. */
bool gsel_ledger_enter(gsel_ledger *ledger, gsel_tasks tasks, const uint8_t *status);

#endif
