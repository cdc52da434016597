"""teardown, artifacts, optional cells, a suite's own activate, and variables in paths."""

import json
import os
import signal

import pytest
from harness import Run, eventually
from mocks import Clock
from native_programs import configure_cmake

TEARDOWN = [{"run": "echo one $WORD >>torn"}, {"run": "echo two >>torn"}]


@pytest.mark.parametrize(
    "suite, keys, status",
    [
        ("true", {}, 0),
        ("false", {}, 1),
        ("true", {"checks": [{"run": "false"}]}, 3),
        ("elapse 300; sleep 300", {"cell_timeout": "5m"}, 1),
    ],
)
def test_teardown_runs_however_the_cell_went(project, suite, keys, status):
    Clock(project)
    project.configure({"t": suite}, activate="export WORD=w", teardown=TEARDOWN, **keys)
    project.test(status=status)
    assert (project / "torn").read_text() == "one w\ntwo\n"


def test_teardown_runs_after_a_signal_while_services_still_live(project):
    setup = [{"run": "sleep 100 & echo $! >service"}]
    teardown = [{"run": "kill -0 $(cat service) && touch torn"}]
    project.configure({"t": "touch started; sleep 100"}, setup=setup, teardown=teardown)
    with project.start("test", "--out", "out") as process:
        assert eventually((project / "started").exists)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert (project / "torn").exists() and Run(project / "out").result["verdict"] == "interrupted"


def test_a_failed_teardown_fails_the_cell_but_not_the_code_on_a_broken_machine(project):
    teardown = [{"run": "false"}, {"run": "touch torn"}]
    project.configure({"t": "true"}, teardown=teardown)
    assert project.test(status=1).problems == ["teardown 'false' failed: exit status 1"]
    assert (project / "torn").exists()
    project.configure({"t": "true"}, teardown=teardown, checks=[{"run": "false"}])
    project.test(status=3)


def test_artifacts_are_kept_with_the_results_and_never_taken_for_them(project):
    junit = '<testsuite><testcase name="a"><failure/></testcase></testsuite>'
    project.write("reports/deep/a:b.xml", junit)
    patterns = ["reports", "$DUMPS/*.core", "missing/*"]
    teardown = [{"run": "mkdir -p dumps; echo x >dumps/1.core"}]
    activate = "export DUMPS=$PWD/dumps"
    project.configure({"t": "true"}, artifacts=patterns, teardown=teardown, activate=activate)
    assert project.test().result["notes"] == ["artifacts: nothing matches missing/*"]
    assert (project / "out/artifacts/reports/deep/a_b.xml").read_text() == junit
    assert (project / "out/artifacts/dumps/1.core").exists()
    project.gridci("report", "--import", "out", "--check")
    project.configure({"t": "true"})
    project.test()
    assert not (project / "out/artifacts").exists()


def test_secrets_are_hidden_in_artifacts_that_are_text(project):
    script = """
        mkdir kept; echo "$A_TOKEN $B_TOKEN $C_TOKEN $D_TOKEN" >kept/short
        { head -c 65530 /dev/zero | tr '\\0' ' '; printf %s "$A_TOKEN"; } >kept/across-blocks
        printf '\\0%s' "$A_TOKEN" >kept/binary
    """
    project.configure(
        [{"name": "t", "run": script, "env": {"B_TOKEN": "of-the-suite"}}],
        artifacts="kept",
        overrides=[{"tests": "t", "env": {"C_TOKEN": "of-the-test"}}],
        setup=[{"run": "echo D_TOKEN=of-the-setup >>$GITHUB_ENV"}],
    )
    project.test(env={"A_TOKEN": "of-the-caller"})
    kept = project / "out/artifacts/kept"
    assert (kept / "short").read_text() == "*** *** *** ***\n"
    assert (kept / "across-blocks").read_text() == " " * 65530 + "***"
    assert (kept / "binary").read_bytes() == b"\0of-the-caller"


def test_a_folder_of_the_users_own_is_not_taken_for_artifacts(project):
    project.write("out/artifacts/mine", "")
    project.configure({"t": "true"}, artifacts="gridci.yml")
    for _ in range(2):
        assert "is not gridci's" in project.test().output
    assert os.listdir(project / "out/artifacts") == ["mine"]


@pytest.fixture
def optional(project):
    platforms = [{"if": "matrix.n == 2", "optional": True}]
    suites = {"t": "test ${{ matrix.n }} = 1 -a ! -e bug"}
    project.configure(suites, matrix={"n": [1, 2]}, name="n${{ matrix.n }}", platforms=platforms)
    return project


def test_an_optional_cell_is_reported_and_cannot_fail_the_run(optional):
    assert [cell["verdict"] for cell in optional.json("run")["cells"]] == ["passed", "failed"]
    report = optional.json("report", "--check")
    assert (report["verdict"], len(report["new-failures"])) == ("passed", 1)
    assert "1 failed (1 optional)" in optional.gridci("report").stdout
    optional.write("bug", "")
    optional.gridci("run", status=1)


@pytest.mark.parametrize("job, status", [("success", 0), ("failure", 1)])
def test_an_optional_cell_may_leave_no_result_and_explains_no_failed_job(optional, job, status):
    optional.gridci("plan", "--out", "plan")
    optional.test("--cell", "n1")
    needs = json.dumps({"plan": {"result": "success"}, "cells": {"result": job}})
    arguments = ["--import", "out", "--plan", "plan", "--needs", needs, "--check"]
    optional.gridci("report", *arguments, status=status)
    optional.gridci("report", "--check", status=status)


