"""dispatch --worktree, with a real git remote."""

import os
import pty
import signal
import subprocess

import pytest
from fake_github.matrix import Matrix
from fake_github.server import refusal


class Checkout:
    def __init__(self, user, github, folder):
        self.user, self.github, self.project = user, github, user.project
        self.remote = github.serve_repository(folder)
        self.seen = []
        self.matrix = Matrix(github, {"b200": [self.look]})
        github.private = True
        self.project.write("kernel.cu", "first")
        self.project.write("old.cu", "old")
        self.project.write(".gitignore", "*.key\n")
        user.git("init", "-q", "-b", "main")
        user.git("remote", "add", "origin", self.remote)
        self.commit()
        user.git("push", "-q", "-u", "origin", "main")

    def commit(self):
        self.user.git("add", "--all")
        self.user.git("commit", "-q", "-m", "A change")

    def look(self, job):
        names = self.there("ls-tree", "-r", "--name-only", job.run.commit).splitlines()
        self.seen.append({name: self.there("show", f"{job.run.commit}:{name}") for name in names})
        self.matrix.cells["b200"], look = ["passed"], self.matrix.cells["b200"]
        conclusion = self.matrix.test(job)
        self.matrix.cells["b200"] = look
        return conclusion

    def there(self, *words):
        return self.user.git("-C", self.remote, *words)

    def remote_has(self, text):
        every = ["git", "-C", self.remote, "cat-file", "--batch-all-objects", "--batch"]
        return text.encode() in subprocess.check_output(every)

    def state(self):
        git = self.user.git
        local = git("--no-optional-locks", "status", "--porcelain"), git("for-each-ref")
        index = (self.project / ".git/index").read_bytes()
        return *local, index, git("stash", "list"), self.github.read_branches()


@pytest.fixture
def checkout(user, github, tmp_path_factory):
    return Checkout(user, github, tmp_path_factory.mktemp("remote"))


def test_it_tests_the_tracked_files_as_they_are_and_leaves_all_as_it_was(checkout, user, project):
    project.write("kernel.cu", "stashed")
    user.git("stash", "-q")
    project.write("staged.cu", "staged")
    user.git("add", "staged.cu")
    project.write("staged.cu", "edited since")
    project.write("kernel.cu", "fixed")
    (project / "old.cu").unlink()
    project.write("notes/draft.txt", "untracked text")
    project.write("deploy.key", "ignored text")
    before = checkout.state()
    outcome = user.dispatch("--worktree")
    assert checkout.seen == [
        {".gitignore": "*.key", "kernel.cu": "fixed", "staged.cu": "edited since"}
    ]
    assert checkout.state() == before
    assert checkout.remote_has("fixed")
    assert not any(map(checkout.remote_has, ["untracked text", "ignored text", "stashed"]))
    for line in "M kernel.cu", "D old.cu", "A staged.cu", "notes/":
        assert f"    {line}\n" in outcome.text
    assert "deploy.key" not in outcome.text
    assert "[skip ci]" in checkout.there("log", "-1", "--format=%B", user.runs[0].commit)
    assert not list((project / ".gridci/branches").iterdir())


def test_a_file_that_only_an_unpushed_commit_had_is_not_sent(checkout, user, project):
    project.write("password.txt", "committed by mistake")
    checkout.commit()
    user.git("rm", "-q", "--cached", "password.txt")
    user.git("commit", "-q", "-m", "Take it out")
    user.git("tag", "-a", "-m", "A tag", "v1", "HEAD~2")
    user.git("config", "push.followTags", "true")
    user.dispatch("--worktree")
    assert not checkout.remote_has("committed by mistake")
    assert checkout.there("tag") == ""


def test_a_commit_that_only_seems_to_be_pushed_is_not_sent(checkout, user, project):
    project.write("password.txt", "committed by mistake")
    checkout.commit()
    (project / "password.txt").unlink()
    checkout.commit()
    user.git("update-ref", "refs/remotes/origin/gone", "HEAD")
    assert "Sending these files:" in user.dispatch("--worktree").text
    assert not checkout.remote_has("committed by mistake") and "kernel.cu" in checkout.seen[0]


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_overlooks_is_named_and_sent_only_with_add(checkout, user, project, flag):
    user.git("update-index", flag, "kernel.cu")
    project.write("kernel.cu", "private")
    assert "sends the latter:\n    kernel.cu\n" in user.dispatch("--worktree").text
    assert not checkout.remote_has("private")
    assert "overlook" not in user.dispatch("--worktree", "--add", "kernel.cu").text
    assert checkout.seen[1]["kernel.cu"] == "private"


