# shellcheck shell=bash
# Sourced by the batch scripts. Slurm runs a copy of a script from its own spool folder, so each
# script asks squeue where the original is, to find this file.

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
# Runs graphsel on the job's tasks and cores, and requeues the job if a signal stopped it.
run_until_done() {
    local ranks=${SLURM_NTASKS:-$SLURM_JOB_NUM_NODES} threads=$SLURM_CPUS_ON_NODE command status=0
    [ "$ranks" -eq "$SLURM_JOB_NUM_NODES" ] || threads=1
    command=("$(find_graphsel)" "$@")
    has_option --threads "$@" || command+=(--threads "${SLURM_CPUS_PER_TASK:-$threads}")
    [ "$ranks" -eq 1 ] || command=(mpirun -n "$ranks" --bind-to none "${command[@]}")

    run_passing_signal "${command[@]}" || status=$?
    [ "$status" -eq 75 ] || return "$status"
    requeue
}
