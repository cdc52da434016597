"""gridci init --from."""

import json
import os
import subprocess

import pytest
import yaml
from planning import SOURCE, cells, init, names, plan, workflow

PREPARE = ".github/actions/gridci-prepare/action.yml"

WORKFLOW = """
    on:
      pull_request: {paths-ignore: [docs/**]}
      schedule: [{cron: 0 0 * * *}]
      workflow_dispatch: {inputs: {level: {default: it's}}}
    env: {SHARED: "1.10", TOKEN: "${{ secrets.TOKEN }}"}
    jobs:
      lint: {runs-on: x, steps: [{run: make test}]}
      gpu:
        name: ${{ matrix.backend }} py${{matrix.py}}
        runs-on: [linux, "${{ matrix.backend }}-pool"]
        container:
          image: ${{ matrix.image }}
          credentials: {password: "${{ secrets.PASSWORD }}"}
        timeout-minutes: 90
        services: {cache: {image: cache}}
        strategy:
          matrix:
            include: [{py: 3.10, backend: a, image: nvidia/cuda},
                      {py: "3.10", backend: b, image: rocm/dev}]
        defaults: {run: {working-directory: sub}}
        steps:
          - uses: actions/checkout@v6
            with: {sparse-checkout: src}
          - uses: acme/python@v1
            if: matrix.backend != 'matrix.backend' && github.event.matrix
            with: {version: "${{ matrix.py }}", token: "${{ secrets.GITHUB_TOKEN }}"}
          - run: pip install pytest
          - run: login ${{ secrets.TOKEN }}
          - name: Check
            env: {LEVEL: "${{ inputs.level }}"}
            run: |
              export BACKEND=${{ matrix.backend }}
              echo "$BACKEND $SHARED $LEVEL" >seen
              ./run_tests.sh
          - {run: make clean, if: always()}
"""


def carry(project, file="w.yml", *arguments):
    return init(project, "--from", file, *arguments)


def load(project, name="gridci.yml"):
    return yaml.safe_load((project / name).read_text())


def carry_steps(project, *steps, **job):
    jobs = {"t": {"runs-on": "ubuntu-latest", "steps": steps, **job}}
    project.write("w.yml", json.dumps({"on": "push", "jobs": jobs}))
    return [entry["what"] for entry in carry(project)["not-carried-over"]]


@pytest.mark.parametrize(
    "save", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")]
)
def test_the_job_with_most_cells_keeps_its_names_runners_containers_and_variables(project, save):
    project.write("w.yml", save(project.write("w.yml", WORKFLOW).read_text()))
    carry(project)
    before, after = plan(project, "w.yml")["gpu"]["cells"], cells(project)
    for key in ("name", "matrix", "runs-on"):
        assert [cell[key] for cell in after] == [cell[key] for cell in before]
    assert [(cell["container"], cell["settings"]["device"]) for cell in after] == [
        ({"image": "nvidia/cuda"}, "cuda"),
        ({"image": "rocm/dev"}, "hip"),
    ]
    assert (load(project)["cell-timeout"], load(project)["paths-ignore"]) == ("90m", ["docs/**"])
    project.script("sub/run_tests.sh", "true")
    assert project.test("--cell", "b py3.10", "--device", "cpu").statuses == {"Check": "passed"}
    assert (project / "sub/seen").read_text() == "b 1.10 it's\n"


def test_the_steps_before_the_tests_become_prepare(project):
    project.write("w.yml", WORKFLOW)
    carry(project)
    _, action, script = load(project, PREPARE)["runs"]["steps"]
    assert action == {
        "if": "fromJSON(inputs.cell).backend != 'matrix.backend' && github.event.matrix",
        "uses": "acme/python@v1",
        "with": {"version": "${{ fromJSON(inputs.cell).py }}", "token": "${{ github.token }}"},
    }
    assert script == {
        "shell": "bash -e {0}",
        "working-directory": "sub",
        "run": "pip install pytest",
    }


def test_what_is_not_carried_over_is_listed_by_line(project):
    project.write("w.yml", WORKFLOW)
    left = [(entry["line"], entry["what"]) for entry in carry(project)["not-carried-over"]]
    expected = [
        (3, "schedule"),
        (4, "input level"),
        (5, "secrets.TOKEN"),
        (7, "job 'lint', which runs tests too"),
        (13, "secrets.PASSWORD"),
        (15, "services"),
        (23, "sparse-checkout"),
        (28, "secrets.TOKEN"),
        (35, "make clean"),
    ]
    assert [line for line, _ in left] == [line for line, _ in expected]
    assert all(word in what for (_, what), (_, word) in zip(left, expected))
    assert "secrets" not in (project / "gridci.yml").read_text() + (project / PREPARE).read_text()


