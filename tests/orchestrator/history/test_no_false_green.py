"""Whatever is imported counts, and only what was tested and passed is green."""

import json
import os
import subprocess
import sys

import pytest
from nights import commit_of, failed, machine_fault, passed, raised, skipped

VERDICTS = {0: "passed", 1: "failed", 3: "machine"}
FAILURE = '<failure message="wrong"/>'


def junit(project, path, inside="", name="t", hour=0, head=""):
    file = project.write(
        path, f'<testsuite {head}><testcase name="{name}">{inside}</testcase></testsuite>'
    )
    os.utime(file, (0, 1_740_000_000 + hour * 3600))
    return file


def counts(report):
    keys = "passed", "flaky", "failed"
    return [(cell["name"], *(cell[key] for key in keys)) for cell in report["cells"]]


def check(project, *paths, status):
    """The verdict must be the same when it is asked of the history later."""
    report = project.json("report", "--check", "--import", *paths, status=status)
    assert project.json("report", "--check", status=status)["verdict"] == report["verdict"]
    return report


@pytest.mark.parametrize("option", [[], ["--check"]])
@pytest.mark.parametrize(
    "red, green",
    [
        ("h100/unit.xml", "a100/unit.xml"),
        ("h100/junit.xml", "h100/report.xml"),
        ("h100/ops-5c1e09ab77d2f430.xml", "h100/ops-e80b3a6c914fd257.xml"),
    ],
)
@pytest.mark.parametrize("hours", [(0, 1), (1, 0)])
def test_no_junit_file_replaces_another(project, option, red, green, hours):
    junit(project, red, FAILURE, hour=hours[0])
    junit(project, green, hour=hours[1])
    folders = dict.fromkeys(path.split("/")[0] for path in (red, green))
    for _ in range(2):
        report = project.json("report", *option, "--import", *folders, status=len(option))
        assert [cell[1:] for cell in counts(report)] == [(1, 0, 1)]
        assert (report["verdict"], report["run"]["number"]) == ("failed", 1)


@pytest.mark.parametrize("option", [[], ["--check"]])
def test_two_commands_with_one_name_both_count(history, option):
    history.add(0, "test", [failed("unit")])
    history.add(0, "test", [passed("integration")], minute=1)
    assert counts(history.report(*option, status=len(option))) == [("test", 1, 0, 1)]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("then, status", [("unit", 0), ("integration", 3)])
def test_only_the_same_tests_make_up_for_an_interrupted_try(history, order, then, status):
    tries = [("unit", {"verdict": "interrupted"}), (then, {"minute": 1})]
    for test, facts in tries[::order]:
        history.add(0, "test", [passed(test)], **facts)
    assert check(history.project, "in", status=status)["verdict"] == VERDICTS[status]


def test_a_cell_that_is_run_again_is_a_later_run(history):
    history.add(0, "a", [failed("t")])
    history.add(0, "a", [passed("t")], minute=1)
    assert raised(history.report()) == {"fixed"}


def test_a_report_beside_a_junit_file_neither_hides_nor_replaces_it(project):
    junit(project, "out/junit.xml")
    junit(project, "out/more/b.xml")
    project.gridci("report", "--import", "out", "--out", "out")
    file = junit(project, "out/junit.xml", FAILURE, hour=24)
    junit(project, "out/more/b.xml", hour=24)
    check(project, "out", status=1)
    call = "report", "--check", "--import", "out", "--out"
    assert "would replace out/junit.xml" in project.refuses(*call, "out")
    assert file.read_text().startswith("<testsuite ")
    for _ in range(2):
        assert len(project.json(*call, "out/site", status=1)["cells"]) == 2


@pytest.mark.parametrize(
    "others", [["result.json"], ["events.jsonl"], ["report.json", "report.html"]]
)
def test_other_tools_files_hide_no_junit(project, others):
    junit(project, "out/junit.xml", FAILURE)
    junit(project, "out/more/b.xml")
    for name in others:
        project.write(f"out/{name}", '{"benchmarks": []}\n')
    assert len(check(project, "out", status=1)["new-failures"]) == 1


def test_the_same_bytes_on_a_later_night_are_another_run(project):
    for night, inside in enumerate([FAILURE, "", FAILURE]):
        junit(project, "lint.xml", inside, hour=24 * night)
        report = project.json("report", "--import", "lint.xml")
    assert (report["verdict"], report["run"]["number"]) == ("failed", 3)


