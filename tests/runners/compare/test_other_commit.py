"""The checkout of the other commit, in the kinds of repository that people have."""

import fcntl
import os
import shutil
from pathlib import Path

import pytest
from comparing import BENCH, findings, two_versions
from harness import Project, eventually
from planning import commit, git

WORSE = {"time": (1.1, "worse")}
LOCAL = {
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "protocol.file.allow",
    "GIT_CONFIG_VALUE_0": "always",
}


@pytest.fixture
def elsewhere(project, tmp_path_factory):
    return Project(project.program, tmp_path_factory.mktemp("elsewhere"), **project.variables)


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        path: path.read_bytes()
        for path in files
        if path.relative_to(folder).parts[0] not in ("out", ".gridci")
    }


def test_nothing_in_the_users_repository_changes_even_from_a_hook(project):
    two_versions(project, setup=[{"run": "test $(git describe) = v1"}])
    git(project.folder, "tag", "--annotate", "--message=One", "v1")
    git(project.folder, "add", "numbers")
    project.script(".git/hooks/post-checkout", f"touch {project / 'hooked'}")
    before = snapshot(project.folder)
    env = {"GIT_INDEX_FILE": str(project / ".git/index")}
    assert findings(project.test("--against", "v1", env=env)) == WORSE
    assert snapshot(project.folder) == before


def test_a_project_in_a_subfolder_of_a_linked_worktree(project, elsewhere):
    commit(project, "README")
    git(project.folder, "worktree", "add", "--quiet", elsewhere / "tree")
    inner = Project(project.program, elsewhere / "tree/a b", **project.variables)
    inner.script("bench", BENCH)
    inner.configure({"bench": "./bench"})
    inner.write("numbers", "time 100 us\n")
    commit(Project(project.program, elsewhere / "tree"))
    inner.write("numbers", "time 110 us\n")
    assert findings(inner.test("--against", "HEAD")) == WORSE
    assert "does not have this project" in inner.test("--against", "main", status=2).problems[0]


def test_a_submodule_is_at_its_old_commit_also_where_that_must_be_fetched(
    project, elsewhere, tmp_path_factory
):
    elsewhere.write("numbers", "time 100 us\n")
    commit(elsewhere)
    two_versions(project, suites={"bench": "./bench lib/numbers"})
    allow = ["-c", "protocol.file.allow=always"]
    git(project.folder, *allow, "submodule", "add", elsewhere.folder.as_uri(), "lib")
    base = commit(project)
    elsewhere.write("numbers", "time 110 us\n")
    commit(elsewhere)
    git(project / "lib", "pull", "--quiet")
    commit(project)
    assert findings(project.test("--against", base)) == WORSE

    clone = Project(project.program, tmp_path_factory.mktemp("clone"), **project.variables)
    shallow = ["--recurse-submodules", "--shallow-submodules"]
    git(clone.folder, *allow, "clone", "--quiet", *shallow, project.folder.as_uri(), ".")
    before = snapshot(clone.folder)
    assert findings(clone.test("--against", base, env=LOCAL)) == WORSE
    assert snapshot(clone.folder) == before


def test_filters_such_as_lfs_apply(project):
    project.write(".gitattributes", "numbers filter=large\n")
    commit(project)
    git(project.folder, "config", "filter.large.clean", "base64")
    git(project.folder, "config", "filter.large.smudge", "base64 -d")
    two_versions(project)
    assert findings(project.test("--against", "HEAD")) == WORSE


def test_a_shallow_and_partial_clone_needs_only_that_commit(project, elsewhere):
    base = two_versions(elsewhere)
    commit(elsewhere)
    git(elsewhere.folder, "config", "uploadpack.allowFilter", "true")
    few = ["--quiet", "--depth=1", "--filter=blob:none"]
    git(project.folder, "clone", *few, elsewhere.folder.as_uri(), ".")
    assert "shallow clone" in project.refuses("test", "--against", "HEAD~")
    git(project.folder, "fetch", *few, "origin", base)
    assert findings(project.test("--against", base)) == WORSE


def test_the_old_build_is_kept_for_the_next_time_even_after_a_kill(project, elsewhere):
    project.write(".gitignore", "built\n")
    stall = f"[ -e {elsewhere / 'go'} ] || {{ pwd >{elsewhere / 'old'}; sleep 60; }}"
    two_versions(project, setup=[{"run": f"echo >>built; {stall}"}])
    with project.start("test", "--against", "HEAD") as process:
        assert eventually(lambda: (elsewhere / "old").exists() and (elsewhere / "old").read_text())
        process.kill()
    old = Path((elsewhere / "old").read_text().strip())
    (old / ".git/index.lock").touch()
    (old / "numbers").write_text("time 1 us\n")
    (elsewhere / "go").touch()
    with open(f"{old}.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # the killed run has cleaned up
    assert findings(project.test("--against", "HEAD")) == WORSE
    assert (old / "built").read_text() == "\n\n"


def test_a_checkout_that_was_not_used_for_a_week_is_removed(project, elsewhere):
    two_versions(project)
    for name in ("stale", "recent"):
        elsewhere.write(f"gridci/against/{name}/file", "")
        elsewhere.write(f"gridci/against/{name}.lock", "")
    os.utime(elsewhere / "gridci/against/stale.lock", (0, 0))
    project.test("--against", "HEAD", env={"XDG_CACHE_HOME": str(elsewhere.folder)})
    left = {path.name for path in (elsewhere / "gridci/against").iterdir()}
    assert "recent" in left and not {"stale", "stale.lock"} & left


def test_the_runner_program_takes_a_checkout_without_a_repository(project, elsewhere, build):
    for side, time in ((elsewhere, 100), (project, 110)):
        two_versions(side, new=f"time {time} us")
        shutil.rmtree(side / ".git")
    project.program = build / "gridci-runner"
    assert findings(project.test("--against", "main", "--against-dir", elsewhere.folder)) == WORSE
    assert "apart from" in project.refuses("test", "--against", "main", "--against-dir", ".")
