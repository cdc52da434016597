"""The workflows' steps, run through the scripts that gridci plan makes of them."""

import json
import os
import re
import shutil
import subprocess

import pytest
import yaml
from harness import ROOT, Run
from planning import as_workflow, commit, git, init, plan, steps_of

TEST = ".github/workflows/gridci-test.yml"
NIGHTLY = ".github/workflows/gridci-nightly.yml"
RETRY = ".github/workflows/gridci-retry.yml"
GET = ".github/actions/gridci/action.yml"


def load(project, name):
    return yaml.safe_load((project / name).read_text())


def run_job(project, file, *arguments, env=None):
    """Gives the exit status, and all that the steps wrote to their outputs and summary."""
    script = project.gridci("plan", file, "--script", *arguments).stdout
    keep = 'trap \'cat "$GITHUB_OUTPUT" "$GITHUB_STEP_SUMMARY" >&3; rm -rf "$RUNNER_TEMP"\' EXIT'
    script = re.sub(r"(?m)^trap .*", lambda _: f"exec 3>&1 >&2\n{keep}", script)
    path = f"{project.program.parent}{os.pathsep}{os.environ['PATH']}"
    variables = {**project.variables, "PATH": path, "GITHUB_ACTIONS": "true", **(env or {})}
    process = subprocess.run(
        ["bash", "-c", script], cwd=project.folder, env=variables, stdout=subprocess.PIPE, text=True
    )
    return process.returncode, process.stdout


def run_check(project, **results):
    """The required check, when it needs these jobs and they have ended so."""
    job = load(project, TEST)["jobs"]["gridci"]
    (saving,) = [step for step in job["steps"] if step.get("run") == "${{ toJSON(needs) }}"]
    saving["run"] = json.dumps({name: {"result": result} for name, result in results.items()})
    del job["needs"]
    project.write(".gridci/check.yml", json.dumps({"on": "push", "jobs": {"gridci": job}}))
    return run_job(project, ".gridci/check.yml")


def run_workflow(project, *arguments, lose=None, env=None):
    """Gives the required check's exit status and summary, and each cell's result."""
    shutil.rmtree(project / ".gridci/plan", ignore_errors=True)
    status, text = run_job(project, TEST, "--cell", "plan", *arguments)
    outputs = dict(line.split("=", 1) for line in text.splitlines())
    given = [f"--set=needs.plan.outputs.{key}={value}" for key, value in outputs.items()]
    results, statuses = {}, []
    (project / ".gridci/results").mkdir(parents=True, exist_ok=True)
    for name in json.loads(outputs.get("cells", "[]")):
        if name != lose:
            statuses.append(run_job(project, TEST, "--cell", name, *given, *arguments, env=env)[0])
            attempt = (env or {}).get("GITHUB_RUN_ATTEMPT", 1)
            folder = project / f".gridci/results/gridci-result-{name}-{attempt}"
            results[name] = Run((project / ".gridci/result").rename(folder))
    result = "failure" if any(statuses) else "success" if statuses else "skipped"
    return *run_check(project, plan="failure" if status else "success", cells=result), results


@pytest.fixture(params=[[], ["--static"]], ids=["", "static"])
def two_cells(project, request):
    suites = {"it's one": "test ! -e ${{ matrix.n }}.broken", "other": "true"}
    keys = {"name": "${{ matrix.n }}", "paths_ignore": "*.md"}
    project.configure(suites, matrix={"n": ["a", "b"]}, **keys)
    init(project, *request.param)
    commit(project)
    return project


def test_a_dispatch_runs_its_cells_and_tests_and_the_check_passes(two_cells):
    status, _, results = run_workflow(two_cells, "-f", 'cells=["b"]', "-f", "tests=it's o*\n$(x)")
    assert (status, {k: list(v.tests) for k, v in results.items()}) == (0, {"b": ["it's one"]})


