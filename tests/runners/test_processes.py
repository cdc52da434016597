"""No process outlives a run, however either of them ends."""

import os
import signal
from pathlib import Path

import pytest
from harness import Run, events, eventually, is_gone
from mocks import Clock

DETACHES = "setsid env -i sh -c 'echo $$ > pid; exec sleep 300' & until test -s pid; do :; done"


def start_hanging(project, script="echo $$ > pid; exec sleep 300", **options):
    project.configure({"first": "true", "hangs": script, "last": "true"}, workers=1)
    process = project.start("test", "--out", "out", **options)
    assert eventually(lambda: (project / "pid").exists() and (project / "pid").read_text())
    return process


@pytest.mark.parametrize(
    "script",
    [
        "trap '' TERM; echo $$ > pid; elapse 300; while :; do sleep 1; done",
        "echo $$ > pid; (until grep -q 'State:.T' /proc/$$/status; do :; done; elapse 300) &"
        "kill -STOP $$",
        DETACHES + "; elapse 300; sleep 300",
    ],
    ids=["ignores-sigterm", "stops-itself", "detaches"],
)
def test_a_stubborn_test_is_ended_at_its_deadline(project, script):
    Clock(project)
    project.configure({"stubborn": script}, timeout="5m")
    assert project.test(status=1).outcomes("stubborn") == ["timeout"]
    assert is_gone(project / "pid")


def test_a_child_that_holds_the_output_open_is_killed_and_reported(project):
    project.configure({"leaks": "sleep 300 & echo $! > pid"})
    run = project.test()
    assert "left processes running" in run.message("leaks")
    assert is_gone(project / "pid")


def test_a_detached_process_is_gone_before_the_next_suite(project):
    project.script("check", '! kill -0 "$(cat pid)"')
    project.configure([{"name": "leaks", "run": DETACHES}, {"name": "next", "programs": "check"}])
    assert "killed 1 process that tests left running" in project.test().output


def test_a_service_from_setup_lasts_until_the_run_ends(project):
    setup = [{"run": "sleep 300 & echo $! > pid"}]
    project.configure({"uses": 'kill -0 "$(cat pid)"'}, setup=setup)
    project.test()
    assert is_gone(project / "pid")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_saves_the_results(project, number):
    with start_hanging(project) as process:
        process.send_signal(number)
        process.communicate()
    assert process.returncode == 128 + number
    run = Run(project / "out")
    assert run.result["verdict"] == "interrupted"
    assert run.statuses == {"first": "passed", "hangs": "not-run", "last": "not-run"}
    assert run.outcomes("hangs") == ["interrupted"]
    assert is_gone(project / "pid")


@pytest.mark.parametrize("victim", ["gridci", "its group", "the supervisor"])
def test_sigkill_leaves_the_journal_and_nothing_else(project, victim):
    (project / "tmp").mkdir()
    script = "echo $PPID > supervisor; " + DETACHES + "; sleep 300"
    options = {"env": {"TMPDIR": str(project / "tmp")}, "start_new_session": True}
    with start_hanging(project, script, **options) as process:
        supervisor = int((project / "supervisor").read_text())
        target = {"gridci": process.pid, "its group": -process.pid, "the supervisor": supervisor}
        os.kill(target[victim], signal.SIGKILL)
        process.communicate()
    assert eventually(lambda: is_gone(project / "pid") and is_gone(project / "supervisor"))
    assert eventually(lambda: not list((project / "tmp").iterdir()))
    ended = [(e["id"], e["outcome"]) for e in events(project / "out") if "outcome" in e]
    assert ended == [("first", "passed")]
    assert not (project / "out/result.json").exists()


def test_tests_inherit_no_stray_descriptor_and_no_ignored_signal(project):
    project.configure({"looks": "grep SigIgn /proc/self/status > ignored; ls /proc/self/fd > open"})
    with open(os.devnull) as extra:
        project.test(pass_fds=[extra.fileno()], restore_signals=False)
    assert int((project / "ignored").read_text().split()[1], 16) & 0x7FFFFFFF == 0
    assert (project / "open").read_text().split() == ["0", "1", "2", "3"]  # 3 is ls's own


def test_a_flood_keeps_both_its_ends_and_does_not_grow_the_supervisor(project):
    peak = "awk '/VmHWM/ {print $2}' /proc/$PPID/status >> peaks"
    flood = f"{peak}; echo first; head -c 400000000 /dev/zero; echo last; {peak}; exit 1"
    project.configure({"floods": flood})
    log = project.test(status=1).log("floods")
    assert log.startswith("first\n") and log.endswith("last\n") and "bytes left out" in log
    assert sum(path.stat().st_size for path in Path(project / "out").rglob("*")) < 2 << 20
    before, after = map(int, (project / "peaks").read_text().split())
    assert (after - before) << 10 < 400000000 / 10


def test_cell_timeout_ends_the_run_with_its_results(project):
    project.configure({"hangs": "sleep 300", "last": "true"}, workers=1, cell_timeout="1s")
    run = project.test(status=1)
    assert run.statuses == {"hangs": "not-run", "last": "not-run"}
    assert run.problems == ["the cell did not end within its cell-timeout of 1s"]


def test_a_test_dies_even_if_both_of_gridcis_processes_are_killed_at_once(project):
    project.configure({"t": "echo $PPID >supervisor; echo $$ >draft; mv draft pid; exec sleep 300"})
    with project.start("test") as process:
        assert eventually((project / "pid").exists)
        both = [process.pid, int((project / "supervisor").read_text())]
        for number in (signal.SIGSTOP, signal.SIGKILL):
            for each in both:
                os.kill(each, number)
        process.communicate()
    assert eventually(lambda: is_gone(project / "pid"))


def test_tests_go_on_while_nobody_reads_the_output(project):
    for number in range(30):
        project.script(f"bin/{number:02}", "head -c 6000 /dev/zero | tr '\\0' x | fold; exit 1")
    project.script("bin/last", "touch ran")
    project.configure([{"programs": "bin/*"}], workers=1)
    with project.start("test") as process:
        assert eventually((project / "ran").exists)
        assert len(process.communicate()[0]) > 1 << 16  # more than a pipe holds


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two processors")
def test_a_slow_serial_run_ends_with_the_setting_that_would_speed_it_up(project):
    Clock(project, stopped=True)
    project.configure(dict.fromkeys("ab", "elapse 60"))
    (note,) = project.test().result["notes"]
    assert "if its tests are safe to run in parallel, `workers: " in note
    assert note.endswith("would save about 1m")
