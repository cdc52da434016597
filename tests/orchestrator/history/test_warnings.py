"""What turns nothing red, and needs a person all the same."""

import random

import pytest
from nights import commit_of, failed, flaky, machine_fault, measured, passed, raised, skipped


def test_tests_that_vanished_or_began_to_skip(history):
    history.series(
        "a",
        [passed("gone"), failed("silenced"), passed("back"), skipped("always")],
        [skipped("silenced"), skipped("always")],
        [skipped("silenced"), passed("back"), skipped("always")],
    )
    report = history.report()
    assert raised(report) == {"vanished", "began-to-skip"}
    assert report["vanished"][0]["tests"] == ["gone"]
    assert report["began-to-skip"][0]["tests"] == ["silenced"]


@pytest.mark.parametrize("why", [{"partial": True}, {"verdict": "interrupted"}, {"shard": "1/2"}])
def test_nothing_vanishes_from_a_run_that_was_not_whole(history, why):
    history.add(0, "a", [passed("x"), passed("y")])
    history.add(1, "a", [passed("x")], **why)
    assert history.report()["vanished"] == []


def test_cells_with_no_result(history):
    history.series("absent", [passed("t")])
    history.series("fine", [passed("t")], [passed("t")])
    history.add(1, "broken", [], **machine_fault("no device"))
    report = history.report()
    states = {entry["cell"]: entry["state"] for entry in report["no-result"]}
    assert states == {"absent": "missing", "broken": "machine"}
    assert report["verdict"] == "machine" and report["new-failures"] == []


def test_flaky_tests_are_ranked_by_rate_and_by_time(history):
    for night in range(6):
        tests = [flaky("often", 1), flaky("middling", 9) if night % 2 else passed("middling")]
        history.add(night, "a", [*tests, passed("costly") if night else flaky("costly", 600)])
    ranks = [(e["test"], e["rank-by-rate"], e["rank-by-time"]) for e in history.report()["flaky"]]
    assert ranks == [("often", 1, 3), ("costly", 3, 1), ("middling", 2, 2)]


@pytest.mark.parametrize(
    "messages, same_commit, is_flaky",
    [
        (["", "race 1", "", "race 2", ""], False, True),
        (["", "race", ""], True, True),
        (["", "race", ""], False, False),
        (["", "no module", "", "bad shape", ""], False, False),
    ],
)
def test_flakes_show_without_reruns(history, messages, same_commit, is_flaky):
    for night, message in enumerate(messages):
        test = failed("t", message) if message else passed("t")
        history.add(night, "a", [test], commit=commit_of(0 if same_commit else night))
    assert bool(history.report()["flaky"]) == is_flaky


def test_quarantined_tests_that_now_pass_on_every_cell(history):
    def tests(*kinds):
        return [kind(name, quarantined=True) for kind, name in zip(kinds, "xy", strict=True)]

    history.series("a", tests(failed, failed), tests(passed, passed), tests(passed, passed))
    history.series("b", tests(passed, failed), tests(passed, failed), tests(passed, failed))
    report = history.report()
    assert report["verdict"] == "passed" and raised(report) == {"quarantined-passing"}
    assert report["quarantined-passing"] == [{"test": "x", "passes": 2, "cells": ["a", "b"]}]


def test_runners_are_ranked_and_a_fault_that_follows_the_cell_is_no_runners(history):
    for night, runner in enumerate(["once", "twice", "twice"]):
        history.add(night, "a", [], runner=runner, **machine_fault("Xid 79"))
        history.add(night, "a", [passed("t")], runner="once", minute=30)
    for minute, runner in enumerate(["left", "right"]):
        history.add(2, "b", [], runner=runner, minute=minute, **machine_fault("no mirror"))
    report = history.report()
    ranking = [(entry["runner"], entry["faults"], entry["jobs"]) for entry in report["runners"]]
    assert ranking == [("twice", 2, 2), ("once", 1, 4)]
    assert (report["cells"][0]["verdict"], report["cells"][0]["gpu-minutes"]) == ("passed", 20)


def test_benchmarks_are_judged_by_their_own_noise_and_direction(history):
    noise = random.Random(1)
    for night in range(24):
        step = 1.1 if night >= 20 else 1
        tests = [
            measured("time", step * noise.gauss(100, 0.5)),
            measured("rate", step * noise.gauss(100, 0.5), better="higher"),
            measured("noisy", step * noise.gauss(100, 15)),
            measured("spike", (2 if night == 18 else 1) * noise.gauss(100, 0.5)),
            measured("zero", 0),
        ]
        history.add(night, "a", tests)
    report = history.report()
    assert [entry["test"] for entry in report["regressions"]] == ["time"]
    assert [entry["test"] for entry in report["gains"]] == ["rate"]


def test_another_model_of_device_is_no_regression(history):
    for night in range(20):
        slow = night >= 12
        history.add(night, "a", [measured("t", 3 if slow else 1)], device="A10" if slow else "H100")
    assert raised(history.report()) == {"changes"}


def test_two_runs_are_shown_unjudged_and_have_a_geometric_mean(history):
    history.series(
        "a",
        [measured("rate", 1, "higher"), measured("time", 8, spread=0.1)],
        [measured("rate", 2, "higher"), measured("time", 1, spread=0.01)],
    )
    report = history.report("--compare", "1", "2")
    text = history.project.gridci("report", "--compare", "1", "2").stdout
    assert "unjudged" in text and "--against" in text and "-87.5%" in text
    assert raised(report) == {"unjudged"}
    assert [
        [each[key] for key in ("test", "before", "after", "change")] for each in report["unjudged"]
    ] == [["time", 8, 1, -0.875], ["rate", 1, 2, 1]]
    assert report["speed-ups"] == [{"cell": "a", "device": "H100", "metrics": 2, "speed-up": 4}]


def test_timings_for_shards(history):
    history.series("a", [passed("x", 1), failed("y")], [passed("x", 3), skipped("y")])
    assert history.report("--format", "timings")["tests"] == [{"id": "x", "seconds": 2}]


def test_lower_is_better_unless_a_metric_says_otherwise(history):
    values = [100 + night % 3 / 10 for night in range(12)] + [150, 150]
    history.series("a", *([passed("t", metrics=[{"name": "m", "value": v}])] for v in values))
    assert raised(history.report()) == {"regressions"}
