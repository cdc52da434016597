"""What gridci deletes, what it keeps, and what it keeps out."""

import json
import os
import random
import time

import pytest
from nights import failed, flaky, measured, passed, skipped

TOKEN = "made-up&value-123"


def logs(history):
    return sorted(text for (text,) in history.query("SELECT text FROM logs"))


def add_nights(history, cells="a"):
    for cell in cells:
        for night in 0, 100, 200:
            history.add(night, cell, [failed("t", log=f"{cell}{night}")])


def test_each_cell_keeps_logs_as_long_as_it_says(history):
    platforms = [{"if": "matrix.gpu == 'b'", "keep-logs": 150}]
    keys = {"matrix": {"gpu": ["a", "b"]}, "name": "${{ matrix.gpu }}", "platforms": platforms}
    history.project.configure({"t": "true"}, **keys)
    add_nights(history, "ab")
    history.report()
    assert logs(history) == ["a200", "b100", "b200"]


@pytest.mark.parametrize("accident", ["typo", "no file"])
def test_nothing_is_pruned_when_the_setting_cannot_be_read(history, accident):
    project = history.project
    project.configure({"t": "true"}, keep_logs=36500)
    add_nights(history)
    history.report()
    project.configure({"t": "true"}, keep_logs=36500, timout="5m")
    if accident == "no file":
        (project / "gridci.yml").unlink()
    project.gridci("report", "--needs", '{"plan": {"result": "failure"}}')
    assert logs(history) == ["a0", "a100", "a200"]


def test_a_clock_in_the_past_loses_no_log_of_a_run_with_an_id(history):
    history.add(0, "a", [passed("t")], run={"id": "7"})
    history.add(-9000, "a", [failed("t", log="kept")], run={"id": "8"})
    assert history.report()["new-failures"][0]["log"] == "kept"


def test_out_leaves_the_users_files(history):
    mine = [history.project.write(f"docs/report-{n}.md", "mine") for n in ("2", "2024", "2025-q1")]
    history.add(0, "a", [passed("t")])
    history.report("--out", "docs")
    assert [path.read_text() for path in mine] == ["mine"] * 3


def test_old_runs_folders_are_pruned_of_what_gridci_wrote(history):
    project = history.project
    files = "1/report.html 1/artifacts/a/result.json 2/report.md 2/notes 3/report.md mine/report.md"
    for name in files.split():
        project.write(f".gridci/runs/{name}", "")
    for name in "1", "2", "mine":
        os.utime(project / f".gridci/runs/{name}", (0, time.time() - 31 * 86400))
    project.configure({"t": "true"})
    project.gridci("run")
    runs = project / ".gridci/runs"
    left = sorted(str(path.relative_to(runs)) for path in runs.rglob("*"))
    assert left == ["2", "2/notes", "3", "3/report.md", "mine", "mine/report.md"]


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


def test_a_damaged_history_crashes_nothing_and_fails_no_run(history):
    project = history.project
    for night in range(8):
        tests = [failed("x", log="why"), flaky("y"), skipped("s"), measured("m", 1 + night)]
        history.add(night, "a", tests, matrix={"gpu": "a"})
    history.report()
    project.configure({"t": "true"})
    sound = (project / ".gridci/history.db").read_bytes()
    used = [place for place, byte in enumerate(sound) if byte and place > 4096]
    chance = random.Random(1)
    for _ in range(int(os.environ.get("DAMAGE_TRIALS", 15))):
        damaged = bytearray(sound)
        for place in chance.sample(used, 6):
            damaged[place] = chance.choice([0, 0, 1, 255, chance.randrange(256)])
        project.write(".gridci/history.db", bytes(damaged))
        process = project.gridci("report", "--out", "site", status=None, errors="replace")
        assert process.returncode in (0, 2, 3), process.stderr
        project.gridci("run", errors="replace")
