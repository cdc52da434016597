"""What holds for every page. Each topic's own tests run its page's main examples."""

import re
import shlex

import pytest
from harness import ROOT
from manual import PAGES, examples

pytestmark = pytest.mark.plain_only


def prose(path):
    return re.sub(r"^ *```.*?^ *```$", "", path.read_text(), flags=re.M | re.S)


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose(path), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(ROOT / page)))
    return [target for target in targets if "://" not in target]


def calls(page):
    """The words after `gridci`, in each line of shell that starts with it."""
    for text in examples(page, "sh"):
        for line in text.replace("\\\n", " ").splitlines():
            call = re.match(r"(?:sudo |exec )?(?:\S*/)?gridci(?:-runner)? ([a-z].*)", line)
            if call:
                words = shlex.split(call[1], comments=True)
                ends = [i for i, word in enumerate(words) if re.match(r"[|&>;]", word)]
                yield words[: min(ends, default=None)]


@pytest.mark.parametrize("page", [*PAGES, "CHANGELOG.md"])
def test_every_link_leads_somewhere(page):
    for link in links(page):
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) <= set(links("README.md"))


@pytest.mark.parametrize("topic", ["commands", "settings"])
def test_the_generated_pages_are_up_to_date(project, topic):
    page = (ROOT / f"docs/reference/{topic}.md").read_text()
    assert page == project.gridci("help", topic).stdout, "run make docs"


def test_every_command_is_a_call_that_gridci_takes(project):
    found = [words for page in PAGES for words in calls(page) if words[0] != "help"]
    assert len(found) > 20
    for command, *words in found:
        assert "usage:" in project.gridci(command, "--help", *words).stdout
