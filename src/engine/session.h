/* This process among the others: ranks under a launcher, and otherwise threads alone. */
#ifndef GSEL_ENGINE_SESSION_H
#define GSEL_ENGINE_SESSION_H

#include "base/simd.h"
#include "base/team.h"
#include "engine/cores.h"

typedef struct gsel_session {
    gsel_team team; /* every rank; team.rank 0 alone prints and writes */
    gsel_simd simd; /* GRAPHSEL_SIMD, or the best that all ranks share */
    gsel_node_share node;
} gsel_session;

/* Starts MPI if a launcher started us, and turns SIGUSR1, SIGTERM and SIGINT into a request to
 * stop. `threads` is per rank; 0 takes this rank's share of the cores. End it in any case.
 * After a step that can fail on some ranks only, call gsel_team_agree(&session->team, ..). */
gsel_status gsel_session_start(gsel_session *session, int threads, gsel_error *err);

/* Waits for all ranks. Returns `status` on rank 0 and GSEL_OK elsewhere, so that an error is
 * printed once and the launcher passes on its exit status. */
gsel_status gsel_session_end(gsel_session *session, gsel_status status);

/* Collective. Goes back to the instruction set that the work in `path` began with. `recorded` is
 * read on rank 0, and is NULL for new work. */
gsel_status gsel_session_resume_simd(gsel_session *session, const char *recorded, const char *path,
                                     gsel_error *err);

#endif
