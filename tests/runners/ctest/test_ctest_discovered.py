"""Cases that CMake has discovered run many to a process, with `isolate: false`."""

import os
import shlex
import subprocess
import xml.etree.ElementTree as xml

import pytest
from manual import example
from native_programs import configure_cmake, install, processes


@pytest.fixture
def discover(project, gtest_program):
    """Builds with the real discovery functions, whose step after linking runs on a copy."""

    def build(cases, options="", before="", program=gtest_program, call="gtest_discover_tests"):
        install(project, program, cases, "prebuilt")
        project.write("main.c", "int main(void) { return 0; }")
        body = f"""
            enable_language(C)
            include(GoogleTest)
            add_executable(unit main.c)
            add_custom_command(TARGET unit POST_BUILD COMMAND cp ../prebuilt $<TARGET_FILE:unit>)
            {before}
            {call}(unit WORKING_DIRECTORY ${{CMAKE_SOURCE_DIR}} {options})
        """
        configure_cmake(project, body, "-DCMAKE_C_COMPILER_FORCED=ON")
        make = ["cmake", "--build", "b"]
        subprocess.run(make, cwd=project.folder, check=True, stdout=subprocess.DEVNULL)

    return build


def run(project, *arguments, shared=True, **keywords):
    command = ["ctest", "--test-dir", "b", *arguments]
    return project.test("--device", "cpu", *["--isolate=off"] * shared, "--", *command, **keywords)


def test_a_bad_case_costs_one_case_and_few_processes(project, discover):
    cases = {f"A.c{i}": "use" for i in range(60)}
    cases |= {"A.c10": ["poison", "fail"], "A.c20": "exit 0", "A.c30": "skip", "A.c40": "exit 77"}
    discover({**cases, "A.DISABLED_off": "fail"}, "TEST_PREFIX my. PROPERTIES SKIP_RETURN_CODE 77")
    result = run(project, "-j1", status=1)
    assert len(result.tests) == 61
    assert result.not_passed == {
        "ctest::my.A.c10": "failed",
        "ctest::my.A.c20": "failed",
        "ctest::my.A.c30": "skipped",
        "ctest::my.A.c40": "skipped",
        "ctest::my.A.off": "skipped",
    }
    assert result.tests["ctest::my.A.c10"]["file"].endswith("scripted_gtest.cc")
    assert len(processes(project)) < 20


def test_by_default_each_has_a_process_as_under_ctest(project, discover):
    discover({"A.poisons": "poison", "A.uses": "use", "A.leaves": "exit 0"})
    assert run(project, shared=False, status=1).not_passed == {"ctest::A.leaves": "failed"}
    assert processes(project) == [["A.poisons"], ["A.uses"], ["A.leaves"]]


def test_one_that_fails_in_a_shared_process_is_judged_in_its_own(project, discover):
    discover({"A.poisons": "poison", "A.uses": "use"})
    result = run(project)
    assert result.not_passed == {}
    assert result.tests["ctest::A.uses"]["attempts"][0]["excused"] == "shared"


def test_properties_hold_in_a_warm_process(project, discover):
    check = 'shell test "$A,$B,$CTEST_RESOURCE_GROUP_0_GPUS" = 1,2,id:0,slots:70 -a -e b/ready'
    setup = """
        set_target_properties(unit PROPERTIES CROSSCOMPILING_EMULATOR "${CMAKE_COMMAND};-E;env;B=2")
        add_test(NAME setup COMMAND touch ready)
        set_tests_properties(setup PROPERTIES FIXTURES_SETUP f)
    """
    properties = "ENVIRONMENT A=1 RESOURCE_LOCK gpu RESOURCE_GROUPS gpus:70 FIXTURES_REQUIRED f"
    setup += "set(CMAKE_CROSSCOMPILING ON)"
    discover({f"A.c{i}": check for i in range(5)}, f"PROPERTIES {properties}", setup)
    assert len(run(project, "-j4").tests) == 6
    assert len(processes(project)) == 1


def test_a_lock_lasts_until_its_process_has_gone(project, discover):
    hooks = {"<up>": "shell mkdir busy", "<down>": ["sleep 0.1", "shell rmdir busy"]}
    discover({**hooks, "A.a": "fail", "A.b": "", "A.c": ""}, "PROPERTIES RESOURCE_LOCK gpu")
    assert run(project, "-j3", status=1).not_passed == {"ctest::A.a": "failed"}


def test_each_cases_own_report_is_written(project, discover):
    discover({"A.a": "property kept", "A.b": "crash", "A.c": "fail"}, "XML_OUTPUT_DIR reports")
    run(project, "-j1", status=1)
    assert sorted(os.listdir(project / "reports")) == ["A.a.xml", "A.c.xml"]  # as under ctest
    roots = [xml.parse(project / f"reports/A.{name}.xml").getroot() for name in "ac"]
    assert [(root.get("tests"), root.get("failures")) for root in roots] == [
        ("1", "0"),
        ("1", "1"),
    ]


@pytest.mark.parametrize("shared", [False, True])
def test_a_case_that_the_program_no_longer_has_has_not_passed(project, discover, shared):
    discover({"A.a": "", "A.gone": "", "A.c": ""})
    project.write("cases", "A.a\nA.c\n")
    result = run(project, shared=shared)
    assert result.not_passed == {"ctest::A.gone": "skipped"}
    assert result.message("ctest::A.gone") == "the program has no such case"


