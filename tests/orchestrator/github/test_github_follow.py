"""Following a run: what is shown and when, what that costs, stopping and resuming."""

import fcntl
import os
import pty
import queue
import re
import signal
import struct
import termios

import pytest
from fake_github.actions import Run
from fake_github.matrix import Matrix
from fake_github.routes_runners import register
from fake_github.server import Reply, refusal
from harness import eventually


def test_a_failure_is_shown_while_other_cells_still_run(user, github):
    matrix = Matrix(github, {"a100": "failed", "b200": "in_progress"})
    with user.session("dispatch") as session:
        session.says("unit::add: a100 expected 4, got 5")
        matrix.cells["b200"] = ["passed"]
        assert session.end(1).cells == {"a100": ["failed"], "b200": ["passed"]}


def test_256_cells_take_four_requests_a_poll_and_none_counts(user, github):
    matrix = Matrix(github, {f"cell{n}": "in_progress" for n in range(256)})
    run = matrix.start()
    with user.session("watch", run.id) as session:
        polls = r"GET .*/runs/\d+$"
        assert eventually(lambda: len(github.seen(polls)) > 9)
        session.process.send_signal(signal.SIGINT)
        assert len(session.end(130).cells) == 256
    first, last = (github.requests.index(github.seen(polls)[n]) for n in (6, 9))
    assert [request.reply.status for request in github.requests[first:last]] == [304] * 3 * 4


@pytest.mark.parametrize(
    "runners, words",
    [
        ([], "no self-hosted runner has them"),
        ([("gpu", ["linux"], {})], "'gpu' is a runner's name, not a label"),
        ([("box", ["GPU"], {"org": "acme"})], "0 busy, 1 offline, 0 idle"),
        ([("box", ["gpu"], {"online": True, "job": True})], "1 busy, 0 offline, 0 idle"),
        ([("box", ["gpu"], {"online": True})], "1 idle. An idle one should take it"),
        (None, "the token may not list runners"),
    ],
)
def test_a_long_wait_is_reported_once_with_its_likely_cause(user, github, runners, words):
    matrix = Matrix(github, {"b200": "queued"}, queue_timeout=86400)
    for name, labels, facts in runners or []:
        register(github, name, labels, **facts)
    if runners is None:
        github.fail("/runners", refusal(403, "Must have admin rights"), times=2)
    with user.session("dispatch") as session:
        assert eventually(lambda: len(github.seen("/jobs")) > 8)
        assert "has waited" not in session.text
        github.skew += 86400
        session.says(words)
        matrix.cells["b200"] = ["passed"]
        outcome = session.end()
    assert len(re.findall(r"b200 has waited 24h.* the labels \[gpu\]", outcome.text)) == 1
    assert max(job["tries"][0]["queue-seconds"] for job in outcome.jobs) > 86400


def test_ctrl_c_detaches_and_watch_goes_on_with_the_retries(user, github):
    matrix = Matrix(github, {"a100": ["in_progress"]})
    with user.session("dispatch", "--tests", "unit::*") as session:
        session.says("Run ")
        session.process.send_signal(signal.SIGINT)
        outcome = session.end(130)
    assert f"watch {outcome.run}\n" in outcome.text and not github.seen("cancel")
    matrix.cells["a100"] = ["lost", "passed"]
    assert user.watch(outcome.run).cells == {"a100": ["machine", "passed"]}
    assert user.runs[1].inputs["tests"] == "unit::*"


def test_with_cancel_ctrl_c_cancels_every_run(user, github):
    Matrix(github, {"a100": "in_progress", "b200": ["lost", "in_progress"]})
    with user.session("dispatch", "--cancel") as session:
        session.says("Sent b200 again")
        session.process.send_signal(signal.SIGINT)
        session.end(130)
    assert [run.conclusion for run in user.runs] == ["cancelled", "cancelled"]


def test_an_interrupted_watch_does_not_deny_that_it_has_cancelled(user, github):
    run = Matrix(github, {"b200": "in_progress"}).start()
    github.fail("/cancel", Reply(202, {}), times=99)
    with user.session("watch", run.id, "--cancel") as session:
        session.says("Asked to cancel")
        session.process.send_signal(signal.SIGINT)
        assert "Detached; GitHub goes on cancelling" in session.end(130).text


def test_watch_cancels_by_the_runs_address(user, github):
    run = Matrix(github, {"a100": "in_progress", "b200": "lost"}).start().finish()
    address = run.to_json()["html_url"] + "/job/5?pr=1"
    outcome = user.watch(address, "--cancel", status=3, env={"GH_REPO": ""})
    assert outcome.cells == {"a100": ["interrupted"], "b200": ["machine"]}
    assert run.conclusion == "cancelled" and not github.seen("rerun")


