"""CTest's tests, judged as ctest judges them."""

import json
import subprocess
import xml.etree.ElementTree as xml

import pytest
from harness import is_gone
from mocks import Clock, Nvidia
from native_programs import configure_cmake


def add(name, script, properties=""):
    text = f"add_test(NAME {name} COMMAND sh -c [==[{script}]==])\n"
    return text + (f"set_tests_properties({name} PROPERTIES {properties})\n" if properties else "")


def run_build(project, body, *arguments, options=(), **keywords):
    configure_cmake(project, body)
    command = ["--", "ctest", "--test-dir", "b", *arguments]
    return project.test("--device", "cpu", *options, *command, **keywords)


def lines(project, name="b/log"):
    return (project / name).read_text().split()


VERDICTS = [
    ("true", ""),
    ("exit 1", ""),
    ("exit 77", ""),
    ("exit 77", "SKIP_RETURN_CODE 77"),
    ("exit 0", "SKIP_RETURN_CODE 0"),
    ("exit 1", "WILL_FAIL ON"),
    ("exit 139", "WILL_FAIL ON"),
    ("exit 0", "WILL_FAIL ON"),
    ("kill -SEGV $$", "WILL_FAIL ON"),
    ("echo fine; exit 1", "PASS_REGULAR_EXPRESSION fine"),
    ("echo fine; kill -ABRT $$", "PASS_REGULAR_EXPRESSION fine"),
    ("echo poor", 'PASS_REGULAR_EXPRESSION "fine;good"'),
    ("echo good >&2", 'PASS_REGULAR_EXPRESSION "fine;good"'),
    ("echo poor", "PASS_REGULAR_EXPRESSION fine WILL_FAIL ON"),
    ("echo fine oops", "PASS_REGULAR_EXPRESSION fine FAIL_REGULAR_EXPRESSION oops"),
    ("echo oops", "FAIL_REGULAR_EXPRESSION oops WILL_FAIL ON"),
    ("echo no gpu; exit 1", 'SKIP_REGULAR_EXPRESSION "no gpu"'),
    ("echo a; echo b", 'PASS_REGULAR_EXPRESSION "^b"'),
    ("echo a; echo b", 'PASS_REGULAR_EXPRESSION "^a.b.$"'),
    ("printf done", 'PASS_REGULAR_EXPRESSION "done$"'),
    (r"printf 'a\r\nb'", r'PASS_REGULAR_EXPRESSION "^a\nb\n$"'),
    ("echo 'x{2} d'", r"PASS_REGULAR_EXPRESSION [[x{2} \d]]"),
    ("seq 200000; echo oops; seq 200000", "FAIL_REGULAR_EXPRESSION oops"),
    ("true", "DISABLED ON"),
    ("true", "REQUIRED_FILES CMakeCache.txt"),
    ("true", "REQUIRED_FILES absent"),
    ("test -e CMakeLists.txt", "WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}"),
    ("sleep 60", "TIMEOUT 0.2 WILL_FAIL ON"),
    ('test "$A,$B" = "b c=d,"', 'ENVIRONMENT "A=b c=d;B="'),
    (
        'test "$A,$B,$C,${D-none},$E" = "0:1:2,yx,kept,none,z"',
        'ENVIRONMENT "A=1;B=x;C=kept;D=1" ENVIRONMENT_MODIFICATION "A=path_list_append:2;'
        'A=path_list_prepend:0;B=string_prepend:y;C=set:lost;C=reset:;D=unset:;E=cmake_list_append:z"',
    ),
    ("true", "ENVIRONMENT_MODIFICATION A=apend:1"),
]


def test_verdicts_are_ctests(project):
    body = "".join(add(f"t{i}", *row) for i, row in enumerate(VERDICTS))
    run = run_build(project, body + "add_test(NAME missing COMMAND no-such-program)", status=1)
    plain = ["ctest", "-j2", "--output-junit", "plain.xml"]
    subprocess.run(plain, cwd=project / "b", capture_output=True)
    expected = {}
    for case in xml.parse(project / "b/plain.xml").iter("testcase"):
        skipped = case.find("skipped")
        by_choice = skipped is not None and skipped.get("message").startswith("SKIP_")
        status = "skipped" if by_choice or case.get("status") == "disabled" else "failed"
        expected[f"ctest::{case.get('name')}"] = "passed" if case.get("status") == "run" else status
    assert run.statuses == expected
    assert (run.tests["ctest::t1"]["file"], run.tests["ctest::t1"]["line"]) == ("CMakeLists.txt", 5)
    assert "unknown operation 'apend'" in run.message(f"ctest::t{len(VERDICTS) - 1}")
    assert "ctest" in run.result["versions"]


