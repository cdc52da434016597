"""The examples in docs/agent.md, and the systemd unit."""

import configparser
import shlex
import subprocess

import pytest
from harness import ROOT
from manual import example
from runner_host import JOB_USER

UNIT = ROOT / "packaging/gridci-agent.service"


def words_for(host, command):
    """A command from the manual, with this host's names, and without `sudo gridci`."""
    names = {
        "OWNER/NAME": "acme/kernels",
        "/opt/actions-runner": "runner",
        "~/actions-runner": "runner",
        "/etc/gridci/token": "token",
    }
    words = shlex.split(command, comments=True)
    if "--user" in words:
        at = words.index("--user")
        words[at : at + 2] = ["--user", JOB_USER] if JOB_USER else []
    own = [names.get(word, word) for word in words[words.index("gridci") + 1 :]]
    return [*own, "--state-dir", "state"]


def test_the_unit_with_the_manuals_options_runs_a_job(host):
    unit = configparser.ConfigParser(interpolation=None)
    unit.read(UNIT)
    name, options = example("docs/agent.md", "ini", "OPTIONS").split("=", 1)
    host.add_gpus(1)
    host.launch(*words_for(host, unit["Service"]["ExecStart"].replace(f"${name}", options)))
    assert host.run_job("$WORK", labels=["self-hosted", "h100"]).conclusion == "succeeded"
    keys = {*host.status()["slots"][0]}
    manual = (ROOT / "docs/reference/agent.md").read_text()
    assert [key for key in keys if f"`{key}`" not in manual] == []


@pytest.mark.integration
def test_systemd_accepts_the_unit(project, need):
    text = UNIT.read_text().replace("ExecStart=gridci", f'ExecStart="{project.program}"')
    verify = [need("systemd-analyze"), "verify", project.write(UNIT.name, text)]
    process = subprocess.run(verify, capture_output=True, text=True)
    assert process.returncode == 0 and UNIT.name not in process.stderr, process.stderr


def test_the_manuals_hooks_and_gate_label(host):
    host.add_gpus(1)
    runner = host.register_runner()
    hooks, agent = example("docs/agent.md", "sh", "--gate-label").replace("\\\n", "").splitlines()
    assert "restart the runner" in host.gridci(*words_for(host, hooks)).stdout
    host.launch(*words_for(host, agent))
    host.wait(lambda: "gpu-ok" in runner.labels)
