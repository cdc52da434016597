"""--against: its findings, its rounds and its gate."""

import json
import signal

import pytest
from comparing import findings, two_versions
from harness import Run, eventually
from mocks import Clock
from planning import commit


def test_each_metric_gets_its_ratio_interval_and_finding(project):
    old = "time 100 us\nrate 50 GB/s higher\nsame 7 x\nunit 900 us\nspills 0 B\ngone 1 s"
    new = "time 110 us\nrate 100 GB/s higher\nsame 7 x\nunit 1.8 ms\nspills 8 B\nadded 2 s"
    base = two_versions(project, old, new)
    run = project.test("--against", "main")
    assert findings(run) == {
        "time": (1.1, "worse"),
        "rate": (2, "better"),
        "same": (1, "unclear"),
        "unit": (2, "worse"),
        "spills": (None, "worse"),
    }
    time = run.result["against"][0]
    assert [time[key] for key in ("test", "low", "high", "old", "new")] == [
        "bench", 1.1, 1.1, 100, 110
    ]  # fmt: skip
    summary = run.result["comparison"]
    assert (summary["ref"], summary["commit"]) == ("main", base)
    assert summary["geometric-mean"] == pytest.approx((1.1 / 2 * 2) ** (1 / 4))
    assert [each["metric"] for each in summary["only-old"]] == ["gone"]
    assert [each["metric"] for each in summary["only-new"]] == ["added"]
    assert "+10.0% to +10.0%" in run.output and "only old" in run.output
    assert run.tests["bench"]["metrics"][0]["value"] == 110


def test_sides_take_turns_in_a_balanced_order_and_the_cells_own_run_is_last(
    project, tmp_path_factory
):
    log = tmp_path_factory.mktemp("log") / "log"
    note = f"cut -d' ' -f2 numbers >>{log}"
    suites = {"bench": f"./bench; {note}", "unit": f"echo unit >>{log}"}
    two_versions(project, "t 1 s", "t 2 s", suites, setup=[{"run": note}], teardown=[{"run": note}])
    assert project.test("--against", "HEAD").result["comparison"]["rounds"] == 6
    words = log.read_text().split()
    assert words[:5] == ["1", "2", "1", "unit", "2"]
    assert {"".join(words[at : at + 4]) for at in (5, 9, 13)} <= {"1221", "2112"}
    assert words[17:] == ["2", "unit", "2", "1"]


def test_nothing_runs_beside_a_measurement(project, tmp_path_factory):
    lock = tmp_path_factory.mktemp("lock") / "lock"
    for name in "ab":
        alone = f"mkdir {lock} && sleep 0.02 && rmdir {lock} && ./bench"
        project.script(f"programs/{name}", f'[ -z "$GRIDCI_OWN_ROOT" ] || {{ {alone}; }}')
    two_versions(project, suites=[{"programs": "programs/*", "workers": 2}])
    assert [each["rounds"] for each in project.test("--against", "HEAD").result["against"]] == [
        6,
        6,
    ]


@pytest.mark.parametrize(
    "new, options, status",
    [
        (103, [], 1),
        (101.5, [], 0),
        (90, [], 0),
        (103, ["--threshold", "5%"], 0),
        (100.5, ["--threshold", "0.1 %"], 1),
        (103, ["--regressions", "allow"], 0),
    ],
)
def test_the_gate_fails_what_is_worse_by_more_than_the_threshold(project, new, options, status):
    two_versions(project, new=f"time {new} us", regressions="fail")
    run = project.test("--against", "HEAD", *options, status=status)
    assert len(run.problems) == status
    assert all("1 metric is worse" in problem for problem in run.problems)


def test_an_override_gives_one_test_its_own_threshold(project):
    suites = {"steady": "./bench", "noisy": "./bench"}
    overrides = [{"tests": "noisy", "threshold": "20%"}]
    two_versions(project, suites=suites, regressions="fail", overrides=overrides, against="HEAD")
    [problem] = project.test(status=1).problems
    assert "1 metric is worse" in problem and "steady, time +10.0%" in problem


def test_a_budget_too_small_to_judge_passes_no_gate(project):
    two_versions(project)
    run = project.test("--against", "HEAD", "--budget", "1ms")
    [entry] = run.result["against"]
    assert [entry[key] for key in ("ratio", "low", "finding", "rounds")] == [
        1.1,
        None,
        "unclear",
        1,
    ]
    assert "that takes 6 rounds" in run.output
    run = project.test("--against", "HEAD", "--budget", "1ms", "--regressions", "fail", status=2)
    assert "that takes 6 rounds" in run.problems[0]


