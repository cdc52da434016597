"""gridci.yml: what each cell gets from it, and what is said of a mistake in it."""

import json
import re

import pytest
from harness import ROOT
from manual import example
from planning import cells, names

SUITES = "suites: [{name: a, run: 'true'}]\n"


def test_without_a_matrix_there_is_one_cell_with_the_defaults(project):
    project.write("gridci.yml", SUITES)
    (cell,) = cells(project)
    assert (cell["name"], cell["matrix"], cell["container"]) == ("test", None, None)
    expected = {"device": "auto", "devices": 1, "timeout": 600, "reruns": 0, "env": {}}
    assert expected.items() <= cell["settings"].items()


def test_platforms_override_in_order_and_env_merges(project):
    project.write(
        "gridci.yml",
        """
        matrix: {gpu: [a10, h100]}
        timeout: 1m
        env: {A: top, B: "${{ matrix.gpu }}"}
        platforms:
          - {if: matrix.gpu == 'h100', timeout: 2m, reruns: 1, env: {A: 3.10}}
          - {if: env.A == '3.10', timeout: 3m}
        suites:
          - {name: all, run: x}
          - {name: big, run: x, if: matrix.gpu == 'h100'}
        """,
    )
    found = [(c["settings"]["timeout"], c["settings"]["env"], c["suites"]) for c in cells(project)]
    assert found == [
        (60, {"A": "top", "B": "a10"}, ["all"]),
        (180, {"A": "3.10", "B": "h100"}, ["all", "big"]),
    ]
    assert [cell["settings"]["timeout"] for cell in cells(project, "--timeout", "5")] == [5, 5]


def test_an_expression_that_gives_nothing_leaves_the_setting_as_it_was(project):
    matrix = {"include": [{"n": 1, "limit": "2s"}, {"n": 2}]}
    platforms = [{"timeout": "${{ matrix.limit }}"}]
    project.configure({"a": "true"}, matrix=matrix, timeout=9, platforms=platforms)
    assert [cell["settings"]["timeout"] for cell in cells(project)] == [2, 9]


@pytest.mark.parametrize("written", ["120", '"120"', "120s", "2m", "2 min", "1m60s", "120000ms"])
def test_a_time_can_be_spelled_in_many_ways(project, written):
    project.write("gridci.yml", f"timeout: {written}\n{SUITES}")
    assert cells(project)[0]["settings"]["timeout"] == 120


def test_paths_are_from_the_project_file_wherever_gridci_runs(project):
    project.write("my dépôt/ci/la matrice.json", '{"gpu": ["h100"]}')
    project.write("my dépôt/gridci.yml", f"matrix: ci/la matrice.json\n{SUITES}")
    assert names(project, "--config", "my dépôt/gridci.yml") == ["test (h100)"]
    assert names(project, cwd=project / "my dépôt/ci") == ["test (h100)"]


def test_the_search_for_the_file_stops_at_the_repositorys_root(project):
    project.write("gridci.yml", SUITES)
    (project / "inner/.git").mkdir(parents=True)
    assert "there is no gridci.yml" in project.refuses("plan", cwd=project / "inner")


def test_a_matrix_file_is_data_and_holds_no_expressions(project):
    project.write("m.json", '{"v": ["${{ env.HOME }}"]}')
    project.configure({"a": "true"}, matrix="m.json", env={"V": "${{ matrix.v }}"})
    assert cells(project)[0]["settings"]["env"] == {"V": "${{ env.HOME }}"}
    assert "settings" not in cells(project, "m.json")[0]


@pytest.mark.parametrize(
    "line, message",
    [
        ("timout: 5s", "unknown key 'timout'; did you mean 'timeout'?"),
        ("device: cdua", "'cdua'; did you mean 'cuda'? (choices: auto, cpu, cuda"),
        ("timeout: soon", "timeout must be a time such as 500ms, 90s, 3m or 1h, not 'soon'"),
        ("timeout: 0", "timeout must be a time"),
        ("workers: 1.5", "workers must be a whole number from 1 to 256, not '1.5'"),
        ("vram: 20", "vram must be a size such as"),
        ("isolate: maybe", "isolate must be true or false"),
        ("env: [A]", "env must be a map"),
        ("env: {A=B: 1}", "'A=B' cannot be a name"),
        ("matrix: absent.json", "the matrix file absent.json does not exist"),
        ("matrix: {a: [1], exclude: [{a: 1}]}", "every cell is excluded"),
        ("name: ${{ vars.A }}", "unknown context 'vars'"),
        ("container: {imag: a}", "did you mean 'image'?"),
        ("platforms: {if: true}", "platforms must be a list"),
        ("platforms: [{if: false, devise: cpu}]", "did you mean 'device'?"),
        ("platforms: [{if: false, timeout: '${{ 1 + }}'}]", "unexpected '+'"),
        ("platforms: [{paths: {a: b}}]", "paths must be text"),
        ("platforms: [{if: false, health-checks: {nonsense: off}}]", "nonsense"),
        ("setup: [{name: a}]", "a step needs a command in 'run'"),
        ("checks: [{run: x, blame: me}]", "(choices: code, machine)"),
        ("overrides: [{timeout: 1}]", "an override needs a pattern"),
        ("overrides: [{tests: a, workers: 1}]", "workers is a setting of a whole suite"),
        ("suites: [{name: a}]", "a suite needs one of these keys: run, programs"),
        ("suites: [{run: a, pytest: b}]", "not both run and pytest"),
        ("suites: [{run: a, args: b}]", "unknown key 'args'"),
        ("suites: [{run: a}, {run: b}]", "is named 'run' too"),
        ("suites: [{run: a, shards: 2}]", "shards is a setting of a whole cell"),
        ("suites: [{run: a, device: cuda}]", "its cell's device (auto) or cpu, not cuda"),
        ('suites: [{pytest: "-m \'a"}]', "a quote that is never closed"),
    ],
)
def test_a_mistake_is_refused_with_its_place(project, line, message):
    project.write("gridci.yml", f"reruns: 1\n{line}\n{'' if 'suites' in line else SUITES}")
    refusal = project.refuses("plan")
    assert "gridci.yml:2:" in refusal and message in refusal


