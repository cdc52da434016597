"""--against on a kernel: 20 comparisons of the same code, and 10 with 3% more work planted."""

import json
import os
import shutil
import statistics
import tempfile
from pathlib import Path
from typing import Any

from measure import GRIDCI, against, seconds, table

SOURCES = Path(__file__).with_suffix("")
DEVICE = os.environ.get("DEVICE", "cuda")


def compare(new: Path, old: Path) -> dict[str, Any]:
    options = ["--device", DEVICE, "--against", "old", "--against-dir", old, "--budget", "15s"]
    took = seconds([GRIDCI, "test", *options, "--out", "out", "--", "settle_test.c"], cwd=new)
    entries = json.loads((new / "out/result.json").read_text())["against"]
    time = next(entry for entry in entries if entry["metric"] == "time")
    keys = ("ratio", "low", "high", "finding", "rounds", "old")
    print(f"{new.name}: {took:.1f} s,", *(f"{key} {time[key]}" for key in keys), flush=True)
    return {**time, "took": took, "alarm": any(each["finding"] != "unclear" for each in entries)}


def describe(name: str, runs: list[dict[str, Any]], outcome: str) -> list[str]:
    ratios = [run["ratio"] for run in runs]
    rounds, took = (statistics.median(run[key] for run in runs) for key in ("rounds", "took"))
    return [name, outcome, f"{min(ratios):.4f} to {max(ratios):.4f}", f"{rounds:g}", f"{took:.1f}"]


def main(folder: Path) -> None:
    old, same, slow = (shutil.copytree(SOURCES, folder / name) for name in ("old", "same", "slow"))
    kernel = slow / "settle.cu"
    kernel.write_text(kernel.read_text().replace("steps = 100000", "steps = 103000"))
    unchanged, planted = [], []
    for _ in range(10):
        unchanged += [compare(same, old), compare(same, old)]
        planted.append(compare(slow, old))
    alarms = sum(run["alarm"] for run in unchanged)
    missed = sum(run["finding"] != "worse" for run in planted)
    rows = [
        describe("the same, 20 times", unchanged, against(alarms, 1, " alarms")),
        describe("3% more work, 10 times", planted, against(missed, 1, " missed")),
    ]
    table("Comparisons with a budget of 15 s", ["code", "outcome", "ratios", "rounds", "s"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