def test_the_plan_makes_a_cell_optional_though_its_result_does_not_say_so(optional):
    optional.gridci("plan", "--out", "plan")
    optional.gridci("test", "--cell", "n1", "--out", "r/1")
    result = optional.test("--cell", "n2", status=1).result
    del result["optional"]
    optional.write("r/2/result.json", json.dumps(result))
    needs = json.dumps({"plan": {"result": "success"}, "cells": {"result": "success"}})
    report = optional.json("report", "--import", "r", "--plan", "plan", "--needs", needs, "--check")
    assert report["verdict"] == "passed"


@pytest.mark.parametrize("optional_attempt", [1, 2])
def test_a_cell_is_optional_if_any_try_at_it_says_so(optional, optional_attempt):
    result = optional.test("--cell", "n2", status=1).result
    for attempt in 1, 2:
        facts = {"run": {"id": "7", "attempt": attempt}, "optional": attempt == optional_attempt}
        optional.write(f"r/{attempt}/result.json", json.dumps({**result, **facts}))
    assert optional.json("report", "--import", "r", "--check")["verdict"] == "passed"


def test_a_suites_activate_is_its_own_and_its_failure_does_not_stop_the_others(project):
    suites = [
        {"name": "a", "activate": 'export V="$V $E a"', "env": {"E": "e"}, "run": 'echo "$V" >a'},
        {"name": "broken", "activate": "false", "run": "touch broken"},
        {"name": "b", "run": 'echo "$V" >b'},
    ]
    project.configure(suites, activate="export V=cell")
    assert project.test(status=1).problems == ["activate 'broken' failed: exit status 1"]
    assert [(project / name).read_text() for name in "ab"] == ["cell e a\n", "cell\n"]
    assert not (project / "broken").exists()
    project.test("--tests", "b")


@pytest.mark.parametrize("prefix", ["$PREFIX", "${PREFIX}", "${{ env.PREFIX }}", "${NONE:-my env}"])
def test_a_suites_paths_see_what_activate_and_setup_have_set(project, prefix):
    project.script("my env/bin/t", 'test "$1 $2" = "a b \\$X" -a $# = 2')
    suites = [
        {"programs": f"{prefix}/bin/*", "args": "$WORDS ${NONE:-} $$X"},
        {"run": "test -x t", "working-directory": f"{prefix}/bin"},
    ]
    setup = [{"run": 'echo "WORDS=a b" >>"$GITHUB_ENV"'}]
    project.configure(suites, setup=setup, activate='export PREFIX="my env"')
    assert len(project.test(env={"PREFIX": "/before"}).tests) == 2


SCRIPT = 'for each in "$TITLE"; do echo "$each" >seen; done'


@pytest.mark.parametrize(
    "args",
    [["-c", SCRIPT], f"-c '{SCRIPT}'", r'-c "echo \"\$TITLE\" >seen"', r"-c echo\ \$TITLE\>seen"],
)
def test_a_variable_in_a_script_among_the_arguments_is_left_to_its_shell(project, args):
    suite = {"programs": "/bin/sh", "args": args}
    project.configure([suite], inputs={"title": {}}, env={"TITLE": "${{ inputs.title }}"})
    project.test("-f", "title=$(echo run)")
    assert (project / "seen").read_text() == "$(echo run)\n"


def test_quotes_in_arguments_are_a_shells(project):
    project.script("t", 'printf "%s|" "$@" >seen')
    args = """'$$ $V' "it's $V" '${{ env.V }}/$V' $V"""
    project.configure([{"programs": "t", "args": args}], env={"V": "v"})
    project.test()
    assert (project / "seen").read_text() == "$$ $V|it's v|v/$V|v|"


@pytest.mark.parametrize(
    "suite",
    [
        {"programs": "$NONE/bin/true"},
        {"gtest": "${{ env.NONE }}/bin/true"},
        {"ctest": "${{ env.NONE }}"},
        {"pytest": "${NONE}/tests"},
        {"run": "true", "working-directory": "${{ env.NONE }}"},
    ],
)
def test_a_path_built_from_an_unset_variable_is_an_error(project, suite):
    project.configure([suite])
    (problem,) = project.test(status=2).problems
    assert problem.startswith("gridci.yml:4:") and "NONE is not set" in problem
    assert "NONE is empty" in project.test(status=2, env={"NONE": ""}).output


def test_a_script_in_a_wrapper_and_a_command_line_keep_their_dollars(project):
    project.script("t", "true")
    project.configure([{"programs": "t", "wrapper": ["sh", "-c", 'own=$0; exec "$own"']}])
    project.test()
    project.test("--device", "cpu", "--as", "programs", "--", "t", "$NONE")


def test_a_wrapper_goes_before_each_ctest_entry(project, need):
    need("ctest")
    configure_cmake(project, "add_test(NAME a COMMAND printenv WRAPPED)")
    project.script("wrap", 'WRAPPED=$1; export WRAPPED; shift; exec "$@"')
    project.configure([{"ctest": "b", "wrapper": "./wrap yes"}])
    assert project.test().statuses == {"ctest::a": "passed"}


def test_an_expression_that_gives_nothing_leaves_a_variable_as_it_was(project):
    env = {"MASK": "${{ matrix.none }}", "BLANK": ""}
    script = 'test "$MASK,${BLANK-unset}" = kept,'
    project.configure({"t": script}, env=env, setup=[{"run": script, "env": env}])
    project.test(env={"MASK": "kept", "BLANK": "x"})
