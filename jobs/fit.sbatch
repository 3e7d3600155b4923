#!/bin/bash
# Usage: sbatch [SBATCH OPTION].. jobs/fit.sbatch DATA.csv -o OUT.h5 [OPTION of graphsel fit]..
# Runs one large fit as an MPI job.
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

run_until_done fit "$@"
