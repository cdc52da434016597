"""A kernel that is broken and fixed without a commit, on the real runner."""

import pytest
from daily_loop import fail_then_fix, write_project
from fake_github.user import User
from planning import git

pytestmark = [pytest.mark.integration, pytest.mark.e2e]


def test_red_then_green_from_the_working_tree(maintainer, project, hub):
    write_project(project)
    maintainer.adopt()
    git(project.folder, "remote", "add", "origin", hub.repository)
    git(project.folder, "fetch", "--quiet")
    hub.bare = hub.repository
    fail_then_fix(User(project, hub), hub.repository)
    ends = [run.conclusion for run in maintainer.runs_of("gridci")[:3]]
    assert ends == ["failure", "success", "success"]
    assert "--failed-in" in maintainer.runs_of("gridci")[0].jobs[-1].summary
