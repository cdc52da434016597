"""Artifacts, and what is made of them."""

import io
import json
import os
import resource
import struct
import threading
import xml.etree.ElementTree as xml
import zipfile
from contextlib import ExitStack

import pytest
from fake_github.actions import Job, Run, zip_of
from fake_github.matrix import Matrix, result_json
from fake_github.server import Reply
from fake_github.user import in_turn


def uploading(make):
    """An ending that succeeds, and uploads make(a good result's text) as the results of b200."""

    def work(job):
        job.run.upload("gridci-result-b200-1", make(result_json(job, "b200", "passed")))
        return "success"

    return [work]


def claiming(size):
    def make(result):
        archive = bytearray(zip_of({"result.json": result, "log": "x" * 100_000}))
        struct.pack_into("<I", archive, archive.rindex(b"PK\1\2") + 24, size)
        return bytes(archive)

    return make


def test_one_report_and_one_junit_file_with_the_newest_try_winning(user, github):
    Matrix(github, {"a100": "failed", "b200": ["machine", "passed"], "h100": "no-result"})
    user.dispatch("--out", "out", status=1)
    junit = xml.parse(user.project / "out/junit.xml").getroot()
    failed = [suite.get("name") for suite in junit if suite.find("*/failure") is not None]
    assert len(failed) == 1 and "a100" in failed[0]
    assert "a100 expected 4, got 5" in (user.project / "out/report.json").read_text()
    assert (user.project / "out/report.html").exists()


def test_artifacts_are_fetched_side_by_side_and_only_once(user, github):
    run = Matrix(github, {f"cell{n}": "passed" for n in range(4)}).start().finish()
    together = threading.Barrier(4, timeout=30)
    storage = github.listeners[1]
    serve = storage.answer

    def wait_for_the_others(request):
        if not request.path.endswith(str(run.artifacts[0].id)):
            together.wait()
        return serve(request)

    storage.answer = wait_for_the_others
    user.watch(run)
    user.watch(run)
    assert len(github.storage_requests) == 5 and not together.broken


@pytest.mark.parametrize(
    "ending, words",
    [
        ("no-result", "left no result"),
        (uploading(lambda result: {"notes.txt": "none"}), "holds no result"),
        (uploading(lambda result: {"result.json": result[:-9]}), "result.json"),
        (uploading(lambda result: zip_of({"result.json": result})[:-30]), "damaged zip"),
        (uploading(lambda result: {"result.json": result, "../../out": "x"}), "outside its folder"),
        (uploading(lambda result: {"result.json": result, "/dev/null": "x"}), "outside its folder"),
        (uploading(lambda result: {"result.json": result, "result.json/a": "x"}), "result.json/a"),
        (uploading(lambda result: {"result.json": result, "a/" * 30000: ""}), "folders deep"),
        (uploading(lambda result: {"result.json": result, "a" * 300: "x"}), "too long"),
        (uploading(claiming(2**31)), "unpacks to more than 1024 MiB"),
        (uploading(claiming(10)), "'log'"),
        (uploading(lambda result: b"just text"), "holds no result"),
    ],
)
def test_a_cell_without_a_usable_result_is_never_passed(user, github, ending, words):
    run = Matrix(github, {"a100": "passed", "b200": ending}).start()
    outcome = user.watch(run, "--out", "deep/er", status=3)
    assert outcome.cells == {"a100": ["passed"], "b200": ["missing"]}
    assert words in outcome.reasons["b200"]
    assert not list(user.project.folder.glob("deep/**/out"))
    assert not list(user.project.folder.glob("deep/**/*.part*"))


@pytest.mark.parametrize("after", [0, 1], ids=["the plan", "the results"])
@pytest.mark.parametrize("age, times", [(0, 4), (3600, 1)])
def test_a_listing_that_leaves_artifacts_out_is_asked_for_again(user, github, after, age, times):
    run = Matrix(github, {"b200": "passed"}).start().finish()
    github.skew += age
    github.fail("/artifacts$", Reply(200, {"total_count": 0, "artifacts": []}), times, after)
    assert user.watch(run).cells == {"b200": ["passed"]}


def test_a_link_in_an_artifact_becomes_a_plain_file(user, github):
    def make(result):
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as writer:
            link = zipfile.ZipInfo("logs")
            link.external_attr = 0o120777 << 16
            writer.writestr(link, str(user.project.folder))
            writer.writestr("result.json", result)
        return archive.getvalue()

    user.watch(Matrix(github, {"b200": uploading(make)}).start(), "--out", "out")
    (logs,) = user.project.folder.glob("out/artifacts/*/logs")
    assert logs.is_file() and not logs.is_symlink()


