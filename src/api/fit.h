/* The inside of the public gsel_fit. The command uses it to lend a fit its ranks and monitor. */
#ifndef GSEL_API_FIT_H
#define GSEL_API_FIT_H

#include <stdatomic.h>

#include "fit/method.h"
#include "graphsel/graphsel.h"

struct gsel_fit {
    const gsel_method *method;
    gsel_settings settings;
    gsel_graph structure, against;
    int seed;
    gsel_job job;
    gsel_estimate estimate;
    atomic_bool cancelled;
    gsel_arena arena;
};

#endif
