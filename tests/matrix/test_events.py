"""Cells by event: `enabled`, the contexts `github` and `inputs`, and where their text may go."""

import json

import pytest
from manual import example
from planning import cells, commit, names, plan

ALL = ["a10", "b200"]
INPUTS = {
    "size": {"type": "choice", "options": ["small", "large"], "default": "small"},
    "full": {"type": "boolean"},
    "rounds": {"type": "number", "default": 3},
    "kernels": {"description": "Which ones", "default": "all"},
}


def in_actions(project, name, **event):
    path = project.write("event.json", json.dumps(event))
    return {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": name, "GITHUB_EVENT_PATH": str(path)}


@pytest.fixture
def scarce(project):
    head = "matrix: {gpu: [a10, b200]}\nname: ${{ matrix.gpu }}\ndevice: cpu\n"
    platforms = example("docs/planning.md", "yaml", "ci/b200")
    project.write("gridci.yml", head + platforms + "suites: [{run: 'true'}]\n")
    return project


@pytest.mark.parametrize(
    "name, pull, expected",
    [
        ("schedule", None, ALL),
        ("push", None, ["a10"]),
        ("pull_request", {"title": "Fix", "labels": [{"name": "docs"}]}, ["a10"]),
        ("pull_request", {"title": "Fix", "labels": [{"name": "ci/b200"}]}, ALL),
        ("pull_request", {"title": "[B200] Fix", "labels": []}, ALL),
    ],
)
def test_the_event_enables_cells_in_a_job_and_in_a_preview(scarce, name, pull, expected):
    assert names(scarce, env=in_actions(scarce, name, pull_request=pull)) == expected
    assert names(scarce, "--event", name, "--set", "github.event=@event.json") == expected


def test_a_cell_that_is_not_enabled_says_why_and_runs_when_it_is_asked_for(scarce):
    (dropped,) = plan(scarce, "--event", "push")["test"]["dropped"]
    assert dropped["reason"] == "enabled is false on push (gridci.yml:6)"
    assert names(scarce, "--cell", '["b200"]') == ["b200"]
    scarce.test("--cell", "b200")
    assert "--enabled true" in scarce.gridci("run", "--only", "gpu=b200", status=3).stderr
    assert len(scarce.json("run", "--enabled", "true")["cells"]) == 2


def test_always_chooses_a_cell_whatever_changed(project):
    platforms = [{"if": "matrix.n == 2", "enabled": "always"}]
    project.configure({"a": "x"}, matrix={"n": [1, 2]}, platforms=platforms, paths_ignore="*.md")
    commit(project)
    project.write("README.md", "")
    assert names(project, "--changed", "HEAD") == ["test (2)"]


def test_a_platform_for_another_event_earns_no_warning(project):
    project.configure({"a": "x"}, platforms=[{"if": "github.ref_name == 'v1'", "reruns": 1}])
    assert project.json("plan")["warnings"] == []
    assert cells(project, "--ref", "refs/tags/v1")[0]["settings"]["reruns"] == 1


def test_inputs_are_typed_and_have_their_defaults_on_any_event(project):
    project.configure({"a": "x"}, inputs=INPUTS)
    defaults = {"size": "small", "full": False, "rounds": 3, "kernels": "all"}
    given = {**defaults, "full": True, "rounds": 5}
    look = ["eval", "--config", "gridci.yml", "inputs"]
    assert project.json(*look, env=in_actions(project, "schedule")) == defaults
    assert project.json(*look, "-f", "full=true", "-f", "rounds=5") == given
    sent = {"full": "true", "rounds": "5", "nonce": "x"}
    assert project.json(*look, env=in_actions(project, "workflow_dispatch", inputs=sent)) == given


def test_an_inputs_text_reaches_a_test_as_text_and_the_repeat_line(project):
    text = "$(touch hacked); 'a' ${{ b }}"
    suites = {"a": 'printf %s "$KERNELS ${{ inputs.size }}" >seen; false'}
    project.configure(suites, inputs=INPUTS, env={"KERNELS": "${{ inputs.kernels }}"})
    run = project.test("-f", f"kernels={text}", status=1)
    assert (project / "seen").read_text() == f"{text} small"
    assert " -f 'kernels=$(touch" in run.output and "size=" not in run.output


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["-f", "size=huge"], "choices: small, large"),
        (["-f", "rounds=x"], "must be a number"),
        (["-f", "ful=true"], "did you mean 'full'"),
        (["--event", "shedule"], "did you mean 'schedule'"),
        (["--set", "vars.A=1"], "only paths in github"),
    ],
)
def test_a_wrong_input_or_event_is_refused(project, arguments, message):
    project.configure({"a": "x"}, inputs=INPUTS)
    assert message in project.refuses("plan", *arguments)


