"""Sixty nights with one of each event, and the same nights without."""

import pytest
from nights import commit_of, raised
from planted import DRIVER_NIGHT, NIGHTS, SLOW_NIGHT, VANISH_NIGHT, write_nights


def test_the_report_names_each_planted_event_and_nothing_else(history):
    write_nights(history.project / "in", planted=True)
    report = history.report()
    assert report["verdict"] == "failed" and report["run"]["number"] == NIGHTS
    assert raised(report) == {
        *("new-failures", "still-failing", "vanished"),
        *("flaky", "runners", "regressions", "changes"),
    }

    (code,) = report["new-failures"]
    assert (len(code["tests"]), code["cells"]) == (12, ["cute-b200", "cute-h100"])
    assert code["only"] == {"backend": "cute"} and code["differences"] == []
    assert code["last-good"]["commit"] == commit_of(NIGHTS - 2)
    assert code["first-bad"]["commit"] == commit_of(NIGHTS - 1)
    assert "assert_close" in code["log"]

    (driver,) = report["still-failing"]
    assert driver["tests"] == ["unit::test_tma"] and driver["only"] == {"gpu": "b200"}
    assert driver["first-bad"]["commit"] == commit_of(DRIVER_NIGHT)
    assert driver["differences"] == [{"name": "driver", "from": "570.1", "to": "580.65"}]

    (flaky,) = report["flaky"]
    assert (flaky["test"], flaky["flakes"]) == ("unit::test_barrier", 12)
    assert flaky["wasted-seconds"] == 12 * 60

    (runner,) = report["runners"]
    assert (runner["runner"], runner["faults"], runner["rate"]) == ("rack-7", 5, 1)

    (gone,) = report["vanished"]
    assert gone["tests"] == ["unit::test_softmax"] and len(gone["cells"]) == 5
    assert gone["first-without"]["commit"] == commit_of(VANISH_NIGHT)

    (slow,) = report["regressions"]
    assert (slow["test"], slow["cell"]) == ("bench::attention", "triton-mi300")
    assert slow["change"] == pytest.approx(0.15, abs=0.03)
    assert slow["first-after"]["commit"] == commit_of(SLOW_NIGHT)

    for form in "terminal", "markdown", "html":
        text = history.project.gridci("report", "--format", form).stdout
        for words in "only backend: cute", "580.65", "test_barrier", "rack-7", "test_softmax":
            assert words in text
        assert "bench::attention: time +1" in text


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_nights_with_nothing_planted_raise_nothing(history, seed):
    write_nights(history.project / "in", planted=False, seed=seed)
    report = history.report()
    assert report["verdict"] == "passed" and raised(report) == set()