def test_an_invalid_expression_fails_its_test_and_says_why(project):
    run = run_build(project, add("a", "true", 'FAIL_REGULAR_EXPRESSION "a[b"'), status=1)
    assert run.message("ctest::a") == "FAIL_REGULAR_EXPRESSION 'a[b' is invalid: a [ is not closed"


def test_timeouts(project):
    body = add("longer", "sleep 0.5", "TIMEOUT 60") + add("default", "sleep 60")
    body += add("after", "echo go; sleep 60", 'TIMEOUT 50 TIMEOUT_AFTER_MATCH "0.2;go"')
    run = run_build(project, body, "--timeout", "0.2", "-j", "3", status=1)
    assert run.not_passed == {"ctest::default": "failed", "ctest::after": "failed"}
    assert run.message("ctest::after") == "timed out 200ms after printing 'go'"


FIXTURE = (
    add("clean", "echo clean >>log", "FIXTURES_CLEANUP f")
    + add("user", "echo user >>log", "FIXTURES_REQUIRED f")
    + add("later", "echo later >>log", "DEPENDS clean")
    + add("setup", "echo setup >>log", "FIXTURES_SETUP f FIXTURES_REQUIRED g")
    + add("base", "sleep 0.1; echo base >>log; test -z $BROKEN", "FIXTURES_SETUP g")
)


def test_fixtures_and_dependencies_order_the_tests(project):
    run_build(project, FIXTURE, "-j8")
    assert lines(project) == ["base", "setup", "user", "clean", "later"]


def test_a_failed_set_up_stops_its_users_and_not_its_clean_up(project):
    run = run_build(project, FIXTURE, env={"BROKEN": "1"}, status=1)
    assert lines(project) == ["base", "clean", "later"]
    assert run.not_passed == {
        "ctest::base": "failed",
        "ctest::setup": "skipped",
        "ctest::user": "skipped",
    }


def test_a_chosen_test_brings_its_fixtures(project):
    run_build(project, FIXTURE, options=["--tests", "ctest::user"])
    assert lines(project) == ["base", "setup", "user", "clean"]


def test_every_shard_has_the_fixtures(project):
    for shard in ("1/2", "2/2"):
        run = run_build(project, FIXTURE, options=["--shard", shard])
        assert len(run.tests) == 4
        assert {"ctest::base", "ctest::setup", "ctest::clean"} < set(run.tests)


def test_a_fixtures_service_and_files_last_until_the_suite_ends(project):
    start = "sleep 900 >/dev/null 2>&1 & echo $! >$TMPDIR/pid; cp $TMPDIR/pid ."
    body = add("start", start, "FIXTURES_SETUP f")
    body += add(
        "use", "grep -q 'State:.[RSD]' /proc/$(cat $TMPDIR/pid)/status", "FIXTURES_REQUIRED f"
    )
    run_build(project, body, "-j1")
    assert is_gone(project / "b/pid")


def test_a_program_that_a_fixture_builds(project):
    body = add("make", "cp /bin/false made", "FIXTURES_SETUP f")
    for name, properties in ("a.b", "WILL_FAIL ON"), ("skips", "SKIP_RETURN_CODE 1"), ("fails", ""):
        body += f"add_test(NAME {name} COMMAND ${{CMAKE_BINARY_DIR}}/made)\n"
        body += f"set_tests_properties({name} PROPERTIES FIXTURES_REQUIRED f {properties})\n"
    run = run_build(project, body, status=1)
    assert run.not_passed == {"ctest::skips": "skipped", "ctest::fails": "failed"}


@pytest.mark.parametrize("first", ["RESOURCE_LOCK gpu", "RUN_SERIAL ON", "PROCESSORS 9"])
def test_tests_that_must_not_overlap_do_not(project, first):
    script = "mkdir busy && sleep 0.1 && rmdir busy"
    body = add("a", script, first) + add("b", script, 'RESOURCE_LOCK "disk;gpu"')
    run = run_build(project, body + add("c", script, "RESOURCE_LOCK gpu"), "-j4")
    assert len(run.tests) == 3


def meet(name, other, properties=""):
    return add(name, f"touch {name}; until test -e {other}; do sleep 0.01; done", properties)


def test_tests_that_may_overlap_do(project):
    body = meet("a", "b", "RESOURCE_LOCK x RESOURCE_GROUPS gpus:50")
    body += meet("b", "a", "RESOURCE_LOCK y RESOURCE_GROUPS gpus:50")
    assert run_build(project, body, "-j2").statuses == {"ctest::a": "passed", "ctest::b": "passed"}


