#!/bin/bash
# Usage: man-page.sh GRAPHSEL OUT.1
# Writes the manual page from the command's own help.
set -euo pipefail
graphsel=$1

verbatim() {
    echo .nf
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e 's/^/\\\&/'
    echo .fi
}

{
    cat <<END
.TH GRAPHSEL 1 "" "$("$graphsel" --version)"
.SH NAME
graphsel \\- select graphical models across groups
.SH DESCRIPTION
END
    "$graphsel" --help | verbatim
    for command in $("$graphsel" --help | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p'); do
        echo ".SH GRAPHSEL ${command^^}"
        "$graphsel" "$command" --help | verbatim
    done
    echo .SH METHODS
    "$graphsel" methods | verbatim
    cat <<END
.SH EXIT STATUS
0: done. 2: bad usage or input. 75: stopped by a signal; the same command goes on. 1: anything else.
.SH ENVIRONMENT
.TP
.B GRAPHSEL_SIMD
Forces an instruction set: generic, avx2 or avx512.
.SH SEE ALSO
The manual, in share/doc/graphsel; studies and Slurm scripts, in share/graphsel.
END
} >"$2"
