"""gridci bisect, through the workflow that gridci init writes."""

import pytest
from commits import SETUP, SUITES, Commits

pytestmark = [pytest.mark.integration, pytest.mark.e2e, pytest.mark.long]


def test_the_nights_failure_is_traced_past_a_commit_that_does_not_build(maintainer, project, hub):
    project.configure(SUITES, setup=SETUP, matrix={"gpu": ["a"]}, name="${{ matrix.gpu }}")
    maintainer.adopt()
    commits = Commits(project)
    for count in 0, 4:
        commits.plant(count, culprit=3, broken=[1])
        hub.receive(project.folder)
        (night,) = hub.fire("schedule")
        maintainer.finish(night)
    (failure,) = project.json("report", "--fetch")["new-failures"]
    assert failure["bisect"].startswith(f"gridci bisect --good {commits[0][:12]} ")

    answer = project.json("bisect", "--tests", "sum", "--poll", "200ms")
    assert (answer["first-bad"], answer["rounds"]) == (commits[3], 1)
    assert commits.results(answer) == {0: "good", 1: "skipped", 2: "good", 3: "bad", 4: "bad"}
    assert all(probe["failures"] > 1 for probe in answer["probes"] if probe["result"] == "bad")
    assert "cancelled" not in [run.conclusion for run in hub.runs.values()]
    assert project.json("report", "--fetch")["run"]["id"] == str(night.id)


def test_a_slowdown_is_traced_by_comparing_each_commit_with_the_good_end(maintainer, project, hub):
    metric = '{"name": "time", "better": "lower", "value": %s.%s}'
    project.write("cost", "100")
    project.configure(
        {"gemm": f"printf '{metric}\\n' $(cat cost) $RANDOM >>$GRIDCI_METRICS"}, name="a"
    )
    maintainer.adopt()
    commits = Commits(project).add(3, lambda n: {"cost": "150" if n >= 2 else "100"})
    hub.receive(project.folder)
    answer = project.json("bisect", "--good", commits[0], "--metric", "time", "--poll", "200ms")
    assert commits.results(answer) == {1: "good", 2: "bad", 3: "bad"}
    assert answer["first-bad"] == commits[2]
