"""gridci plan on a workflow: jobs, cells, steps, inputs and calls."""

import pytest
from planning import commit, git, plan, steps_of, workflow

DISPATCH = """{push: {}, workflow_dispatch: {inputs: {
    gpu: {type: choice, options: [h100, b200], default: h100},
    slow: {type: boolean}, count: {type: number, default: 1}}}}""".replace("\n", "")


def only_cell(project, jobs, *arguments, on="push"):
    (job,) = plan(project, workflow(project, jobs, on), *arguments).values()
    (cell,) = job["cells"]
    return cell


def value_of(project, expression, *arguments, on="push"):
    """An expression's text in a job's name; it keeps its braces if it is not known."""
    return only_cell(project, f"t:\n  runs-on: x\n  name: {expression}", *arguments, on=on)["name"]


def test_a_literal_name_gets_the_values_and_a_computed_one_does_not(project):
    jobs = """
        a: {name: Unit, runs-on: x, strategy: {matrix: {n: [3.10]}}}
        b: {name: "py${{ matrix.n }} ${{ strategy.job-total }}", runs-on: x, strategy: {matrix: {n: [3.10]}}}
    """  # noqa: E501
    planned = plan(project, workflow(project, jobs))
    assert [job["cells"][0]["name"] for job in planned.values()] == ["Unit (3.1)", "py3.1 1"]


def test_a_container_from_an_expression_may_be_a_map_text_or_nothing(project):
    jobs = """
        t:
          strategy:
            matrix:
              box: [{image: "cuda:13", options: --gpus all}, "docker://rocm:7", ""]
          runs-on: {group: gpus, labels: [linux, 8]}
          container: ${{ matrix.box }}
    """
    cells = plan(project, workflow(project, jobs))["t"]["cells"]
    containers = [{"image": "cuda:13", "options": "--gpus all"}, {"image": "rocm:7"}, None]
    assert [cell["container"] for cell in cells] == containers
    assert (cells[0]["runner-group"], cells[0]["runs-on"]) == ("gpus", ["linux", "8"])


def test_a_containers_variables_are_filled_in_as_far_as_they_are_known(project):
    jobs = """
        t:
          runs-on: x
          strategy: {matrix: {n: [1]}}
          container: {image: a, env: {N: "${{ matrix.n }}", OS: "${{ runner.os }}"}}
          steps: [{run: x}]
    """
    cell = only_cell(project, jobs)
    assert cell["container"]["env"] == {"N": "1", "OS": "${{ runner.os }}"}
    assert cell["waits-for"] == ["runner.os"]
    assert "\nexport N=1\n" in project.gridci("plan", "w.yml", "--script").stdout.replace("'", "")


def test_a_no_break_space_separates_the_words_of_an_expression(project):
    assert value_of(project, "${{\u00a00\u00a0||\u00a0github.event_name\u00a0}}") == "push"
    project.write("w.yml", "on: push\njobs:\u00a0{}\nname: a\n")
    assert "no-break spaces" in project.refuses("plan", "w.yml")


def test_a_matrix_from_an_earlier_job_waits_until_it_is_supplied(project):
    jobs = """
        a:
          runs-on: x
          outputs: {g: "${{ steps.list.outputs.g }}"}
          steps: [{id: list, run: touch ran}]
        b: {needs: a, runs-on: x, strategy: {matrix: {gpu: "${{ fromJSON(needs.a.outputs.g) }}"}}}
    """
    file = workflow(project, jobs)
    job = plan(project, file)["b"]
    assert (job["cells"], job["waits-for"], job["needs"]) == (None, ["needs.a.outputs.g"], ["a"])
    assert "its matrix waits for needs.a.outputs.g" in project.gridci("plan", file).stdout

    project.write("g.json", '["h100", "a10"]\n'.encode("utf-16"))
    for given in ('needs.a.outputs.g=["h100","a10"]', "steps.list.outputs.g=@g.json"):
        cells = plan(project, file, "--set", given)["b"]["cells"]
        assert [cell["name"] for cell in cells] == ["b (h100)", "b (a10)"]
    assert not (project / "ran").exists()


