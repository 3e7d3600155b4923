#!/bin/bash
# Usage: sbatch [SBATCH OPTION].. jobs/fit.sbatch DATA.csv -o OUT.h5 [OPTION of graphsel fit]..
# Runs one large fit as an MPI job.
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
submitted=$(squeue -h -j "$SLURM_JOB_ID" -o %o)
# shellcheck source=jobs/batch.sh
. "$(dirname "${submitted%%.sbatch*}")/batch.sh"

run_until_done fit "$@"
