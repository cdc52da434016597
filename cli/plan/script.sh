# shellcheck shell=bash
# Each step runs as on a runner: in a shell of its own, with the files that pass values on.
set -eu
export CI=true GITHUB_WORKSPACE=${GITHUB_WORKSPACE:-$PWD}
RUNNER_TEMP=$(mktemp -d)
trap 'rm -rf "$RUNNER_TEMP"' EXIT
export RUNNER_TEMP GITHUB_ENV=$RUNNER_TEMP/env GITHUB_PATH=$RUNNER_TEMP/path
export GITHUB_OUTPUT=$RUNNER_TEMP/output GITHUB_STEP_SUMMARY=$RUNNER_TEMP/summary
touch "$GITHUB_OUTPUT" "$GITHUB_STEP_SUMMARY"

take_exports() {
    local line name value end
    while IFS= read -r line || [ -n "$line" ]; do
        name=${line%%=*}
        if [[ $name == *'<<'* ]]; then
            name=${line%%<<*} end=${line#*<<} value=
            while IFS= read -r line && [ "$line" != "$end" ]; do value+=$line$'\n'; done
            export "$name=${value%$'\n'}"
        elif [ -n "$line" ]; then
            export "$name=${line#*=}"
        fi
    done <"$GITHUB_ENV"
    while IFS= read -r line || [ -n "$line" ]; do
        PATH=${line:+$line:}$PATH
    done <"$GITHUB_PATH"
}

# step NAME SHELL FOLDER [VARIABLE=VALUE...], with the script as its input
# shellcheck disable=SC2016 # $0 is for the inner shell
step() {
    local name=$1 command=${2//'{0}'/'"$0"'} folder=$3 status=0
    shift 3
    printf '==> %s\n' "$name" >&2
    cat >"$RUNNER_TEMP/script"
    : >"$GITHUB_ENV"
    : >"$GITHUB_PATH"
    (cd "$GITHUB_WORKSPACE" && cd "$folder" &&
        exec env "$@" sh -c "exec $command" "$RUNNER_TEMP/script" </dev/null) || status=$?
    take_exports
    return "$status"
}

# The same, for a step that waits for a value which gridci plan was not given.
undecided() {
    printf '==> %s: not run, as it waits for a value; see the comment above it\n' "$1" >&2
}
