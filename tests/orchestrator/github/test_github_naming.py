"""The ways to name a run, what dispatch sends to the cells, and --failed-in."""

import json

import pytest
from fake_github.actions import Run
from fake_github.matrix import Matrix, result_json


@pytest.fixture
def matrix(github):
    return Matrix(github, {"a100": "passed", "b200": "passed"})


def watch(user, *arguments, status=0):
    with user.session("watch", *arguments) as session:
        return session.end(status)


def test_watch_takes_the_run_of_this_commit_and_not_a_dispatch_of_it(user, github, matrix):
    older = matrix.start("push")
    user.clone("main")
    github.listing_lag = 4
    wanted = matrix.start("push")
    github.listing_lag = 0
    Run(github, user.foreign(), event="push")
    assert watch(user).run == wanted.id != older.id
    matrix.start("workflow_dispatch")
    assert watch(user).run == wanted.id


def test_watch_says_when_this_commit_is_not_pushed(user, matrix):
    user.clone("main")
    matrix.start("push")
    user.git("commit", "-q", "--allow-empty", "-m", "Second")
    assert "is not pushed; 'gridci dispatch --worktree'" in user.fails("watch")


@pytest.mark.parametrize(
    "name", ["fix/nan", "812", "#812", "{url}/acme/kernels/pull/812/checks?x=1"]
)
def test_watch_takes_a_branch_or_a_pull_request(user, github, matrix, name):
    github.branches["fix/nan"], github.pulls[812] = "1" * 40, "fix/nan"
    stale = matrix.start(branch="fix/nan")
    github.branches["fix/nan"] = "2" * 40
    assert "2222222 has no run" in user.fails("watch", "fix/nan")
    wanted = matrix.start(branch="fix/nan")
    matrix.start("push")
    assert watch(user, name.format(url=github.url)).run == wanted.id != stale.id


def test_watch_takes_another_workflow_if_it_is_the_only_one_or_is_named(user, github, matrix):
    other = Run(github, user.foreign(), event="push")
    assert watch(user, "main").run == other.id
    Matrix(github, {"a100": "passed"}, file="third.yml").start("push")
    assert "--workflow chooses one of: third.yml, other.yml" in user.fails("watch", "main")
    assert watch(user, "main", "--workflow", "other.yml").run == other.id


def test_dispatch_sends_the_options_of_test_as_data(user, matrix, project):
    project.configure({"sum": "true"})
    (project / "sub").mkdir()
    options = "--repeat", "5", "--keep-going", "--guards", "on", "--timeout", "2s"
    command = "--", "echo", "$(id)", "a b"
    user.dispatch(*options, "--machine-retries", "1", *command, cwd=project / "sub")
    sent = json.loads(user.runs[0].inputs["options"])
    assert sent == {"folder": "sub", "arguments": [*options, *command]}


@pytest.mark.parametrize(
    "arguments, words",
    [
        (("--repeat", "many"), "--repeat"),
        (("--keep-going",), "goes with --repeat"),
        (("--sanitize", "all"), "memcheck"),
        (("--", "x" * 70000), "cannot be sent"),
        (("--workflow", "other.yml", "--repeat", "2"), "needs a workflow with the input 'options'"),
    ],
)
def test_a_wrong_option_costs_no_run(user, matrix, arguments, words):
    user.foreign()
    assert words in user.fails("dispatch", *arguments)
    assert not user.runs


def test_another_commit_is_announced_and_is_not_the_branchs(user, matrix):
    outcome = user.dispatch("--ref", "main", "-f", "commit=" + "ab" * 20)
    assert "to test abab" in outcome.text and "c0ffee0" not in outcome.text
    assert outcome.document["run"]["commit"] == "ab" * 20
    assert outcome.document["run"]["branch"] == f"one-off {outcome.run}"


def leaves(verdict, files=None, **keys):
    def work(job):
        result = json.loads(result_json(job, job.name, verdict)) | keys
        content = {"result.json": json.dumps(result), **(files or {})}
        job.run.upload(f"gridci-result-{job.name}-1", content)
        job.steps = {"Test": "success" if verdict == "passed" else "failure"}
        return job.steps["Test"]

    return [work]


