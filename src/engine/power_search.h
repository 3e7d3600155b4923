/* Finds the rows that reach a target. A few replicates at each size bracket the answer; the study
 * that is kept then grows, a size at a time, until it spans the answer's interval. */
#ifndef GSEL_ENGINE_POWER_SEARCH_H
#define GSEL_ENGINE_POWER_SEARCH_H

#include "engine/session.h"
#include "study/power.h"
#include "study/study.h"

typedef struct gsel_power_request {
    /* The study, but for its sweep. The search replaces the values of this list, data.samples. */
    gsel_study_options options;
    gsel_node *samples;

    const gsel_target *targets;
    int target_count;
    const char *target_text;
    double probability;
    int replicates, first_rows, most_rows;
    const char *pilot, *output;
    bool force;
} gsel_power_request;

/* Collective. Rank 0 writes the output, with the answer. */
gsel_status gsel_power_search(gsel_session *session, const gsel_power_request *request,
                              gsel_error *err);

#endif
