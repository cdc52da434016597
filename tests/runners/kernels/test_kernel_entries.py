"""What a test names in a file besides kernels: variables and launchers."""

import pytest


@pytest.mark.parametrize("case", ["array_struct_and_pointer", "set_twice_and_read_back"])
def test_kernels_see_the_variables_that_a_test_sets(sample, device, case):
    run = sample("variables_test.c", device, status=1)
    assert run.statuses[case] == "passed", run.message(case)


def test_a_variable_is_set_only_until_its_case_ends(kernels, device):
    run = kernels("variables_test.c", "--workers", 1, "--relaunches", 1, device=device, status=1)
    assert run.statuses["earlier_values_are_back"] == "passed"


@pytest.mark.parametrize(
    "case, words",
    {
        "too_large": "weights is given 20 bytes, but holds 16",
        "wrong_type": "weights is given a buffer of f16, but holds f32",
        "number_for_array": "weights is an array, which takes a buffer",
        "kernel_for_variable": "this is not a GC_VARIABLE",
    }.items(),
)
def test_a_value_that_does_not_fit_is_refused(sample, device, case, words):
    assert words in sample("variables_test.c", device, status=1).message(case)


def test_nvrtc_has_variables_too(project, kernels, gpu):
    text = (project / "library.cu").read_text()
    project.write("library.cu", text[: text.index("template <typename T>\nint launch")] + "}")
    run = kernels("variables_test.c", "--compiler", "nvrtc", device="cuda", status=1)
    assert run.statuses["array_struct_and_pointer"] == "passed"
    assert run.statuses["set_twice_and_read_back"] == "passed"


def test_a_launcher_is_skipped_on_cpu(sample):
    run = sample("launchers_test.c", status=1)
    assert set(run.statuses.values()) == {"skipped"}
    assert run.message("refused") == "cpu cannot run a launcher, which is CUDA's host code"


def test_a_launcher_is_judged_by_what_it_starts(sample, gpu):
    run = sample("launchers_test.c", "cuda", status=1)
    assert set(run.not_passed) == {"refused", "overruns"}
    assert "launch: the launcher failed: invalid" in run.message("refused")
    assert "launch writes 1 element past the end of y" in run.message("overruns")


def test_a_launchers_time_covers_its_own_streams(sample, gpu):
    run = sample("launchers_test.c", "cuda", status=1)
    assert run.metrics("waits[aside=true,cycles=1000000]")["time"]["value"] > 200


def test_a_tensor_map_is_skipped_on_cpu_and_its_box_is_checked(project, kernels):
    project.write(
        "map_test.c",
        """
        #include <gridci.h>
        GC_TEST(right) { gc_tensor_map(gc_input(gc_f32, 8, 8), .box = {4, 4}); }
        GC_TEST(wrong) { gc_tensor_map(gc_input(gc_f32, 8, 8), .box = {4}); }
        """,
    )
    run = kernels("map_test.c", status=1)
    assert (run.statuses["right"], run.message("right")) == ("skipped", "cpu has no tensor maps")
    assert "the box needs a size for each of the 2 dimensions" in run.message("wrong")
