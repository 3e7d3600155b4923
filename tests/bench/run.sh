#!/bin/bash
# Usage: tests/bench/run.sh [PATTERN].. [OPTION]..      (--help lists the options)
# Installs what is missing, builds, and times graphsel beside its peers.
set -euo pipefail
# shellcheck source=jobs/common.sh
. "$(dirname "$0")/../../jobs/common.sh"

set_up build analysis bench
[ -n "${GRAPHSEL:-}" ] || build_in "$root/build"
GRAPHSEL=$(find_graphsel)
export GRAPHSEL
python=$(find_python numpy pandas)
exec "$python" "$root/tests/bench/main.py" "$@"