def test_the_jobs_variables_reach_later_steps_as_text_and_those_steps_may_change_them(project):
    env = {"ODD": "$(false) 'a'\nb", "LATE": "1"}
    carry_steps(project, {"run": "echo LATE=2 >>$GITHUB_ENV"}, {"run": "pytest"}, env=env)
    step = load(project, PREPARE)["runs"]["steps"][0]
    variables = {**os.environ, **step["env"], "GITHUB_ENV": project / "set"}
    subprocess.run(["bash", "-ec", step["run"]], env=variables, check=True)
    assert (project / "set").read_text() == "".join(
        f"{name}<<END_OF_VARIABLE\n{value}\nEND_OF_VARIABLE\n" for name, value in env.items()
    )
    assert load(project)["env"] == {"ODD": env["ODD"]}


@pytest.mark.parametrize(
    "script, keys",
    [
        ("pytest", {"suites": [{"pytest": ""}]}),
        (
            "set -eux\n. env/bin/activate\nuv run python -m pytest a \\\n  -k 'b c'\npytest d",
            {
                "activate": ". env/bin/activate",
                "suites": [
                    {"pytest": "a -k 'b c'", "command": "uv run python -m pytest"},
                    {"pytest": "d"},
                ],
            },
        ),
        (
            "ctest --test-dir b -j4\nctest -L x",
            {"suites": [{"ctest": "b -j4"}, {"ctest": ". -L x"}]},
        ),
        ('export A="b c"\npytest', {"env": {"A": "b c"}, "suites": [{"pytest": ""}]}),
    ],
)
def test_plain_calls_become_suites_of_their_kind(project, script, keys):
    carry_steps(project, {"run": script})
    written = load(project)
    assert len({suite.pop("name") for suite in written["suites"]}) == len(keys["suites"])
    assert written == {"name": "t", "runs-on": "ubuntu-latest", "device": "cpu", **keys}


@pytest.mark.parametrize(
    "script",
    [
        "pytest $FLAGS",
        "pytest tests/test_*.py",
        "pytest | tee log",
        "cd sub\npytest",
        "pytest a\nexport A=1\npytest b",
        "if [ -e a ]\nthen\nexport A=1\nfi\npytest",
        "cat <<END\nexport A=1\nEND\npytest",
        "true &&\nexport A=1\npytest",
        "echo $A\nexport A=1\npytest",
        "export A=$HOME\npytest",
        "  pytest: # é @DEVICE@ \n#if X\n\tpytest \n\n\n",
    ],
)
def test_any_other_script_stays_as_it_is_and_keeps_the_time_of_a_job(project, script):
    carry_steps(project, {"run": script})
    assert load(project)["suites"] == [{"name": "tests", "timeout": "6h", "run": script}]
    assert "env" not in load(project)


def test_later_scripts_still_decide_the_verdict(project):
    carry_steps(
        project,
        {"name": "Test", "run": "true"},
        {"name": "optional", "run": "false", "continue-on-error": True},
        {"name": "never", "run": "false", "if": "runner.os == 'Plan 9'"},
        {"name": "comment", "run": "false", "env": {"A": "${{ github.event.number }}"}},
        {"name": "types", "run": "test -e typed"},
    )
    assert project.test(status=1).statuses.keys() == {"Test", "optional", "types"}
    project.write("typed", "")
    assert project.test().statuses["types"] == "passed"


@pytest.mark.parametrize(
    "step",
    [
        {"run": "pytest ${{ vars.FLAGS }}"},
        {"run": "pytest", "shell": "pwsh"},
        {"run": "pytest -k ${{ github.head_ref }}"},
        {"run": "pytest -k ${{ env.K }}", "env": {"K": "${{ github.ref_name }}"}},
        {"run": "pytest -k ${{ env.K }}", "env": {"K": "${{ vars.K }}"}},
    ],
)
def test_a_test_step_that_cannot_be_carried_over_is_listed_and_fails(project, step):
    (left,) = carry_steps(project, {"name": "Test", "run": "true"}, {"name": "more", **step})
    assert "step 'more'" in left
    assert project.test(status=1).not_passed == {"more": "failed"}


def test_a_matrix_that_a_job_reads_from_a_file_stays_in_it(project):
    project.write(".github/cells.json", '{"n": [1, 2]}')
    project.write("ci/keep", "")
    workflow(
        project,
        """
        load:
          runs-on: x
          outputs: {m: "${{ steps.s.outputs.m }}"}
          steps: [{id: s, run: 'echo "m=$(jq -c . .github/cells.json)" >>$GITHUB_OUTPUT'}]
        t:
          needs: load
          runs-on: ubuntu-latest
          strategy: {matrix: "${{ fromJSON(needs.load.outputs.m) }}"}
          steps: [{name: Test, run: test -d ci}]
        """,
    )
    carry(project, "w.yml", "--config", "ci/gridci.yml")
    assert names(project, "ci/gridci.yml") == ["t (1)", "t (2)"]
    run = project.test("--config", "ci/gridci.yml", "--cell", "t (1)")
    assert run.statuses == {"Test": "passed"}


def test_another_job_can_be_named(project):
    project.write("w.yml", WORKFLOW)
    carry(project, "w.yml", "--job", "lint")
    assert names(project) == ["lint"]


