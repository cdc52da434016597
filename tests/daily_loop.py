"""A kernel author's round trip, for any server that gridci can dispatch to."""

import shutil
import signal
import subprocess

from harness import ROOT
from planning import git

RIGHT, WRONG = "a[i] + b[i]", "a[i] - b[i]"


def write_project(project, **keys):
    for name in "src/add.cu", "tests/add_test.c":
        shutil.copy(ROOT / "examples" / name, project.write(name, ""))
    project.write(".gitignore", "*.key\n")
    suite = {"name": "kernels", "kernels": "tests/*_test.c", "defines": {"DTYPE": "gc_f32"}}
    project.configure([suite], name="b200", **keys)


def edit_kernel(project, old, new):
    text = (project / "src/add.cu").read_text()
    assert old in text
    project.write("src/add.cu", text.replace(old, new))


def state(project):
    listings = ("--no-optional-locks", "status", "-s"), ("for-each-ref",), ("stash", "list")
    local = [git(project.folder, *words) for words in (*listings, ("ls-remote", "origin"))]
    return local, (project / ".git/index").read_bytes()


def fail_then_fix(user, remote, work=lambda session: None):
    """`work` runs the jobs until the session ends, where no runner does so by itself."""
    project = user.project

    def dispatch(*arguments, status):
        before = state(project)
        with user.session("dispatch", "--worktree", "--yes", "--poll", "200ms", *arguments) as run:
            work(run)
            outcome = run.end(status)
        assert state(project) == before
        return outcome

    edit_kernel(project, RIGHT, "0")
    git(project.folder, "stash", "--quiet")
    project.write("notes.txt", "untracked text")
    project.write("deploy.key", "ignored text")
    edit_kernel(project, RIGHT, WRONG)
    red = dispatch("--guards", "on", status=1)
    assert "values of sum are wrong" in red.text
    edit_kernel(project, WRONG, f"({RIGHT})")
    green = dispatch("--failed-in", red.run, "--repeat", "3", "--keep-going", status=0)
    assert "As in that run: --guards on" in green.text and "failed 0 of 3 runs" in green.text
    script = 'echo "$1" && grep -c "(a.i. + b.i.)" src/add.cu'
    printed = dispatch("--", "sh", "-c", script, "sh", "'$(id)' ${{ 1 }}", status=0).text
    assert "| '$(id)' ${{ 1 }}\n    | 1\n" in printed

    before = state(project)
    for number, status in (signal.SIGINT, 130), (signal.SIGKILL, -9):
        with user.session("dispatch", "--worktree", "--yes", "--poll", "200ms") as session:
            session.says("Run ")
            session.process.send_signal(number)
            session.end(status)
        if number == signal.SIGKILL:
            user.watch(green.run)
        assert state(project) == before

    every = subprocess.check_output(
        ["git", "--git-dir", remote, "cat-file", "--batch-all-objects", "--batch"]
    )
    assert (
        WRONG.encode() in every and b"untracked text" not in every and b"ignored text" not in every
    )
