/* The cores that this process is allowed. */
#ifndef GSEL_ENGINE_CORES_H
#define GSEL_ENGINE_CORES_H

#include <sched.h>

/* A rank among those on its node. */
typedef struct gsel_node_share {
    int rank, ranks;
    double own_cores; /* a fraction, if ranks outnumber cores */
} gsel_node_share;

cpu_set_t gsel_cores_allowed(void);

/* A container's or a Slurm job's limit on this node, in cores; infinite if there is none. */
double gsel_cores_quota(void);

/* For a process that has them to itself. */
int gsel_cores_count(void);

#endif
