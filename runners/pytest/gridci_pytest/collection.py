"""What pytest has collected, under the names by which gridci asks for it."""

from __future__ import annotations

from collections import Counter

import pytest
from _pytest.reports import CollectReport

from . import hooks


class Collection:
    def __init__(self, fatal_files: dict[str, str]) -> None:
        self.items: dict[str, pytest.Item] = {}
        self.uncollected: dict[str, CollectReport] = {}
        self.fatal_files = fatal_files

    @hooks.first
    def pytest_make_collect_report(self, collector: pytest.Collector) -> CollectReport | None:
        """A file whose import has already killed or hung a process is not tried again."""
        reason = self.fatal_files.get(collector.nodeid)
        return CollectReport(collector.nodeid, "failed", reason, []) if reason else None

    def pytest_collectreport(self, report: CollectReport) -> None:
        if not report.passed:
            self.uncollected[report.nodeid or "."] = report

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        seen: Counter[str] = Counter()
        for item in session.items:
            # pytest allows two items one id, and an id that is not valid text.
            name = item.nodeid.encode(errors="backslashreplace").decode().replace("\0", "\\x00")
            seen[name] += 1
            self.items[name if seen[name] == 1 else f"{name} #{seen[name]}"] = item
