#include "engine/launcher.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/numeric.h"

/* 0 if the variable is not set. */
static long number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

/* Open MPI's sets the first, and MPICH's the second. */
static long ranks_of_mpirun(void)
{
    return getenv("MPI_LOCALNRANKS") ? number_in("PMI_SIZE") : number_in("OMPI_COMM_WORLD_SIZE");
}

/* A command typed into `srun --pty bash` inherits the shell's variables, but it is not a task of
 * the step. The tasks of a further srun from that shell have no terminal. */
static bool is_typed_in_a_step(void)
{
    if (!getenv("SLURM_PTY_PORT") || number_in("SLURM_TASK_PID") == getpid())
        return false;
    int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    if (terminal >= 0)
        close(terminal);
    return terminal >= 0;
}

gsel_status gsel_launcher_found(bool *launched, gsel_error *err)
{
    *launched = ranks_of_mpirun() > 0;
    if (*launched || is_typed_in_a_step())
        return GSEL_OK;
    *launched = getenv("PMIX_RANK") || getenv("PMI_RANK");
    long tasks = number_in("SLURM_STEP_NUM_TASKS");
    if (!*launched && tasks > 1)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "srun started %ld tasks without MPI, so each would do all the work; use "
                         "srun --mpi=pmix, or mpirun",
                         tasks);
    return GSEL_OK;
}

gsel_status gsel_launcher_check(int ranks, gsel_error *err)
{
    long started = ranks_of_mpirun();
    if (started == 0)
        started = GSEL_MAX(number_in("PMI_SIZE"), number_in("SLURM_STEP_NUM_TASKS"));
    if (ranks > 1 || started <= 1)
        return GSEL_OK;
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "%ld processes were started, but they cannot find each other, because the "
                     "launcher belongs to another MPI than graphsel was built with. Use that MPI's "
                     "mpirun, or srun with --mpi=pmix for Open MPI and --mpi=pmi2 for MPICH.",
                     started);
}

/* Slurm writes 72(x2),36 for two nodes of 72 and one of 36. */
long gsel_launcher_job_cores(long *nodes)
{
    long cores = *nodes = 0;
    for (char *at = getenv("SLURM_JOB_CPUS_PER_NODE"); at && *at; at += *at != '\0') {
        long each = strtol(at, &at, 10), repeats = 1;
        if (at[0] == '(' && at[1] == 'x')
            repeats = strtol(at + 2, &at, 10);
        at += *at == ')';
        cores += each * repeats;
        *nodes += repeats;
    }
    return cores;
}

double gsel_launcher_node_cores(void)
{
    long cores = number_in("SLURM_CPUS_ON_NODE");
    return cores > 0 ? (double)cores : INFINITY;
}
