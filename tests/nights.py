"""Result folders as nightly runs would leave them, and the history that they are imported into."""

from __future__ import annotations

import datetime
import json
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

Test = dict[str, Any]
FIRST_NIGHT = datetime.datetime(2025, 1, 1, 8)
ODD_TEXTS = [
    "</script><img src=x onerror='document.title=1'><!--",
    "a|b `c` *d* _e_ ~~f~~ \\",
    "`` <b>a</b> `",
    "[link](http://example.invalid) @octocat www.example.invalid",
    "two\n\n# lines &amp; é\N{ROCKET}",
]


def commit_of(night: int) -> str:
    return f"{night + 1:04x}" * 10


def passed(name: str, seconds: float = 0.5, **more: Any) -> Test:
    attempts = [{"outcome": "passed", "seconds": seconds}]
    return {"id": name, "status": "passed", "attempts": attempts, **more}


def skipped(name: str, reason: str = "") -> Test:
    attempt = {"outcome": "skipped", "seconds": 0, "message": reason}
    return {"id": name, "status": "skipped", "attempts": [attempt]}


def failed(name: str, message: str = "wrong", log: str = "", **more: Any) -> Test:
    attempt = {"outcome": "failed", "seconds": 2, "message": message, "text": log}
    return {"id": name, "status": "failed", "attempts": [attempt], **more}


def flaky(name: str, seconds: float = 60, log: str = "") -> Test:
    attempt = {"outcome": "timeout", "seconds": seconds, "message": "timed out", "text": log}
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


class History:
    """A project's history, and the reports on it."""

    def __init__(self, project):
        self.project = project
        self.written = 0

    def add(self, night, cell, tests, **more):
        """Leaves a result for the next call of report() to import."""
        self.written += 1
        return write_result(self.project / f"in/{self.written:04}", night, cell, tests, **more)

    def series(self, cell, *nights, **more):
        """Adds a result for each list of tests, night after night."""
        for night, tests in enumerate(nights):
            self.add(night, cell, tests, **more)

    def show(self, *arguments, **options):
        imports = ["--import", "in"] if (self.project / "in").exists() else []
        return self.project.gridci("report", *imports, *arguments, **options).stdout

    def report(self, *arguments, **options):
        return json.loads(self.show("--json", *arguments, **options))

    def query(self, sql):
        with closing(sqlite3.connect(self.project / ".gridci/history.db")) as database:
            return database.execute(sql).fetchall()

    def dump(self):
        with closing(sqlite3.connect(self.project / ".gridci/history.db")) as database:
            return list(database.iterdump())


def raised(report):
    """The sections that have findings, but for those that only inform."""
    lists = {key for key, value in report.items() if isinstance(value, list) and value}
    return lists - {"cells", "speed-ups"}