@pytest.mark.parametrize(
    "arguments, words",
    [
        ((), "name a run, a pull request or a branch"),
        (("12x",), "is not a run, pull request or branch"),
        (("12",), "there is no run or pull request with that number"),
        (("12", "--cancel", "--retry"), "cannot go together"),
    ],
)
def test_watch_refuses_a_wrong_call(user, arguments, words):
    assert words in user.fails("watch", *arguments)


@pytest.mark.parametrize(
    "request_seen, earlier, fault",
    [
        ("GET .*/contents/", 0, "drop"),
        ("GET .*/runs$", 0, "drop"),
        ("POST .*/dispatches", 0, "drop"),
        ("POST .*/dispatches", 0, "lose"),
        ("GET .*/runs$", 1, "drop"),
        ("GET .*/jobs", 2, "drop"),
        ("/blob/", 0, "drop"),
        ("GET .*/runs$", 2, "drop"),
        ("POST .*/dispatches", 1, "drop"),
        ("POST .*/dispatches", 1, "lose"),
        ("GET .*/runs$", 3, "drop"),
        ("/blob/", 3, "drop"),
    ],
)
def test_killed_at_any_stage_it_resumes_with_no_run_doubled(
    user, github, request_seen, earlier, fault
):
    Matrix(github, {"a100": "passed", "b200": ["machine", "passed"]})
    github.run_details = "ignored"
    started = queue.Queue()
    github.fail(request_seen, lambda _: started.get().kill() or fault, after=earlier)
    with user.session("dispatch") as session:
        started.put(session.process)
        session.end(-signal.SIGKILL)
    outcome = user.dispatch()
    assert outcome.cells == {"a100": ["passed"], "b200": ["machine", "passed"]}
    assert [run.inputs.get("cells") for run in user.runs] == [None, '["b200"]']


@pytest.mark.parametrize("seed", range(6))
def test_with_30_percent_of_calls_failing_no_run_is_lost_or_doubled(user, github, seed):
    cells = {"a100": "passed", "b200": ["lost", "machine", "passed"], "mi300": "failed"}
    Matrix(github, cells, extra=[("docs", lambda job: "success" if job.attempt > 1 else "failure")])
    github.run_details, github.listing_lag = ("given", "ignored")[seed % 2], 2
    github.chaos = 0.3
    github.random.seed(seed)
    outcome = user.dispatch(status=1)
    assert outcome.cells["b200"] == ["machine", "machine", "passed"]
    assert (outcome.cells["a100"], outcome.cells["mi300"]) == (["passed"], ["failed"])
    assert outcome.tries["docs"] == ["machine", "passed"]
    assert [len(run.attempts) for run in user.runs] == [2, 1, 1]
    assert any(request.planted for request in github.requests)


@pytest.mark.parametrize(
    "conclusion, status", [("startup_failure", 1), ("action_required", 3), ("cancelled", 3)]
)
def test_a_run_that_ends_with_no_job_is_not_passed(user, github, conclusion, status):
    run = Run(github, user.foreign(lambda run: []))
    run.forced_conclusion = conclusion
    user.watch(run, status=status)


def test_on_a_screen_the_grid_is_redrawn_within_its_height(project, github):
    cells = {f"cell{n}": "in_progress" for n in range(30)} | {"last\x1b[2J": "failed"}
    run = Matrix(github, cells).start().finish()
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 12, 80, 0, 0))
    options = {"stdout": terminal, "env": {"TERM": "xterm", "NO_COLOR": "1"}}
    with project.start("watch", run.id, "--poll", "10ms", **options) as process:
        os.close(terminal)
        shown = ""
        while shown.count("\x1b[J") < 2:
            shown += os.read(screen, 4096).decode()
        process.kill()
    os.close(screen)
    frame = shown.split("\x1b[J")[1]
    assert frame.count("\n") == 11 and frame.endswith("\x1b[11A")
    assert re.search(r"cell +state +runner +queued +ran", frame)
    assert re.search(r"cell0 +running +runner-\d+ +\d+s +\d\w+s?", frame)
    assert re.search(r"last +failed", frame) and "1 failed, 30 running" in frame
    assert "\x1b[2J" not in shown


def test_a_run_that_ignores_its_cancellation_is_forced(user, github):
    run = Matrix(github, {"b200": "in_progress"}).start()

    def ignore(_):
        github.fail("/jobs", lambda _: setattr(github, "skew", github.skew + 400))
        return Reply(202, {})

    github.fail("/cancel", ignore)
    user.watch(run, "--cancel", status=3)
    assert len(github.seen("/force-cancel")) == 1


def test_a_closed_pipe_costs_no_report(project, github):
    run = Matrix(github, {"b200": "failed"}).start()
    reader, writer = os.pipe()
    os.close(reader)
    project.gridci("watch", run.id, "--poll", "2ms", "--out", "out", stdout=writer, status=1)
    os.close(writer)
    assert (project / "out/junit.xml").exists()