@pytest.mark.plain_only
def test_the_check_fails_on_a_failed_cell_and_names_the_test(two_cells):
    two_cells.write("b.broken", "")
    status, summary, results = run_workflow(two_cells, "--event", "push")
    assert (status, results["a"].not_passed) == (1, {})
    assert "s one" in summary


@pytest.mark.plain_only
def test_the_check_fails_on_a_missing_cell_or_a_failed_plan(two_cells):
    assert run_workflow(two_cells, "-f", 'cells=["c"]')[0] == 1
    assert run_workflow(two_cells, "--event", "push", lose="b")[0] == 3


@pytest.mark.plain_only
def test_the_check_fails_on_another_job_that_it_needs(two_cells):
    run_workflow(two_cells, "--event", "push")
    for result, status in [("success", 0), ("failure", 1)]:
        checked = run_check(two_cells, plan="success", cells="success", notebooks=result)
        assert (checked[0], "notebooks" in checked[1]) == (status, bool(status))


@pytest.mark.parametrize("ending, status", [("failure", 1), ("cancelled", 3), ("success", 3)])
def test_with_no_plan_the_check_is_red_and_blames_the_code_only_for_a_failure(
    project, ending, status
):
    init(project)
    assert run_check(project, plan=ending, cells="skipped")[0] == status


def test_a_failed_step_runs_no_test_and_fails_the_check(project):
    project.configure({"a": "touch ran"}, setup=[{"run": "touch ran"}])
    check = "report", "--import", "out", "--plan", "plan", "--check", "--needs"
    project.gridci("plan", "--out", "plan")
    project.gridci(*check, '{"cells": {"result": "failure"}}', status=3)
    (problem,) = project.test("--failed-step", "it's $(mine)", status=1).problems
    assert "it's $(mine)" in problem and not (project / "ran").exists()
    project.gridci(*check, '{"cells": {"result": "failure"}}', status=1)


@pytest.mark.parametrize("text", ["", "[]", '{"format": 2, "cells": []}', '{"format": 1}'])
def test_a_damaged_plan_is_never_taken_for_an_empty_one(project, text):
    project.write("plan/plan.json", text)
    assert "plan.json" in project.refuses("report", "--plan", "plan", "--needs", "{}", "--check")


@pytest.mark.plain_only
def test_an_unhealthy_machine_runs_no_step_and_a_later_attempt_passes_the_check(project):
    project.configure({"a": "touch ran"}, name="a", device="cpu", model="${{ env.MODEL }}")
    init(project)
    commit(project)
    first = {"MODEL": "no such processor", "GITHUB_RUN_ID": "7", "GITHUB_RUN_ATTEMPT": "1"}
    status, _, results = run_workflow(project, "--event", "push", env=first)
    assert (status, results["a"].result["verdict"]) == (3, "machine")
    assert not (project / "ran").exists()
    second = {"GITHUB_RUN_ID": "7", "GITHUB_RUN_ATTEMPT": "2"}
    (project / ".gridci/history.db").unlink()
    assert run_workflow(project, "--event", "push", env=second)[0] == 0


@pytest.mark.plain_only
def test_the_check_passes_a_pull_request_that_needs_no_cell(two_cells):
    base = f"github.event.pull_request.base.sha={commit(two_cells)}"
    commit(two_cells, "README.md")
    status, _, results = run_workflow(two_cells, "--event", "pull_request", "--set", base)
    assert (status, results) == (0, {})


@pytest.mark.plain_only
def test_a_static_cell_that_was_not_chosen_does_nothing(project):
    project.configure({"a": "true"}, matrix={"n": [1, 2]})
    init(project, "--static")
    matrix = project.gridci("plan", "--github-output", "--only", "n=2").stdout.splitlines()[0]
    first, second = plan(project, TEST, f"--set=needs.plan.outputs.{matrix}")["cells"]["cells"]
    assert set(steps_of(first).values()) == {False}
    assert steps_of(second)["Test"] is True