def test_a_device_has_a_hundred_slots(project):
    script = "mkdir busy && sleep 0.1 && rmdir busy && echo $CTEST_RESOURCE_GROUP_0_GPUS >>log"
    body = "".join(add(name, script, "RESOURCE_GROUPS gpus:60") for name in "abc")
    run = run_build(
        project, body + add("big", "false", 'RESOURCE_GROUPS "2,gpus:100"'), "-j4", status=1
    )
    assert lines(project) == ["id:0,slots:60"] * 3
    assert run.message("ctest::big") == "exit status 1"  # with no spec, ctest runs it too


def test_groups_take_the_devices_that_were_inherited(project):
    Nvidia(project, count=4).export(CUDA_VISIBLE_DEVICES="3,1")
    record = "echo $CUDA_VISIBLE_DEVICES/$CTEST_RESOURCE_GROUP_0_GPUS >>log"
    wait = "until test $(wc -l <log) = 2; do sleep 0.01; done"
    body = "".join(add(name, f"{record}; {wait}", "RESOURCE_GROUPS gpus:100") for name in "ab")
    configure_cmake(project, body)
    project.test("--device", "cuda", "--", "ctest", "--test-dir", "b", "-j2")
    assert sorted(lines(project)) == ["3,1/id:1,slots:100", "3,1/id:3,slots:100"]


SPEC = {
    "version": {"major": 1, "minor": 0},
    "local": [{"gpus": [{"id": "a", "slots": 6}, {"id": "b", "slots": 4}], "nics": [{"id": "n"}]}],
}
GROUPS = add(
    "fits",
    "env | grep ^CTEST_RESOURCE | sort >log",
    'RESOURCE_GROUPS "gpus:3,gpus:3,nics:1;gpus:4"',
) + add("big", "true", "RESOURCE_GROUPS gpus:7")


@pytest.mark.parametrize("given_to", ["ctest", "cmake"])
def test_a_spec_file_gives_the_resources(project, given_to):
    spec = project.write("spec.json", json.dumps(SPEC))
    if given_to == "cmake":
        run = run_build(project, f"set(CTEST_RESOURCE_SPEC_FILE {spec})\n{GROUPS}", status=1)
    else:
        run = run_build(project, GROUPS, "--resource-spec-file", "../spec.json", status=1)
    assert run.not_passed == {"ctest::big": "failed"}
    assert sorted(line.removeprefix("CTEST_RESOURCE_GROUP_") for line in lines(project)) == [
        "0=gpus,nics",
        "0_GPUS=id:a,slots:3;id:a,slots:3",
        "0_NICS=id:n,slots:1",
        "1=gpus",
        "1_GPUS=id:b,slots:4",
        "COUNT=2",
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--resource-spec-file ../spec.json", 2, "spec.json:1:68: slots must be a number"),
        ("--resource-spec-file ../absent.json", 2, "absent.json"),
        ("--rerun-failed", 2, "give gridci --failed"),
        ("--repeat often:3", 2, "expected until-fail:N"),
        ("--timeout soon", 2, "soon"),
        ("--test-dir nowhere", 1, "nowhere has no CTestTestfile.cmake"),
        ("--preset absent", 1, "Could not read presets"),
        ("-R nothing", 1, "has no tests"),
    ],
)
def test_a_wrong_call_says_what_to_do(project, arguments, status, message):
    spec = {"version": {"major": 1}, "local": [{"gpus": [{"id": "0", "slots": "all"}]}]}
    project.write("spec.json", json.dumps(spec))
    project.write("b/CTestTestfile.cmake", "add_test(a true)")
    command = ["--device", "cpu", "--", "ctest", "--test-dir", "b", *arguments.split()]
    process = project.gridci("test", *command, status=status)
    assert message in process.stdout + process.stderr


def test_ctests_options_become_gridcis(project):
    body = add("flaky", "test -e once || ! touch once", "LABELS gpu") + add("other", "false")
    arguments = ["-L", "gpu", "--repeat", "until-pass:2", "-VV", "--output-junit", "r/j.xml"]
    run = run_build(project, body, *arguments, "--output-on-failure")
    assert run.statuses == {"ctest::flaky": "flaky"}
    assert xml.parse(project / "b/r/j.xml").find(".//testcase").get("name") == "flaky"

    body = add("a", "false") + add("b", "true")
    run = run_build(project, body, "-j1", "--stop-on-failure", status=1)
    assert run.statuses == {"ctest::a": "failed", "ctest::b": "not-run"}

    run = run_build(project, add("a", "true"), "--repeat", "until-fail:3")
    assert run.outcomes("ctest::a") == ["passed"] * 3