def test_an_artifact_that_is_no_zip_is_kept_as_it_is(user, github):
    run = Matrix(github, {"b200": uploading(lambda result: b"plain")}).start()
    user.watch(run, "--out", "out", status=3)
    assert [p.read_text() for p in user.project.folder.glob("out/*/gridci-result*/*")] == ["plain"]


@pytest.mark.parametrize("times, state", [(2, "passed"), (3, "missing")])
def test_a_download_must_match_its_digest(user, github, times, state):
    run = Matrix(github, {"b200": "passed"}).start().finish()
    other = zip_of({"result.json": result_json(run.jobs[1], "b200", "passed") + " "})
    github.fail(f"/blob/{run.artifacts[1].id}", Reply(200, other), times)
    assert user.watch(run, status=0 if state == "passed" else 3).cells == {"b200": [state]}


@pytest.mark.parametrize("expired, job", [(0, "plan"), (1, "b200")])
def test_what_has_expired_is_missing(user, github, expired, job):
    run = Matrix(github, {"b200": "passed"}).start().finish()
    run.artifacts[expired].expired = True
    assert "expired" in user.watch(run, status=3).reasons[job]


@pytest.mark.parametrize("plan", ['{"format": 2, "cells": []}', '{"format": 1, "cells": [1]}', "["])
def test_a_plan_that_cannot_be_read_is_not_passed(user, github, plan):
    run = Matrix(github, {"b200": "passed"}).start().finish()
    run.upload("gridci-plan", {"plan.json": plan})
    assert "plan.json" in user.watch(run, status=3).reasons["plan"]


def test_a_planned_cell_with_no_job_is_missing_and_an_empty_plan_passes(user, github):
    run = Matrix(github, {"b200": "passed"}).start().finish()
    cells = [{"id": name, "job": name} for name in ("b200", "forgotten")]
    run.upload("gridci-plan", {"plan.json": json.dumps({"format": 1, "cells": cells})})
    assert "forgotten" in user.watch(run, status=3).text
    user.watch(Matrix(github, {}).start())


@pytest.mark.parametrize("values", [{"a": 1, "b": 2}, {"a": 1, "b": 1}], ids=["name", "values too"])
@pytest.mark.parametrize("ending, status", [("failed", 1), ("prepare", 1), ("machine", 3)])
def test_a_cell_is_not_passed_by_another_with_its_name(user, github, values, ending, status):
    matrix = Matrix(github, {"a": ending, "b": ["lost", "lost", "passed"]})

    def plan(job):
        cells = [
            {"id": cell, "job": cell, "name": "same", "matrix": {"n": values[cell]}}
            for cell in matrix.chosen(job.run)
        ]
        job.run.upload("gridci-plan", {"plan.json": json.dumps({"format": 1, "cells": cells})})
        return "success"

    matrix.plan = plan
    cells = user.dispatch(status=status).document["cells"]
    assert [cell["verdict"] == "passed" for cell in cells] == [False, True]


def leaving_as_same(word, *verdicts):
    def work(job):
        verdict = verdicts[job.attempt - 1]
        files = {"result.json": result_json(job, "same", verdict)}
        job.run.upload(f"gridci-result-{word}-{job.attempt}", files)
        return "success" if verdict == "passed" else "failure"

    return work


def test_a_job_with_no_plan_is_not_passed_by_another_with_its_name(user, github):
    jobs = [
        Job("a", leaving_as_same("a", "failed")),
        Job("b", leaving_as_same("b", "machine", "passed")),
    ]
    outcome = user.watch(Run(github, user.foreign(lambda run: jobs)), "--retry", status=1)
    assert outcome.tries == {"a": ["failed"], "b": ["machine", "passed"]}


def test_jobs_of_one_name_get_their_own_results(user, github):
    jobs = [
        Job("same", leaving_as_same("a", "failed")),
        Job("same", leaving_as_same("b", "machine")),
    ]
    outcome = user.watch(Run(github, user.foreign(lambda run: jobs)).finish(), status=1)
    assert [job["state"] for job in outcome.jobs] == ["failed", "machine"]


def test_a_run_whose_jobs_were_all_skipped_has_not_passed(user, github):
    skipped = [Job("a", lambda job: "skipped"), Job("b", needs=("a",))]
    user.watch(Run(github, user.foreign(lambda run: skipped)), status=3)
    user.watch(Run(github, user.foreign(lambda run: [Job("a"), Job("b", in_turn("skipped"))])))


def test_an_earlier_attempts_result_does_not_stand_in_for_a_later_try(user, github):
    run = Matrix(github, {"b200": ["passed", "no-result"]}).start().finish()
    run.rerun([run.jobs[1]])
    assert user.watch(run, status=3).cells == {"b200": ["passed", "missing"]}


