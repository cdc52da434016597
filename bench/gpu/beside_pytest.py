"""Any pytest command, in the current folder: bare and under gridci in turn, test by test.

    COMMAND='pytest -n16 test/' [ROUNDS=3] [COLD='VARIABLE...'] [OPTIONS=...] beside_pytest.py

COLD names the variables that are to point at an empty folder in each run. OPTIONS are gridci's.
"""

import json
import os
import shlex
import statistics
import sys
import tempfile
import xml.etree.ElementTree as xml
from pathlib import Path

from measure import GRIDCI, against, seconds, table

COMMAND = shlex.split(os.environ.get("COMMAND", ""))
IS_PARALLEL = any(word.startswith("-n") for word in COMMAND)


def run(folder: Path, *before: str | Path) -> tuple[float, dict[str, str]]:
    """Its time, and each test's status by pytest's own report."""
    with tempfile.TemporaryDirectory(dir=folder) as name:
        caches = {each: f"{name}/{each}" for each in os.environ.get("COLD", "").split()}
        command = [*before, *COMMAND, f"--junitxml={name}/junit.xml"]
        took = seconds(command, None, env={**os.environ, **caches})
        statuses = {}
        in_tests = 0.0
        for case in xml.parse(f"{name}/junit.xml").iter("testcase"):
            tags = {part.tag for part in case}
            failed = tags & {"failure", "error"}
            status = "failed" if failed else "skipped" if "skipped" in tags else "passed"
            statuses[f"{case.get('classname')}::{case.get('name')}"] = status
            in_tests += float(case.get("time", "0"))
        # A slower machine shows in the second figure; an idle worker only in the first.
        who = "gridci" if before else "bare"
        print(f"{who}: {took:.1f} s, with {in_tests:.1f} s in tests", file=sys.stderr, flush=True)
        return took, statuses


def compare(folder: Path) -> None:
    times: dict[str, list[float]] = {"bare": [], "gridci": [], "with timings": []}
    differing: set[str] = set()
    for number in range(int(os.environ.get("ROUNDS", "3"))):
        # Every other round has the bare run last, so that a drifting machine favours neither.
        bare = None if number % 2 else run(folder)
        out = folder / f"out{number}"
        options = ["--out", out, *os.environ.get("OPTIONS", "").split(), "--"]
        # The second finds the first one's timings in its results folder.
        names = ["gridci", "with timings"][: 1 + IS_PARALLEL]
        runs = {name: run(folder, GRIDCI, "test", *options) for name in names}
        runs["bare"] = bare or run(folder)
        theirs = runs["bare"][1]
        for name, (took, statuses) in runs.items():
            times[name].append(took)
            differing |= {test for test, _ in statuses.items() ^ theirs.items()}
        tests = json.loads((out / "result.json").read_text())["tests"]
        if sorted(test["status"] for test in tests) != sorted(theirs.values()):
            differing.add("the counts in result.json")

    limits = {"bare": 1, "gridci": 1 if IS_PARALLEL else 1.05, "with timings": 0.95}
    floor = statistics.median(times["bare"])
    rows = [
        [
            name,
            " ".join(f"{each:.1f}" for each in taken),
            against(statistics.median(taken) / floor, limits[name]),
        ]
        for name, taken in times.items()
        if taken
    ]
    counts = ", ".join(
        f"{list(theirs.values()).count(s)} {s}" for s in sorted(set(theirs.values()))
    )
    table(f"{shlex.join(COMMAND)[:80]}: {counts}", ["run", "seconds", "ratio of the medians"], rows)
    print(f"  statuses that differ: {sorted(differing) or 'none'}")
    sys.exit(bool(differing))


if not COMMAND:
    print("Skipped: set COMMAND to a pytest command, to compare it with itself under gridci")
else:
    with tempfile.TemporaryDirectory() as scratch:
        compare(Path(scratch))
