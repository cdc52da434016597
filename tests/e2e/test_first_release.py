"""The workflows that the first release wrote, with the gridci of today."""

import pytest
from harness import ROOT
from maintainer import CHECK, conclusions, job
from planning import SOURCE

pytestmark = [pytest.mark.integration, pytest.mark.e2e]

SAMPLES = ROOT / "tests/orchestrator/samples/first_release"
FILES = [
    *(f".github/workflows/gridci-{name}.yml" for name in ("test", "nightly", "retry")),
    ".github/actions/gridci/action.yml",
]


@pytest.fixture
def early_adopter(maintainer, project):
    project.configure({"sum": "test ! -e bug"}, name="a", runs_on="gpu", model="${{ env.MODEL }}")
    project.write("ci/gridci.yml", (project / "gridci.yml").read_bytes())
    (project / "gridci.yml").unlink()
    source = maintainer.publish_gridci()
    project.gridci("init", "--config", "ci/gridci.yml", "--source", source)
    for file in FILES:
        text = (SAMPLES / file.rpartition("/")[2]).read_text()
        project.write(file, text.replace(SOURCE, source))
    maintainer.push()
    return maintainer


def test_a_pull_request_is_red_on_an_unhealthy_machine_and_green_after_its_retry(
    early_adopter, hub
):
    hub.machines.variables["gpu"] = [{"MODEL": "no such processor"}]
    run = early_adopter.propose("code")
    early_adopter.settle()
    assert conclusions(run, attempt=1) == {"plan": "success", "a": "failure", CHECK: "failure"}
    assert conclusions(run, attempt=2) == dict.fromkeys(["plan", "a", CHECK], "success")


@pytest.mark.long
def test_a_night_reports_a_failed_test(early_adopter, hub):
    early_adopter.push("ci/bug")
    (run,) = hub.fire("schedule")
    early_adopter.finish(run)
    assert (run.conclusion, job(run, "report").conclusion) == ("failure", "success")
    assert "`sum`" in job(run, "report").summary
