"""A real Gitea on loopback, and as much of a runner as a generated workflow needs."""

import base64
import fnmatch
import hashlib
import io
import json
import os
import pwd
import re
import shutil
import socket
import subprocess
import tempfile
import urllib.request
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path

import yaml
from harness import eventually

from .actions import zip_of

SETTINGS = """
RUN_USER = {user}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = true
DEFAULT_ACTIONS_URL = self
[picture]
DISABLE_GRAVATAR = true
[openid]
ENABLE_OPENID_SIGNIN = false
[mirror]
ENABLED = false
[queue]
TYPE = channel
[log]
LEVEL = Error
"""
RUNNER_SERVICE = "/api/actions/runner.v1.RunnerService/"
ARTIFACT_SERVICE = "/twirp/github.actions.results.api.v1.ArtifactService/"
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Gitea:
    """It has the user ci, and the empty repository ci/demo."""

    def __init__(self, port, token, folder):
        self.url, self.token = f"http://127.0.0.1:{port}", token
        self.remote = f"http://ci:{token}@127.0.0.1:{port}/ci/demo.git"
        self.bare = Path(folder, "data/gitea-repositories/ci/demo.git")

    def fetch(self, path, body=None, method=None, **headers):
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"} | {
            name.replace("_", "-"): value for name, value in headers.items()
        }
        url = self.url + path.removeprefix(self.url)
        with DIRECT.open(
            urllib.request.Request(url, data, headers, method=method), timeout=60
        ) as r:
            return r.read()

    def call(self, path, body=None, **headers):
        return json.loads(self.fetch(path, body, **headers))

    def actions(self, path, body=None):
        return self.call(f"/api/v1/repos/ci/demo/actions/{path}", body)

    def answers(self):
        with suppress(OSError):
            return self.call("/api/v1/version")


@contextmanager
def serve(program):
    """Gitea refuses to run as root, and another user may be unable to reach the build folder."""
    user = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
    with tempfile.TemporaryDirectory() as folder:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        settings = Path(folder, "app.ini")
        settings.write_text(SETTINGS.format(user=user.pw_name, port=port, folder=folder))
        command = [shutil.copy(program, folder), "-c", settings, "-w", folder]
        options = {"cwd": folder, "env": {"HOME": folder, "USER": user.pw_name, "PATH": os.defpath}}
        if os.getuid() == 0:
            options.update(user=user.pw_uid, group=user.pw_gid, extra_groups=[])
            for path in folder, settings:
                os.chown(path, user.pw_uid, user.pw_gid)

        def gitea(words):
            return subprocess.check_output(command + words.split(), text=True, **options)

        gitea("migrate")
        made = gitea(
            "admin user create --admin --username ci --random-password --email ci@example.invalid "
            "--must-change-password=false --access-token --access-token-scopes all"
        )
        server = Gitea(port, re.search("[0-9a-f]{40}", made)[0], folder)
        with subprocess.Popen([*command, "web"], **options) as process:
            try:
                assert eventually(server.answers, 120)
                server.call("/api/v1/user/repos", {"name": "demo", "default_branch": "main"})
                yield server
            finally:
                process.kill()


class Runner:
    """Runs `run` steps as they are, and mocks the checkout and artifact actions."""

    def __init__(self, gitea, name, labels, variables):
        self.gitea, self.variables = gitea, {**variables, "RUNNER_NAME": name}
        token = gitea.actions("runners/registration-token", {})["token"]
        request = {"name": name, "token": token, "version": "1", "labels": labels}
        runner = gitea.call(RUNNER_SERVICE + "Register", request)["runner"]
        self.identity = {"x_runner_uuid": runner["uuid"], "x_runner_token": runner["token"]}

    def work_once(self):
        """The job that it ran, or None if none was waiting."""
        task = self.gitea.call(RUNNER_SERVICE + "FetchTask", {}, **self.identity).get("task")
        if not task:
            return None
        with tempfile.TemporaryDirectory() as folder:
            job = Task(self, task, Path(folder))
            state = {"id": task["id"], "result": job.run()}
        update = {"state": state, "outputs": job.evaluate_all(job.job.get("outputs", {}))}
        self.gitea.call(RUNNER_SERVICE + "UpdateTask", update, **self.identity)
        return job


