"""The examples in docs/github.md."""

import json
import re
import shlex

from fake_github.actions import Job, Run, Workflow
from fake_github.matrix import Matrix
from fake_github.user import FOREIGN
from manual import example

PAGE, REFERENCE = "docs/github.md", "docs/reference/github.md"


def calls(words):
    return [
        shlex.split(line, comments=True)[2:] for line in example(PAGE, "sh", words).splitlines()
    ]


def test_each_dispatch_starts_what_it_says(user, github):
    Matrix(github, {"a100": "passed", "b200": "passed"})
    github.workflows["bench.yml"] = Workflow("bench.yml", FOREIGN, lambda run: [Job("build")])
    github.branches["v2"] = "2" * 40
    cells = {"matrix": {"gpu": ["a100", "b200"]}, "name": "${{ matrix.gpu }}"}
    user.project.configure({"smoke": "true"}, **cells)
    tested = [list(user.dispatch(*call).cells) for call in calls("--workflow")]
    assert tested == [["a100", "b200"], ["b200"], []]
    assert (user.runs[2].branch, user.runs[2].inputs) == ("v2", {"size": "large"})


def test_each_watch_does_what_it_says(user, github):
    run = Matrix(github, {"b200": ["lost", "passed"]}).start()
    github.runs, run.id = {12345678901: run}, 12345678901
    github.pulls[812] = "main"
    here, pull, retry, cancel = (
        [w.replace("https://github.com", github.url) for w in call]
        for call in calls("gridci watch")
    )
    user.watch(*pull, status=3)
    user.clone("main")
    run.commit = github.branches["main"]
    user.fails("watch", *here, status=3)
    user.watch(*retry)
    run.rerun([run.jobs[1]])
    user.watch(*cancel, status=3)
    assert run.conclusion == "cancelled"


def test_the_output_and_the_json_have_the_shape_shown(user, github):
    def shape(text):
        return re.sub(r"(runner|box)-\d+|\b(\d+m)?\d+s\b|\d{11}| +", "", text).splitlines()

    Matrix(github, {"a100": "passed", "b200": ["lost", "passed"], "mi300": "failed"})
    outcome = user.dispatch(status=1)
    assert set(shape(example(PAGE, "text", "Dispatching"))) <= set(shape(outcome.text))
    shown, given = json.loads(example(REFERENCE, "json", "retry-runs")), outcome.document["github"]
    job = next(job for job in outcome.jobs if job["name"] == "b200")
    assert list(shown) == list(given)
    assert list(shown["jobs"][0]) == list(job)
    assert list(shown["jobs"][0]["tries"][0]) == list(job["tries"][0])


def test_the_nonce_shown_tells_a_run_from_a_stranger(user, github):
    text = example(REFERENCE, "yaml", "run-name") + FOREIGN[FOREIGN.index("jobs") :]
    workflow = user.foreign(text=text, title=lambda inputs: f"Benchmarks {inputs.get('nonce')}")
    github.run_details = "ignored"
    github.fail("POST", lambda _: Run(github, workflow) and None)
    assert user.dispatch("--workflow", "other.yml").run == user.runs[1].id
