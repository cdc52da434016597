"""GoogleTest programs: a bad case costs one case."""

import pytest
from mocks import Clock
from native_programs import install, processes, write_cases


@pytest.fixture
def run_cases(project, gtest_program):
    def run(cases, *options, arguments=(), **keywords):
        install(project, gtest_program, cases)
        command = ["--device", "cpu", "--workers", "1", *options, "--", "./unit", *arguments]
        return project.test(*command, **keywords)

    return run


def test_healthy_cases_share_one_process_in_their_order(project, run_cases):
    names = [f"S{i // 10}.c{i}" for i in range(50)]
    run = run_cases(dict.fromkeys(names, ""))
    assert run.statuses == {f"gtest::{name}": "passed" for name in names}
    assert processes(project) == [names]


def test_a_message_is_that_of_the_first_assertion_that_failed(run_cases):
    run = run_cases({"A.twice": ["status 1", "status 3"]}, status=1)
    assert run.message("gtest::A.twice").endswith("Which is: 1 cudaSuccess Which is: 0")


def test_each_bad_case_costs_only_itself(project, gtest_program):
    cases = {
        "A.first": "use",
        "A.poisons": ["poison", "fail"],
        "A.crashes": "crash",
        "A.hangs": ["mutter last words", "warn so far", "shell elapse 300", "sleep 300"],
        "A.leaves": "exit 0",
        "A.skips": "skip",
        "A.DISABLED_off": "fail",
        "A.dies": "die",
        "A.last": "use",
    }
    install(project, gtest_program, cases)
    Clock(project)
    overrides = [{"tests": "*hangs", "timeout": "5m"}]
    project.configure([{"name": "g", "gtest": "unit"}], overrides=overrides)
    run = project.test(status=1)
    last = {name[3:]: run.outcomes(name)[-1] for name in run.not_passed}
    assert last == {
        "A.poisons": "failed",
        "A.crashes": "crashed",
        "A.hangs": "timeout",
        "A.leaves": "failed",
        "A.skips": "skipped",
        "A.DISABLED_off": "skipped",
    }
    assert run.message("g::A.leaves") == "the process ended early, with exit status 0"
    assert run.message("g::A.skips") == "not here"
    assert "so far" in run.log("g::A.hangs")
    assert not run.problems


def test_a_case_that_passes_only_alone_has_failed_and_its_culprit_is_named(run_cases):
    cases = {f"A.c{i}": "poison" if i == 5 else "" for i in range(20)}
    run = run_cases({**cases, "A.suffers": "use"}, status=1)
    assert run.not_passed == {"gtest::A.suffers": "failed"}
    (attempt,) = run.tests["gtest::A.suffers"]["attempts"]
    assert attempt["after"] == ["gtest::A.c5"]
    assert "passed in a new process, and failed after gtest::A.c5" in run.output


def test_victims_of_a_failure_get_their_own_results(run_cases):
    culprits = {f"A.poisons{i}": ["poison", "fail"] for i in range(3)}
    run = run_cases({**culprits, **{f"A.c{i}": "use" for i in range(9)}}, status=1)
    assert list(run.not_passed) == [f"gtest::{name}" for name in culprits]
    assert run.tests["gtest::A.c0"]["attempts"][0]["excused"] == "victim"
    assert "9 tests failed only after another had failed" in run.output
    assert "FAILED gtest::A.c0" not in run.output


def test_a_quarantined_failure_excuses_nobody(project, gtest_program):
    install(project, gtest_program, {"A.known": ["poison", "fail"], "A.b": "use"})
    project.configure([{"gtest": "unit"}], overrides=[{"tests": "*known", "quarantine": True}])
    assert project.test(status=1).statuses["gtest::A.b"] == "failed"


def test_tries_stop_when_they_excuse_nobody(project, run_cases):
    run_cases({f"A.c{i}": "fail" for i in range(50)}, status=1)
    assert len(processes(project)) == 3


