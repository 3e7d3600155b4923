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

# An --array among the options, say to limit how many run at once, is not for the merge.
options=() indices=
while [ $# -gt 0 ]; do
    case $1 in
    -a | --array) indices=${2:?--array needs a value} && shift ;;
    --array=*) indices=${1#*=} ;;
    -a*) indices=${1#-a} ;;
    *) options+=("$1") ;;
    esac
    shift
done
unset SBATCH_ARRAY_INX

# Usage: submit_array FIRST INDICES
arrays=
submit_array() {
    local job
    job=$(sbatch --parsable "${options[@]}" --array="$2" \
        "$root/jobs/shard.sbatch" "$root/jobs" "$1" "$shards" "$study" "$folder")
    arrays+=${arrays:+:}${job%;*}
}

if [ -n "$indices" ]; then
    submit_array 0 "$indices"
else
    most=$(scontrol show config | sed -n 's/^MaxArraySize *= *\([1-9][0-9]*\)/\1/p')
    : "${most:?this cluster allows no job arrays; use study.sbatch}"
    for ((first = 0; first < shards; first += most)); do
        submit_array "$first" "0-$((shards - first < most ? shards - first - 1 : most - 1))"
    done
fi
# A shard with failed tasks exits 1 but is whole, and merge itself refuses any gap.
merge=$(sbatch --parsable "${options[@]}" --nodes=1 --ntasks=1 --dependency="afterany:$arrays" \
    "$root/jobs/merge.sbatch" "$root/jobs" "$folder" "$out")
echo "Submitted array ${arrays//:/, } and merge ${merge%;*}; the results will be in $out"