def test_of_two_artifacts_with_one_name_the_newer_counts(user, github):
    def leaving(verdict, conclusion):
        def work(job):
            job.run.upload(
                "gridci-result-b200-1", {"result.json": result_json(job, "b200", verdict)}
            )
            return conclusion

        return work

    matrix = Matrix(github, {"b200": [leaving("failed", "failure"), leaving("passed", "success")]})
    run = matrix.start().finish()
    run.rerun([run.jobs[1]])
    assert user.watch(run).cells == {"b200": ["failed", "passed"]}


def test_a_failed_job_beside_the_matrix_fails_the_run(user, github):
    matrix = Matrix(github, {"b200": "passed"}, extra=[("notebooks", in_turn("failure"))])
    assert "notebooks" in user.watch(matrix.start(), status=1).text
    matrix = Matrix(github, {"b200": "passed"})
    matrix.verdict = in_turn("failure")
    assert user.watch(matrix.start(), status=1).tries["gridci"] == ["failed"]


def test_results_from_ones_own_workflow_are_read_like_any_others(user, github):
    def testing(name, *verdicts):
        def work(job):
            verdict = verdicts[job.attempt - 1]
            files = {"result.json": result_json(job, name, verdict)}
            job.run.upload(f"gridci-result-{name}-{job.attempt}", files)
            return in_turn("success" if verdict == "passed" else "failure")(job)

        return Job(f"test ({name}, 3.12)", work)

    jobs = [testing("a100", "passed"), testing("b200", "machine", "passed"), Job("lint")]
    outcome = user.watch(Run(github, user.foreign(lambda run: jobs)), "--retry")
    assert outcome.tries["test (b200, 3.12)"] == ["machine", "passed"]
    assert "1 passed" in outcome.text


def test_jobs_that_shared_a_runner_each_get_their_own_result(user, github):
    def testing(name, verdict, conclusion):
        def work(job):
            job.runner = "box"
            files = {"result.json": result_json(job, name, verdict)}
            job.run.upload(f"gridci-result-test-{len(job.run.artifacts)}-1", files)
            return in_turn(conclusion)(job)

        return Job(name, work)

    jobs = [testing("a100", "machine", "failure"), testing("b200", "passed", "success")]
    outcome = user.watch(Run(github, user.foreign(lambda run: jobs)), status=3)
    assert outcome.tries == {"a100": ["machine"], "b200": ["passed"]}


def test_a_result_named_otherwise_is_matched_by_its_runner(user, github):
    def work(job):
        job.run.upload("gridci-result-x-1", {"result.json": result_json(job, "mine", "machine")})
        return in_turn("failure")(job)

    run = Run(github, user.foreign(lambda run: [Job("lint"), Job("GPU tests", work)]))
    assert user.watch(run, status=3).tries == {"lint": ["passed"], "GPU tests": ["machine"]}


@pytest.mark.parametrize("noise", [os.urandom(2 << 20), bytes(2 << 20)], ids=["fetch", "unpack"])
def test_a_full_disk_is_no_verdict_on_the_cell(user, github, noise):
    ending = uploading(lambda result: {"result.json": result, "log": noise})
    run = Matrix(github, {"b200": ending}).start()

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    assert "cannot write" in user.fails("watch", run.id, status=3, preexec_fn=limit_files)
    assert not (user.project / ".gridci/history.db").exists()
    assert user.watch(run).cells == {"b200": ["passed"]}


def test_a_folder_that_cannot_be_made_is_said_and_the_dispatch_resumes(user, github):
    Matrix(github, {"b200": "passed"})
    user.project.write("taken", "a file")
    assert "taken" in user.fails("dispatch", "--out", "taken/out", status=3)
    assert [user.dispatch("--out", "résultats du jour").run] == list(github.runs)


def test_several_watches_can_share_a_folder(user, github):
    run = Matrix(github, {f"cell{n}": "passed" for n in range(12)}).start().finish()
    with ExitStack() as stack:
        for session in [stack.enter_context(user.session("watch", run.id)) for _ in range(4)]:
            assert list(session.end().cells.values()) == [["passed"]] * 12


def test_another_artifact_with_the_same_id_is_not_taken_from_the_folder(user, github):
    passed = Matrix(github, {"b200": "passed"}).start().finish()
    user.watch(passed, "--out", "out")
    failed = Matrix(github, {"b200": "failed"}).start().finish()
    failed.artifacts[1].id = passed.artifacts.pop().id
    assert "expected 4, got 5" in user.watch(failed, "--out", "out", status=1).text


def test_a_forks_branch_is_kept_apart_in_the_history(user, github):
    run = Matrix(github, {"b200": "passed"}).start(fork="stranger")
    assert '"stranger:main"' in json.dumps(user.watch(run).document)
