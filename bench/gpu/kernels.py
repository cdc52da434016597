"""Kernel tests beside their floors: a bare C program, the compilers alone, and Triton's timer."""

import ctypes
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from measure import GRIDCI, against, medians, seconds, table

SOURCES = Path(__file__).with_suffix("")
TOOLKIT = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))


def result() -> Any:
    return json.loads(Path("out/result.json").read_text())


def gridci(test: str, cases: int, *more: str, health: str = "off") -> float:
    elapsed = seconds([GRIDCI, "test", "--health", health, "--out", "out", *more, "--", test])
    assert result()["health"]["devices"][0]["vendor"] == "nvidia"
    assert [test["status"] for test in result()["tests"]] == ["passed"] * cases
    return elapsed


def small_cases() -> None:
    took = medians(
        9,
        bare=lambda: seconds(["./bare"]),
        ours=lambda: gridci("small_test.c", 5000),
        checked=lambda: gridci("small_test.c", 5000, health="on"),
    )
    rows = [
        ["a bare C program", f"{took['bare']:.3f}", ""],
        ["gridci", f"{took['ours']:.3f}", against(took["ours"] / took["bare"], 1.4)],
        [
            "with the health check",
            f"{took['checked']:.3f}",
            f"{took['checked'] / took['bare']:.2f}x",
        ],
    ]
    table("5,000 small cases, with a warm cache and guards", ["", "seconds", "ratio"], rows)


def cold(test: str, cases: int, *more: str) -> float:
    shutil.rmtree(os.environ["GRIDCI_CACHE"], ignore_errors=True)
    return gridci(test, cases, *more)


def one_test(name: str, *nvcc_options: str) -> None:
    architecture = result()["health"]["devices"][0]["architecture"].removeprefix("sm_")
    target = f"-gencode=arch=compute_{architecture},code=sm_{architecture}"
    nvcc = [TOOLKIT / "bin/nvcc", target, *nvcc_options, "softmax.cu", "-o", "made"]
    chosen = ("softmax_test.c", 1, "--tests", f"*::{name}")
    first = medians(3, nvcc=lambda: seconds(nvcc), ours=lambda: cold(*chosen))
    again = medians(5, context=lambda: seconds(["./bare", "open"]), ours=lambda: gridci(*chosen))
    rows = [
        [f"nvcc {nvcc_options[0]}", f"{first['nvcc']:.3f}", ""],
        ["gridci, cold", f"{first['ours']:.3f}", against(first["ours"] / first["nvcc"], 1.2)],
        ["opening a context", f"{again['context']:.3f}", ""],
        ["gridci, warm", f"{again['ours']:.3f}", against(again["ours"] / again["context"], 2)],
    ]
    table(f"One test of a {name}, compiled and run", ["", "seconds", "ratio"], rows)


def one_by_one(architecture: str) -> float:
    """Only the compiles, in a process that has NVRTC loaded already."""
    nvrtc = ctypes.CDLL(str(TOOLKIT / "lib64/libnvrtc.so"))
    source = Path("tuned.cu").read_bytes()
    options = [f"-arch={architecture}".encode(), b"--std=c++17", b"--no-cache"]
    start = time.perf_counter()
    for rows in range(1, 9):
        for depth in range(1, 17):
            program = ctypes.c_void_p()
            nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"tuned.cu", 0, None, None)
            nvrtc.nvrtcAddNameExpression(program, f"matmul<{rows}, {depth}>".encode())
            assert nvrtc.nvrtcCompileProgram(program, 3, (ctypes.c_char_p * 3)(*options)) == 0
            nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return time.perf_counter() - start


def cold_variants() -> None:
    serial = one_by_one(result()["health"]["devices"][0]["architecture"])
    chosen = ("variants_test.c", 128, "--compiler", "nvrtc")
    ours = medians(3, cold=lambda: cold(*chosen))["cold"]
    warm = gridci(*chosen)
    with_nvcc = cold("variants_test.c", 128)
    rows = [
        ["NVRTC, one by one", f"{serial:.2f}", ""],
        ["gridci with NVRTC, compiled and run", f"{ours:.2f}", against(ours / serial, 0.2)],
        ["gridci, with a warm cache", f"{warm:.2f}", ""],
        ["gridci with nvcc, compiled and run", f"{with_nvcc:.2f}", ""],
    ]
    table(
        f"128 variants from a cold cache, on {len(os.sched_getaffinity(0))} cores",
        ["", "seconds", "ratio"],
        rows,
    )


def timer() -> None:
    def ours() -> float:
        gridci("timed_test.c", 1)
        return float(result()["tests"][0]["metrics"][0]["value"])

    own = statistics.median(ours() for _ in range(3))

    import torch  # only now, so that its context shares the device with none of the above
    from triton.testing import do_bench

    n = 24 << 20
    tensors = [torch.rand(n, device="cuda") * 2 - 1 for _ in range(3)]
    cuda = ctypes.CDLL("libcuda.so.1")
    module, add = ctypes.c_void_p(), ctypes.c_void_p()
    assert cuda.cuModuleLoad(ctypes.byref(module), b"add.cubin") == 0
    assert cuda.cuModuleGetFunction(ctypes.byref(add), module, b"add") == 0
    values = [*(ctypes.c_void_p(tensor.data_ptr()) for tensor in tensors), ctypes.c_int(n)]
    arguments = (ctypes.c_void_p * 4)(*map(ctypes.addressof, values))

    def launch() -> None:
        assert cuda.cuLaunchKernel(add, n // 256, 1, 1, 256, 1, 1, 0, None, arguments, None) == 0

    theirs = statistics.median(do_bench(launch, return_mode="median") * 1e3 for _ in range(3))
    off = against(abs(own / theirs - 1) * 100, 3, "%")
    rows = [["triton.testing.do_bench", f"{theirs:.2f}", ""], ["gridci", f"{own:.2f}", off]]
    table("Timing one kernel", ["", "microseconds", "difference"], rows)


PARTS = {
    "cases": small_cases,
    "kernel": lambda: one_test("kernel", "-c"),
    "launcher": lambda: one_test("launcher", "-shared", "-Xcompiler=-fPIC"),
    "variants": cold_variants,
    "timer": timer,
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(SOURCES, folder, dirs_exist_ok=True)
        os.chdir(folder)
        os.environ["GRIDCI_CACHE"] = f"{folder}/cache"
        subprocess.run([TOOLKIT / "bin/nvcc", "-cubin", "-arch=native", "add.cu"], check=True)
        libraries = [f"-L{TOOLKIT}/lib64/stubs", "-lcuda", "-lm"]
        subprocess.run(["cc", "-O2", "bare.c", "-o", "bare", *libraries], check=True)
        gridci("small_test.c", 5000)
        print(result()["health"]["devices"][0]["name"])
        for name in sys.argv[1:] or PARTS:
            PARTS[name]()


if __name__ == "__main__":
    main()
