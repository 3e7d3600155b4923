# shellcheck shell=bash
# Sourced by the batch scripts.

# The user's `module load` lines and variables, for jobs that do not inherit them. Modules are not
# written for a strict shell.
site=${XDG_CONFIG_HOME:-${HOME:-}/.config}/graphsel/site.sh
if [ -f "$site" ]; then
    set +eu
    # shellcheck source=/dev/null
    . "$site"
    set -eu
fi
# Or --export=NONE would also hold for the srun by which mpirun reaches other nodes.
export SLURM_EXPORT_ENV=ALL

# shellcheck source=jobs/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# Usage: has_option PATTERN ARGUMENT..
has_option() {
    local argument
    for argument in "${@:2}"; do
        [[ $argument =~ ^($1) ]] && return
    done
    return 1
}

# Runs a command, passes SIGUSR1 on to it, and returns its status.
run_passing_signal() {
    "$@" &
    local child=$!
    trap 'kill -USR1 $child 2>/dev/null || true' USR1
    # A trapped signal ends `wait` early.
    while kill -0 "$child" 2>/dev/null; do
        wait "$child" || true
    done
    wait "$child"
}

# The limit ends a job whose single tasks are longer than its time, which would never finish.
requeue() {
    local limit=${GRAPHSEL_MAX_REQUEUES:-100} job=$SLURM_JOB_ID
    if [ "${SLURM_RESTART_COUNT:-0}" -ge "$limit" ]; then
        echo "Not finished after $limit requeues. Submit it again, with more time, to go on." >&2
        return 75
    fi
    # In an array, one task's job number stands for all of them.
    [ -z "${SLURM_ARRAY_JOB_ID:-}" ] || job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
    echo "Stopped with all finished work saved; requeueing job $job." >&2
    scontrol requeue "$job"
}

# Usage: run_until_done run|fit ARGUMENT..
# Runs a rank for each of the job's tasks, or else for each node, and requeues the job if a signal
# stopped it. The ranks on a node divide the job's cores there among themselves.
run_until_done() {
    local ranks=${SLURM_NTASKS:-$SLURM_JOB_NUM_NODES} command status=0
    # mpirun fills these slots in turn, and without --ntasks Slurm offers one for each core.
    [ -n "${SLURM_NTASKS:-}" ] || export SLURM_TASKS_PER_NODE="1(x$SLURM_JOB_NUM_NODES)"
    # mpirun starts one task on each node, whose ranks must not be held to one task's cores.
    unset SLURM_CPUS_PER_TASK SRUN_CPUS_PER_TASK SLURM_TRES_PER_TASK
    command=("$(find_graphsel)" "$@")
    [ "$ranks" -eq 1 ] || command=(mpirun -n "$ranks" --bind-to none "${command[@]}")

    run_passing_signal "${command[@]}" || status=$?
    [ "$status" -eq 75 ] || return "$status"
    requeue
}
