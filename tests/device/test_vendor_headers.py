"""What gridci declares by hand, compiled against the vendors' own headers."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import ROOT

pytestmark = pytest.mark.integration

HERE = Path(__file__).parent
# In place of device/backend.h, which is C that C++ does not take.
BACKEND = """
#include <cstddef>
#include <cstdint>
#define ARRAY_OF(type) {}
typedef uint64_t device_address;
enum device_kind : int;
"""


@pytest.fixture(scope="session")
def fetch(build, need):
    """Unpacks packages of conda-forge that hold no command, and gives their include folder."""

    def packages(*names):
        folder = build / "tools" / names[0]
        if not folder.exists():
            draft = folder.with_suffix(f".{os.getpid()}")
            options = ["-q", "-y", "--no-deps", "--override-channels", "-c", "conda-forge"]
            subprocess.run(
                [need("micromamba"), "create", *options, "-p", draft, *names], check=True
            )
            try:
                draft.rename(folder)
            except OSError:
                shutil.rmtree(draft)  # another test was first
        return next(folder.glob("targets/*/include"))

    return packages


@pytest.fixture
def options(fetch, need):
    def of(vendor):
        if vendor == "cuda":
            nvcc = shutil.which("nvcc")
            local = nvcc and Path(nvcc).resolve().parent.parent / "include"
            has_header = local and (local / "cuda.h").exists()
            return ["-isystem", local if has_header else fetch("cuda-cudart-dev_linux-64")]
        if vendor == "nvml":
            return ["-isystem", fetch("cuda-nvml-dev")]
        return []

    return of


def compare(tmp_path, header, vendor, options, change=("", "")):
    """Has the compiler hold each function that the header binds against the real one."""
    text = (ROOT / header).read_text()
    assert change[0] in text
    copy = tmp_path / header
    copy.parent.mkdir(parents=True)
    copy.write_text(text.replace(*change))
    (tmp_path / "device/backend.h").write_text(BACKEND)

    lines = [f'#include "{HERE}/vendor_{vendor}.cc"']
    for table, rows in re.findall(
        r"#define (\w+?)_(?:OPTIONAL_)?FUNCTIONS\(X\)(.*?)\n\n", text, re.S
    ):
        for member, *symbols in re.findall(r'X\((\w+),[\s\\]+"(\w+)"(?:,[\s\\]+"(\w+)")?', rows):
            lines.append(f"FUNCTION({table.lower()}.{member}, {symbols[0]});")
    assert len(lines) > 20
    # The tables of errors beside the header give each number with the vendor's name for it.
    tables = (ROOT / header).with_suffix(".c").read_text()
    for code, name in re.findall(
        r'{(-?\d+), .*?(?:"|/\* )((?:CL_|CUDA_ERROR_|hipError)\w+)', tables
    ):
        lines.append(f"CONSTANT({code}, {name});")
    (tmp_path / "all.cc").write_text("\n".join(lines))
    command = ["c++", "-std=c++17", "-fsyntax-only", "-w", f"-I{tmp_path}", f"-I{ROOT}", *options]
    return subprocess.run([*command, tmp_path / "all.cc"], capture_output=True, text=True)


HEADERS = {
    "cuda": "device/cuda/driver.h",
    "nvml": "device/nvml/api.h",
    "hip": "device/hip/api.h",
    "opencl": "device/opencl/api.h",
}


@pytest.mark.parametrize("vendor", HEADERS)
def test_declarations_agree_with_the_vendors(tmp_path, options, vendor):
    process = compare(tmp_path, HEADERS[vendor], vendor, options(vendor))
    assert process.returncode == 0, process.stderr


@pytest.mark.parametrize("vendor", HEADERS)
def test_every_constant_is_compared(vendor):
    declared = re.findall(r"\b([A-Z][A-Z_0-9]+) = ", (ROOT / HEADERS[vendor]).read_text())
    compared = re.findall(r"CONSTANT\((\w+),", (HERE / f"vendor_{vendor}.cc").read_text())
    assert sorted(declared) == sorted(compared)


@pytest.mark.parametrize(
    "vendor, change",
    [
        ("nvml", ("NVML_LOST = 15", "NVML_LOST = 25")),
        ("nvml", ("total, reserved, free, used", "total, free, reserved, used")),
        ("cuda", ("size_t *free, size_t *total", "unsigned *free, unsigned *total")),
        ("hip", ("device_address *address, size_t size)", "device_address *address, int size)")),
        ("opencl", ("void *platform, uint64_t types", "void *platform, uint32_t types")),
    ],
)
def test_a_mismatch_is_caught(tmp_path, options, vendor, change):
    process = compare(tmp_path, HEADERS[vendor], vendor, options(vendor), change)
    assert re.search("static.assert", process.stderr)


@pytest.mark.parametrize("architecture", ["sm_75", "sm_90", "sm_100"])
@pytest.mark.parametrize("name", ["test_kernels.ptx", "tensor.ptx"])
def test_nvidias_assembler_takes_the_ptx(name, architecture):
    tool = [ROOT / "scripts/tool", "ptxas", "cuda-nvcc-tools"]
    ptxas = subprocess.check_output(tool, text=True).strip()
    source = ROOT / "device/cuda" / name
    command = [ptxas, "-arch", architecture, "-o", os.devnull, source]
    assembled = subprocess.run(command, capture_output=True, text=True)
    assert assembled.returncode == 0, assembled.stderr


def test_the_guards_declarations_agree_with_the_drivers(tmp_path, options):
    (tmp_path / "device").mkdir()
    process = compare(tmp_path, "guards/driver.h", "guards", options("cuda"))
    assert process.returncode == 0, process.stderr
    shutil.rmtree(tmp_path / "guards")
    change = ("void *pool, size_t kept", "void *pool, int kept")
    assert compare(tmp_path, "guards/driver.h", "guards", options("cuda"), change).returncode
