/* A study from its output as it stands to the finished file. */
#ifndef GSEL_ENGINE_STUDY_RUN_H
#define GSEL_ENGINE_STUDY_RUN_H

#include "engine/session.h"
#include "store/study_output.h"

typedef struct gsel_run_request {
    const char *path;
    bool force;
    gsel_reruns reruns;
    bool is_quiet; /* about what the output held */
} gsel_run_request;

/* Collective. Afterwards rank 0's output->results hold every task. `output` starts zeroed; close it
 * whatever the status. */
gsel_status gsel_study_run(gsel_session *session, const gsel_study *study, gsel_run_request request,
                           gsel_study_output *output, gsel_error *err);

#endif
