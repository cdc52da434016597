"""GitHub's own runner program, against a job service on loopback."""

import shutil
import subprocess
from pathlib import Path

import pytest
from fake_github.server import TOKEN
from harness import ROOT, is_gone
from runner_host import JOB_USER, link_or_copy

pytestmark = pytest.mark.integration


@pytest.fixture(scope="session")
def package():
    fetch = [ROOT / "scripts/tool", "actions-runner", "actions-runner=2.324.0"]
    program = subprocess.check_output(fetch, text=True)
    return Path(program.strip()).resolve().parent.parent / "lib/actions-runner"


@pytest.fixture
def gpus(host, package):
    shutil.rmtree(host / "runner/bin")
    shutil.copytree(package / "bin", host / "runner/bin", copy_function=link_or_copy)
    (host / "runner/externals").mkdir()
    host.github.jit_config = host.service.real_config
    # It is told of no address but the service's, and anything else would go there too.
    host.set_job_variables(http_proxy=host.service.url, https_proxy=host.service.url)
    host.set_job_variables(no_proxy="127.0.0.1", DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1)
    return host.add_gpus(2)


def test_a_job_sees_its_slots_device_and_not_the_token(host, gpus):
    gpus[0].set(wrong_answers=1)
    host.start_agent()
    job = host.run_job(
        f"""
        {host.program} health --device cuda --json >$SHARED/health
        {{ id -un; cat {host / "token"} /proc/$PPID/cmdline || true; env; }} >$SHARED/seen 2>&1
        cat /proc/$PPID/environ >>$SHARED/seen
        RUNNER_TRACKING_ID= setsid sleep 600 >/dev/null 2>&1 &
        echo $! >$SHARED/daemon
        """,
        labels=["h100", "gpus-1"],
    )
    assert job.conclusion == "succeeded"
    assert host.service.takes_updates == {False}
    health = (host.shared / "health").read_text()
    assert gpus[1].uuid in health and gpus[0].uuid not in health
    host.wait(lambda: is_gone(host.shared / "daemon"))
    host.wait(lambda: host.online)
    host.stop_agent()
    assert host.record(1)["jobs"] == 1 and "completed with result: Succeeded" in host.log
    assert host.leftovers() == []

    if not JOB_USER:
        pytest.skip("the rest needs root, to run the job as another user")
    seen = (host.shared / "seen").read_text()
    assert seen.startswith(f"{JOB_USER}\n") and "token: Permission denied" in seen
    assert TOKEN not in seen and "JITCONFIG" not in seen


def test_the_hooks_stop_a_job_on_an_unhealthy_device_and_no_other_follows_it(host, gpus):
    runner = host.register_runner()
    host.order("hooks", "--runner-dir", "runner", "--device", "cuda", "--timeout", "1m")
    host.start_agent(gate_label="gpu-ok", recheck="1h")
    host.start_as_job_user(
        *(host / "runner/bin/Runner.Listener", "run"),
        cwd=host / "runner",
        env={"PATH": "/usr/bin:/bin", "HOME": host.shared, **host.job_variables},
        stdout=subprocess.DEVNULL,
    )
    healthy = host.run_job("$WORK", labels=["gpu-ok"])
    hooks = "Set up runner", "Complete runner"
    assert [healthy.steps[name] for name in (*hooks, "Test")] == ["succeeded"] * 3

    gpus[1].set(wrong_answers=1)
    unhealthy, spared = (host.service.queue("$WORK", ["gpu-ok"]) for _ in range(2))
    host.wait(lambda: unhealthy.conclusion)
    assert (unhealthy.steps["Set up runner"], unhealthy.steps["Test"]) == ("failed", "skipped")
    assert any(
        "failed its health check: compute" in note["message"] for note in unhealthy.annotations
    )
    assert "gpu-ok" not in runner.labels and spared.runner is None

    gpus[1].heal()
    host.order("clear")
    host.wait(lambda: spared.conclusion == "succeeded")


def test_a_job_outlives_the_agent_and_its_slot(host, gpus):
    gpus[0].set(wrong_answers=1)
    host.start_agent()
    job = host.hold_job()
    host.kill_agent(slots_too=True)
    host.start_agent()
    host.wait(lambda: "adopted a job" in host.log)
    host.release()
    host.wait(lambda: job.conclusion)
    host.stop_agent()
    assert (job.conclusion, host.leftovers()) == ("succeeded", [])
