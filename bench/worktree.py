"""gridci's own share of `dispatch --worktree`, beside a bare push and delete of the same edit.

The remote is a repository on this disk, and the server is the mock, whose jobs take no time.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import GRIDCI, ROOT, against, medians, seconds, table

sys.path.insert(0, str(ROOT / "tests"))

from fake_github.actions import Job, Run  # noqa: E402
from fake_github.matrix import Matrix, result_json  # noqa: E402
from fake_github.server import FakeGitHub  # noqa: E402

FILES = 10_000
ROUNDS = 5
BRANCH = "refs/heads/floor"
GIT = ["git", "-c", "user.name=bench", "-c", "user.email=bench@invalid"]


def make_checkout(folder: Path, remote: Path) -> None:
    for number in range(FILES):
        path = folder / f"part{number % 100}/kernel{number}.cu"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"// {number}\n" * 200)
    steps = "init -q -b main", f"remote add origin {remote}", "add .", "commit -q -m First"
    for words in [*steps, "push -q origin main"]:
        subprocess.run([*GIT, *words.split()], cwd=folder, check=True)


def end_after_first_poll(job: Job) -> str:
    """So a whole poll's wait is counted."""
    if not job.run.github.seen(f"GET .*/runs/{job.run.id}/jobs"):
        return "in_progress"
    job.run.upload("gridci-result-b200-1", {"result.json": result_json(job, "b200", "passed")})
    return "success"


def measure(github: FakeGitHub, folder: Path) -> dict[str, float]:
    def edit() -> None:
        (folder / "part0/kernel0.cu").write_text(f"// {time.time()}\n")

    def dispatch() -> float:
        edit()
        command = [GRIDCI, "dispatch", "--worktree", "--yes"]
        return seconds(command, cwd=folder, env={**os.environ, **github.variables})

    def floor() -> float:
        edit()
        git = " ".join(GIT)
        script = (
            f"git push -q origin $({git} stash create):{BRANCH} && git push -q origin :{BRANCH}"
        )
        return seconds(["sh", "-c", script], cwd=folder)

    return medians(ROUNDS, gridci=dispatch, floor=floor)


with tempfile.TemporaryDirectory() as name, FakeGitHub() as server:
    # The mock takes a poll for each step of a job, where these take none.
    Run.advance = lambda run, step=Run.advance: [step(run) for _ in range(9)]  # type: ignore
    Matrix(server, {"b200": [end_after_first_poll]})
    make_checkout(Path(name, "checkout"), server.serve_repository(Path(name)))
    times = measure(server, Path(name, "checkout"))
table(
    f"One edit in a checkout of {FILES} files; medians of {ROUNDS}",
    ["git alone", "gridci dispatch --worktree", "ratio"],
    [
        [
            f"{times['floor']:.2f} s",
            against(times["gridci"], 5, " s"),
            f"{times['gridci'] / times['floor']:.1f}x",
        ]
    ],
)
