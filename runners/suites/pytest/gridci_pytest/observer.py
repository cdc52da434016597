"""Follows each test through pytest's own protocol, and tells gridci how it went."""

from __future__ import annotations

import os
import traceback
from os import access, environ, getpid  # by name, so that mocks do not replace them
from typing import Any

import pytest

from . import devices, hooks, options, peers, reports
from .case import Case
from .channel import Channel, Message
from .records import Recorder

NO_MORE_RERUNS = 1_000_000


class Abandoned(BaseException):
    """Breaks off a plugin's reruns, in a process that is damaged."""


class Observer:
    def __init__(self, channel: Channel, recorder: Recorder) -> None:
        self.requests: dict[pytest.Item, Message] = {}
        self.damaged = False
        self.outcome = ""  # of the latest attempt
        self._channel = channel
        self._recorder = recorder
        self._process = getpid()
        self._case: Case | None = None
        self._attempts = 0
        self._metrics = ""
        self._tries = 0  # within one call of the protocol
        self._excludes_fixtures = False
        self._unannounced: dict[str, list[pytest.TestReport]] = {}

    def time_out(self) -> None:
        """For the handler of gridci's signal. Outside a test there is nothing to unwind."""
        __tracebackhide__ = True
        if self._case and not self._case.timed_out and getpid() == self._process:
            self._case.timed_out = True
            self._channel.send("unwinding")
            pytest.fail("Timeout: the test is past its deadline")

    @hooks.outermost_wrapper
    def pytest_runtest_protocol(self, item: pytest.Item) -> hooks.Wrapper:
        if item not in self.requests or self._case:
            yield
            return
        self._tries = 0
        self._begin(item)
        outcome = yield
        if getpid() != self._process:  # the test's own fork, which must not answer for it
            os._exit(bool(self._case and self._case.failures()))
        error = outcome.excinfo[1] if outcome.excinfo else None
        if isinstance(error, Abandoned):
            outcome.force_result(True)
        elif error:
            self._end_session(error)
        elif self._case:
            self._end(self._case)
        if self.damaged:
            item.session.shouldstop = "gridci goes on in a new process"

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        """Within one call of the protocol, a second start is a plugin's rerun."""
        case = self._case
        if not case or nodeid != case.item.nodeid:
            return
        self._tries += 1
        item: Any = case.item
        request = self.requests[item]
        if self._tries == 1 and hasattr(item, "execution_count"):
            item.execution_count += (
                NO_MORE_RERUNS if "own_reruns" in request else request["failures"]
            )
        if self._tries > 1 and (case.failures() or case.errors):
            self._end(case, rerun=True)
            if self.damaged:
                raise Abandoned
            self._begin(item)

    @hooks.first
    def pytest_runtest_call(self) -> None:
        if self._excludes_fixtures:
            self._channel.send("phase", fixtures=False)

    @hooks.outermost_wrapper
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> hooks.Wrapper:
        report = (yield).get_result()
        case = self._case
        if not case:
            return
        if report.failed and call.excinfo:
            case.errors.append(call.excinfo.value)
        if call.when == "call" and self._excludes_fixtures and not reports.is_of_subtest(report):
            self._channel.send("phase", fixtures=True)
        if call.when == "teardown":
            peers.save_benchmark(case.item, self._metrics)
            case.fault = devices.find_fault()
            excused = case.errors or case.failures() or case.expects_failure()
            if case.fault and report.passed and not excused and not case.is_xfailing:
                report.outcome = "failed"
                report.longrepr = f"the test left the device in error: {case.fault}"
        case.is_xfailing |= hasattr(report, "wasxfail")

    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> None:
        if self._case and fixturedef.argname not in getattr(self._case.item, "fixturenames", ()):
            self._case.ends_others_fixture |= fixturedef.scope != "function"

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        case = self._case
        if not case or report.nodeid != case.item.nodeid:
            self._note_unannounced(report)
            return
        case.reports.append(report)
        # Output is passed on phase by phase, as the next one may be the process's last.
        if reports.is_of_subtest(report):
            self._channel.print(reports.sections_text(report.sections if report.failed else ()))
        elif len(report.sections) > case.sections_shown:
            self._channel.print(reports.sections_text(report.sections[case.sections_shown :]))
            case.sections_shown = len(report.sections)

    def fail_unfound(self, request: Message) -> None:
        why = "this process did not collect it: a test's id must be the same in every process"
        self._channel.send("started", job=request["job"])
        self._channel.send("ended", outcome="failed", message=why)

    def _note_unannounced(self, report: pytest.TestReport) -> None:
        """Some plugins run tests by a loop of their own, several at once, and only report them."""
        if self._case or not self.requests:
            return
        self._unannounced.setdefault(report.nodeid, []).append(report)
        item = next((each for each in self.requests if each.nodeid == report.nodeid), None)
        if item and report.when == "teardown":
            case = self._begin(item)
            case.reports = self._unannounced.pop(report.nodeid)
            self._end(case)

    def _begin(self, item: pytest.Item) -> Case:
        self._case = case = Case(item)
        case.sections_shown = len(item._report_sections)
        self._excludes_fixtures = options.timeout_excludes_fixtures(item)
        self._attempts += 1
        self._metrics = f"{self._channel.own_folder}/{self._attempts}.jsonl"
        environ["GRIDCI_METRICS"] = self._metrics
        self._channel.send(
            "started",
            job=self.requests[item]["job"],
            reruns=options.reruns_after_a_crash(item),
            fixtures=self._excludes_fixtures,
        )
        return case

    def _end(self, case: Case, rerun: bool = False) -> None:
        outcome, reason = case.judge()
        self._case = None
        # pytest-timeout goes on after a timeout too, and later tests may need this process's state.
        is_pytests_timeout = "own_timeout" not in self.requests[case.item]
        can_continue = is_pytests_timeout and (rerun or outcome == "skipped")
        self.damaged = bool(case.fault) or (case.timed_out and not can_continue)
        self.outcome = outcome
        details: Message = {"record": self._recorder.save(case.reports)}
        peers.save_coverage()
        if rerun and outcome == "passed":  # the plugin has kept the failure out of the reports
            outcome, reason = "failed", reports.describe(case.errors[0]).strip()
        if outcome not in ("passed", "skipped"):
            self._channel.print(case.tracebacks())
            details.update(reports.place_of(case.item, next(iter(case.errors), None)))
            details["errors"] = case.raised()
        if case.item.user_properties:
            details["properties"] = {
                str(key): str(value) for key, value in case.item.user_properties
            }
        if access(self._metrics, os.F_OK):
            details["metrics"] = f"{self._attempts}.jsonl"
        flags = {
            "expected": case.expects_failure() and (can_continue or not case.timed_out),
            "unwound": case.timed_out,
            "damaged": self.damaged,
            "rerun": rerun,
            "final": case.has_failed_for_others(),
        }
        details.update({name: True for name, holds in flags.items() if holds})
        self._channel.send("ended", outcome=outcome, message=reason, **details)

    def _end_session(self, error: BaseException) -> None:
        self._case = None
        self.damaged = True
        self._channel.print("".join(traceback.format_exception(None, error, error.__traceback__)))
        self._channel.send(
            "ended", outcome="failed", message=f"it stopped pytest: {error!r}", damaged=True
        )
