"""Writes result folders as nightly runs would leave them, for the history's tests and benchmark."""

from __future__ import annotations

import datetime
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

Test = dict[str, Any]
FIRST_NIGHT = datetime.datetime(2026, 1, 1, 8)


def commit_of(night: int) -> str:
    return f"{night + 1:04x}" * 10


def passed(name: str, seconds: float = 0.5, **more: Any) -> Test:
    attempts = [{"outcome": "passed", "seconds": seconds}]
    return {"id": name, "status": "passed", "attempts": attempts, **more}


def skipped(name: str) -> Test:
    return {"id": name, "status": "skipped", "attempts": [{"outcome": "skipped", "seconds": 0}]}


def failed(name: str, message: str = "wrong", log: str = "", **more: Any) -> Test:
    attempt = {"outcome": "failed", "seconds": 2, "message": message, "text": log}
    return {"id": name, "status": "failed", "attempts": [attempt], **more}


def flaky(name: str, seconds: float = 60, log: str = "") -> Test:
    attempt = {"outcome": "timeout", "seconds": seconds, "message": "no end", "text": log}
    return {"id": name, "status": "flaky", "attempts": [attempt, *passed(name)["attempts"]]}


def measured(name: str, value: float, better: str = "lower", **more: Any) -> Test:
    unit = "us" if better == "lower" else "GB/s"
    metric = {"name": "time" if better == "lower" else "rate", "value": value, "unit": unit}
    return passed(name, metrics=[{**metric, "better": better, **more}])


def write_result(
    folder: Path,
    night: int,
    cell: str,
    tests: Sequence[Test],
    matrix: Mapping[str, Any] | None = None,
    device: str = "H100",
    minute: int = 0,
    shard: str | None = None,
    **more: Any,
) -> Path:
    """An attempt's `text` is saved as its log. `more` are further keys of result.json."""
    folder.mkdir(parents=True, exist_ok=True)
    logs = 0
    for attempt in (attempt for test in tests for attempt in test["attempts"]):
        if text := attempt.pop("text", None):
            logs += 1
            attempt["log"] = f"attempt-{logs}.log"
            (folder / attempt["log"]).write_text(text)
    red = any(test["status"] == "failed" and not test.get("quarantined") for test in tests)
    started = FIRST_NIGHT + datetime.timedelta(days=night, minutes=minute)
    result = {
        "format": 1,
        "cell": {"name": cell, "matrix": matrix or {}, **({"shard": shard} if shard else {})},
        "started": f"{started.isoformat()}Z",
        "commit": commit_of(night),
        "runner": "runner-1",
        "seconds": 600,
        "verdict": "failed" if red else "passed",
        "versions": {"driver": "570.1"},
        "health": {"device": "cuda", "devices": [{"name": device}]},
        "problems": [],
        **more,
        "tests": tests,
    }
    (folder / "result.json").write_text(json.dumps(result))
    return folder


def machine_fault(message: str) -> dict[str, Any]:
    """What to pass to write_result for a cell that its machine broke."""
    return {"verdict": "machine", "problems": [{"blame": "machine", "message": message}]}
