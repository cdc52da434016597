"""The options of pytest-xdist, -timeout and -rerunfailures, which work even without them."""

from __future__ import annotations

import math
import os
import sys
from typing import Any

import pytest
from _pytest.skipping import evaluate_condition

from . import hooks

VALUE: dict[str, Any] = {}
NUMBER: dict[str, Any] = {"type": float}
COUNT: dict[str, Any] = {"type": int}
SWITCH: dict[str, Any] = {"action": "store_true"}

# By each plugin's module: the options that gridci honours when it is not installed. Those that
# are left out, such as --only-rerun, pytest then refuses.
OPTIONS = {
    "xdist.plugin": {
        "-n --numprocesses": VALUE,
        "--maxprocesses": COUNT,
        "--max-worker-restart": VALUE,
        "--dist": VALUE,
    },
    "pytest_timeout": {
        "--timeout": NUMBER,
        "--timeout-method --timeout_method": VALUE,
        "--timeout-disable-debugger-detection": SWITCH,
    },
    "pytest_rerunfailures": {
        "--reruns": COUNT,
        "--reruns-delay": NUMBER,
        "--fail-on-flaky": SWITCH,
    },
}
INI_KEYS: dict[str, Any] = {
    "timeout": None,
    "timeout_method": None,
    "timeout_func_only": "bool",
    "reruns": None,
    "reruns_delay": None,
}
MARKERS = (
    "timeout(seconds): the deadline for one attempt of this test",
    "flaky(reruns=1, condition=True): try this test again if it fails",
    "xdist_group(name): keep these tests in one worker",
)
UNSUPPORTED = {
    "usepdb": "--pdb needs a terminal; run pytest itself",
    "trace": "--trace needs a terminal; run pytest itself",
    "looponfail": "--looponfail needs a terminal; run pytest itself",
    "collectonly": "--collect-only runs no test; use gridci test --list",
    "setuponly": "--setup-only runs no test; run pytest itself",
    "setupplan": "--setup-plan runs no test; run pytest itself",
}
FILTERS = ("only_rerun", "rerun_except")

# To pytest-timeout 0 or less means no deadline, which gridci has no word for.
A_WEEK = 7 * 24 * 3600


def installed(config: pytest.Config, name: str) -> Any:
    """A plugin's module, if pytest has loaded it."""
    module = sys.modules.get(name)
    return module if module and config.pluginmanager.is_registered(module) else None


class Takeover:
    def __init__(self) -> None:
        self.settings: dict[str, float | str] = {}
        self.most_failures = 0
        self.distribution: str | None = None
        self._projects_own: set[str] = set()

    @hooks.wrapper
    def pytest_load_initial_conftests(
        self, early_config: pytest.Config, parser: pytest.Parser
    ) -> hooks.Wrapper:
        yield
        groups = [parser._anonymous, *parser._groups]
        taken = {name for group in groups for option in group.options for name in option.names()}
        ours = parser.getgroup("gridci")
        for module, options in OPTIONS.items():
            if installed(early_config, module):
                continue
            for names, attributes in options.items():
                # A conftest may have given the name a meaning of its own.
                self._projects_own |= taken.intersection(names.split())
                free = [name for name in names.split() if name not in taken]
                if free:
                    ours._addoption(*free, **attributes)
        for key, kind in INI_KEYS.items():
            if key not in parser._inidict:
                parser.addini(key, "read by gridci", kind)

    def take(self, config: pytest.Config) -> None:
        """Once the command line has been read, and before any plugin acts on it."""
        for name, message in UNSUPPORTED.items():
            if config.getoption(name, False):
                raise pytest.UsageError(message)
        self.distribution = (
            None if "--dist" in self._projects_own else config.getoption("dist", None)
        )
        config.option.continue_on_collection_errors = True
        if installed(config, "pytest_timeout") and not hasattr(
            config.hook, "pytest_timeout_set_timer"
        ):
            config.pluginmanager.unregister(sys.modules["pytest_timeout"])
        for marker in MARKERS:
            config.addinivalue_line("markers", marker)

    @hooks.first
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        """As late as this, because a project may set options as it is configured."""
        config = session.config

        def given(name: str, *fallbacks: object) -> Any:
            if "--" + name.replace("_", "-") in self._projects_own:
                return None
            values = (config.getoption(name, None), *fallbacks)
            return next((value for value in values if value not in (None, "", [])), None)

        timeout = given("timeout", os.environ.get("PYTEST_TIMEOUT"), config.getini("timeout"))
        reruns = given("force_reruns", given("reruns", config.getini("reruns")))
        if timeout is not None:
            self.settings["timeout"] = deadline(timeout, "the timeout")
        if reruns is not None:
            self.settings["reruns"] = left_to_gridci(config, reruns, "reruns")
        if given("fail_on_flaky"):
            self.settings["flaky"] = "fail"
            config.option.fail_on_flaky = False
        self.most_failures, config.option.maxfail = config.option.maxfail or 0, 0

    @hooks.optional
    def pytest_timeout_set_timer(self) -> bool:
        """gridci keeps the time, from outside."""
        return True

    @hooks.optional
    def pytest_timeout_cancel_timer(self) -> bool:
        return True


