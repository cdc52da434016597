"""From a kernel's file to its binary: languages, headers, errors and deadlines."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from mocks import Clock

SAMPLES = Path(__file__).parent / "samples"


def use_source(project, name):
    text = (project / "scale_test.c").read_text()
    project.write("scale_test.c", text.replace('"scale.cu"', f'"{name}"'))


def prepend(project, name, text):
    project.write(name, text + (project / name).read_text())


def test_a_syntax_error_fails_at_the_users_line(project, kernels, device):
    project.write("scale.cu", b'\n\n__global__ void scale() {\n asm("nop;");\n int x = ;\n}')
    run = kernels("scale_test.c", device=device, status=1)
    assert run.message("scales") == "scale.cu does not compile"
    assert ("scale.cu:5:" if device == "cpu" else "scale.cu(5)") in run.log("scales")


def test_what_nvcc_provides_is_there(kernels, device):
    assert kernels("ordinary_test.c", device=device).statuses == {"uses_the_libraries": "passed"}


def test_a_file_in_utf_16_is_named_as_such(project, kernels):
    project.write("scale.cu", "// nothing".encode("utf-16"))
    message = kernels("scale_test.c", status=1).message("scales")
    assert "scale.cu is UTF-16, and must be saved as UTF-8" in message


def test_files_may_be_saved_by_windows_in_any_folder(project, kernels, device):
    project.write("scale.cu", '#include "real.cuh"\n')
    shutil.copy(SAMPLES / "scale.cu", project / "real.cuh")
    for name in ["scale.cu", "real.cuh", "scale_test.c"]:
        text = (project / name).read_text().replace("\n", "\r\n")
        project.write(f"mes noyaux é/{name}", text.encode("utf-8-sig"))
        (project / name).unlink()
    assert kernels("mes noyaux é/scale_test.c", device=device).statuses == {"scales": "passed"}


def test_an_error_in_a_test_file_is_at_its_line(project, kernels):
    project.write("bad_test.c", "#include <gridci.h>\nGC_TEST(t)\n{\n    gc_check(nothing);\n}\n")
    assert "bad_test.c:4:" in kernels("bad_test.c", status=1).log("bad_test.c")


def test_a_missing_file_or_kernel_fails(project, kernels):
    project.write("scale.cu", "__global__ void misspelled() {}")
    assert re.search(r"error: .*\bscale\b", kernels("scale_test.c", status=1).log("scales"))
    use_source(project, "absent.ptx")
    assert kernels("scale_test.c", status=1).message("scales") == "absent.ptx does not exist"


def test_a_form_that_the_back_end_cannot_take_is_skipped(project, kernels):
    project.write("scale.cl", "")
    use_source(project, "scale.cl")
    assert kernels("scale_test.c", status=1).message("scales") == "cpu cannot run OpenCL C"


@pytest.mark.parametrize("toolkit", ["in CPATH", "included"])
def test_a_toolkit_that_is_there_is_hidden_from_cpu(project, kernels, toolkit):
    project.write("toolkit/mma.h", "#error no host\n")
    prepend(project, "scale.cu", "#include <mma.h>\n")
    env = {"CPATH": str(project / "toolkit")} if toolkit == "in CPATH" else {}
    suite = {"name": "k", "kernels": "scale_test.c"}
    project.configure([{**suite, "include": ["toolkit"]} if toolkit == "included" else suite])
    assert project.test("--health", "off", env=env).statuses == {
        "k::scale_test.c::scales": "passed"
    }


def test_a_missing_header_of_the_users_fails(project, kernels):
    prepend(project, "scale.cu", '#include "cuda_helpers.h"\n')
    assert kernels("scale_test.c", status=1).statuses == {"scales": "failed"}


def test_types_defines_and_folders_reach_the_kernel(project, kernels, device):
    project.write("more/flagged.h", "#define SAME 7")
    project.write("headers/base.h", "#define BASE 1000")
    project.write(
        "sum.cu",
        """
        #include <base.h>
        #include <flagged.h>
        template <int A> __global__ void sum(T *y) { *y = BASE + A + B + FROM_SUITE + FLAG - SAME; }
        """,
    )
    project.write(
        "sum_test.c",
        """
        #include <base.h>
        #include <gridci.h>
        GC_TEST(t, GC_KERNEL(sum, "sum.cu", "sum<A>"), GC_TYPE(T, gc_i16), GC_DEFINE(A, 1, 2),
                GC_DEFINE(B, 10))
        {
            gc_buffer *y = gc_output(T, 1);
            gc_launch(sum, gc_grid(1), gc_block(1), y);
            gc_assert(y->values[0] == BASE + A + B + FROM_SUITE);
        }
        """,
    )
    suite = {"kernels": "sum_test.c", "include": ["headers"], "defines": {"FROM_SUITE": 100}}
    project.configure(
        [{"name": "k", "flags": "-DFLAG=7 -I more --use_fast_math", **suite}], device=device
    )
    assert list(project.test().statuses.values()) == ["passed", "passed"]


def test_compiling_has_its_own_deadline(project, kernels):
    Clock(project, stopped=True)
    slow = project.script("slow", 'case "$*" in *" -E "*) elapse 3;; esac\nexec c++ "$@"')
    assert kernels("scale_test.c", "--timeout", "2s", env={"CXX": str(slow)}).not_passed == {}

    stuck = project.script("stuck", "elapse 1; exec sleep 600")
    run = kernels("scale_test.c", "--compile-timeout", "500ms", env={"CC": str(stuck)}, status=1)
    assert run.message("scale_test.c").startswith("preparing scale_test.c: timed out after 500ms")


def test_a_missing_compiler_is_the_machines_fault(kernels):
    run = kernels("scale_test.c", env={"CXX": "no-such-compiler"}, status=3)
    assert "no-such-compiler is not on the PATH" in run.message("scales")


@pytest.mark.integration
def test_variants_compile_side_by_side(project, kernels):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two processors")
    text = (project / "scale_test.c").read_text()
    project.write("scale_test.c", text.replace("SOURCE))", "SOURCE), GC_DEFINE(V, 1, 2))"))
    meet = project.script(
        "meet",
        """
        touch arrived-$PPID
        until [ "$(ls arrived-* | wc -l)" -ge 2 ]; do sleep 0.01; done
        exec c++ "$@"
        """,
    )
    assert len(kernels("scale_test.c", env={"CXX": str(meet)}).tests) == 2


@pytest.mark.parametrize("form", ["ptx", "cubin", "fatbin"])
def test_compiled_forms_run_as_they_are(project, kernels, gpu, nvcc, form):
    subprocess.run(["nvcc", f"-{form}", "-arch=native", "scale.cu"], cwd=project.folder, check=True)
    use_source(project, f"scale.{form}")
    assert kernels("scale_test.c", device="cuda").statuses == {"scales": "passed"}


def test_an_error_in_ptx_is_at_its_line(project, kernels, gpu):
    project.write(
        "scale.ptx", ".version 6.0\n.target sm_50\n.address_size 64\n.entry scale() {\nno;\n}"
    )
    use_source(project, "scale.ptx")
    assert "scale.ptx:5:" in kernels("scale_test.c", device="cuda", status=1).log("scales")