class Task:
    def __init__(self, runner, task, folder):
        self.runner, self.gitea, self.id, self.folder = runner, runner.gitea, task["id"], folder
        self.github = task["context"]
        (self.job,) = yaml.safe_load(base64.b64decode(task["workflowPayload"]))["jobs"].values()
        self.name, self.workspace = self.job["name"], folder / "work"
        self.workspace.mkdir()
        self.failed, self.log, self.summary = False, "", ""
        matrix = self.job.get("strategy", {}).get("matrix") or {}
        self.contexts = {
            "github": self.github,
            "inputs": self.github["event"].get("inputs") or {},
            "matrix": {key: values[0] for key, values in matrix.items()},
            "needs": {
                name: {"outputs": need.get("outputs", {}), "result": need["result"][7:].lower()}
                for name, need in task.get("needs", {}).items()
            },
            "steps": {},
            "job": {},
            "env": {},
        }
        self.contexts["env"] = self.evaluate_all(self.job.get("env", {}))

    def evaluate(self, expression):
        states = {"always": True, "failure": self.failed, "success": not self.failed}
        expression = expression.strip().removeprefix("${{").removesuffix("}}")
        if expression == "true":
            return True
        expression = re.sub(r"\b(\w+)\(\)", lambda call: json.dumps(states[call[1]]), expression)
        with tempfile.NamedTemporaryFile("w", suffix=".json") as contexts:
            json.dump(self.contexts, contexts)
            contexts.flush()
            command = ["gridci", "eval", "--json", "--context", contexts.name, "--", expression]
            return json.loads(subprocess.check_output(command, env=self.runner.variables))

    def evaluate_all(self, templates):
        def text(match):
            return self.evaluate(f"format('{{0}}', {match[1]})")

        return {key: re.sub(r"\${{(.*?)}}", text, str(value)) for key, value in templates.items()}

    def run(self):
        """Gitea leaves a job's condition to the runner."""
        if not self.evaluate(self.job.get("if", "true")):
            return "RESULT_SKIPPED"
        for step in self.job["steps"]:
            condition = step.get("if", "true")
            state = self.contexts["steps"][step.get("id", "")] = {"outcome": "skipped"}
            if (self.failed and "()" not in condition) or not self.evaluate(condition):
                continue
            action = re.match(r"actions/([\w-]+)@", step.get("uses", ""))
            if action:
                getattr(self, action[1].replace("-", "_"))(self.evaluate_all(step["with"]))
            passed = "run" not in step or self.run_script(step, state)
            state["outcome"] = "success" if passed else "failure"
            self.failed |= not passed
        return "RESULT_FAILURE" if self.failed else "RESULT_SUCCESS"

    def run_script(self, step, state):
        outputs, summary = self.folder / "outputs", self.folder / "summary"
        outputs.write_text("")
        summary.touch()
        facts = ["sha", "ref", "ref_name", "run_id", "run_attempt", "repository", "server_url"]
        variables = {
            **self.runner.variables,
            **{f"GITHUB_{fact.upper()}": str(self.github.get(fact, "")) for fact in facts},
            "GITHUB_ACTIONS": "true",
            "RUNNER_TEMP": self.folder,
            "GITHUB_OUTPUT": outputs,
            "GITHUB_STEP_SUMMARY": summary,
            **self.contexts["env"],
            **self.evaluate_all(step.get("env", {})),
        }
        script = self.folder / "script"
        script.write_text(self.evaluate_all({"": step["run"]})[""])
        shell = step["shell"] if "{0}" in step.get("shell", "") else "bash -e -o pipefail {0}"
        process = subprocess.run(
            shell.format(script).split(),
            cwd=self.workspace,
            env=variables,
            capture_output=True,
            text=True,
        )
        self.log += process.stdout + process.stderr
        self.summary = summary.read_text()
        state["outputs"] = dict(re.findall(r"^([\w-]+)=(.*)", outputs.read_text(), re.MULTILINE))
        return process.returncode == 0

    def checkout(self, inputs):
        commit = inputs.get("ref") or self.github["sha"]
        for words in ["clone", "-q", self.gitea.remote, "."], ["checkout", "-q", commit]:
            subprocess.run(
                ["git", *words], cwd=self.workspace, env=self.runner.variables, check=True
            )

    def upload_artifact(self, inputs):
        top = self.workspace / inputs["path"]
        files = {str(p.relative_to(top)): p.read_bytes() for p in top.rglob("*") if p.is_file()}
        if not files:
            return
        archive = zip_of(files)
        token = {"Authorization": f"Bearer {self.github['gitea_runtime_token']}"}
        artifact = {
            "workflow_run_backend_id": str(self.github["run_id"]),
            "workflow_job_run_backend_id": str(self.id),
            "name": inputs["name"],
        }
        made = self.gitea.call(
            ARTIFACT_SERVICE + "CreateArtifact", artifact | {"version": 4}, **token
        )
        self.gitea.fetch(made["signedUploadUrl"] + "&comp=block", archive, "PUT", **token)
        sums = {"size": str(len(archive)), "hash": "sha256:" + hashlib.sha256(archive).hexdigest()}
        self.gitea.call(ARTIFACT_SERVICE + "FinalizeArtifact", artifact | sums, **token)

    def download_artifact(self, inputs):
        for artifact in self.gitea.actions(f"runs/{self.github['run_id']}/artifacts")["artifacts"]:
            if fnmatch.fnmatch(artifact["name"], inputs["pattern"]):
                archive = zipfile.ZipFile(
                    io.BytesIO(self.gitea.fetch(artifact["archive_download_url"]))
                )
                folder = "" if "merge-multiple" in inputs else artifact["name"]
                archive.extractall(self.workspace / inputs["path"] / folder)