def test_fail_fast_is_honoured_and_does_not_reach_a_cases_children(run_cases):
    cases = {"A.a": 'shell test -z "$GTEST_FAIL_FAST"', "A.b": "fail", "A.c": "sleep 60"}
    run = run_cases(cases, arguments=["--gtest_fail_fast"], status=1)
    assert list(run.statuses.values()) == ["passed", "failed", "not-run"]


def test_a_log_holds_its_own_case_and_the_place_is_the_assertion(run_cases):
    cases = {"A.a": "print from a", "A.b": ["print from b", "fail"], "A.c": "crash"}
    run = run_cases(cases, status=1)
    assert "from b" in run.log("gtest::A.b", 0)
    assert "from a" not in run.log("gtest::A.b", 0)
    assert "filter" not in run.log("gtest::A.b")
    assert run.message("gtest::A.b").startswith("Value of: act(action) Actual: false")
    assert run.tests["gtest::A.b"]["file"].endswith("scripted_gtest.cc")
    assert (run.tests["gtest::A.c"]["file"], run.tests["gtest::A.c"]["line"]) == ("cases", 3)


def test_output_that_imitates_the_framework_changes_nothing(project, run_cases):
    write_cases(project, {"A.nests": "fail", "A.other": ""}, "inner")
    cases = {
        "A.boasts": ["print [       OK ] A.boasts (0 ms)", "print [ RUN      ] A.other", "fail"],
        "A.confesses": ["print x.cc:1: Failure", "mutter [  FAILED  ] A.confesses"],
        "A.nests": "shell ! (cd $TMPDIR && CASES=$OLDPWD/inner $OLDPWD/unit)",
        "A.colours": "print \033[0;31m[  FAILED  ] \033[mA.colours2",
        "A.floods": "flood 3000000",
        "A.other": "",
    }
    run = run_cases(cases, status=1)
    assert run.not_passed == {"gtest::A.boasts": "failed"}
    assert len(processes(project)) == 1


@pytest.mark.plain_only
def test_twenty_thousand_long_names_run_in_one_process(project, run_cases):
    names = [f"Suite{i // 1000}.{'long_' * 30}{i}" for i in range(20000)]
    assert len(run_cases(dict.fromkeys(names, "")).tests) == 20000
    assert processes(project) == [names]


def test_more_names_than_fit_a_command_line_go_on_after_a_crash(project, run_cases):
    names = [f"S{i // 100}.c{i}{'_long' * 200}" for i in range(400)]
    run = run_cases({**dict.fromkeys(names, ""), names[7]: "crash"}, status=1)
    assert run.statuses == {f"gtest::{n}": "failed" if n == names[7] else "passed" for n in names}
    assert len(processes(project)) == 1 + 4


@pytest.mark.parametrize(
    ("actions", "outcome"),
    [
        ("status 700", "device-fault"),
        ("status 2", "out-of-memory"),
        ("status 1", "failed"),
        (["warn CUDA error: an illegal memory access was encountered", "exit 1"], "device-fault"),
        (["print cudaErrorMemoryAllocation", "fail"], "out-of-memory"),
    ],
)
def test_gpu_errors_have_outcomes_of_their_own(run_cases, actions, outcome):
    assert run_cases({"A.a": actions}, status=1).outcomes("gtest::A.a") == [outcome]


@pytest.mark.parametrize("action", ["fail", "crash", "exit 0"])
@pytest.mark.parametrize("suite", ["A", "B"])
def test_a_bad_suite_set_up_costs_only_that_suite(run_cases, suite, action):
    cases = {f"{suite}.<up>": action, "A.a": "", "A.b": "", "B.a": "", "B.b": "", "C.a": ""}
    run = run_cases(cases, status=1)
    assert run.not_passed == {f"gtest::{suite}.a": "failed", f"gtest::{suite}.b": "failed"}
    assert not run.problems


