"""Workflows, runs, jobs and artifacts."""

import yaml

from . import shapes
from .server import REPO, Reply, refusal, route, setup

ACTIONS = REPO + "/actions"
NOT_FOUND = 404, "Not Found"


@setup
def start(github):
    github.workflows = {}  # by file name
    github.runs = {}  # by id
    github.run_details = "given"  # or "ignored", or "refused" as by Enterprise Server 3.19
    github.listing_lag = 0  # how many listings a new run is left out of
    github.storage_requests = []
    github.storage_url = github.listen(lambda request: storage(github, request))


def run_route(method, rest):
    """Like route, for a handler that takes the run that the path names."""

    def register(handler):
        def find(github, request, run_id, **parts):
            run = github.runs.get(int(run_id))
            return handler(github, request, run, **parts) if run else refusal(*NOT_FOUND)

        route(method, ACTIONS + "/runs/{run_id}" + rest)(find)
        return handler

    return register


def find_workflow(github, name):
    return next((w for w in github.workflows.values() if name in (w.file, str(w.id))), None)


def find_job(github, job_id):
    jobs = (job for run in github.runs.values() for attempt in run.attempts for job in attempt)
    return next((job for job in jobs if job.id == int(job_id)), None)


def find_artifact(github, artifact_id):
    artifacts = (artifact for run in github.runs.values() for artifact in run.artifacts)
    return next((artifact for artifact in artifacts if artifact.id == int(artifact_id)), None)


def workflow_json(github, workflow):
    return {
        "id": workflow.id,
        "node_id": "F",
        "name": workflow.file,
        "path": f".github/workflows/{workflow.file}",
        "state": workflow.state,
        **dict.fromkeys(["created_at", "updated_at"], shapes.timestamp(1)),
        **shapes.links(github.url, "html badge"),
    }


@route("GET", ACTIONS + "/workflows")
def list_workflows(github, request):
    workflows = [workflow_json(github, workflow) for workflow in github.workflows.values()]
    return github.page(request, "workflows", workflows)


@route("GET", ACTIONS + "/workflows/{workflow_id}")
def get_workflow(github, request, workflow_id):
    workflow = find_workflow(github, workflow_id)
    return workflow_json(github, workflow) if workflow else refusal(*NOT_FOUND)


@route("POST", ACTIONS + "/workflows/{workflow_id}/dispatches")
def dispatch(github, request, workflow_id):
    workflow = find_workflow(github, workflow_id)
    if not workflow:
        return refusal(*NOT_FOUND)
    if "return_run_details" in request.body and github.run_details == "refused":
        return refusal(422, 'Invalid request.\n\n"return_run_details" is not a permitted key.')
    if workflow.state != "active":
        return refusal(422, "Cannot trigger a 'workflow_dispatch' on a disabled workflow")
    branch, inputs = request.body["ref"].removeprefix("refs/heads/"), request.body.get("inputs", {})
    if branch not in github.branches:
        return refusal(422, f"No ref found for: {branch}")
    trigger = yaml.load(workflow.text, yaml.CBaseLoader)["on"]
    declared = (trigger["workflow_dispatch"] or {}) if isinstance(trigger, dict) else {}
    if unexpected := sorted(set(inputs) - set(declared.get("inputs", {}))):
        return refusal(422, f"Unexpected inputs provided: {unexpected}")
    run = workflow.start(github, inputs, branch=branch).to_json()
    if not request.body.get("return_run_details") or github.run_details != "given":
        return Reply(204)
    return {"workflow_run_id": run["id"], "run_url": run["url"], "html_url": run["html_url"]}


