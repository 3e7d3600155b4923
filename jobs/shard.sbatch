#!/bin/bash
# Usage: sbatch --array=0-LAST jobs/shard.sbatch N STUDY.yaml FOLDER
# Runs shard I of N into FOLDER/I.h5. array.sh submits it.
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
submitted=$(squeue -h -j "$SLURM_JOB_ID" -o %o)
# shellcheck source=jobs/batch.sh
. "$(dirname "${submitted%%.sbatch*}")/batch.sh"

run_until_done run "$2" --shard "$SLURM_ARRAY_TASK_ID/$1" -o "$3/$SLURM_ARRAY_TASK_ID.h5"
