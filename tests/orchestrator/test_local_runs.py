"""gridci run, and its grid."""

import json
import signal

import pytest
from harness import Run, eventually
from planning import commit

PREPARE = ".github/actions/gridci-prepare/action.yml"


@pytest.fixture
def grid(project):
    """Three cells, each of which runs its own script if there is one."""
    script = "[ ! -e ${{ matrix.n }}.sh ] || . ./${{ matrix.n }}.sh"
    project.configure(
        [{"name": "own", "run": script}, {"name": "same", "run": "true"}],
        matrix={"n": ["a", "b", "c"]},
        name="${{ matrix.n }}",
        platforms=[{"paths": "${{ matrix.n }}.sh"}],
        health=False,
    )
    return project


def verdicts(project, *arguments, status=0):
    cells = project.json("run", *arguments, status=status)["cells"]
    return {cell["name"]: cell["verdict"] for cell in cells}


def test_every_cell_runs_and_leaves_its_own_results(grid):
    grid.write("b.sh", "false")
    rows = [
        line.split()[:5]
        for line in grid.gridci("run", "--out", "out", status=1).stdout.splitlines()
    ]
    assert ["a", "passed", "2", "-", "-"] in rows
    assert ["b", "failed", "1", "-", "1"] in rows
    assert Run(grid / "out/b").not_passed == {"own": "failed"}
    assert Run(grid / "out/c").not_passed == {}


def test_a_run_is_recorded_and_ends_by_naming_its_report(grid):
    page = grid.gridci("run").stdout.split()[-1]
    assert "<html" in (grid / page).read_text()
    grid.write("b.sh", "false")
    assert (grid / grid.json("run", status=1)["report"]).exists()
    grid.gridci("report", "--check", status=1)


def test_a_cell_without_its_device_is_listed_as_not_run(project):
    project.configure({"a": "true"}, matrix={"d": ["cpu", "tpu"]}, device="${{ matrix.d }}")
    cpu, tpu = project.json("run")["cells"]
    assert (cpu["verdict"], tpu["verdict"]) == ("passed", "not-run")
    assert tpu["reason"].startswith("tpu: ")
    assert verdicts(project, "--only", "d=tpu", status=3) == {"test (tpu)": "not-run"}


def test_a_machines_fault_exits_3_unless_the_code_failed_too(project):
    checks = [{"if": "matrix.n == 1", "run": "false"}]
    project.configure({"a": "test ${{ matrix.n }} != 3"}, matrix={"n": [1, 2, 3]}, checks=checks)
    assert list(verdicts(project, status=1).values()) == ["machine", "passed", "failed"]
    project.gridci("run", "--only", "n=1|2", status=3)


def test_cells_whose_names_look_alike_do_not_share_a_folder(project):
    project.configure({"a": "true"}, matrix={"n": ["a/b", "a b", "A B"]}, health=False)
    cells = project.json("run")["cells"]
    found = [Run(project / cell["results"]).result["cell"]["matrix"]["n"] for cell in cells]
    assert found == ["a/b", "a b", "A B"]


def test_fail_fast_leaves_the_later_cells(grid):
    grid.write("b.sh", "false")
    assert verdicts(grid, "--fail-fast", status=1) == {"a": "passed", "b": "failed", "c": "not-run"}


def test_a_cell_is_chosen_without_the_spaces_that_empty_values_leave_in_its_name(project):
    name = "${{ matrix.cxx }} ${{ matrix.generator }} Debug ${{ matrix.fuzz }}"
    project.configure({"own": "true"}, matrix={"cxx": ["gcc", "clang"]}, name=name, health=False)
    assert project.json("test", "--cell", "clang Debug")["cell"]["matrix"] == {"cxx": "clang"}


def test_failed_runs_only_what_failed_last_time(grid):
    grid.write("b.sh", "false")
    grid.gridci("run", status=1)
    grid.write("b.sh", "true")
    cells = grid.json("run", "--failed")["cells"]
    assert [cell["tests"]["passed"] for cell in cells] == [0, 1, 0]
    assert "no test failed last time" in grid.refuses("run", "--failed")


def test_the_report_does_not_pass_off_some_tests_as_all(grid):
    grid.gridci("run", "--tests", "same")
    assert "Cells: 3 passed (3 partial)." in grid.gridci("report").stdout
    grid.gridci("run")
    assert "Cells: 3 passed." in grid.gridci("report").stdout


