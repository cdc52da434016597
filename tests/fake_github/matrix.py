"""A workflow that keeps to gridci's contract, whose cells end as a test says."""

import json

from .actions import Job, Run, Workflow

TEXT = """
run-name: gridci ${{ inputs.nonce }}
on:
  pull_request:
  workflow_dispatch:
    inputs: {cells: {}, tests: {}, commit: {}, options: {}, nonce: {}}
jobs:
  plan: {runs-on: linux, steps: [{run: 'true'}]}
"""
LOST = "The self-hosted runner lost communication with the server."
STEPS = [
    *("Set up runner", "Initialize containers", "Checkout", "Check the machine", "Prepare"),
    *("Test", "Machine fault", "Upload the results", "Stop containers", "Complete runner"),
]

# An ending: the job's conclusion, its result's verdict if it leaves one, and the steps that fail.
ENDINGS = {
    "passed": ("success", "passed", []),
    "failed": ("failure", "failed", ["Test"]),
    "machine": ("failure", "machine", ["Test", "Machine fault"]),
    "bare-exit-3": ("failure", None, ["Test", "Machine fault"]),
    "unhealthy": ("failure", None, ["Check the machine"]),
    "hook": ("failure", None, ["Set up runner"]),
    "last-hook": ("failure", "passed", ["Complete runner"]),
    "failed-and-hook": ("failure", "failed", ["Test", "Complete runner"]),
    "upload": ("failure", None, ["Upload the results"]),
    "container": ("failure", None, ["Initialize containers"]),
    "checkout": ("failure", None, ["Checkout"]),
    "prepare": ("failure", None, ["Prepare"]),
    "set-up": ("failure", None, ["Set up job"]),
    "stop-containers": ("failure", "passed", ["Stop containers"]),
    "lost": ("failure", None, []),
    "no-result": ("success", None, []),
}


def result_json(job, name, verdict):
    status = {"passed": "passed", "failed": "failed", "machine": "not-run"}[verdict]
    attempt = {"outcome": verdict, "seconds": 0.5}
    if verdict != "passed":
        attempt["message"] = f"{name} expected 4, got 5"
    problem = {"blame": "machine", "message": "device 0 has fallen off the bus"}
    result = {
        "format": 1,
        "cell": {"name": name, "matrix": {"gpu": name}},
        "commit": job.run.inputs.get("commit") or job.run.commit,
        "runner": job.runner,
        "verdict": verdict,
        "problems": [problem] if verdict == "machine" else [],
        "tests": [{"id": "unit::add", "status": status, "attempts": [attempt]}],
    }
    return json.dumps(result)


class Matrix:
    """`cells` gives each cell's endings, try after try; the last one goes on for ever.

    An ending is a key of ENDINGS, "queued" or "in_progress" to hold the job there until the test
    changes it, or a function to be the job's work.
    """

    def __init__(self, github, cells, file="gridci-test.yml", prefix="", extra=(), **settings):
        self.github, self.prefix, self.extra = github, prefix, extra
        self.cells = {name: [e] if isinstance(e, str) else list(e) for name, e in cells.items()}
        self.settings = {"queue-timeout": 1800, "machine-retries": 2}
        self.settings.update({key.replace("_", "-"): value for key, value in settings.items()})
        self.tries = dict.fromkeys(cells, 0)
        self.workflow = Workflow(file, TEXT, self.jobs, lambda i: f"gridci {i.get('nonce', '')}")
        github.workflows[file] = self.workflow

    def start(self, event="pull_request", **facts):
        return Run(self.github, self.workflow, event=event, **facts)

    def chosen(self, run):
        return json.loads(run.inputs.get("cells") or "null") or list(self.cells)

    def jobs(self, run):
        plan = Job(self.prefix + "plan", self.plan, labels=("linux",))
        cells = [Job(self.prefix + name, self.test, (plan.name,)) for name in self.chosen(run)]
        others = [plan, *cells, *(Job(name, work) for name, work in self.extra)]
        needs = tuple(job.name for job in others)
        return [*others, Job(self.prefix + "gridci", self.verdict, needs, always=True)]

    def plan(self, job):
        run = job.run
        cells = [
            {"id": name, "job": name, "name": name, "matrix": {"gpu": name}, **self.settings}
            for name in self.chosen(run)
        ]
        plan = {"format": 1, "commit": run.inputs.get("commit") or run.commit, "cells": cells}
        run.upload("gridci-plan", {"plan.json": json.dumps(plan)})
        return "success"

    def test(self, job):
        name = job.name.removeprefix(self.prefix)
        endings = self.cells[name]
        ending = endings[min(self.tries[name], len(endings) - 1)]
        if ending in ("queued", "in_progress"):
            return ending
        self.tries[name] += 1
        if callable(ending):
            return ending(job)
        conclusion, verdict, failing = ENDINGS[ending]
        job.steps = {step: "failure" if step in failing else "success" for step in STEPS}
        if ending == "set-up":
            job.steps = {"Set up job": "failure"}
        if ending == "lost":
            job.steps["Test"], job.annotations = None, [LOST]
        if verdict:
            files = {"result.json": result_json(job, name, verdict)}
            job.run.upload(f"gridci-result-{name}-{job.attempt}", files)
        return conclusion

    def verdict(self, job):
        passed = all(other.conclusion == "success" for other in job.run.jobs if other is not job)
        job.steps = {"Report": "success" if passed else "failure"}
        return job.steps["Report"]
