"""Only what a machine broke is run again."""

import json

import pytest
from fake_github.actions import Job, Run
from fake_github.matrix import ENDINGS, Matrix, result_json
from fake_github.server import Reply, refusal
from fake_github.user import in_turn

CODE_FAULTS = ["failed", "failed-and-hook", "prepare"]
MACHINE_FAULTS = [e for e in ENDINGS if e not in [*CODE_FAULTS, "passed", "no-result"]]


def annotated(message, conclusion="cancelled", taken=True):
    def work(job):
        job.annotations = [message]
        if not taken:
            job.runner = job.started = None
        return conclusion

    return work


def test_each_fault_of_the_machine_is_retried_and_none_of_the_code(user, github):
    Matrix(github, {fault: [fault, "passed"] for fault in MACHINE_FAULTS + CODE_FAULTS})
    assert user.dispatch(status=1).cells == {
        **dict.fromkeys(MACHINE_FAULTS, ["machine", "passed"]),
        **dict.fromkeys(CODE_FAULTS, ["failed"]),
    }
    assert len(user.runs) == 2 and not github.seen("rerun")


def test_a_cell_is_sent_again_at_once_and_at_the_same_commit(user, github):
    matrix = Matrix(github, {"slow": "in_progress", "b200": ["lost", "passed"]})
    commit = github.branches["main"]
    github.fail("/jobs", lambda _: github.branches.update(main="f" * 40))
    with user.session("dispatch") as session:
        session.says("Sent b200 again")
        first, second = user.runs
        assert not first.completed
        assert (second.inputs["cells"], second.inputs["commit"]) == ('["b200"]', commit)
        matrix.cells["slow"] = ["passed"]
        session.end(0)
    assert first.conclusion == "failure"
    # With no record of the dispatch left, the runs' names still tie them together.
    assert user.watch(first, "--retry").cells["b200"] == ["machine", "passed"]


@pytest.mark.parametrize("arguments, tries", [((), 4), (("--machine-retries", 0), 1)])
def test_retries_end_at_the_setting(user, github, arguments, tries):
    Matrix(github, {"b200": "machine"}, machine_retries=3)
    outcome = user.dispatch(*arguments, status=3)
    assert outcome.cells == {"b200": ["machine"] * tries}
    assert outcome.text.count("no retry is left") == 1


def test_a_retry_whose_own_plan_fails_is_used_up(user, github):
    matrix = Matrix(github, {"b200": "lost"})
    plan = matrix.plan
    matrix.plan = lambda job: "failure" if job.run.inputs.get("cells") else plan(job)
    assert user.dispatch(status=3).cells == {"b200": ["machine"]}
    assert len(user.runs) == 3


@pytest.mark.parametrize(
    "keys, tries",
    [
        ({"setup": [{"name": "driver", "run": "false", "blame": "machine"}]}, 2),
        ({"checks": [{"name": "driver", "run": "false"}]}, 2),
        ({"devices": 64}, 4),
    ],
)
def test_a_step_but_no_health_check_failing_on_two_runners_ends_retries(user, github, keys, tries):
    user.project.configure({"smoke": "true"}, **keys)
    result = user.project.test(status=3).result
    for problem in result["problems"]:
        problem["message"] = "step 'x' failed, in words that must not matter"

    def work(job):
        job.run.upload("gridci-result-b200-1", {"result.json": json.dumps(result)})
        return "failure"

    Matrix(github, {"b200": [work], "h100": "container"}, machine_retries=3)
    outcome = user.dispatch(status=3)
    assert outcome.cells == {"b200": ["machine"] * tries, "h100": ["machine"] * 2}
    assert ("'driver' failed on both runner-" in outcome.text) == (tries == 2)


def test_a_step_that_fails_twice_on_one_runner_is_still_retried(user, github):
    def work(job):
        job.runner, job.steps = "the-same", {"Initialize containers": "failure"}
        return "failure"

    Matrix(github, {"b200": [work, work, "passed"]})
    assert user.dispatch().cells == {"b200": ["machine", "machine", "passed"]}


def test_a_job_that_timed_out_has_failed_and_is_not_retried(user, github):
    Matrix(github, {"b200": [lambda job: "timed_out", "passed"]})
    assert user.dispatch(status=1).cells == {"b200": ["failed"]}


@pytest.mark.parametrize("verdicts", [("machine", "failed"), ("failed", "machine")])
def test_a_job_is_not_retried_if_one_of_its_results_is_the_codes_fault(user, github, verdicts):
    def work(job):
        files = {f"{n}/result.json": result_json(job, "b200", v) for n, v in enumerate(verdicts)}
        job.run.upload("gridci-result-b200-1", files)
        return "failure"

    matrix = Matrix(github, {"b200": [work, "passed"]})
    user.dispatch(status=1)
    assert matrix.tries == {"b200": 1}


