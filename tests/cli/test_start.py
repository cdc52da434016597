"""docs/start.md, followed as it is written."""

import shlex
import subprocess

import pytest
from manual import example
from planning import SOURCE

pytestmark = pytest.mark.plain_only

PAGE = "docs/start.md"


def follow(project, words, starting="gridci"):
    text = example(PAGE, "sh", words).replace("URL@REF", SOURCE)
    lines = [line for line in text.splitlines() if line.startswith(starting)]
    return [project.gridci(*shlex.split(line)[1:]).stdout for line in lines]


@pytest.fixture
def repository(project, need):
    need("pytest")
    project.write("tests/test_sums.py", "def test_one(): pass\ndef test_two(): pass\n")
    subprocess.run([need("git"), "init", "-q"], cwd=project.folder, check=True)
    return project


def test_in_front_of_pytest(repository):
    (output,) = follow(repository, "-- pytest", "gridci test -- pytest")
    assert "2 passed" in output


def test_in_front_of_ctest_and_googletest(project, need):
    project.write("unit_test.cc", "#include <gtest/gtest.h>\nTEST(Gemm, Odd) {}\nTEST(Sum, A) {}\n")
    project.write("build/CTestTestfile.cmake", 'add_test(unit "./unit_test")\n')
    build = [need("c++"), "-o", "build/unit_test", "unit_test.cc", "-lgtest_main", "-lgtest"]
    subprocess.run([*build, "-pthread"], cwd=project.folder, check=True)
    for start in ("gridci test -- ctest", "gridci test --timeout"):
        (output,) = follow(project, "-- pytest", start)
        assert "1 passed" in output


def test_init_gives_a_project_that_runs(repository):
    job = "{runs-on: ubuntu-latest, steps: [{run: pytest tests}]}"
    repository.write(".github/workflows/test.yml", f"on: push\njobs:\n  test: {job}\n")
    assert "2 passed" in follow(repository, "gridci init --from")[-1]


def test_the_project_file(repository):
    repository.write("gridci.yml", example(PAGE, "yaml", "platforms:"))
    cells = repository.json("plan")["jobs"][0]["cells"]
    settings = [(c["settings"]["device"], c["settings"]["devices"]) for c in cells]
    assert settings == [("cpu", 1), ("cuda", 1), ("cuda", 4)]
    assert set(repository.test("--cell", "cpu").statuses.values()) == {"passed"}
