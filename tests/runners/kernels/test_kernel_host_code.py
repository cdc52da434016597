"""Files that mix host and device code, on which `cpu` must agree with a GPU or skip."""

import pytest

NO_NVCC = {"CUDA_HOME": "/nonexistent"}


def test_a_mixed_file_has_the_same_verdicts_everywhere(kernels, device):
    run = kernels("mixed_test.c", device=device, status=1, env=NO_NVCC if device == "cpu" else {})
    assert run.not_passed == dict.fromkeys(
        ["returns_early[threads=96]", "shares[bytes=0]", "loads[offset=1]"], "failed"
    )
    assert "the launch was refused" in run.message("returns_early[threads=96]")
    assert "illegal" in run.message("shares[bytes=0]")
    assert "misaligned address" in run.message("loads[offset=1]")


def test_what_nvcc_provides_unasked_is_there(kernels, device):
    run = kernels("unasked_test.c", device=device, env=NO_NVCC if device == "cpu" else {})
    assert list(run.statuses.values()) == ["passed"] * 4


def test_a_device_function_is_no_kernel(project, kernels, device):
    project.write("scale.cu", (project / "scale.cu").read_text().replace("global", "device"))
    assert kernels("scale_test.c", device=device, status=1).statuses == {"scales": "failed"}


def test_the_toolkits_headers_are_hidden_and_the_projects_are_not(project, kernels):
    project.write("headers/cuda/own.cuh", "#define SCALED factor *")
    names = ["cuda/type_traits", "texture_types.h", "npp.h", "cuda/own.cuh"]
    text = (project / "scale.cu").read_text().replace("factor *", "SCALED")
    project.write("scale.cu", "".join(f"#include <{name}>\n" for name in names) + text)
    run = kernels("scale_test.c", env={**NO_NVCC, "CPATH": str(project / "headers")})
    assert run.statuses == {"scales": "passed"}


def with_body(project, kernels, body, env):
    text = (project / "scale.cu").read_text().replace("{", "{" + body, 1)
    project.write("scale.cu", "#include <cooperative_groups.h>\n" + text)
    return kernels("scale_test.c", status=1, env=env)


@pytest.mark.parametrize(
    "body, status, message",
    [
        ("sinpif(1);", "skipped", "cpu cannot run sinpif"),
        ("__nv_fp8x4_e4m3 packed;", "skipped", "cpu cannot run __nv_fp8x4_e4m3"),
        (
            "namespace g = cooperative_groups; g::this_grid();",
            "skipped",
            "of namespace cooperative_groups",
        ),
        ('asm("" : "=r"(n) : "0"(64));', "skipped", "cpu cannot run inline PTX"),
        ("__syncthread(); sinpif(1);", "failed", "scale.cu does not compile"),
        ("1 / norm;", "failed", "scale.cu does not compile"),
        ("__shared__ float tile[12289];", "failed", "scale.cu does not compile"),
    ],
)
def test_what_cpu_lacks_is_skipped_and_a_mistake_fails(project, kernels, body, status, message):
    run = with_body(project, kernels, body, NO_NVCC)
    assert run.statuses["scales"] == status
    assert message in run.message("scales")


def test_a_kernel_that_cpu_cannot_run_hides_no_other_of_its_file(project, kernels):
    bodies = {"unsupported": "sinpif(1)", "right": "2", "wrong": "3"}
    kernel = "__global__ void %s(float *y) { *y = %s; }\n"
    test = """GC_TEST(%s, GC_KERNEL(k, "three.cu", "%s")) {
        gc_buffer *y = gc_output(gc_f32, 1);
        gc_launch(k, gc_grid(1), gc_block(1), y);
        y->expected[0] = 2;
        gc_check(y);
    }\n"""
    project.write("three.cu", "".join(kernel % each for each in bodies.items()))
    tests = "".join(test % (name, name) for name in bodies)
    project.write("three_test.c", "#include <gridci.h>\n" + tests)
    run = kernels("three_test.c", status=1, env=NO_NVCC)
    assert run.statuses == {"unsupported": "skipped", "right": "passed", "wrong": "failed"}


def test_a_parameter_of_a_type_that_cpu_lacks_is_a_skip(project, kernels):
    project.write("scale.cu", "__global__ void scale(cudaTextureObject_t texture) {}")
    run = kernels("scale_test.c", status=1, env=NO_NVCC)
    assert run.message("scales") == "cpu cannot run cudaTextureObject_t"


def test_nvcc_settles_what_cpu_cannot_compile(project, kernels, nvcc):
    run = with_body(project, kernels, "__builtin_assume_aligned(x, 4); __hisinf(__half());", {})
    assert run.statuses["scales"] == "skipped"
    assert "cpu cannot compile what nvcc can: scale.cu:" in run.message("scales")


def test_nvcc_finds_an_error_in_a_kernel_that_no_test_names(project, kernels, nvcc):
    project.write("scale.cu", (project / "scale.cu").read_text() + "__global__ void f() { slip; }")
    assert kernels("scale_test.c", status=1).message("scales") == "scale.cu does not compile"
