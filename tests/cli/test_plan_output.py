"""What gridci plan prints: tables, details, scripts and a job's outputs."""

import json
import subprocess

import pytest
from manual import example
from planning import commit, plan, workflow

PROJECT = """
    matrix: {gpu: [a10, h100, b200]}
    name: ${{ matrix.gpu }}
    runs-on: ${{ matrix.gpu }}-pool
    container: {image: "${{ matrix.gpu != 'a10' && 'cuda:13' || '' }}", options: --gpus all}
    device: cuda
    platforms:
      - if: matrix.gpu != 'a10'
        devices: 4
        env: {BIG: 1}
    suites:
      - {name: unit, run: x, timeout: 5s}
"""


def test_the_table_has_the_columns_that_differ_and_the_rest_is_said_once(project):
    project.write("gridci.yml", PROJECT)
    assert project.gridci("plan").stdout == (
        "#  cell  device    runs-on    container\n"
        "1  a10   cuda      a10-pool   -\n"
        "2  h100  4 x cuda  h100-pool  cuda:13\n"
        "3  b200  4 x cuda  b200-pool  cuda:13\n"
        "\n"
        "suites   all  unit\n"
        "env.BIG  2-3  1\n"
        "3 of 3 cells\n"
    )


def test_a_column_that_does_not_fit_is_listed_below_the_table(project):
    long = {
        key: f"{key}-{'x' * 45}-${{{{ matrix.n }}}}" for key in ("name", "runs_on", "container")
    }
    project.configure({"a": "true"}, matrix={"n": [1, 2]}, **long)
    lines = project.gridci("plan").stdout.splitlines()
    assert max(map(len, lines)) <= 120
    assert lines[0].split() == ["#", "cell", "runs-on"]
    assert ["2", f"container-{'x' * 45}-2"] in [line.split() for line in lines]


def test_verbose_gives_the_line_that_set_each_setting(project):
    project.write("gridci.yml", PROJECT)
    output = project.gridci("plan", "-v", "--cell", "h100", "--reruns", "2").stdout
    rows = [line.split() for line in output.splitlines()]
    assert ["gridci.yml:8", "devices", "4"] in rows
    assert ["gridci.yml:9", "env.BIG", "1"] in rows
    assert ["--reruns", "reruns", "2"] in rows
    assert ["gridci.yml:11", "timeout", "5s"] in rows


def test_the_manuals_first_example_is_what_gridci_prints(project):
    project.write(".github/workflows/test.yml", example("docs/planning.md", "yaml", "on: push"))
    call, output = example("docs/planning.md", "console", "gridci plan").split("\n", 1)
    assert project.gridci(*call.split()[2:]).stdout == output


def test_values_stay_text_on_a_terminal(project):
    project.write("m.json", json.dumps({"v": ["\x1b[2Ja\n::error::b", "c"]}))
    output = project.gridci("plan", "m.json").stdout
    assert "\x1b" not in output and "\n::error" not in output


JOB = """
    t:
      runs-on: x
      strategy: {matrix: {gpu: [h100, tpu]}}
      env: {GPU: "${{ matrix.gpu }}", TOKEN: "${{ secrets.TOKEN }}"}
      steps:
        - uses: actions/checkout@v4
        - name: it's set up
          run: |
            mkdir -p "sub dir" && cp /bin/echo "sub dir/say"
            echo "$PWD/sub dir" >>"$GITHUB_PATH"
            printf 'A=1=2\\nB<<END\\nx\\ny\\nEND\\n' >>"$GITHUB_ENV"
        - {name: on tpu, run: echo tpu, if: matrix.gpu == 'tpu'}
        - {name: on linux, run: echo linux, if: runner.os == 'Linux'}
        - {name: forgiven, run: exit 1, continue-on-error: true}
        - name: test
          working-directory: sub dir
          env: {OWN: "it's $HOME"}
          run: say "${{ matrix.gpu }}|$GPU|$A|$B|$OWN|$TOKEN|${PWD##*/}"
        - {run: "false | true", shell: bash, name: pipefail}
        - run: echo never
"""


def test_a_workflows_table_says_where_each_conditional_step_runs(project):
    file = workflow(project, JOB)
    rows = [" ".join(line.split()) for line in project.gridci("plan", file).stdout.splitlines()]
    assert rows[0] == "t: 2 cells"
    assert "step 3: on tpu 2 runs" in rows
    assert "step 4: on linux all waits for runner.os" in rows
    assert "6 other steps all run" in rows
    details = project.gridci("plan", file, "-v", "--cell", "t (h100)").stdout
    assert "w.yml:14 on tpu skipped" in " ".join(details.split())


def test_a_long_list_of_what_is_awaited_is_wrapped_and_loses_nothing(project):
    paths = [f"vars.SOME_LONG_NAME_{number}" for number in range(12)]
    condition = " && ".join(paths)
    jobs = f"t: {{runs-on: x, if: {condition}, steps: [{{run: x, if: {condition}}}]}}"
    output = project.gridci("plan", workflow(project, jobs)).stdout
    assert max(map(len, output.splitlines())) <= 120
    assert " ".join(output.split()).count(", ".join(paths)) == 2


