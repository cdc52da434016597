builds:
  name: ${{ matrix.gridci.job }}
  needs: plan
  if: needs.plan.outputs.builds != ''
  strategy:
    fail-fast: false
    matrix: ${{ fromJSON(needs.plan.outputs.builds) }}
  runs-on: ${{ matrix.gridci.runs-on }}
  container: ${{ matrix.gridci.container }}
  timeout-minutes: ${{ matrix.gridci.timeout-minutes }} # an hour more than its steps may take
#if OPTIONAL
  continue-on-error: ${{ matrix.gridci.optional == true }}
#end
  env:
    GRIDCI_CELL: ${{ toJSON(matrix) }} # the values of the build's first cell
    GRIDCI_OPTIONS: ${{ inputs.options }}
  steps:
    - uses: actions/checkout@v6
      with:
        ref: ${{ inputs.commit }}
        @CHECKOUT@
        persist-credentials: false
    - uses: ./.github/actions/gridci
      with:
        job: cell
    - name: Prepare the build
      id: prepare
      uses: ./.github/actions/gridci-prepare
      with:
        cell: ${{ env.GRIDCI_CELL }}
    - name: Build
      id: build
      run: exec gridci-runner build@CONFIG@ --cell "$GRIDCI_CELL" --out .gridci/packed ${GRIDCI_OPTIONS:+--options "$GRIDCI_OPTIONS"}
    - name: Record that Prepare failed
      if: failure() && steps.prepare.outcome == 'failure'
      run: exec gridci-runner build@CONFIG@ --cell "$GRIDCI_CELL" --out .gridci/packed --failed-step Prepare
    - name: Machine fault
      if: failure() && steps.build.outputs.verdict == 'machine'
      run: echo "The machine failed, and not the code." && false
    - name: Upload the outputs
      id: outputs
      uses: actions/upload-artifact@v7
      with:
        name: gridci-outputs-${{ matrix.gridci.id }}
        path: .gridci/packed/outputs
        include-hidden-files: true
        overwrite: true
        retention-days: 7 # for so long, a cell can be run again without its build
    - name: Upload the results
      if: always() && (steps.outputs.outcome == 'success' || steps.build.outcome == 'failure' || steps.prepare.outcome == 'failure')
      uses: actions/upload-artifact@v7
      with:
        name: gridci-result-${{ matrix.gridci.id }}-${{ github.run_attempt }}
        path: .gridci/packed/results
        include-hidden-files: true

# Keeps the cells of a failed build from taking a runner. A build that a machine broke holds back
# every cell, since running it again runs again all that comes after it.
ready:
  needs: [plan, builds]
  if: ${{ !cancelled() && needs.plan.outputs.any == 'true' }}
  runs-on: ubuntu-latest
  timeout-minutes: 20
  outputs:
    matrix: ${{ steps.ready.outputs.matrix }}
    any: ${{ steps.ready.outputs.any }}
  steps:
    - uses: actions/download-artifact@v8
      with:
        name: gridci-plan
        path: ${{ runner.temp }}/plan
    - uses: actions/download-artifact@v8
      with:
        pattern: gridci-result-build+*
        merge-multiple: true
        path: ${{ runner.temp }}/builds
    - name: Choose the cells that have their builds
      id: ready
      run: |
        ready=
        while read -r build optional entry; do
          if [ "$build" = - ] || [ -e "$RUNNER_TEMP/builds/$build.passed" ]; then
            ready=${ready:+$ready,}$entry
          elif [ ! -e "$RUNNER_TEMP/builds/$build.failed" ] && [ "$optional" = - ]; then
            echo "No cell starts, as $build came to no verdict."
            exit
          fi
        done <"$RUNNER_TEMP/plan/entries.txt"
        printf 'matrix={"include":[%s]}\nany=%s\n' "$ready" "${ready:+true}" >>"$GITHUB_OUTPUT"
