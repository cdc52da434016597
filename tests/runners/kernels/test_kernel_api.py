"""gridci.h as a test's author meets it: names, arguments, comparisons and guards."""

import re

import pytest
from mocks import Nvidia


def test_right_uses_pass(sample, device):
    run = sample("api_test.c", device)
    assert set(run.not_passed) == {"needs_an_architecture", "needs_devices", "skips_itself"}
    assert len(run.tests) == 32


def test_cases_are_named_by_their_values(sample):
    run = sample("api_test.c")
    assert [name for name in run.tests if name.startswith("named")] == [
        "named[mode=fast,scale=0.5,size={2,3},n=-1,flag=true]",
        "named[mode=fast,scale=0.5,size={2,3},n=0,flag=true]",
    ]
    assert run.tests["without_clauses"]["id"] == "kernels::api_test.c::without_clauses"


def test_a_skip_gives_its_reason(sample):
    run = sample("api_test.c")
    assert set(run.not_passed.values()) == {"skipped"}
    assert (
        run.message("needs_an_architecture") == "it needs gfx942 or sm_35, and this device is cpu"
    )
    assert run.message("needs_devices") == "it needs 64 devices, and cpu has 1 here"
    assert run.message("skips_itself") == "not on day 7"


@pytest.mark.parametrize(
    "case, words",
    {
        "checks_nothing": "the case checked nothing",
        "asserts": "gc_assert(1 + 1 == 3)",
        "too_few_arguments": "store takes 3 arguments, not 2",
        "wrong_buffer_type": "is a buffer of f16, but the kernel takes a pointer to f32",
        "fraction_for_an_int": "argument 2 of store is 0.5, but the kernel takes i32",
        "too_wide_for_an_int": "argument 2 of store is 4294967296",
        "host_pointer": "argument 1 of store is the host's memory",
        "wrong_struct": "is 8 bytes, but the kernel takes a struct of 24 bytes",
        "empty_grid": "with a gc_grid of 0",
        "no_block": "needs a gc_grid and a gc_block",
        "huge_block": "a block has at most 1024 threads",
        "undeclared_device": "with a gc_device of 1; that is from 0 to 0",
        "never_waits": "no gc_wait follows this gc_queue",
        "expects_nothing": "y->expected was never set for y[1, 0]",
        "checks_an_input": "x is an input",
        "negative_size": "cannot have a size of -4",
        "beyond_all_memory": "more than the host can hold",
        "measures_without_a_benchmark": "gc_measure is for a test with a GC_BENCHMARK()",
        "compares_with_itself": "y is compared with itself",
        "transposed_reference": "y has the shape (2, 3), and its reference (3, 2)",
        "unwritten_reference": "4 of the 4 values of the reference were never written",
    }.items(),
)
def test_a_mistake_in_a_test_is_named_with_its_line(sample, case, words):
    run = sample("mistakes_test.c", status=1)
    assert run.statuses[case] == "failed"
    assert re.match(r"mistakes_test\.c:\d+: ", run.message(case))
    assert words in run.message(case)


def test_a_failure_is_placed_at_its_call(sample):
    test = sample("mistakes_test.c", status=1).tests["asserts"]
    assert (test["file"], test["line"]) == ("mistakes_test.c", 13)


def test_the_default_tolerances_are_pytorchs(sample):
    run = sample("compare_test.c", status=1)
    cases = {name: status for name, status in run.statuses.items() if "tolerance" in name}
    assert len(cases) == 16
    assert cases == {name: "passed" if "0.99" in name else "failed" for name in cases}


def test_fp8_and_integers_are_exact_after_rounding(sample):
    run = sample("compare_test.c", status=1)
    assert [status for name, status in run.statuses.items() if "one_step" in name] == ["failed"] * 3
    assert run.statuses["rounds_what_is_expected"] == "passed"
    assert "is 1 and not 257" in run.message("too_large_for_the_type")
    assert "too large for a double" in run.message("too_large_for_a_double")


def test_no_tolerance_lets_nan_or_infinity_through(sample):
    run = sample("compare_test.c", status=1)
    assert [name for name in run.tests if "not_finite" in name and name not in run.not_passed] == [
        "not_finite[actual=inf,expected=inf]",
        "not_finite[actual=1,expected=1]",
    ]
    assert "never written" in run.message("poison_is_no_nan_of_the_kernels")


def test_a_mismatch_gives_the_count_the_worst_element_and_the_seed(sample):
    run = sample("compare_test.c", status=1)
    assert run.message("finds_the_worst").endswith(
        "13 of the 600 values of y are wrong; at worst, y[17, 4] is 0 and not -9 "
        "(atol 0, rtol 0, GRIDCI_SEED=0)"
    )
    assert run.log("finds_the_worst").splitlines()[1] == "y[1, 21] is 0 and not 1"


def test_the_seed_in_a_message_repeats_it(project, kernels):
    project.write(
        "seed_test.c",
        """
        #include <gridci.h>
        GC_TEST(t) { gc_buffer *y = gc_inout(gc_f64, 1); y->expected[0] = 9; gc_check(y); }
        """,
    )

    def message(seed):
        return kernels("seed_test.c", status=1, env={"GRIDCI_SEED": seed}).message("t")

    first = message("random")
    assert message(re.search(r"GRIDCI_SEED=(\d+)", first)[1]) == first
    assert message("").split("(atol")[0] != first.split("(atol")[0]