def test_an_ignored_file_is_not_sent_though_it_is_tracked(checkout, user, project):
    project.write("sample.key", "published")
    user.git("add", "--force", "sample.key")
    checkout.commit()
    user.git("push", "-q")
    for name in "sample.key", "new.key":
        project.write(name, "ignored text")
    user.git("add", "--force", "new.key")
    assert "ignored files:\n    new.key\n    sample.key\n" in user.dispatch("--worktree").text
    assert not checkout.remote_has("ignored text") and checkout.seen[0]["sample.key"] == "published"


def test_add_takes_paths_from_the_current_folder_and_never_an_ignored_file(checkout, user, project):
    project.write("new/a *.cu", "named")
    project.write("new/a b.cu", "not named")
    project.write("more/c.cu", "in the folder")
    project.write("more/d.key", "ignored text")
    user.dispatch("--worktree", "--add", "a *.cu", "--add", "../more", cwd=project / "new")
    assert set(checkout.seen[0]) == {".gitignore", "kernel.cu", "old.cu", "new/a *.cu", "more/c.cu"}
    assert "is never sent" in user.fails("dispatch", "--worktree", "--add", "more/d.key")
    assert "no file or folder 'gone'" in user.fails("dispatch", "--worktree", "--add", "gone")
    assert not checkout.remote_has("ignored text") and len(user.runs) == 1


def test_an_edit_within_the_second_of_the_last_commit_is_seen(checkout, user, project):
    user.git("config", "core.trustctime", "false")
    moment = (project / "kernel.cu").stat().st_mtime_ns - 10**11
    os.utime(project / "kernel.cu", ns=(moment, moment))
    user.git("add", "kernel.cu")
    project.write("kernel.cu", "FIRST")
    for name in "kernel.cu", ".git/index":
        os.utime(project / name, ns=(moment, moment))
    user.dispatch("--worktree")
    assert checkout.seen[0]["kernel.cu"] == "FIRST"


def test_a_workflow_that_a_new_branch_would_start_is_left_out(checkout, user, project):
    for event in "create", "delete", "push":
        jobs = "{a: {runs-on: linux, steps: [{run: make}]}}"
        project.write(f".github/workflows/{event}.yml", f"on: [{event}]\njobs: {jobs}")
    checkout.commit()
    assert "is deleted:\n    .github/workflows/delete.yml" in user.dispatch("--worktree").text
    assert [name[18:] for name in checkout.seen[0] if "workflows" in name] == [
        "delete.yml",
        "push.yml",
    ]


def test_a_public_repository_needs_a_yes(checkout, user, github, project):
    github.private = False
    project.write("kernel.cu", "unpublished")
    assert "--yes agrees" in user.fails("dispatch", "--worktree")
    for answer, status in (b"\n", 2), (b"no\n", 2), (b"y\n", 0):
        assert not checkout.remote_has("unpublished")
        keyboard, terminal = pty.openpty()
        os.write(keyboard, answer)
        message = user.fails("dispatch", "--worktree", "--json", stdin=terminal, status=status)
        assert "is public. This code will be too" in message
        os.close(keyboard), os.close(terminal)
    user.dispatch("--worktree", "--yes")
    assert len(user.runs) == 2


def stop_a_dispatch(checkout, user, number):
    checkout.matrix.cells["b200"] = ["in_progress"]
    with user.session("dispatch", "--worktree") as session:
        session.says("Run ")
        session.process.send_signal(number)
        session.end(-number if number == signal.SIGKILL else 128 + number)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_stop_cancels_the_run_and_deletes_the_branch(checkout, user, number):
    before = checkout.state()
    stop_a_dispatch(checkout, user, number)
    assert checkout.state() == before
    assert user.runs[0].conclusion == "cancelled"


