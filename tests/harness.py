"""Runs gridci as a user does, and reads what it leaves."""

import ctypes
import json
import os
import subprocess
import textwrap
import time
import xml.etree.ElementTree as xml
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VERDICTS = {0: "passed", 1: "failed", 2: "failed", 3: "machine"}


class Project:
    def __init__(self, program, folder, **variables):
        self.program = program
        self.replayer = program.parent / "tests/results/replay"
        self.folder = folder
        dropped = ("GITHUB_", "GH_", "RUNNER_", "PYTEST_", "MAKE", "MFLAGS", "NO_COLOR")
        self.variables = {k: v for k, v in os.environ.items() if not k.startswith(dropped)}
        self.variables.update(variables)

    def __truediv__(self, name):
        return self.folder / name

    def write(self, name, content, mode=0o644):
        """Text is dedented; bytes are written as they are."""
        path = self / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        path.write_bytes(content)
        path.chmod(mode)
        return path

    def script(self, name, body):
        return self.write(name, "#!/bin/sh\n" + textwrap.dedent(body).lstrip("\n") + "\n", 0o755)

    def configure(self, suites, **keys):
        """Writes gridci.yml. Suites are a list, or a map from names to shell commands."""
        if isinstance(suites, dict):
            suites = [{"name": name, "run": script} for name, script in suites.items()]
        keys = {key.replace("_", "-"): value for key, value in keys.items()}
        self.write("gridci.yml", json.dumps({"device": "cpu", **keys, "suites": suites}, indent=1))

    def start(self, *arguments, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen(
            [self.program, *map(str, arguments)],
            **{"cwd": self.folder, "stdin": subprocess.PIPE, **options},
            env={**self.variables, **(env or {})},
            encoding="utf-8",
        )

    def gridci(self, *arguments, status=0, **options):
        """Runs to the end, and checks the exit status unless `status` is None."""
        with self.start(*arguments, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=300)
            finally:
                process.kill()
        assert status is None or process.returncode == status, f"{stdout}\n{stderr}"
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def json(self, command, *arguments, **options):
        return json.loads(self.gridci(command, "--json", *arguments, **options).stdout)

    def refuses(self, *arguments, **options):
        """The message of a call that must exit 2."""
        process = self.gridci(*arguments, status=2, **options)
        assert not process.stdout
        return process.stderr

    def test(self, *arguments, status=0, **options):
        process = self.gridci("test", "--out", "out", *arguments, status=status, **options)
        run = Run(self / "out", process.stdout + process.stderr)
        assert run.result["verdict"] == VERDICTS[process.returncode]
        assert self.replay(self / "out/events.jsonl") == run.result
        return run

    def replay(self, path):
        """What a journal, or a result.json, comes to when it is read and written as the latter."""
        return json.loads(subprocess.check_output([self.replayer, path]))


class Run:
    """A results folder."""

    def __init__(self, folder, output=""):
        self.folder = folder
        self.output = output
        self.result = json.loads((folder / "result.json").read_text())
        self.junit = xml.parse(folder / "junit.xml").getroot()
        self.tests = {test["id"]: test for test in self.result["tests"]}
        assert len(self.tests) == len(self.result["tests"])
        self.statuses = {name: test["status"] for name, test in self.tests.items()}
        self.not_passed = {k: v for k, v in self.statuses.items() if v != "passed"}
        self.problems = [problem["message"] for problem in self.result["problems"]]

    def outcomes(self, test):
        return [attempt["outcome"] for attempt in self.tests[test]["attempts"]]

    def message(self, test, attempt=-1):
        return self.tests[test]["attempts"][attempt].get("message", "")

    def log(self, test, attempt=-1):
        path = self.folder / self.tests[test]["attempts"][attempt]["log"]
        return path.read_text(errors="replace")


def events(folder):
    return [json.loads(line) for line in (folder / "events.jsonl").read_text().splitlines()]


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def obey_permissions():
    """A preexec_fn, without which root may write to any file."""
    drop_capability, override_permissions = 24, 1  # PR_CAPBSET_DROP, CAP_DAC_OVERRIDE
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0) == 0


def is_gone(pid_file):
    """Whether the process whose id a test wrote to this file has ended."""
    stat = Path(f"/proc/{int(pid_file.read_text())}/stat")
    try:
        return stat.read_text().rsplit(") ", 1)[1][0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True
