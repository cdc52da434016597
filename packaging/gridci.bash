# Completion for bash. The program itself says what can follow.
# shellcheck shell=bash

_gridci() {
    local word
    COMPREPLY=()
    while IFS=$'\t' read -r word _; do
        COMPREPLY+=("$(printf %q "$word")")
    done < <("$1" _complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" "${2//\\/}" 2>/dev/null)
}

complete -o default -F _gridci gridci gridci-runner
