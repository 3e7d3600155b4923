/* The cores that this process is allowed. */
#ifndef GSEL_ENGINE_CORES_H
#define GSEL_ENGINE_CORES_H

#include <sched.h>

cpu_set_t gsel_cores_allowed(void);

/* A container's limit on processor time, in cores; infinite if there is none. */
double gsel_cores_quota(void);

/* For a process that has them to itself. */
int gsel_cores_count(void);

#endif