def test_a_preset_gives_its_filter_variables_and_options(project):
    execution = {
        "timeout": 600,
        "repeat": {"mode": "until-pass", "count": 2},
        "resourceSpecFile": "${sourceDir}/spec.json",
    }
    presets = {
        "version": 2,
        "configurePresets": [{"name": "c", "generator": "Unix Makefiles", "binaryDir": "b"}],
        "testPresets": [
            {"name": "base", "hidden": True, "execution": execution},
            {
                "name": "t",
                "inherits": ["base"],
                "configurePreset": "c",
                "environment": {"WHERE": "in ${presetName}"},
                "filter": {"exclude": {"name": "other"}},
            },
        ],
    }
    project.write("CMakePresets.json", json.dumps(presets))
    project.write("spec.json", json.dumps(SPEC))
    script = 'test "$WHERE,$CTEST_RESOURCE_GROUP_0_NICS" = "in t,id:n,slots:1"'
    body = add("a", script, "RESOURCE_GROUPS nics:1 TIMEOUT 60") + add("other", "false")
    configure_cmake(project, body + add("slow", "sleep 60"))
    command = ["ctest", "--timeout", "0.1", "--preset", "t", "--output-junit", "j.xml"]
    run = project.test("--device", "cpu", "--", *command, status=1)
    assert run.statuses == {"ctest::a": "passed", "ctest::slow": "failed"}
    assert run.outcomes("ctest::slow") == ["timeout"] * 2
    assert (project / "b/j.xml").exists()


def test_a_project_names_the_folder_and_tests_may_share_a_name(project):
    project.write("sub/CMakeLists.txt", add("same", "false"))
    configure_cmake(project, add("same", "true") + add("other", "true") + "add_subdirectory(sub)")
    project.configure([{"name": "c", "ctest": "b -R same"}])
    assert project.test(status=1).statuses == {"c::same": "passed", "c::same #2": "failed"}


def test_pips_launcher_is_passed_over_and_any_other_script_is_not(project):
    configure_cmake(project, add("a", "true") + add("b", "true"))
    command = ["test", "--list", "--", "bin/ctest", "--test-dir", "b"]
    project.script("bin/ctest", 'exec ctest -E b "$@"')
    assert project.gridci(*command).stdout.split() == ["ctest::a"]
    project.script("bin/ctest", "exit 1\nfrom cmake import ctest")
    assert project.gridci(*command).stdout.split() == ["ctest::a", "ctest::b"]


def test_a_ctest_that_does_other_work_is_one_test(project):
    assert project.gridci("test", "--list", "--", "ctest", "-S", "a.cmake").stdout == "run\n"


def test_without_j_tests_run_in_turn_and_in_ctests_order(project):
    body = "".join(
        add(name, f"mkdir busy; echo {name} >>log; sleep 0.05; rmdir busy", more)
        for name, more in [("a", "DEPENDS c"), ("b", ""), ("c", ""), ("d", "COST 5")]
    )
    run_build(project, body.replace("mkdir busy;", "mkdir busy || exit;"))
    ours = lines(project)
    (project / "b/log").unlink()
    subprocess.run(["ctest", "-Q"], cwd=project / "b", check=True)
    assert ours == lines(project) == ["d", "c", "a", "b"]


def test_after_timeout_repeats_only_timeouts(project):
    Clock(project)
    body = add("wrong", "test -e w || { touch w; exit 1; }")
    body += add("slow", "test -e s || { touch s; elapse 300; sleep 300; }", "TIMEOUT 300")
    run = run_build(project, body, "--repeat", "after-timeout:3", status=1)
    assert run.statuses == {"ctest::wrong": "failed", "ctest::slow": "flaky"}


def test_a_test_of_another_configuration_has_failed(project, need):
    need("ninja")
    body = add("a", 'test "$CMAKE_CONFIG_TYPE" = Release') + "add_test(b true)"
    configure_cmake(project, body, "-G", "Ninja Multi-Config")
    command = ["--device", "cpu", "--", "ctest", "--test-dir", "b"]
    assert project.test(*command, status=1).not_passed == {"ctest::a": "failed"}
    assert project.test(*command, "-C", "Release").not_passed == {}


def test_custom_commands_run_around_the_tests(project):
    configure_cmake(project, add("a", "test -e ready"))
    custom = 'set(CTEST_CUSTOM_PRE_TEST "touch ready")\nset(CTEST_CUSTOM_POST_TEST "rm ready")\n'
    project.write("b/CTestCustom.cmake", custom)
    assert project.test("--device", "cpu", "--", "ctest", "--test-dir", "b").not_passed == {}
    assert not (project / "b/ready").exists()


def test_a_generated_spec_is_read_though_ctest_does_not_list_it(project):
    project.write("made.json", json.dumps(SPEC))
    generated = "FIXTURES_SETUP spec GENERATED_RESOURCE_SPEC_FILE ${CMAKE_BINARY_DIR}/spec.json"
    body = add("generate", "cp ../made.json spec.json", generated)
    body += add("big", "true", "FIXTURES_REQUIRED spec RESOURCE_GROUPS gpus:7")
    assert "exceed the resource spec" in run_build(project, body, status=1).message("ctest::big")