def test_a_suite_set_up_that_hangs_has_its_cases_deadline(project, gtest_program):
    install(project, gtest_program, {"A.a": "", "B.<up>": "sleep 900", "B.a": "", "C.a": ""})
    overrides = [{"tests": "g::B.*", "timeout": "200ms"}]
    project.configure([{"name": "g", "gtest": "unit"}], overrides=overrides)
    run = project.test(status=1)
    assert (run.not_passed, run.outcomes("g::B.a")) == ({"g::B.a": "failed"}, ["timeout"])


def test_a_suite_set_up_that_an_earlier_case_breaks_has_failed(run_cases):
    run = run_cases({"A.poisons": "poison", "B.<up>": "use", "B.a": ""}, status=1)
    assert run.not_passed == {"gtest::B.a": "failed"}
    assert run.message("gtest::B.a") == "Value of: act(action) Actual: false Expected: true use"


@pytest.mark.parametrize("hook", ["A.<down>", "<down>"])
def test_a_failed_tear_down_is_red_and_skips_nothing(run_cases, hook):
    run = run_cases({hook: "fail", "A.a": "", "B.a": "", "B.b": ""}, status=1)
    assert set(run.statuses.values()) == {"passed"}
    assert len(run.problems) == 1
    assert "Value of: act(action)" in run.problems[0]


def test_a_program_that_skips_itself_has_not_passed(run_cases):
    run = run_cases({"<up>": "skip", "A.a": "", "A.b": ""}, status=1)
    assert set(run.statuses.values()) == {"skipped"}


def test_a_program_without_the_usual_printer_is_judged_by_its_report(project, run_cases):
    run = run_cases({"A.a": "", "A.b": "skip", "A.c": ""}, env={"NO_PRINTER": "1"})
    assert run.not_passed == {"gtest::A.b": "skipped"}
    assert len(processes(project)) == 1

    cases = {"A.a": "", "A.b": "fail", "A.c": "crash", "A.d": "exit 0", "A.e": ""}
    run = run_cases(cases, env={"NO_PRINTER": "1"}, status=1)
    assert run.not_passed == {f"gtest::A.{name}": "failed" for name in "bcd"}
    assert "each gets a process" in run.output


def test_a_hang_without_the_usual_printer_is_a_timeout(run_cases):
    run = run_cases({"A.a": "sleep 900"}, "--timeout", "200ms", env={"NO_PRINTER": "1"}, status=1)
    assert run.outcomes("gtest::A.a") == ["timeout"]


def test_a_program_that_sets_its_own_filter_is_judged_case_by_case(run_cases):
    run = run_cases({"A.a": "", "A.b": "fail", "A.c": ""}, env={"OWN_FILTER": "*"}, status=1)
    assert run.not_passed == {"gtest::A.b": "failed"}


def test_googletests_repeat_stays_in_one_process(project, run_cases):
    cases = {"A.a": "", "A.tires": "shell test ! -e once && touch once"}
    run = run_cases(cases, arguments=["--gtest_repeat=3"], status=1)
    assert run.outcomes("gtest::A.a") == ["passed"] * 3
    assert run.not_passed == {"gtest::A.tires": "failed"}
    assert processes(project)[0] == ["A.a", "A.tires"] * 3


@pytest.mark.parametrize("later", ["", "fail"])
def test_a_case_that_closes_standard_output_has_not_failed(run_cases, later):
    run = run_cases({"A.a": "", "A.mutes": "mute", "A.b": later}, status=int(bool(later)))
    assert run.not_passed == ({"gtest::A.b": "failed"} if later else {})


def test_isolate_gives_each_case_a_process_and_its_exit_status(project, run_cases):
    run = run_cases(
        {"A.a": "", "A.b": "skip", "B.<down>": "fail", "B.a": ""}, "--isolate=on", status=1
    )
    assert run.not_passed == {"gtest::A.b": "skipped", "gtest::B.a": "failed"}
    assert len(processes(project)) == 3


