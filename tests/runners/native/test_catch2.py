"""Catch2 v3 programs: a bad case costs one case."""

import xml.etree.ElementTree as xml

import pytest
from native_programs import install, processes

pytestmark = pytest.mark.integration


@pytest.fixture
def run_cases(project, catch2_program):
    def run(cases, *options, arguments=(), **keywords):
        install(project, catch2_program, cases)
        command = ["--device", "cpu", "--workers", "1", *options, "--", "./unit", *arguments]
        return project.test(*command, **keywords)

    return run


def test_healthy_cases_share_one_process_in_their_order(project, run_cases):
    names = [f"case {50 - i}" for i in range(50)]
    run = run_cases(dict.fromkeys(names, "use"), arguments=["--order=decl"])
    assert run.statuses == {f"catch2::{name}": "passed" for name in names}
    assert processes(project) == [names]


@pytest.mark.parametrize("isolate", [False, True])
def test_each_bad_case_costs_only_itself(project, catch2_program, isolate):
    cases = {
        "hangs first": "sleep 60",
        "first": "print from the first",
        "poisons": ["poison", "print its own", "fail"],
        "crashes": ["warn last words", "crash"],
        "second": "use",
        "hangs": "sleep 60",
        "leaves": "exit 0",
        "skips": "skip",
        "may fail": ["[!mayfail]", "fail"],
        "should fail": ["[!shouldfail]", "use"],
        "hidden": ["[.]", "fail"],
        "faults": "status 700",
        "last": "use",
    }
    install(project, catch2_program, cases)
    overrides = [{"tests": "*hangs*", "timeout": "300ms"}]
    # Shuffled, "should fail" may follow "poisons" in one process, and then fails as it should.
    suite = {"name": "c", "catch2": "unit", "args": "--order decl"}
    project.configure([suite], overrides=overrides, isolate=isolate)
    run = project.test(status=1)
    assert len(run.tests) == len(cases) - 1
    assert {name[3:]: run.outcomes(name)[-1] for name in run.not_passed} == {
        "hangs first": "timeout",
        "poisons": "failed",
        "crashes": "crashed",
        "hangs": "timeout",
        "leaves": "failed",
        "skips": "skipped",
        "should fail": "failed",
        "faults": "device-fault",
    }
    assert "its own" in run.log("c::poisons", 0)
    assert "from the first" not in run.log("c::poisons", 0)
    assert "last words" in run.log("c::crashes")
    assert run.message("c::skips") == "not here"
    assert run.message("c::poisons").startswith("CHECK( act(action) )")
    assert run.tests["c::poisons"]["file"].endswith("scripted_catch2.cc")
    assert (run.tests["c::leaves"]["file"], run.tests["c::leaves"]["line"]) == ("cases", 7)
    assert not run.problems


@pytest.mark.parametrize("options", [[], ["--isolate=on"]])
def test_any_name_selects_its_own_case(project, run_cases, options):
    names = ["a, b", "[x] y", 'say "it"', "back\\slash", "#1", "~not", "-dash", "a*b", "ü <&>"]
    cases = [("fails", "fail"), *((name, "") for name in names)]
    run = run_cases(cases, *options, status=1)
    assert run.not_passed == {"catch2::fails": "failed"}
    assert sorted(name for name in sum(processes(project), []) if name != "fails") == sorted(names)


def test_names_that_catch2_cannot_tell_apart(run_cases):
    cases = [
        ("first", "fail"),
        ("twin", ["[a]"]),
        ("twin", ["[b]", "fail"]),
        ("Upper", ""),
        ("upper", "fail"),
        ("f*", ""),
        ("shadowed", ""),
        ("shadowed", ["[.]", "fail"]),
    ]
    run = run_cases(cases, status=1)
    assert len(run.tests) == 6
    assert run.not_passed == {f"catch2::{name}": "failed" for name in ("first", "twin", "upper")}


def test_a_namesake_outside_the_users_choice_skips_nothing(run_cases):
    cases = [("first", ["[a]", "fail"]), ("twin", "[a]"), ("twin", ["[b]", "fail"]), ("z", "[a]")]
    assert run_cases(cases, arguments=["[a]"], status=1).statuses["catch2::z"] == "passed"


def test_output_that_imitates_the_framework_changes_nothing(run_cases):
    cases = {
        "boasts": ["print All tests passed", "print :test-result: PASS other", "fail"],
        "confesses": ["print x.cc:1: FAILED:", "print :test-result: FAIL confesses too"],
        "floods": "flood 3000000",
        "other": "mutter no newline",
    }
    assert run_cases(cases, status=1).not_passed == {"catch2::boasts": "failed"}


def test_the_users_specs_and_options_hold(project, run_cases):
    cases = {"a": ["[gpu]", "seed"], "b": "[cpu]", "c": ["[.gpu]", "seed", "fail"], "d": "[gpu]"}
    arguments = ["--order", "rand", "-s", "[gpu]", "-r", "compact", "-d", "no", "--abort"]
    run = run_cases(cases, "--reruns", "1", arguments=arguments, status=1)
    assert run.statuses == {"catch2::a": "passed", "catch2::c": "failed", "catch2::d": "passed"}
    assert len(set((project / "seeds").read_text().split())) == 1


@pytest.mark.parametrize(
    "asked", ["-r JUnit::out=r/a.xml -r console", "-o r/a.xml --reporter=junit"]
)
def test_the_junit_report_has_every_case(project, run_cases, asked):
    run_cases({"a": "", "b": "crash", "c": ""}, arguments=asked.split(), status=1)
    cases = xml.parse(project / "r/a.xml").iter("testcase")
    assert {case.get("name"): bool(len(case)) for case in cases} == {
        "a": False,
        "b": True,
        "c": False,
    }


def test_another_report_that_processes_would_overwrite_is_refused(project, catch2_program):
    install(project, catch2_program, {"a": ""})
    process = project.gridci("test", "--", "./unit", "-r", "tap::out=a.txt", status=2)
    assert "would overwrite the tap report a.txt" in process.stdout + process.stderr


def test_twenty_thousand_long_names(project, run_cases):
    names = [f"{i} {'long ' * 30}name" for i in range(20000)]
    run = run_cases(
        {name: "crash" if name.startswith("19900 ") else "" for name in names},
        arguments=["--order=decl"],
        status=1,
    )
    assert len(run.tests) == 20000
    assert list(run.not_passed) == [f"catch2::{names[19900]}"]
    assert len(processes(project)) == 2