@pytest.mark.parametrize("next_call", ["dispatch", "watch"])
def test_after_a_sigkill_the_next_call_cleans_up(checkout, user, next_call):
    before = checkout.state()
    stop_a_dispatch(checkout, user, signal.SIGKILL)
    assert checkout.state() != before
    checkout.matrix.cells["b200"] = ["passed"]
    other = checkout.matrix.start("push")
    user.dispatch() if next_call == "dispatch" else user.watch(other)
    assert checkout.state() == before
    assert user.runs[0].conclusion == "cancelled"


def test_another_call_leaves_a_living_ones_branch_alone(checkout, user, github):
    checkout.matrix.cells["b200"] = ["in_progress"]
    with user.session("dispatch", "--worktree") as session:
        session.says("Run ")
        user.dispatch("--no-wait")
        assert len(github.read_branches()) == 2
        checkout.matrix.cells["b200"] = ["passed"]
        session.end()


def test_with_no_wait_the_branch_lasts_as_long_as_its_run(checkout, user, github):
    checkout.matrix.cells["b200"] = ["in_progress"]
    run = user.dispatch("--worktree", "--no-wait").run
    user.dispatch("--no-wait")
    assert len(github.read_branches()) == 2 and not github.runs[run].completed
    checkout.matrix.cells["b200"] = ["passed"]
    user.watch(run)
    assert list(github.read_branches()) == ["main"]


def test_a_refused_dispatch_or_push_leaves_no_branch(checkout, user, github, project):
    before = checkout.state()
    github.fail("POST .*/dispatches", refusal(422, "No"))
    assert "422" in user.fails("dispatch", "--worktree")
    project.script(".git/hooks/pre-push", "echo found a secret >&2; exit 1")
    assert "found a secret" in user.fails("dispatch", "--worktree", status=3)
    assert checkout.state() == before and not list((project / ".gridci/branches").iterdir())


def test_a_branch_that_cannot_be_deleted_is_named_and_tried_again(checkout, user, github):
    checkout.there("config", "receive.denyDeletes", "true")
    assert "is still on origin" in user.dispatch("--worktree").text
    checkout.there("config", "receive.denyDeletes", "false")
    user.dispatch()
    assert list(github.read_branches()) == ["main"]


def test_it_pushes_to_the_repository_that_it_has_asked_about_and_no_other(checkout, user, project):
    user.git("remote", "set-url", "--add", "--push", "origin", checkout.remote)
    user.git("remote", "set-url", "--add", "--push", "origin", project / "mirror/kernels.git")
    assert "and nowhere else" in user.fails("dispatch", "--worktree")
    user.git("remote", "add", "upstream", checkout.remote)
    user.dispatch("--worktree")


@pytest.mark.parametrize(
    "arguments",
    [("--add", "x"), ("--yes",), ("--worktree", "--ref", "v1"), ("--worktree", "-f", "commit=1")],
)
def test_options_that_do_not_go_together(user, arguments):
    assert "--worktree" in user.fails("dispatch", *arguments)


def test_against_is_sent_as_the_id_of_a_pushed_commit(checkout, user, project):
    pushed = user.git("rev-parse", "HEAD")
    project.write("kernel.cu", "unpushed")
    checkout.commit()
    assert "is not pushed" in user.fails("dispatch", "--worktree", "--against", "HEAD")
    assert "no branch, tag or commit" in user.fails("dispatch", "--against", "mian")
    user.dispatch("--worktree", "--against", "HEAD~")
    [run] = user.runs
    assert pushed in run.inputs["options"]


def test_its_run_counts_in_no_branchs_history_or_timings(checkout, user, project):
    user.dispatch("--worktree")
    assert project.json("report", "--format", "timings")["tests"] == []
    checkout.matrix.cells["b200"] = ["passed"]
    main = user.dispatch()
    assert main.document["base"] is None
    checkout.matrix.cells["b200"] = ["failed"]
    assert user.dispatch("--worktree", status=1).document["base"]["branch"] == "main"
    checkout.matrix.cells["b200"] = ["passed"]
    later = user.dispatch()
    assert later.document["fixed"] == [] and later.document["base"] == main.document["run"]
