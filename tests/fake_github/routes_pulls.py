"""Pull requests."""

from . import shapes
from .server import REPO, refusal, route, setup

PULL_LINKS = "html diff patch issue commits review_comments review_comment comments statuses"
PULL_COUNTS = "id comments review_comments commits additions deletions changed_files"
PULL_NULLS = "body milestone closed_at merged_at merge_commit_sha assignee auto_merge mergeable \
merged_by"
RELATIONS = "comments commits statuses html issue review_comments review_comment self"


@setup
def start(github):
    github.pulls = {}  # their branches, by number


@route("GET", REPO + "/pulls/{pull_number}")
def pull(github, request, pull_number):
    if int(pull_number) not in github.pulls:
        return refusal(404, "Not Found")
    user = shapes.user(github, github.login)

    def side(branch):
        repository = shapes.whole_repository(github)
        place = {"label": branch, "ref": branch, "sha": github.branches[branch]}
        return {**place, "user": user, "repo": repository}

    return {
        **shapes.links(github.url, PULL_LINKS),
        **dict.fromkeys(PULL_COUNTS.split(), 1),
        **dict.fromkeys(PULL_NULLS.split()),
        **dict.fromkeys(["locked", "merged", "maintainer_can_modify"], False),
        **dict.fromkeys(["created_at", "updated_at"], shapes.timestamp(1)),
        **{"node_id": "P", "number": int(pull_number), "state": "open", "title": "A change"},
        **{"user": user, "labels": [], "author_association": "OWNER", "mergeable_state": "clean"},
        "_links": {name: {"href": github.url} for name in RELATIONS.split()},
        "head": side(github.pulls[int(pull_number)]),
        "base": side("main"),
    }
