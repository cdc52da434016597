"""The page, in Chromium."""

import re

import pytest
from harness import Project
from nights import ODD_TEXTS, failed, flaky, measured, passed
from planted import write_nights

pytestmark = pytest.mark.integration


class Page:
    def __init__(self, chromium, browser):
        self.chromium, self.browser = chromium, browser

    def load(self, path, **screen):
        self.chromium.load(self.browser, path, **screen)

    def show(self, history, **screen):
        self.load(
            history.project.write("page.html", history.show("--format", "html").encode()), **screen
        )

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def one(self, selector):
        return self.browser.find_element("css selector", selector)

    def run(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def texts(self, selector):
        return self.run(f"[...document.querySelectorAll('{selector}')].map((e) => e.textContent)")

    def square(self, cell, back=0):
        return self.all(f'#grid tr:has(th[title="{cell}"]) td:not(.latest) > *')[-1 - back]

    def choose(self, menu, value):
        self.one(f'#{menu} option[value="{value}"]').click()


@pytest.fixture(scope="module")
def session(need):
    driver = need("chromedriver")
    import browser as chromium  # selenium is installed only for the integration tests

    with chromium.start(driver) as browser:
        yield Page(chromium, browser)


@pytest.fixture
def page(session):
    """An error in a script, or a try at loading anything, fails the test."""
    yield session
    assert session.browser.get_log("browser") == []
    assert session.run("performance.getEntriesByType('resource').length") == 0


@pytest.fixture(scope="module")
def planted(build, tmp_path_factory):
    project = Project(build / "gridci", tmp_path_factory.mktemp("planted"))
    write_nights(project / "in", planted=True)
    project.gridci("report", "--import", "in", "--out", "out")
    return project / "out/report.html"


def test_from_a_red_square_to_the_test_its_attempts_and_its_log(page, planted):
    page.load(planted)
    assert len(page.all("#grid button")) == 5 * 30
    page.square("cute-h100").click()
    assert len(page.all("dialog .test")) == 12
    for words in "unit::test_matmul[0]", "Attempt 1: failed", "assert_close", "driver 570.1":
        assert words in page.one("dialog").text
    page.browser.refresh()
    assert page.one("dialog h2").text.split()[1] == "cute-h100"

    page.one("dialog .test .link").click()
    assert "unit::test_matmul[0]" in page.one("#subject").text
    assert len(page.all("#grid .failed")) == 2

    page.load(planted)
    page.square("triton-h100", back=4).click()
    assert page.texts("dialog .test b") == ["Attempt 1: timeout", "Attempt 2: passed"]


def test_search_and_filters(page, planted):
    page.load(planted)
    page.choose("range", 60)
    assert len(page.all("#grid button")) == 5 * 60 and len(page.all("#grid .retried")) == 10
    page.choose("cell", "now")
    assert page.texts("#grid tbody th") == ["cute-b200", "cute-h100", "triton-b200"]
    assert not page.all("#regressions")
    page.choose("cell", "all")

    page.one("#search").send_keys("MATMUL[11]")
    assert page.texts("#matches .link") == ["unit::test_matmul[11]"]
    assert page.texts("#findings h2") == ["New failures1"]
    page.one("#search").clear()
    page.one("#search").send_keys("softmax")
    page.one("#matches .link").click()
    assert len(page.all("#grid button")) == 5 * 55


def test_plots_and_sorting(page, planted):
    page.load(planted)
    assert len(page.one("#regressions polyline").get_attribute("points").split()) == 60
    assert page.all("#regressions .step") and len(page.all("#benchmarks .plot")) == 12
    assert page.texts("#trends figcaption")[0] == "Failed tests26"
    page.all("#cells th button")[2].click()
    assert page.texts("#cells td:nth-child(3)") == ["29", "29", "28", "17", "16"]


def test_it_needs_neither_colour_nor_a_mouse(page, planted):
    page.load(planted)
    signs = page.run("Object.values(STATES).map((state) => state.sign)")
    assert len(set(signs)) == len(signs)
    square = page.square("cute-h100")
    assert square.text in signs and "failed" in square.get_attribute("aria-label")
    square.send_keys("\ue012")  # the left arrow
    assert page.browser.switch_to.active_element == page.square("cute-h100", back=1)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_light_and_dark(page, planted, theme):
    def is_dark():
        return (
            int(re.search(r"\d+", page.run("getComputedStyle(document.body).background"))[0]) < 99
        )

    page.load(planted, theme=theme)
    assert is_dark() == (theme == "dark")
    page.one("#theme").click()
    assert is_dark() != (theme == "dark")


def test_on_a_phone_nothing_is_wider_than_the_screen(page, history):
    name = "very_" * 60 + "long"
    tests = [failed(name, name, log=name), flaky(f"{name}2"), measured(f"{name}3", 1)]
    history.series(name, [passed(name), passed("gone"), tests[2]], tests)
    page.show(history, width=360, height=740)
    assert page.run("document.documentElement.scrollWidth") == 360
    page.square(name).click()
    assert page.run("dialog.scrollWidth - dialog.clientWidth") == 0


def test_names_and_output_stay_text(page, history):
    for text in ODD_TEXTS:
        tests = [failed(text, text, log=text), flaky(f"{text}?")]
        run = {"id": "1", "branch": text, "url": "javascript:document.title=1"}
        history.add(0, text, tests, runner=text, device=text, run=run)
    page.show(history)
    assert sorted(page.texts("#grid tbody th")) == sorted(ODD_TEXTS)
    for square, text in zip(page.all("#grid button"), page.texts("#grid tbody th"), strict=True):
        page.browser.execute_script("arguments[0].click()", square)
        assert page.texts("dialog summary code") == [text, f"{text}?"]
        assert page.texts("dialog pre") == [text]
        assert not page.all("img, a[href^=javascript]") and len(page.all("script")) == 2


def test_every_failure_of_the_last_run_has_its_log(page, history):
    history.add(0, "a", [failed(f"é{number}", log=f"log {number}") for number in range(130)])
    page.show(history)
    page.one("#search").send_keys("é129")
    page.one("#matches .link").click()
    page.square("a").click()
    assert page.one("dialog pre").text == "log 129"


def test_a_run_without_cells(page, history):
    needs = '{"plan": {"result": "failure"}}'
    history.project.gridci("report", "--needs", needs)
    page.show(history)
    assert page.one("#headline").text == "No cell ran." and "plan" in page.one("#failed-jobs").text
