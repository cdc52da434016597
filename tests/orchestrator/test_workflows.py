"""What the workflows and actions that gridci init writes do."""

import json
import re
import shutil
import subprocess

import pytest
import yaml
from generated import FILES, GET, MATRIX, NIGHTLY, PREPARE, RETRY, TEST, load
from harness import ROOT
from planning import as_workflow, cells, commit, init, plan


def test_a_python_project_gets_its_version_of_python_and_its_extras(project):
    project.write("matrix.json", '{"python-version": ["3.14t"]}')
    project.write("pyproject.toml", "[project]\n[project.optional-dependencies]\ndev = []\n")
    project.write("test/test_a.py", "")
    init(project)
    python, install = load(project, PREPARE)["runs"]["steps"]
    project.write(
        "c.json", json.dumps({"inputs": {"cell": json.dumps(cells(project)[0]["matrix"])}})
    )
    assert project.json("eval", "--context", "c.json", python["with"]["python-version"]) == "3.14t"
    assert "install pytest -e '.[dev]'" in install["run"]


def test_cells_check_out_submodules_if_there_are_any(project):
    project.write(".gitmodules", "")
    init(project)
    assert load(project, TEST)["jobs"]["cells"]["steps"][0]["with"]["submodules"] == "recursive"


def test_this_projects_own_workflows_are_what_init_writes(project):
    shutil.copytree(ROOT / "examples", project / "examples", ignore=lambda *_: [".gridci"])
    source = "${{ github.server_url }}/${{ github.repository }}@${{ github.sha }}"
    project.gridci("init", "--config", "examples/gridci.yml", "--source", source)
    for name in FILES[1:]:
        own = re.sub(r'.*DEVICES: .*\n| --only "device=\$DEVICES"', "", (ROOT / name).read_text())
        signature = re.compile(r"\n# gridci init --update .*\n")
        assert signature.sub("", own) == signature.sub("", (project / name).read_text())


@pytest.fixture(
    params=[[], ["--static", "--pages", "--config", "my ci/it's.yml"]], ids=["", "static"]
)
def generated(project, request):
    project.write("my ci/matrix.json" if request.param else "matrix.json", json.dumps(MATRIX))
    project.write("my ci/tests/test_a.py" if request.param else "tests/test_a.py", "")
    project.write("CMakeLists.txt", "enable_testing()")
    commit(project)
    init(project, *request.param)
    return project


def test_no_value_is_pasted_into_a_script_and_no_secret_is_needed(generated):
    for path in [*(generated / name for name in FILES[1:]), ROOT / "action.yml"]:
        document = yaml.safe_load(path.read_text())
        jobs = document["jobs"].values() if "jobs" in document else [document["runs"]]
        steps = [step for job in jobs for step in job.get("steps", [])]
        scripts = [s.get("run", "") for s in steps if not s.get("shell", "").startswith("install ")]
        assert not [script for script in scripts if "${{" in script]
        assert "secrets." not in path.read_text()
    assert load(generated, TEST)["permissions"] == {"contents": "read"}


def test_the_workflows_plan_without_warnings_and_give_the_projects_cells(generated):
    config = next(generated.folder.glob("**/it's.yml"), "gridci.yml")
    outputs = generated.gridci("plan", config, "--github-output").stdout.splitlines()
    given = [f"--set=steps.plan.outputs.{output}" for output in outputs]
    for file in (TEST, NIGHTLY, RETRY):
        assert generated.json("plan", file, *given)["warnings"] == []
    on_github = plan(generated, TEST, "--event", "push", *given)["cells"]["cells"]
    for there, here in zip(on_github, cells(generated, config), strict=True):
        assert (there["name"], set(there["runs-on"])) == (here["name"], set(here["runs-on"]))
        assert (there["container"] or {}).get("image") == (here["container"] or {}).get("image")


def test_only_runs_of_one_pull_request_cancel_each_other(project):
    init(project)

    def group(run, event):
        project.write("c.json", json.dumps({"github": {"run_id": run, "event": event}}))
        text = "${{ '' }}" + load(project, TEST)["concurrency"]["group"]
        return project.json("eval", "--context", "c.json", text)

    assert group(1, {"pull_request": {"number": 7}}) == group(2, {"pull_request": {"number": 7}})
    assert len({group(7, {}), group(8, {}), group(9, {"pull_request": {"number": 7}})}) == 3


@pytest.mark.parametrize(
    "run, retried",
    [
        ({}, True),
        ({"conclusion": "success"}, False),
        ({"run_attempt": 10}, False),
        ({"event": "workflow_dispatch", "display_title": "gridci-0a1b"}, False),
    ],
)
def test_the_retry_workflow_takes_failed_runs_up_to_a_cap_and_checks_nothing_out(
    project, run, retried
):
    init(project)
    run = {"conclusion": "failure", "run_attempt": 1, "event": "pull_request", **run}
    given = f"github.event={json.dumps({'workflow_run': run})}"
    assert plan(project, RETRY, "--set", given)["retry"]["runs"] is retried
    assert not re.search(r"actions/checkout|uses: \./|head_", (project / RETRY).read_text())


@pytest.mark.integration
def test_the_workflows_and_actions_pass_actionlint(generated, need):
    need("shellcheck")
    fetch = [ROOT / "scripts/tool", "actionlint"]
    actionlint = subprocess.run(fetch, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()
    generated.write(".github/actionlint.yaml", "self-hosted-runner: {labels: [gpu-a, amd, big]}")
    any_matrix = {"matrix": "${{ fromJSON(vars.MATRIX) }}"}
    for number, action in enumerate([generated / GET, generated / PREPARE, ROOT / "action.yml"]):
        as_workflow(generated, action, f".github/workflows/action{number}.yml", strategy=any_matrix)
    for arguments in ([], sorted(ROOT.glob(".github/workflows/gridci-*.yml"))):
        linted = subprocess.run([actionlint, *arguments], cwd=generated.folder, capture_output=True)
        assert (linted.returncode, linted.stdout.decode()) == (0, "")
