"""The traps that GitHub accepts, and that cost a run to find."""

import pytest
from planning import plan, steps_of, workflow


def warnings(project, *arguments):
    process = project.gridci("plan", *arguments)
    found = project.json("plan", *arguments)["warnings"]
    assert process.stderr == "".join(f"warning: {warning}\n" for warning in found)
    return found


@pytest.mark.parametrize(
    "keys, message",
    [
        ("strategy: {matrix: {py: [3.9, 3.10]}}", '3.10 is read as the number 3.1; write "3.10"'),
        ("steps: [{uses: a/b@v1, with: {python: 3.10}}]", "3.10 is read as the number 3.1"),
        ("strategy: {matrix: {a: [x], exclude: [{a: y}]}}", "this exclude matches no combination"),
        ("strategy: {matrix: {a: [x, x]}}", "two cells are named 't (x)'"),
        ("if: '${{ 1 == 2 }} && ${{ 1 == 2 }}'", "this condition is always true"),
        ('if: "${{ false }}\\n"', "even the line break after"),
        ("strategy: {matrix: {gpu: [x]}}, env: {A: '${{ matrix.gpus }}'}", "did you mean 'gpu'?"),
    ],
)
def test_a_trap_in_a_workflow_is_named_with_its_place(project, keys, message):
    (warning,) = warnings(project, workflow(project, f"t: {{runs-on: x, {keys}}}"))
    assert warning.startswith("w.yml:3:") and message in warning


def test_a_condition_with_text_around_it_holds_as_it_does_on_github(project):
    file = workflow(project, "t: {runs-on: x, steps: [{name: a, run: x, if: '${{ 0 }} && 0'}]}")
    assert steps_of(plan(project, file)["t"]["cells"][0]) == {"a": True}


def test_what_only_looks_like_a_trap_gets_no_warning(project):
    jobs = """
        t:
          runs-on: x
          if: ${{ 1 == 1 }}
          strategy:
            matrix: {py: ["3.10", 3.11, 10], exclude: [{py: 10}], include: [{py: 3.11, slow: true}]}
          steps: [{run: x, if: matrix.slow}]
    """
    assert warnings(project, workflow(project, jobs)) == []


@pytest.mark.parametrize(
    "line, message",
    [
        ("matrix: {py: [3.10]}", "3.10 is read as the number 3.1"),
        ("matrix: {a: [x], exclude: [{a: y}]}", "this exclude matches no combination"),
        ("matrix: {a: [x, x]}", "two cells are named 'test (x)'"),
        ("platforms: [{if: '${{ 0 }} || ${{ 0 }}'}]", "this condition is always true"),
        ("setup: [{if: matrix.gpu, run: x}]", "no cell has matrix.gpu"),
        ("platforms: [{if: 1 == 2, timeout: 1s}]", "no cell matches this platform"),
    ],
)
def test_a_trap_in_a_project_file_is_named_with_its_place(project, line, message):
    project.write("gridci.yml", f"suites: [{{run: 'true'}}]\n{line}\n")
    (warning,) = warnings(project)
    assert warning.startswith("gridci.yml:2:") and message in warning