def test_measured_values_and_a_commands_output_come_back(user, matrix):
    metric = {"name": "time", "value": 41.5, "unit": "us", "better": "lower"}
    attempt = {"outcome": "passed", "seconds": 1, "log": "logs/1.log"}
    test = {"id": "gemm", "status": "passed", "attempts": [attempt], "metrics": [metric]}
    matrix.cells["b200"] = leaves("passed", {"logs/1.log": "::error::812 TFLOP/s\n"}, tests=[test])
    plain = user.dispatch("--tests", "*gemm*").text
    assert "measured gemm: time 41.5 us" in plain and "TFLOP" not in plain
    assert "| ::error::812 TFLOP/s" in user.dispatch("--", "./gemm").text


@pytest.fixture
def red_run(matrix, project):
    project.configure(
        [{"name": "sum", "run": "false"}, {"name": "unit", "programs": "add"}],
        matrix={"gpu": ["a100", "b200"]},
        name="${{ matrix.gpu }}",
        env={"GPU": "${{ matrix.gpu }}"},
        enabled=False,
    )
    project.script("add", 'echo "$GPU" >>ran')
    options = ["--repeat", "2"]
    matrix.cells["b200"] = leaves("failed", seed=77, options=options)
    return matrix.start().finish()


def test_failed_in_repeats_a_runs_failures_here(user, red_run, project):
    run = project.test("--failed-in", red_run.id)
    assert run.statuses == {"unit::add": "passed"} and run.result["seed"] == 77
    project.gridci("run", "--failed-in", red_run.to_json()["html_url"], "--repeat", "1")
    assert (project / "ran").read_text().split() == ["b200"] * 3
    message = project.refuses("test", "--cell", "a100", "--failed-in", red_run.id)
    assert "these did:\n  b200" in message


def test_failed_in_repeats_them_on_the_runners(user, red_run, matrix):
    matrix.cells["b200"] = ["passed"]
    assert user.dispatch("--failed-in", red_run.id).cells == {"b200": ["passed"]}
    sent = json.loads(user.runs[-1].inputs["options"])
    assert sent["arguments"] == ["--repeat", "2"]
    assert [(cell["tests"], cell["seed"]) for cell in sent["failures"]] == [(["unit::add"], 77)]
    assert "the code failed no cell" in user.fails("dispatch", "--failed-in", user.runs[-1].id)


def test_a_command_in_a_runs_results_is_shown_and_never_run(user, red_run, matrix, project):
    matrix.cells["b200"] = leaves("failed", options=["--", "touch", "planted"])
    run = matrix.start().finish()
    assert "If you trust it, add: -- touch planted" in project.refuses(
        "test", "--failed-in", run.id
    )
    assert not (project / "planted").exists()
    (failure,) = user.watch(run, status=1).document["new-failures"]
    assert failure["repeat"].endswith(" -- touch planted")


def test_too_many_failures_to_send_become_their_files(user, red_run, matrix):
    ids = [f"unit::test_{n % 2}.py::test_case[a::{n:0100}]" for n in range(2000)]
    tests = [{"id": id, "status": "failed", "attempts": [{"outcome": "failed"}]} for id in ids]
    matrix.cells["b200"] = leaves("failed", tests=tests)
    user.dispatch("--failed-in", matrix.start().finish().id, status=1)
    (cell,) = json.loads(user.runs[-1].inputs["options"])["failures"]
    assert cell["tests"] == ["unit::test_0.py", "unit::test_1.py"]


def test_the_reports_command_repeats_a_failure(user, red_run, project):
    (failure,) = user.watch(red_run, status=1).document["new-failures"]
    assert (
        failure["repeat"] == f"gridci test --cell b200 --failed-in {red_run.id} --tests unit::add"
    )
    project.gridci(*failure["repeat"].split()[1:])
    assert (project / "ran").read_text().split() == ["b200"] * 2
