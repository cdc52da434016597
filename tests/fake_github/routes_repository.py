"""The repository, its commits and files, and the token's user."""

import base64

from . import shapes
from .server import REPO, refusal, route, setup


@setup
def start(github):
    github.login = "developer"
    github.private = False
    github.branches = {"main": "c0ffee00" * 5}


@route("GET", "/user")
def user(github, request):
    return {
        **shapes.user(github, github.login),
        **dict.fromkeys(["bio", "blog", "company", "email", "hireable", "location", "name"]),
        **dict.fromkeys(["followers", "following", "public_gists", "public_repos"], 0),
        **dict.fromkeys(["created_at", "updated_at"], shapes.timestamp(1)),
    }


@route("GET", REPO)
def repository(github, request):
    return shapes.whole_repository(github)


@route("GET", REPO + "/commits")
def commits(github, request):
    sha = github.branches.get(request.query.get("sha", "main").removeprefix("refs/heads/"))
    if not sha and github.has_commit(request.query.get("sha", "")):
        sha = request.query["sha"]
    if not sha:
        return refusal(404, "Not Found")
    nobody = {"author": None, "committer": None}
    tree = {"sha": sha, "url": github.url}
    commit = {**nobody, "message": "", "comment_count": 0, "tree": tree, "url": github.url}
    fields = {"sha": sha, "node_id": "C", "commit": commit, "parents": []}
    return [{**fields, **nobody, **shapes.links(github.url, "html comments")}]


@route("GET", REPO + "/contents/{path}")
def contents(github, request, path):
    workflow = github.workflows.get(path.removeprefix(".github/workflows/"))
    ref = request.query.get("ref", "main")
    if not workflow or ref not in [*github.branches, *github.branches.values()]:
        return refusal(404, "Not Found")
    return {
        "type": "file",
        "name": workflow.file,
        "path": path,
        "sha": "0" * 40,
        "size": len(workflow.text),
        "encoding": "base64",
        "content": base64.encodebytes(workflow.text.encode(workflow.encoding)).decode(),
        "_links": {"self": github.url, "git": None, "html": None},
        **shapes.links(github.url, "git html download"),
    }
