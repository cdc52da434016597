# Tests the cells of examples/gridci.yml. Written by `gridci init`, and yours to change; `gridci dispatch`
# relies on the names of the inputs, jobs, steps and artifacts.
name: gridci
run-name: ${{ inputs.nonce }}

on:
  push:
    branches: ["main"]
  pull_request:
  merge_group:
  workflow_dispatch:
    inputs:
      cells:
        description: A JSON list of the cells to test; empty for all
        type: string
        default: ""
      tests:
        description: Patterns for the tests to run, one to a line; empty for all
        type: string
        default: ""
      commit:
        description: The commit to test; empty for the branch's latest
        type: string
        default: ""
      options:
        description: Set by gridci dispatch, to options for the cells as JSON
        type: string
        default: ""
      nonce:
        description: Set by gridci dispatch, to find this run by
        type: string
        default: ""
  workflow_call:

permissions:
  contents: read

# A push to a pull request cancels the run before it. Any other run has a group to itself.
concurrency:
  group: gridci-${{ github.event.pull_request.number && format('pull-{0}', github.event.pull_request.number) || github.run_id }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    outputs:
      matrix: ${{ steps.plan.outputs.abridged || steps.plan.outputs.matrix }}
      any: ${{ steps.plan.outputs.any }}
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ inputs.commit }}
          fetch-depth: ${{ (github.event.pull_request || github.event.merge_group) && '0' || '1' }}
          persist-credentials: false
      - uses: ./.github/actions/gridci
        with:
          job: plan
      - name: Choose the cells
        id: plan
        env:
          CELLS: ${{ inputs.cells }}
          OPTIONS: ${{ inputs.options }}
          # An entry of the merge queue is tested for those ahead of it too, which may merge with it.
          BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_ref }}
        run: |
          gridci plan --config examples/gridci.yml --github-output --out .gridci/plan ${OPTIONS:+--options "$OPTIONS"} \
            ${CELLS:+--cell "$CELLS"} ${BASE:+--changed "${BASE/#refs\/heads/origin}"}
      - name: Upload the plan
        uses: actions/upload-artifact@v7
        with:
          name: gridci-plan
          path: .gridci/plan
          include-hidden-files: true
          overwrite: true

  cells:
    name: ${{ matrix.gridci.job }}
    needs: plan
    if: needs.plan.outputs.any == 'true'
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    runs-on: ${{ matrix.gridci.runs-on }}
    container: ${{ matrix.gridci.container }}
    timeout-minutes: ${{ matrix.gridci.timeout-minutes }} # an hour more than its cell-timeout
    env:
      GRIDCI_CELL: ${{ toJSON(matrix) }}
      GRIDCI_OPTIONS: ${{ inputs.options }}
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ inputs.commit }}
          persist-credentials: false
      - uses: ./.github/actions/gridci
        with:
          job: cell
      - name: Check the machine
        id: health
        run: exec gridci-runner health --config examples/gridci.yml --cell "$GRIDCI_CELL" --out .gridci/result ${GRIDCI_OPTIONS:+--options "$GRIDCI_OPTIONS"}
      - name: Prepare
        uses: ./.github/actions/gridci-prepare
        with:
          cell: ${{ env.GRIDCI_CELL }}
      - name: Check out the commit to compare with
        id: against
        if: steps.health.outputs.against
        continue-on-error: true # Test then says that it is missing
        uses: actions/checkout@v6
        with:
          ref: ${{ steps.health.outputs.against }}
          path: .gridci/against
          persist-credentials: false
      - name: Test
        id: test
        env:
          GRIDCI_TESTS: ${{ inputs.tests }}
          GRIDCI_AGAINST: ${{ steps.against.outcome }}
        # With exec, a cancellation reaches gridci, which then saves what has finished.
        run: |
          set -- ${GRIDCI_TIMINGS:+--timings "$GRIDCI_TIMINGS"} ${GRIDCI_OPTIONS:+--options "$GRIDCI_OPTIONS"}
          if [ "$GRIDCI_AGAINST" = success ]; then # out of the way of builds that search for sources
            mv .gridci/against "$RUNNER_TEMP/gridci-against"
            set -- "$@" --against-dir "$RUNNER_TEMP/gridci-against"
          fi
          while read -r pattern; do
            set -- "$@" ${pattern:+--tests "$pattern"}
          done <<<"$GRIDCI_TESTS"
          echo $$ >"$RUNNER_TEMP/gridci.pid"
          exec gridci-runner test --config examples/gridci.yml --cell "$GRIDCI_CELL" --out .gridci/result "$@"
      - name: Stop the tests # since Docker passes no signal on
        if: always() && steps.test.outcome == 'cancelled' && job.container.id
        run: |
          pid=$(<"$RUNNER_TEMP/gridci.pid")
          kill "$pid" || exit 0
          while ((SECONDS < 60)) && kill -0 "$pid" 2>/dev/null; do sleep 1; done
      - name: Record that Prepare failed
        if: failure() && steps.health.outcome == 'success' && steps.test.outcome == 'skipped'
        run: exec gridci-runner test --config examples/gridci.yml --cell "$GRIDCI_CELL" --out .gridci/result --failed-step Prepare ${GRIDCI_OPTIONS:+--options "$GRIDCI_OPTIONS"}
      - name: Machine fault
        if: failure() && steps.test.outputs.verdict == 'machine'
        run: echo "The machine failed, and not the code." && false
      - name: Upload the results
        if: always() && steps.health.outcome != 'skipped'
        uses: actions/upload-artifact@v7
        with:
          name: gridci-result-${{ matrix.gridci.id }}-${{ github.run_attempt }}
          path: .gridci/result
          include-hidden-files: true

  # The one check to require. Add to `needs` any other job of this file that must pass.
  gridci:
    # A dispatch may test fewer cells or another commit, so it must not pass for the required check.
    name: ${{ github.event_name == 'workflow_dispatch' && 'gridci summary' || 'gridci' }}
    needs: [plan, cells]
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ inputs.commit }}
          persist-credentials: false
      - uses: ./.github/actions/gridci
      - uses: actions/download-artifact@v8
        with:
          pattern: gridci-plan # unlike a name, it may match nothing
          merge-multiple: true
          path: .gridci/plan
      - uses: actions/download-artifact@v8
        with:
          pattern: gridci-result-*
          path: .gridci/results
      # It tells a pull request's failures from the base branch's, and changes no verdict.
      - name: Read the nightly history
        if: github.event.pull_request || github.event.merge_group
        continue-on-error: true
        uses: actions/cache/restore@v6
        with:
          path: .gridci/history.db
          key: gridci-history-
          restore-keys: gridci-history-
      # Jobs' outputs can be too large for a variable. This "shell" copies the text, and runs nothing.
      - name: Save how the jobs ended
        shell: install -D {0} .gridci/needs.json
        run: ${{ toJSON(needs) }}
      - name: Report
        env:
          BASE: ${{ github.event.pull_request.base.ref || github.event.merge_group.base_ref }}
        run: |
          gridci report --config examples/gridci.yml --import .gridci/results --plan .gridci/plan \
            ${BASE:+--base "$BASE" --db .gridci/history.db} \
            --needs @.gridci/needs.json --check --format markdown >>"$GITHUB_STEP_SUMMARY"

# gridci init --update tells edits by this checksum: 4a495c565ae24aae