@route("GET", ACTIONS + "/runs")
@route("GET", ACTIONS + "/workflows/{workflow_id}/runs")
def list_runs(github, request, workflow_id=None):
    workflow = find_workflow(github, workflow_id)
    if workflow_id and not workflow:
        return refusal(*NOT_FOUND)
    github.skew += 2  # so that waiting for a run by the clock takes no time
    runs = []
    for run in reversed(github.runs.values()):
        run.unlisted -= 1
        facts = {"event": run.event, "branch": run.branch, "actor": run.actor}
        facts["head_sha"] = run.commit
        facts["status"] = "completed" if run.completed else "in_progress"
        wanted = all(request.query.get(name, fact) == fact for name, fact in facts.items())
        if wanted and run.unlisted < 0 and (not workflow or run.workflow is workflow):
            runs.append(run)
    return github.page(request, "workflow_runs", runs, lambda run: run.to_json())


@run_route("GET", "")
def get_run(github, request, run):
    run.advance()
    return run.to_json()


@run_route("GET", "/jobs")
@run_route("GET", "/attempts/{attempt_number}/jobs")
def list_jobs(github, request, run, attempt_number=0):
    everything = request.query.get("filter") == "all"
    attempts = run.attempts if everything else [run.attempts[int(attempt_number) - 1]]
    jobs = [job for attempt in attempts for job in attempt if job.status]
    return github.page(request, "jobs", jobs, lambda job: job.to_json())


@route("GET", REPO + "/check-runs/{check_run_id}/annotations")
def annotations(github, request, check_run_id):
    blank = dict.fromkeys(["start_column", "end_column", "title", "raw_details"])
    place = {"path": ".github", "blob_href": github.url, "start_line": 1, "end_line": 1}
    messages = find_job(github, check_run_id).annotations
    return [{**blank, **place, "annotation_level": "failure", "message": m} for m in messages]


def rerun(run, jobs):
    if not run.completed:
        return refusal(403, "This workflow is already running")
    if not jobs:
        return refusal(403, "Only jobs from the current attempt can be re-run")
    run.rerun(jobs)
    return Reply(201, {})


@run_route("POST", "/rerun-failed-jobs")
def rerun_failed_jobs(github, request, run):
    return rerun(run, [job for job in run.jobs if job.conclusion in ("failure", "cancelled")])


@route("POST", ACTIONS + "/jobs/{job_id}/rerun")
def rerun_job(github, request, job_id):
    run = find_job(github, job_id).run
    return rerun(run, [job for job in run.jobs if job.id == int(job_id)])


@run_route("POST", "/cancel")
@run_route("POST", "/force-cancel")
def cancel(github, request, run):
    if run.completed:
        return refusal(409, "Cannot cancel a workflow run that is completed.")
    run.cancel()
    return Reply(202, {})


@run_route("GET", "/artifacts")
def list_artifacts(github, request, run):
    def show(artifact):
        return {
            "id": artifact.id,
            "node_id": "A",
            "name": artifact.name,
            "size_in_bytes": len(artifact.content),
            "digest": artifact.digest,
            "expired": artifact.expired,
            **dict.fromkeys(["created_at", "updated_at"], shapes.timestamp(artifact.created)),
            "expires_at": None,
            **shapes.links(f"{run.api}/actions/artifacts/{artifact.id}", "archive_download"),
        }

    return github.page(request, "artifacts", run.artifacts[::-1], show)


@route("GET", ACTIONS + "/artifacts/{artifact_id}/{archive_format}")
def download(github, request, artifact_id, archive_format):
    artifact = find_artifact(github, artifact_id)
    if not artifact or artifact.expired:
        return refusal(410, "Artifact has expired") if artifact else refusal(*NOT_FOUND)
    return Reply(302, headers={"Location": f"{github.storage_url}/blob/{artifact.id}?sig=signed"})


def storage(github, request):
    """Another host, which refuses a token as GitHub's does. Plant its faults on "/blob/"."""

    def serve(request):
        if "Authorization" in request.headers:
            return Reply(401, b"<Error><Code>InvalidAuthenticationInfo</Code></Error>")
        return Reply(200, find_artifact(github, request.path.rpartition("/")[2]).content)

    github.storage_requests.append(request)
    return github.inject_fault(request, serve)
