#!/bin/bash
# Usage: jobs/quickstart.sh [OPTION of graphsel run]..
# Installs what is missing, builds, runs configs/quickstart.yaml under mpirun and prints its table.
# The results go to results/quickstart.h5 under the current folder.
set -euo pipefail
# shellcheck source=jobs/common.sh
. "$(dirname "$0")/common.sh"

# An installed copy of this script has nothing to build.
if [ -f "$root/CMakeLists.txt" ] && [ -z "${GRAPHSEL:-}" ]; then
    "$root/jobs/setup.sh" build
    build_in "$root/build"
fi
graphsel=$(find_graphsel)

mkdir -p results
mpirun -n 2 --oversubscribe --bind-to none \
    "$graphsel" run "$root/configs/quickstart.yaml" -o results/quickstart.h5 "$@"
echo "Every number is in $PWD/results/quickstart.h5" >&2
