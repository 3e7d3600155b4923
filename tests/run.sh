#!/bin/bash
# Usage: tests/run.sh [CMAKE OPTION]..
# Installs what is missing, builds, and runs the unit tests and the tests of the command.
set -euo pipefail
# shellcheck source=jobs/common.sh
. "$(dirname "$0")/../jobs/common.sh"
cd "$root"

set_up build package analysis test bench
build_in build -DGSEL_TESTS=ON "$@"
status=0
run_unit_tests build || status=$?

run_command_tests build tests/cli || status=$?
exit "$status"