def test_a_skipped_job_skips_all_that_descend_from_it_unless_they_say_otherwise(project):
    jobs = """
        c: {runs-on: x, needs: b}
        a: {runs-on: x, if: false}
        b: {runs-on: x, needs: a, if: always()}
        d: {runs-on: x, needs: b, if: "!cancelled() && needs.b.result == 'success'"}
        e: {runs-on: x, if: vars.ON}
        f: {runs-on: x, needs: e}
    """
    planned = plan(project, workflow(project, jobs))
    runs = {"c": False, "a": False, "b": True, "d": True, "e": None, "f": None}
    assert [(id, job["runs"]) for id, job in planned.items()] == list(runs.items())
    assert planned["f"]["if-waits-for"] == ["vars.ON"]


STEPS = """
    t:
      runs-on: x
      env: {A: one, B: one}
      steps:
        - {name: known, run: x, if: env.A == 'one'}
        - {name: unset, run: x, if: env.NONE}
        - {id: first, run: echo B=two >> $GITHUB_ENV}
        - {name: exported, run: x, if: env.B == 'one'}
        - {name: own, run: x, if: env.B == 'own', env: {B: own}}
        - {name: runner, run: x, if: runner.os == 'Linux'}
        - {name: decided, run: x, if: runner.os == 'Linux' && env.A == 'two'}
        - {name: rescue, run: x, if: failure()}
        - {uses: actions/checkout@v4, if: always()}
"""


def test_steps_run_are_skipped_or_wait(project):
    assert steps_of(only_cell(project, STEPS)) == {
        "known": True,
        "unset": None,
        "Run echo B=two >> $GITHUB_ENV": True,
        "exported": None,
        "own": True,
        "runner": None,
        "decided": False,
        "rescue": False,
        "Run actions/checkout@v4": True,
    }


def test_set_decides_what_steps_wait_for(project):
    runs = steps_of(only_cell(project, STEPS, "--set", "runner.os=linux"))
    assert runs["runner"] is True
    runs = steps_of(only_cell(project, STEPS, "--set", "steps.first.outcome=failure"))
    assert (runs["own"], runs["rescue"], runs["Run actions/checkout@v4"]) == (False, True, True)


def test_what_is_not_known_keeps_its_expression_and_is_named(project):
    cell = only_cell(project, "t: {runs-on: '${{ vars.POOL }}-gpu'}")
    assert (cell["runs-on"], cell["waits-for"]) == (["${{ vars.POOL }}-gpu"], ["vars.POOL"])


def test_the_event_is_known_if_it_is_given_or_the_only_one(project):
    event = "${{ github.event_name }}"
    assert value_of(project, event) == "push"
    assert value_of(project, event, on=DISPATCH) == event
    assert value_of(project, event, "--event", "push", on=DISPATCH) == "push"
    assert "did you mean 'push'" in project.refuses("plan", "w.yml", "--event", "pusj")


def test_inputs_have_their_declared_types_and_the_payload_has_text(project):
    text = "${{ inputs.gpu }} ${{ !inputs.slow }} ${{ !github.event.inputs.slow }}"
    assert value_of(project, text, "-f", "slow=false", on=DISPATCH) == "h100 true false"
    assert value_of(project, text, "--event", "push", on=DISPATCH) == " true true"


@pytest.mark.parametrize(
    "given, message",
    [
        ("gpu=b20", "did you mean 'b200'?"),
        ("slow=yes", "'slow' must be true or false, not 'yes'"),
        ("count=two", "'count' must be a number"),
        ("gpus=h100", "unknown input 'gpus'"),
        ("gpu", "is not NAME=VALUE"),
    ],
)
def test_a_bad_input_is_refused(project, given, message):
    file = workflow(project, "t: {runs-on: x}", DISPATCH)
    assert message in project.refuses("plan", file, "-f", given)


def test_the_repository_supplies_its_name_ref_and_commit(project):
    text = "${{ github.repository }} ${{ github.ref }} ${{ github.sha }}"
    assert value_of(project, text) == text
    first = commit(project)
    git(project.folder, "tag", "v1")
    git(project.folder, "remote", "add", "origin", "git@localhost:acme/kernels.git")
    second = commit(project, "a")
    assert value_of(project, text) == f"acme/kernels refs/heads/main {second}"
    assert value_of(project, text, "--ref", "v1") == f"acme/kernels refs/tags/v1 {first}"
    head = "${{ github.head_ref }} ${{ github.sha }}"
    assert value_of(project, head, on="pull_request") == "main ${{ github.sha }}"