def run_script(project, *arguments):
    process = project.gridci("plan", workflow(project, JOB), "--script", *arguments)
    script = project.write("script", process.stdout.encode(), 0o755)
    variables = {**project.variables, "TOKEN": "mine"}
    ran = subprocess.run([script], cwd=project.folder, env=variables, capture_output=True)
    return process.stderr, ran.returncode, ran.stdout.decode()


def test_a_script_runs_a_cells_steps_as_a_runner_would(project):
    warnings, status, output = run_script(project, "--cell", "t (h100)")
    assert (status, output) == (1, "h100|h100|1=2|x\ny|it's $HOME|mine|sub dir\n")
    assert "will not run 'on linux', which waits for runner.os" in warnings

    warnings, _, output = run_script(project, "--only", "gpu=tpu", "--set", "runner.os=Linux")
    assert not warnings and output.startswith("tpu\nlinux\n")


def test_a_script_needs_one_cell_of_a_workflow(project):
    assert "\n  t (h100)\n  t (tpu)" in project.refuses("plan", workflow(project, JOB), "--script")
    project.write("gridci.yml", PROJECT)
    assert "--script is for workflows" in project.refuses("plan", "--script")


def outputs(project, *arguments):
    file = project.write("outputs", "earlier=kept\n")
    project.gridci("plan", "--github-output", *arguments, env={"GITHUB_OUTPUT": str(file)})
    found = dict(line.split("=", 1) for line in file.read_text().splitlines())
    assert found.pop("earlier") == "kept"
    return found


def test_the_matrix_output_gives_a_workflow_the_projects_cells(project):
    project.write("gridci.yml", PROJECT)
    found = outputs(project, "--only", "gpu=a10|h100")
    assert (found["any"], json.loads(found["cells"])) == ("true", ["a10", "h100"])
    entry = json.loads(found["matrix"])["include"][1]
    assert (entry["gpu"], entry["gridci"]["device"], entry["gridci"]["devices"]) == (
        "h100",
        "cuda",
        4,
    )

    jobs = "plan: {runs-on: x}\n" + example("docs/reference/planning.md", "yaml", "needs: plan")
    given = f"needs.plan.outputs.matrix={found['matrix']}"
    on_github = plan(project, workflow(project, jobs), "--set", given)["test"]["cells"]
    here = plan(project)["test"]["cells"][:2]
    for key in ("name", "runs-on", "container"):
        assert [cell[key] for cell in on_github] == [cell[key] for cell in here]


def test_the_outputs_say_when_no_cell_is_chosen(project):
    project.write("gridci.yml", PROJECT)
    assert outputs(project, "--only", "false") == {
        "matrix": '{"include":[]}',
        "any": "false",
        "cells": "[]",
        "abridged": "",
        "builds": "",
    }


def test_no_value_can_make_an_output_of_its_own(project):
    project.write("m.json", json.dumps({"v": ["a\nany=false"]}))
    assert outputs(project, "m.json")["any"] == "true"


def test_more_cells_than_github_takes_are_refused(project):
    project.configure({"a": "true"}, matrix={"n": [1, 2]}, shards=129)
    assert "258 cells are chosen" in project.refuses("plan", "--github-output")
    assert len(json.loads(outputs(project, "--only", "n=1")["cells"])) == 129


def test_out_leaves_the_plan_with_its_commit(project):
    project.write("gridci.yml", PROJECT)
    head = commit(project)
    project.gridci("plan", "--out", "plan", "--cell", '["b200"]')
    saved = json.loads((project / "plan/plan.json").read_text())
    assert (saved["commit"], [cell["id"] for cell in saved["cells"]]) == (head, ["b200"])


@pytest.mark.parametrize("keys, minutes", [({}, 360), ({"cell_timeout": "8h1s"}, 541)])
def test_a_job_outlasts_its_cells_deadline(project, keys, minutes):
    project.configure({"a": "true"}, **keys)
    (entry,) = json.loads(outputs(project)["matrix"])["include"]
    assert entry["gridci"]["timeout-minutes"] == minutes


def test_a_matrix_too_large_for_an_output_leaves_its_values_in_files(project):
    project.configure({"a": "true"}, matrix={"n": list(range(256)), "text": ["x" * 3000]})
    assert outputs(project, "--out", "plan", "--only", "n=1")["abridged"] == ""
    found = outputs(project, "--out", "plan")
    assert len(found["abridged"].encode("utf-16")) < 1e6 < len(found["matrix"].encode("utf-16"))
    files = [entry["gridci"]["file"] for entry in json.loads(found["abridged"])["include"]]
    whole = [json.loads((project / "plan" / file).read_text()) for file in files]
    assert whole == json.loads(found["matrix"])["include"]


@pytest.mark.parametrize("option, places", [("--verbose", 2), ("--json", 4)])
def test_a_secret_is_hidden_in_commands_and_containers(project, option, places):
    secret = "${{ env.REGISTRY_TOKEN }}"
    container = {"image": "x", "options": f"-e T={secret}", "credentials": {"password": secret}}
    build = {"container": container, "steps": [{"run": "make"}], "outputs": "out"}
    project.configure({"a": f"login {secret}"}, container=container, build=build)
    output = project.gridci("plan", option, env={"REGISTRY_TOKEN": "hunter2hunter2"}).stdout
    assert "hunter2" not in output and output.count("***") == places
