#!/bin/bash
# Usage: sbatch --array=0-LAST jobs/shard.sbatch JOBS FIRST N STUDY.yaml FOLDER
# Runs shard I of N into FOLDER/I.h5, where I is FIRST plus the array's index. JOBS is this file's
# folder. array.sh submits it.
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
# shellcheck source=jobs/batch.sh
. "$1/batch.sh"

shard=$(($2 + SLURM_ARRAY_TASK_ID))
run_until_done run "$4" --shard "$shard/$3" -o "$5/$shard.h5"
