"""What is checked before a dispatch, and how its run is found."""

import json
import signal
from contextlib import ExitStack

import pytest
from fake_github.actions import Job, Run
from fake_github.matrix import Matrix
from fake_github.server import Reply, refusal
from fake_github.user import FOREIGN

OTHER = "--workflow", "other.yml"
POST = "POST .*/dispatches"


@pytest.fixture
def matrix(github):
    return Matrix(github, {"a100": "passed", "b200": "passed"})


@pytest.mark.parametrize("details", ["given", "ignored", "refused"])
def test_finds_its_run_whether_or_not_the_server_names_it(user, github, matrix, details):
    github.run_details, github.listing_lag, github.skew = details, 3, -7200
    matrix.start("workflow_dispatch")
    github.fail("GET .*/runs$", lambda _: matrix.start("workflow_dispatch") and None, after=1)
    outcome = user.dispatch()
    assert [run.id for run in user.runs if run.inputs] == [outcome.run]
    assert outcome.cells == {"a100": ["passed"], "b200": ["passed"]}
    assert not list((user.project / ".gridci/dispatches").iterdir())


def test_twenty_at_once_each_find_their_own(user, github, matrix):
    github.run_details, github.listing_lag = "ignored", 5
    with ExitStack() as stack:
        sessions = [
            stack.enter_context(user.session("dispatch", "--tests", f"*{n % 10}", "--poll", "50ms"))
            for n in range(20)
        ]
        found = [session.end().run for session in sessions]
    assert sorted(found) == sorted(github.runs)
    assert [github.runs[run].inputs["tests"] for run in found] == [f"*{n % 10}" for n in range(20)]


@pytest.mark.parametrize("fault", ["lose", "lose-500"])
def test_a_lost_answer_is_looked_for_and_not_sent_again(user, github, matrix, fault):
    github.listing_lag = 8
    github.fail(POST, fault)
    outcome = user.dispatch()
    assert list(github.runs) == [outcome.run]
    assert len(github.seen(POST)) == 1


@pytest.mark.parametrize("lag", [0, 30])
def test_with_no_answer_and_no_nonce_a_run_is_named_but_not_taken(user, github, lag):
    """It may as well be that of another dispatch, with other inputs."""
    user.foreign()
    github.listing_lag = lag
    github.fail(POST, "lose")
    message = user.fails("dispatch", *OTHER, status=3)
    (run,) = user.runs
    assert f"which got no answer, made this run: {run.id}" in message
    assert user.dispatch(*OTHER).run != run.id


def slow(looks):
    states = iter(["in_progress"] * looks + ["success"])
    return [Job("build", lambda job: next(states))]


def test_a_duplicate_with_no_nonce_is_named_and_left_alone(user, github):
    user.foreign(lambda run: slow(30))
    github.fail(POST, "lose")
    github.fail("GET .*/runs$", lambda _: setattr(github, "skew", github.skew + 5), times=60)
    github.listing_lag = 70
    outcome = user.dispatch(*OTHER)
    duplicate, own = user.runs
    assert own.id == outcome.run and outcome.text.count(f"Run {duplicate.id} may be from") == 1
    assert not github.seen("cancel")


def test_a_guess_is_given_up_when_a_stranger_shows_late(user, github):
    workflow = user.foreign(lambda run: slow(60))
    github.run_details = "ignored"

    def stranger(_):
        Run(github, workflow, {"size": "large"})
        github.listing_lag = 20

    github.fail(POST, stranger)
    message = user.fails("dispatch", *OTHER, status=3)
    assert f"cannot tell which run is this dispatch's: {user.runs[1].id}, " in message


def test_a_deleted_run_does_not_hold_up_the_same_dispatch(user, github):
    matrix = Matrix(github, {"b200": "in_progress"})
    with user.session("dispatch") as session:
        session.says("Run 2")
        session.process.send_signal(signal.SIGINT)
        gone = session.end(130).run
    github.runs.clear()
    matrix.cells["b200"] = ["passed"]
    github.fail(f"runs/{gone}$", lambda _: setattr(github, "skew", github.skew + 5), times=9)
    assert f"run {gone} is gone" in user.dispatch().text


def test_a_run_that_twice_failed_to_appear_does_not_hold_up_the_same_dispatch(user, github, matrix):
    github.fail(POST, Reply(204))
    github.fail("GET .*/runs$", lambda _: setattr(github, "skew", github.skew + 5), times=200)
    user.fails("dispatch", status=3)
    assert [user.dispatch().run] == list(github.runs)


