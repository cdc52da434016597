"""GitHub's own runner program, against a job service on loopback."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import ROOT

pytestmark = pytest.mark.integration


@pytest.fixture(scope="session")
def package():
    fetch = subprocess.run([ROOT / "scripts/tool", "actions-runner"], stdout=subprocess.PIPE, check=True)
    return Path(fetch.stdout.decode().strip()).parent.parent


def test_x(host, package):
    shutil.rmtree(host / "runner/bin")
    os.symlink(package / "lib/actions-runner/bin", host / "runner/bin")
    os.symlink(package / "lib/actions-runner/externals", host / "runner/externals")
    host.set_job_variables(LD_LIBRARY_PATH=package / "lib", http_proxy=host.service.url, https_proxy=host.service.url, no_proxy="127.0.0.1")
    host.github.jit_config = host.service.real_config
    host.start_agent()
    job = host.service.queue('(id; pwd; env; cat /proc/self/cgroup; ls -l /proc/self/fd; ls -a ../../..) > $SHARED/x')
    host.wait(lambda: job.conclusion, 25)
    print(job, (host.shared / "x").read_text())
    host.wait(lambda: host.online)
    print(host.order("status"))
    host.stop_agent()
    print(host.log, host.leftovers())
