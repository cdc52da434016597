"""`guards: on` for suites that know nothing of gridci, against a mock of the driver."""

import re
import sys
import xml.etree.ElementTree as xml
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("driver")

CUDA = ["--device", "cuda", "--health", "off"]
SOURCE = (Path(__file__).parent / "cases.c").read_text().splitlines()
LINE = next(number for number, line in enumerate(SOURCE, 1) if "ALLOCATED" in line)

BUGS = {
    "write_slack": f"kernel ones wrote up to 4 bytes past the end of an allocation of 4000 bytes "
    f"made at .*cases.c:{LINE}$",
    "write_fence": "kernel ones wrote up to 32 bytes past the end of an allocation of 4096 bytes",
    "write_before": "kernel ones wrote up to 8 bytes before the start of an allocation of 4000",
    "write_async": "kernel ones wrote up to 96 bytes past the end of an allocation of 4000",
    "read_fence": "kernel peek read past the end of an allocation; it was given an allocation of "
    "4096 bytes",
    "read_slack": "its result depends on memory that was never written",
    "stale_tail": "never written: kernel ones left 40 bytes unwritten in an allocation of 2800",
    "accumulates": "its result depends on memory that was never written",
}


@pytest.fixture
def run_unit(project, cases):
    def run(names, *options, env=None, **keys):
        env = {"CASES": names, **(env or {})}
        return project.test(*CUDA, *options, "--", cases / "unit", env=env, **keys)

    return run


@pytest.fixture
def run_python(project, cases):
    def run(body, *options, arguments=(), **keys):
        head = f"""
        import ctypes, os, pytest, subprocess, sys
        library = ctypes.CDLL("{cases}/libcases.so")
        library.passes.restype = ctypes.c_bool
        passes = lambda name: library.passes(name.encode())
        """
        project.write("test_cases.py", head + body)
        command = [sys.executable, "-m", "pytest", *arguments]
        env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return project.test(*CUDA, "--guards", "on", *options, "--", *command, env=env, **keys)

    return run


def notes(run):
    return "\n".join(run.result["notes"])


def test_without_guards_every_bug_passes(run_unit):
    run = run_unit(" ".join(BUGS))
    assert len(run.tests) == len(BUGS)
    assert "guards" not in notes(run)


def test_a_program_that_a_python_wrapper_becomes_has_its_bug_named(project, cases):
    wrapper = [sys.executable, "-c", "import os, sys; os.execv(sys.argv[1], sys.argv[1:])"]
    command = ["--as", "run", "--", *wrapper, cases / "unit"]
    run = project.test(*CUDA, "--guards", "on", *command, env={"CASES": "write_slack"}, status=1)
    (test,) = run.tests
    assert re.search(BUGS["write_slack"], run.message(test))


def test_each_bug_is_named_and_costs_only_its_test(run_unit):
    run = run_unit(" ".join([*BUGS, "fails", "sound"]), "--guards", "on", status=1)
    assert set(run.not_passed) == {f"gtest::Case.{name}" for name in [*BUGS, "fails"]}
    for name, words in BUGS.items():
        message = run.message(f"gtest::Case.{name}")
        assert message.startswith("guards: ") and re.search(words, message)
        assert message in run.output
    assert "guards" not in run.message("gtest::Case.fails")
    assert run.outcomes("gtest::Case.read_fence") == ["device-fault"]
    assert run.outcomes("gtest::Case.sound") == ["passed"]


def test_a_program_that_never_looks_at_its_buffer_is_checked_as_it_exits(project, cases):
    project.configure({"one": f"CASES=never_looks {cases}/unit"}, device="cuda", health=False)
    project.test()
    run = project.test("--guards", "on", status=1)
    assert "kernel ones wrote up to 4 bytes past the end" in run.message("one")


@pytest.mark.parametrize(
    "name, words",
    [
        ("sound", "guards covered 3 allocations$"),
        ("threads", "guards covered 200 allocations$"),
        ("peak", "guards covered 2 allocations$"),
        ("resets", "guards covered 20 allocations$"),
        ("graph", "covered 0 allocations, but not 1 made in CUDA graphs"),
        ("tiny", "covered 33 allocations, but not 1967 made while too many small ones"),
    ],
)
def test_sound_programs_pass_at_once(run_unit, name, words):
    memory = "16" if name == "resets" else "64"
    run = run_unit(name, "--guards", "on", env={"MOCK_MEMORY": memory})
    assert run.outcomes(f"gtest::Case.{name}") == ["passed"]
    assert re.search(words, notes(run))


