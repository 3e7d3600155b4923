#!/bin/bash
# Usage: tests/run.sh [CMAKE OPTION]..
# Installs what is missing, builds, and runs the unit tests and the tests of the command.
set -euo pipefail
# shellcheck source=jobs/common.sh
. "$(dirname "$0")/../jobs/common.sh"
cd "$root"

jobs/setup.sh build package analysis test bench
build_in build -DGSEL_TESTS=ON "$@"
status=0
run_unit_tests build || status=$?

python=$(find_python pytest xdist)
# One worker more than cores, because the cluster tests mostly wait.
GRAPHSEL=$root/build/graphsel "$python" -m pytest tests/cli -q -ra --durations=10 \
    --numprocesses "$(($(nproc) < 8 ? $(nproc) + 1 : 8))" --dist loadfile || status=$?
exit "$status"
