"""Hooks and the gate label, for a runner that is already registered."""

import subprocess

import pytest
from runner_host import JOB_USER

LABEL = "gpu ok/1"


@pytest.fixture
def gpus(host):
    return host.add_gpus(2)


@pytest.fixture
def runner(host, gpus):
    return host.register_runner()


def install(host, *options):
    return host.order("hooks", "--runner-dir", "runner", "--device", "cuda", *options)


def run_hook(host, name):
    """As the runner does."""
    lines = (host / "runner/.env").read_text().splitlines()
    variables = dict(line.split("=", 1) for line in lines if "=" in line)
    hook = host.start_as_job_user(
        *("bash", "-e", variables[f"ACTIONS_RUNNER_HOOK_JOB_{name.upper()}"]),
        env={"PATH": host.variables["PATH"], "GITHUB_ACTIONS": "true", **variables},
        cwd=host.shared,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    output = hook.communicate(timeout=120)[0]
    return hook.returncode, output


def test_an_unhealthy_device_fails_the_first_hook_and_earns_a_warning_from_the_second(
    host, gpus, runner
):
    install(host)
    assert run_hook(host, "started") == (0, "This runner's devices are healthy.\n")
    gpus[1].set(wrong_answers=1)
    status, output = run_hook(host, "started")
    assert status == 3 and output.startswith("::error title=Machine fault::")
    status, output = run_hook(host, "completed")
    assert status == 0 and output.startswith("::warning title=Machine fault::")


def test_a_hook_counts_the_devices(host, gpus, runner):
    install(host, "--devices-per-runner", 2)
    gpus[0].set(lost=1)
    assert "expected 2, found 1" in run_hook(host, "started")[1]


def test_a_hook_has_its_own_deadline(host, gpus, runner):
    install(host, "--timeout", "300ms")
    gpus.set(hang="init")
    status, output = run_hook(host, "started")
    assert status == 3 and "timed out after 300ms" in output
    assert host.own_processes() == []


def test_installing_keeps_the_settings_and_hooks_that_were_there(host, runner):
    earlier = host.write("it's old.sh", "echo the earlier hook ran")
    host.set_job_variables(ACTIONS_RUNNER_HOOK_JOB_STARTED=earlier, PROXY="http://a:b@c")
    settings = host / "runner/.env"
    settings.write_bytes(b"\xef\xbb\xbf" + settings.read_bytes().replace(b"\n", b"\r\n"))
    settings.chmod(0o604)
    install(host)
    once = settings.read_text()
    install(host)
    assert settings.read_text() == once and "\nPROXY=http://a:b@c\n" in once
    assert settings.stat().st_mode & 0o777 == 0o604
    assert JOB_USER in (None, settings.owner())
    assert run_hook(host, "started")[1].endswith("healthy.\nthe earlier hook ran\n")


def test_a_hook_that_could_not_follow_is_left_in_place(host, runner):
    host.set_job_variables(ACTIONS_RUNNER_HOOK_JOB_COMPLETED="/opt/tidy.js")
    before = (host / "runner/.env").read_text()
    assert "only a shell script" in host.refuses("agent", "hooks", "--runner-dir", "runner")
    assert (host / "runner/.env").read_text() == before


def test_hooks_need_a_runner(host):
    assert "not GitHub's runner" in host.refuses("agent", "hooks", "--runner-dir", "shared")
    assert list(host.shared.iterdir()) == []


def test_the_label_is_on_only_while_the_devices_are_healthy(host, gpus, runner):
    host.github.fail("(POST|DELETE) .*labels", 502, times=2)
    host.start_agent(gate_label=LABEL, recheck="200ms")
    host.wait(lambda: runner.labels == ["self-hosted", LABEL])
    gpus[1].set(lost=1)
    host.wait_for(state="quarantined", activity="label-off")
    assert runner.labels == ["self-hosted"]
    gpus[1].heal()
    host.wait(lambda: LABEL in runner.labels)
    assert "clean check 3 of 3" in host.log
    host.order("drain")
    host.wait(lambda: LABEL not in runner.labels)
    host.order("clear")
    host.wait(lambda: LABEL in runner.labels)
    host.stop_agent()
    assert (host.leftovers(), host.github.seen("jitconfig")) == ([], [])


def test_a_busy_runner_is_neither_checked_nor_labelled(host, gpus, runner):
    runner.job = "using all of the memory"
    host.start_agent(gate_label=LABEL, recheck="100ms")
    host.wait(lambda: len(host.github.seen(f"GET .*/{runner.id}")) > 3)
    assert "open 0" not in gpus.log() and LABEL not in runner.labels
    runner.job = None
    host.wait(lambda: LABEL in runner.labels)


def test_the_label_is_off_before_a_failed_hook_lets_its_job_end(host, gpus, runner):
    install(host, "--timeout", "1m")
    host.start_agent(gate_label=LABEL, recheck="1h")
    host.wait(lambda: LABEL in runner.labels)
    runner.job = "starting"
    gpus[0].set(wrong_answers=1)
    status, output = run_hook(host, "started")
    assert status == 3 and "has taken this runner's gate label off" in output
    assert LABEL not in runner.labels
    host.wait_for(state="quarantined")


def test_the_label_does_not_wait_for_a_check_that_hangs(host, gpus, runner):
    install(host, "--timeout", "300ms")
    host.start_agent(gate_label=LABEL, recheck="200ms", timeout="1h")
    host.wait(lambda: LABEL in runner.labels)
    gpus.set(hang="launch")
    assert run_hook(host, "started")[0] == 3
    host.wait(lambda: LABEL not in runner.labels)


def test_the_label_returns_if_only_the_hook_saw_a_fault(host, gpus, runner):
    install(host, "--model", "B200", "--timeout", "2s")
    host.start_agent(gate_label=LABEL, recheck="1h")
    host.wait(lambda: LABEL in runner.labels)
    assert run_hook(host, "started")[0] == 3
    host.wait(lambda: host.github.seen("DELETE .*labels") and LABEL in runner.labels)
