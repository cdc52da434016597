"""Carries pytest's reports from the process that made them to the one that writes them up."""

from __future__ import annotations

import os
import warnings
from pathlib import Path
from pickle import dumps, load
from typing import Any, Iterable, Sequence

import pytest
from _pytest.reports import CollectReport, TestReport

from . import peers
from .channel import Message, create, write_all

PLAIN = (str, bytes, int, float, bool, type(None))


def plain(value: Any) -> Any:
    """Anything else would have the reader import the project, if it could be saved at all."""
    if type(value) in PLAIN:
        return value
    if isinstance(value, dict):
        return {plain(key): plain(each) for key, each in value.items()}
    if isinstance(value, (list, tuple, set)):
        made = [plain(each) for each in value]
        return tuple(made) if isinstance(value, tuple) else made
    return str(value)


class Recorder:
    """A record for each attempt, written before gridci is told, so a later crash loses none."""

    def __init__(self, config: pytest.Config, folder: Path, serial: int) -> None:
        self._config = config
        self._file = create(folder / f"{serial}.records")
        self._size = 0
        self._warnings: list[tuple[str, str, str, int, str, str]] = []
        self._properties = peers.suite_properties(config)
        self._properties_saved = 0

    def pytest_warning_recorded(
        self, warning_message: warnings.WarningMessage, when: str, nodeid: str
    ) -> None:
        each = warning_message
        if when != "config":
            place = each.filename, each.lineno
            self._warnings.append((str(each.message), each.category.__name__, *place, when, nodeid))

    def forget_warnings(self) -> None:
        self._warnings.clear()

    def save(self, reports: Sequence[TestReport | CollectReport]) -> int:
        """Returns where in this process's file the record is."""
        record = {
            "failed": any(report.failed for report in reports),
            "reports": [self._serialise(report) for report in reports],
            "warnings": self._warnings,
            "properties": self._properties[self._properties_saved :],
        }
        data = dumps(record)
        write_all(self._file, data)
        self._warnings.clear()
        self._properties_saved = len(self._properties)
        self._size += len(data)
        return self._size - len(data)

    def _serialise(self, report: TestReport | CollectReport) -> Any:
        hook = self._config.hook.pytest_report_to_serializable
        data = hook(config=self._config, report=report)
        # Most of a report is text already, and most reports are of tests that pass.
        for key, value in data.items():
            if value and type(value) not in PLAIN and key not in ("keywords", "location"):
                data[key] = plain(value)
        return data


class Replayer:
    """Shows this process's plugins the tests that others have run."""

    def __init__(self, config: pytest.Config, folder: Path) -> None:
        self._config = config
        self._folder = folder
        self._warned: set[object] = set()

    def replay(self, result: Message, node: object = None) -> None:
        """`result` is gridci's, and names the attempt that decided it."""
        hook = self._config.hook
        record = self._read(result)
        if record and record["failed"] == (result["outcome"] not in ("passed", "skipped")):
            restore = hook.pytest_report_from_serializable
            reports = [restore(config=self._config, data=data) for data in record["reports"]]
            self._replay_warnings(record["warnings"])
            peers.add_suite_properties(self._config, record["properties"])
        else:
            reports = invent_reports(result)
        if isinstance(reports[0], CollectReport):
            hook.pytest_collectreport(report=reports[0])
            return
        hook.pytest_runtest_logstart(nodeid=reports[0].nodeid, location=reports[0].location)
        for report in reports:
            if node:
                report.node = node
            hook.pytest_runtest_logreport(report=report)
        hook.pytest_runtest_logfinish(nodeid=reports[0].nodeid, location=reports[0].location)

    def _read(self, result: Message) -> Any:
        if "record" not in result:
            return None
        with (self._folder / f"{result['serial']}.records").open("rb") as file:
            file.seek(result["record"])
            record = load(file)
        return record if record["reports"] else None

    def _replay_warnings(self, recorded: Iterable[tuple[str, str, str, int, str, str]]) -> None:
        for warning in recorded:
            text, name, file, line, when, nodeid = warning
            if warning in self._warned:  # each worker has collected
                continue
            self._warned.add(warning)
            category = type(name, (Warning,), {})
            message = warnings.WarningMessage(category(text), category, file, line)
            self._config.hook.pytest_warning_recorded.call_historic(
                kwargs={
                    "warning_message": message,
                    "when": when,
                    "nodeid": nodeid,
                    "location": None,
                }
            )


def invent_reports(result: Message) -> list[TestReport]:
    """For a test whose process did not live to report it, or that was given none."""
    path, _, name = result["name"].partition("::")
    location = (path.replace("/", os.sep), max(result["line"] - 1, 0), name.replace("::", "."))

    def report(when: Any, failure: str | None = None, seconds: float = 0) -> TestReport:
        outcome: Any = "failed" if failure else "passed"
        return TestReport(result["name"], location, {}, outcome, failure, when, duration=seconds)

    if result["outcome"] == "passed":
        return [report("setup"), report("call", None, result["seconds"]), report("teardown")]
    if result["outcome"] == "skipped":
        skip = report("setup")
        skip.outcome, skip.longrepr = "skipped", (path, 0, result.get("message", ""))
        return [skip, report("teardown")]
    failure = f"{result['outcome']}: {result.get('message', '')}"
    return [report("setup"), report("call", failure, result["seconds"]), report("teardown")]