def test_a_bad_seed_is_refused(project, kernels):
    command = ["test", "--device", "cpu", "--as", "kernels", "--", "api_test.c"]
    process = project.gridci(*command, env={"GRIDCI_SEED": "1e3"}, status=2)
    assert "GRIDCI_SEED is '1e3'; it must be a whole number" in process.stdout + process.stderr


@pytest.mark.parametrize(
    "source, words",
    [
        ("int nothing;", "the file has no GC_TEST"),
        ("GC_TEST(t, GC_PARAM(int, n, 1, 1)) {}", "two cases are named bad_test.c::t[n=1]"),
        ("GC_TEST(t, GC_RANGE(n, 2, 1)) {}", "t: n has no values"),
        ("GC_TEST(t, GC_RANGE(n, 1, 2000), GC_RANGE(m, 1, 2000)) {}", "more than the limit"),
        ("GC_TEST(t, GC_TYPE(T, 99)) {}", "a value of T is not a gc_type"),
        ('GC_TEST(t, GC_RANGE(n, 10, 11), GC_BENCHMARK("n=1")) {}', "no case of t has n=1;"),
        ("void gone(void);\nGC_TEST(t) { gone(); }", "undefined symbol: gone"),
    ],
)
def test_a_file_that_cannot_be_listed_is_one_failed_test(project, kernels, source, words):
    project.write("bad_test.c", f"#include <gridci.h>\n{source}\n")
    run = kernels("bad_test.c", status=1)
    assert run.statuses == {"bad_test.c": "failed"}
    assert words in run.message("bad_test.c")


def test_a_case_gets_the_devices_that_it_asks_for(project, kernels):
    Nvidia(project, count=4)
    project.write(
        "devices_test.c",
        """
        #include <gridci.h>
        #include <stdlib.h>
        GC_TEST(one) { gc_skip("%s", getenv("CUDA_VISIBLE_DEVICES") ?: "0,1,2,3"); }
        GC_TEST(three, GC_DEVICES(3)) { gc_skip("%s", getenv("CUDA_VISIBLE_DEVICES")); }
        GC_TEST(five, GC_DEVICES(5)) {}
        GC_TEST(hopper, GC_ARCHITECTURE("sm_90a")) { gc_assert(!gc_device_is("sm_100+")); }
        """,
    )
    run = kernels("devices_test.c", device="cuda")
    assert [len(run.message(name).split(",")) for name in ("one", "three")] == [4, 3]
    assert run.message("five") == "it needs 5 devices, and cuda has 4 here"
    assert run.statuses["hopper"] == "passed"


def test_cases_run_only_on_devices_of_the_architecture_that_they_are_compiled_for(project, kernels):
    Nvidia(project, count=3)[1].set(capability_major=8)
    project.write(
        "mixed_test.c",
        """
        #include <gridci.h>
        #include <stdlib.h>
        GC_TEST(one, GC_RANGE(n, 1, 30)) { gc_skip("%s", getenv("CUDA_VISIBLE_DEVICES") ?: "0"); }
        GC_TEST(two, GC_DEVICES(2)) { gc_skip("%s", getenv("CUDA_VISIBLE_DEVICES")); }
        GC_TEST(three, GC_DEVICES(3)) { gc_assert(true); }
        GC_TEST(passes) { gc_assert(true); }
        """,
    )
    run = kernels("mixed_test.c", "--workers", "3", device="cuda")
    assert {run.message(f"one[n={n}]")[0] for n in range(1, 31)} <= {"0", "2"}
    assert sorted(run.message("two").split(",")) == ["0", "2"]
    assert run.message("three") == "it needs 3 devices, and cuda has 2 here"
    assert "compiled for sm_90, so it does not use device 1 (sm_80)" in run.output


def test_among_many_quick_cases_each_is_blamed_only_for_itself(project, kernels):
    project.write(
        "many_test.c",
        """
        #include <gridci.h>
        #include <stdlib.h>
        GC_TEST(t, GC_RANGE(n, 1, 400))
        {
            char path[4096];
            snprintf(path, sizeof path, "%s/mine", getenv("TMPDIR"));
            printf("case %d\\n", n);
            if (n == 100)
                abort();
            if (n == 200)
                exit(0);
            gc_assert(n != 300 && (n % 50 > 1 || fopen(path, "wx")));
        }
        """,
    )
    run = kernels("many_test.c", "--workers", 1, status=1)
    ends = {name: run.outcomes(name)[0] for name in run.not_passed}
    assert ends == {"t[n=100]": "crashed", "t[n=200]": "failed", "t[n=300]": "failed"}
    assert [run.log(name, 0) for name in ends] == ["case 100\n", "case 200\n", "case 300\n"]


@pytest.mark.parametrize("times, status", [(3, 0), (1000, 3)])
def test_a_worker_waits_a_little_for_a_full_device(project, kernels, times, status):
    Nvidia(project)[0].set(open_error=2, open_error_times=times)
    project.write("open_test.c", "#include <gridci.h>\nGC_TEST(t) { gc_assert(true); }\n")
    run = kernels("open_test.c", device="cuda", status=status)
    assert run.outcomes("t")[0] == ("machine" if status else "passed")


def test_a_c_file_after_the_dashes_is_a_kernel_test(project, kernels):
    run = project.test("--device", "cpu", "--", "scale_test.c")
    assert {name.split("::")[0] for name in run.tests} == {"kernels"} and not run.not_passed
