"""The page in Chromium, by mouse and by keyboard, over an eventful history."""

import re
from urllib.parse import parse_qs

import pytest
from eventful import NIGHTS, SHAPES, shape, write_nights
from harness import Project, eventually
from nights import ODD_TEXTS, commit_of, failed, flaky, measured, passed, skipped
from page import Page

pytestmark = pytest.mark.integration

CUTE, TRITON, AMD = (f"linux-cuda13-{end}" for end in ("cute-h100", "triton-h100", "triton-mi300"))
TAB, ENTER, END, HOME, LEFT, DOWN = "\ue004", "\ue007", "\ue010", "\ue011", "\ue012", "\ue015"
VIEWS = [
    {},
    {"run": NIGHTS},
    {"cell": AMD},
    {"runner": "rack-4"},
    {"run": NIGHTS, "cell": CUTE},
    {"run": NIGHTS, "cell": CUTE, "test": shape(3)},
    {"test": "unit::Barrier.Waits"},
    {"test": "bench::attention", "cell": AMD, "metric": "time"},
    {"q": "attention"},
    *({"view": view} for view in ("tests", "benchmarks", "coverage", "cost")),
]


@pytest.fixture(scope="module")
def session(need):
    driver = need("chromedriver")
    import browser as chromium  # selenium is installed only for the integration tests

    with chromium.start(driver) as browser:
        yield Page(chromium, browser)


@pytest.fixture
def blank(session):
    """An error in a script, or a try at loading anything, fails the test."""
    yield session
    assert session.browser.get_log("browser") == []
    assert session.run("performance.getEntriesByType('resource').length") == 0


@pytest.fixture(scope="module")
def eventful(build, tmp_path_factory):
    project = Project(build / "gridci", tmp_path_factory.mktemp("eventful"))
    write_nights(project / "in")
    project.gridci("report", "--import", "in", "--out", "out")
    return project


@pytest.fixture
def page(blank, eventful):
    blank.load(eventful / "out/report.html")
    return blank


def test_the_overview_counts_failures_and_keeps_passing_squares_green(page):
    assert page.one("#news").text == f"{2 * SHAPES} new failures, 1 still failing."
    assert page.texts(".chips a")[0] == "New failures1,242, from 1 cause"
    assert len(page.all(".grid a.square")) == 5 * 30 and not page.all(".grid .flaky")
    assert page.square(TRITON, 36).get_attribute("class") == "square passed flakes"
    page.follow("Benchmark gains")
    assert page.focus.get_attribute("id") == "gains" and page.run("scrollY") > 900


def test_from_a_red_square_to_any_test_its_log_and_back(page):
    page.click(page.square(CUTE, NIGHTS))
    assert page.address == {"run": str(NIGHTS), "cell": CUTE}
    page.click(".more")
    assert page.focus.text == shape(50) and len(page.rows("tests")) == 150
    page.follow(shape(140))
    assert "Attempt 1: failed in 2 s" in page.one("#attempts").text
    assert page.one("#attempts pre").text.endswith("7140 of 65536 elements differ")
    page.browser.refresh()
    page.follow("Next")
    assert page.address["test"] == shape(141) and page.run("scrollY") == 0

    page.back()
    page.back()
    assert page.focus.text == shape(140) and page.run("scrollY") > 3000
    page.back()
    assert page.focus == page.square(CUTE, NIGHTS)


def test_every_test_of_a_large_failure_has_its_message_and_log(page):
    for cell in CUTE, CUTE.replace("h100", "b200"):
        page.go(run=NIGHTS, cell=cell, status="failed")
        while page.one(".more").is_displayed():
            page.click(".more")
        rows = page.rows("tests")
        assert len(rows) == SHAPES and all("elements differ" in row[3] for row in rows)
        page.follow(shape(SHAPES - 1))
        assert "assert_close" in page.one("#attempts pre").text


def test_a_findings_tests_open_out_and_lead_to_their_failures(page):
    page.click("#new-failures .more")
    assert page.focus.text == shape(4)
    page.follow(shape(90))
    assert "7090 of 65536" in page.one("#attempts").text


def test_commands_and_logs_are_copied(page):
    page.go(run=NIGHTS, cell=CUTE, test=shape(3))
    page.click(".command button")
    assert page.pasted() == f"gridci test --cell {CUTE} --tests '{shape(3)}'"
    page.back()
    page.click(".log button")
    assert page.pasted().startswith("test/test_matmul.py:88: in test_shape")


