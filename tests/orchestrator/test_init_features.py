"""What builds, labels, inputs and optional cells add to a workflow; and init --name."""

import json
import subprocess

import pytest
import yaml
from harness import ROOT
from planning import SOURCE, init, plan

TEST = ".github/workflows/gridci-test.yml"
RETRY = ".github/workflows/gridci-retry.yml"
GET = ".github/actions/gridci/action.yml"
BENCH = ".github/workflows/gridci-bench.yml"
BENCH_NIGHTLY = ".github/workflows/gridci-bench-nightly.yml"

LABEL = "contains(github.event.pull_request.labels.*.name, format('ci: it''s #{0}', matrix.gpu))"
FEATURES = {
    "matrix": {"gpu": ["a", "b"]},
    "inputs": {"size": {"type": "choice", "options": ["s", "l"], "default": "s"}},
    "build": {"steps": [{"run": "make"}], "outputs": "b"},
    "platforms": [{"if": LABEL, "optional": True}],
}


def load(project, name):
    return yaml.safe_load((project / name).read_text())


@pytest.fixture
def featured(project):
    project.configure({"a": "x"}, **FEATURES)
    init(project)
    return project


def test_plan_says_what_the_workflow_lacks_until_it_is_updated(project):
    project.configure({"a": "x"})
    init(project)
    project.configure({"a": "x"}, **FEATURES)
    warnings = project.json("plan")["warnings"]
    assert len(warnings) == 5 and all("run gridci init --update" in each for each in warnings)
    project.gridci("init", "--update")
    assert project.json("plan")["warnings"] == []
    inputs = load(project, TEST)[True]["workflow_dispatch"]["inputs"]
    assert inputs["size"] == FEATURES["inputs"]["size"] and "nonce" in inputs


@pytest.mark.parametrize(
    "change, cell", [({"matrix": {"gpu": ["a", "b", "c"]}}, "c"), ({"runs-on": "new"}, "a")]
)
def test_plan_names_a_cell_that_a_static_workflow_has_out_of_date(project, change, cell):
    keys = {"matrix": {"gpu": ["a", "b"]}, "runs-on": "${{ github.event_name }}"}
    project.configure({"a": "x"}, **keys)
    init(project, "--static")
    assert project.json("plan", "--event", "push", "--only", "gpu=b")["warnings"] == []
    project.configure({"a": "x"}, **keys | change)
    [warning] = project.json("plan")["warnings"]
    assert f"the cell 'test ({cell})' as it is now; run gridci init --update" in warning
    project.gridci("init", "--update")
    assert project.json("plan")["warnings"] == []


@pytest.mark.parametrize("label, tests", [(None, True), ("ci: it's #b", True), ("docs", False)])
def test_only_the_projects_labels_start_cells_and_cancel_a_run(featured, label, tests):
    event = {"action": "labeled" if label else "opened", "label": {"name": label}}
    event["pull_request"] = {"number": 7}
    given = ["--event", "pull_request", "--set", f"github.event={json.dumps(event)}"]
    jobs = plan(featured, TEST, *given)
    assert (jobs["plan"]["runs"], jobs["gridci"]["runs"]) == (tests, True)
    featured.write("c.json", json.dumps({"github": {"run_id": 1, "event": event}}))
    text = "${{ '' }}" + load(featured, TEST)["concurrency"]["group"]
    group = featured.json("eval", "--context", "c.json", text)
    assert group == ("gridci-pull-7" if tests else "gridci-1")