def keys_of_schema(project):
    """Each key that the schema knows, after the list that it stands in or None."""
    top = json.loads(project.gridci("help", "schema").stdout)["properties"]
    for key, schema in top.items():
        yield None, key
        yield from ((key, inner) for inner in schema.get("items", {}).get("properties", {}))


@pytest.mark.plain_only
def test_each_key_of_the_schema_is_one_that_gridci_reads(project):
    """What is read refuses a value that fits no key, and refuses it for its shape."""
    misfit = {"a": {"b": []}}
    needed = {"setup": {"run": "x"}, "checks": {"run": "x"}, "overrides": {"tests": "x"}}
    needed["teardown"] = needed["setup"]
    kinds = ["run", "programs", "kernels", "gtest", "catch2", "ctest", "pytest"]
    kind_with = {
        "args": "gtest",
        "wrapper": "gtest",
        "command": "pytest",
        "defines": "kernels",
        "include": "kernels",
        "flags": "kernels",
        "libraries": "kernels",
    }
    keys = list(keys_of_schema(project))
    for entries, key in keys:
        entry = {**needed.get(entries, {}), key: misfit}
        if entries == "suites" and key not in kinds:
            entry[kind_with.get(key, "run")] = "x"
        project.write("gridci.yml", json.dumps({entries: [entry]} if entries else entry))
        refusal = project.refuses("plan")
        assert re.search("must be|unknown key '[ab]'", refusal), (entries, key)
    assert len(keys) > 100


def test_the_manual_has_every_key_and_its_example_is_valid(project):
    names = "project-file.md", "settings.md"
    page = "".join((ROOT / "docs/reference" / name).read_text() for name in names)
    assert {key for _, key in keys_of_schema(project) if f"`{key}`" not in page} == set()
    project.write("gridci.yml", example("docs/reference/project-file.md", "yaml", "platforms:"))
    assert project.json("plan")["warnings"] == []


@pytest.mark.parametrize(
    "keys, message",
    [
        ({"env": dict.fromkeys(map("K{}".format, range(1001)), 1)}, "limit of 1000 variables"),
        ({"platforms": [{"env": {f"K{n}": 1}} for n in range(200)]}, "variables in all"),
        ({"matrix": {"n": [1], "exclude": [{"n": 2}] * 1001}}, "limit of 1000 entries"),
        ({"matrix": {f"a{n}": [1] for n in range(101)}}, "limit of 100 axes"),
    ],
    ids=["variables", "in all", "excludes", "axes"],
)
def test_a_file_that_would_take_long_to_plan_is_refused(project, keys, message):
    project.configure({"a": "x"}, **{"matrix": {"n": list(range(256))}, **keys})
    assert message in project.refuses("plan")


def test_each_of_many_excludes_counts(project):
    excludes = [{"a": a, "b": b} for a in range(15) for b in range(15) if a != b] + [{"b": 99}]
    matrix = {"a": list(range(15)), "b": list(range(15)), "exclude": excludes}
    project.configure({"a": "x"}, matrix=matrix)
    assert names(project) == [f"test ({n}, {n})" for n in range(15)]
    assert len(project.json("plan")["warnings"]) == 1


@pytest.mark.parametrize("name", ["gridci.yml", "gridci.yaml"])
def test_a_project_file_without_suites_is_not_taken_for_a_matrix(project, name):
    project.write(name, "runs-on: [self-hosted, gpu]")
    [cell] = project.json("plan")["jobs"][0]["cells"]
    assert cell["runs-on"] == ["self-hosted", "gpu"]