@pytest.mark.parametrize(
    "jobs, arguments, message",
    [
        ("t: {runs-on: x, steps: [{run: pip install pytest}]}", [], "seems to run tests"),
        ("t: {uses: a/b/.github/workflows/c.yml@v1}", [], "calls the workflow a/b/"),
        ("unit: {runs-on: x, steps: [{run: pytest}]}", ["--job", "uint"], "did you mean 'unit'"),
        (
            "t: {runs-on: x, steps: [{run: pytest}], strategy: {matrix: '${{ vars.M }}'}}",
            [],
            "known only once the workflow runs",
        ),
        ("t: {runs-on: x, steps: [{run: pytest}]}", ["--config", "w.yml"], "would replace w.yml"),
        ("t: {runs-on: x, steps: [{run: pytest}]}", ["--update"], "--update leaves alone"),
    ],
)
def test_what_cannot_be_started_from_writes_nothing(project, jobs, arguments, message):
    file = workflow(project, jobs)
    assert message in project.refuses("init", "--source", SOURCE, "--from", file, *arguments)
    assert [path.name for path in project.folder.iterdir()] == [file]


def test_each_steps_expressions_see_its_own_variables(project):
    echo = 'echo "${{ env.V }}" >>seen'
    carry_steps(
        project,
        {"name": "Test", "run": echo, "env": {"V": "it's {a}"}},
        {"run": echo, "env": {"V": "{it's} ${{ env.V }}-${{ matrix.n }}"}, "if": "env.V != 'job'"},
        {"run": echo},
        env={"V": "job"},
        strategy={"matrix": {"n": [1]}},
    )
    project.test()
    assert (project / "seen").read_text() == "it's {a}\n{it's} job-1\njob\n"


def test_a_test_steps_condition_sees_the_event(project):
    condition = "github.event_name == 'pull_request' && !github.event.pull_request.draft"
    assert carry_steps(project, {"run": "pytest a"}, {"run": "pytest b", "if": condition}) == []
    for event, count in ("push", 1), ("pull_request", 2):
        (cell,) = plan(project, "gridci.yml", "--event", event)["test"]["cells"]
        assert len(cell["suites"]) == count


@pytest.mark.parametrize("folder", ["temp", "workspace"])
def test_the_runners_folders_are_within_the_repository_outside_actions(project, folder):
    subprocess.run(["git", "init", "--quiet"], cwd=project.folder, check=True)
    script = "echo ${{ github.workspace }}/a ${{ runner.FOLDER }}/b >seen".replace("FOLDER", folder)
    jobs = {"t": {"runs-on": "ubuntu-latest", "steps": [{"name": "Test", "run": script}]}}
    project.write("ci/w.yml", json.dumps({"on": "push", "jobs": jobs}))
    carry(project, "ci/w.yml", "--config", "ci/gridci.yml")
    project.test("--config", "ci/gridci.yml")
    assert (project / "seen").read_text() == f"{project.folder}/a {project.folder}/.gridci/tmp/b\n"
    project.test("--config", "ci/gridci.yml", env={f"RUNNER_{folder.upper()}": "/work"})
    assert (project / "seen").read_text() == f"{project.folder}/a /work/b\n"


def test_a_job_that_may_fail_gives_optional_cells_and_a_computed_runner_its_device(project):
    job = {"runs-on": "${{ matrix.os }}-latest", "continue-on-error": "${{ matrix.os == 'macos' }}"}
    matrix = {"os": ["ubuntu", "macos"]}
    assert carry_steps(project, {"run": "pytest"}, strategy={"matrix": matrix}, **job) == []
    settings = [cell["settings"] for cell in plan(project, "gridci.yml")["test"]["cells"]]
    assert [(each["device"], each["optional"]) for each in settings] == [
        ("cpu", False),
        ("cpu", True),
    ]


@pytest.mark.parametrize(("branches", "listed"), [("[main]", False), ("[main, next]", True)])
def test_branches_are_listed_only_if_they_change(project, branches, listed):
    jobs = "jobs: {a: {runs-on: x, steps: [{run: pytest}]}}"
    project.write("ci.yml", f"on: {{push: {{branches: {branches}}}}}\n{jobs}")
    output = project.gridci("init", "--from", "ci.yml", "--source", SOURCE).stdout
    assert ("branches of on.push" in output) == listed


@pytest.mark.parametrize(
    "given, carried",
    [
        ({"fetch-depth": 1, "lfs": False}, {}),
        ({"fetch-depth": 0}, {"fetch-depth": 0}),
        ({"fetch-tags": True}, {"fetch-depth": 0}),
        ({"fetch-depth": 50, "lfs": "${{ matrix.lfs }}"}, {"fetch-depth": 0, "lfs": True}),
    ],
)
def test_cells_check_out_what_the_job_did_also_after_an_update(project, given, carried):
    def inputs():
        checkout = load(project, ".github/workflows/gridci-test.yml")["jobs"]["cells"]["steps"][0]
        return {key: it for key, it in checkout["with"].items() if key in ("fetch-depth", "lfs")}

    omitted = carry_steps(
        project, {"uses": "actions/checkout@v6", "with": given}, {"run": "pytest"}
    )
    assert inputs() == carried and not [what for what in omitted if "checkout" in what]
    project.gridci("init", "--update")
    assert inputs() == carried
