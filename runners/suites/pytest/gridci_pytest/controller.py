"""The roles that run no test: the controller of parallel workers, as in xdist, and the reporter
after a series of sessions. Their plugins see every test's reports, and write the report files."""

from __future__ import annotations

import os
import pickle
import platform
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pytest

from . import distribution, hooks, peers
from .channel import Channel, Message
from .records import Replayer, plain


class Node:
    """What plugins use of xdist's object for a worker."""

    def __init__(self, config: pytest.Config, request: Message) -> None:
        python = {"version_info": sys.version_info, "executable": sys.executable}
        described = SimpleNamespace(platform=sys.platform, cwd=os.getcwd(), **python)
        spec = SimpleNamespace(popen=True, chdir=None, id=request["id"], env={})
        self.config = config
        self.gateway = SimpleNamespace(id=request["id"], spec=spec, _rinfo=lambda: described)
        self.nodemanager = SimpleNamespace(roots=[], testrunuid=request["run"])
        self.workerinfo = {
            "id": request["id"],
            "sysplatform": sys.platform,
            "platform": platform.system(),
            **python,
        }
        self.workerinput = {
            "workerid": request["id"],
            "workercount": request["count"],
            "testrunuid": request["run"],
            "mainargv": sys.argv,
        }


class Nodes:
    """Plugins look for one named "dsession" to tell whether they are in a controller."""

    def __init__(self, config: pytest.Config, channel: Channel, inherited: dict[str, str]) -> None:
        self.by_serial: dict[int, Node] = {}
        self._config = config
        self._channel = channel
        self._inherited = inherited

    def add(self, request: Message) -> None:
        """Leaves a worker what it would have inherited from this process, or been sent by it."""
        serial = request["node"]
        node = self.by_serial[serial] = Node(self._config, request)
        self.call("pytest_configure_node", node=node)
        names = {*os.environ, *self._inherited}
        changed = [name for name in names if os.environ.get(name) != self._inherited.get(name)]
        factory = getattr(self._config, "_tmp_path_factory", None)
        given = {
            "input": plain(node.workerinput),
            "variables": {name: os.environ.get(name) for name in changed},
            "basetemp": str(factory.getbasetemp() / f"popen-gw{serial}") if factory else None,
        }
        self._path(serial, "node").write_bytes(pickle.dumps(given))
        self._channel.send("node", serial=serial)
        self.call("pytest_testnodeready", node=node)

    def finish(self, names: list[str]) -> None:
        for serial, node in self.by_serial.items():
            self.call("pytest_xdist_node_collection_finished", node=node, ids=names)
            path = self._path(serial, "output")
            if path.exists():
                vars(node)["workeroutput"] = pickle.loads(path.read_bytes())
            error = None if path.exists() else "Not properly terminated"
            self.call("pytest_testnodedown", node=node, error=error)

    def call(self, name: str, **arguments: object) -> None:
        """Without xdist, a hook of its exists only if some plugin has it."""
        hook = getattr(self._config.hook, name, None)
        if hook:
            hook(**arguments)

    def _path(self, serial: int, kind: str) -> Path:
        return self._channel.shared_folder / f"{serial}.{kind}"


class Reporter:
    def __init__(self, channel: Channel, greeting: Message) -> None:
        self._channel = channel
        self._greeting = greeting
        self._nodes: Nodes | None = None

    def prepare(self, options: Any) -> None:
        distribution.stop(options)
        peers.resume(options)

    @hooks.first
    def pytest_collection(self) -> bool:
        return True

    @hooks.first
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        replayer = Replayer(session.config, self._channel.shared_folder)
        nodes = self._nodes
        names = []
        for request in iter(self._channel.receive, None):
            if nodes and "node" in request:
                nodes.add(request)
            elif "tests" in request:
                session.testscollected = request["tests"]
            else:
                names.append(request["name"])
                replayer.replay(request, nodes.by_serial.get(request["serial"]) if nodes else None)
        if nodes:
            nodes.finish(names)
        return True


class Controller(Reporter):
    def __init__(self, channel: Channel, greeting: Message, asked: object, count: int) -> None:
        super().__init__(channel, greeting)
        self._inherited = dict(os.environ)
        self._asked = asked
        self._count = count

    def prepare(self, options: Any) -> None:
        self._automatic = getattr(options, "numprocesses", None) in ("auto", "logical")
        distribution.look_distributed(options, self._count)

    @hooks.last
    def pytest_configure(self, config: pytest.Config) -> None:
        plugins = config.pluginmanager
        for name in ("dsession", "terminaldistreporter"):
            if plugins.has_plugin(name):
                plugins.unregister(name=name)
        self._nodes = Nodes(config, self._channel, self._inherited)
        plugins.register(self._nodes, "dsession")

    @hooks.last
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        config = session.config
        count = distribution.asked_finally(config, self._automatic)
        has_changed = self._asked == "auto" or (self._asked and config.getoption("tx", None))
        specs = [SimpleNamespace(popen=True, id=f"gw{n}") for n in range(self._count)]
        if self._nodes:
            self._nodes.call("pytest_xdist_setupnodes", config=config, specs=specs)
        self._channel.send("configured", workers=count if has_changed else None)
