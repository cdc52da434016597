"""gridci bisect against the mock of GitHub, whose three runners really test the commits."""

import json
import shutil
import signal
import subprocess

import pytest
from fake_github.matrix import Matrix
from fake_github.user import QUICKLY
from harness import eventually
from planning import git

CELLS = {"matrix": {"gpu": ["a100", "b200"]}, "name": "${{ matrix.gpu }}"}


class Fleet(Matrix):
    """`mishap(job)` may give a job another ending, as a conclusion or "in_progress"."""

    def __init__(self, github, commits, folder):
        super().__init__(github, {"a100": [self.work], "b200": [self.work]})
        self.commits, self.folder, self.busy, self.most_busy = commits, folder, [], 0
        self.mishap, self.checks_out = lambda job: None, lambda job: job.run.inputs["commit"]

    def work(self, job):
        if not any(job is other for other in self.busy):
            if len(self.busy) == 3:
                return "queued"
            self.busy.append(job)
            self.most_busy = max(self.most_busy, len(self.busy))
            return "in_progress"
        ending = self.mishap(job) or self.run_cell(job)
        self.busy = [other for other in self.busy if other is not job or ending == "in_progress"]
        return ending

    def run_cell(self, job):
        project, inputs, work = self.commits.project, job.run.inputs, self.folder / "work"
        shutil.rmtree(work, ignore_errors=True)
        git(self.folder, "clone", "--quiet", "--no-checkout", project.folder, work)
        git(work, "checkout", "--quiet", self.checks_out(job))
        words = [f"--tests={pattern}" for pattern in inputs.get("tests", "").splitlines()]
        words += ["--options", inputs["options"]] if inputs.get("options") else []
        status = project.gridci(
            "test", "--cell", job.name, "--out", "out", *words, cwd=work, status=None
        ).returncode
        job.steps = {"Test": "failure" if status else "success"}
        files = {"result.json": (work / "out/result.json").read_text()}
        job.run.upload(f"gridci-result-{job.name}-{job.attempt}", files)
        return job.steps["Test"]

    def push(self):
        self.commits.git("remote", "add", "origin", "https://github.invalid/acme/kernels.git")
        self.commits.git("update-ref", "refs/remotes/origin/main", "HEAD")
        self.github.branches["main"] = self.commits[-1]

    def words(self, *more):
        return "bisect", "--json", *QUICKLY, "--good", self.commits[0], "--cell", "b200", *more

    def bisect(self, *more, status=0):
        process = self.commits.project.gridci(*self.words(*more), status=status)
        return {**json.loads(process.stdout), "text": process.stderr}

    @property
    def tested(self):
        return [self.commits.ids.index(run.inputs["commit"]) for run in self.github.runs.values()]


@pytest.fixture
def fleet(github, commits, outside):
    return Fleet(github, commits, outside)


def lose_runner(job):
    job.steps = {"Test": None}
    return "failure"


def test_a_commit_among_64_takes_four_rounds_past_a_broken_stretch(fleet, commits, project):
    commits.plant(64, culprit=39, broken=range(28, 38), **CELLS)
    fleet.push()
    answer = fleet.bisect("--tests", "sum")
    assert answer["first-bad"] == commits[39] and "skipped" in commits.results(answer).values()
    assert answer["rounds"] <= 4 and fleet.most_busy == 3
    assert fleet.tested[:2] == [0, 64] and len(fleet.tested) <= 2 + 4 * 3
    assert {run.inputs["cells"] for run in fleet.github.runs.values()} == {'["b200"]'}
    assert "/actions/runs/" in answer["text"].splitlines()[-1]
    assert not (project / ".gridci/history.db").exists()


def test_a_lost_runner_is_retried_at_the_same_commit(fleet, commits):
    commits.plant(8, culprit=5, **CELLS)
    fleet.push()
    fleet.mishap = lambda job: (
        job.run.inputs["commit"] == commits[4] and fleet.tested.count(4) == 1 and lose_runner(job)
    )
    answer = fleet.bisect()
    assert answer["first-bad"] == commits[5] and commits.results(answer)[4] == "good"
    assert fleet.tested.count(4) == 2


def test_a_commit_that_breaks_every_machine_is_tried_again_by_the_next_call(fleet, commits):
    commits.plant(8, culprit=5, **CELLS)
    fleet.push()
    fleet.mishap = lambda job: job.run.inputs["commit"] == commits[4] and lose_runner(job)
    answer = fleet.bisect(status=3)
    assert commits.range(answer) == [4, 5] and commits.results(answer)[4] == "machine"
    fleet.mishap, before = lambda job: None, len(fleet.tested)
    assert fleet.bisect()["first-bad"] == commits[5]
    assert fleet.tested[before:] == [4]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_after_a_kill_it_picks_up_its_runs_though_the_branch_has_moved(
    fleet, commits, project, stop
):
    commits.plant(16, culprit=7, **CELLS)
    fleet.push()
    held = commits[8], commits[12]
    fleet.mishap = lambda job: job.run.inputs["commit"] in held and "in_progress"
    with project.start(*fleet.words(), stderr=subprocess.DEVNULL) as process:
        assert eventually(lambda: len(fleet.tested) == 5 and len(fleet.busy) == 2)
        process.send_signal(stop)
    fleet.mishap = lambda job: None
    fleet.github.branches["main"] = "f" * 40
    answer = fleet.bisect()
    assert answer["first-bad"] == commits[7] and "Resuming" in answer["text"]
    assert fleet.tested == [0, 16, 4, 8, 12, 5, 6, 7]


def test_a_cancelled_run_stops_it(fleet, commits):
    commits.plant(16, culprit=7, **CELLS)
    fleet.push()

    def cancel(job):
        if job.run.inputs["commit"] == commits[8]:
            job.run.cancel()
            return "cancelled"

    fleet.mishap = cancel
    assert "was cancelled" in fleet.bisect("--jobs", 1, status=3)["text"]
    assert fleet.tested == [0, 16, 8]


def test_a_workflow_that_ignores_the_commit_is_refused(fleet, commits, project):
    commits.plant(4, culprit=2, **CELLS)
    fleet.push()
    fleet.checks_out = lambda job: "main"
    assert "must check out the input 'commit'" in project.refuses(*fleet.words())


def test_a_workflow_without_options_serves_with_one_attempt(fleet, commits, project):
    commits.plant(4, culprit=2, **CELLS)
    fleet.push()
    fleet.workflow.text = fleet.workflow.text.replace("options: {}, ", "")
    assert "--repeat 1" in project.refuses(*fleet.words())
    assert fleet.bisect("--repeat", 1)["first-bad"] == commits[2]


def test_options_of_test_reach_the_cells_and_a_local_branch_is_no_obstacle(fleet, commits, project):
    project.configure({"skip": "test ! -e bug || exit 77", "pass": "true"}, health=False, **CELLS)
    commits.plant(2, culprit=1)
    fleet.push()
    commits.git("checkout", "--quiet", "-b", "unpushed")
    answer = fleet.bisect("--skips", "fail", "--repeat", 1)
    assert answer["first-bad"] == commits[1] and "skips is 'fail'" in answer["text"]
