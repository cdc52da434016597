"""Secrets stay out of the history, reports and plans."""

import json

import pytest
from nights import failed, passed

TOKEN = "made-up&value-123"


@pytest.mark.parametrize("kind", ["junit", "result"])
def test_secrets_are_masked_on_import(history, kind):
    project = history.project
    project.configure({"t": "true"}, secrets=["HUB"])
    message, log = f"401 for {TOKEN}", f"get https://me:hunter2@example.invalid/ with {TOKEN}"
    if kind == "junit":
        case = f'<testcase name="t"><failure message="{message}">{log}</failure></testcase>'
        project.write("in/a.xml", f"<testsuite>{case}</testsuite>".replace("&", "&amp;"))
    else:
        history.add(0, "a", [failed("t", message, log)])
    (entry,) = history.report("--check", "--out", "site", env={"HUB": TOKEN}, status=1)[
        "new-failures"
    ]
    assert entry["message"] == "401 for ***"
    assert entry["log"] == "get https://me:***@example.invalid/ with ***"
    for path in [project / ".gridci/history.db", *(project / "site").iterdir()]:
        assert b"value-123" not in path.read_bytes() and b"hunter2" not in path.read_bytes()


def test_secrets_are_masked_beyond_logs_and_in_odd_urls(history):
    message = "https://me@corp:hunter2@h/ https://me:a@hunter2@h/ https://me@h:80/ https://h:80/a@b"
    test = failed(f"t[{TOKEN}]", message, properties={"header": TOKEN})
    history.add(0, "a", [test], versions={"ops": "git+https://me:hunter2@h/ops", "hub": TOKEN})
    report = history.report("--check", "--out", "site", env={"HUB_TOKEN": TOKEN}, status=1)
    (entry,) = report["new-failures"]
    assert entry["tests"] == ["t[***]"]
    assert entry["message"] == (
        "https://me@corp:***@h/ https://me:***@h/ https://me@h:80/ https://h:80/a@b"
    )
    for path in [history.project / ".gridci/history.db", *(history.project / "site").iterdir()]:
        assert b"value-123" not in path.read_bytes() and b"hunter2" not in path.read_bytes()


def written(project):
    files = [project / ".gridci/history.db", *(project / "site").iterdir()]
    return b"".join(path.read_bytes() for path in files)


@pytest.mark.parametrize("planned", [False, True])
def test_secrets_are_masked_in_a_cells_name_values_and_options(history, planned):
    cell = {"name": f"a {TOKEN}", "matrix": {"pip": {"index": ["https://me:hunter2@h/"]}}}
    options = ["--", f"--key={TOKEN}"]
    history.add(0, cell["name"], [failed("t")], matrix=cell["matrix"], options=options)
    plan = {"plan": {"result": "success", "outputs": {"cells": json.dumps([cell])}}}
    needs = ["--needs", json.dumps(plan)] * planned
    report = history.report("--out", "site", *needs, env={"HUB_TOKEN": TOKEN})
    assert [(each["name"], each["matrix"], each["verdict"]) for each in report["cells"]] == [
        ("a ***", {"pip": {"index": ["https://me:***@h/"]}}, "failed")
    ]
    assert ("--key=***" in report["new-failures"][0]["repeat"]) == planned
    assert b"value-123" not in written(history.project)
    assert b"hunter2" not in written(history.project)


@pytest.mark.parametrize("check", [[], ["--check"]])
@pytest.mark.parametrize("where", ["name", "matrix"])
def test_cells_that_differ_only_in_a_secret_stay_two_cells(history, check, where):
    secrets = {"A_TOKEN": "first-secret", "B_TOKEN": "second-secret"}
    for attempt, (secret, test) in enumerate(zip(secrets.values(), [failed("t"), passed("t")]), 1):
        name, matrix = (secret, {}) if where == "name" else ("a", {"key": secret})
        history.add(0, name, [test], matrix=matrix, run={"id": "7", "attempt": attempt})
    history.report(*check, env=secrets, status=len(check))
    report = history.project.json("report", "--check", "--out", "site", status=1)
    assert sorted(cell["verdict"] for cell in report["cells"]) == ["failed", "passed"]
    assert b"-secret" not in written(history.project)


def test_a_local_run_masks_its_cells_names_in_the_history(project):
    project.configure({"t": "true"}, matrix={"index": ["https://me:hunter2@h/"]})
    project.gridci("run", "--out", "site")
    (cell,) = project.json("report")["cells"]
    assert cell["matrix"] == {"index": "https://me:***@h/"}
    reports = [path.read_bytes() for path in (project / "site").glob("report.*")]
    assert b"hunter2" not in b"".join([*reports, (project / ".gridci/history.db").read_bytes()])


@pytest.mark.parametrize("option", [[], ["--verbose"], ["--json"]])
def test_a_plan_hides_secrets(project, option):
    env = {"HUB": "${{ env.HUB }}", "PLAIN": "shown"}
    suites = [{"run": "true", "env": {"HEADER": "Bearer ${{ env.HUB }}"}}]
    project.configure(suites, secrets=["HUB"], env=env)
    output = project.gridci("plan", *option, env={"HUB": TOKEN}).stdout
    assert TOKEN not in output and "***" in output and "shown" in output
