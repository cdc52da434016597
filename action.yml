name: gridci
description: >-
  Checks the machine, runs a job's tests under gridci, and uploads the results for
  gridci watch and gridci report.

inputs:
  run:
    description: A test command, such as pytest tests/. Without one, the project file says what runs.
    default: ""
  options:
    description: Options of gridci test, such as --timeout 60s --reruns 2
    default: ""
  cell:
    description: Which cell of the project file to test, by its name or its matrix values
    default: ${{ toJSON(matrix) }}
  name:
    description: What to call the cell in the results, when there is a command
    default: ${{ github.job }}${{ matrix && format(' ({0})', join(matrix.*, ', ')) || '' }}
  id:
    description: A word that no other job of the run has, for the artifact's name
    default: ${{ github.job }}-${{ strategy.job-index }}

outputs:
  verdict:
    description: passed, failed, machine or interrupted
    value: ${{ steps.test.outputs.verdict }}

runs:
  using: composite
  steps:
    - name: Identify this version of gridci
      id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        sum=$(find Makefile base matrix device healthcheck runners cli -type f |
          LC_ALL=C sort | xargs cat | cksum)
        libc=$(getconf GNU_LIBC_VERSION 2>/dev/null || true)
        echo "key=${sum// /-}-${libc// /-}" >>"$GITHUB_OUTPUT"
    - uses: actions/cache@v6
      with:
        path: ${{ runner.temp }}/gridci/bin
        key: gridci-runner-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.key }}
    - name: Build gridci-runner
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/ci-build" "$RUNNER_TEMP/gridci/bin" gridci-runner'
    - name: Test
      id: test
      shell: bash
      env:
        GRIDCI_RUN: ${{ inputs.run }}
        GRIDCI_OPTIONS: ${{ inputs.options }}
        GRIDCI_CELL: ${{ inputs.cell }}
        GRIDCI_NAME: ${{ inputs.name }}
      # run and options are shell words, as in a step of the user's own; the others are only text.
      run: |
        eval "options=($GRIDCI_OPTIONS)"
        if [ -n "$GRIDCI_RUN" ]; then
          if [ "$(printf %s "${GRIDCI_RUN//$'\\\n'/}" | grep -c .)" -gt 1 ]; then
            echo "run takes one command; put the others in a step before it" >&2 && exit 2
          fi
          eval "command=($GRIDCI_RUN)"
          options+=(--name "$GRIDCI_NAME" -- "${command[@]}")
        else
          options+=(--cell "$GRIDCI_CELL")
        fi
        exec gridci-runner test --out .gridci/result "${options[@]}"
    - name: Upload the results
      if: always() && steps.test.outcome != 'skipped'
      uses: actions/upload-artifact@v7
      with:
        name: gridci-result-${{ inputs.id }}-${{ github.run_attempt }}
        path: .gridci/result
        include-hidden-files: true
