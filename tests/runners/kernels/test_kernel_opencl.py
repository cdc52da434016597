"""OpenCL C, on a GPU if there is one, and otherwise on two of PoCL's devices."""

import pytest


@pytest.fixture(autouse=True)
def two_devices(project, kernel_cache):
    project.variables.update(POCL_DEVICES="pthread pthread", POCL_CACHE_DIR=str(kernel_cache))
    project.variables["ASAN_OPTIONS"] += ":detect_leaks=0"  # PoCL and its LLVM have many


def test_kernels_are_run_guarded_and_timed(kernels):
    run = kernels("opencl_test.c", device="opencl", status=1)
    assert run.statuses["shifts[T=f32,displace=0]"] == "passed"
    assert "1 element past the end of y" in run.message("shifts[T=f32,displace=1]")
    assert "1 element before the start of y" in run.message("shifts[T=f32,displace=-1]")
    assert "but the kernel takes a pointer to f32" in run.message("wrong_type[T=f32]")
    assert run.metrics("timed[T=f32]")["time"]["value"] > 0
    assert run.message("in_cuda_c") == "opencl cannot run CUDA C"
    alone = len(run.result["health"]["devices"]) == 1
    assert run.statuses["on_two_devices[T=f32]"] == ("skipped" if alone else "passed")


def test_an_error_is_at_the_users_line(project, kernels):
    project.write("opencl.cl", b"\n\nT x = ;")
    run = kernels("opencl_test.c", "--tests", "*timed*", device="opencl", status=1)
    assert run.message("timed[T=f32]") == "opencl.cl does not compile"
    assert "opencl.cl:3:" in run.log("timed[T=f32]")
