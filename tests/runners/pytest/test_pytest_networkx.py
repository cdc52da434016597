"""A suite that nobody here wrote gives the same status for every case as under pytest itself."""

import json
import os
import subprocess

import pytest

PYTHON = "/usr/bin/python3"  # the one that Debian's packages are for

# All of it, with NETWORKX_TESTS=networkx, takes minutes.
PARTS = os.environ.get(
    "NETWORKX_TESTS", "networkx.readwrite networkx.utils networkx.algorithms.bipartite"
)

RECORDER = """
    import json
    statuses, started = {}, []
    def pytest_collectreport(report):
        if not report.passed:
            statuses[report.nodeid] = report.outcome
    def pytest_runtest_logstart(nodeid):
        started.append(nodeid)
    def pytest_runtest_logreport(report):
        # With --pyargs, files of one name in two packages give the same ids.
        count = started.count(report.nodeid)
        name = report.nodeid + (f" #{count}" if count > 1 else "")
        if statuses.get(name, "passed") == "passed" or report.failed:
            statuses[name] = report.outcome
    def pytest_sessionfinish():
        with open("statuses.json", "w") as file:
            json.dump(statuses, file)
"""


@pytest.mark.integration
def test_networkx(project, need):
    project.write("recorder.py", RECORDER)
    command = [need(PYTHON), "-m", "pytest", "--pyargs", *PARTS.split()]
    plain = [*command, "-p", "recorder", "--continue-on-collection-errors"]
    peer = subprocess.run(plain, cwd=project.folder, env=project.variables, capture_output=True)
    assert peer.returncode in (0, 1), peer.stderr.decode()
    expected = json.loads((project / "statuses.json").read_text())
    assert len(expected) > 400

    with project.start("test", "--json", "--device", "cpu", "--", *command) as process:
        result = json.loads(process.communicate()[0])
    assert {test["id"]: test["status"] for test in result["tests"]} == {
        f"pytest::{name}": status for name, status in expected.items()
    }
    assert (process.returncode, result["problems"]) == (peer.returncode, [])
