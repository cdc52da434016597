"""Markdown, as GitHub's parser reads it; and the terminal."""

import html
import re
import subprocess

import pytest
from nights import ODD_TEXTS, failed, flaky, passed


@pytest.fixture
def render(need):
    extensions = "-e", "table", "-e", "autolink", "-e", "strikethrough"
    command = [need("cmark-gfm"), "--unsafe", *extensions]
    return lambda text: subprocess.check_output(command, input=text, encoding="utf-8")


def test_names_and_output_stay_text_in_markdown(history, render):
    for text in ODD_TEXTS:
        history.add(0, text, [failed(text, text, log=text), flaky(f"{text}?")], runner=text)
    page = render(history.show("--format", "markdown"))
    own = "h2 h3 h4 p ul li strong code pre details summary table thead tbody tr th td"
    assert set(re.findall(r"<(\w+)", page)) == set(own.split())
    for text in ODD_TEXTS:
        code = [html.unescape(words) for words in re.findall("<code>(.*?)</code>", page)]
        assert text.replace("\n", " ") in code and text.replace("\n", " ") + "?" in code
    assert "@octocat" not in re.sub(r"<(code|pre)>.*?</\1>", "", page, flags=re.S)


def test_a_table_that_is_split_repeats_its_header_and_loses_no_row(history, render):
    names = [f"py::test_{number}[{'é' * 40}]" for number in range(1500)]
    history.add(0, "a", [flaky(name) for name in names])
    summary = history.show("--format", "markdown", "--out", "out")
    parts = [path.read_text() for path in (history.project / "out").glob("*.md")]
    assert len(parts) > 2 and max(len(part.encode()) for part in parts) <= 65536
    for pages in [render(summary)], map(render, parts):
        rows = [row for page in pages for row in re.findall("<td><code>(py::.*)</code>", page)]
        assert sorted(rows) == sorted(names)

    history.add(1, "a", [passed(name) for name in names])
    history.show("--compare", "2", "2", "--out", "out")
    assert [path.name for path in (history.project / "out").glob("*.md")] == ["report.md"]


def test_a_summary_is_cut_to_githubs_limit_and_says_so(history):
    history.add(0, "a", [flaky(f"{number}{'x' * 280}") for number in range(4000)])
    summary = history.show("--format", "markdown")
    assert 900_000 < len(summary.encode()) <= 1 << 20 and "--out DIR` writes them all" in summary


def test_many_causes_are_all_listed(history, render):
    causes = [f"no {a}{b}" for a in "abcde" for b in "abcdefgh"]
    history.add(0, "a", [failed(f"t{number}", cause) for number, cause in enumerate(causes)])
    page, short, full = (
        render(history.show("--format", "markdown")),
        history.show(),
        history.show("-v"),
    )
    assert all(cause in page and cause in full for cause in causes)
    assert "and 30 more, which `gridci report -v` shows" in short


@pytest.mark.parametrize("form", ["terminal", "markdown"])
def test_output_cannot_command_the_terminal_or_the_runner(history, form):
    text = "::error::a\n::stop-commands::b\r##[error]c \x1b[2J\x07"
    history.add(0, text, [failed(text, text, log=text), flaky(f"{text}?")])
    output = history.show("--format", form, env={"GITHUB_ACTIONS": "true", "NO_COLOR": "1"})
    assert "stop-commands" in output
    assert not re.search(r"^\s*::|##\[|[\x1b\x07]", output, re.M)


@pytest.mark.parametrize("form", ["terminal", "json", "markdown", "html"])
def test_a_full_disk_for_the_output_is_an_error(history, form):
    history.add(0, "a", [passed("t")])
    with open("/dev/full", "w") as full:
        arguments = "report", "--import", "in", "--format", form
        process = history.project.gridci(*arguments, stdout=full, status=3)
    assert "No space left" in process.stderr
