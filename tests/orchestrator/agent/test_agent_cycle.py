"""A slot's life: check, register, run one job, clean up; and what the operator can do to it."""

import json
import os
import signal
import subprocess
from base64 import b64decode
from pathlib import Path

import pytest
from fake_github.job_service import encode
from fake_github.routes_runners import register
from fake_github.server import TOKEN, refusal
from harness import is_gone
from runner_host import children


def test_each_job_gets_a_new_runner_and_a_clean_folder(host):
    host.start_agent()
    fresh = 'test ! -e mark -a ! -e "$HOME/mark" -a ! -e "$TMPDIR/mark"'
    script = f'{fresh}; touch mark "$HOME/mark" "$TMPDIR/mark"; mkdir -p a/b; chmod 0 a .'
    assert [host.run_job(script).conclusion for _ in range(3)] == ["succeeded"] * 3
    host.wait_for(jobs=3, activity="idle")
    host.stop_agent()
    assert len(host.github.seen("POST .*generate-jitconfig")) == 4
    assert host.leftovers() == []


def test_an_organisations_runner_has_its_group_and_labels(host):
    host.start_agent(repo=None, org="acme", runner_group=7, label=["fast, big", "Linux", "a&b/c"])
    host.wait(lambda: host.online)
    (runner,) = host.online
    assert (runner.org, runner.group) == ("acme", 7)
    assert runner.labels[:2] == ["self-hosted", "linux"] and "cpu" in runner.labels
    assert runner.labels[-3:] == ["fast", "big", "a&b/c"]
    assert runner.name == host.status()["slots"][0]["runner"]


def test_what_a_job_leaves_running_is_ended_and_nothing_else(host):
    bystander = host.start_as_job_user("sleep", "600")
    host.start_agent()
    host.run_job(
        """cd /; sleep 600 & echo $! >$SHARED/child
        setsid env -i sh -c "sleep 600 & echo \\$! >$SHARED/daemon" """
    )
    host.wait(lambda: is_gone(host.shared / "child") and is_gone(host.shared / "daemon"))
    assert bystander.poll() is None


def test_a_job_gets_neither_the_token_nor_the_agents_variables_or_descriptors(host):
    host.variables["OTHER_SECRET"] = "hunter2"
    host.set_job_variables(FROM_ENV_FILE="a=b c")
    with open(host / "token") as token:
        host.launch(*host.arguments(), pass_fds=[token.fileno()])
    host.run_job("{ env; cat /proc/$PPID/{environ,cmdline}; ls -l /proc/$$/fd; } >$SHARED/seen")
    seen = (host.shared / "seen").read_text()
    assert "FROM_ENV_FILE=a=b c\n" in seen and "GRIDCI_SLOT=0\n" in seen
    assert [word for word in (TOKEN, "hunter2", "socket:", "wake", "/token") if word in seen] == []
    assert TOKEN not in host.log


def test_a_job_runs_as_its_user_and_cannot_read_the_token(host, root):
    host.start_agent()
    agent = host.agents[0].pid
    script = f'test $(id -un) = nobody; test "$(id -G)" = $(id -g); test ! -r {host / "token"}'
    job = host.run_job(
        f"{script}; test ! -r /proc/{agent}/environ; test ! -w .. -a ! -r ../record.json"
    )
    assert job.conclusion == "succeeded"


def test_a_folder_is_cleared_as_the_jobs_user(host, root):
    precious = host.write("precious/file", "kept")
    host.start_agent()
    host.hold_job(f"ln -s {precious.parent} link")
    host.write("state/slots/0/job/from-a-container/file", "root's")
    host.release()
    assert host.run_job("test ! -e from-a-container").conclusion == "succeeded"
    (aside,) = host.folder.glob("state/slots/0/job-left-*")
    assert [path.name for path in aside.iterdir()] == ["from-a-container"]
    assert (aside.stat().st_uid, aside.stat().st_mode & 0o777) == (0, 0o700)
    assert f"remove {aside} yourself" in host.log
    assert precious.read_text() == "kept"


