"""What the user has asked of pytest-xdist, whose work gridci does."""

from __future__ import annotations

import argparse
import os
from typing import Any, Callable

import pytest

KEPT_WHOLE = {"loadfile": (pytest.File,), "loadscope": (pytest.File, pytest.Class)}


def asked_early(config: pytest.Config, arguments: list[str]) -> int | str | None:
    """Before any conftest is loaded: a number, "auto" if those may yet decide, or None."""
    options = config.known_args_namespace
    if not hasattr(options, "numprocesses"):
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        parser.add_argument("-n", "--numprocesses", nargs="?")
        parser.add_argument("--maxprocesses", nargs="?")
        options = parser.parse_known_args([str(word) for word in arguments])[0]
    count = options.numprocesses
    if count in ("auto", "logical") or (count is None and getattr(options, "tx", None)):
        return "auto"
    try:
        return None if count is None else min(int(count), int(options.maxprocesses or count))
    except ValueError:
        raise pytest.UsageError(f"-n must be a number, not {count!r}") from None


def asked_finally(config: pytest.Config, automatic: bool) -> int | str:
    """xdist counts processors for `auto`, where gridci also counts the devices' memory."""
    if getattr(config.option, "dist", None) == "each":
        raise pytest.UsageError("gridci runs each test once; for --dist each, use --as run")
    places = getattr(config.option, "tx", None) or []
    if any(place.rpartition("*")[2] != "popen" for place in places):
        raise pytest.UsageError("gridci's workers are local; for this --tx, use --as run")
    count = sum(int(place.partition("*")[0]) if "*" in place else 1 for place in places)
    most = getattr(config.option, "maxprocesses", None)
    chosen = os.environ.get("PYTEST_XDIST_AUTO_NUM_WORKERS")
    if automatic and not (chosen or hooks_of_others(config, "pytest_xdist_auto_num_workers")):
        return most or "auto"
    return count or int(chosen or 1)


def hooks_of_others(config: pytest.Config, name: str) -> list[Any]:
    caller = getattr(config.hook, name, None)
    found = caller.get_hookimpls() if caller else []
    return [each for each in found if not each.function.__module__.startswith("xdist.")]


def look_distributed(options: argparse.Namespace, count: int) -> None:
    """Plugins tell from these that tests run in other processes, and pytest-cov needs the last."""
    if not getattr(options, "numprocesses", None) and not getattr(options, "tx", None):
        options.numprocesses = count
    vars(options).setdefault("rsyncdir", [])


def stop(options: argparse.Namespace) -> None:
    """xdist stays loaded for its fixtures, with nothing to do."""
    vars(options).update(numprocesses=None, maxprocesses=None, dist="no", distload=False, tx=[])


def grouping(config: pytest.Config, mode: str | None) -> Callable[[pytest.Item], str | None]:
    """Names the tests that must share an item's worker, if any must."""
    if not hasattr(config, "workerinput"):
        return lambda item: None
    split = projects_own_split(config)

    def group_of(item: pytest.Item) -> str | None:
        if split:
            return str(split(item.nodeid))
        if mode == "loadgroup":
            marks = item.iter_markers("xdist_group")
            names = {mark.args[0] if mark.args else mark.kwargs.get("name") for mark in marks}
            return "_".join(sorted(f"@{name or 'default'}" for name in names))
        kinds = KEPT_WHOLE.get(mode or "", ())
        return next((n.nodeid for n in reversed(item.listchain()) if isinstance(n, kinds)), None)

    return group_of


def projects_own_split(config: pytest.Config) -> Any:
    """A project's scheduler is nearly always xdist's own, with another rule for the groups."""
    for hook in reversed(hooks_of_others(config, "pytest_xdist_make_scheduler")):
        config.option.tx = ["popen"]
        given = {"config": config, "log": None}
        scheduler = hook.function(*(given[name] for name in hook.argnames))
        config.option.tx = []
        if scheduler is not None and not hasattr(scheduler, "_split_scope"):
            raise pytest.UsageError("gridci cannot follow this xdist scheduler; use --as run")
        if scheduler is not None:
            return scheduler._split_scope
    return None
