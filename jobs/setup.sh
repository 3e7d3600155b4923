#!/bin/bash
# Usage: jobs/setup.sh SET..
# Installs the Debian packages that are missing from each SET, as listed below.
# On other systems, and without root or sudo, jobs/setup-user.sh provides what is missing.
set -euo pipefail

declare -A packages=(
    [build]="gcc libc6-dev make cmake pkgconf libopenmpi-dev openmpi-bin libhdf5-dev zlib1g-dev
             libopenblas-dev liblapacke-dev libyaml-dev libsprng2-dev libcsv-dev libreadstat-dev"
    [analysis]="python3 python3-h5py python3-matplotlib python3-numpy python3-pandas
                python3-networkx python3-igraph graphviz r-base-core r-cran-hdf5r r-cran-igraph"
    [test]="libcmocka-dev python3-pytest python3-pytest-xdist python3-scipy python3-yaml python3-pip
            python3-setuptools python3-wheel iproute2 procps hostname libopenblas0-openmp
            texlive-latex-base
            r-cran-bdgraph r-cran-huge python3-sklearn r-cran-mass r-cran-survival r-cran-lme4
            r-cran-qgraph"
    [package]="dpkg-dev file"
    [bench]="r-cran-bdgraph r-cran-glmnet r-cran-glasso r-cran-psychtools time"
    [lint]="git clang-format clang-tidy libomp-dev shellcheck flake8 mypy"
)
# A machine that has its own Slurm keeps it.
command -v sbatch >/dev/null || packages[test]+=" slurm-wlm"

# Trying sudo without the right to it is logged as an incident, so ask for a password only of
# members of the administrators' group.
may_use_sudo() {
    command -v sudo >/dev/null || return 1
    if [ -t 0 ] && id -nG | grep -qwE 'sudo|admin|wheel'; then
        sudo -v
    else
        sudo -n true 2>/dev/null
    fi
}

install_packages() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    [ "$(id -u)" -eq 0 ] || apt=(sudo "${apt[@]}")
    echo "Installing: $*" >&2
    # One unreachable source need not stop the installation.
    "${apt[@]}" update || true
    "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
}

missing=()
for set in "${@:-build}"; do
    for package in ${packages[$set]:?"unknown set; use ${!packages[*]}"}; do
        state=$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) || true
        [[ $state == installed* ]] || missing+=("$package")
    done
done

if [ ${#missing[@]} -eq 0 ]; then
    exit 0
elif command -v apt-get >/dev/null && { [ "$(id -u)" -eq 0 ] || may_use_sudo; }; then
    install_packages "${missing[@]}"
else
    exec "$(dirname "$0")/setup-user.sh" "$@"
fi
