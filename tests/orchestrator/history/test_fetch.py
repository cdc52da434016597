"""--fetch, against the mock for GitHub."""

import json
import shutil

import pytest
from fake_github.actions import Run
from fake_github.matrix import Matrix
from fake_github.server import Reply
from nights import raised


@pytest.fixture
def nightly(github):
    def make(cells, **more):
        return Matrix(github, cells, "gridci-nightly.yml", prefix="matrix / ", **more)

    return make


def night(matrix, **facts):
    matrix.github.skew += 24 * 60 * 60
    return matrix.start("schedule", **facts).finish()


def fetch(history, github, *arguments, **options):
    repository = f"{github.owner}/{github.repo}"
    return history.report("--fetch", "--repo", repository, *arguments, **options)


def test_a_lost_history_is_rebuilt_and_a_run_is_fetched_once(history, github, nightly):
    matrix = nightly({"a": ["passed", "passed", "failed"], "b": ["passed", "lost", "passed"]})
    runs = [night(matrix) for _ in range(3)]
    report = fetch(history, github)
    assert (report["run"]["number"], report["run"]["id"]) == (3, str(runs[2].id))
    assert raised(report) == {"new-failures", "runners"}
    assert report["new-failures"][0]["last-good"]["id"] == str(runs[1].id)
    assert report["cells"][0]["queue-seconds"] > 0
    assert sorted(p.name for p in (history.project / ".gridci").iterdir()) == [
        ".gitignore",
        "history.db",
    ]

    requests = len(github.requests)
    assert fetch(history, github) == report and len(github.requests) == requests + 1


def test_never_a_forks(history, github, nightly, monkeypatch):
    matrix = nightly({"a": ["passed", "failed"]})
    own, _, deleted = night(matrix), night(matrix, fork="stranger"), night(matrix)
    to_json, orphaned = Run.to_json, {deleted: {"head_repository": None}}
    monkeypatch.setattr(Run, "to_json", lambda run: to_json(run) | orphaned.get(run, {}))
    assert fetch(history, github)["run"]["id"] == str(own.id)
    assert history.query("SELECT count(*) FROM runs") == [(1,)]


def test_a_rerun_is_fetched_again(history, github, nightly):
    run = night(nightly({"a": ["machine", "passed"]}))
    assert fetch(history, github)["verdict"] == "machine"
    run.rerun([job for job in run.jobs if job.conclusion == "failure"])
    run.finish()
    assert fetch(history, github)["verdict"] == "passed"


def test_runs_whose_artifacts_have_expired_are_left_out(history, github, nightly):
    matrix = nightly({"a": "passed"})
    runs = [night(matrix) for _ in range(12)]
    for artifact in (artifact for run in runs[:-1] for artifact in run.artifacts):
        artifact.expired = True
    assert fetch(history, github)["run"]["number"] == 1
    assert not [request for request in github.requests if str(runs[0].id) in request.path]


@pytest.mark.integration
def test_a_long_history_takes_several_calls(history, github, nightly):
    matrix = nightly({"a": "passed"})
    runs = [night(matrix) for _ in range(190)]
    first = fetch(history, github)["run"]
    assert first["id"] == str(runs[-1].id) and first["number"] < 190
    assert fetch(history, github)["run"]["number"] == 190


def test_a_night_whose_plan_failed_is_reported(history, github, nightly):
    matrix = nightly({"a": "passed"})
    night(matrix)

    def fail(job):
        job.steps = {"Plan": "failure"}
        return "failure"

    matrix.plan = fail
    night(matrix)
    assert "matrix / plan" in [job["job"] for job in fetch(history, github)["failed-jobs"]]


def test_the_nightly_job_gets_its_own_runs_queue_times_and_no_other_that_is_going(
    history, github, nightly
):
    matrix = nightly({"a": "passed"}, extra=[("report", lambda job: "in_progress")])
    own, _ = night(matrix), night(matrix)
    job = {"GITHUB_RUN_ID": str(own.id)}
    fetch(history, github, env=job)
    history.project.write("result.zip", own.artifacts[-1].content)
    shutil.unpack_archive(history.project / "result.zip", history.project / "in")
    needs = json.dumps({"matrix": {"result": "success", "outputs": {"cells": '["a"]'}}})
    report = history.report("--needs", needs, env=job)
    assert report["verdict"] == "passed" and raised(report) == set()
    assert report["cells"][0]["queue-seconds"] > 0
    assert history.query("SELECT count(*) FROM results") == [(1,)]


def test_a_workflow_that_is_not_there(project, github):
    arguments = "--fetch", "--repo", f"{github.owner}/{github.repo}", "--workflow", "no such.yml"
    assert "there is no workflow no such.yml" in project.refuses("report", *arguments)


def follow(project, github, run, *options, status):
    project.gridci("watch", run.id, "--poll", "2ms", *options, env=github.variables, status=status)


def test_watching_again_after_the_artifacts_expired_keeps_the_results(project, github):
    run = Matrix(github, {"a": "passed"}).start().finish()
    follow(project, github, run, status=0)
    for artifact in run.artifacts:
        artifact.expired = True
    follow(project, github, run, "--out", "again", status=3)
    assert [cell["verdict"] for cell in project.json("report", "--check")["cells"]] == ["passed"]


def test_a_run_that_passes_when_run_again_has_no_failed_job(project, github):
    run = Matrix(github, {"a": "passed"}).start().finish()
    run.forced_conclusion = "failure"
    follow(project, github, run, status=1)
    run.rerun(list(run.jobs))
    follow(project, github, run.finish(), status=0)
    assert project.json("report", "--check")["failed-jobs"] == []


def test_a_download_that_was_cut_short_is_fetched_again(project, github):
    run = Matrix(github, {"a": "passed"}, file="gridci-nightly.yml").start("schedule").finish()
    github.fail(f"/blob/{run.artifacts[1].id}", Reply(200, b"PK\3\4"), times=3)
    reports = [project.json("report", "--fetch", env=github.variables) for _ in range(2)]
    assert [report["verdict"] for report in reports] == ["machine", "passed"]
