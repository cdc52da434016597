"""What the required check says of a pull request."""

import shutil

import pytest
from fake_actions.language import Invalid
from maintainer import CHECK, PREPARE, TEST, artifact, conclusions, job, result, statuses
from planning import git

pytestmark = [pytest.mark.integration, pytest.mark.e2e]

TWO_CELLS = {"matrix": {"gpu": ["a", "b"]}, "name": "${{ matrix.gpu }}", "paths_ignore": "*.md"}


def expect_a_green_pull_request(maintainer):
    run = maintainer.finish(maintainer.propose("added"))
    assert conclusions(run) == dict.fromkeys(["plan", "cpu", CHECK], "success")
    assert statuses(result(run, "cpu")) == {"make": "passed"}
    assert "1 passed" in job(run, CHECK).summary
    assert maintainer.warnings == []
    return run


def test_from_init_to_a_green_pull_request(maintainer, project, real_source):
    """The one scenario in which the jobs compile gridci."""
    maintainer.source = real_source
    project.write("Makefile", "test:\n\ttest -e added\n")
    maintainer.adopt()
    run = expect_a_green_pull_request(maintainer)
    assert job(run, "cpu").timeout_minutes == 180


@pytest.mark.parametrize(
    "file, sound, broken, symptom",
    [
        (TEST, "gridci-result-*", "gridci-results-*", AssertionError),
        (TEST, "${{ inputs.tests }}", "${{ input.tests }}", Invalid),
    ],
    ids=["artifact", "context"],
)
def test_a_broken_workflow_fails_the_green_scenario(
    maintainer, project, file, sound, broken, symptom
):
    project.write("Makefile", "test:\n\ttest -e added\n")
    project.gridci("init", "--source", maintainer.publish_gridci())
    project.write(file, (project / file).read_text().replace(sound, broken))
    maintainer.push()
    with pytest.raises(symptom, match="'gridci': 'failure'|Unrecognized named-value: 'input'"):
        expect_a_green_pull_request(maintainer)


def test_a_red_pull_request_names_the_test_and_is_not_retried(maintainer, project):
    project.configure({"sum": "test ! -e ${{ matrix.gpu }}.bug"}, **TWO_CELLS)
    maintainer.adopt()
    run = maintainer.propose("b.bug")
    maintainer.settle()
    assert conclusions(run) == {"plan": "success", "a": "success", "b": "failure", CHECK: "failure"}
    assert "Process completed with exit code 1." in job(run, CHECK).annotations
    assert "sum" in job(run, CHECK).summary
    assert any("failed on b" in annotation for annotation in job(run, "b").annotations)
    (retry,) = maintainer.runs_of("gridci retry")
    assert (retry.conclusion, len(run.attempts)) == ("success", 1)
    kept = [cache.key for cache in maintainer.hub.storage.caches if cache.ref == run.ref]
    assert len(kept) == 2, "the red check's build is saved, like the plan's"


def test_a_pull_request_that_needs_no_cell_is_green(maintainer, project):
    project.configure({"sum": "false"}, **TWO_CELLS)
    maintainer.adopt()
    run = maintainer.finish(maintainer.propose("README.md"))
    assert conclusions(run) == {"plan": "success", CHECK: "success"}


def test_a_pull_request_that_breaks_the_project_file_is_red(maintainer, project):
    project.configure({"sum": "true"})
    maintainer.adopt()
    project.configure({"sum": "true"}, timout="1m")
    run = maintainer.finish(maintainer.propose("code"))
    assert conclusions(run) == {"plan": "failure", CHECK: "failure"}
    assert "plan" in job(run, CHECK).summary


def test_a_failing_prepare_is_the_codes_fault_for_the_check_and_for_watch(maintainer, project):
    project.configure({"sum": "touch /shared/ran"}, name="a")
    maintainer.adopt()
    project.write(PREPARE, (project / PREPARE).read_text().replace('"true"', "exit 7"))
    run = maintainer.finish(maintainer.propose("code"))
    assert result(run, "a")["verdict"] == "failed"
    assert "Process completed with exit code 1." in job(run, CHECK).annotations
    assert "Prepare" in job(run, CHECK).summary
    assert "Prepare" in project.gridci("watch", run.id, status=1).stdout
    assert not (maintainer.hub.machines.shared / "ran").exists()


def test_the_merge_queue_tests_an_entry_for_those_ahead_of_it(maintainer, project, hub):
    project.configure({"sum": "test ! -e bug"}, name="a", paths_ignore="*.md")
    maintainer.adopt()
    maintainer.push_branch("code", "bug")
    maintainer.push_branch("words", "README.md")
    (alone,) = hub.merge_group("words")
    assert conclusions(maintainer.finish(alone)) == {"plan": "success", CHECK: "success"}
    (behind,) = hub.merge_group("code", "words")
    maintainer.finish(behind)
    assert conclusions(behind) == {"plan": "success", "a": "failure", CHECK: "failure"}


def test_256_cells_that_no_output_or_variable_could_hold(maintainer, project, hub):
    """The runner takes the first cell. The test does the work of the others, to save time."""
    cells = [{"n": n, "on": "self-hosted" if n else "gpu", "text": "x" * 4000} for n in range(256)]
    keys = {"name": "n${{ matrix.n }}", "runs_on": ["${{ matrix.on }}", "long-label" * 60]}
    project.configure({"sum": "test -n '${{ matrix.text }}'"}, matrix={"include": cells}, **keys)
    project.gridci("init", "--source", maintainer.publish_gridci())
    step = 'echo "$TEXT" >/shared/text\n      env: {TEXT: "${{ fromJSON(inputs.cell).text }}"}'
    project.write(PREPARE, (project / PREPARE).read_text().replace('"true"', step))
    maintainer.push()
    run = maintainer.propose("code")
    maintainer.wait(lambda: job(run, "plan").conclusion)
    assert len(job(run, "plan").outputs["matrix"]) > 128 << 10

    plan = artifact(run, "gridci-plan")
    git(project.folder, "fetch", "--quiet", hub.repository, run.ref)
    git(project.folder, "checkout", "--quiet", run.sha)
    for cell in [each for each in run.jobs if "self-hosted" in each.labels]:
        entry = cell.contexts["matrix"]["gridci"]
        folder = project.test("--cell", plan.read(entry["file"]).decode()).folder
        with hub.lock:
            files = {"result.json": (folder / "result.json").read_bytes()}
            run.upload(f"gridci-result-{entry['id']}-1", files)
            hub.service.withdraw(cell)
            cell.finish("success")
        shutil.rmtree(folder)
    maintainer.finish(run)
    assert (run.conclusion, len(run.jobs)) == ("success", 258)
    assert result(run, "n0")["cell"]["matrix"] == cells[0]
    assert (hub.machines.shared / "text").read_text() == cells[0]["text"] + "\n"


@pytest.mark.long
def test_static_cells_that_were_not_chosen_do_nothing(maintainer, project):
    platforms = [{"if": f"matrix.gpu == '{gpu}'", "paths": f"{gpu}/**"} for gpu in "ab"]
    project.configure({"sum": "touch /shared/${{ matrix.gpu }}"}, platforms=platforms, **TWO_CELLS)
    maintainer.adopt("--static")
    run = maintainer.finish(maintainer.propose("b/kernel"))
    assert conclusions(run) == dict.fromkeys(["plan", "a", "b", CHECK], "success")
    assert [path.name for path in maintainer.hub.machines.shared.iterdir()] == ["b"]
