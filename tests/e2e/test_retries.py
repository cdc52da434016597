"""Machines' faults, and what the retry workflow and gridci dispatch do about them."""

import xml.etree.ElementTree as xml

import pytest
from fake_github.user import User
from maintainer import CHECK, conclusions, job

pytestmark = [pytest.mark.integration, pytest.mark.e2e]

# The environments of machines that fail their health check, fail in the Test step, and hang there.
UNHEALTHY = {"MODEL": "no such processor"}
FAULTING = {"DRIVER": "false"}
HANGING = {"DRIVER": "touch /shared/hanging; sleep 900"}


def adopt(maintainer, **machines):
    """A cell for each key, whose jobs get those machines in turn, and then sound ones."""
    maintainer.hub.machines.variables.update(machines)
    maintainer.project.configure(
        {"sum": "test ! -e ${{ matrix.gpu }}.bug"},
        matrix={"gpu": list(machines)},
        name="${{ matrix.gpu }}",
        runs_on="${{ matrix.gpu }}",
        model="${{ env.MODEL }}",
        setup=[{"name": "driver", "run": 'eval "$DRIVER"', "blame": "machine"}],
    )
    maintainer.adopt()


def tries(run, name):
    jobs = [each for jobs in run.attempts for each in jobs if each.name == name and not each.kept]
    return [each.failed_steps or each.conclusion for each in jobs]


def test_a_fault_that_strikes_twice_is_retried_until_the_check_is_green(maintainer):
    adopt(maintainer, sound=[], unlucky=[UNHEALTHY, FAULTING])
    run = maintainer.propose("code")
    maintainer.settle()
    assert tries(run, "unlucky") == [["Check the machine"], ["Test", "Machine fault"], "success"]
    assert tries(run, "sound") == ["success"]
    assert "Process completed with exit code 3." in job(run, CHECK, attempt=1).annotations
    assert (job(run, CHECK).conclusion, run.conclusion) == ("success", "success")
    assert [retry.conclusion for retry in maintainer.runs_of("gridci retry")] == ["success"]


def test_a_lost_runner_is_retried_until_the_check_is_green(maintainer, hub):
    adopt(maintainer, unlucky=[HANGING])
    run = maintainer.propose("code")
    maintainer.wait((hub.machines.shared / "hanging").exists)
    hub.machines.switch_off(job(run, "unlucky").runner)
    maintainer.settle()
    assert (tries(run, "unlucky"), run.conclusion) == (["failure", "success"], "success")


@pytest.mark.long
def test_beside_a_failed_cell_each_broken_one_is_retried_and_the_check_stays_red(maintainer):
    adopt(maintainer, wrong=[], first=[UNHEALTHY], second=[FAULTING])
    run = maintainer.propose("wrong.bug")
    maintainer.settle()
    assert tries(run, "wrong") == [["Test"]]
    assert conclusions(run) == {
        **dict.fromkeys(["plan", "first", "second"], "success"),
        **dict.fromkeys(["wrong", CHECK], "failure"),
    }


@pytest.mark.long
def test_retries_end_at_machine_retries(maintainer):
    adopt(maintainer, doomed=[UNHEALTHY] * 4)
    run = maintainer.propose("code")
    maintainer.settle()
    assert (tries(run, "doomed"), run.conclusion) == ([["Check the machine"]] * 3, "failure")


def test_dispatch_sends_a_broken_cell_again_and_ends_with_the_report(maintainer, project, hub):
    project.write("wrong.bug", "")
    adopt(maintainer, wrong=[], unlucky=[UNHEALTHY], unasked=[])
    outcome = User(project, hub).dispatch(
        *("--only", "gpu=wrong|unlucky", "--out", "out", "--poll", "200ms"), status=1
    )
    assert outcome.cells == {"wrong": ["failed"], "unlucky": ["machine", "passed"]}
    junit = xml.parse(project / "out/junit.xml").getroot()
    assert [suite.get("name") for suite in junit if suite.find(".//failure") is not None] == [
        "wrong"
    ]
    assert "unlucky" in (project / "out/report.html").read_text()
    assert [run.conclusion for run in maintainer.runs_of("gridci")] == ["failure", "success"]
    assert {run.jobs[0].conclusion for run in maintainer.runs_of("gridci retry")} == {"skipped"}
