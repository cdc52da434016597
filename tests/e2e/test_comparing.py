"""A cell is given the commit to compare with, on the real runner."""

import pytest
from comparing import BENCH
from fake_github.user import User
from maintainer import CHECK, conclusions, job, result
from planning import git

pytestmark = [pytest.mark.integration, pytest.mark.e2e]


def adopt(maintainer, project, **keys):
    project.script("bench", BENCH)
    project.write("numbers", "time 100 us\n")
    suites = {"bench": "if [ -e slow ]; then echo time 110 us >numbers; fi; ./bench"}
    project.configure(suites, name="cell", regressions="fail", **keys)
    maintainer.adopt()


def test_a_slower_pull_request_is_red_in_a_container_without_git(maintainer, project):
    adopt(
        maintainer, project, against="${{ github.event.pull_request.base.sha }}", container="bare"
    )
    run = maintainer.finish(maintainer.propose("slow"))
    assert conclusions(run) == {"plan": "success", "cell": "failure", CHECK: "failure"}
    assert result(run, "cell")["against"][0]["ratio"] == 1.1
    assert "+10.0% to +10.0%" in job(run, CHECK).summary
    assert maintainer.warnings == []


@pytest.mark.long
def test_dispatch_compares_the_working_tree_with_its_commit(maintainer, project, hub):
    adopt(maintainer, project)
    git(project.folder, "remote", "add", "origin", hub.repository)
    git(project.folder, "fetch", "--quiet")
    hub.bare = hub.repository
    project.write("numbers", "time 80 us\n")
    outcome = User(project, hub).dispatch("--worktree", "--yes", "--against", "HEAD")
    assert [(each["ratio"], each["finding"]) for each in outcome.document["against"]] == [
        (0.8, "better")
    ]
    assert "-20.0% to -20.0%" in outcome.text
