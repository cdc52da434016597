"""Mistakes that are found before any runner starts."""

import os
import shutil
import socket

import pytest
from fake_github.server import TOKEN
from runner_host import JOB_USER


@pytest.mark.parametrize(
    "options, message",
    [
        ({"repo": None}, "give --repo OWNER/NAME or --org NAME"),
        ({"org": "acme"}, "not both"),
        ({"repo": "acme/other"}, "404"),
        ({"runner_dir": None}, "give --runner-dir"),
        ({"runner_dir": "shared"}, "shared/bin/Runner.Listener"),
        ({"token_file": None}, "give --token-file FILE or --token-command"),
        ({"token_file": "absent"}, "absent: No such file"),
        ({"user": "root"}, "jobs may not run as root"),
        ({"user": "no such user"}, "no user 'no such user'"),
        ({"state_dir": "shared"}, "only the agent's user"),
        ({"recheck": "often"}, "--recheck: "),
        ({"devices_per_runner": 0}, "--devices-per-runner: "),
        ({"devices_per_runner": 2}, "--devices-per-runner is 2, and there is only 1"),
        ({"label": "x" * 256}, "longer than 255"),
        ({"gate_label": ".."}, "'..' cannot be a label"),
        ({"gate_label": "a,b"}, "'a,b' cannot be a label"),
        ({"gate_label": "ok"}, "there is no "),
        ({"gate_label": "ok", "label": "x"}, "not with --gate-label"),
    ],
)
def test_a_wrong_option(host, options, message):
    assert message in host.gridci(*host.arguments(**options), status=2).stderr
    assert host.github.seen("POST") == []


@pytest.mark.parametrize(
    "token, message", [("", "not a single word"), ("a\nb", "not a single word"), ("old", "401")]
)
def test_a_wrong_token(host, token, message):
    host.write("token", token, 0o600)
    assert message in host.gridci(*host.arguments(), status=2).stderr


def test_a_token_that_can_be_read_only_once(host):
    os.mkfifo(host / "pipe", 0o600)
    assert "see --token-command" in host.gridci(*host.arguments(token_file="pipe"), status=2).stderr


def test_root_must_name_a_user_who_cannot_read_the_token(host, root):
    assert "name their user with --user" in host.refuses(*host.arguments(user=None))
    (host / "token").chmod(0o644)
    assert "nobody, who can read" in host.refuses(*host.arguments())


def test_the_jobs_user_must_be_able_to_read_the_runner(host, root):
    (host / "runner").chmod(0o700)
    assert "Runner.Listener and cannot" in host.refuses(*host.arguments())


@pytest.mark.parametrize("name", [".path", ".env", ".runner"])
def test_the_runners_files_are_read_as_the_jobs_user(host, root, name):
    host.register_runner()
    (host / "runner" / name).unlink(missing_ok=True)
    (host / "runner" / name).symlink_to(host / "token")
    message = host.refuses(*host.arguments(gate_label="ok"))
    assert f"{name}: Permission denied" in message and TOKEN not in message


def test_what_a_job_could_replace_earns_a_warning(host, root):
    host.start_agent()
    host.wait(lambda: host.online)
    host.stop_agent()
    assert "can change" not in host.log
    shutil.chown(host / "runner/bin", JOB_USER)
    (host / "link").symlink_to(host.write("shared/inner/file", "").parent)
    host.start_agent(state_dir="link/state")
    host.wait(lambda: host.online)
    assert "link/state or a folder above it, so the token is not safe" in host.log
    assert "so one job can change the runner of the next" in host.log


@pytest.mark.parametrize("mode", [0o666, 0])
def test_reaching_docker_earns_a_warning(host, mode):
    with socket.socket(socket.AF_UNIX) as mock:
        mock.bind(str(host.shared / "docker"))
    (host.shared / "docker").chmod(mode)
    host.start_agent()
    host.wait(lambda: host.online)
    assert ("--gpus all" in host.log) == (mode != 0 or host.user_is_in("docker"))


def test_one_agent_to_a_state_folder(host):
    first = host.start_agent()
    host.wait(lambda: host.online)
    assert f"another agent, process {first.pid}," in host.refuses(*host.arguments())


def test_drain_and_clear_need_an_agent_and_a_slot(host):
    assert "no agent has run" in host.refuses("agent", "status", "--state-dir", "state")
    assert "did you mean 'drain'" in host.refuses("agent", "drian")
    host.start_agent()
    host.wait(lambda: host.online)
    assert "unknown slot '1'" in host.refuses("agent", "drain", "0", "1", "--state-dir", "state")
    assert not host.status()["slots"][0]["draining"]


def test_other_options_are_refused_until_nothing_would_be_lost(host):
    host.start_agent()
    host.wait(lambda: host.online)
    host.stop_agent()
    host.order("drain")
    other = {"repo": None, "org": "acme"}
    assert "slot 0 is out of service" in host.gridci(*host.arguments(**other), status=2).stderr
    host.order("clear")
    set_aside = host.write("state/slots/0/job-left-0/file", "")
    host.start_agent(**other)
    host.wait(lambda: [runner.org for runner in host.online] == ["acme"])
    assert set_aside.exists()


def test_what_was_in_the_state_folder_before_stays(host):
    precious = host.write("state/slots/monday.txt", "")
    host.start_agent()
    host.wait(lambda: host.online)
    assert precious.exists()


@pytest.mark.parametrize("text", ["{", "[]", '{"format": 2}'])
def test_a_damaged_layout(host, text):
    host.write("state/layout.json", text)
    assert "state/layout.json:" in host.refuses(*host.arguments())
