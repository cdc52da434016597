"""Outcomes, deadlines and reruns."""

import pytest
from mocks import Clock

# Fails until it has been run that many times.
FAILS_FIRST = 'echo x >> count; n=$(wc -l < count); echo "attempt $n"; test "$n" -gt {}'


@pytest.mark.parametrize(
    "script, outcome, message",
    [
        ("exit 3", "failed", "exit status 3"),
        ("false | true", "failed", "exit status 1"),
        ("false; true", "failed", "exit status 1"),
        ("kill -SEGV $$", "crashed", "SIGSEGV"),
        ("sh -c 'kill -ABRT $$'; true", "crashed", "SIGABRT"),
        ("echo 'CUDA error: an illegal memory access was encountered'; exit 1", "device-fault", ""),
        ("echo 'torch.OutOfMemoryError: CUDA out of memory.'; exit 1", "out-of-memory", ""),
    ],
)
def test_each_way_to_fail_has_its_outcome(project, script, outcome, message):
    project.configure({"bad": script, "good": "true"}, workers=1)
    run = project.test(status=1)
    assert run.statuses == {"bad": "failed", "good": "passed"}
    assert run.outcomes("bad") == [outcome]
    assert message in run.message("bad")


def test_a_passing_test_keeps_its_log_and_may_print_words_of_a_fault(project):
    project.configure({"good": "echo CUDA out of memory"})
    run = project.test()
    assert (run.outcomes("good"), run.log("good")) == (["passed"], "CUDA out of memory\n")


def test_exit_77_skips_with_the_last_line_as_its_reason(project):
    project.configure({"skips": "echo needs two cards; exit 77", "good": "true"})
    run = project.test()
    assert run.statuses["skips"] == "skipped"
    assert run.message("skips") == "needs two cards"
    assert "1 skipped: needs two cards" in run.output


def test_a_timeout_names_what_was_still_running(project):
    Clock(project)
    script = "sleep 300 & until grep -q sleep /proc/$!/comm; do :; done; echo 300 >$SKIP; wait"
    project.configure({"slow": script}, timeout="5m")
    run = project.test(status=1)
    assert run.outcomes("slow") == ["timeout"]
    assert run.message("slow") == "timed out after 5m; still running: sleep"


def test_a_test_that_passes_on_a_rerun_is_flaky_and_keeps_each_log(project):
    project.configure({"shaky": FAILS_FIRST.format(2)}, reruns=2)
    run = project.test()
    assert run.statuses == {"shaky": "flaky"}
    assert run.outcomes("shaky") == ["failed", "failed", "passed"]
    assert [run.log("shaky", n) for n in range(3)] == [f"attempt {n}\n" for n in (1, 2, 3)]


def test_reruns_run_out(project):
    project.configure({"shaky": FAILS_FIRST.format(2)}, reruns=1)
    assert project.test(status=1).outcomes("shaky") == ["failed", "failed"]


def test_crashes_and_timeouts_use_the_same_reruns(project):
    Clock(project)
    script = "echo >> n; case $(wc -l < n) in 1) kill -SEGV $$;; 2) elapse 300; sleep 300;; esac"
    project.configure({"shaky": script}, reruns=2, timeout="5m")
    assert project.test().outcomes("shaky") == ["crashed", "timeout", "passed"]


def test_failing_and_then_skipping_is_still_a_failure(project):
    project.configure({"sly": "test -e mark && exit 77; touch mark; exit 1"}, reruns=1)
    assert project.test(status=1).statuses == {"sly": "failed"}


def test_a_failure_stands_if_the_run_ends_before_its_rerun(project):
    suites = {
        "first": "until test -e started; do sleep 0.01; done; false",
        "late": "touch started; until grep -q failed out/events.jsonl; do sleep 0.01; done; false",
    }
    project.configure(suites, workers=2, overrides=[{"tests": "late", "reruns": 1}])
    run = project.test("--fail-fast", status=1)
    assert (run.statuses["late"], run.outcomes("late")) == ("failed", ["failed"])


def test_an_override_is_stronger_than_an_option(project):
    overrides = [{"tests": "shaky", "reruns": 1}]
    project.configure({"shaky": FAILS_FIRST.format(1), "bad": "false"}, overrides=overrides)
    run = project.test("--reruns", 0, status=1)
    assert run.outcomes("shaky") == ["failed", "passed"]
    assert run.outcomes("bad") == ["failed"]


def test_each_attempt_has_an_empty_folder_of_its_own_and_no_input(project):
    script = """
        test -z "$(ls -A "$TMPDIR")"; touch "$TMPDIR/litter"; echo "$TMPDIR" >> folders
        test "$(readlink /proc/self/fd/0)" = /dev/null
    """
    tidy = 'test -z "$(ls -A "$TMPDIR")"; echo "$TMPDIR" >> folders'
    project.configure({"a": tidy, "b": script, "c": script, "d": tidy}, workers=1)
    project.test()
    folders = (project / "folders").read_text().split()
    assert len(set(folders)) == 4
    assert not any((project / folder).exists() for folder in folders)


def test_programs_are_tests_named_by_their_paths(project):
    project.script("bin/takes args", 'test "$1 $WRAPPED" = "--size yes"')
    project.script("bin/bad", "exit 1")
    project.write("bin/notes.txt", "no program")
    suite = {"name": "bins", "programs": "bin/*", "args": "--size", "wrapper": "env WRAPPED=yes"}
    project.configure([suite])
    run = project.test(status=1)
    assert run.statuses == {"bins::bin/bad": "failed", "bins::bin/takes args": "passed"}


def test_a_program_that_cannot_be_executed_fails_alone(project):
    project.write("bin/broken", "#!/no/such/shell\n", 0o755)
    project.script("bin/good", "true")
    project.configure([{"name": "bins", "programs": "bin/*"}])
    assert project.test(status=1).not_passed == {"bins::bin/broken": "failed"}


def test_a_command_after_dashes_needs_no_project(project):
    run = project.test("--device", "cpu", "--name", "mine", "--", "sh", "-c", "exit 0")
    assert run.statuses == {"run": "passed"}
    assert run.result["cell"]["name"] == "mine"


def test_a_suite_has_its_own_folder_and_variables(project):
    project.write("sub/here", "")
    script = 'test -e here; test "$A $B" = "top suite"'
    suite = {"name": "s", "run": script, "working-directory": "sub", "env": {"B": "suite"}}
    project.configure([suite], env={"A": "top", "B": "top"})
    assert project.test().statuses == {"s": "passed"}
