"""A suite's flags, which are nvcc's, on `cpu` and on a mock for the driver."""

import pytest
from mocks import Nvidia

TEST = """
    #include <gridci.h>
    GC_TEST(t, GC_KERNEL(k, "k.cu"))
    {
        gc_buffer *y = gc_zeros(gc_i32, 1);
        gc_launch(k, gc_grid(1), gc_block(1), y);
        gc_assert(y->values[0] == 6);
    }
    """


@pytest.fixture
def with_flags(project):
    project.write("k_test.c", TEST)

    def run(flags, device="cpu", status=0, **env):
        project.configure([{"name": "s", "kernels": "k_test.c", "flags": flags}], device=device)
        return project.test("--health", "off", status=status, env=env)

    return run


@pytest.mark.parametrize(
    "flags, start",
    [
        ("--define-macro=A=2 --define-macro B=3", ""),
        ("-DA=2,B=3", ""),
        ([r"-DA=max(1\,2)", "-D", "B=3"], ""),
        ("-DA=2 -DB=3 -DC -UC", "#ifdef C\n#error\n#endif"),
        ("-isystem headers", "#include <six.h>"),
        ("--include-path=nowhere,headers", "#include <six.h>"),
        ("-include headers/six.h", ""),
        ("-Iheaders --pre-include six.h", ""),
    ],
)
def test_cpu_takes_the_preprocessors_in_every_form(project, with_flags, flags, start):
    project.write("headers/six.h", "#include <cublas_v2.h>\n#define A 2\n#define B 3\n")
    project.write("k.cu", start + "\n__global__ void k(int *y) { *y = A * B; }")
    assert list(with_flags(flags, CUDA_HOME="/nonexistent").statuses.values()) == ["passed"]


def test_ndebug_turns_assertions_off_on_cpu(project, with_flags):
    project.write("k.cu", "#include <cassert>\n__global__ void k(int *y) { assert(*y); *y = 6; }")
    with_flags("-DNDEBUG")
    assert "assert(*y) failed" in with_flags("-O3", status=1).output


@pytest.mark.integration
def test_a_file_of_options_is_in_the_caches_key(project, with_flags, nvcc):
    Nvidia(project)
    project.write("k.cu", "__global__ void k(int *y) { *y = A; }")
    project.write("options", "-DA=6")
    assert "loading the kernel" in with_flags("-x cu -c -optf=options", "cuda", 3).output
    project.write("options", "-DB=6")
    assert "k.cu does not compile" in with_flags("-x cu -c -optf=options", "cuda", 1).output


@pytest.mark.integration
def test_a_new_system_header_that_hides_another_is_seen(project, with_flags, nvcc):
    Nvidia(project)
    project.write("k.cu", "#include <six.h>\n__global__ void k(int *y) { *y = A; }")
    project.write("second/six.h", "#define A 6")
    assert "loading the kernel" in with_flags("-isystem first,second", "cuda", 3).output
    project.write("first/six.h", "")
    assert "k.cu does not compile" in with_flags("-isystem first,second", "cuda", 1).output


@pytest.mark.integration
def test_a_folder_with_a_comma_is_one_folder(project, with_flags, nvcc):
    Nvidia(project)
    project.write("k.cu", "#include <six.h>\n__global__ void k(int *y) { *y = A; }")
    project.write("a, b/six.h", "#define A 6")
    project.configure([{"name": "s", "kernels": "k_test.c", "include": ["a, b"]}], device="cuda")
    run = project.test("--health", "off", "--compiler", "nvcc", status=3)
    assert "loading the kernel" in run.output


@pytest.mark.integration
@pytest.mark.parametrize(
    "flags", ["-std=c++11 -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror", "-x cu -dc"]
)
def test_a_launcher_builds_with_the_flags_of_a_real_build(project, with_flags, nvcc, flags):
    Nvidia(project)
    project.write(
        "k.cu",
        """
        __global__ void k() {}
        void plain(const dim3 &grid) { k<<<grid, 1>>>(); }
        cudaError_t checked(int &&, float *) { return cudaSuccess; }
        bool truth() { return true; }
        dim3 other() { return dim3(); }
        """,
    )
    names = ["plain", "checked", "truth", "other"]
    clauses = ", ".join(f'GC_LAUNCHER({name}, "k.cu")' for name in names)
    project.write(
        "k_test.c", f'#include <gridci.h>\nGC_TEST(t, GC_KERNEL(k, "k.cu"), {clauses}) {{}}'
    )
    assert "starting CUDA's runtime" in with_flags(flags, "cuda", 3).output
