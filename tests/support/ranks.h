/* Teams of several ranks without MPI: each rank is a thread of this process. */
#ifndef GSEL_TESTS_RANKS_H
#define GSEL_TESTS_RANKS_H

#include "base/team.h"

enum { TEST_MAX_RANKS = 8 };

/* Calls `body` once on every rank, all at the same time, and waits for them. */
void test_on_ranks(int ranks, int threads, void (*body)(void *context, gsel_team team),
                   void *context);

#endif
