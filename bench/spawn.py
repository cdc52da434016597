"""Trivial programs, two at a time: gridci beside ctest and a bare spawn-and-wait loop."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from measure import GRIDCI, ROOT, against, medians, seconds, table


def prepare(folder: Path, count: int) -> list[str]:
    (folder / "nothing.c").write_text("int main(void) { return 0; }\n")
    for name, source in (("nothing", "nothing.c"), ("floor", ROOT / "bench/spawn_floor.c")):
        subprocess.run(["cc", "-O2", "-D_GNU_SOURCE", "-o", name, source], cwd=folder, check=True)
    (folder / "bin").mkdir()
    names = [f"bin/t{n}" for n in range(count)]
    for name in names:
        os.link(folder / "nothing", folder / name)
    tests = "".join(f'add_test({name} "{folder / name}")\n' for name in names)
    (folder / "CTestTestfile.cmake").write_text(tests)
    suites = [{"name": "bins", "programs": "bin/*"}]
    project = {"device": "cpu", "health": False, "workers": 2, "suites": suites}
    (folder / "gridci.yml").write_text(json.dumps(project))
    return names


def peak_mebibytes(folder: Path) -> float:
    """Of the largest process. GNU time asks for it, as a child of this one starts with its size."""
    command = ["/usr/bin/time", "-f", "%M", GRIDCI, "test"]
    return int(subprocess.run(command, cwd=folder, capture_output=True, check=True).stderr) / 1024


def row(count: int, rounds: int) -> list[object]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        programs = prepare(folder, count)
        took = medians(
            rounds,
            floor=lambda: seconds(["./floor", "2", *programs], cwd=folder),
            gridci=lambda: seconds([GRIDCI, "test"], cwd=folder),
        )
        ctest = seconds(["ctest", "-j2"], cwd=folder)
        return [
            count,
            f"{took['floor']:.2f} s",
            against(took["gridci"] / took["floor"], 1.5),
            f"{ctest / took['floor']:.1f}x",
            against(peak_mebibytes(folder), 40, " MiB"),
        ]


table(
    "Trivial programs, two at a time",
    ["programs", "bare loop", "gridci", "ctest -j2", "gridci's memory"],
    [row(2000, 7), row(20000, 3)],
)
