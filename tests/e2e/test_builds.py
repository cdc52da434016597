"""Builds that feed cells, and cells that labels start."""

import pytest
from fake_github.user import User
from maintainer import CHECK, conclusions, job, result

pytestmark = [pytest.mark.integration, pytest.mark.e2e]

UNHEALTHY = {"MODEL": "no such processor"}
CELLS = {"name": "${{ matrix.gpu }}", "runs_on": "${{ matrix.gpu }}", "model": "${{ env.MODEL }}"}

# The program is reached through a link, and knows its data by an absolute path.
MAKE = """
    echo >>/shared/builds
    mkdir out && printf '#!/bin/sh\\ntest -e %s/gridci.yml\\n' "$PWD" >out/program
    chmod +x out/program && ln -s program out/link
"""


def test_one_build_feeds_two_cells_and_a_retry(maintainer, project, hub):
    hub.machines.variables["host"] = [UNHEALTHY]
    project.configure(
        {"unit": "out/link"},
        matrix={"include": [{"gpu": "host"}, {"gpu": "boxed", "image": "bare"}]},
        container="${{ matrix.image }}",
        build={"name": "all", "runs-on": "cpu", "steps": [{"run": MAKE}], "outputs": "out"},
        **CELLS,
    )
    maintainer.adopt()
    run = maintainer.propose("code")
    maintainer.settle()
    assert job(run, "host", attempt=1).failed_steps == ["Check the machine"]
    jobs = ["plan", "build all", "ready", "host", "boxed", CHECK]
    assert conclusions(run) == dict.fromkeys(jobs, "success")
    assert job(run, "build all").labels == ["cpu"]
    assert (hub.machines.shared / "builds").read_text() == "\n"
    assert "its paths now lead to /__w/" in result(run, "boxed")["notes"][0]
    assert maintainer.warnings == []


def test_a_failed_build_is_one_finding_and_its_cells_take_no_runner(maintainer, project):
    steps = [{"name": "make", "run": "echo no such header; touch out; ${{ matrix.gpu == 'c' }}"}]
    build = {"name": "${{ matrix.gpu == 'c' && 'sound' || 'broken' }}", "steps": steps}
    project.configure(
        {"unit": "test -e out && false"},
        matrix={"gpu": ["a", "b", "c"]},
        build={**build, "outputs": "out"},
        optional="${{ matrix.gpu == 'c' }}",
        **CELLS,
    )
    maintainer.adopt()
    run = maintainer.propose("code")
    maintainer.settle()
    assert conclusions(run) == {
        **dict.fromkeys(["plan", "build sound", "ready"], "success"),
        **dict.fromkeys(["build broken", "c", CHECK], "failure"),
    }
    assert len(run.attempts) == 1
    assert job(run, CHECK).summary.count("no such header") == 1
    report = project.json("watch", run.id, status=1)
    (finding,) = [each for each in report["new-failures"] if "build" in each["message"]]
    assert (finding["log"], report["failed-jobs"], report["no-result"]) == (
        "no such header",
        [],
        [],
    )


@pytest.mark.long
def test_dispatch_has_a_broken_build_made_again_with_its_inputs(maintainer, project, hub):
    hub.machines.variables["cpu"] = [{"BROKEN": "1"}]
    steps = [{"run": 'test -z "$BROKEN" && touch out', "blame": "machine"}]
    project.configure(
        {"unit": "echo \"$TEXT\" >>/shared/text; ${{ matrix.gpu == 'a' }}"},
        matrix={"gpu": ["a", "b"]},
        optional="${{ matrix.gpu == 'b' }}",
        inputs={"text": {}},
        env={"TEXT": "${{ inputs.text }}"},
        build={"runs-on": "cpu", "steps": steps, "outputs": "out"},
        **CELLS,
    )
    (project / "gridci.yml").rename(project / "bench.gridci.yml")
    maintainer.adopt("--name", "bench")
    options = "--config", "bench.gridci.yml", "-f", "text=$(a) b", "--poll", "200ms"
    outcome = User(project, hub).dispatch(*options)
    assert outcome.cells == {"a": ["passed"], "b": ["failed"]}
    assert (hub.machines.shared / "text").read_text() == "$(a) b\n" * 2
    (run,) = maintainer.runs_of("gridci bench")
    assert job(run, "build default", attempt=1).failed_steps == ["Build", "Machine fault"]
    assert (len(run.attempts), run.conclusion) == (2, "success")
    assert CHECK not in conclusions(run)


def test_a_label_starts_its_cell_and_an_unrelated_one_changes_no_check(maintainer, project, hub):
    enabled = "${{ contains(github.event.pull_request.labels.*.name, 'ci: b200') }}"
    project.configure(
        {"unit": "test ${{ matrix.gpu }} = a10"},
        matrix={"gpu": ["a10", "b200"]},
        platforms=[{"if": "matrix.gpu == 'b200'", "enabled": enabled}],
        **CELLS,
    )
    maintainer.project.gridci("init", "--source", maintainer.publish_gridci())
    (project / ".github/workflows/gridci-retry.yml").unlink()
    maintainer.push()
    opened = maintainer.propose("code")

    def label(*labels):
        (run,) = hub.pull_request(opened.branch, *labels)
        return conclusions(maintainer.finish(run))

    assert label("docs") == {CHECK: "success"}
    assert conclusions(opened) == dict.fromkeys(["plan", "a10", CHECK], "success")
    started = label("docs", "ci: b200")
    assert started == {"plan": "success", "a10": "success", "b200": "failure", CHECK: "failure"}
    assert label("docs", "ci: b200", "bug") == {CHECK: "failure"}
