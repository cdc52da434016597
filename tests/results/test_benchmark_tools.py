"""Google Benchmark and pytest-benchmark write their files here. nvbench would need a GPU."""

import json
import subprocess

import pytest
from comparing import findings
from planning import commit

GOOGLE = """
    #include <benchmark/benchmark.h>
    #include <cmath>
    #include <fstream>
    static void Copy(benchmark::State &state) {
        double seconds = 1e-6;
        std::ifstream("seconds") >> seconds;
        for (auto _ : state)
            state.SetIterationTime(seconds * state.range(0));
        state.SetBytesProcessed(state.iterations() * 4000);
        state.SetComplexityN(state.range(0));
        state.counters["odd"] = NAN;
        state.counters["odder"] = -INFINITY;
    }
    BENCHMARK(Copy)->Name("NaN{")->Arg(1)->Arg(2)->UseManualTime()->Iterations(9)->Complexity();
    static void Idle(benchmark::State &state) { for (auto _ : state) {} }
    BENCHMARK(Idle)->Iterations(9)->Unit(benchmark::kMillisecond);
    static void Broken(benchmark::State &state) { state.SkipWithError("no device"); }
    BENCHMARK(Broken);
    BENCHMARK_MAIN();
"""
COPY = "NaN{/2/iterations:9/manual_time"
PYTEST = """
    import itertools, pathlib, pytest
    step = float(pathlib.Path("seconds").read_text())
    @pytest.mark.benchmark(timer=itertools.count(0, step).__next__)
    def test_sum(benchmark):
        benchmark.pedantic(lambda: None, rounds=5)
    def test_plain():
        pass
"""


@pytest.fixture(scope="module")
def google(tmp_path_factory):
    program = tmp_path_factory.mktemp("google") / "bench"
    command = ["c++", "-xc++", "-", "-lbenchmark", "-pthread", "-o", program]
    subprocess.run(command, input=GOOGLE, text=True, check=True)
    return program


def metrics(test):
    return {each["name"]: (pytest.approx(each["value"]), each["unit"]) for each in test["metrics"]}


def imported(project, path):
    return {test["id"]: test for test in project.replay(project / path)["tests"]}


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--benchmark_repetitions=3",
        "--benchmark_repetitions=3 --benchmark_report_aggregates_only=true",
        "--benchmark_repetitions=3 --benchmark_enable_random_interleaving=true",
        '--benchmark_out="$GRIDCI_METRICS"',
        '--benchmark_format=json >"$GRIDCI_METRICS"',
    ],
)
def test_google_benchmark_gives_metrics_in_a_suite(project, google, options):
    project.configure({"bench": f"{google} {options}"}, health=False)
    run = project.test()
    found = metrics(run.tests["bench"])
    assert found[f"{COPY} time"] == (2000, "ns") and found[f"{COPY} bandwidth"] == (2, "GB/s")
    assert found["Idle/iterations:9 cpu-time"][1] == "ms"
    assert len(run.tests["bench"]["metrics"]) == 6
    assert run.result["notes"] == ["bench: Broken reported an error: no device"]


def test_a_filter_that_matches_no_benchmark_has_tested_nothing(project, google):
    run = project.test("--", google, "--benchmark_filter=mistyped", status=1)
    assert list(run.statuses.values()) == ["skipped"]


def test_one_test_may_append_several_files_and_lines(project, google):
    line = json.dumps({"name": "own", "value": 1, "better": "lower"})
    each = f"{google} --benchmark_format=json --benchmark_filter="
    project.configure({"b": f"({each}Idle; echo '{line}'; {each}/2) >>$GRIDCI_METRICS"})
    assert {"own", f"{COPY} time", "Idle/iterations:9 time"} < set(
        metrics(project.test().tests["b"])
    )


def test_google_benchmarks_file_is_imported_and_two_are_compared(project, google):
    for name, seconds in (("old", "1e-6"), ("new", "3e-6")):
        project.write("seconds", seconds)
        subprocess.run([google, f"--benchmark_out={name}.json"], cwd=project.folder, check=True)
        project.gridci("report", "--import", f"{name}.json", "--name", "h100")
    tests = imported(project, "old.json")
    assert metrics(tests[COPY]) == {"time": (2000, "ns"), "bandwidth": (2, "GB/s")}
    assert tests["Broken"]["status"] == "failed" and len(tests) == 4
    report = project.json("report", "--compare", "latest~1", "latest")
    changes = {(each["test"], each["metric"]): each["change"] for each in report["unjudged"]}
    assert changes[COPY, "time"] == 2