def write_call(project, given="{gpu: '${{ matrix.gpu }}'}"):
    on = (
        "{workflow_call: {inputs: {gpu: {type: string, required: true}, n: {type: number, "
        "default: 2}}, outputs: {used: {value: '${{ jobs.inner.outputs.used }}'}}}}"
    )
    inner = """
        inner:
          runs-on: ${{ inputs.gpu }}
          strategy: {matrix: {part: [1, "${{ inputs.n }}"]}}
          outputs: {used: "${{ inputs.n }}"}
    """
    workflow(project, inner, on, ".github/workflows/called.yml")
    outer = f"""
        outer:
          strategy: {{matrix: {{gpu: [h100, b200]}}}}
          uses: ./.github/workflows/called.yml
          with: {given}
        after: {{needs: outer, runs-on: "${{{{ needs.outer.outputs.used }}}}"}}
        remote: {{uses: acme/ci/.github/workflows/x.yml@v1}}
    """
    return workflow(project, outer, name=".github/workflows/w.yml")


def test_a_local_reusable_workflow_is_followed_with_its_inputs(project):
    planned = plan(project, write_call(project))
    caller = planned["outer"]["cells"][1]
    assert caller["inputs"] == {"gpu": "b200", "n": 2}
    assert [(cell["name"], cell["runs-on"]) for cell in caller["jobs"][0]["cells"]] == [
        ("outer (b200) / inner (1)", ["b200"]),
        ("outer (b200) / inner (2)", ["b200"]),
    ]
    assert planned["after"]["cells"][0]["runs-on"] == ["2"]
    assert "jobs" not in planned["remote"]["cells"][0]


def test_only_reaches_into_called_workflows(project):
    job = plan(project, write_call(project), "--only", "gpu=b*", "--only", "part=2")["outer"]
    (caller,) = job["cells"]
    assert [cell["name"] for cell in caller["jobs"][0]["cells"]] == ["outer (b200) / inner (2)"]
    assert job["dropped"] == [{"name": "outer (h100)", "reason": "--only gpu=b* does not hold"}]


def test_a_call_is_checked_against_what_it_calls(project):
    assert "'gpu' is required" in project.refuses("plan", write_call(project, "{n: 1}"))
    assert "must be a number" in project.refuses("plan", write_call(project, "{gpu: a, n: b}"))
    file = workflow(project, "t: {uses: ./w.yml}", "workflow_call")
    assert "ends up calling itself" in project.refuses("plan", file)
    file = workflow(project, "t: {uses: ./.github/workflows/absent.yml}")
    assert "w.yml:3:13: the called workflow absent.yml does not" in project.refuses("plan", file)


@pytest.mark.parametrize(
    "jobs, message",
    [
        ("t: {runs-on: x, if: matrix.gpu}", "unknown context 'matrix'"),
        ("t: {runs-on: '${{ env.POOL }}'}", "unknown context 'env'"),
        ("t: {runs-on: x, steps: [{run: x, if: secrets.A}]}", "unknown context 'secrets'"),
        ("t: {runs-on: x, name: '${{ always() }}'}", "only in an if"),
        ("t: {runs-on: x, needs: u}", "unknown job 'u'"),
        ("t: {runs-on: x, needs: T}", "a cycle"),
        ("t: {run-on: x}", "did you mean 'runs-on'?"),
        ("t: {name: a}", "needs runs-on or uses"),
        ("t: {runs-on: x, <<: {name: a}}", "no merge key"),
        ("1t: {runs-on: x}", "cannot be an id"),
        ("t: {runs-on: x, steps: [{run: a, uses: b}]}", "both run and uses"),
        ("t: {runs-on: x, steps: [{id: a, run: a}, {id: A, run: a}]}", "has the id 'a' too"),
        ("t: {runs-on: x, steps: [{run: '" + "x" * 21000 + "${{ 1 }}'}]}", "limit of 21000"),
    ],
    ids=lambda text: text[:40],
)
def test_what_github_refuses_is_refused_at_its_line(project, jobs, message):
    refusal = project.refuses("plan", workflow(project, jobs))
    assert "w.yml:3:" in refusal and message in refusal


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["--set", "need.a.outputs.b=1"], "did you mean 'needs'?"),
        (["--set", "needs.a.outputs=1"], "not the path of one value"),
        (["--set", "vars.A=@absent"], "absent"),
        (["--changed", "main"], "--changed is for project files"),
        (["--timeout", "1"], "--timeout is for project files"),
        (["--cell", "u"], "no cell is named 'u'"),
    ],
)
def test_a_bad_option_is_refused(project, arguments, message):
    assert message in project.refuses("plan", workflow(project, "t: {runs-on: x}"), *arguments)
