"""Gives queued jobs to the runners of routes_runners.py: GitHub's own program, or a mock.

The protocol of GitHub's program is not documented. This is as much of it as version 2.324 needs to
run shell steps. Every address that a runner is given is this service's.
"""

import base64
import json
import threading
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

FAR_OFF = "2100-01-01T00:00:00Z"


@dataclass
class QueuedJob:
    script: str
    labels: tuple
    name: str
    runner: str = None
    acquired: bool = False
    conclusion: str = None  # succeeded, failed or lost
    steps: dict = field(default_factory=dict)  # conclusions by name
    annotations: list = field(default_factory=list)


def encode(document):
    return base64.b64encode(json.dumps(document).encode()).decode()


def dictionary(**entries):
    return {"t": 2, "d": [{"k": key, "v": value} for key, value in entries.items()]}


class Handler(BaseHTTPRequestHandler):
    def serve(self):
        url = urlsplit(self.path)
        _, runner, *rest = url.path.split("/")
        body = self.read_body()
        action = getattr(self.server, "on_" + (rest or [""])[-1].lower(), None)
        if action:
            request = {**dict(parse_qsl(url.query)), **json.loads(body or "{}")}
            status, reply = action(int(runner), request)
        else:
            # Logs: any call about them gets somewhere to put them, and they are dropped.
            blob = f"{self.server.url}/{runner}/blob"
            reply = {"logs_url": blob, "summary_url": blob, "blob_storage_type": "x", "ok": True}
            status = 201 if self.command == "PUT" else 200
        text = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", len(text))
        self.end_headers()
        self.wfile.write(text)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = serve

    def end_headers(self):
        """Otherwise the runner may reuse the connection, and stops uploading when that fails."""
        self.send_header("Connection", "close")
        super().end_headers()

    def read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:size]
        self.rfile.readline()
        return body

    def handle(self):
        with suppress(ConnectionError):
            super().handle()


