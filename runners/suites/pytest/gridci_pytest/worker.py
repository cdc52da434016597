"""The two roles in which a process runs tests: an ordinary session, and one of xdist's workers."""

from __future__ import annotations

import os
import pickle
import sys
from typing import Any, Iterator

import pytest

from . import distribution, hooks, peers
from .channel import Channel, Message
from .collection import Collection
from .observer import Observer
from .options import Takeover
from .records import Recorder, Replayer, plain


class Runner:
    """What the two have in common."""

    def __init__(self, channel: Channel, greeting: Message, takeover: Takeover) -> None:
        self.channel = channel
        self.greeting = greeting
        self.collection = Collection(channel, greeting["fatal_files"])
        self.observer: Observer | None = None
        self._takeover = takeover

    def begin(self, config: pytest.Config) -> None:
        self.recorder = Recorder(config, self.channel.shared_folder, self.greeting["serial"])
        self.observer = Observer(self.channel, self.recorder)
        for plugin in (self.collection, self.recorder, self.observer):
            config.pluginmanager.register(plugin)
        peers.keep_captured_output_in(config, self.channel.own_folder)

    def requests(self, session: pytest.Session) -> Iterator[Message]:
        self.collection.finish(session, self._takeover, self.recorder)
        return iter(self.channel.receive, None)

    def claim(self, request: Message | None) -> pytest.Item | None:
        item = self.collection.find(request) if request else None
        if self.observer and request and item:
            self.observer.requests[item] = request
        return item

    def limit_failures(self, session: pytest.Session, request: Message) -> None:
        if request["most_failures"]:
            session.config.option.maxfail = session.testsfailed + request["most_failures"]

    def run(self, item: pytest.Item, following: pytest.Item | None) -> None:
        """A step of pytest's own loop, as often as the test is to run."""
        assert self.observer
        session = item.session
        repeated = ("passed", "failed") if "keep_going" in self.greeting else ("passed",)
        for _ in range(self.observer.requests[item].get("rounds", 1)):
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            if session.shouldfail:
                raise session.Failed(session.shouldfail)
            if session.shouldstop:
                raise session.Interrupted(session.shouldstop)
            if self.observer.outcome not in repeated:
                break


class Session(Runner):
    """pytest runs as it always does, on the items that gridci has chosen."""

    def __init__(self, channel: Channel, greeting: Message, takeover: Takeover) -> None:
        super().__init__(channel, greeting, takeover)
        self._first: Message | None = None
        self._results: list[Message] = []  # of the sessions before this one

    def prepare(self, options: Any) -> None:
        distribution.stop(options)
        if self.greeting["serial"]:
            peers.resume(options)

    @hooks.outermost_wrapper
    def pytest_collection_finish(self, session: pytest.Session) -> hooks.Wrapper:
        """It is also called on the way out of a collection that has gone wrong."""
        if self.observer and not self.collection.is_finished and sys.exc_info()[0] is None:
            self._choose(session, self.observer)
        yield

    def _choose(self, session: pytest.Session, observer: Observer) -> None:
        config = session.config
        messages = list(self.requests(session))
        requests = [each for each in messages if "job" in each]
        self._results = [each for each in messages if "job" not in each]
        self._first = requests[0] if requests else None
        if not self._first or not self._first.get("last"):
            peers.skip_coverage_gate(config)
        if self.greeting.get("quiet"):
            peers.disable_reports(config)
        for request in requests:
            if not self.claim(request):
                observer.fail_unfound(request)
        others = [item for item in session.items if item not in observer.requests]
        if others:
            config.hook.pytest_deselected(items=others)
        session.items[:] = observer.requests
        if any("rounds" in request for request in requests):
            config.pluginmanager.register(Repeater(self))

    @hooks.outermost_wrapper
    def pytest_runtestloop(self, session: pytest.Session) -> hooks.Wrapper:
        if self._first and self.observer:
            requests, self.observer.requests = self.observer.requests, {}
            replayer = Replayer(session.config, self.channel.shared_folder)
            for result in self._results:
                replayer.replay(result)
            self.recorder.forget_warnings()
            self.observer.requests = requests
            self.limit_failures(session, self._first)
        yield


class Repeater:
    """For --repeat, which pytest's own loop cannot do."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    @hooks.first
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        for item, following in zip(session.items, [*session.items[1:], None]):
            self._runner.run(item, following)
        return True


class Worker(Runner):
    """It waits for the controller to be configured, as xdist's workers start only then."""

    def __init__(self, channel: Channel, greeting: Message, takeover: Takeover) -> None:
        super().__init__(channel, greeting, takeover)
        channel.expect()
        self._path = channel.shared_folder / f"{greeting['serial']}.node"
        self._given = pickle.loads(self._path.read_bytes())
        for name, value in self._given["variables"].items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value

    def prepare(self, options: Any) -> None:
        distribution.look_distributed(options, self._given["input"]["workercount"])
        options.cov_append = True

    def become(self, config: Any) -> None:
        distribution.stop(config.option)
        config.option.basetemp = self._given["basetemp"]
        config.workerinput = self._given["input"]
        config.workeroutput = {}

    @hooks.first
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        requests = self.requests(session)
        request = next(requests, None)
        if request:
            self.limit_failures(session, request)
        while request and self.observer:
            # Which fixtures a test tears down depends on the one that follows it.
            following = next(requests, None)
            item = self.claim(request)
            if item:
                self.run(item, self.collection.find(following) if following else None)
            else:
                self.observer.fail_unfound(request)
            request = following
        return True

    @hooks.outermost_wrapper
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> hooks.Wrapper:
        config: Any = session.config
        config.workeroutput.update(exitstatus=int(exitstatus), shouldfail=False, shouldstop=False)
        yield
        self._path.with_suffix(".output").write_bytes(pickle.dumps(plain(config.workeroutput)))
