"""--repeat N --keep-going, seeds, and --failed-in on a results folder."""

import shlex
import subprocess
import sys

import pytest
from harness import Run

EVERY_FOURTH = "echo x >>count; test $(($(wc -l <count) % 4)) != 1"
PYTEST = sys.executable, "-m", "pytest", "-p", "no:cacheprovider"


def rate(run, test):
    found = run.tests[test]["failure-rate"]
    return found["failures"], found["runs"]


def test_keep_going_gives_a_rate_and_a_later_pass_excuses_nothing(project):
    project.configure({"flake": EVERY_FOURTH, "sound": "true"}, reruns=3)
    run = project.test("--repeat", "20", "--keep-going", status=1)
    assert run.statuses == {"flake": "failed", "sound": "passed"}
    assert rate(run, "flake") == (5, 20) and rate(run, "sound") == (0, 20)
    assert "flake failed 5 of 20 runs: 25% (95% interval: 11.2% to 46.9%)" in run.output
    assert run.tests["sound"]["failure-rate"]["high"] == pytest.approx(0.1611, abs=1e-4)
    assert run.output.count("FAILED") == 1


@pytest.mark.parametrize("workers", [(), ("-n", "2")])
@pytest.mark.parametrize("failure", ["assert False", "os.abort()"])
def test_pytest_runs_each_test_exactly_that_often(project, workers, failure):
    project.write(
        "test_a.py",
        f"""
        import os

        def count(name):
            with open(name, "a") as file:
                file.write("x")
            return os.path.getsize(name)

        def test_flake():
            if count("flake") % 4 == 1:
                {failure}

        def test_sound():
            count("sound")
        """,
    )
    run = project.test("--repeat", "10", "--keep-going", "--", *PYTEST, *workers, status=1)
    assert rate(run, "pytest::test_a.py::test_flake") == (3, 10)
    assert rate(run, "pytest::test_a.py::test_sound") == (0, 10)
    assert [(project / name).stat().st_size for name in ("flake", "sound")] == [10, 10]
    assert run.problems == []


@pytest.fixture
def by_chance(project):
    project.write(
        "test_a.py",
        """
        def test_hash():
            assert False, hash("a")

        def test_sound():
            pass
        """,
    )
    project.configure([{"name": "unit", "pytest": "test_a.py"}])
    return project.test(status=1)


HASH = "unit::test_a.py::test_hash"


def test_the_printed_command_has_the_seed(project, by_chance):
    (line,) = [line for line in by_chance.output.splitlines() if "repeat: " in line]
    project.gridci(*shlex.split(line)[2:], "--out", "again", status=1)
    assert Run(project / "again").message(HASH) == by_chance.message(HASH)
    assert len({project.test("--seed", n, status=1).message(HASH) for n in (1, 2)}) == 2


@pytest.mark.parametrize("option", [("--failed",), ("--failed-in", "out")])
def test_what_failed_is_repeated_with_its_seed(project, by_chance, option):
    again = project.test(*option, status=1)
    assert list(again.tests) == [HASH] and again.message(HASH) == by_chance.message(HASH)


def test_the_command_for_a_file_that_was_not_collected_runs_it_once_it_is_fixed(project, by_chance):
    assert len(project.test("--tests", "unit::test_a.py", status=1).tests) == 2


def test_a_cell_that_had_a_problem_is_repeated_whole_and_with_its_options(project):
    project.configure({"a": "false", "b": "exit 77", "c": "true"})
    project.test("--skips", "fail", status=1)
    project.configure({"a": "true", "b": "exit 77", "c": "true"})
    assert len(project.test("--failed-in", "out", status=1).tests) == 3


def test_each_shard_repeats_its_own_failures(project):
    project.configure({name: f"test {name} != c" for name in "abcdef"}, shards=3)
    project.gridci("run", "--out", "first", status=1)
    (cell,) = project.json("run", "--failed-in", "first", "--out", "again", status=1)["cells"]
    (folder,) = [path.parent for path in (project / "again").glob("*/result.json")]
    assert Run(folder).statuses == {"c": "failed"}
    assert project.test("--failed-in", "first", status=1).statuses == {"c": "failed"}


@pytest.mark.parametrize(
    "suites", [{"a": "true", "renamed": "false"}, {"a": "true", "b": "exit 77"}]
)
def test_a_failure_that_did_not_run_again_is_not_green(project, suites):
    project.configure({"a": "false", "b": "false"})
    project.gridci("test", "--out", "first", status=1)
    project.configure(suites)
    assert "did not run here, such as b" in project.test("--failed-in", "first", status=2).output
    project.test("--failed-in", "first", "--tests", "a")


def test_a_failed_cell_that_is_gone_is_named(project):
    project.configure({"a": "false"}, matrix={"n": [1, 2]})
    project.gridci("run", "--out", "first", status=1)
    project.configure({"a": "true"}, matrix={"n": [1]})
    assert "no longer has the cell 'test (2)'" in project.refuses("run", "--failed-in", "first")
    project.gridci("run", "--failed-in", "first", "--only", "n=1")


@pytest.mark.parametrize("together", [True, False])
def test_shards_are_repeated_as_one_cell_only_if_they_had_one_seed(project, together):
    project.configure({"a": "false", "b": "false"})
    for shard in 1, 2:
        run = {"GITHUB_RUN_ID": "7" if together else str(shard)}
        project.gridci("test", "--shard", f"{shard}/2", "--out", f"all/{shard}", status=1, env=run)
    process = project.gridci("test", "--failed-in", "all", status=1 if together else 2)
    assert ("had different seeds" in process.stderr) != together
    assert project.test("--failed-in", "all", "--shard", "2/2", status=1).statuses == {
        "b": "failed"
    }


def test_a_googletest_case_that_ends_its_process_in_a_later_round_has_failed(project, need):
    source = """
        #include <fstream>
        #include <gtest/gtest.h>
        TEST(A, Dies) {
            std::ofstream count("count", std::ios::app);
            long n = (count << 'x' << std::flush).tellp();
            if (n == 2) abort();
            if (n == 5) exit(0);
        }
    """
    build = [need("c++"), project.write("a.cc", source), "-lgtest_main", "-lgtest", "-pthread"]
    subprocess.run(build, cwd=project.folder, check=True)
    run = project.test("--repeat", "8", "--keep-going", "--", "./a.out", status=1)
    assert rate(run, "gtest::A.Dies") == (2, 8) and run.problems == []


def test_after_failed_the_report_still_knows_where_it_passes(project):
    project.configure({"t": "test ${{ matrix.b }} != y"}, matrix={"a": [1, 2], "b": ["x", "y"]})
    for options in (), ("--failed",):
        project.gridci("run", *options, status=1)
        text = project.gridci("report").stdout
        assert "only b: y" in text and "on every cell" not in text