def test_a_lost_runner_is_recognised_without_annotations(user, github):
    Matrix(github, {"b200": ["lost", "passed"]})
    github.fail("annotations", refusal(403, "Resource not accessible by personal access token"), 9)
    assert user.dispatch().cells == {"b200": ["machine", "passed"]}


def test_annotations_tell_why_a_job_was_cancelled(user, github):
    overtime = "The job has exceeded the maximum execution time"
    cells = {
        "slow": annotated(f"{overtime} of 20m0s"),
        "unserved": annotated(f"{overtime} while awaiting a runner for 24h0m0s", taken=False),
        "dropped": annotated("The job was not acquired by Runner of type self-hosted", taken=False),
    }
    run = Matrix(github, {name: [work, "passed"] for name, work in cells.items()}).start()
    assert user.watch(run, "--retry", status=1).cells == {
        "slow": ["failed"],
        "unserved": ["missing"],
        "dropped": ["machine", "passed"],
    }


@pytest.mark.parametrize("neighbour, attempts", [("success", 2), ("cancelled", 1)])
def test_a_run_is_retried_if_a_runners_shutdown_cancelled_it(user, github, neighbour, attempts):
    shutdown = annotated("The runner has received a shutdown signal.")
    jobs = [
        Job("a", lambda job: "success" if job.attempt > 1 else shutdown(job)),
        Job("b", in_turn(neighbour)),
    ]
    run = Run(github, user.foreign(lambda run: jobs))
    run.forced_conclusion = "cancelled"
    user.watch(run, "--retry", status=0 if attempts == 2 else 3)
    assert len(run.attempts) == attempts


def test_watch_reruns_nothing_unless_asked(user, github):
    user.watch(Matrix(github, {"b200": ["lost", "passed"]}).start(), status=3)
    assert not github.seen("POST")


@pytest.mark.parametrize("prefix", ["", "matrix / "])
def test_a_pull_requests_own_check_turns_green_in_one_rerun_after_its_end(user, github, prefix):
    slow = iter(["in_progress"] * 5 + ["success"])
    cells = {"a100": "passed", "b200": ["lost", "passed"], "h100": ["hook", "passed"]}
    run = Matrix(github, cells, prefix=prefix, extra=[("docs", lambda job: next(slow))]).start()
    outcome = user.watch(run, "--retry")
    assert outcome.cells["a100"] == ["passed"] and outcome.cells["b200"] == ["machine", "passed"]
    assert [request.reply.status for request in github.seen("POST")] == [201]
    assert (len(run.attempts), run.conclusion) == (2, "success")


def test_beside_a_failure_of_the_code_jobs_are_rerun_one_by_one(user, github):
    cells = {"a100": ["failed", "passed"], "b200": ["lost", "passed"], "h100": ["hook", "passed"]}
    matrix = Matrix(github, cells)
    user.watch(matrix.start(), "--retry", status=1)
    assert matrix.tries == {"a100": 1, "b200": 2, "h100": 2}


def test_the_retry_workflow_counts_the_tries_of_earlier_attempts(user, github):
    matrix = Matrix(github, {"a100": "failed", "b200": "lost", "h100": ["lost", "passed"]})
    run = matrix.start()
    for _ in range(6):
        user.watch(run.finish(), "--retry", "--no-wait")
    assert matrix.tries == {"a100": 1, "b200": 3, "h100": 2}
    assert not github.seen("dispatches|contents")


@pytest.mark.parametrize("fault", ["lose", "drop", 502])
def test_a_rerun_with_no_answer_happens_once(user, github, fault):
    run = Matrix(github, {"b200": ["lost", "passed"]}).start()
    github.fail("POST", fault)
    user.watch(run, "--retry")
    assert len(run.attempts) == 2


def test_a_refused_rerun_still_gives_the_report(user, github):
    run = Matrix(github, {"b200": "lost"}).start()
    github.fail("POST", refusal(403, "Resource not accessible by integration"), times=2)
    assert "probably lacks actions: write" in user.watch(run, "--retry", status=3).text
    assert "probably lacks" in user.fails("watch", run.id, "--retry", "--no-wait")


def test_a_superseded_run_is_left_alone(user, github):
    matrix = Matrix(github, {"b200": "lost"})
    old = matrix.start().finish()
    matrix.start(fork="stranger")
    user.watch(old, "--retry", "--no-wait")
    assert len(old.attempts) == 2
    matrix.start()
    assert "has a newer run" in user.watch(old.finish(), "--retry", status=3).text
    assert len(old.attempts) == 2


