# Tests the cells of @PROJECT@. Written by `gridci init`, and yours to change; `gridci dispatch`
# relies on the names of the inputs, jobs, steps and artifacts.
name: @WORKFLOW@
#if UNRELATED
run-name: ${{ inputs.nonce || @UNRELATED@ && 'An unrelated label' || '' }}
#else
run-name: ${{ inputs.nonce }}
#end

on:
#if FIRST
  push:
    branches: [@BRANCH@]
  pull_request:
#if UNRELATED
    types: [opened, synchronize, reopened, labeled]
#end
  merge_group:
#end
  workflow_dispatch:
    inputs:
      @INPUTS@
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

#if UNRELATED
# A push to a pull request, or one of these labels, cancels the run before it. Any other run has a
# group to itself. When the project file looks for other labels, run `gridci init --update`.
concurrency:
  group: gridci-${{ github.event.pull_request.number && !(@UNRELATED@) && format('pull-{0}', github.event.pull_request.number) || github.run_id }}
  cancel-in-progress: true

#else
#if FIRST
# A push to a pull request cancels the run before it. Any other run has a group to itself.
concurrency:
  group: gridci-${{ github.event.pull_request.number && format('pull-{0}', github.event.pull_request.number) || github.run_id }}
  cancel-in-progress: true

#end
#end
defaults:
  run:
    shell: bash

jobs:
  plan:
#if UNRELATED
    if: ${{ !(@UNRELATED@) }}
#end
    runs-on: ubuntu-latest
    timeout-minutes: 20
    outputs:
      matrix: ${{ steps.plan.outputs.abridged || steps.plan.outputs.matrix }}
      any: ${{ steps.plan.outputs.any }}
#if BUILDS
      builds: ${{ steps.plan.outputs.builds }}
#end
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ inputs.commit }}
          fetch-depth: ${{ (github.event.pull_request || github.event.merge_group) && '0' || '1' }}
          persist-credentials: false
      - uses: ./.github/actions/gridci
        with:
          job: plan
#if FIRST
#else
          timings: @PREFIX@-timings-
#end
      - name: Choose the cells
        id: plan
        env:
          CELLS: ${{ inputs.cells }}
          OPTIONS: ${{ inputs.options }}
          # An entry of the merge queue is tested for those ahead of it too, which may merge with it.
          BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_ref }}
        run: |
          gridci plan@CONFIG@ --github-output --out .gridci/plan ${OPTIONS:+--options "$OPTIONS"} \
            ${CELLS:+--cell "$CELLS"} ${BASE:+--changed "${BASE/#refs\/heads/origin}"}
      - name: Upload the plan
        uses: actions/upload-artifact@v7
        with:
          name: gridci-plan
          path: .gridci/plan
          include-hidden-files: true
          overwrite: true

#if BUILDS
  @BUILDS@

#end
  cells:
    name: ${{ matrix.gridci.job }}
#if BUILDS
    needs: ready
    if: ${{ !cancelled() && needs.ready.outputs.any == 'true' }}
#else
    needs: plan
    if: needs.plan.outputs.any == 'true'
#end
    strategy:
      fail-fast: false
#if ENTRIES
      # When the cells change, run `gridci init --update`.
      matrix:
        include:
          @ENTRIES@
    runs-on:
      @LABELS@
#if CONTAINER
    container:
      image: ${{ matrix.gridci.container.image }}
      options: ${{ matrix.gridci.container.options }}
#end
#else
#if BUILDS
      matrix: ${{ fromJSON(needs.ready.outputs.matrix) }}
#else
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
#end
    runs-on: ${{ matrix.gridci.runs-on }}
    container: ${{ matrix.gridci.container }}
#end
    timeout-minutes: ${{ matrix.gridci.timeout-minutes }} # an hour more than its cell-timeout
#if OPTIONAL
    continue-on-error: ${{ matrix.gridci.optional == true }}
#end
    env:
      GRIDCI_CELL: ${{ toJSON(matrix) }}
      GRIDCI_OPTIONS: ${{ inputs.options }}
#if ENTRIES
      GRIDCI_CHOSEN: ${{ contains(fromJSON(needs.plan.outputs.matrix).include.*.gridci.id, matrix.gridci.id) }}
#end
    steps:
      - uses: actions/checkout@v6
        @IF_CHOSEN@
        with:
          ref: ${{ inputs.commit }}
          @CHECKOUT@
          persist-credentials: false
      - uses: ./.github/actions/gridci
        @IF_CHOSEN@
        with:
          job: cell
#if BUILDS
      - name: Download the build
        if: matrix.gridci.build
        uses: actions/download-artifact@v8
        with:
          name: gridci-outputs-${{ matrix.gridci.build }}
          path: ${{ runner.temp }}/gridci/built