def test_a_folder_is_searched_for_them_and_other_json_is_left_alone(project, google):
    project.write("all/settings.json", "{ // not even JSON")
    project.write("all/list.json", '{"benchmarks": ["a"]}')
    text = subprocess.check_output([google, "--benchmark_format=json"], text=True)
    project.write("all/h100.json", text.replace("\n", "\r\n").encode("utf-16"))
    assert [cell["name"] for cell in project.json("report", "--import", "all")["cells"]] == ["h100"]
    project.write("all/cut.json", text[:-30])
    assert "cut.json" in project.refuses("report", "--import", "all")


def test_pytest_benchmark_gives_metrics_in_a_suite_and_in_its_file(project):
    project.write("test_sum.py", PYTEST)
    project.write("seconds", "0.5")
    run = project.test("--", "/usr/bin/pytest", "--benchmark-json=saved.json")
    assert metrics(run.tests["pytest::test_sum.py::test_sum"]) == {"time": (500_000, "us")}
    assert "metrics" not in run.tests["pytest::test_sum.py::test_plain"]
    assert "Median" in run.output and run.output.count("Computing stats") <= 1
    tests = imported(project, "saved.json")
    assert metrics(tests["test_sum.py::test_sum"]) == {"time": (500_000, "us")}
    run = project.test("--", "/usr/bin/pytest", "--benchmark-disable")
    assert not any("metrics" in test for test in run.tests.values())


def test_pytest_benchmarks_saved_runs_are_runs_of_one_cell(project):
    project.write("test_sum.py", PYTEST)
    for seconds in ("0.5", "1"):
        project.write("seconds", seconds)
        command = ["/usr/bin/pytest", "--benchmark-autosave"]
        subprocess.run(command, cwd=project.folder, env=project.variables, check=True)
    report = project.json("report", "--import", ".benchmarks", "--compare", "1", "2")
    assert [each["change"] for each in report["unjudged"]] == [1]


@pytest.mark.plain_only
def test_a_parallel_pytest_suite_is_measured_serially_and_its_report_stays_whole(project):
    project.write("test_sum.py", PYTEST)
    project.write("seconds", "0.5")
    commit(project)
    project.write("seconds", "0.75")
    run = project.test("--against", "HEAD", "--", "/usr/bin/pytest", "-n2", "--junitxml=own.xml")
    assert findings(run) == {"time": (1.5, "worse")}
    assert "test_plain" in (project / "own.xml").read_text()


def nvbench_state(name, skipped=False, **summaries):
    listed = [
        {"tag": "nv/" + tag.replace("__", "/"), "data": [{"name": "value", "value": value}]}
        for tag, value in summaries.items()
    ]
    return {"name": name, "summaries": listed or None, "is_skipped": skipped, "skip_reason": "odd"}


def test_nvbench_gives_metrics_as_a_program_and_by_import(project):
    timed = nvbench_state(
        "Device=0 N=2^20",
        cold__time__cpu__mean="9",
        cold__time__gpu__mean="2e-05",
        cold__time__gpu__stdev__relative="inf",
        cold__bw__global__bytes_per_second="3000000000",
        batch__time__gpu__mean="1.5e-05",
    )
    document = {
        "meta": {"version": {"nvbench": {"git_version": "1"}}},
        "devices": [{"name": "H100"}],
        "benchmarks": [{"name": "copy", "states": [timed, nvbench_state("Device=0 N=3", True)]}],
    }
    project.write("saved.json", json.dumps(document, indent=2))
    project.script("bench", 'test "$1" = --json && cp saved.json "$2"')
    project.configure([{"programs": "bench", "args": "--json $GRIDCI_METRICS"}])
    name = "copy[Device=0 N=2^20]"
    expected = {"time": (20, "us"), "batch-time": (15, "us"), "bandwidth": (3, "GB/s")}
    found = metrics(project.test().tests["programs::bench"])
    assert found == {f"{name} {metric}": value for metric, value in expected.items()}
    tests = imported(project, "saved.json")
    assert metrics(tests[name]) == expected and tests["copy[Device=0 N=3]"]["status"] == "skipped"
