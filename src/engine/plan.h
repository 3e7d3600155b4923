/* What a study will need. The methods' own predictions are corrected by timing a few real tasks. */
#ifndef GSEL_ENGINE_PLAN_H
#define GSEL_ENGINE_PLAN_H

#include "study/study.h"

typedef struct gsel_method_plan {
    size_t tasks;
    double seconds, longest; /* on one core: in all, and of one task */
    double bytes;            /* of the largest task */
    bool timed;              /* false if every task is too large to try */
} gsel_method_plan;

typedef struct gsel_plan {
    gsel_method_plan *methods, all;
    double file_bytes, journal_bytes;
} gsel_plan;

/* Takes a few seconds for each method, or up to a minute or so if its tasks are long. */
gsel_status gsel_plan_make(gsel_plan *plan, const gsel_study *study, gsel_simd simd,
                           gsel_arena *arena, gsel_error *err);

#endif
