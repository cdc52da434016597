"""GoogleTest, Catch2 and CTest suites, drawn at random, get their framework's own verdict."""

import random
import re

import pytest
from differential import compare
from mocks import Clock
from native_programs import configure_cmake, install

ACTIONS = ["", "", "", "print hello", "fail", "skip", "poison", "use", "use", ["poison", "fail"]]


def draw_actions(draw):
    return draw.choice([ACTIONS, ACTIONS[:4] + draw.sample(ACTIONS, 2)])


def gtest_statuses(process):
    words = {
        "       OK ": "passed",
        "  FAILED  ": "failed",
        "  SKIPPED ": "skipped",
        " DISABLED ": "skipped",
    }
    statuses = {}
    for label, name in re.findall(r"^\[(.{10})\] (\w+\.\w+)", process.stdout, re.MULTILINE):
        if label in words and statuses.get(name) != "failed":
            statuses[name] = words[label]
    return statuses


def test_googletest(project, gtest_program, seed):
    draw = random.Random(seed)
    actions = draw_actions(draw)
    cases = {f"S{i // 4}.c{i}": draw.choice(actions) for i in range(draw.randint(1, 14))}
    cases |= draw.choice(
        [{}, {}, {"S0.DISABLED_c": "fail"}, {"<down>": "use"}, {"S0.<down>": "use"}]
    )
    install(project, gtest_program, cases)
    options = [
        "--gtest_filter=-*1",
        "--gtest_repeat=2",
        "--gtest_also_run_disabled_tests",
        f"--gtest_shuffle --gtest_random_seed={seed + 1}",
    ]
    chosen = " ".join(draw.sample(options, draw.randint(0, 2))).split()
    compare(project, ["./unit", *chosen], gtest_statuses)


def catch2_statuses(process):
    words = {"PASS": "passed", "XFAIL": "passed", "FAIL": "failed", "SKIP": "skipped"}
    found = re.findall(r"^:test-result: (\w+) (.*)", process.stdout, re.MULTILINE)
    return {name: words[word] for word, name in found}


@pytest.mark.integration
def test_catch2(project, catch2_program, seed):
    draw = random.Random(seed)
    actions = draw_actions(draw) + draw.sample(
        [["[!mayfail]", "fail"], ["[!shouldfail]"], ["[.]", "fail"]], 1
    )
    install(
        project,
        catch2_program,
        {f"case {i}, [x]": draw.choice(actions) for i in range(draw.randint(1, 14))},
    )
    options = draw.sample(
        ["--order=lex", "--order=decl", "~*1*", "--warn=NoAssertions"], draw.randint(0, 1)
    )
    compare(
        project, ["./unit", "--reporter=automake", f"--rng-seed={seed}", *options], catch2_statuses
    )


SCRIPTS = ["true", "true", "echo fine", "false", "exit 4", "echo oops", "kill -SEGV $$"]
WITH_STATE = [
    "touch ../state/f",
    "test -e ../state/f",
    "test ! -e ../state/f",
    "test -e ../state/$0 || { touch ../state/$0; false; }",
]
PROPERTIES = [
    "WILL_FAIL ON",
    "SKIP_RETURN_CODE 4",
    "PASS_REGULAR_EXPRESSION fine",
    "FAIL_REGULAR_EXPRESSION oops",
    "SKIP_REGULAR_EXPRESSION oops",
    "DISABLED ON",
    "RESOURCE_LOCK l",
    "RUN_SERIAL ON",
    "PROCESSORS 2",
    "LABELS odd",
    "COST 3",
    "REQUIRED_FILES absent",
]


def ctest_statuses(process):
    """One whose fixture failed is "Not Run" to ctest, and skipped in its JUnit and to gridci."""
    blocked = re.findall(r"Start +\d+: (\w+)\nFailed test dependencies", process.stdout)
    statuses = {}
    for name, word in re.findall(
        r"Test +#\d+: (\w+) \.+[ *]+(\w[\w ]*?(?: \(Disabled\))?)(?:  |:)", process.stdout
    ):
        is_skipped = word in ("Skipped", "Not Run (Disabled)") or name in blocked
        statuses[name] = "passed" if word == "Passed" else "skipped" if is_skipped else "failed"
    return statuses


def test_ctest(project, need, seed):
    draw = random.Random(seed)
    parallel = draw.random() < 0.3
    scripts = SCRIPTS + ([] if parallel else WITH_STATE * 2)
    scripts = draw.choice([scripts, SCRIPTS[:3] + draw.sample(scripts, 1)])
    count = draw.randint(1, 9)
    body = ""
    for i in range(count):
        properties = draw.sample(PROPERTIES, draw.choice([0, 0, 1, 2]))
        if i + 1 == count:
            properties.append("FIXTURES_SETUP f")
        elif draw.random() < 0.3:
            properties.append(
                draw.choice(["FIXTURES_REQUIRED f", f"DEPENDS t{draw.randrange(i + 1, count)}"])
            )
        body += f"add_test(NAME t{i} COMMAND sh -c [==[{draw.choice(scripts)}]==] t{i})\n"
        body += f"set_tests_properties(t{i} PROPERTIES TIMEOUT 60 {' '.join(properties)})\n"
    configure_cmake(project, body)
    options = draw.sample(
        ["-LE odd", "-E t1", "--repeat until-pass:2", "--repeat after-timeout:2"],
        draw.randint(0, 1),
    )
    if parallel:
        options.append("-j3")
    elif draw.random() < 0.3 and "REQUIRED_FILES" not in body:  # after which ctest stops too late
        options.append("--stop-on-failure")
    compare(project, [need("ctest"), "--test-dir", "b", *" ".join(options).split()], ctest_statuses)


@pytest.mark.parametrize("folder", ["b", "caf\udce9/b"])
def test_ctest_entries_that_depend_on_how_ctest_runs_them(project, need, folder):
    Clock(project, stopped=True)  # as `late` has only a second in which to print
    project.write("plain", "exit 0", mode=0o755)
    project.write(
        f"{folder}/CTestTestfile.cmake",
        f"""
        add_test(late bash -c "exec > >(sleep 0.2; cat); echo ERROR")
        set_tests_properties(late PROPERTIES FAIL_REGULAR_EXPRESSION ERROR)
        add_test(no_shebang {project / "plain"})
        add_test(writes sh -c "touch $TMPDIR/left")
        add_test(reads sh -c "rm $TMPDIR/left")
        add_test(starts sh -c "sleep 300 >/dev/null 2>&1 & echo $! >pid")
        add_test(uses sh -c "sleep 0.1; kill `cat pid`")
        add_test(variable printenv CTEST_INTERACTIVE_DEBUG_MODE)
        """,
    )
    project.variables["TMPDIR"] = str(project.folder)
    compare(project, [need("ctest"), "--test-dir", folder], ctest_statuses)
