"""What is newly red, where, and since which commit."""

import os
import subprocess

import pytest
from commits import Commits
from manual import example
from nights import commit_of, failed, flaky, machine_fault, passed, raised, skipped


def test_new_still_failing_and_fixed(history):
    history.series(
        "a",
        [passed("new"), failed("old", "stale"), failed("fixed", "gone")],
        [failed("new", "fresh"), failed("old", "stale"), passed("fixed")],
    )
    report = history.report()
    assert [entry["tests"] for entry in report["new-failures"]] == [["new"]]
    (old,), (fixed,) = report["still-failing"], report["fixed"]
    assert old["last-good"] is None and "bisect" not in old
    assert (fixed["last-bad"]["number"], fixed["first-good"]["number"]) == (1, 2)


def test_one_error_in_300_tests_on_5_cells_is_one_entry(history):
    def mismatch(n):
        return failed(f"py::test_{n}", f"test_{n}: {n * 1.5e-3} at 0x7f{n:x} in /tmp/k{n:x}/a.py")

    for cell in "abcde":
        history.series(cell, [passed(f"py::test_{n}") for n in range(300)])
        history.add(1, cell, [mismatch(n) for n in range(300)])
    (entry,) = history.report()["new-failures"]
    assert (len(entry["tests"]), len(entry["cells"]), entry["count"]) == (300, 5, 1500)
    assert "300 tests on 5 cells" in history.show()
    for shown in history.show(), history.show("--format", "markdown"):
        assert "1500 new failures" in shown and "New failures (1500, from 1 cause)" in shown


def test_other_words_or_another_code_are_another_cause_and_the_widest_comes_first(history):
    messages = ["no such file", "CUDA error 2", "CUDA error 700", "CUDA error 700"]
    history.add(0, "a", [failed(f"t{n}", message) for n, message in enumerate(messages)])
    entries = history.report()["new-failures"]
    assert len(entries) == 3 and entries[0]["tests"] == ["t2", "t3"]


def test_a_bare_exit_status_is_told_apart_by_the_last_line_of_output(history):
    history.add(0, "a", [failed(name, "exit status 1", f"start\n{name}!\n") for name in "xy"])
    messages = [entry["message"] for entry in history.report()["new-failures"]]
    assert messages == ["exit status 1: x!", "exit status 1: y!"]


def test_one_message_that_began_on_two_nights_is_two_entries(history):
    x, y = failed("x"), failed("y")
    history.series("a", [passed("x"), passed("y")], [x, passed("y")], [x, y], [x, y])
    assert [entry["first-bad"]["number"] for entry in history.report()["still-failing"]] == [2, 3]


@pytest.mark.parametrize(
    "red, only",
    [
        (["cute-h100", "cute-b200"], {"backend": "cute"}),
        (["cute-b200"], {"backend": "cute", "gpu": "b200"}),
        (["cute-b200", "triton-h100"], None),
    ],
)
def test_the_matrix_values_that_set_failing_cells_apart(history, red, only):
    for name in "cute-h100", "cute-b200", "triton-h100", "triton-b200":
        matrix = dict(zip(("backend", "gpu"), name.split("-"), strict=True), python="3.12")
        history.add(0, name, [failed("t") if name in red else passed("t")], matrix=matrix)
    assert history.report()["new-failures"][0].get("only") == only


def test_nights_without_a_verdict_widen_the_range_and_hide_no_failure(history):
    history.series("a", [passed("t")], [skipped("t")])
    history.add(2, "a", [], **machine_fault("no device"))
    history.add(3, "a", [failed("t")], runner="runner-2", versions={"driver": "580"}, device="B200")
    (entry,) = history.report()["new-failures"]
    assert (entry["last-good"]["number"], entry["first-bad"]["number"]) == (1, 4)
    assert [each["name"] for each in entry["differences"]] == ["driver", "device", "runner"]


def test_a_failed_build_is_a_failure_and_its_tests_have_not_vanished(history):
    history.add(0, "a", [passed("t")])
    problem = {"blame": "code", "message": "setup 'make' failed"}
    history.add(1, "a", [], verdict="failed", problems=[problem])
    report = history.report()
    assert raised(report) == {"new-failures"}
    assert report["new-failures"][0]["message"] == "setup 'make' failed"
    assert "--tests" not in report["new-failures"][0]["bisect"]


def test_a_file_that_loads_again_has_not_vanished(history):
    history.add(0, "a", [failed("py::a.py"), failed("py::b.py")], verdict="failed")
    history.add(1, "a", [passed("py::a.py::test_it")])
    assert [entry["tests"] for entry in history.report()["vanished"]] == [["py::b.py"]]


def test_a_red_cell_always_has_an_entry(history):
    history.add(0, "a", [passed("t")], verdict="failed")
    assert history.report()["new-failures"][0]["cells"] == ["a"]


def test_shards_are_one_cell(history):
    history.add(0, "a", [passed("x")], shard="1/2")
    history.add(0, "a", [passed("y"), passed("z")], shard="2/2")
    history.add(1, "a", [passed("z"), flaky("y")], shard="1/2")
    history.add(1, "a", [failed("x")], shard="2/2")
    report = history.report()
    assert raised(report) == {"new-failures", "flaky"}
    assert [(c["passed"], c["flaky"], c["failed"]) for c in report["cells"]] == [(1, 1, 1)]


