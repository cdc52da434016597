"""GoogleTest's own samples, which nobody here wrote."""

import subprocess
import xml.etree.ElementTree as xml
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

SAMPLES = Path("/usr/src/googletest/googletest/samples")
pytestmark = pytest.mark.integration


def status_of(case):
    if case.find("failure") is not None:
        return "failed"
    return "passed" if case.get("result") == "completed" else "skipped"


def test_every_case_has_the_status_that_googletest_gives_it(project, need):
    if not SAMPLES.exists():
        need("Debian's googletest")
    # The last two have a main, and options that replace the printer and add a listener.
    units = {
        "samples": [*SAMPLES.glob("sample[1-8]_unittest.cc"), *SAMPLES.glob("sample[124].cc")],
        "sample9": [SAMPLES / "sample9_unittest.cc"],
        "sample10": [SAMPLES / "sample10_unittest.cc"],
    }

    def build(*words):
        subprocess.run([need("c++"), *words], cwd=project.folder, check=True)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda path: build("-c", path), sum(units.values(), [])))
    for name, sources in units.items():
        objects = [f"{source.stem}.o" for source in sources]
        build("-o", name, *objects, "-lgtest_main", "-lgtest", "-pthread")

    commands = [["./samples"], ["./sample9"], ["./sample9", "--terse_output"], ["./sample10"]]
    for command in [*commands, ["./sample10", "--check_for_leaks"]]:
        plain = [*command, "--gtest_output=xml:plain.xml"]
        subprocess.run(plain, cwd=project.folder, capture_output=True)
        expected = {
            f"gtest::{case.get('classname')}.{case.get('name')}": status_of(case)
            for case in xml.parse(project / "plain.xml").iter("testcase")
        }
        status = int("failed" in expected.values())
        assert project.test("--device", "cpu", "--", *command, status=status).statuses == expected
