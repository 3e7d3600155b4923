# shellcheck shell=bash
# Sourced by the scripts here and in tests/. Sets $root, the folder that holds jobs/ and configs/,
# in a checkout or an installation.

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")

# graphsel runs its own threads, so OpenBLAS need not start any.
export OPENBLAS_NUM_THREADS=1
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# Where jobs/setup-user.sh puts what it provides.
deps=$(realpath -m "${GRAPHSEL_DEPS:-$root/deps}")

# Usage: prepend VARIABLE FOLDER
prepend() {
    export "$1=$2${!1:+:${!1}}"
}

use_own_packages() {
    [ ! -f "$deps/tools/complete" ] || prepend PATH "$deps/tools/bin"
    [ ! -f "$deps/cmocka/complete" ] || prepend PKG_CONFIG_PATH "$deps/cmocka/lib/pkgconfig"
    [ ! -d "$deps/include" ] || prepend CMAKE_PREFIX_PATH "$deps"
    if [ -f "$deps/build/complete" ]; then
        prepend PATH "$deps/build/bin"
        prepend CMAKE_PREFIX_PATH "$deps/build"
        export CC=$deps/build/bin/gcc
    fi
}
use_own_packages

# Usage: set_up SET..
set_up() {
    "$root/jobs/setup.sh" "$@"
    use_own_packages
}

# Usage: build_in FOLDER [CMAKE OPTION]..
build_in() {
    local folder=$1
    shift
    cmake -S "$root" -B "$folder" --log-level=WARNING "$@" >&2 &&
        cmake --build "$folder" --parallel "$(nproc)" >&2
}

run_unit_tests() {
    (cd "$1" && ctest --parallel "$(nproc)" --output-on-failure --no-tests=error)
}

# Usage: run_command_tests BUILD [ARGUMENT of pytest]..
# One worker more than cores, because the cluster tests mostly wait.
run_command_tests() {
    GRAPHSEL=$root/$1/graphsel "$(find_python pytest xdist)" -m pytest "${@:2}" -q -ra \
        --durations=10 --numprocesses "$(($(nproc) < 8 ? $(nproc) + 1 : 8))" --dist loadfile
}

# Prints the path of the command: $GRAPHSEL, or the one that these scripts came with.
find_graphsel() {
    local candidate
    for candidate in "${GRAPHSEL:-}" "$root/build/graphsel" "$root/../../bin/graphsel" graphsel; do
        command -v "$candidate" && return
    done
    echo "graphsel is not built: run $root/jobs/quickstart.sh, or set GRAPHSEL to its path" >&2
    return 2
}

# Usage: find_python MODULE..
# Debian's packages serve its own Python, which need not be the first on PATH.
find_python() {
    local python
    for python in ${PYTHON:-python3 /usr/bin/python3}; do
        "$python" -c "$(printf 'import %s\n' "$@")" 2>/dev/null && echo "$python" && return
    done
    echo "Found no Python with these modules: $*. Set PYTHON to one that has them." >&2
    return 2
}
