#!/bin/bash
# Usage: sbatch jobs/merge.sbatch FOLDER OUT.h5
# Merges the shards in FOLDER and prints the study's table. array.sh submits it.
set -euo pipefail
submitted=$(squeue -h -j "$SLURM_JOB_ID" -o %o)
# shellcheck source=jobs/batch.sh
. "$(dirname "${submitted%%.sbatch*}")/batch.sh"

graphsel=$(find_graphsel)
"$graphsel" merge "$1"/*.h5 -o "$2"
"$graphsel" report "$2"
