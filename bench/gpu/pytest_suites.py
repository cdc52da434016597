"""PyTorch tests under gridci, beside pytest alone and with xdist."""

import json
import os
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as xml
from pathlib import Path

from measure import GRIDCI, against, medians, seconds, table

ROUNDS = int(os.environ.get("ROUNDS", "3"))
PYTEST = [sys.executable, "-m", "pytest", "-q"]

SUITE = """
import pytest, torch

pytestmark = pytest.mark.skipif(not ({condition}), reason="needs a GPU")

CASES = [pytest.param(i, marks={marks} if i == {bad} else ()) for i in range({count})]

@pytest.mark.parametrize("i", CASES)
def test_kernel(i):
    x = torch.arange(256 + i, device="cuda", dtype=torch.float32)
    index = torch.tensor([10**6 if i == {bad} else i], device="cuda")
    assert (2 * x)[index].item() == 2 * i
"""
AVAILABLE = "torch.cuda.is_available()"
TOUCHES_DEVICE = "torch.cuda.get_device_capability() >= (5, 0)"


def write_suite(
    folder: Path, count: int, bad: int = -1, marks: str = "()", condition: str = AVAILABLE
) -> None:
    text = SUITE.format(count=count, bad=bad, marks=marks, condition=condition)
    (folder / "test_kernels.py").write_text(text)


def time_gridci(folder: Path, *options: str, status: int = 0) -> float:
    command = [GRIDCI, "test", "--out", "out", "--device", "cuda", *options, "--", *PYTEST]
    return seconds(command, status, cwd=folder)


def time_pytest(folder: Path, *options: str, status: int = 0) -> float:
    return seconds([*PYTEST, *options], status, cwd=folder)


def affected_under_gridci(folder: Path) -> list[str]:
    tests = json.loads((folder / "out/result.json").read_text())["tests"]
    return [
        test["id"]
        for test in tests
        if [attempt["outcome"] for attempt in test["attempts"]] != ["passed"]
    ]


def with_an_assert(folder: Path, title: str, marks: str, status: int) -> list[object]:
    write_suite(folder, 101, bad=10, marks=marks)
    times = medians(
        ROUNDS,
        gridci=lambda: time_gridci(folder, status=status),
        xdist=lambda: time_pytest(folder, "-n4", "--junitxml=xdist.xml", status=1),
    )
    affected = affected_under_gridci(folder)
    if affected != ["pytest::test_kernels.py::test_kernel[10]"]:
        sys.exit(f"the assert affected {affected}")
    cases = xml.parse(folder / "xdist.xml").iter("testcase")
    return [
        title,
        f"{times['gridci']:.2f} s, {len(affected)} affected",
        f"{times['xdist']:.2f} s, {sum(len(case) > 0 for case in cases)} affected",
        against(times["gridci"] / times["xdist"], 1),
    ]


def healthy(folder: Path, title: str, condition: str, most: float | None) -> list[object]:
    write_suite(folder, 500, condition=condition)
    times = medians(
        ROUNDS,
        gridci=lambda: time_gridci(folder),
        unchecked=lambda: time_gridci(folder, "--health", "false"),
        plain=lambda: time_pytest(folder),
        xdist=lambda: time_pytest(folder, "-n4"),
    )
    if affected_under_gridci(folder):
        sys.exit(f"healthy tests did not pass: {affected_under_gridci(folder)}")
    ratios = [times[name] / min(times["plain"], times["xdist"]) for name in ("gridci", "unchecked")]
    return [
        title,
        *(f"{time:.2f} s" for time in times.values()),
        *(against(ratio, most) if most else f"{ratio:.2f}x" for ratio in ratios),
    ]


def main() -> None:
    # Brings PyTorch's libraries into the page cache, so that the first command does not pay.
    warm_up = "import torch; torch.ones(1, device='cuda'); print(torch.cuda.get_device_name())"
    card = subprocess.check_output([sys.executable, "-c", warm_up], text=True).strip()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table(
            f"101 PyTorch tests, one with a device-side assert ({card})",
            ["the test", "gridci", "pytest -n4", "ratio"],
            [
                with_an_assert(folder, "unmarked", "()", status=1),
                with_an_assert(folder, "xfail", "pytest.mark.xfail", status=0),
            ],
        )
        table(
            "500 healthy PyTorch tests",
            ["collection", "gridci", "no health", "pytest", "-n4", "ratio", "with no health"],
            [
                healthy(folder, "asks is_available", AVAILABLE, most=1.15),
                healthy(folder, "opens the device", TOUCHES_DEVICE, most=None),
            ],
        )


if __name__ == "__main__":
    main()