@pytest.mark.parametrize("fault", [500, "drop"])
def test_a_dispatch_that_made_no_run_is_sent_again(user, github, matrix, fault):
    github.fail(POST, fault, times=2)
    assert [user.dispatch().run] == list(github.runs)


def test_a_duplicate_that_shows_too_late_is_cancelled(user, github):
    matrix = Matrix(github, {"b200": "in_progress"})
    github.fail(POST, "lose")
    github.listing_lag = 20
    with user.session("dispatch") as session:
        session.says("a duplicate")
        matrix.cells["b200"] = ["passed"]
        outcome = session.end()
    duplicate, own = user.runs
    assert (duplicate.conclusion, own.id) == ("cancelled", outcome.run)


def test_a_short_poll_does_not_shorten_the_search(user, github, matrix):
    """For 30 looks, the server's clock all but stands still."""
    start = github.now()

    def hold_the_clock(_):
        github.skew -= github.now() - start

    github.fail(POST, "lose")
    github.fail("GET .*/runs$", hold_the_clock, times=30)
    github.listing_lag = 25
    assert [user.dispatch().run] == list(github.runs)


def test_a_run_that_never_appears_is_not_sent_twice(user, github, matrix):
    github.run_details, github.listing_lag = "ignored", 70
    assert "its run has not appeared" in user.fails("dispatch", status=3)
    assert [user.dispatch().run] == list(github.runs)


def test_a_new_run_may_be_unknown_for_a_moment(user, github, matrix):
    github.fail(r"GET .*/runs/\d+", refusal(404, "Not Found"), times=3)
    assert user.dispatch().cells == {"a100": ["passed"], "b200": ["passed"]}
    assert sum(request.planted for request in github.requests) == 3


def test_says_so_when_two_runs_could_be_its_own(user, github):
    workflow = user.foreign()
    github.run_details = "ignored"
    github.fail("GET .*/runs$", lambda _: Run(github, workflow) and None, after=2)
    message = user.fails("dispatch", *OTHER, status=3)
    assert "cannot tell which run" in message
    assert len(user.runs) == 2 and all(str(run.id) in message for run in user.runs)


def test_runs_of_other_users_branches_and_workflows_are_no_strangers(user, github, matrix):
    workflow = user.foreign()
    github.run_details, github.branches["next"] = "ignored", "1" * 40

    def others(_):
        Run(github, workflow, actor="colleague")
        Run(github, workflow, branch="next")
        Run(github, workflow, event="push")
        matrix.start("workflow_dispatch")

    github.fail(POST, others)
    outcome = user.dispatch(*OTHER, "-f", "size=large")
    assert github.runs[outcome.run].inputs == {"size": "large"}


def test_uses_anothers_input_that_names_the_run(user, github):
    text = "run-name: Build ${{ inputs.distinct_id }}" + FOREIGN.replace(
        "inputs:", "inputs:\n      distinct_id: {required: true}"
    )
    workflow = user.foreign(text=text, title=lambda inputs: f"Build {inputs.get('distinct_id')}")
    github.run_details = "ignored"
    github.fail(POST, lambda _: Run(github, workflow) and None)
    assert user.dispatch(*OTHER).run == user.runs[1].id


