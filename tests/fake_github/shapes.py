"""The objects that replies embed, with every field that GitHub's description requires."""

import time

USER_LINKS = "avatar events followers following gists html organizations received_events repos \
starred subscriptions"
REPOSITORY_LINKS = "archive assignees blobs branches collaborators comments commits compare \
contents contributors deployments downloads events forks git_commits git_refs git_tags hooks html \
issue_comment issue_events issues keys labels languages merges milestones notifications pulls \
releases stargazers statuses subscribers subscription tags teams trees"
COUNTS = "forks forks_count open_issues open_issues_count size stargazers_count watchers \
watchers_count network_count subscribers_count"
SWITCHES = (
    "has_downloads has_issues has_projects has_wiki has_pages has_discussions archived disabled"
)


def timestamp(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds)) if seconds else None


def links(url, names):
    return {"url": url, **{f"{name}_url": f"{url}/{name}" for name in names.split()}}


def user(github, login):
    fields = {"id": 1, "node_id": "U", "gravatar_id": "", "type": "User", "site_admin": False}
    return {"login": login, **fields, **links(f"{github.url}/users/{login}", USER_LINKS)}


def repository(github, owner=None):
    """With an `owner`, that user's fork."""
    name = f"{owner or github.owner}/{github.repo}"
    return {
        "id": 2 if owner else 1,
        "node_id": "R",
        "name": github.repo,
        "full_name": name,
        "owner": user(github, owner or github.owner),
        "private": github.private,
        "fork": bool(owner),
        "description": None,
        **links(f"{github.url}/repos/{name}", REPOSITORY_LINKS),
    }


def whole_repository(github):
    return {
        **links(github.url, "clone git ssh svn mirror"),
        **repository(github),
        **dict.fromkeys(COUNTS.split(), 0),
        **dict.fromkeys(SWITCHES.split(), False),
        **dict.fromkeys(["homepage", "language", "license"]),
        **dict.fromkeys(["created_at", "updated_at", "pushed_at"], timestamp(1)),
        "default_branch": "main",
    }