def test_cmakes_own_launcher_is_seen_through(project, gtest_program):
    install(project, gtest_program, {"A.a": 'shell test "$A" = 1', "A.b": ""})
    body = """
        foreach(name A.a A.b)
            add_test(${name} "${CMAKE_COMMAND}" -D TEST_EXECUTABLE=${CMAKE_SOURCE_DIR}/unit
                -D "TEST_EXECUTOR=env;A=1" -D TEST_FILTER=${name} -D TEST_XML_OUTPUT=${name}.xml
                -D TEST_EXTRA_ARGS= -P /cmake/Modules/GoogleTest/LaunchTest.cmake)
            set_tests_properties(${name} PROPERTIES WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
        endforeach()
    """
    configure_cmake(project, body)
    run(project, "-j1")
    assert processes(project) == [["A.a", "A.b"]]
    assert (project / "A.b.xml").exists()


@pytest.mark.parametrize("mode", ["POST_BUILD", "PRE_TEST"])
def test_a_lock_and_many_workers_still_give_one_process(project, discover, mode):
    options = f"DISCOVERY_MODE {mode} DISCOVERY_TIMEOUT 100 PROPERTIES RESOURCE_LOCK gpu"
    discover({f"A.c{i}": "" for i in range(16)}, options)
    assert len(run(project, "-j16").tests) == 16
    assert len(processes(project)) == 1


def test_entries_that_cannot_be_warm_stay_whole_and_say_so(project, gtest_program):
    install(project, gtest_program, {"A.a": "print oops", "A.b": ""})
    project.script("wrap", 'exec "$@"')
    body = """
        set(here ${CMAKE_SOURCE_DIR})
        add_test(wrapped ${here}/wrap ${here}/unit)
        add_test(checked ${here}/unit --gtest_filter=A.a)
        add_test(twice ${here}/unit --gtest_filter=A.b)
        add_test(again ${here}/unit --gtest_filter=A.b)
        set_tests_properties(checked PROPERTIES FAIL_REGULAR_EXPRESSION oops)
        set_tests_properties(wrapped checked twice again PROPERTIES WORKING_DIRECTORY ${here})
    """
    configure_cmake(project, body)
    result = run(project, status=1)
    assert result.not_passed == {"ctest::checked": "failed"}
    assert sorted(processes(project)) == [["A.a"], ["A.a", "A.b"], ["A.b"], ["A.b"]]
    assert "because gridci does not know the wrapper wrap" in result.output
    assert "because of FAIL_REGULAR_EXPRESSION" in result.output
    assert result.message("ctest::wrapped") == "it ran as one test, behind wrap"


@pytest.mark.integration
def test_catch2s_cases_run_warm_too(project, discover, catch2_prefix, catch2_program):
    cases = {f"case {i}, [of] many": "use" for i in range(30, 0, -1)}
    cases |= {"case 20, [of] many": ["poison", "fail"], "skips": "skip", "crashes": "crash"}
    include = f"include({catch2_prefix}/lib/cmake/Catch2/Catch.cmake)"
    # Each case that follows the poisoning one costs a process, so the order is fixed.
    options = "TEST_SUFFIX .gpu EXTRA_ARGS --order decl"
    discover(cases, options, include, catch2_program, "catch_discover_tests")
    result = run(project, "-j1", status=1)
    assert len(result.tests) == 32
    assert result.not_passed == {
        "ctest::case 20, [of] many.gpu": "failed",
        "ctest::skips.gpu": "skipped",
        "ctest::crashes.gpu": "failed",
    }
    assert len(processes(project)) < 30


@pytest.mark.integration
@pytest.mark.parametrize("options", ["", "REPORTER junit OUTPUT_DIR reports", "REPORTER compact"])
def test_a_catch2_case_that_exits_has_failed(
    project, discover, catch2_prefix, catch2_program, options
):
    cases = {"passes": "", "exits": "exit 0", "vanishes": "_exit 0", "skips": "skip"}
    include = f"include({catch2_prefix}/lib/cmake/Catch2/Catch.cmake)"
    discover(cases, options, include, catch2_program, "catch_discover_tests")
    result = run(project, shared=False, status=1)
    assert result.not_passed == {
        "ctest::exits": "failed",
        "ctest::vanishes": "failed",
        "ctest::skips": "skipped",
    }
    assert result.message("ctest::exits") == "the process ended early, with exit status 0"


def test_the_manuals_examples(project, gtest_program):
    page = "docs/suites.md"
    body = (
        example("docs/reference/googletest-catch2-ctest.md", "cmake", "add_test")
        + "set_tests_properties(half PROPERTIES LABELS gpu)"
    )
    configure_cmake(project, body)
    (project / "build").symlink_to("b")
    install(project, gtest_program, {"Gemm.Odd": "", "Scan.Odd": ""}, "build/unit_test")
    direct, through = (shlex.split(line)[2:] for line in example(page, "sh", "ctest").splitlines())
    assert project.test(*direct).statuses == {"gtest::Gemm.Odd": "passed"}
    assert project.test(*through).statuses == {"ctest::half": "passed"}
    project.write("gridci.yml", example(page, "yaml", "gtest:"))
    assert set(project.test().tests) == {"unit::Gemm.Odd", "unit::Scan.Odd", "cmake::half"}
