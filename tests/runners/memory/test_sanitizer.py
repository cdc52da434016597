"""`sanitize` for suites other than kernel tests, with a script in the tool's place."""

import sys

import pytest
from native_programs import install

CUDA = ["--device", "cuda", "--health", "off", "--sanitize", "racecheck"]
RACE = "========= Error: Race reported between Write access at k.cu:4"
MORE = "=========     and Read access"


@pytest.fixture(autouse=True)
def tool(project):
    project.script(
        "bin/compute-sanitizer",
        """
        while [ "${1#--}" != "$1" ]; do shift; done
        exec 9>&1
        "$@"
        status=$?
        [ -z "$LAST_WORDS" ] || echo "========= $LAST_WORDS"
        exit ${FOUND:-$status}
        """,
    )
    project.variables["PATH"] = f"{project / 'bin'}:{project.variables['PATH']}"


def test_a_finding_fails_the_case_that_it_came_in(project, gtest_program):
    install(
        project,
        gtest_program,
        {
            "A.a": "",
            "A.b": [f"print {RACE}", f"print {MORE}"],
            "A.c": "print ========= Invalid input =",
        },
    )
    run = project.test(*CUDA, "--", "./unit", status=1)
    assert run.not_passed == {"gtest::A.b": "failed"}
    assert run.message("gtest::A.b") == f"racecheck: {RACE.lstrip('= ')} and Read access"


def test_a_finding_fails_its_python_test_and_the_pools_are_off(project):
    project.write(
        "cupy.py", "class cuda: malloc_async = 'no pool'; given = []; set_allocator = given.append"
    )
    project.write(
        "test_a.py",
        f"""
        import os, cupy
        def test_a(): assert os.environ["PYTORCH_NO_CUDA_MEMORY_CACHING"]
        def test_b(): os.write(9, b"{RACE}\\n{MORE}\\n")
        def test_c(): assert cupy.cuda.given == ["no pool"]
        """,
    )
    run = project.test(*CUDA, "--", sys.executable, "-m", "pytest", "--junitxml=j.xml", status=1)
    assert run.not_passed == {"pytest::test_a.py::test_b": "failed"}
    assert (project / "j.xml").read_text().count("<failure") == 1


@pytest.mark.parametrize(
    "env, status, words",
    [
        ({"FOUND": "86"}, 1, "racecheck: it reported an error"),
        ({"LAST_WORDS": "Error: Device not supported. Please refer"}, 3, "Device not supported"),
    ],
)
def test_the_tools_end_counts(project, gtest_program, env, status, words):
    install(project, gtest_program, {"A.a": ""})
    run = project.test(*CUDA, "--", "./unit", env=env, status=status)
    assert any(words in problem for problem in run.problems)


def test_a_tool_that_is_missing_is_noted(project):
    (project / "bin/compute-sanitizer").unlink()
    env = {"PATH": "/usr/bin:/bin", "CUDA_HOME": str(project.folder)}
    run = project.test(*CUDA, "--", "true", env=env)
    assert "runs without racecheck: compute-sanitizer is not installed" in run.output


def test_what_fails_only_for_want_of_the_pool_runs_without(project):
    run = project.test(*CUDA, "--", "sh", "-c", 'test -z "$PYTORCH_CUDA_ALLOC_CONF"')
    assert "1 test could not run with compute-sanitizer, and ran without" in run.output
