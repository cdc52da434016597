"""Timed cases. These look at how the metrics relate, never at how fast anything was."""

import json

import pytest

SMALL, LARGE = "scales[n=1000,right=true]", "scales[n=200000,right=true]"


def test_metrics_have_units_and_directions(sample, device):
    metrics = sample("timed_test.c", device, status=1).metrics(SMALL)
    assert {name: (metric["unit"], metric["better"]) for name, metric in metrics.items()} == {
        "time": ("us", "lower"),
        "bandwidth": ("GB/s", "higher"),
        "throughput": ("TFLOP/s", "higher"),
        "speed-up": ("x", "higher"),
    }
    microseconds = metrics["time"]["value"]
    assert metrics["time"]["spread"] >= 0
    assert metrics["bandwidth"]["value"] == pytest.approx(8000 / microseconds / 1e3, rel=1e-3)
    assert metrics["throughput"]["value"] == pytest.approx(1000 / microseconds / 1e6, rel=1e-3)


def test_the_baseline_has_no_speed_up_and_a_failed_case_no_metrics(sample, device):
    run = sample("timed_test.c", device, status=1)
    assert set(run.metrics(LARGE)) == {"time", "bandwidth", "throughput"}
    assert [run.metrics(name) for name in run.not_passed] == [{}, {}]


def test_a_baseline_that_was_not_chosen_is_still_timed(kernels):
    run = kernels("timed_test.c", "--tests", f"*{SMALL}")
    assert list(run.tests) == [SMALL]
    assert len(run.tests[SMALL]["metrics"]) == 4
    assert run.metrics(SMALL)["speed-up"]["value"] > 1  # of 200 times less work


@pytest.mark.parametrize("end", ["", "if (!right) __builtin_trap();"], ids=["wrong", "crashed"])
def test_a_failed_baseline_costs_only_itself(project, kernels, end):
    text = (project / "timed_test.c").read_text().replace("gc_check(y);", end + "gc_check(y);")
    project.write("timed_test.c", text.replace('"n=200000"', '"n=1000, right=false"'))
    run = kernels("timed_test.c", "--tests", "*right=true*")
    assert run.statuses == {SMALL: "passed", LARGE: "passed"}
    assert "speed-up" not in run.metrics(SMALL)


def test_a_benchmark_is_alone_and_starts_each_run_from_the_same_state(project, kernels):
    project.write("once.cu", "__global__ void once(int *runs) { assert(++*runs == 1); }")
    project.write(
        "alone_test.c",
        """
        #include <gridci.h>
        #include <unistd.h>
        static void work(const char *mine, const char *others)
        {
            FILE *mark = fopen(mine, "wx");
            usleep(50000);
            gc_assert(mark && access(others, F_OK) != 0 && unlink(mine) == 0 && fclose(mark) == 0);
        }
        GC_TEST(plain) { work("plain", "timed"); }
        GC_TEST(timed, GC_KERNEL(once, "once.cu"), GC_BENCHMARK())
        {
            gc_launch(once, gc_grid(1), gc_block(1), gc_zeros(gc_i32, 1));
            work("timed", "plain");
        }
        """,
    )
    run = kernels("alone_test.c", "--workers", 2)
    assert (run.outcomes("plain"), run.outcomes("timed")) == (["passed"], ["passed"])
    assert list(run.metrics("timed")) == ["time"]


def test_metrics_are_printed_for_people(project):
    figures = {
        "9590 us +/- 4.2%": (9590.2, 400.3, "us"),
        "0.00004299 TFLOP/s +/- 1.4%": (4.2991e-5, 6.1e-7, "TFLOP/s"),
        "1234568 tokens": (1234567.8, None, "tokens"),
        "1.279x": (1.2791, None, "x"),
        "-100 ms +/- 0.0%": (-99.999, 0, "ms"),
        "0 errors": (0, 1, "errors"),
        "3e-200 J": (3e-200, None, "J"),
    }
    lines = [
        json.dumps(
            {"name": f"m{i}", "value": value, "spread": spread, "unit": unit, "better": "lower"}
        )
        for i, (value, spread, unit) in enumerate(figures.values())
    ]
    project.write("lines", "\r\n \r\n".join(lines).encode("utf-16"))
    project.configure({"t": 'cp lines "$GRIDCI_METRICS"'})
    output = project.test().output
    assert "".join(f"    m{i} {text}\n" for i, text in enumerate(figures)) in output
    assert "left out" not in output
