# Bash completion for graphsel. Commands, options and methods are read from the command's own help.

_graphsel() {
    local graphsel=${1/#\~/$HOME} word=$2 previous=$3 choices=
    if [ "$COMP_CWORD" -eq 1 ]; then
        choices=$("$graphsel" --help | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p')
    elif [[ $word == -* ]]; then
        choices=$("$graphsel" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p')
    elif [[ $previous == --method || $previous == methods ]]; then
        choices=$("$graphsel" methods | sed -n '2,$s/^\([a-z][a-z-]*\) .*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _graphsel graphsel
