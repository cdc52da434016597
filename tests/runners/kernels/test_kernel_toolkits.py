"""Which of CUDA's compilers runs, and whose fault it is if that fails. The driver is a mock."""

import subprocess
from pathlib import Path

import pytest
from mocks import Nvidia

pytestmark = pytest.mark.integration

PIP = "lib/python3.12/site-packages/nvidia"
NVRTC = Path("/usr/local/cuda/lib64/libnvrtc.so")


@pytest.fixture
def on_mock(project, kernels):
    """The mock loads no module, so a source that compiles ends as the machine's fault."""
    machine = Nvidia(project)
    project.variables.update(CUDA_HOME="", CUDA_PATH="", GRIDCI_CACHE=str(project / "cache"))

    def run(*arguments, file="scale_test.c", status=3, **env):
        return kernels(file, *arguments, device="cuda", status=status, env=env)

    run.machine = machine
    return run


def fake_nvcc(project, folder, version, architectures="75 90"):
    """Answers as nvcc does, and writes each command line to `calls`."""
    project.script(
        f"{folder}/nvcc",
        f"""
        case $1 in
        --version) echo "Cuda compilation tools, release 0, V{version}"; exit;;
        --list-gpu-arch) printf 'compute_%s\\n' {architectures}; exit;;
        esac
        echo "$*" >>{project / "calls"}
        for last; do :; done
        echo ".global .u64 gridci_entry_0 = scale;" >"$last"
        """,
    )
    return str(project / folder)


def compiler_of(run):
    return run.result["versions"]["kernel-compiler"]


def test_cuda_home_comes_before_the_path_and_the_path_before_the_system(project, on_mock):
    path = fake_nvcc(project, "conda/bin", "12.4.1") + ":/usr/bin:/bin"
    fake_nvcc(project, "home/bin", "12.2.0")
    assert compiler_of(on_mock(PATH=path)) == "nvcc 12.4.1"
    assert compiler_of(on_mock(PATH=path, CUDA_HOME=str(project / "home"))) == "nvcc 12.2.0"
    assert "no NVRTC in CUDA_HOME" in on_mock(PATH=path, CUDA_HOME=str(project.folder)).output


def test_pips_nvcc_is_found_by_its_environment(project, on_mock):
    fake_nvcc(project, f"venv/{PIP}/cu13/bin", "13.1.0")
    (project / "venv/bin").mkdir()
    assert compiler_of(on_mock(PATH=f"{project / 'venv/bin'}:/usr/bin:/bin")) == "nvcc 13.1.0"


@pytest.mark.parametrize(
    "version, architectures, target",
    [
        ("12.0.0", "80 90", "compute_90a "),
        ("11.8.0", "80 90", "compute_90 "),
        ("11.4.0", "80 86", "compute_86 "),
    ],
)
def test_the_target_is_the_best_that_the_compiler_has(
    project, on_mock, version, architectures, target
):
    fake_nvcc(project, "home/bin", version, architectures)
    on_mock(CUDA_HOME=str(project / "home"))
    assert f"-arch={target}" in (project / "calls").read_text()


def test_a_compiler_that_has_dropped_the_gpu_is_the_machines_fault(project, on_mock):
    fake_nvcc(project, "home/bin", "15.0.0", "100 120")
    assert "nvcc 15.0.0 cannot compile for sm_90" in on_mock(CUDA_HOME=str(project / "home")).output


def test_a_driver_that_refuses_what_was_compiled_is_the_machines_fault(project, on_mock):
    fake_nvcc(project, "home/bin", "13.0.0")
    on_mock.machine.set(load_error=200)
    assert "this driver cannot run what" in on_mock(CUDA_HOME=str(project / "home")).output


def test_an_nvcc_without_a_host_compiler_is_the_machines_fault(on_mock, nvcc):
    run = on_mock("--compiler", "nvcc", NVCC_APPEND_FLAGS="-ccbin /nonexistent")
    assert "cannot compile even an empty file" in run.output


def test_nvcc_provides_what_cpu_is_tested_for(on_mock, nvcc):
    assert "loading the kernel" in on_mock("--compiler", "nvcc", file="unasked_test.c").output


def test_a_source_for_nvrtc_keeps_working_with_a_note(project, on_mock, nvcc):
    project.write(
        "scale.cu", "int one() { return 1; }\n__global__ void scale(int *y) { *y = one(); }"
    )
    for _ in ["cold", "warm"]:
        run = on_mock()
        assert compiler_of(run).startswith("NVRTC")
        assert "scale.cu was compiled by NVRTC" in run.output
    assert on_mock("--compiler", "nvcc", status=1).statuses == {"scales": "failed"}


def test_host_code_without_nvcc_is_the_machines_fault(project, on_mock):
    if not NVRTC.exists():
        pytest.skip("needs the NVRTC of a machine for NVIDIA GPUs")
    (project / f"venv/{PIP}/cuda_nvrtc").mkdir(parents=True)
    (project / f"venv/{PIP}/cuda_nvrtc/lib").symlink_to(NVRTC.parent)
    project.write("scale.cu", "#include <vector>\n")
    assert "scale.cu needs nvcc" in on_mock(CUDA_HOME=str(project / "venv")).output


def test_a_launcher_is_linked_with_only_the_libraries_that_it_needs(project, on_mock, nvcc):
    def archive(text):
        project.write("helper.c", text)
        (project / "my lib").mkdir(exist_ok=True)
        subprocess.run(
            "cc -c -fPIC helper.c && ar r 'my lib/libhelper.a' helper.o",
            shell=True,
            check=True,
            cwd=project.folder,
        )

    project.write(
        "one.cu",
        """
        extern "C" int helper();
        int absent();
        int launch() { return helper(); }
        int main() { return absent(); }
        """,
    )
    project.write("one_test.c", '#include <gridci.h>\nGC_TEST(t, GC_LAUNCHER(launch, "one.cu")) {}')
    project.configure(
        [
            {
                "name": "k",
                "kernels": "one_test.c",
                "libraries": ["my lib/libhelper.a"],
                "flags": ["-Lmy lib"],
            }
        ],
        device="cuda",
    )
    archive("int helper(void) { return 1; }")
    assert "starting CUDA's runtime" in project.test("--health", "off", status=3).output
    archive("int renamed(void) { return 1; }")
    run = project.test("--health", "off", status=1)
    assert "undefined reference to `helper'" in run.log("k::one_test.c::t")
