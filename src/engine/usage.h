/* The line that says what a run uses. */
#ifndef GSEL_ENGINE_USAGE_H
#define GSEL_ENGINE_USAGE_H

#include "engine/session.h"

/* Collective. `threads` is how many this rank computes on, which may be none. Rank 0 prints the
 * nodes, ranks and cores that compute, and a warning if the Slurm job has far more. */
void gsel_usage_announce(const gsel_session *session, int threads);

#endif