def test_the_nightly_report_leaves_a_page_a_history_and_timings(two_cells):
    run_workflow(two_cells, "--event", "schedule")
    needs = {"cells": {"result": "success"}}
    workflow = load(two_cells, NIGHTLY)
    steps = workflow["jobs"]["report"]["steps"]
    steps[:] = [step for step in steps if "--fetch" not in step.get("run", "")]
    two_cells.write(NIGHTLY, json.dumps({"on": "schedule", "jobs": workflow["jobs"]}))
    assert run_job(two_cells, NIGHTLY, "--cell", "report", env={"NEEDS": json.dumps(needs)})[0] == 0
    assert "<html" in (two_cells / ".gridci/site/index.html").read_text()
    assert (two_cells / ".gridci/history.db").exists()
    two_cells.test("--cell", "a", "--shard", "1/2", "--timings", ".gridci/timings.json")


@pytest.fixture
def source(project):
    """A repository in gridci's place, whose build only says what it was asked for."""
    project.script("source/packaging/ci-build", 'echo "built=$2" >>"$GITHUB_OUTPUT"')
    git(project / "source", "init", "--quiet", "--initial-branch=v1")
    git(project / "source", "add", ".")
    git(project / "source", "commit", "--quiet", "--message", "Start")
    return project / "source"


@pytest.mark.plain_only
def test_the_retry_workflow_builds_gridci_from_the_source_that_it_was_given(project, source):
    project.gridci("init", "--source", f"{source.as_uri()}@v1")
    document = load(project, RETRY)
    del document["jobs"]["retry"]["if"], document["jobs"]["retry"]["steps"][-1]
    project.write("w.yml", json.dumps({"on": "push", "jobs": document["jobs"]}))
    expected = f"commit={git(source, 'rev-parse', 'HEAD')}\nbuilt=gridci\n"
    assert run_job(project, "w.yml") == (0, expected)


@pytest.mark.parametrize("runs_here", [True, False])
@pytest.mark.plain_only
def test_a_cell_builds_its_own_runner_only_if_the_given_one_does_not_run(project, runs_here):
    init(project)
    (script,) = [s["run"] for s in load(project, GET)["runs"]["steps"] if "JOB" in s.get("env", {})]
    project.write("gridci/given/gridci-runner", f"#!/bin/sh\nexit {0 if runs_here else 126}\n")
    files = {name: project.write(name, "") for name in ("GITHUB_ENV", "GITHUB_PATH")}
    variables = {**os.environ, **files, "JOB": "cell", "RUNNER_TEMP": project.folder}
    subprocess.run(["bash", "-eo", "pipefail", "-c", script], env=variables, check=True)
    assert [file.read_text() for file in files.values()] == (
        ["", f"{project / 'gridci/given'}\n"]
        if runs_here
        else ["GRIDCI_PROGRAMS=gridci-runner\n", ""]
    )


@pytest.mark.plain_only
def test_the_action_runs_a_command_or_a_cell(project, source):
    file = as_workflow(project, ROOT / "action.yml", "w.yml")
    variables = {"GITHUB_ACTION_PATH": str(source)}
    inputs = ["run=sh -c 'exit 1'", "options=--device cpu --reruns 1", 'name=unit ($(a) "b")']
    status, outputs = run_job(
        project, file, *(f"--field={given}" for given in inputs), env=variables
    )
    run = Run(project / ".gridci/result")
    assert (status, run.result["cell"]["name"]) == (1, 'unit ($(a) "b")')
    assert run.outcomes("run") == ["failed", "failed"] and "verdict=failed" in outputs

    given = ["-f", inputs[1], "-f", "name=a"]
    assert run_job(project, file, "-f", "run=true \\\n  a\n", *given, env=variables)[0] == 0
    assert run_job(project, file, "-f", "run=true\nfalse", *given, env=variables)[0] == 2

    project.configure({"a": "true"}, matrix={"n": [1, 2]})
    assert run_job(project, file, "-f", 'cell={"n": 2}', env=variables)[0] == 0
    assert Run(project / ".gridci/result").result["cell"]["name"] == "test (2)"