def test_a_cut_log_shows_its_end_and_leads_to_the_whole(page):
    page.go(run=NIGHTS - 1, cell=AMD, test="unit::Copy.Wide")
    assert page.run("document.querySelector('#attempts pre').scrollTop") > 0
    assert "attempt-1.log" in page.one("#attempts .note").text
    assert page.one("#attempts .note a").get_attribute("href").endswith("/runs/938#artifacts")


@pytest.mark.parametrize("key", ["run", "cell", "test", "runner", "view"])
def test_a_link_to_something_that_is_gone_says_so(page, key):
    page.go(**{key: "999"})
    assert f"This report has no {key} 999" in page.one("main").text


def test_every_link_of_every_view_leads_to_a_view(page):
    """One link for each combination of keys. Views that share a title would hide one another."""
    links, titles = {}, set()
    for keys in VIEWS:
        page.go(**keys)
        titles.add(page.browser.title)
        for link in page.run("[...document.querySelectorAll('a:not(.away)')].map((a) => a.hash)"):
            found = parse_qs(link[1:])
            links[(*found, *found.get("view", []))] = {k: v for k, (v,) in found.items()}
    assert len(titles) == len(VIEWS) and len(links) > 15
    for keys in links.values():
        page.go(**keys)
        assert not re.search(
            "Not on this page|No test matches|undefined|NaN", page.one("main").text
        )


def test_a_machines_fault_removes_no_regression_plot_or_failure(page):
    page.click(page.square(AMD, NIGHTS))
    assert "device 0 fell off the bus" in page.one("main").text
    page.follow(AMD)
    assert "last tried\nrun 39" in page.one("#still-failing").text
    assert page.texts("#regressions .badge") == ["regression"]


def test_tests_have_times_and_the_slowest_and_most_expensive_come_first(page):
    page.follow("Tests")
    name, _, time, _ = page.rows("tests")[0]
    assert name.endswith("test_long_context") and re.fullmatch(r"1\.\d min", time)
    page.follow("The most expensive")
    assert page.rows("tests-table")[0][0] == name
    page.click("#tests-table th:first-child button")
    assert page.rows("tests-table")[0][0] == "bench::attention"


def test_plots_tell_what_they_show_and_name_each_point(page):
    page.follow("Benchmarks")
    assert page.texts(".bad .badge") + page.texts(".good .badge") == ["regression", "gain"]
    assert len(set(page.texts("figcaption"))) == 10
    assert page.texts(".plot.bad .tick") == ["3.0", "3.2", "3.4", "3.6", "3.8"]
    assert re.match(r"3\.\d+ ms in run 39", page.one(".bad .reading").text)
    page.click(".plot.bad svg")
    assert re.search(r" in run 2\d,", page.one(".bad .reading").text)
    page.type(END, LEFT)
    assert f"run 38, 2025-02-07\n{commit_of(37)[:9]}" in page.one(".bad .reading").text
    page.type(HOME, ENTER)
    assert page.address == {"run": "11", "cell": AMD, "test": "bench::attention"}


def test_the_search_reads_every_message_and_is_one_step_back(page):
    page.type("/", *"7613 of")
    assert [row[0] for row in page.rows("failures")] == [shape(613)] * 2
    page.type(*" nonsense")
    assert "Nothing on this page has those words" in page.one("main").text
    page.back()
    assert page.address == {} and page.one("#search").get_attribute("value") == ""
    page.one("#search").send_keys("SHAPE[62]")
    page.type(ENTER, ENTER)
    assert page.address == {"test": shape(62)} and len(page.all(".grid .failed")) == 2


def test_a_filter_narrows_the_grid_the_flakes_and_the_trends(page):
    assert page.rows("flaky-table")[0][1:4] == ["12%", "18", "154"]
    page.choose("cells", "gpu=h100")
    assert page.focus.get_attribute("id") == "cells"
    assert page.texts(".grid tbody th") == [CUTE, TRITON] and not page.all("#regressions")
    assert page.rows("flaky-table")[0][1:4] == ["19%", "12", "62"]
    assert page.texts("#trends .reading b")[0] == str(SHAPES)
    page.choose("range", NIGHTS)
    assert len(page.all(".grid a.square")) == 2 * NIGHTS
    page.back()
    page.back()
    assert len(page.all(".grid a.square")) == 5 * 30


