"""What pytest loads. The first request that a process reads says which role it has."""

from __future__ import annotations

import os
import sys

import pytest

from .channel import Channel, Message
from .lifecycle import Lifecycle


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    """The earliest hook: nothing is captured yet, and no conftest has been loaded."""
    if not Channel.is_offered():
        return
    if [int(part) for part in pytest.__version__.split(".")[:2]] < [6, 2]:
        raise pytest.UsageError(f"gridci needs pytest 6.2 or later, not {pytest.__version__}")
    channel = Channel()
    try:
        (channel.own_folder / "taken").mkdir()
    except FileExistsError:
        channel.send("twice")
        os._exit(pytest.ExitCode.USAGE_ERROR)
    greeting = channel.expect()
    restore_environment(greeting)
    lifecycle = Lifecycle(channel, greeting)
    pluginmanager.register(lifecycle.takeover)
    pluginmanager.register(lifecycle)


def restore_environment(greeting: Message) -> None:
    """A test may run pytest itself, and that one is not for gridci to drive."""
    home = os.path.dirname(os.path.dirname(__file__))
    sys.path[:] = [folder for folder in sys.path if folder != home]
    for name, separator, ours in (("PYTHONPATH", ":", home), ("PYTEST_PLUGINS", ",", __name__)):
        others = [entry for entry in os.environ.pop(name, ours).split(separator) if entry != ours]
        if others:
            os.environ[name] = separator.join(others)
    if "hash_seed" in greeting:
        os.environ.pop("PYTHONHASHSEED", None)