class JobService(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, github):
        super().__init__(("127.0.0.1", 0), Handler)
        self.github = github
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.changed = threading.Condition(github.lock)
        self.waiting = []
        self.takes_updates = set()  # what GitHub's program has said
        github.jit_config = self.mock_config
        github.listeners.append(self)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def queue(self, script="true", labels=("self-hosted",), name="build"):
        job = QueuedJob(script, tuple(labels), name)
        with self.changed:
            self.waiting.append(job)
            self.changed.notify_all()
        return job

    def job_for(self, runner):
        return next((job for job in self.waiting if set(job.labels) <= set(runner.labels)), None)

    def wait_for_job(self, runner_id, seconds):
        """Whether there may be something for this runner to hear."""

        def has_news():
            runner = self.github.runners.get(runner_id)
            return not runner or (not runner.job and self.job_for(runner))

        with self.changed:
            return self.changed.wait_for(has_news, seconds)

    def assign(self, runner_id):
        with self.changed:
            runner = self.github.runners.get(runner_id)
            job = runner and not runner.job and self.job_for(runner)
            if job:
                self.waiting = [other for other in self.waiting if other is not job]
                runner.job, job.runner = job, runner.name
            return job

    def complete(self, runner_id, conclusion):
        with self.changed:
            runner = self.github.runners[runner_id]
            runner.job.conclusion, runner.job = conclusion, None
            if runner.ephemeral:
                del self.github.runners[runner_id]
        return 200, {}

    def on_session(self, runner_id, request):
        with self.changed:
            runner = self.github.runners.get(runner_id)
            if runner:
                runner.online, runner.process = True, int(request.get("process", 0))
        return 200, {"sessionId": str(uuid.uuid4()), "ownerName": "owner"}

    # The mock, tests/runner_host/Runner.Listener

    def mock_config(self, runner):
        return f"{self.server_port}:{runner.id}"

    def on_wait(self, runner_id, request):
        self.wait_for_job(runner_id, 0.2)
        return 200 if runner_id in self.github.runners else 404, ""

    def on_take(self, runner_id, request):
        job = self.assign(runner_id)
        return 200, f"{job.name}\n{job.script}" if job else ""

    def on_done(self, runner_id, request):
        return self.complete(runner_id, "succeeded" if request["status"] == "0" else "failed")

    # GitHub's program

    def settings(self, runner):
        """The files in which it keeps a registration."""
        url = f"{self.url}/{runner.id}/"
        parts = encode({"alg": "none", "typ": "JWT"}), encode({"exp": 4102444800}), ""
        token = ".".join(part.rstrip("=") for part in parts)
        return {
            ".runner": {
                "agentId": runner.id,
                "agentName": runner.name,
                "poolId": 1,
                "serverUrl": url,
                "serverUrlV2": url,
                "gitHubUrl": url + "acme/kernels",
                "useV2Flow": True,
                "ephemeral": runner.ephemeral,
                "disableUpdate": not runner.ephemeral,  # only config.sh has an option for it
                "workFolder": "_work",
            },
            ".credentials": {"scheme": "OAuthAccessToken", "data": {"token": token}},
        }

    def real_config(self, runner):
        return encode({name: encode(content) for name, content in self.settings(runner).items()})

    def on_message(self, runner_id, request):
        """It drops this call whenever its state changes, so a job is offered until acquired."""
        self.takes_updates.add(request["disableUpdate"] != "true")
        self.wait_for_job(runner_id, 0.3)
        self.assign(runner_id)
        job = getattr(self.github.runners.get(runner_id), "job", None)
        if not job or job.acquired:
            self.github.closed.wait(0.05)
            return 202, ""
        body = {"id": "1", "runner_request_id": "1", "run_service_url": f"{self.url}/{runner_id}/"}
        return 200, {"messageId": 1, "messageType": "RunnerJobRequest", "body": json.dumps(body)}

    def on_acquirejob(self, runner_id, request):
        runner, url = self.github.runners[runner_id], f"{self.url}/{runner_id}/"
        runner.job.acquired = True
        token = self.settings(runner)[".credentials"]["data"]["token"]
        variables = {"job": "build", "launch_endpoint": url, "results_endpoint": url}
        endpoint = {"name": "SystemVssConnection", "url": url, "data": {}}
        endpoint["authorization"] = {"scheme": "OAuth", "parameters": {"AccessToken": token}}
        step = {"type": "action", "id": str(uuid.uuid4()), "condition": "success()"}
        step.update(name="test", contextName="test", displayName="Test")
        step["reference"] = {"type": "script"}
        step["inputs"] = {"type": 2, "map": [{"key": "script", "value": runner.job.script}]}
        context = dictionary(
            repository="acme/kernels",
            repository_owner="acme",
            server_url=self.url,
            api_url=self.url,
            run_id="1",
            event_name="push",
            event=dictionary(),
        )
        return 200, {
            "messageType": "RunnerJobRequest",
            "plan": {"planId": str(uuid.uuid4()), "planType": "actions", "version": 12},
            "timeline": {"id": str(uuid.uuid4())},
            "jobId": str(uuid.uuid4()),
            "jobName": "build",
            "jobDisplayName": runner.job.name,
            "requestId": 1,
            "lockedUntil": FAR_OFF,
            "mask": [],
            "variables": {f"system.github.{k}": {"value": v} for k, v in variables.items()},
            "resources": {"endpoints": [endpoint]},
            "contextData": {"github": context},
            "steps": [step],
        }

    def on_renewjob(self, runner_id, request):
        return 200, {"lockedUntil": FAR_OFF}

    def on_completejob(self, runner_id, request):
        job = self.github.runners[runner_id].job
        for step in request["stepResults"]:
            job.steps[step["name"]] = step["conclusion"]
            job.annotations += step.get("annotations", [])
        return self.complete(runner_id, request["conclusion"])
