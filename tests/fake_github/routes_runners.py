"""Self-hosted runners, of the repository and of its owner. job_service.py gives them work."""

from dataclasses import dataclass, field
from pathlib import Path

from .actions import ids
from .server import REPO, Reply, refusal, route, setup


@dataclass
class Runner:
    name: str
    labels: list
    org: str = None
    group: int = 1
    ephemeral: bool = False
    online: bool = False
    job: object = None
    process: int = None  # if it said: a runner whose process has gone is lost, with its job
    id: int = field(default_factory=lambda: next(ids) % 1_000_000_000)

    @property
    def busy(self):
        return bool(self.job) and (not self.process or Path(f"/proc/{self.process}/cwd").exists())

    def labels_json(self):
        return [{"id": n, "name": name, "type": "custom"} for n, name in enumerate(self.labels, 1)]

    def to_json(self):
        return {
            "id": self.id,
            "name": self.name,
            "os": "linux",
            "status": "online" if self.online else "offline",
            "busy": self.busy,
            "labels": self.labels_json(),
        }


@setup
def start(github):
    github.runners = {}  # by id
    github.jit_config = lambda runner: "e30="  # a job service puts its own here


def register(github, name, labels, **facts):
    runner = Runner(name, list(labels), **facts)
    with github.lock:
        github.runners[runner.id] = runner
    return runner


def runners_route(method, rest):
    """Like route, at both levels, for handler(github, request, org, **parts)."""

    def add(handler):
        def scoped(github, request, org=None, **parts):
            if org not in (None, github.owner):
                return refusal(404, "Not Found")
            return handler(github, request, org, **parts)

        for root in REPO, "/orgs/{org}":
            route(method, f"{root}/actions/runners{rest}")(scoped)
        return handler

    return add


def runner_route(method, rest):
    """The same for a handler that takes the runner that the path names."""

    def add(handler):
        def find(github, request, org, runner_id, **parts):
            runner = github.runners.get(int(runner_id))
            if not runner or runner.org != org:
                return refusal(404, "Not Found")
            return handler(github, request, runner, **parts)

        runners_route(method, "/{runner_id}" + rest)(find)
        return handler

    return add


@runners_route("GET", "")
def list_runners(github, request, org):
    runners = [
        runner
        for runner in github.runners.values()
        if runner.org == org and request.query.get("name") in (None, runner.name)
    ]
    return github.page(request, "runners", runners, Runner.to_json)


@runners_route("POST", "/generate-jitconfig")
def generate_config(github, request, org):
    name, labels, group = (request.body[key] for key in ("name", "labels", "runner_group_id"))
    if not 1 <= len(labels) <= 100 or len(name) > 64:
        return refusal(422, "Validation Failed")
    if any(runner.name == name for runner in github.runners.values()):
        return refusal(409, "Already exists - A runner with this name already exists.")
    runner = register(github, name, labels, org=org, group=group, ephemeral=True)
    return Reply(201, {"runner": runner.to_json(), "encoded_jit_config": github.jit_config(runner)})


@runner_route("GET", "")
def get_runner(github, request, runner):
    return runner.to_json()


@runner_route("DELETE", "")
def delete_runner(github, request, runner):
    if runner.busy:
        return refusal(422, f'Bad request - Runner "{runner.name}" is still running a job"')
    if runner.job:
        runner.job.conclusion = "lost"
    del github.runners[runner.id]
    return Reply(204)


@runner_route("POST", "/labels")
def add_labels(github, request, runner):
    runner.labels += [label for label in request.body["labels"] if label not in runner.labels]
    return {"total_count": len(runner.labels), "labels": runner.labels_json()}


@runner_route("DELETE", "/labels/{name}")
def remove_label(github, request, runner, name):
    if name not in runner.labels:
        return refusal(404, "Not Found")
    runner.labels.remove(name)
    return {"total_count": len(runner.labels), "labels": runner.labels_json()}
