"""Against what others wrote: a real Gitea, and GitHub's description of its API."""

import copy
import json
import os
import subprocess
import sys
import time
import xml.etree.ElementTree as xml
from pathlib import Path

import daily_loop
import pytest
from commits import SUITES, Commits
from fake_github import gitea
from fake_github.matrix import Matrix
from fake_github.user import User
from harness import ROOT, eventually

pytestmark = pytest.mark.integration

PROJECT = """
    matrix: {gpu: [good, wrong, unlucky]}
    name: ${{ matrix.gpu }}
    runs-on: ${{ matrix.gpu }}
    device: cpu
    env: {GPU: "${{ matrix.gpu }}"}
    setup:
      - {name: driver, run: test "$RUNNER_NAME" != unhealthy, blame: machine}
    suites:
      - {name: smoke, run: "true"}
      - {name: sum, run: test "$GPU" != wrong}
"""


@pytest.fixture(scope="module")
def description(need):
    folder = ROOT / "build/tools/openapi"
    path = folder / "package/generated/api.github.com.json"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        pack = [need("npm"), "pack", "--silent", "@octokit/openapi@24.0.0"]
        archive = subprocess.check_output(pack, cwd=folder, text=True).strip()
        subprocess.run(["tar", "xf", archive, path.relative_to(folder)], cwd=folder, check=True)
    return path


def test_every_test_of_the_mock_agrees_with_githubs_description(description, build):
    options = ["-q", "-p", "no:cacheprovider", f"--build={build}", "-m", "not integration"]
    process = subprocess.run(
        [sys.executable, "-m", "pytest", *options, Path(__file__).parent],
        env={**os.environ, "FAKE_GITHUB_OPENAPI": str(description)},
        capture_output=True,
        text=True,
    )
    assert process.returncode == 0, process.stdout


def test_the_description_check_finds_a_wrong_request_and_a_wrong_reply(description, user, github):
    from fake_github import openapi

    Matrix(github, {"b200": "passed"})
    user.dispatch()
    dispatch, jobs = copy.deepcopy((github.seen("POST")[0], github.seen("/jobs")[0]))
    dispatch.body["branch"] = dispatch.body.pop("ref")
    jobs.reply.body["jobs"][0]["status"] = "dozing"
    problems = "\n".join(openapi.load(description).problems([dispatch, jobs]))
    assert "'ref' is a required property" in problems and "'dozing' is not one of" in problems


@pytest.fixture
def server(project, build):
    program = subprocess.check_output([ROOT / "scripts/tool", "gitea", "gitea=1.25.5"], text=True)
    project.variables.update(PATH=f"{build}:{os.environ['PATH']}", no_proxy="*")
    with gitea.serve(program.strip()) as server:
        project.variables.update(GITHUB_API_URL=f"{server.url}/api/v1", GH_TOKEN=server.token)
        yield server


def adopt(user, server):
    user.git("init", "-q", "-b", "main")
    user.git("config", "http.proxy", "")
    user.git("remote", "add", "origin", server.remote)
    user.project.gridci("init", "--static", "--source", f"{server.url}/ci/gridci.git@main")
    user.git("add", ".")
    user.git("commit", "-q", "-m", "Add the workflows [skip ci]")
    user.git("push", "-q", "-u", "origin", "main")
    assert eventually(lambda: not server.call("/api/v1/repos/ci/demo")["empty"])


def work(runners, session):
    """Runs jobs until gridci ends, and gives them. The runner called unhealthy takes only one."""
    jobs = []
    while session.process.poll() is None:
        job = next(filter(None, (runner.work_once() for runner in runners)), None)
        if not job:
            time.sleep(0.05)
            continue
        jobs.append(job)
        if job.runner.variables["RUNNER_NAME"] == "unhealthy":
            runners.remove(job.runner)
    print(*(job.log for job in jobs), session.text)
    return jobs


def test_red_then_green_from_the_working_tree_on_a_real_gitea(project, server):
    user = User(project, None)
    runners = [gitea.Runner(server, "any", ["ubuntu-latest"], project.variables)]
    daily_loop.write_project(project)
    job = "jobs: {a: {runs-on: ubuntu-latest, steps: [{run: pwd}]}}"
    project.write(".github/workflows/other.yml", f"on: [push]\n{job}")
    adopt(user, server)
    project.write(".github/workflows/branches.yml", f"on: [create]\n{job}")
    user.git("add", ".")
    user.git("commit", "-q", "-m", "Add another [skip ci]")
    user.git("push", "-q")

    user.git("commit", "-q", "--allow-empty", "-m", "Start a run")
    user.git("push", "-q")
    with user.session("watch", "--poll", "100ms") as session:
        assert "gridci" in [job.name for job in work(runners, session)]
        assert session.end().document["run"]["commit"] == user.git("rev-parse", "HEAD")

    daily_loop.fail_then_fix(user, server.bare, lambda session: work(runners, session))
    runs = server.actions("runs")["workflow_runs"]
    assert {run["event"] for run in runs if run.get("head_branch") != "main"} == {
        "workflow_dispatch"
    }


def test_from_init_to_the_report_on_a_real_gitea(project, server):
    user = User(project, None)
    labels = {
        "hosted": ["ubuntu-latest"],
        "unhealthy": ["unlucky"],
        "healthy": ["good", "wrong", "unlucky"],
    }
    runners = [gitea.Runner(server, *each, project.variables) for each in labels.items()]
    project.write("gridci.yml", PROJECT)
    adopt(user, server)
    with user.session("dispatch", "--poll", "100ms", "--out", "out") as session:
        jobs = work(runners, session)
        outcome = session.end(1)
    runs = server.actions("runs?event=workflow_dispatch")["workflow_runs"]

    assert outcome.cells == {
        "good": ["passed"],
        "wrong": ["failed"],
        "unlucky": ["machine", "passed"],
    }
    assert sorted(run["conclusion"] for run in runs) == ["failure", "success"]
    junit = xml.parse(project / "out/junit.xml").getroot()
    cases = [(suite.get("name"), case) for suite in junit for case in suite.iter("testcase")]
    failed = [
        (suite, case.get("name")) for suite, case in cases if case.find("failure") is not None
    ]
    assert len(cases) == 6 and [("wrong" in suite, name) for suite, name in failed] == [
        (True, "sum")
    ]
    first, second = (job for job in jobs if job.name == "gridci summary")
    assert first.failed and "wrong" in first.summary and not second.failed
    assert not any(job.log for job in jobs if job.name == "retry")


def test_a_bisection_on_a_real_gitea_sends_one_run_at_a_time(project, server):
    user = User(project, None)
    runners = [gitea.Runner(server, "any", ["ubuntu-latest"], project.variables)]
    project.configure(SUITES, matrix={"gpu": ["a", "b"]}, name="${{ matrix.gpu }}")
    adopt(user, server)
    project.write("bug", "")
    commits = Commits(project)
    ids = [commits.commit(f"{subject} [skip ci]") for subject in ("Break it", "Go on")]
    user.git("push", "-q")
    with user.session("bisect", "--good", "HEAD~2", "--cell", "b", "--poll", "100ms") as session:
        work(runners, session)
        assert json.load(session.process.stdout)["first-bad"] == ids[0]
    runs = server.actions("runs")["workflow_runs"]
    conclusions = [run["conclusion"] for run in runs if run["event"] == "workflow_dispatch"]
    assert sorted(conclusions) == ["failure", "failure", "success"]