def test_a_large_change_that_is_still_uncertain_passes_no_gate(project):
    """The new side is twice as slow but for every fourth round, which no ten rounds can settle."""
    noisy = "echo >>count; [ $(($(wc -l <count) % 4)) = 0 ] && echo time 50 us || cat numbers"
    Clock(project)
    late = "[ $(wc -l <count) != 11 ] || elapse 300"  # the tenth round outlasts the budget
    bench = f"grep -q 100 numbers && exec ./bench; ({noisy}) >now; ./bench now; {late}"
    two_versions(project, new="time 200 us", suites={"bench": bench}, regressions="fail")
    run = project.test("--against", "HEAD", "--budget", "5m", status=2)
    assert findings(run) == {"time": (2, "unclear")}
    assert "time looks worse (+100.0%)" in run.problems[0] and "--budget" in run.problems[0]


def test_negative_metrics_alone_pass_no_gate(project):
    two_versions(project, "gain -1 dB", "gain -9 dB", against="HEAD")
    assert "nothing to compare" in project.test().result["notes"][0]
    assert "0 or more" in project.test("--regressions", "fail", status=2).problems[0]


def test_a_fixed_benchmark_passes_and_is_counted_as_not_judged(project):
    suites = {"bench": "./bench same", "fixed": "grep -q 110 numbers && ./bench"}
    project.write("same", "time 1 s\n")
    two_versions(project, suites=suites, regressions="fail")
    assert "2 passed; 1 metric not judged; results in" in project.test("--against", "HEAD").output


def test_a_benchmark_that_reports_an_error_fails_the_gate_until_it_is_fixed(project):
    def write(**keys):
        entries = [{"name": "A", "real_time": 1}, {"name": "B", "real_time": 1, **keys}]
        project.write("report", json.dumps({"context": {}, "benchmarks": entries}))

    write()
    two_versions(project, suites={"bench": 'cp report "$BENCHMARK_OUT"'}, regressions="fail")
    write(error_occurred=True, error_message="wrong sum")
    [problem] = project.test("--against", "HEAD", status=1).problems
    assert "bench: B reported an error: wrong sum" in problem
    project.test("--against", "HEAD", "--regressions", "allow")
    commit(project)
    write()
    project.test("--against", "HEAD")


def test_the_gate_names_a_time_before_a_rate(project):
    two_versions(project, "rate 9 B/s higher\ntime 1 s", "rate 2 B/s higher\ntime 4 s")
    run = project.test("--against", "HEAD", "--regressions", "fail", status=1)
    assert "bench, time +300.0%" in run.problems[0]


def test_the_old_side_is_set_up_by_its_own_project_file(project):
    setup = "echo 'time %d us' >built"
    two_versions(project, suites={"bench": "./bench built"}, setup=[{"run": setup % 10}])
    project.configure({"bench": "./bench built"}, setup=[{"run": setup % 5}])
    assert findings(project.test("--against", "HEAD")) == {"time": (0.5, "better")}


def test_a_commit_without_the_project_file_gets_the_present_one(project):
    two_versions(project)
    (project / "gridci.yml").unlink()
    project.write("numbers", "time 55 us\n")
    commit(project)
    project.write("numbers", "time 110 us\n")
    project.configure({"bench": "cd ${{ github.workspace }}; ./bench"})
    assert findings(project.test("--against", "HEAD")) == {"time": (2, "worse")}


def test_a_command_is_compared_even_by_its_full_path(project):
    two_versions(project)
    run = project.test("--against", "HEAD", "--", project / "bench", project / "numbers")
    assert findings(run) == {"time": (1.1, "worse")}


def test_a_program_that_was_built_by_hand_is_missed_with_advice(project):
    two_versions(project)
    project.script("built", "./bench")
    [problem] = project.test("--against", "HEAD", "--", "./built", status=2).problems
    assert "build the rest in `setup`" in problem


def test_a_command_runs_in_the_old_sides_own_cell(project):
    project.write(".gitignore", "built\n")
    two_versions(project, setup=[{"run": "cp numbers built"}], name="cpu")
    call = ["--against", "HEAD", "--cell", "cpu", "--", "./bench", "built"]
    assert findings(project.test(*call)) == {"time": (1.1, "worse")}
    project.write("built", "time 120 us\n")
    assert findings(project.test("--no-setup", *call)) == {"time": (1.2, "worse")}


