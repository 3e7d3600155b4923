#!/bin/bash
# Usage: sbatch [SBATCH OPTION].. jobs/study.sbatch STUDY.yaml [OPTION of graphsel run]..
# Runs a study as one MPI job, into results/STUDY.h5 unless -o is given.
# Through a link called NAME.sbatch it takes no study, and runs configs/NAME.yaml.
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
# Slurm runs a copy of this file, and with --chdir puts the wrong folder before the original's name.
field() { scontrol show job "$SLURM_JOB_ID" | sed -n "s/^ *$1=//p" | sed -n 1p; }
script=$(field Command)
script=${script%%.sbatch*}.sbatch
[ -e "$script" ] || script=$SLURM_SUBMIT_DIR/${script#"$(field WorkDir)/"}
# shellcheck source=jobs/batch.sh
. "$(dirname "$script")/batch.sh"

name=$(basename "$script" .sbatch)
[ "$name" = study ] || set -- "$root/configs/$name.yaml" "$@"
study=$(basename "${1:?give a study file}")
if ! has_option '-o|--output' "$@"; then
    mkdir -p results
    set -- "$@" -o "results/${study%.*}.h5"
fi
run_until_done run "$@"
