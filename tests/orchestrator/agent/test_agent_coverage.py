"""gridci plan --runners"""

import pytest
from fake_github.routes_runners import register


def plan(project, *runs_on, options=(), status=3):
    matrix = {"include": [{"id": f"c{n}", "on": labels} for n, labels in enumerate(runs_on)]}
    keys = {"matrix": matrix, "name": "${{ matrix.id }}", "runs_on": "${{ matrix.on }}"}
    project.configure({"smoke": "true"}, **keys)
    return project.json("plan", "--runners", *options, status=status)["cells"]


@pytest.mark.parametrize(
    "runs_on, reason",
    [
        (["h100", "gpus-2"], "no runner has the label gpus-2; did you mean gpus-1?"),
        (["h100", "sm_80"], "no runner has them all; one lacks sm_80"),
        ("a100", "two is offline"),
        ("one", "one is a runner's name, not a label"),
    ],
)
def test_a_cell_that_would_wait_is_explained(project, github, runs_on, reason):
    register(github, "one", ["h100", "gpus-1"], online=True)
    register(github, "two", ["a100", "sm_80"])
    (cell,) = plan(project, runs_on)
    assert (cell["served"], cell["reason"]) == (False, reason)


def test_a_busy_runner_on_a_later_page_serves_whatever_the_letter_case(project, github):
    for number in range(120):
        register(github, f"cpu-{number}", ["linux"], online=True)
    register(github, "gpu", ["Linux", "H100"], online=True, job="one")
    ours, hosted = plan(project, ["linux", "h100"], "ubuntu-24.04", status=0)
    assert (ours["served"], ours["runners"], hosted["served"]) == (True, ["gpu"], None)
    assert "1 online, 1 busy" in project.gridci("plan", "--runners").stdout


def test_an_organisations_runners_count_when_it_is_named(project, github):
    register(github, "theirs", ["h100"], online=True, org="acme")
    assert plan(project, "h100")[0]["reason"] == "no runner is registered"
    assert plan(project, "h100", options=["--org", "acme"], status=0)[0]["served"]


def test_a_token_without_the_right_is_no_empty_list(project, github):
    github.fail("GET .*runners", 403)
    project.configure({"smoke": "true"}, runs_on="h100")
    assert "administration permission" in project.refuses("plan", "--runners")