def test_a_kernel_is_compiled_for_each_side_though_they_share_the_cache(project):
    project.write("one.cu", 'extern "C" __global__ void one(float *x) { *x = 100; }')
    project.write(
        "one_test.c",
        r"""
        #include <gridci.h>
        #include <stdio.h>
        #include <stdlib.h>
        GC_TEST(writes, GC_KERNEL(one, "one.cu"), GC_BENCHMARK())
        {
            gc_buffer *x = gc_output(gc_f32, 1);
            gc_launch(one, gc_grid(1), gc_block(1), x);
            FILE *file = fopen(getenv("GRIDCI_METRICS"), "a");
            fprintf(file, "{\"name\":\"x\",\"value\":%g,\"better\":\"lower\"}\n", x->values[0]);
            fclose(file);
            gc_assert(x->values[0] > 0);
        }
        """,
    )
    commit(project)
    project.write("one.cu", 'extern "C" __global__ void one(float *x) { *x = 110; }')
    run = project.test(
        "--device", "cpu", "--against", "HEAD", "--budget", "1ms", "--", "one_test.c"
    )
    assert findings(run)["x"][0] == 1.1 and "time" in findings(run)


def test_an_old_side_that_cannot_be_set_up_passes_no_gate_and_blames_no_code(project):
    two_versions(project, setup=[{"run": "echo no luck; grep 110 numbers"}], against="HEAD")
    run = project.test()
    assert "cannot compare with" in run.result["notes"][0]
    run = project.test("--regressions", "fail", status=2)
    assert run.statuses == {"bench": "passed"} and "no luck" in run.output
    project.test("--against", "HEAD", status=2)


def test_a_test_that_fails_only_while_it_is_measured_is_red(project):
    fail = (
        "grep -q 100 numbers || { echo >>count; [ $(wc -l <count) != 3 ]; } || { echo oh; false; }"
    )
    two_versions(project, suites={"bench": f"./bench; {fail}"})
    run = project.test("--against", "HEAD", status=1)
    assert "while it was measured, bench" in run.problems[0] and "| oh" in run.output


def test_a_failing_test_does_not_keep_the_others_from_being_compared(project):
    two_versions(project, suites={"bench": "./bench", "broken": "./bench; grep -q 100 numbers"})
    run = project.test("--against", "HEAD", status=1)
    assert run.not_passed == {"broken": "failed"} and not run.problems
    assert findings(run) == {"time": (1.1, "worse")}


def test_wrong_calls_are_refused(project):
    two_versions(project, suites={"unit": "true"})
    assert "no branch, tag or commit 'mian'" in project.refuses("test", "--against", "mian")
    assert "goes with --against" in project.refuses("test", "--regressions", "fail")
    assert "percentage" in project.refuses("test", "--threshold", "2")
    assert "--failed" in project.refuses("test", "--against", "HEAD", "--failed")
    assert "no test gives a metric" in project.test("--against", "HEAD", status=2).problems[0]


def test_run_compares_each_cell_and_one_without_metrics_is_no_fault(project):
    suites = {"bench": "${{ matrix.command }}"}
    two_versions(project, suites=suites, matrix={"command": ["./bench", "true"]})
    document = project.json("run", "--against", "HEAD")
    [entry] = document["against"]
    assert (entry["cell"], entry["ratio"], entry["finding"]) == ("test (./bench)", 1.1, "worse")
    project.gridci("run", "--against", "HEAD", "--regressions", "fail", status=1)


def test_shards_compare_each_test_once(project):
    two_versions(project, suites=dict.fromkeys("abc", "./bench"))
    runs = [project.test("--against", "HEAD", "--shard", f"{i}/2") for i in (1, 2)]
    assert sorted(each["test"] for run in runs for each in run.result["against"]) == ["a", "b", "c"]


def test_an_interruption_keeps_the_rounds_so_far(project):
    stall = "grep -q 100 numbers || { echo >>count; [ $(wc -l <count) != 4 ] || sleep 60; }"
    two_versions(project, suites={"bench": f"./bench; {stall}"}, regressions="fail")
    with project.start("test", "--against", "HEAD", "--out", "out") as process:
        count = project / "count"
        assert eventually(lambda: count.exists() and len(count.read_text()) == 4)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 128 + signal.SIGINT
    run = Run(project / "out")
    assert run.result["against"][0]["rounds"] == 2 and not run.problems


def test_a_job_and_the_checks_summary_show_the_table(project, tmp_path_factory):
    two_versions(project, old="<b> 100 us", new="<b> 110 us")
    summary = tmp_path_factory.mktemp("job") / "summary"
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    project.test("--against", "HEAD", env=env)
    assert "<td>&#60;b&#62;</td><td>100 us</td><td>110 us</td>" in summary.read_text()
    report = ["report", "--import", "out", "--base", "main", "--check"]
    assert "+10.0% to +10.0%" in project.gridci(*report, "--format", "markdown").stdout
    assert json.loads(project.gridci(*report, "--json").stdout)["against"][0]["ratio"] == 1.1
