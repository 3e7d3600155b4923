#!/bin/bash
# Usage: jobs/setup-user.sh SET..
# Provides the sets of jobs/setup.sh without root, in the folder deps/ or $GRAPHSEL_DEPS.
# It prefers what is loaded, and otherwise takes conda-forge's packages. Three small libraries that
# clusters seldom have are built from their archives, which $GRAPHSEL_ARCHIVES may hold.
set -euo pipefail
# shellcheck source=jobs/common.sh
. "$(dirname "$0")/common.sh"

# Separate environments, so that R's and Python's libraries never take the place of a module's.
declare -A environments=(
    [build]="gcc binutils make cmake pkg-config openmpi hdf5=*=nompi* zlib openblas yaml libiconv
             readstat"
    [cmocka]="cmocka"
    [tools]="python h5py matplotlib-base numpy pandas networkx python-igraph graphviz pytest
             pytest-xdist scipy pyyaml pip setuptools wheel r-base r-hdf5r r-igraph r-mass
             r-survival r-lme4 r-qgraph procps-ng"
)
declare -A addresses=(
    [sprng]=http://www.sprng.org/Version2.0/sprng2.0a.tgz
    [libcsv]=https://downloads.sourceforge.net/project/libcsv/libcsv/libcsv-3.0.3/libcsv-3.0.3.tar.gz
    [readstat]=https://github.com/WizardMac/ReadStat/releases/download/v1.1.9/readstat-1.1.9.tar.gz
)
declare -A checksums=(
    [sprng]=bcfa9e0501c4aba8f3e7bd7a728ae8d1e9ae771fc9d985d677f76f87b937454e
    [libcsv]=d9c0431cb803ceb9896ce74f683e6e5a0954e96ae1d9e4028d6e0f967bebd7e4
    [readstat]=3a232b9e852d10173e2f25da9155afe2e129a30d1fc6c9aac142cdc5cbfe527e
)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
    echo "$*" >&2
    exit 1
}

# Usage: provide ENVIRONMENT WHAT-IS-MISSING
provide() {
    local conda packages
    read -rd '' -a packages <<<"${environments[$1]}" || true
    for conda in "${MAMBA_EXE:-}" micromamba mamba "${CONDA_EXE:-}" conda ''; do
        command -v "$conda" >/dev/null && break
    done
    [ -n "$conda" ] || fail "Missing: $2. Load the modules for that, or put micromamba, mamba or" \
        "conda on PATH, and run this again. See docs/install.md."
    echo "Missing: $2. Installing conda-forge's packages in $deps/$1." >&2
    rm -rf "${deps:?}/$1"
    "$conda" create --yes --quiet --prefix "$deps/$1" --override-channels --channel conda-forge \
        "${packages[@]}" >&2
    echo "${packages[*]}" >"$deps/$1/complete"
    use_own_packages
}

# Sets $missing to the names that cmake/Dependencies.cmake gives to those that it cannot find.
look_for_libraries() {
    rm -rf "$scratch/probe"
    cmake -S "$root" -B "$scratch/probe" >"$scratch/probe.log" 2>&1 || true
    missing=$(cat "$scratch/probe/missing-libraries" 2>/dev/null) ||
        missing="a C compiler with OpenMP, make, CMake or pkg-config"
}

# Usage: unpack NAME
# Leaves the library's source in the current folder.
unpack() {
    local archive=$scratch/$1.tar.gz
    if [ -n "${GRAPHSEL_ARCHIVES:-}" ]; then
        archive=$(find -L "$GRAPHSEL_ARCHIVES" -maxdepth 1 -iname "$1*gz" | sort | tail -n 1)
        [ -n "$archive" ] || fail "$GRAPHSEL_ARCHIVES has no $1*gz." \
            "Save ${addresses[$1]} there, under such a name."
    else
        printf 'file(DOWNLOAD %s "%s" EXPECTED_HASH SHA256=%s INACTIVITY_TIMEOUT 60)\n' \
            "${addresses[$1]}" "$archive" "${checksums[$1]}" >"$scratch/download.cmake"
        cmake -P "$scratch/download.cmake" >&2 ||
            fail "Cannot download ${addresses[$1]}. Copy it to a folder, and set" \
                "GRAPHSEL_ARCHIVES to that folder."
    fi
    echo "Building $1 in $libraries." >&2
    mkdir -p "$scratch/$1" "$libraries" "$deps/include"
    tar -xzf "$archive" -C "$scratch/$1" --strip-components=1
    cd "$scratch/$1"
}

# Usage: compile LIBRARY ARGUMENT..
# The libraries' own build files are too old for today's compilers, or need autotools.
compile() {
    "${CC:-cc}" -O2 -w -fPIC -shared -Wl,-soname,"$1" -o "$libraries/$1" "${@:2}"
}

build_sprng() (
    unpack sprng
    cd SRC
    compile libsprng.so -std=gnu89 -fcommon -DGENERIC -DAdd_ -I. sprng/sprng.c lfg/lfg.c lcg/lcg.c \
        lcg64/lcg64.c cmrg/cmrg.c mlfg/mlfg.c {primes_32,primes_64,memory,store,checkid,makeseed}.c -lm
    install -D -m 644 -t "$deps/include/sprng" ../include/{sprng,interface}.h
)

build_libcsv() (
    unpack libcsv
    compile libcsv.so -std=gnu99 libcsv.c
    cp csv.h "$deps/include"
)

build_readstat() (
    unpack readstat
    local libs=(-lz -lm)
    if "${CC:-cc}" -shared -x c /dev/null -liconv -o has-iconv.so 2>/dev/null; then
        libs+=(-liconv)
    fi
    compile libreadstat.so -std=gnu99 -DHAVE_ZLIB=1 src/*.c src/{sas,spss,stata,txt}/*.c "${libs[@]}"
    cp src/readstat.h "$deps/include"
)

provide_libraries() {
    local large
    look_for_libraries
    large=$(sed -E 's/(SPRNG|CSV|READSTAT) ?//g' <<<"$missing")
    if [ -n "$large" ]; then
        provide build "${large% }"
        look_for_libraries
    fi
    # When it links a client of libgraphsel, conda's linker looks only in its own folder.
    libraries=$deps/lib
    [ ! -f "$deps/build/complete" ] || libraries=$deps/build/lib
    [[ $missing != *SPRNG* ]] || build_sprng
    [[ $missing != *CSV* ]] || build_libcsv
    [[ $missing != *READSTAT* ]] || build_readstat
    use_own_packages
}

has_tools() {
    find_python h5py matplotlib pandas networkx igraph pytest xdist scipy yaml pip wheel &&
        command -v dot && Rscript -e 'library(hdf5r); library(igraph); library(lme4); library(qgraph)'
} >/dev/null 2>&1

# Later steps change folder.
[ -z "${GRAPHSEL_ARCHIVES:-}" ] || GRAPHSEL_ARCHIVES=$(realpath "$GRAPHSEL_ARCHIVES")
sets=" ${*:-build} "
[[ $sets != *" build "* ]] || provide_libraries
if [[ $sets == *" test "* ]]; then
    pkg-config --exists cmocka || provide cmocka cmocka
fi
if [[ $sets == *" test "* || $sets == *" analysis "* ]]; then
    has_tools || provide tools "Python, R, Graphviz or some of their packages"
fi