#end
      - name: Check the machine
        id: health
        @IF_CHOSEN@
        run: exec gridci-runner health@CONFIG@ --cell "$GRIDCI_CELL" --out .gridci/result ${GRIDCI_OPTIONS:+--options "$GRIDCI_OPTIONS"}
      - name: Prepare
        @IF_CHOSEN@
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
          @CHECKOUT@
          persist-credentials: false
      - name: Test
        id: test
        @IF_CHOSEN@
        env:
          GRIDCI_TESTS: ${{ inputs.tests }}
          GRIDCI_AGAINST: ${{ steps.against.outcome }}
#if BUILDS
          GRIDCI_BUILD: ${{ matrix.gridci.build }}
#end
        # With exec, a cancellation reaches gridci, which then saves what has finished.
        run: |
          set -- ${GRIDCI_TIMINGS:+--timings "$GRIDCI_TIMINGS"} ${GRIDCI_OPTIONS:+--options "$GRIDCI_OPTIONS"}
#if BUILDS
          set -- "$@" ${GRIDCI_BUILD:+--built "$RUNNER_TEMP/gridci/built"}
#end
          if [ "$GRIDCI_AGAINST" = success ]; then # out of the way of builds that search for sources
            mv .gridci/against "$RUNNER_TEMP/gridci-against"
            set -- "$@" --against-dir "$RUNNER_TEMP/gridci-against"
          fi
          while read -r pattern; do
            set -- "$@" ${pattern:+--tests "$pattern"}
          done <<<"$GRIDCI_TESTS"
          echo $$ >"$RUNNER_TEMP/gridci.pid"
          exec gridci-runner test@CONFIG@ --cell "$GRIDCI_CELL" --out .gridci/result "$@"
      - name: Stop the tests # since Docker passes no signal on
        if: always() && steps.test.outcome == 'cancelled' && job.container.id
        run: |
          pid=$(<"$RUNNER_TEMP/gridci.pid")
          kill "$pid" || exit 0
          while ((SECONDS < 60)) && kill -0 "$pid" 2>/dev/null; do sleep 1; done
      - name: Record that Prepare failed
        if: failure() && steps.health.outcome == 'success' && steps.test.outcome == 'skipped'
        run: exec gridci-runner test@CONFIG@ --cell "$GRIDCI_CELL" --out .gridci/result --failed-step Prepare ${GRIDCI_OPTIONS:+--options "$GRIDCI_OPTIONS"}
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

#if FIRST
  # The one check to require. Add to `needs` any other job of this file that must pass.
#end
  gridci:
#if FIRST
    # A dispatch may test fewer cells or another commit, so it must not pass for the required check.
#if ENTRIES
    name: ${{ github.event_name == 'workflow_dispatch' && 'gridci summary' || matrix.check }}
    strategy:
      matrix: # Gitea evaluates a job's name only if the job has a matrix
        check: [gridci]
#else
    name: ${{ github.event_name == 'workflow_dispatch' && 'gridci summary' || 'gridci' }}
#end
#else
    name: gridci summary # so that it does not pass for the required check
#end
#if BUILDS
    needs: [plan, ready, cells] # a build that fails leaves a result for each of its cells
#else
    needs: [plan, cells]
#end
    if: always()
    runs-on: ubuntu-latest
#if UNRELATED
    timeout-minutes: 360
    permissions:
      contents: read
      actions: read # after an unrelated label, for the run that tested the commit
#else
    timeout-minutes: 20
#end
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
          key: @PREFIX@-history-
          restore-keys: @PREFIX@-history-
      # Jobs' outputs can be too large for a variable. This "shell" copies the text, and runs nothing.
      - name: Save how the jobs ended
        shell: install -D {0} .gridci/needs.json
        run: ${{ toJSON(needs) }}
      - name: Report
#if UNRELATED
        if: needs.plan.result != 'skipped'
#end
        env:
          BASE: ${{ github.event.pull_request.base.ref || github.event.merge_group.base_ref }}
        run: |
          gridci report@CONFIG@ --import .gridci/results --plan .gridci/plan \
            ${BASE:+--base "$BASE" --db .gridci/history.db} \
            --needs @.gridci/needs.json --check --format markdown >>"$GITHUB_STEP_SUMMARY"
#if UNRELATED
      # GitHub goes by a workflow's latest run, in which a skipped check passes and a missing one blocks.
      - name: Repeat the check of the run that tested this commit
        id: repeat
        if: needs.plan.result == 'skipped'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gridci watch@CONFIG@ --original "$GITHUB_RUN_ID" --repo "$GITHUB_REPOSITORY" --poll 30s ||
            { echo "status=$?" >>"$GITHUB_OUTPUT" && false; }
      - name: Machine fault # so that this job is retried, as that run is
        if: failure() && steps.repeat.outputs.status == '3'
        run: echo "The machine failed, and not the code." && false
#end
