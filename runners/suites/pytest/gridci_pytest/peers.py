"""What other plugins, pytest's own among them, need in order to work over several processes.

What pytest offers no public way to do is gathered here.
"""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any, Iterable, Iterator, TextIO

import pytest
from _pytest.junitxml import LogXML, xml_key

CAPTURE_FILES = ("captured-stdout", "captured-stderr")


def resume(options: Any) -> None:
    """For a session after the first, which has added to the coverage and changed the cache."""
    vars(options).update(cov_append=True, cacheclear=False, lf=False, stepwise=False)


def give_seeds(options: Any, seed: int, taken: dict[str, str]) -> None:
    """The run's seed where a plugin would draw one, or those that the first process has taken."""
    if getattr(options, "randomly_seed", None) == "default":
        options.randomly_seed = seed
    if str(getattr(options, "random_order_seed", "")).startswith("default:"):
        options.random_order_seed = f"default:{seed}"
    for name, text in taken.items():
        setattr(options, name, int(text) if name == "randomly_seed" else text)


def skip_coverage_gate(config: pytest.Config) -> None:
    """For a session that will not be the last, and so has measured only a part."""
    plugin = config.pluginmanager.get_plugin("_cov")
    if plugin:
        plugin.options.cov_fail_under = None


def disable_reports(config: Any) -> None:
    """For a session that only lists tests, or only tries some again."""
    if hasattr(config, "cache"):
        config.cache.set = lambda key, value: None
    xml = stash_of(config).get(xml_key, None)
    if xml:
        xml.logfile = os.devnull


def files_written(config: pytest.Config, since: float) -> Iterator[str]:
    """Those that an option names and that have changed: the reports of this session's plugins."""
    for given in vars(config.option).values():
        for value in given if isinstance(given, list) else [given]:
            path = getattr(value, "name", None) if hasattr(value, "write") else value
            if not isinstance(path, (str, Path)):
                continue
            path = os.path.join(config.invocation_params.dir, path)
            if os.path.isfile(path) and os.path.getmtime(path) >= since:
                yield path


def keep_temporary_files_in(config: Any, folder: Path) -> None:
    """Where they are removed with the run, unless the user has named a place."""
    factory = getattr(config, "_tmp_path_factory", None)
    if factory and not factory._given_basetemp and not factory._basetemp:
        factory._given_basetemp = folder


def keep_captured_output_in(config: pytest.Config, folder: Path) -> None:
    """Moves the files in which pytest captures output to where gridci can read them."""
    manager = config.pluginmanager.get_plugin("capturemanager")
    capture: Any = getattr(manager, "_global_capturing", None)
    for stream, name in zip((capture.out, capture.err) if capture else (), CAPTURE_FILES):
        if hasattr(stream, "targetfd"):
            with (folder / name).open("w+b") as file:
                os.dup2(file.fileno(), stream.tmpfile.fileno(), inheritable=False)


def redirect_terminal(config: pytest.Config, file: TextIO) -> None:
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter:
        reporter._tw._file = file


def omit_failures_from_summary(config: pytest.Config) -> None:
    """gridci has shown them, and counts for itself."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter:
        reporter.reportchars = reporter.reportchars.replace("f", "").replace("E", "")
        reporter.summary_errors = reporter.summary_failures = reporter.summary_stats = lambda: None


def stash_of(config: Any) -> Any:
    return config.stash if hasattr(config, "stash") else config._store  # before pytest 7


def suite_properties(config: pytest.Config) -> list[tuple[str, str]]:
    """Where record_testsuite_property adds. In a worker that would be nowhere."""
    if not config.getoption("xmlpath", None):
        return []
    if stash_of(config).get(xml_key, None) is None:
        stash_of(config)[xml_key] = LogXML(os.devnull, None, family=config.getini("junit_family"))
        config.pluginmanager.register(stash_of(config)[xml_key])
        stash_of(config)[xml_key].pytest_sessionstart()
    properties: list[tuple[str, str]] = stash_of(config)[xml_key].global_properties
    return properties


def add_suite_properties(config: pytest.Config, properties: Iterable[tuple[str, str]]) -> None:
    for name, value in properties:
        xml = stash_of(config)[xml_key]
        if (name, value) not in xml.global_properties:  # each worker runs a session's fixtures
            xml.add_global_property(name, value)


def save_coverage() -> None:
    """After every test, as the next may kill the process. The last one combines the files."""
    module = sys.modules.get("coverage")
    measurement = module.Coverage.current() if module and hasattr(module, "Coverage") else None
    if measurement and (measurement.config.parallel or measurement._data_suffix):
        # save() would also search the source tree for files that never ran.
        measurement._collector.flush_data()


def save_benchmark(item: pytest.Item, path: str) -> None:
    """What pytest-benchmark's fixture measured, as results/metrics/pytest_benchmark.c has it."""
    fixture = (getattr(item, "funcargs", None) or {}).get("benchmark")
    if not type(fixture).__module__.startswith("pytest_benchmark."):
        return
    stats = getattr(getattr(fixture, "stats", None), "stats", None)
    if stats:
        time = {"value": stats.median * 1e6, "spread": stats.iqr * 1e6}
        with open(path, "a") as file:
            print(json.dumps({"name": "time", **time, "unit": "us", "better": "lower"}), file=file)
