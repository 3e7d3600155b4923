#!/bin/bash
# Usage: jobs/quickstart.sh [OPTION of graphsel run]..
# Installs what is missing, builds, runs configs/quickstart.yaml under mpirun and prints its table.
# The results go to results/quickstart.h5 under the current folder.
set -euo pipefail
# shellcheck source=jobs/common.sh
. "$(dirname "$0")/common.sh"

# An installed copy of this script has nothing to build.
if [ -f "$root/CMakeLists.txt" ] && [ -z "${GRAPHSEL:-}" ]; then
    set_up build
    build_in "$root/build"
fi
graphsel=$(find_graphsel)

mkdir -p results
# Two ranks even on one core. Open MPI 4 and 5 read these, and other launchers need no leave.
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
mpirun -n 2 --bind-to none \
    "$graphsel" run "$root/configs/quickstart.yaml" -o results/quickstart.h5 "$@"
echo "Every number is in $PWD/results/quickstart.h5" >&2