def test_the_frameworks_options_and_variables_still_choose_the_cases(run_cases):
    cases = {"A.a": "", "A.DISABLED_b": "", "A.c": "", "A.x-y:z": "", "B.a": "fail"}
    options = ["--gtest_filter=A.*", "--gtest_also_run_disabled_tests", "--gtest_brief=1"]
    run = run_cases(cases, arguments=[*options, "--gtest_shuffle", "--gtest_color=no"])
    assert run.statuses == {f"gtest::{name}": "passed" for name in cases if name != "B.a"}
    run = run_cases(cases, env={"GTEST_TOTAL_SHARDS": "2", "GTEST_SHARD_INDEX": "0"})
    assert [name for name, status in run.statuses.items() if status == "passed"] == [
        "gtest::A.a",
        "gtest::A.x-y:z",
    ]


def test_cases_are_dealt_to_the_workers_and_each_process_ends_by_itself(project, gtest_program):
    cases = {f"A.c{i}": "" for i in range(40)}
    install(project, gtest_program, {**cases, "<down>": "shell echo down >>ends"})
    run = project.test("--device", "cpu", "--workers", "4", "--", "./unit")
    assert all(run.outcomes(name) == ["passed"] for name in run.tests)
    assert [len(each) for each in processes(project)] == [10] * 4
    assert (project / "ends").read_text().split() == ["down"] * 4


def test_a_crash_that_no_case_repeats_alone_stays_red(run_cases):
    cases = {"A.a": "shell touch a$PPID", "A.b": "shell test ! -e a$PPID || kill -SEGV $PPID"}
    run = run_cases(cases, env={"NO_PRINTER": "1"}, status=1)
    assert run.not_passed == {}
    assert "failed in one process: killed by SIGSEGV" in run.problems[0]


def test_several_programs_and_one_that_cannot_list(project, gtest_program):
    install(project, gtest_program, {"A.shared": "", "A.own": ""}, "bin/a_test")
    write_cases(project, {"A.shared": "fail"}, "other")
    project.script("bin/b_test", 'CASES=other exec bin/a_test "$@"')
    project.script("bin/c_test", "echo libcuda.so.1 is missing; exit 127")
    project.script("bin/d_test", "true")
    project.write("bin/e_test", "not a program")
    project.configure([{"name": "g", "gtest": "bin/*_test"}])
    run = project.test(status=1)
    assert run.statuses == {
        "g::bin/a_test::A.shared": "passed",
        "g::A.own": "passed",
        "g::bin/b_test::A.shared": "failed",
        "g::bin/c_test": "failed",
        "g::bin/d_test": "failed",
    }
    assert "libcuda.so.1 is missing" in run.log("g::bin/c_test")
    assert "did not list its cases" in run.message("g::bin/d_test")


def test_the_kind_is_told_from_the_program_without_running_it(project, gtest_program):
    def listed(*words):
        return project.gridci("test", "--list", *words).stdout.split()

    install(project, gtest_program, {"A.a": ""})
    project.script("wrap", '# libgtest\nexec "$@"')
    assert listed("--", "./unit") == ["gtest::A.a"]
    assert listed("--", "./unit", "--gtest_list_tests") == ["run"]
    assert listed("--", "./wrap", "./unit") == ["run"]
    assert listed("--", project.program, "--version") == ["run"]
    assert listed("--as", "gtest", "--", "./wrap", "./unit") == ["gtest::A.a"]
    assert listed("--as", "run", "--", "./unit") == ["run"]
    assert not (project / "ran").exists()


def test_a_wrapper_that_fails_at_the_end_turns_the_cell_red(project, gtest_program):
    install(project, gtest_program, {"A.a": ""})
    project.script("memcheck", '"$@"; test ! -e ran || exit 9')
    project.configure([{"name": "g", "gtest": "unit", "wrapper": "./memcheck"}])
    assert "exit status 9" in project.test(status=1).problems[0]


def test_failed_also_runs_the_case_that_a_failure_depends_on(run_cases):
    cases = {"A.poisons": "poison", "A.other": "", "A.uses": "use"}
    run_cases(cases, status=1)
    again = run_cases(cases, "--failed", status=1)
    assert again.statuses == {"gtest::A.poisons": "passed", "gtest::A.uses": "failed"}
