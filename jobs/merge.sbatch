#!/bin/bash
# Usage: sbatch jobs/merge.sbatch JOBS FOLDER OUT.h5
# Merges the shards in FOLDER and prints the study's table. JOBS is this file's folder.
# array.sh submits it.
set -euo pipefail
# shellcheck source=jobs/batch.sh
. "$1/batch.sh"

graphsel=$(find_graphsel)
"$graphsel" merge "$2"/*.h5 -o "$3"
"$graphsel" report "$3"
