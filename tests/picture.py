"""Makes docs/report.png from real runs of the examples: /usr/bin/python3 tests/picture.py

It needs a built gridci, git, chromium-driver, python3-selenium and pngquant.
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

import browser as chromium
from commits import Commits
from harness import ROOT, Project

# The commits before each run. BREAK is the one that changes a kernel.
BREAK = "Tighten the loop's bound in add"
RUNS = [["Add the examples"], *[[]] * 10, ["Update the notes", BREAK, "Fix a typo"]]


def run_examples(project):
    commits = Commits(project)
    for subjects in RUNS:
        for subject in subjects:
            if subject == BREAK:
                kernel = project / "src/add.cu"
                kernel.write_text(kernel.read_text().replace("i < n", "i < n - 1"))
            commits.commit(subject)
        project.gridci("run", "--only", "matrix.device != 'cuda'", status=None)


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch) / "kernels"
    shutil.copytree(ROOT / "examples", folder, ignore=shutil.ignore_patterns(".gridci"))
    run_examples(Project(ROOT / "build/gridci", folder))
    with chromium.start(shutil.which("chromedriver")) as browser:
        page = folder / ".gridci/report/report.html"
        chromium.load(browser, page)
        finding = browser.find_element("css selector", ".finding").rect
        chromium.load(browser, page, height=int(finding["y"] + finding["height"]) + 16)
        picture = browser.get_screenshot_as_png()
    small = subprocess.check_output(["pngquant", "--nofs", "64", "-"], input=picture)
    (ROOT / "docs/report.png").write_bytes(small)