@pytest.mark.parametrize("axis", ["backend", "gpu"])
def test_coverage_agrees_with_the_json(page, eventful, axis):
    def entry(counts):
        working, wrong = counts["passed"] + counts["flaky"], counts["failed"]
        return f"{working} of {sum(counts.values())}" + (f" \u2715{wrong}" if wrong else "")

    report = eventful.json("report", "--format", "coverage", "--by", axis)
    page.follow("Coverage")
    page.click(f"#by-{axis}")
    assert page.rows("groups") == [
        [group["group"], *map(entry, group["on"].values())] for group in report["groups"]
    ]
    assert page.rows("nowhere-table") == [[report["nowhere"][0]["test"], "needs a TPU"]]
    assert page.rows("skips-table") == [
        [skip["reason"], skip["value"], str(skip["count"])] for skip in report["skips"]
    ]


def test_the_keyboard_reaches_the_squares_of_a_test_that_vanished(blank, history):
    for cell in "ab":
        history.series(cell, *[[passed("gone"), passed("t")]] * 2, [passed("t")])
    blank.show(history)
    blank.go(test="gone")
    blank.one(".grid tbody th a").send_keys(TAB)
    blank.type(LEFT, DOWN, ENTER)
    assert blank.address == {"run": "1", "cell": "b", "test": "gone"}


def test_old_squares_are_drawn_when_the_keyboard_or_scrolling_reaches_them(blank, history):
    history.series("a", *[[passed("t")]] * 150)
    blank.show(history)
    blank.choose("range", 150)
    assert len(blank.all(".grid a.square")) < 100
    blank.square("a", 150).send_keys(LEFT * 90)
    assert blank.focus == blank.square("a", 60)
    blank.run("document.querySelector('.scroller').scrollLeft = 0")
    assert eventually(lambda: blank.all('.grid a[title^="a, run 1,"]'))


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_light_and_dark(blank, eventful, theme):
    def is_dark():
        colour = blank.run("getComputedStyle(document.body).background")
        return int(re.search(r"\d+", colour)[0]) < 99

    blank.load(eventful / "out/report.html", theme=theme)
    assert is_dark() == (theme == "dark")
    blank.click("#theme")
    assert is_dark() != (theme == "dark")


def test_on_a_phone_nothing_is_wider_than_the_screen_and_no_name_is_cut(blank, history):
    name = "very_" * 60 + "long"
    tests = [failed(name, name, log=name), flaky(f"{name}2"), measured(f"{name}3", 1)]
    first = [passed(name), passed("gone"), tests[2]]
    history.series(name, first, [*tests, skipped("s", name)], runner=name, matrix={name: name})
    blank.show(history, width=390, height=740)
    label = "document.querySelector('.grid tbody div')"
    assert blank.run(f"{label}.scrollWidth - {label}.clientWidth") == 0
    places = {"run": 2}, {"cell": name}, {"test": name}, {"runner": name}, {"q": name}
    square = {"run": 2, "cell": name}
    for keys in [{}, *places, square, {**square, "test": name}, *VIEWS[-4:]]:
        blank.go(**keys)
        assert blank.run("document.documentElement.scrollWidth") == 390, keys


def test_names_and_output_stay_text(blank, history):
    for text in ODD_TEXTS:
        tests = [failed(text, text, log=text), flaky(f"{text}?"), skipped("s", text)]
        run = {"id": "1", "branch": text, "url": "javascript:document.title=1"}
        history.add(0, text, tests, runner=text, device=text, run=run, matrix={"k": text})
    blank.show(history)
    assert sorted(blank.texts(".grid tbody th")) == sorted(ODD_TEXTS)
    for text in ODD_TEXTS:
        for keys in [{"q": text}, {"runner": text}, *VIEWS[-4:], {"run": 1, "cell": text}]:
            blank.go(**keys)
            assert not blank.all("img, a[href^=javascript]") and len(blank.all("script")) == 2
        blank.click("#tests a")
        assert blank.texts("h1 code") == blank.texts("#attempts pre") == [text]


def test_a_run_without_cells(blank, history):
    history.project.gridci("report", "--needs", '{"plan": {"result": "failure"}}')
    blank.show(history)
    assert blank.one("#headline").text == "No cell ran."
    assert "plan" in blank.one("#failed-jobs").text
    for keys in VIEWS[-4:]:
        blank.go(**keys)
        assert blank.one("h1").text
