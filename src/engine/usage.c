#include "engine/usage.h"

#include <math.h>
#include <stdio.h>

#include "engine/launcher.h"

/* Teams sum whole numbers, and ranks may share a core. */
static const double parts_of_a_core = 1e6;

static const char *plural(long count)
{
    return count == 1 ? "" : "s";
}

static void warn_of_waste(long nodes, long cores)
{
    long job_nodes, job_cores = gsel_launcher_job_cores(&job_nodes);
    if (nodes < job_nodes || 2 * cores <= job_cores)
        fprintf(stderr,
                "Warning: this run uses only %ld of the job's %ld cores, on %ld of its %ld node%s. "
                "Ask for less, or see \"Using the whole job\" in docs/slurm.md.\n",
                cores, job_cores, nodes, job_nodes, plural(job_nodes));
}

void gsel_usage_announce(const gsel_session *session, int threads)
{
    enum { NODES, RANKS, THREADS, CORES, TOTALS };
    int64_t totals[TOTALS] = {
        [NODES] = threads > 0 && session->node.rank == 0,
        [RANKS] = threads > 0,
        [THREADS] = threads,
        [CORES] = llround(parts_of_a_core * fmin(threads, session->node.own_cores))};
    gsel_team_sum(&session->team, totals, TOTALS);
    if (session->team.rank > 0)
        return;
    long nodes = totals[NODES], ranks = totals[RANKS];
    long cores = lround(fmax(1, (double)totals[CORES] / parts_of_a_core));
    fprintf(stderr, "Using %ld node%s, %ld rank%s and %ld core%s", nodes, plural(nodes), ranks,
            plural(ranks), cores, plural(cores));
    if (totals[THREADS] > cores)
        fprintf(stderr, ", for %ld threads", (long)totals[THREADS]);
    fputs(".\n", stderr);
    warn_of_waste(nodes, cores);
}