@pytest.mark.parametrize("suffix", ["-{}c1e09ab77d2f430", "_{}f8fad5b-d9cb-469f-a165-70867728950e"])
def test_a_random_suffix_names_no_cell(project, suffix):
    for night in range(2):
        junit(project, f"{night}/ops{suffix.format(night)}.xml", FAILURE, hour=24 * night)
        report = project.json("report", "--import", night)
    assert raised(report) == {"still-failing"} and report["cells"][0]["name"] == "ops"


@pytest.mark.parametrize("last, expected", [("", (0, 1, 0)), (FAILURE, (0, 0, 1))])
def test_bazels_tries_are_attempts(history, last, expected):
    for number in 1, 2:
        junit(history.project, f"logs/gemm/test_attempts/attempt_{number}.xml", FAILURE)
    junit(history.project, "logs/gemm/test.xml", last)
    assert counts(check(history.project, "logs", status=expected[2])) == [("gemm/test", *expected)]
    assert history.query("SELECT count(*) FROM attempts") == [(3,)]


@pytest.mark.parametrize(
    "source, status, expected",
    [
        ("@pytest.mark.flaky(reruns=2)\ndef test_a(): assert 0", 1, (0, 0, 1)),
        ("@pytest.fixture\ndef f(): yield; assert 0\ndef test_a(f): assert 0", 1, (0, 0, 1)),
        ("def test_a(): pass\ndef test_b(): raise KeyboardInterrupt", 3, (1, 0, 0)),
        ("def test_a(): pytest.skip()", 1, (0, 0, 0)),
        ("@pytest.mark.xfail\ndef test_a(): assert 0", 0, (0, 0, 0)),
    ],
    ids=["reruns", "teardown", "interrupted", "all skipped", "expected failure"],
)
def test_what_pytest_writes(project, source, status, expected):
    project.write("test_a.py", f"import pytest\n{source}\n")
    command = [sys.executable, "-m", "pytest", "--junitxml=a.xml"]
    subprocess.run(command, cwd=project.folder, env=project.variables)
    assert counts(check(project, "a.xml", status=status)) == [("a", *expected)]


@pytest.mark.parametrize(
    "text",
    [
        '<testsuite><testcase name="a" status="failed"/></testsuite>',
        '<testsuite failures="1"><testcase name="a"/></testsuite>',
        '<testsuites><testsuite errors="1"/><testcase name="a"/></testsuites>',
    ],
)
def test_a_failure_without_an_element(project, text):
    project.write("TEST-a.B.xml", text)
    assert len(check(project, "TEST-a.B.xml", status=1)["new-failures"]) == 1


@pytest.mark.parametrize(
    "declared, saved, written, read",
    [
        ("utf8", "utf-8", "größe", "größe"),
        ("windows-1252", "cp1252", "5 €", "5 €"),
        ("Shift_JIS", "shift_jis", "違う", "違う"),
        ("UTF-8", "utf-16", "größe", "größe"),
        ("UTF-16", "utf-8", "größe", "größe"),
        ("UTF-8", "latin-1", "a\xffb", "a\ufffdb"),
        ("UTF-8", "utf-8", "\x1b[31mred&#27;[0m a\x00b&#x7;", "red a\ufffdb\ufffd"),
    ],
)
def test_text_that_is_not_quite_xml(project, declared, saved, written, read):
    case = f'<testcase name="a"><failure message="{written}"/></testcase>'
    text = f'<?xml version="1.0" encoding="{declared}"?>\n<testsuite>{case}</testsuite>'
    project.write("a.xml", text.encode(saved))
    assert check(project, "a.xml", status=1)["new-failures"][0]["message"] == read


def test_an_unknown_encoding_is_named(project):
    project.write("a.xml", '<?xml version="1.0" encoding="runes"?><testsuite/>')
    assert "a.xml:1:1: unknown encoding 'runes'" in project.refuses("report", "--import", "a.xml")


@pytest.mark.parametrize(
    "shards, status",
    [
        ({"1/3": "x", "3/3": "z"}, 3),
        ({"1/2": "x", "2/2": "x"}, 3),
        ({"1/2": "x", "2/2": "y"}, 0),
    ],
)
def test_shards_must_be_all_there_and_have_every_test(history, shards, status):
    for shard, test in shards.items():
        history.add(0, "a", [passed(test)], shard=shard, elsewhere=1 if "2/2" in shards else 0)
    assert check(history.project, "in", status=status)["verdict"] == VERDICTS[status]