def test_one_lost_runner_of_forty_in_anyones_workflow(user):
    def jobs(run):
        builds = [Job(f"build {n}") for n in range(39)] + [Job("arm", in_turn("lost", "success"))]
        return [*builds, Job("publish", needs=tuple(job.name for job in builds))]

    user.foreign(jobs)
    outcome = user.dispatch("--workflow", "other.yml")
    assert outcome.tries["arm"] == ["machine", "passed"]
    assert (outcome.tries["build 0"], outcome.tries["publish"][-1]) == (["passed"], "passed")


def add_job_after_cells(matrix, work):
    def jobs(run):
        *others, check = matrix.jobs(run)
        check.needs += ("integration",)
        return [*others, Job("integration", work, tuple(matrix.chosen(run))), check]

    matrix.workflow.jobs = jobs


@pytest.mark.parametrize("ending, status", [("success", 0), ("failure", 1)])
def test_a_job_that_needs_every_cell_gets_them_in_a_rerun(user, github, ending, status):
    matrix = Matrix(github, {"a100": "passed", "b200": ["lost", "passed"]})
    matrix.workflow.text += "  cells: {runs-on: gpu}\n  integration: {runs-on: gpu, needs: cells}\n"
    add_job_after_cells(matrix, in_turn(ending))
    outcome = user.dispatch(status=status)
    assert outcome.tries["integration"] == ["skipped", "failed" if status else "passed"]
    assert len(user.runs) == 1


@pytest.mark.parametrize("ending, status", [("success", 0), ("failure", 1), ("lost", 3)])
def test_a_job_that_only_a_later_run_came_to_counts(user, github, ending, status):
    add_job_after_cells(Matrix(github, {"b200": ["lost", "passed"]}), in_turn(ending))
    first = user.dispatch(status=status).run
    assert len(user.runs) == 2
    user.watch(first, status=status)


def test_a_lost_plan_job_is_rerun(user, github):
    matrix = Matrix(github, {"b200": "passed"})
    plan = matrix.plan
    matrix.plan = lambda job: plan(job) if job.attempt > 1 else "failure"
    assert user.dispatch().tries["plan"] == ["machine", "passed"]
    assert len(user.runs) == 1


def test_a_failure_that_the_workflow_allows_does_not_fail_it(user, github):
    run = Run(github, user.foreign(lambda run: [Job("a"), Job("b", in_turn("failure"))]))
    run.forced_conclusion = "success"
    user.watch(run)


def test_an_allowed_machine_fault_does_not_get_a_failure_of_the_code_rerun(user, github):
    def allowed(job):
        result = result_json(job, "a", "machine" if job.attempt == 1 else "passed")
        job.run.upload(f"gridci-result-a-{job.attempt}", {"result.json": result})
        return "success"

    jobs = [Job("a", allowed), Job("b", in_turn("failure", "success"))]
    outcome = user.watch(Run(github, user.foreign(lambda run: jobs)), "--retry", status=1)
    assert outcome.tries == {"a": ["machine", "passed"], "b": ["failed"]}


def test_the_project_file_sets_the_retries_of_a_workflow_with_no_plan(user, github):
    user.project.configure({"smoke": "true"}, machine_retries=1)
    run = Run(github, user.foreign(lambda run: [Job("a", in_turn("lost"))]))
    assert user.watch(run, "--retry", status=3).tries == {"a": ["machine"] * 2}


def test_a_rerun_whose_jobs_show_late_is_not_given_up_on(user, github):
    run = Matrix(github, {"b200": ["lost", "passed"]}, machine_retries=1).start()
    no_jobs = Reply(200, {"total_count": 0, "jobs": []})
    github.fail("POST", lambda _: github.fail(r"runs/\d+/jobs", no_jobs))
    assert "no retry is left" not in user.watch(run, "--retry").text


def test_the_required_check_is_not_blamed_for_an_earlier_attempts_cell(user, github):
    run = Matrix(github, {"b200": ["lost", "passed"]}).start().finish()
    run.rerun([run.jobs[1]])
    assert "Report' failed" not in user.watch(run.finish()).text


def test_a_rerun_by_hand_after_a_cell_was_sent_again_is_the_newest(user, github):
    Matrix(github, {"b200": ["lost", "passed", "failed"]})
    first = github.runs[user.dispatch().run]
    first.rerun([first.jobs[1]])
    assert user.watch(first.finish(), status=1).cells == {"b200": ["machine", "passed", "failed"]}


def test_the_retry_workflow_is_green_when_there_is_nothing_to_retry(user, github):
    user.watch(Matrix(github, {"b200": "failed"}).start().finish(), "--retry", "--no-wait")
    assert not github.seen("POST")