def test_a_stop_lets_the_job_finish(host):
    agent = host.start_agent()
    job = host.hold_job()
    waiting = host.service.queue()
    agent.terminate()
    host.wait(lambda: "stopping" in host.log)
    assert host.status()["slots"][0]["activity"] == "busy"
    host.release()
    assert agent.wait(60) == 0
    assert (job.conclusion, waiting.runner, host.leftovers()) == ("succeeded", None, [])


def test_a_second_signal_ends_the_job(host):
    agent = host.start_agent()
    job = host.hold_job()
    agent.terminate()
    host.wait(lambda: "stopping" in host.log)
    host.stop_agent()
    assert (job.conclusion, host.leftovers()) == ("lost", [])


def test_a_job_that_arrives_as_its_runner_is_withdrawn_is_not_lost(host):
    host.start_agent()
    host.wait(lambda: host.online)
    (runner,) = host.online
    os.kill(runner.process, signal.SIGSTOP)
    runner.job = "assigned, and not yet heard of"
    host.order("drain")
    host.wait(lambda: "GitHub has a job" in host.log)
    with host.github.lock:
        runner.job = None
        job = host.service.queue()
        host.github.fail("DELETE", refusal(422, "still running a job"), times=-1)
    os.kill(runner.process, signal.SIGCONT)
    host.wait(lambda: job.conclusion == "succeeded")
    host.github.faults.clear()
    host.wait_for(state="drained")
    assert host.github.runners == {}


def test_drain_waits_for_the_job_and_lasts_until_cleared(host):
    options = {"on_change": 'echo "$GRIDCI_SLOT $GRIDCI_PREVIOUS_STATE $GRIDCI_STATE" >>changes'}
    host.start_agent(**options)
    job = host.hold_job(name="long \x1b[2J one")
    host.wait_for(activity="busy")
    assert host.order("drain", "0") == "slot 0 takes no more jobs\n"
    status = host.order("status")
    assert "to be drained; long" in status and "\x1b" not in status + host.log
    waiting = host.service.queue()
    host.release()
    host.wait_for(state="drained", activity="waiting")
    host.stop_agent()

    host.start_agent(**options)
    host.wait_for(activity="waiting")
    assert (job.conclusion, waiting.runner, host.github.runners) == ("succeeded", None, {})
    host.order("clear")
    host.wait(lambda: waiting.conclusion)
    assert (host / "changes").read_text() == "0 healthy drained\n0 drained healthy\n"


def test_a_failing_on_change_command_is_logged_and_changes_nothing(host):
    host.start_agent(on_change="echo no pager; exit 4")
    host.wait(lambda: host.online)
    host.order("drain")
    host.wait(lambda: "--on-change failed: exit status 4: no pager" in host.log)
    assert (host.record()["state"], host.github.runners) == ("drained", {})


@pytest.mark.parametrize("slots_too", [False, True])
def test_a_restart_after_a_kill_lets_the_job_finish(host, slots_too):
    host.start_agent()
    job = host.hold_job("sleep 600 & echo $! >$SHARED/child")
    host.wait_for(activity="busy")
    host.kill_agent(slots_too)
    waiting = host.service.queue()
    host.start_agent()
    host.wait(lambda: ("adopted a job" if slots_too else "waiting for the earlier") in host.log)
    assert waiting.runner is None
    host.release()
    host.wait(lambda: waiting.conclusion)
    assert job.conclusion == waiting.conclusion == "succeeded"
    assert is_gone(host.shared / "child")
    host.stop_agent()
    assert host.leftovers() == []


def test_a_killed_agents_idle_runner_withdraws_by_itself(host):
    host.start_agent()
    host.wait(lambda: host.online)
    host.kill_agent()
    host.wait(lambda: host.leftovers() == [])
    status = host.status()
    assert (status["running"], status["slots"][0]["activity"]) == (False, "stopped")


