"""What gridci deletes, and what it keeps."""

import os
import random
import time

import pytest
from nights import failed, flaky, measured, passed, skipped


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
