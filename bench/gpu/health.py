"""gridci health on a real NVIDIA GPU: its cost, its false alarms, and faults planted for it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from measure import GRIDCI, against, medians, seconds, table

SOURCES = Path(__file__).resolve().with_suffix("")
HEALTH = [GRIDCI, "health", "--device", "cuda"]
PYTORCH = "import torch; x = torch.randn(256, 256, device='cuda'); (x @ x).sum().item()"
SABOTAGES = {
    "stuck-at-0": "memory",
    "stuck-at-1": "memory",
    "alias": "memory",
    "multiprocessor": "compute",
    "tensor-core": "tensor-cores",
}


def ask(command: list[str], **options: Any) -> dict[str, Any]:
    process = subprocess.run([*command, "--json"], capture_output=True, **options)
    return {**json.loads(process.stdout), "exit": process.returncode}


def health() -> dict[str, Any]:
    return ask(HEALTH)


def beside_saboteur(folder: Path) -> dict[str, Any]:
    """Options for a process that loads the saboteur, in an empty folder of its own."""
    path = f"{folder}:{os.environ.get('LD_LIBRARY_PATH', '')}"
    return {
        "cwd": Path(tempfile.mkdtemp(dir=folder)),
        "env": {**os.environ, "LD_LIBRARY_PATH": path},
    }


def details(report: dict[str, Any], *statuses: str) -> dict[str, str]:
    return {c["name"]: c["detail"] for c in report["checks"] if c["status"] in statuses}


def build(folder: Path) -> None:
    """The saboteur has the real driver's name, so it links to that under another one."""
    toolkit = Path(shutil.which("nvcc") or sys.exit("needs nvcc")).resolve().parent.parent
    find_driver = (
        "import ctypes; ctypes.CDLL('libcuda.so.1'); print(open('/proc/self/maps').read())"
    )
    maps = subprocess.check_output([sys.executable, "-c", find_driver], text=True)
    driver = next(word for word in maps.split() if "/libcuda.so" in word)
    shared = ["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{toolkit}/include"]
    saboteur = [SOURCES / "saboteur.c", "-L.", "-Wl,--no-as-needed", "-ldriver"]
    commands: list[list[str | Path]] = [
        ["nvcc", "--cudart=none", "-o", "context", SOURCES / "context.c", "-lcuda"],
        ["nvcc", "-arch=native", "-o", "neighbour", SOURCES / "neighbour.cu"],
        ["nvcc", "-arch=native", "-o", "stray", SOURCES / "stray.cu"],
        [*shared, "-o", "libdriver.so", "-xc", os.devnull],
        [*shared, "-o", "libcuda.so.1", *saboteur],
    ]
    for command in commands:
        subprocess.run(command, cwd=folder, check=True)
    (folder / "libdriver.so").unlink()
    (folder / "libdriver.so").symlink_to(driver)


def measure_cost(folder: Path) -> None:
    def cold() -> dict[str, str]:
        return {**os.environ, "CUDA_CACHE_PATH": tempfile.mkdtemp(dir=folder)}

    times = medians(
        5,
        context=lambda: seconds([folder / "context"]),
        warm=lambda: seconds(HEALTH),
        cold=lambda: seconds(HEALTH, env=cold()),
    )
    # The first run reads PyTorch from the disk.
    times["pytorch"] = min(seconds([sys.executable, "-c", PYTORCH]) for _ in range(2))
    ratio = {name: time / times["context"] for name, time in times.items()}
    rows = [
        ("only opening a context", "context", "1.00x"),
        ("gridci health", "warm", against(ratio["warm"], 2)),
        ("gridci health, with an empty JIT cache", "cold", against(ratio["cold"], 2)),
        ("a matrix product in PyTorch", "pytorch", f"{ratio['pytorch']:.2f}x"),
    ]
    report = health()
    table(
        f"The health check of one {report['devices'][0]['name']}",
        ["process", "seconds", "ratio"],
        [(label, f"{times[name]:.3f}", text) for label, name, text in rows],
    )
    print("  memory:", details(report, "pass")["memory"])


def count_alarms(folder: Path) -> bool:
    idle = [health() for _ in range(50)]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([folder / "neighbour"], **pipes) as neighbour:
        assert neighbour.stdout and neighbour.stdout.readline()
        beside = [health() for _ in range(10)]

    rows, alarms = [], []
    for label, reports in [("in a row", idle), ("beside a busy neighbour", beside)]:
        found = [details(r, "warn", "fail") for r in reports if r["verdict"] != "healthy"]
        samples = sum("sample" in details(r, "pass").get("memory", "") for r in reports)
        rows.append((label, len(reports), len(found), samples))
        alarms += found
    table("False alarms", ["", "checks", "alarms", "tested only a sample"], rows)
    print(*(f"  {alarm}\n" for alarm in alarms[:3]), end="")
    print(
        "  the neighbour was", "refused memory" if neighbour.returncode else "never refused memory"
    )
    return not alarms and not neighbour.returncode


def catch_sabotage(folder: Path) -> bool:
    rows = []
    for sabotage, check in {"none": None, **SABOTAGES}.items():
        deep = ["--level", "deep", "--timeout", "8s"] if sabotage in ("none", "tensor-core") else []
        options = beside_saboteur(folder)
        (options["cwd"] / sabotage).touch()
        failed = details(ask([*HEALTH, *deep], **options), "fail")
        right = "wrong" in failed.get(check, "") if check else not failed
        rows.append((sabotage, "right" if right else "MISSED", "; ".join(failed.values())))
    table("Faults planted on the device", ["fault", "verdict", "finding"], rows)
    return all(row[1] == "right" for row in rows)


def lay_blame(folder: Path) -> bool:
    """Xids that are an application's own are reported only where a project names them."""
    xids = dict.fromkeys(["xid-13", "xid-31", "xid-43"], "warn")
    rows = []
    for label, script, expected in [
        ("a test's illegal address", str(folder / "stray"), (1, "device-fault")),
        ("a multiprocessor goes bad midway", "touch multiprocessor; false", (3, "machine")),
    ]:
        options = beside_saboteur(folder)
        project = {
            "device": "cuda",
            "health-checks": xids,
            "suites": [{"name": "a", "run": script}],
        }
        (options["cwd"] / "gridci.yml").write_text(json.dumps(project))
        result = ask([GRIDCI, "test"], **options)
        found = (result["exit"], result["tests"][0]["attempts"][0]["outcome"])
        findings = "; ".join(details(result["health"], "warn", "fail").values())
        rows.append((label, "right" if found == expected else "MISSED", *found, findings))
    table("Blame during a run", ["fault", "verdict", "exit", "outcome", "finding"], rows)
    return all(row[1] == "right" for row in rows)


def main() -> bool:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build(folder)
        measure_cost(folder)
        return all([count_alarms(folder), catch_sabotage(folder), lay_blame(folder)])


if __name__ == "__main__":
    sys.exit(not main())