def number(value: Any, what: str) -> float:
    try:
        if math.isfinite(float(value)):
            return float(value)
    except (TypeError, ValueError):
        pass
    raise pytest.UsageError(f"{what} must be a number, not {value!r}")


def deadline(value: Any, what: str) -> float:
    seconds = number(value, what)
    return seconds if seconds > 0 else A_WEEK


def left_to_gridci(config: pytest.Config, reruns: Any, what: str) -> float:
    """Where pytest-rerunfailures is installed it does its own work, so gridci adds no rerun."""
    return 0 if installed(config, "pytest_rerunfailures") else number(reruns, what)


def first_argument(marker: pytest.Mark, name: str, default: object = None) -> Any:
    return marker.kwargs.get(name, marker.args[0] if marker.args else default)


def declared_settings(item: pytest.Item) -> dict[str, float]:
    settings = {}
    timeout = item.get_closest_marker("timeout")
    seconds = first_argument(timeout, "timeout") if timeout else None
    if seconds is not None:
        settings["timeout"] = deadline(seconds, f"{item.nodeid}: the timeout")
    flaky = item.get_closest_marker("flaky")
    # Other packages have a marker of that name too, with other arguments, and do their own reruns.
    if flaky and not {"max_runs", "retries"}.intersection(flaky.kwargs):
        settings["reruns"] = 0
        is_filtered = any(name in flaky.kwargs for name in FILTERS)
        if not is_filtered and holds(flaky.kwargs.get("condition", True), item):
            reruns = first_argument(flaky, "reruns", 0)  # with no count it may be a mere label
            settings["reruns"] = left_to_gridci(item.config, reruns, f"{item.nodeid}: reruns")
    return settings


def reruns_after_a_crash(item: pytest.Item) -> int:
    """What pytest-rerunfailures would allow. A crash raises nothing that a filter could match."""
    plugin = installed(item.config, "pytest_rerunfailures")
    count = plugin.get_reruns_count(item) if plugin else None
    if not count:
        return 0
    flaky = item.get_closest_marker("flaky")
    arguments = flaky.kwargs if flaky else {}
    only = arguments.get("only_rerun", item.config.getoption("only_rerun", None))
    return int(count) if not only and holds(arguments.get("condition", True), item) else 0


def timeout_excludes_fixtures(item: pytest.Item) -> bool:
    marker = item.get_closest_marker("timeout")
    own = marker.kwargs.get("func_only") if marker else None
    return bool(item.config.getini("timeout_func_only") if own is None else own)


def holds(condition: object, item: pytest.Item) -> bool:
    """As for skipif, a condition may be Python in a string."""
    marker = pytest.mark.flaky(reason="").mark
    return evaluate_condition(item, marker, condition)[0]


def seeds(config: pytest.Config) -> dict[str, int | str]:
    """Those that plugins have drawn in order to shuffle the tests or to seed them."""
    found = {"randomly_seed": config.getoption("randomly_seed", None)}
    if config.getoption("random_order_enabled", False):
        found["random_order_seed"] = str(config.option.random_order_seed).rpartition(":")[2]
    return {name: str(seed) for name, seed in found.items() if seed is not None}