def test_failed_finds_the_one_cell_that_failed(grid):
    grid.write("b.sh", "false")
    grid.gridci("run", status=1)
    grid.write("b.sh", "true")
    grid.gridci("run", "--tests", "same")
    result = grid.json("test", "--failed")
    assert (result["cell"], [test["id"] for test in result["tests"]]) == (
        {"name": "b", "matrix": {"n": "b"}},
        ["own"],
    )


@pytest.mark.parametrize("command", [["run"], ["test", "--cell", "a"]])
def test_a_matrix_key_that_prepare_acts_on_is_named(grid, command):
    commit(grid)
    assert "Prepare" not in grid.gridci(*command).stdout
    grid.write(PREPARE, "v: ${{ fromJSON(inputs.cell).name }}")
    assert "Prepare" not in grid.gridci(*command).stdout
    grid.write(PREPARE, "v: ${{ fromJSON(inputs.cell).n }}")
    assert "whatever the matrix says for: n\n" in grid.gridci(*command).stdout


@pytest.mark.parametrize("key", ["prepare", "runs-on", "container"])
def test_cells_that_only_their_jobs_tell_apart_pass_once(project, key):
    used = {key: "${{ matrix.n }}"} if key != "prepare" else {}
    if not used:
        project.write(PREPARE, "v: ${{ fromJSON(inputs.cell).n }}")
    keys = {"matrix": {"n": ["a", "b"]}, "name": "${{ matrix.n }}", "health": False, **used}
    project.configure({"one": "true"}, **keys)
    a, b = project.json("run")["cells"]
    assert (a["verdict"], b["verdict"]) == ("passed", "not-run")
    assert b["reason"] == "on this machine it would only repeat a"
    assert verdicts(project, "--only", "n=b") == {"b": "passed"}


def test_a_cell_for_another_system_does_not_pass_here(project):
    systems = {"os": ["windows-latest", "macos-14", "ubuntu-latest"]}
    keys = {"name": "${{ matrix.os }}", "runs-on": "${{ matrix.os }}", "health": False}
    project.configure({"one": "true"}, matrix=systems, **keys)
    assert [(cell["verdict"], cell["reason"]) for cell in project.json("run")["cells"][:2]] == [
        ("not-run", "its runner has Windows"),
        ("not-run", "its runner has macOS"),
    ]
    assert verdicts(project)["ubuntu-latest"] == "passed"
    assert verdicts(project, "--only", "os=macos*", status=3) == {"macos-14": "not-run"}
    assert "'windows-latest' is for Windows" in project.gridci("plan").stderr


@pytest.mark.parametrize(
    "keys",
    [
        {"env": {"N": "${{ matrix.n }}"}},
        {"setup": [{"run": "echo ${{ matrix.n }}"}]},
        {"activate": "export N=${{ matrix.n }}"},
        {"build": {"name": "${{ matrix.n }}", "steps": [{"run": "touch x"}], "outputs": ["x"]}},
        {"platforms": [{"if": "matrix.n == 'b'", "reruns": 1}]},
        {"overrides": [{"tests": "one", "if": "matrix.n == 'b'", "timeout": "1m"}]},
    ],
    ids=lambda keys: next(iter(keys)),
)
def test_cells_that_differ_on_this_machine_too_all_run(project, keys):
    same = {"name": "${{ matrix.n }}", "runs-on": "${{ matrix.n }}", "health": False}
    project.configure({"one": "true"}, matrix={"n": ["a", "b"]}, **same, **keys)
    assert verdicts(project) == {"a": "passed", "b": "passed"}


def test_a_command_says_that_it_leaves_the_project_file_out(grid):
    assert "gridci.yml is not used" in grid.gridci("test", "--", "true").stdout
    assert "is not used" not in grid.gridci("test", "--cell", "a", "--", "true").stdout


def test_changed_runs_the_cells_that_are_needed_even_if_that_is_none(grid):
    commit(grid)
    assert verdicts(grid, "--changed", "HEAD") == {}
    grid.write("c.sh", "true")
    assert verdicts(grid, "--changed", "HEAD") == {"c": "passed"}


def test_an_only_that_matches_nothing_is_never_green(grid):
    assert "no cell ran" in grid.gridci("run", "--only", "n=z", status=3).stderr


def test_an_interrupted_run_reports_what_it_has(grid):
    grid.write("b.sh", "touch started; sleep 300")
    with grid.start("run", "--json") as process:
        assert eventually((grid / "started").exists)
        process.send_signal(signal.SIGINT)
        cells = json.loads(process.communicate()[0])["cells"]
    assert process.returncode == 128 + signal.SIGINT
    assert [cell["verdict"] for cell in cells] == ["passed", "interrupted", "not-run"]
