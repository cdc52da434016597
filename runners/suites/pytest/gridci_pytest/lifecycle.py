"""What every process does from its start to its end, whatever its role."""

from __future__ import annotations

import faulthandler
import io
import os
import signal
import time
from typing import Any

import pytest

from . import distribution, hooks, peers
from .channel import Channel, Message, create
from .controller import Controller, Reporter
from .options import Takeover
from .worker import Runner, Session, Worker

LONGEST_SUMMARY = 1 << 18


class Lifecycle:
    def __init__(self, channel: Channel, greeting: Message) -> None:
        self.takeover = Takeover()
        self._channel = channel
        self._greeting = greeting
        self._started = time.time() - 1  # a file's time may be that coarse
        self._failures = 0
        self._stacks = create(channel.own_folder / "stacks")
        signal.signal(signal.SIGXCPU, self._time_out)
        # This comes before the handler, and works without the GIL.
        faulthandler.register(signal.SIGXCPU, self._stacks, chain=True)
        channel.send("hello", process=os.getpid())
        # A worker waits here, before the project's options and conftests are read.
        self._role: Any = None
        if greeting["role"] == "worker":
            self._role = Worker(channel, greeting, self.takeover)

    def _time_out(self, number: int, frame: object) -> None:
        __tracebackhide__ = True
        if isinstance(self._role, Runner) and self._role.observer:
            self._role.observer.time_out()

    def _choose_role(self, config: pytest.Config, arguments: list[str]) -> Any:
        if self._greeting["role"] == "reporter":
            return Reporter(self._channel, self._greeting)
        if self._greeting["role"] == "first":
            asked = distribution.asked_early(config, arguments)
            self._channel.send("asked", workers=asked)
            count = self._channel.expect().get("workers")
            if count:
                return Controller(self._channel, self._greeting, asked, count)
        return Session(self._channel, self._greeting, self.takeover)

    @hooks.outermost_wrapper
    def pytest_load_initial_conftests(
        self, early_config: pytest.Config, args: list[str]
    ) -> hooks.Wrapper:
        self._role = self._role or self._choose_role(early_config, args)
        self._role.prepare(early_config.known_args_namespace)
        outcome = yield
        if outcome.excinfo and not issubclass(outcome.excinfo[0], pytest.UsageError):
            self._channel.send("broken")
        early_config.pluginmanager.register(self._role)

    @hooks.outermost_wrapper
    def pytest_cmdline_main(self, config: pytest.Config) -> hooks.Wrapper:
        if self._role:  # there is none yet for --version
            self.takeover.take(config)
            self._role.prepare(config.option)
            peers.give_seeds(config.option, self._greeting["seed"], self._greeting["seeds"])
        if isinstance(self._role, Worker):
            self._role.become(config)
        yield
        self._channel.send("wrote", files=list(peers.files_written(config, self._started)))

    @hooks.outermost_wrapper
    def pytest_sessionstart(self, session: pytest.Session) -> hooks.Wrapper:
        config = session.config
        folder = self._channel.shared_folder / f"tmp{self._greeting['serial']}"
        faulthandler.enable(self._stacks)
        peers.redirect_terminal(config, io.StringIO())
        peers.keep_temporary_files_in(config, folder)
        # TMPDIR may be in the project, and gridci's folders come and go while pytest collects.
        temporary = self._channel.own_folder.parent.resolve()
        config.option.ignore = [*(config.option.ignore or []), str(temporary)]
        yield
        if isinstance(self._role, Runner):
            self._role.begin(config)

    def pytest_internalerror(self, excrepr: object) -> None:
        self._channel.print(f"{excrepr}\n")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._failures += report.failed

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._failures += report.failed

    @hooks.outermost_wrapper
    def pytest_sessionfinish(self, session: pytest.Session) -> hooks.Wrapper:
        """Passes on what only pytest can say, such as warnings and coverage."""
        config = session.config
        summary = io.StringIO()
        peers.redirect_terminal(config, summary)
        peers.omit_failures_from_summary(config)
        if isinstance(self._role, Worker):
            config.option.no_summary = True
        has_limit = 0 < config.option.maxfail <= session.testsfailed
        was_stopped = bool(session.shouldstop or session.shouldfail) and not has_limit
        yield
        # A terminal shows only what follows the last carriage return, as in a line of progress.
        lines = (line.rstrip("\r").rpartition("\r")[2] for line in summary.getvalue().split("\n"))
        text = "\n".join(lines).strip("\n")[-LONGEST_SUMMARY:]
        if isinstance(self._role, Runner) and not self._role.collection.is_finished:
            self._explain_early_end(self._role, text)
            return
        self._channel.print(text + "\n")
        self._channel.send(
            "finished",
            summary=text or None,
            stopped=was_stopped,
            # pytest-cov, for one, fails a session by adding to this count.
            failed=0 < session.testsfailed <= self._failures,
        )

    def _explain_early_end(self, runner: Runner, summary: str) -> None:
        """A test that is asked for by name is "not found" if its file cannot be imported."""
        failures = [report for report in runner.collection.uncollected.values() if report.failed]
        if failures:
            self._channel.send("broken")
        self._channel.print("".join(f"{report.longreprtext}\n" for report in failures) + summary)
