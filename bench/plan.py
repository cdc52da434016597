"""Planning a workflow, beside `gridci --version` and beside actionlint reading it.

The workflow has the shape of Helion's: 14 cells of 23 steps, 15 of them conditional. To measure
another as well, give its path and any options: python3 bench/plan.py FILE [OPTION...]
"""

import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from measure import GRIDCI, ROOT, against, medians, seconds, table

ROUNDS = 100


def job(number: int) -> dict[str, Any]:
    vendors = ["nvidia", "rocm", "intel"]
    cells = [
        {
            "alias": f"gpu{n}",
            "runner": f"linux.pool.{n % 8}",
            "image": f"{vendors[n % 3]}/toolkit:13.1-devel",
            "python": f"3.{10 + n % 5}",
            "backend": ["triton", "pallas", "cute"][n % 3],
        }
        for n in range(14)
    ]
    script = "".join(f"echo 'line {n} of an install script'\n" for n in range(10))
    steps = [
        {"name": f"Step {n}", "run": script + "echo '${{ matrix.python }}'"} for n in range(23)
    ]
    for n, step in enumerate(steps[:15]):
        step["if"] = f"startsWith(matrix.image, '{vendors[n % 3]}') && matrix.backend != 'cute'"
    return {
        "name": f"test{number}-${{{{ matrix.alias }}}}-${{{{ matrix.backend }}}}",
        "strategy": {"fail-fast": False, "matrix": {"include": cells}},
        "runs-on": "${{ matrix.runner }}",
        "container": {"image": "${{ matrix.image }}", "options": "--gpus all"},
        "steps": steps,
    }


def write(folder: Path, jobs: int) -> Path:
    """A comment first, so that it is read as YAML alone."""
    path = folder / f"{jobs}.yml"
    workflow = {"on": "push", "jobs": {f"test{n}": job(n) for n in range(jobs)}}
    path.write_text("# generated\n" + json.dumps(workflow, indent=1))
    return path


def cpu_seconds(command: Sequence[str | Path]) -> float:
    """User and system time of one run, which a busy machine changes far less than wall time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds(command, status=None)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def milliseconds(actionlint: str, file: Path | str, *options: str) -> dict[str, float]:
    plan = [GRIDCI, "plan", file, *options]
    lint = [actionlint, "-shellcheck=", "-pyflakes=", file]
    took = medians(
        ROUNDS,
        start=lambda: seconds([GRIDCI, "--version"]),
        plan=lambda: seconds(plan),
        lint=lambda: seconds(lint, status=None),
        plan_cpu=lambda: cpu_seconds(plan),
        lint_cpu=lambda: cpu_seconds(lint),
    )
    took["extra"] = took["plan"] - took["start"]
    return {name: 1000 * value for name, value in took.items()}


def row(name: str, took: dict[str, float], extra: str) -> list[str]:
    times = [f"{took[key]:.1f} ms" for key in ("start", "plan", "lint")]
    ratios = [against(took[f"plan{kind}"] / took[f"lint{kind}"], 1) for kind in ("", "_cpu")]
    return [name, *times, *ratios, extra]


def main() -> None:
    fetch: list[str | Path] = [ROOT / "scripts/tool", "actionlint"]
    actionlint = subprocess.run(fetch, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()
    with tempfile.TemporaryDirectory() as folder:
        small, large = (milliseconds(actionlint, write(Path(folder), jobs)) for jobs in (1, 10))
    growth = against(large["extra"] / small["extra"], 12)
    rows = [
        row("14 cells", small, against(small["extra"], 3, " ms")),
        row("140 cells", large, f"{large['extra']:.2f} ms, {growth}"),
    ]
    if sys.argv[1:]:
        given = milliseconds(actionlint, *sys.argv[1:])
        rows.append(row(Path(sys.argv[1]).name, given, against(given["extra"], 3, " ms")))
    header = ["workflow", "gridci --version", "gridci plan", "actionlint"]
    header += ["plan / actionlint", "the same in CPU time", "planning itself"]
    table("Planning a workflow", header, rows)


if __name__ == "__main__":
    main()
