#!/bin/bash
# Usage: jobs/array.sh N STUDY.yaml OUT.h5 [SBATCH OPTION]..
# Submits a study as an array of N shards, and a job that merges them into OUT.h5 when all have
# ended. Running it again finishes what is missing.
set -euo pipefail
# shellcheck source=jobs/common.sh
. "$(dirname "$0")/common.sh"

if [ $# -lt 3 ] || [[ ! $1 =~ ^[1-9][0-9]*$ ]]; then
    echo "Usage: $0 N STUDY.yaml OUT.h5 [SBATCH OPTION].." >&2
    exit 2
fi
shards=$1 study=$(realpath "$2") out=$(realpath -m "$3")
shift 3
folder=${out%.h5}.$shards-shards

# A mistake in the study is better found here than N times in the queue.
graphsel=$(find_graphsel)
"$graphsel" run "$study" --plan
mkdir -p "$folder"

array=$(sbatch --parsable --array="0-$((shards - 1))" "$@" \
    "$root/jobs/shard.sbatch" "$shards" "$study" "$folder")
# A shard with failed tasks exits 1 but is whole, and merge itself refuses any gap.
merge=$(sbatch --parsable "$@" --nodes=1 --ntasks=1 --dependency="afterany:${array%;*}" \
    "$root/jobs/merge.sbatch" "$folder" "$out")
echo "Submitted array ${array%;*} and merge ${merge%;*}; the results will be in $out"
