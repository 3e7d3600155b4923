/* A method that only sleeps, so that one machine can time the engine on many ranks. */
#include <time.h>

#include "fit/method.h"

enum { TASK_NANOSECONDS = 50000000 };

static gsel_status fit(const gsel_job *job, gsel_estimate *estimate, gsel_error *err)
{
    (void)job;
    nanosleep(&(struct timespec){.tv_nsec = TASK_NANOSECONDS}, NULL);
    gsel_estimate_add(estimate, GSEL_EDGE_SELECTED);
    return gsel_arena_check(&estimate->arena, err);
}

static gsel_cost cost(const gsel_shape *shape, const gsel_settings *chosen)
{
    (void)shape;
    (void)chosen;
    return (gsel_cost){.seconds = 1e-9 * TASK_NANOSECONDS};
}

const gsel_method gsel_sleeping = {
    .name = "sleeping",
    .summary = "Sleeps for 50 ms and selects no edge",
    .kind = GSEL_BINARY,
    .takes_groups = true,
    .cost = cost,
    .fit = fit,
};