def test_a_restart_removes_an_idle_runner_that_was_left_and_no_one_elses(host):
    other = register(host.github, "another machine", ["gpu"])
    host.start_agent()
    host.wait(lambda: host.online)
    (left,) = host.online
    host.kill_agent(slots_too=True)
    host.start_agent()
    host.wait(lambda: host.online not in ([], [left]))
    host.stop_agent()
    assert (host.leftovers(), list(host.github.runners.values())) == ([], [other])


def test_a_slot_that_dies_is_started_again_and_its_job_is_ended(host):
    agent = host.start_agent()
    job = host.hold_job("setsid sleep 600 & echo $! >$SHARED/daemon")
    os.kill(*children(agent.pid), signal.SIGKILL)
    assert host.run_job().conclusion == "succeeded"
    assert job.conclusion == "lost" and is_gone(host.shared / "daemon")


def test_a_cgroup_finds_what_has_no_ancestor_left(host):
    host.start_agent()
    host.hold_job(
        """cat /proc/self/cgroup >$SHARED/cgroup
        setsid sh -c "sleep 600 & echo \\$! >$SHARED/daemon" """
    )
    if not any(cgroup.exists() for cgroup in host.cgroups()):
        pytest.skip("needs to make cgroups")
    own = next(line for line in Path("/proc/self/cgroup").read_text().split() if line[:3] == "0::")
    assert f"{own.rstrip('/')}/{host.cgroups()[0].name}\n" in (host.shared / "cgroup").read_text()
    host.kill_agent(slots_too=True)
    host.release()
    host.start_agent()
    host.wait(lambda: is_gone(host.shared / "daemon"))


def test_an_outage_means_growing_pauses_and_no_exit(host):
    times = []
    host.github.fail(".", lambda _: times.append(host.github.now()) or 503, times=6)
    host.start_agent()
    assert host.run_job().conclusion == "succeeded"
    assert times[5] - times[4] >= 0.02 * 2**3
    assert "trying again in" in host.log


@pytest.mark.parametrize("fault", ["lose", "lose-500", "drop"])
def test_a_registration_whose_reply_is_lost_is_removed(host, fault):
    host.github.fail("POST", fault)
    host.start_agent()
    host.wait(lambda: host.online)
    assert list(host.github.runners.values()) == host.online


def test_a_registration_that_it_has_no_record_of_is_replaced(host):
    host.start_agent()
    host.wait(lambda: host.online)
    name = host.online[0].name
    host.stop_agent()
    register(host.github, name, ["stale"], ephemeral=True)
    host.start_agent()
    assert host.run_job().runner == name


def test_a_rate_limit_is_waited_out_and_does_not_delay_a_stop(host):
    host.github.fail("POST", refusal(403, "secondary rate limit", retry_after=3000))
    host.start_agent()
    host.wait(lambda: "trying again in 50m" in host.log or "trying again in 49m" in host.log)
    requests = len(host.github.requests)
    host.stop_agent()
    assert len(host.github.requests) == requests


@pytest.mark.parametrize("source", ["file", "command"])
def test_an_expired_token_is_fetched_again(host, source):
    command = {"token_file": None, "token_command": "echo minting >&2; cat token; echo done >&2"}
    host.start_agent(**(command if source == "command" else {}))
    host.wait(lambda: host.online)
    fresh = "ghs_" + "x" * 3000
    host.write("token", f"\ufeff{fresh}\r\n" if source == "file" else fresh, 0o600)
    host.github.tokens = {fresh}
    assert [host.run_job().conclusion for _ in range(2)] == ["succeeded"] * 2


def test_a_token_command_that_fails_is_tried_again_and_its_output_is_not_logged(host):
    command = "cat token; test -e ready || { echo vault is sealed >&2; exit 1; }"
    host.start_agent(token_file=None, token_command=command)
    host.wait(lambda: "exit status 1: vault is sealed; trying again" in host.log)
    host.write("ready", "")
    assert host.run_job().conclusion == "succeeded"
    assert TOKEN not in host.log


