#include "engine/cores.h"

#include <math.h>
#include <stdio.h>

#include "engine/launcher.h"

cpu_set_t gsel_cores_allowed(void)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0) {
        CPU_ZERO(&cores);
        CPU_SET(0, &cores);
    }
    return cores;
}

double gsel_cores_quota(void)
{
    double allowed, period, cores = INFINITY;
    FILE *limit = fopen("/sys/fs/cgroup/cpu.max", "r");
    if (limit && fscanf(limit, "%lf %lf", &allowed, &period) == 2)
        cores = ceil(allowed / period);
    if (limit)
        fclose(limit);
    return fmin(cores, gsel_launcher_node_cores()); /* not every site confines a job to its own */
}

int gsel_cores_count(void)
{
    cpu_set_t cores = gsel_cores_allowed();
    return (int)fmin(CPU_COUNT(&cores), gsel_cores_quota());
}