@pytest.mark.parametrize(
    "line, message",
    [
        ("inputs: [a]", "inputs must be a map"),
        ("inputs: {a: {type: bool}}", "did you mean 'boolean'|choices: string"),
        ("inputs: {a: {type: choice, options: [x], default: y}}", "choices: x"),
        ("inputs: {a: {required: true}}", "needs a default"),
        ("inputs: {tests: {}}", "needs the input 'tests' itself"),
        ("inputs: {a b: {}}", "cannot name an input"),
        ("inputs: {a: {default: '${{ env.A }}'}}", "can hold no expression"),
        ("enabled: ${{ inputs.a }}", "declare the input 'a'"),
        ("enabled: ${{ github.event_nam == 'push' }}", "did you mean 'event_name'"),
        ("enabled: never", "choices: true, false, always"),
    ],
)
def test_a_mistake_is_refused_with_its_place(project, line, message):
    project.write("gridci.yml", f"suites: [{{run: x}}]\n{line}\n")
    refusal = project.refuses("plan")
    assert "gridci.yml:2:" in refusal and any(part in refusal for part in message.split("|"))


def configure_with(project, **keys):
    env = {"TITLE": "${{ github.event.pull_request.title }}", "PLAIN": "${{ inputs.size }}"}
    platforms = [{"if": "false", "env": {"COPY": "a ${{ env.TITLE }}"}}]
    keys = {"suites": {"a": "x"}, "inputs": INPUTS, "env": env, "platforms": platforms, **keys}
    project.configure(**keys)


@pytest.mark.parametrize(
    "source",
    [
        "github.event.pull_request.title",
        "GitHub['event'].issue.body",
        "github.head_ref || 'main'",
        "inputs.full && inputs.kernels",
        "format('-k {0}', inputs.kernels)",
        "join(github.event.pull_request.labels.*.name)",
        "case(inputs.full, 'a', inputs.kernels)",
        "toJSON(inputs)",
        "env.TITLE",
        "env.COPY",
        "env[format('TI{0}', 'TLE')]",
        "env.GITHUB_HEAD_REF",
    ],
)
def test_untrusted_text_is_refused_in_a_command_whatever_the_event(project, source):
    configure_with(project, suites={"a": f"echo ${{{{ {source} }}}}"})
    assert "cannot be pasted into run" in project.refuses("plan")


@pytest.mark.parametrize(
    "source",
    [
        "github.event_name",
        "inputs.size",
        "inputs.rounds",
        "env.PLAIN",
        "contains(env.TITLE, 'slow') && '--slow' || ''",
        "inputs.kernels && '--some'",
        "case(inputs.kernels == 'all', 'a', 'b')",
        """fromJSON('{"all": 1}')[inputs.kernels]""",
    ],
)
def test_what_untrusted_text_only_decides_may_be_pasted(project, source):
    configure_with(project, suites={"a": f"echo ${{{{ {source} }}}}"})
    assert "run: echo" in project.gridci("plan", "--verbose").stdout


TEXT = "${{ env.TITLE }}"


@pytest.mark.parametrize(
    "keys",
    [
        {"activate": TEXT},
        {"setup": [{"run": "x", "working-directory": TEXT}]},
        {"teardown": [{"run": TEXT}]},
        {"suites": [{"pytest": ["-k", TEXT]}]},
        {"build": {"steps": [{"run": TEXT}], "outputs": "b"}},
        {"container": {"image": "a", "options": TEXT}},
        {"runs_on": TEXT},
        {"matrix": {"k": ["${{ inputs.kernels }}"]}},
        {"env": "${{ fromJSON(inputs.kernels) }}"},
        {"env": {"${{ insert }}": "${{ fromJSON(inputs.kernels) }}"}},
        {"env": {"${{ inputs.kernels }}": "a"}},
    ],
    ids=str,
)
def test_untrusted_text_is_refused_in_whatever_leads_to_a_command(project, keys):
    configure_with(project, **keys)
    assert "cannot be pasted into" in project.refuses("plan")