@pytest.mark.parametrize(
    "verdicts, expected",
    [
        (["x.passed", "y.passed"], [1, 2, 3, 4]),
        (["x.failed", "y.passed"], [2, 3, 4]),
        (["x.machine", "x.passed"], [1, 3]),
        (["x.machine", "y.passed"], []),
    ],
)
def test_ready_passes_on_the_cells_that_have_their_builds(project, verdicts, expected):
    builds = [{"b": "x"}, {"b": "y", "o": True}, {}, {"b": "y", "o": True}]
    cells = [{"n": n, "text": "a  \\ $b 'c'", **each} for n, each in enumerate(builds, 1)]
    platforms = [{"if": "matrix.b", "build": {**FEATURES["build"], "name": "${{ matrix.b }}"}}]
    keys = {"platforms": platforms, "optional": "${{ matrix.o }}"}
    project.configure({"a": "x"}, matrix={"include": cells}, **keys)
    init(project)
    project.gridci("plan", "--github-output", "--out", "plan")
    for verdict in verdicts:
        project.write(f"builds/build+{verdict}", "")
    output = project.write("output", "")
    script = load(project, TEST)["jobs"]["ready"]["steps"][-1]["run"]
    variables = {"RUNNER_TEMP": project.folder, "GITHUB_OUTPUT": output}
    subprocess.run(["bash", "-e", "-c", script], env=variables, check=True)
    outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
    entries = json.loads(outputs["matrix"])["include"] if outputs.get("any") == "true" else []
    assert [(each["n"], each["text"]) for each in entries] == [
        (n, cells[0]["text"]) for n in expected
    ]


def test_a_named_workflow_has_its_own_file_caches_and_retries(project):
    init(project)
    first = (project / TEST).read_text()
    written = project.json("init", "--name", "bench")["written"]
    assert written == ["bench.gridci.yml", BENCH, BENCH_NIGHTLY, RETRY, GET]
    assert (project / TEST).read_text() == first
    assert list(load(project, BENCH)[True]) == ["workflow_dispatch", "workflow_call"]
    retried = load(project, RETRY)[True]["workflow_run"]["workflows"]
    assert retried[2:] == [load(project, name)["name"] for name in (BENCH, BENCH_NIGHTLY)]
    nightly = (project / BENCH_NIGHTLY).read_text()
    assert "gridci-history-" not in nightly and "gridci-timings-" not in nightly

    project.write("bench.gridci.yml", "inputs: {n: {type: number}}\nsuites: [{run: x}]")
    assert project.json("init", "--update")["written"] == [BENCH]
    assert project.json("init", "--update")["written"] == []


def test_a_named_workflow_can_be_the_only_one(project):
    init(project, "--name", "bench")
    assert project.json("init", "--update", "--source", SOURCE + "1")["written"] == [RETRY, GET]
    assert not (project / TEST).exists()


@pytest.mark.parametrize("name", ["test", "Bench", "a/b", "a-nightly"])
def test_a_name_that_cannot_be_a_files_is_refused(project, name):
    assert "--name must be" in project.refuses("init", "--name", name, "--source", SOURCE)


def test_a_named_project_file_has_its_own_history_and_results(project):
    project.configure({"a": "true"})
    project.write("bench.gridci.yml", "device: cpu\nsuites: [{run: 'false'}]")
    project.gridci("run", "--config", "bench.gridci.yml", status=1)
    project.gridci("run")
    project.gridci("report", "--check", "--config", "bench.gridci.yml", status=1)
    project.gridci("test", "--failed", "--config", "bench.gridci.yml", status=1)
    assert project.json("report")["run"]["number"] == 1


@pytest.mark.integration
def test_these_workflows_pass_actionlint(featured, need):
    need("shellcheck")
    featured.write("bench.gridci.yml", (featured / "gridci.yml").read_text())
    featured.gridci("init", "--name", "bench")
    subprocess.run(["git", "init", "--quiet"], cwd=featured.folder, check=True)
    tool = subprocess.check_output([ROOT / "scripts/tool", "actionlint"], text=True).strip()
    linted = subprocess.run([tool], cwd=featured.folder, capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")


@pytest.mark.parametrize(
    "file, event, name",
    [
        (TEST, "pull_request", "gridci"),
        (TEST, "merge_group", "gridci"),
        (TEST, "workflow_dispatch", "gridci summary"),
        (BENCH, "workflow_dispatch", "gridci summary"),
    ],
)
@pytest.mark.parametrize("options", [[], ["--static"]], ids=["", "static"])
def test_no_dispatch_posts_the_required_check(project, options, file, event, name):
    init(project, *options)
    init(project, *options, "--name", "bench")
    (cell,) = plan(project, file, "--event", event)["gridci"]["cells"]
    assert cell["name"] == name