@pytest.mark.parametrize(
    "old, new, carries_on",
    [
        ("h100-py3.11", "h100-py3.12", True),
        ("cu128-a10g", "cu130-a10g", True),
        ("rocm6.4-torch2.9", "rocm7.0.1-torch2.10", True),
        ("h100", "h200", False),
        ("gemm-f16", "gemm-f32", False),
        ("h100-py3.11", "b200-py3.12", False),
    ],
)
def test_a_cell_keeps_its_history_when_a_version_in_its_name_is_bumped(
    history, old, new, carries_on
):
    history.add(0, old, [passed("t")])
    history.add(1, new, [failed("t")])
    report = history.report()
    assert (report["new-failures"][0]["last-good"] is not None) == carries_on
    assert bool(report["no-result"]) != carries_on


def test_of_several_bumped_cells_each_takes_the_nearest_name(history):
    history.add(0, "py3.10-cu128", [failed("t")])
    history.add(0, "py3.12-cu128", [passed("t")])
    history.add(1, "py3.10-cu130", [failed("t")])
    history.add(1, "py3.12-cu130", [failed("t")])
    report = history.report()
    assert report["still-failing"][0]["cells"] == ["py3.10-cu130"]
    assert report["new-failures"][0]["cells"] == ["py3.12-cu130"]


def test_a_branch_is_compared_with_main_and_leaves_main_alone(history):
    for night, (branch, test) in enumerate([("main", passed), ("idea", failed), ("main", failed)]):
        history.add(night, "a", [test("t")], run={"id": f"90{night}", "branch": branch})
    report = history.report()
    assert report["base"]["id"] == "900" and raised(report) == {"new-failures"}
    assert raised(history.report("--compare", "900", "idea")) == {"new-failures"}


@pytest.mark.parametrize("first", ["1", "latest~2", "2025-01-01", commit_of(0)[:7]])
def test_compare(history, first):
    history.series("a", [passed("x"), failed("y")], *[[failed("x"), passed("y")]] * 2)
    assert raised(history.report()) == {"still-failing"}
    report = history.report("--compare", first, "latest")
    assert raised(report) == {"new-failures", "fixed"} and report["base"]["number"] == 1
    assert history.report("--compare", "latest", first)["new-failures"][0]["tests"] == ["y"]
    assert raised(history.report("--compare", first, first)) == {"still-failing"}


def test_the_commits_between_and_a_bisect_line_that_finds_the_culprit(history, need):
    project = history.project
    need("git")
    project.configure({"it's": "test ! -s flag"}, matrix={"gpu": ["a b"]}, name="${{ matrix.gpu }}")
    project.write("flag", "")
    commits = Commits(project)
    commits.commit("Start")
    assert project.gridci("run").stdout.endswith("Report: .gridci/report/report.html\n")
    commits.commit("Harmless")
    project.write("flag", "set")
    culprit = commits.commit("Break it")
    commits.commit("Harmless too")
    project.gridci("run", status=1)

    (entry,) = history.report()["new-failures"]
    assert [c["subject"] for c in entry["commits"]] == ["Harmless too", "Break it", "Harmless"]
    variables = {**project.variables, "PATH": f"{project.program.parent}:{os.environ['PATH']}"}
    assert entry["bisect"].startswith("gridci bisect --local --good ")
    said = subprocess.check_output(entry["bisect"], shell=True, cwd=project.folder, env=variables)
    assert f"The first bad commit is {culprit}" in said.decode()


def test_a_test_that_is_broken_and_fixed_in_the_checkout_is_not_flaky(history, need):
    project = history.project
    need("git")
    project.configure({"t": "test ! -s flag"})
    project.write("flag", "")
    commits = Commits(project)
    commits.commit("Start")
    project.gridci("run")
    project.write("flag", "set")
    assert "none, but files were edited" in project.gridci("run", status=1).stdout
    assert history.report()["run"]["edited"] is True
    project.write("flag", "")
    project.gridci("run")
    assert raised(history.report()) == {"fixed"}


def test_a_commit_that_is_no_id_gets_into_no_command(history):
    history.add(0, "a", [passed("t")], commit="$(date)")
    history.add(1, "a", [failed("t")])
    assert "bisect" not in history.report()["new-failures"][0]


def test_the_manuals_example(history):
    message = "CUDA error: unspecified launch failure"
    for gpu in "h100", "b200":
        facts = {"matrix": {"gpu": gpu}, "commit": commit_of(0x9C4D)}
        history.add(0, gpu, [passed("unit::test_tma")], **facts)
        if gpu == "h100":
            history.add(1, gpu, [passed("unit::test_tma")], **facts)
    test = failed("unit::test_tma", message, "Xid 13 on device 0\n")
    history.add(1, "b200", [test], versions={"driver": "580.65"}, **facts)
    assert history.show().startswith(example("docs/reports.md", "text", "New failures"))
