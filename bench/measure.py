"""What the benchmarks share: timing commands in turn, and a table of ratios against targets."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
GRIDCI = os.environ.get("GRIDCI", str(ROOT / "build/gridci"))


def seconds(command: Sequence[str | Path], status: int | None = 0, **options: Any) -> float:
    """Wall time of one run, which must exit with `status` unless that is None."""
    start = time.perf_counter()
    process = subprocess.run(command, capture_output=True, check=False, **options)
    elapsed = time.perf_counter() - start
    if status is not None and process.returncode != status:
        output = (process.stdout + process.stderr).decode(errors="replace")[-4000:]
        sys.exit(f"{command} exited with {process.returncode}\n{output}")
    return elapsed


def medians(rounds: int, **timers: Callable[[], float]) -> dict[str, float]:
    """Calls the timers in turn, so that a change in the machine's load falls on all of them."""
    samples: dict[str, list[float]] = {name: [] for name in timers}
    for _ in range(rounds):
        for name, timer in timers.items():
            samples[name].append(timer())
    return {name: statistics.median(values) for name, values in samples.items()}


def against(value: float, most: float, unit: str = "x") -> str:
    return f"{value:.2f}{unit} ({'met' if value <= most else 'MISSED'}: at most {most:g}{unit})"


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    lines = [[str(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print(title)
    for line in lines:
        cells = (cell.ljust(width) for cell, width in zip(line, widths, strict=True))
        print(" ", "  ".join(cells).rstrip(), flush=True)