@pytest.mark.parametrize(
    "arguments, words",
    [
        ((*OTHER, "-f", "sise=large"), "did you mean 'size'"),
        ((*OTHER, "-f", "size=huge"), "choices: small, large"),
        ((*OTHER, "-f", "size"), "NAME=VALUE"),
        ((*OTHER, "--tests", "x"), "--tests needs a workflow with the input 'tests'"),
        (("--tests", "x", "-f", "tests=y"), "set the same input"),
        (("-f", "tests=" + "x" * 70000), "GitHub's limit is 65535"),
        (("--workflow", "othre.yml"), "did you mean 'other.yml'"),
        (("--ref", "no such&branch"), "'no such&branch' has not been pushed"),
        (("--repo", "acme/secret"), "cannot see the repository"),
        (("--repo", "acme/.."), "is not OWNER/NAME"),
        (("--poll", "often"), "--poll"),
        (("--cancel", "--no-wait"), "cannot go with"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_sent(user, github, matrix, arguments, words):
    user.foreign()
    assert words in user.fails("dispatch", *arguments)
    assert not github.seen("POST")


def test_a_workflow_that_cannot_be_dispatched_is_refused(user, github):
    workflow = user.foreign(text="on: push\n" + FOREIGN[FOREIGN.index("jobs") :])
    assert ".github/workflows/other.yml:1:1: this workflow cannot" in user.fails("dispatch", *OTHER)
    workflow.text, workflow.state = FOREIGN, "disabled_manually"
    assert "on a disabled workflow" in user.fails("dispatch", *OTHER)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_workflow_saved_on_windows_is_read(user, encoding):
    user.foreign(text=FOREIGN.replace("\n", "\r\n")).encoding = encoding
    assert "choices: small, large)" in user.fails("dispatch", *OTHER, "-f", "size=huge")


def test_with_a_token_that_sees_no_files_inputs_are_checked_against_the_checkout(user, github):
    user.foreign()
    github.fail("/commits|/contents", refusal(403, "Resource not accessible"), times=99)
    assert "probably lacks contents: read" in user.fails("dispatch", *OTHER)
    user.project.write(".github/workflows/other.yml", FOREIGN)
    user.clone("main")
    assert "choices: small, large" in user.fails("dispatch", *OTHER, "-f", "size=huge")
    user.git("commit", "-q", "--allow-empty", "-m", "Second")
    text = user.dispatch(*OTHER).text
    assert "checked against your copy" in text and "is not pushed" in text


def test_a_branch_that_was_never_pushed_is_refused(user, github):
    user.project.write(".github/workflows/other.yml", user.foreign().text)
    user.clone("main")
    user.git("checkout", "-q", "-b", "topic")
    assert "'topic' has not been pushed" in user.fails("dispatch", *OTHER)
    assert not github.seen("POST")


def test_a_token_that_expires_during_the_search_does_not_double_the_run(user, github, matrix):
    github.fail(POST, "lose")
    github.fail("GET .*/runs$", refusal(401, "Bad credentials"), after=1)
    user.fails("dispatch")
    assert [user.dispatch().run] == list(github.runs)


def test_sends_only_the_chosen_cells_and_tests(user, github, matrix):
    cells = {"matrix": {"gpu": ["a100", "b200"]}, "name": "${{ matrix.gpu }}"}
    user.project.configure({"smoke": "true"}, **cells)
    outcome = user.dispatch("--only", "matrix.gpu == 'b200'", "--tests", "a*", "--tests", "b[1]")
    (run,) = user.runs
    assert (json.loads(run.inputs["cells"]), run.inputs["tests"]) == (["b200"], "a*\nb[1]")
    assert outcome.cells == {"b200": ["passed"]}
    assert "matches none of the 2 cells" in user.fails("dispatch", "--only", "false")


def test_takes_the_repository_and_branch_from_git_and_tells_what_the_run_lacks(user, matrix):
    user.clone("topic/faster")
    pushed = user.git("rev-parse", "HEAD")
    del user.project.variables["GH_REPO"]
    text = user.dispatch().text
    assert (user.runs[0].branch, user.runs[0].commit) == ("topic/faster", pushed)
    assert "not pushed" not in text and "will not see" not in text

    user.git("commit", "-q", "--allow-empty", "-m", "Second")
    user.project.write("kernel.cu", "new")
    text = user.dispatch().text
    assert f"is not pushed: the run tests {pushed[:7]}" in text
    assert "changes that the run will not see" in text

    user.git("checkout", "-q", "--detach")
    assert "with --ref" in user.fails("dispatch")


def test_a_checkout_of_another_repository_is_ignored(user, matrix):
    user.clone("topic", remote="git@github.invalid:someone/else.git")
    user.dispatch()
    assert user.runs[0].branch == "main"


def test_follows_anyones_workflow_by_its_jobs(user):
    failing = Job("test", lambda job: job.steps.update(Check="failure") or "failure")
    user.foreign(lambda run: [Job("plan"), failing, Job("test"), Job("deploy", needs=("plan",))])
    outcome = user.dispatch(*OTHER, status=1)
    assert [job["state"] for job in outcome.jobs] == ["passed", "failed", "passed", "passed"]
    assert "the step 'Check' failed" in outcome.text


def test_no_wait_leaves_the_run_and_the_same_command_starts_another(user, matrix):
    first = user.dispatch("--no-wait")
    assert first.document["format"] == 1 and not first.document["github"]["ended"]
    assert f"watch {first.run}" in first.text
    assert user.dispatch("--no-wait").run != first.run