def test_one_shard_twice_is_not_two(history):
    for minute in range(2):
        history.add(0, "a", [passed("t")], shard="1/2", minute=minute)
    assert "shard" in check(history.project, "in", status=3)["problem"]


def test_a_run_that_tested_nothing_stays_red_in_the_history(history):
    history.add(0, "a", [skipped("t")], untested=True)
    check(history.project, "in", status=1)
    assert history.project.json("report")["verdict"] == "failed"


@pytest.mark.parametrize("text", ["", '{"event": "cell-st'])
def test_a_journal_that_is_cut_in_its_first_line(history, text):
    history.add(0, "a", [passed("t")])
    history.project.write("in/cut/events.jsonl", text)
    assert check(history.project, "in", status=3)["no-result"][0]["state"] == "interrupted"


def test_an_old_result_in_the_folder_is_not_the_new_commits(history):
    history.add(0, "a", [passed("t")])
    stale = history.add(0, "b", [passed("t")])
    check(history.project, "in", status=0)
    (stale / "result.json").unlink()
    history.add(1, "b", [failed("t")])
    report = check(history.project, "in", status=1)
    assert (report["run"]["commit"], report["base"]["commit"]) == (commit_of(1), commit_of(0))
    assert "from an earlier run" in report["no-result"][0]["reason"]
    assert history.report("--compare", "1", "1")["verdict"] == "passed"


@pytest.mark.parametrize("on_github", [False, True])
def test_a_stale_result_is_named_though_the_history_has_a_fresh_one(history, on_github):
    old, new = ({"run": {"id": key, "attempt": 1}} if on_github else {} for key in "78")
    stale = history.add(0, "a", [passed("t")], **old)
    fresh = [history.add(1, cell, [passed("t")], **new) for cell in "ab"]
    check(history.project, *map(str, fresh), status=0)
    call = "report", "--check", "--import", str(stale), str(fresh[1])
    summary = history.project.gridci(*call, "--format", "markdown", status=3).stdout
    assert "Cells: 1 without a result, 1 passed. Tests: 1 passed." in summary
    assert "its result is from an earlier run" in summary
    assert history.project.json("report", "--check")["verdict"] == "passed"


def test_a_stale_result_with_this_runs_id_is_named(history):
    history.add(0, "a", [passed("t")], run={"id": "7", "attempt": 1})
    history.add(1, "b", [passed("t")])
    needs = json.dumps({"plan": {"result": "success", "outputs": {"cells": '["a", "b"]'}}})
    report = history.report("--check", "--needs", needs, env={"GITHUB_RUN_ID": "7"}, status=3)
    assert "from an earlier run" in report["no-result"][0]["reason"]


def test_the_check_shows_the_try_that_it_judged(history):
    first = history.add(0, "a", [failed("t")], run={"id": "7", "attempt": 1})
    history.add(0, "a", [passed("t")], run={"id": "7", "attempt": 2})
    check(history.project, "in", status=0)
    report = history.project.json("report", "--check", "--import", str(first), status=1)
    assert counts(report) == [("a", 0, 0, 1)]


def test_a_later_attempt_of_an_earlier_run_passes_nothing(history):
    history.add(0, "a", [passed("t")], run={"id": "7", "attempt": 2}, minute=9)
    history.add(0, "a", [failed("t")], run={"id": "8", "attempt": 1})
    assert check(history.project, "in", status=1)["run"]["id"] == "8"


@pytest.mark.parametrize("wrong_night", [-9000, 9000])
@pytest.mark.parametrize("which", [1, 2])
def test_ids_order_runs_whatever_a_runners_clock_says(history, wrong_night, which):
    for index, test in enumerate([passed, passed, failed]):
        night = wrong_night if index == which else index
        history.add(night, "a", [test("t")], run={"id": str(98 + index), "attempt": 1})
        report = history.report()
    assert (report["verdict"], report["run"]["id"], report["base"]["id"]) == ("failed", "100", "99")


@pytest.mark.parametrize("minute", [-5, 5])
def test_no_clock_picks_between_two_jobs_of_one_attempt(history, minute):
    run = {"id": "7", "attempt": 1}
    history.add(0, "a", [passed("t")], run=run)
    history.add(0, "a", [], run=run, minute=minute, **machine_fault("no device"))
    assert check(history.project, "in", status=3)["no-result"][0]["reason"] == "no device"


def test_a_folder_of_other_files_is_refused_by_the_check(project):
    project.write("out/result.json", json.dumps({"benchmarks": []}))
    assert "holds test results" in project.refuses("report", "--check", "--import", "out")
