"""The examples in the README and in docs/."""

import re
import textwrap

from harness import ROOT

DOCS = sorted(str(page.relative_to(ROOT)) for page in (ROOT / "docs").rglob("*.md"))
PAGES = ["README.md", "CONTRIBUTING.md", *DOCS]


def examples(page, language):
    """The text of each of the page's fenced blocks in that language."""
    blocks = re.findall(r"^ *```(\w*)\n(.*?)^ *```$", (ROOT / page).read_text(), re.M | re.S)
    return [textwrap.dedent(text) for marked, text in blocks if marked == language]


def example(page, language, words):
    """The one such block that holds these words."""
    (text,) = [text for text in examples(page, language) if words in text]
    return text