def test_spare_blocks_make_way_for_a_large_allocation(run_unit):
    run = run_unit("sound spares_then_large", "--guards", "on", env={"MOCK_MEMORY": "64"})
    assert run.outcomes("gtest::Case.spares_then_large") == ["passed"]


@pytest.mark.parametrize("name", ["ipc", "small_then_large"])
def test_what_cannot_run_with_guards_runs_without_and_is_counted(run_unit, name):
    run = run_unit(f"{name} sound", "--guards", "on", env={"MOCK_MEMORY": "64"})
    assert not run.not_passed
    assert run.tests[f"gtest::Case.{name}"]["attempts"][0]["excused"] == "guards"
    assert f"1 test could not run with guards, and ran without: gtest::Case.{name}" in notes(run)
    assert "FAILED" not in run.output


def test_a_device_that_cannot_map_memory_is_left_alone(run_unit):
    run = run_unit("write_slack", "--guards", "on", env={"MOCK_NO_MAPPING": "1"})
    assert "but not 1 on a device that cannot map memory" in notes(run)


def test_an_excused_failure_does_not_stop_a_run_that_fails_fast(run_unit):
    run = run_unit("ipc sound write_slack threads", "--guards", "on", "--fail-fast", status=1)
    assert run.not_passed == {
        "gtest::Case.write_slack": "failed",
        "gtest::Case.threads": "not-run",
    }


def test_an_override_guards_some_tests_or_spares_them(project, cases):
    suites = [{"name": "g", "gtest": str(cases / "unit")}]
    keys = {"device": "cuda", "health": False, "env": {"CASES": "write_slack write_before"}}
    for guards, failed in ((True, "write_before"), (False, "write_slack")):
        overrides = [{"tests": "*slack", "guards": not guards}]
        project.configure(suites, guards=guards, overrides=overrides, **keys)
        assert project.test(status=1).not_passed == {f"g::Case.{failed}": "failed"}


@pytest.mark.parametrize("arguments", [[], ["-n2"], ["-x"]])
def test_pytest_has_the_line_that_allocated_and_a_true_report(project, run_python, arguments):
    run = run_python(
        """
        def test_ipc(): assert passes("ipc")
        def test_sound(): assert passes("sound")
        def test_unfreed(): assert passes("never_looks")
        """,
        arguments=[*arguments, "--junitxml=own.xml"],
        status=1,
    )
    assert run.not_passed == {"pytest::test_cases.py::test_unfreed": "failed"}
    assert run.message("pytest::test_cases.py::test_unfreed").endswith("made at test_cases.py:4")
    cases = xml.parse(project / "own.xml").iter("testcase")
    assert {case.get("name"): len(case) > 0 for case in cases} == {
        "test_ipc": False,
        "test_sound": False,
        "test_unfreed": True,
    }


def test_a_python_test_that_faults_unwinds_and_may_be_expected_to(project, run_python):
    run = run_python(
        """
        def test_faults():
            try:
                assert passes("read_fence")
            finally:
                open("unwound", "w")
        @pytest.mark.xfail
        def test_known(): assert passes("read_fence") and False
        @pytest.mark.xfail
        def test_known_too(): assert passes("write_slack") and False
        def test_sound(): assert passes("sound")
        """,
        status=1,
    )
    assert list(run.statuses.values()) == ["failed", "skipped", "skipped", "passed"]
    assert "read past the end" in run.message("pytest::test_cases.py::test_faults")
    assert (project / "unwound").exists()


def test_a_finding_in_a_child_fails_the_test_that_ignores_it(run_python, cases):
    run = run_python(
        f"""
        def test_parent():
            subprocess.run("{cases}/unit", env={{**os.environ, "CASES": "write_slack"}})
        """,
        status=1,
    )
    assert "past the end" in run.message("pytest::test_cases.py::test_parent")