@pytest.mark.parametrize(
    "status, message",
    [
        (1, "without a job (exit status 1): no ICU"),
        ("$((ACTIONS_RUNNER_RETURN_VERSION_DEPRECATED_EXIT_CODE ? 7 : 1))", "wants a newer runner"),
    ],
)
def test_a_runner_that_cannot_start_is_explained_and_leaves_no_registration(host, status, message):
    host.script("runner/bin/Runner.Listener", f"echo no ICU; exit {status}")
    host.start_agent(back_off="1m")
    host.wait_for(activity="waiting")
    assert message in host.order("status")
    assert host.github.runners == {}


def test_a_damaged_record_puts_the_slot_in_quarantine_until_it_is_checked(host):
    host.start_agent()
    host.wait(lambda: host.online)
    host.stop_agent()
    host.write("state/slots/0/record.json", json.dumps(host.record())[:20])
    assert "its record was lost" in host.order("status")
    host.start_agent(recheck="100ms")
    assert host.run_job().conclusion == "succeeded"
    assert "clean check 3 of 3" in host.log


def test_a_runner_that_cannot_be_copied_is_not_taken_for_an_old_one(host):
    (host / "runner/bin/Runner.Folder").mkdir()
    host.start_agent(back_off="1m")
    host.wait_for(activity="waiting")
    assert "Runner.Folder: Is a directory" in host.order("status")


def test_a_job_is_counted_when_the_runners_output_changes(host):
    listener = host / "runner/bin/Runner.Listener"
    listener.write_text(listener.read_text().replace("Running job", "Starting"))
    host.start_agent(back_off="1h")
    assert [host.run_job().conclusion for _ in range(2)] == ["succeeded"] * 2


@pytest.mark.parametrize("name", ["a", "ab", "abc"])
def test_a_runner_is_told_not_to_update_itself(host, name):
    files = {".runner": encode({"AgentId": 2**40, "AgentName": name, "disableUpdate": "False"})}
    host.github.jit_config = lambda runner: encode({**files, ".credentials": "kept"})
    host.script("runner/bin/Runner.Listener", "echo $ACTIONS_RUNNER_INPUT_JITCONFIG >$SHARED/seen")
    host.start_agent(back_off="1h")
    host.wait_for(activity="waiting")
    files = json.loads(b64decode((host.shared / "seen").read_text().strip(), validate=True))
    settings = json.loads(b64decode(files.pop(".runner"), validate=True))
    assert settings == {"AgentId": 2**40, "AgentName": name, "disableUpdate": True}
    assert files == {".credentials": "kept"}


def test_files_and_folders_as_people_have_them(host):
    host.set_job_variables(GREETING="grüß dich")
    settings = (host / "runner/.env").read_text().replace("\n", "\r\n\r\n")
    host.write("runner/.env", f"# ours\r\n{settings}".encode("utf-16"))
    host.write("token", f"{TOKEN}\r\n".encode("utf-16"), 0o600)
    (host / "runner").rename(host / "l'exécuteur 2")
    host.variables["LC_ALL"] = "C"
    host.start_agent(runner_dir="l'exécuteur 2/", state_dir="état d'hier")
    assert host.run_job('test "$GREETING" = "grüß dich" -a -d "$HOME"').conclusion == "succeeded"


def test_a_full_disk_holds_runners_back_until_there_is_room(host):
    host.start_agent()
    job = host.hold_job()
    host.wait_for(activity="busy")
    (host / "state/slots/0/record.new").symlink_to("/dev/full")
    host.release()
    host.wait(lambda: "No space left on device; trying again" in host.log)
    assert (job.conclusion, host.github.runners, host.record()["jobs"]) == ("succeeded", {}, 1)
    (host / "state/slots/0/record.new").unlink()
    assert host.run_job().conclusion == "succeeded"


def test_it_goes_on_when_nobody_reads_its_log(host):
    agent = host.launch(*host.arguments(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    agent.stdout.close()
    assert [host.run_job().conclusion for _ in range(2)] == ["succeeded"] * 2
    agent.terminate()
    agent.wait(60)
    assert host.leftovers() == []
