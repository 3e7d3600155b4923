/* What the environment says of how this process was started. */
#ifndef GSEL_ENGINE_LAUNCHER_H
#define GSEL_ENGINE_LAUNCHER_H

#include <stdbool.h>

#include "base/error.h"

/* Whether mpirun or srun started this process. Bad input if srun did so without MPI support. */
gsel_status gsel_launcher_found(bool *launched, gsel_error *err);

/* Bad input if the launcher started several processes, and MPI found this one alone. */
gsel_status gsel_launcher_check(int ranks, gsel_error *err);

/* The processors that Slurm gave the job on all its nodes, and those nodes; 0 outside a job. */
long gsel_launcher_job_cores(long *nodes);

/* Those on this node; infinite outside a job. */
double gsel_launcher_node_cores(void);

#endif