def test_python_keeps_its_own_sitecustomize_and_cupy_loses_its_pool(project, run_python):
    project.write("site/sitecustomize.py", "mark = 'mine'")
    project.write(
        "site/cupy.py",
        """
        class cuda:
            malloc_async = "no pool"
            set_allocator = staticmethod(lambda given: setattr(cuda, "allocator", given))
        """,
    )
    project.variables["PYTHONPATH"] = str(project / "site")
    run = run_python(
        """
        def test_both():
            import cupy
            assert (sys.modules["sitecustomize"].mark, cupy.cuda.allocator) == ("mine", "no pool")
        """
    )
    assert run.outcomes("pytest::test_cases.py::test_both") == ["passed"]


def test_where_they_cannot_apply_a_note_says_so(project):
    project.configure({"one": "true"}, guards=True, sanitize="memcheck")
    assert project.test().result["notes"] == [
        "suite 'one' runs without memcheck: compute-sanitizer is only for cuda",
        "suite 'one' runs without guards: they are only for cuda",
    ]
    project.write("driver/old/libcuda.so.1", "not a library")
    project.configure({"one": "true"}, guards=True, device="cuda", health=False)
    run = project.test(env={"LD_LIBRARY_PATH": str(project / "driver/old")})
    assert "runs without guards: the suite's environment has no libcuda.so.1" in notes(run)


def test_a_finding_that_comes_a_case_late_goes_to_the_case_that_caused_it(run_unit):
    run = run_unit("leaves_it_queued sound", "--guards", "on", "--reruns", "1", status=1)
    assert run.not_passed == {"gtest::Case.leaves_it_queued": "failed"}
    assert "kernel ones wrote up to 96 bytes" in run.message("gtest::Case.leaves_it_queued")


@pytest.mark.parametrize("name", ["overwrites_and_resets", "faults_unseen"])
def test_a_command_that_hides_its_status_still_fails(project, cases, name):
    project.configure({"one": f"CASES={name} {cases}/unit || true"}, device="cuda", health=False)
    run = project.test("--guards", "on", "--reruns", "2", status=1)
    assert len(run.outcomes("one")) == 1
    assert "past the end" in run.message("one")


def test_a_flaky_test_is_not_taken_for_one_that_cannot_run_with_guards(project, cases):
    script = f"CASES=sound {cases}/unit; echo >>count; [ $(($(wc -l <count) % 2)) = 0 ]"
    project.configure({"one": script}, device="cuda", health=False, guards=True)
    assert "could not run" not in notes(project.test(status=1))


def test_ctests_fixtures_last_for_the_second_tries_and_dependents_run(project, cases, need):
    need("ctest")
    project.write(
        "CTestTestfile.cmake",
        f"""
        add_test(up sh -c "CASES=ipc {cases}/unit && touch up")
        add_test(uses sh -c "test -e up && CASES=ipc {cases}/unit")
        add_test(bug sh -c "test -e up && CASES=write_slack {cases}/unit")
        add_test(down rm up)
        set_tests_properties(up PROPERTIES FIXTURES_SETUP f)
        set_tests_properties(uses bug PROPERTIES FIXTURES_REQUIRED f)
        set_tests_properties(down PROPERTIES FIXTURES_CLEANUP f)
        """,
    )
    run = project.test(*CUDA, "--guards", "on", "--", "ctest", status=1)
    assert run.not_passed == {"ctest::bug": "failed"}
    assert "kernel ones" in run.message("ctest::bug")


@pytest.mark.parametrize("arguments", [[], ["-n1"]])
def test_what_was_skipped_for_an_excused_failure_runs(project, run_python, arguments):
    run = run_python(
        """
        done = []
        def test_ipc(): assert passes("ipc"); done.append(1)
        def test_dependent(): assert done or pytest.skip(); 1 / 0
        """,
        arguments=[*arguments, "--junitxml=own.xml"],
        status=1,
    )
    assert run.not_passed == {"pytest::test_cases.py::test_dependent": "failed"}
    assert [len(case) for case in xml.parse(project / "own.xml").iter("testcase")] == [0, 1]


def test_a_test_that_skips_itself_only_without_the_pool_still_runs(run_python):
    run = run_python(
        """
        @pytest.mark.skipif("PYTORCH_CUDA_ALLOC_CONF" in os.environ, reason="needs the pool")
        def test_broken(): 1 / 0
        def test_never(): pytest.skip()
        """,
        status=1,
    )
    assert run.outcomes("pytest::test_cases.py::test_broken") == ["skipped", "failed"]
    assert run.outcomes("pytest::test_cases.py::test_never") == ["skipped"]
