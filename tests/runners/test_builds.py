"""`build`: made once, shared by name, and moved to the machines that test it."""

import json
import os
import shutil

import pytest
from harness import ROOT, Project, Run
from manual import example
from planning import commit, plan

MATRIX = {"cuda": [12, 13], "gpu": ["a", "b"]}
NAME = "${{ matrix.gpu }}${{ matrix.cuda }}"


def configure(project, script, suite="true", **keys):
    build = {"name": "cuda${{ matrix.cuda }}", "steps": [{"name": "make", "run": script}]}
    build = {**build, "outputs": ["made"], **keys.pop("build", {})}
    project.configure({"t": suite}, **{"matrix": MATRIX, "name": NAME, "build": build, **keys})


def elsewhere(project, folder):
    """Another machine's checkout. The first one is gone."""
    shutil.copytree(project.folder, folder, ignore=shutil.ignore_patterns("build", "made"))
    for entry in project.folder.iterdir():
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    return Project(project.program, folder, **project.variables)


def test_only_the_builds_of_chosen_cells_are_planned_and_a_platform_changes_its_own(project):
    platforms = [
        {"if": "matrix.cuda == 13", "build": {"runs-on": "big"}},
        {"if": "matrix.gpu == 'b' && matrix.cuda == 12", "build": False},
    ]
    configure(project, "x", build={"runs-on": "cpu"}, platforms=platforms)
    job = plan(project)["test"]
    assert [cell.get("build") for cell in job["cells"]] == ["cuda12", None, "cuda13", "cuda13"]
    assert [build["runs-on"] for build in job["builds"]] == [["cpu"], ["big"]]
    outputs = project.gridci("plan", "--github-output", "--only", "cuda=13").stdout
    (entry,) = json.loads(outputs.partition("builds=")[2])["include"]
    assert (entry["gridci"]["job"], entry["gridci"]["cells"]) == ("build cuda13", ["a13", "b13"])


@pytest.mark.parametrize(
    "keys, message",
    [
        ({"env": {"A": "${{ matrix.gpu }}"}}, "'a12' and 'b12' share the build 'cuda12'"),
        ({"steps": [{"run": "make ${{ matrix.gpu }}"}]}, "differ in its steps"),
        ({"container": "${{ matrix.gpu }}"}, "differ in its container"),
        ({"outputs": []}, "has no outputs"),
        ({"steps": []}, "has no steps"),
        ({"outputs": "/opt/x"}, "a path from the project's folder"),
        ({"output": "a"}, "did you mean 'outputs'"),
    ],
)
def test_a_mistake_in_a_build_is_refused_with_its_place(project, keys, message):
    configure(project, "x", build=keys)
    refusal = project.refuses("plan")
    assert "gridci.yml:" in refusal and message in refusal


def test_run_makes_each_build_once_and_each_cell_tests_its_own(project):
    script = 'echo ${{ matrix.cuda }} | tee made >>log; test "$OWN ${CELLS-}" = "yes "'
    keys = {"matrix": {"gpu": ["a", "b"], "cuda": [12, 13]}, "env": {"CELLS": "1"}}
    suite = 'test "$(cat made)" = ${{ matrix.cuda }} && test -z "${OWN-}"'
    configure(project, script, suite, build={"env": {"OWN": "yes"}}, **keys)
    project.gridci("run")
    assert (project / "log").read_text() == "12\n13\n"


def test_a_failed_build_is_tried_once_and_is_one_finding(project):
    script = "echo >>tries-${{ matrix.cuda }}; touch made; test ${{ matrix.cuda }} = 13"
    configure(project, script, "touch ran-" + NAME)
    project.gridci("run", status=1)
    assert (project / "tries-12").read_text() == "\n"
    assert sorted(path.name for path in project.folder.glob("ran-*")) == ["ran-a13", "ran-b13"]
    (finding,) = project.json("report")["new-failures"]
    assert finding["message"] == "build 'cuda12': step 'make' failed: exit status 1"


def test_a_build_that_leaves_no_output_fails(project):
    configure(project, "true")
    assert "nothing that matches its output made" in project.test("--cell", "a12", status=1).output


def test_a_failed_build_job_leaves_a_result_for_each_planned_cell(project):
    configure(project, "echo no such header; false", matrix={**MATRIX, "gpu": ["a", "b", "c"]})
    planned = project.gridci("plan", "--github-output", "--out", "plan", "--cell", '["a12","b12"]')
    (entry,) = json.loads(planned.stdout.partition("builds=")[2])["include"]
    project.gridci("build", "--cell", json.dumps(entry), "--out", "packed", status=1)
    assert sorted(os.listdir(project / "packed/results")) == ["a12", "b12", "build+cuda12.failed"]
    needs = json.dumps({"plan": {"result": "success"}, "cells": {"result": "skipped"}})
    arguments = ["--import", "packed/results", "--plan", "plan", "--needs", needs, "--check"]
    report = project.json("report", *arguments, status=1)
    (finding,) = report["new-failures"]
    assert (finding["log"], report["no-result"]) == ("no such header", [])


def test_outputs_keep_their_modes_and_links(project, tmp_path_factory):
    script = """
        mkdir -p made/empty && cd made && echo 'exit 0' >tool && chmod 751 tool
        echo "$PWD/tool $OLDPWD-other /mnt$PWD" >paths && chmod 444 paths
        ln -s tool near && ln -s "$PWD/tool" far && ln tool hard
    """
    configure(project, script, "made/near && made/far && $(cut -d' ' -f1 made/paths)")
    link = tmp_path_factory.mktemp("o") / "link"
    link.symlink_to(project.folder)
    project.gridci("build", "--cell", "a12", "--out", "packed", env={"PWD": str(link)})
    other = elsewhere(project, tmp_path_factory.mktemp("o") / "c")
    other.test("--cell", "b12", "--built", "packed/outputs")
    made = other / "made"
    assert [(made / name).stat().st_mode & 0o777 for name in ("tool", "paths")] == [0o751, 0o444]
    assert [os.readlink(made / name) for name in ("near", "far")] == ["tool", str(made / "tool")]
    assert (made / "hard").samefile(made / "tool") and (made / "empty").is_dir()
    unrelated = [f"{project.folder}-other", f"/mnt{project.folder}/made"]
    assert (made / "paths").read_text().split()[1:] == unrelated


def test_outputs_that_did_not_arrive_are_the_machines_fault(project):
    configure(project, "touch made")
    (problem,) = project.test("--cell", "a12", "--built", "nowhere", status=3).problems
    assert problem.startswith("build 'cuda12': cannot read nowhere/")


def test_the_example_is_built_once_and_passes_in_a_shorter_and_a_longer_folder(
    project, need, tmp_path_factory
):
    """CTest's files, the program's search path and its data folder all name the first one."""
    need("cmake")
    ignored = shutil.ignore_patterns("build", ".gridci")
    shutil.copytree(ROOT / "examples/cmake", project.folder, ignore=ignored, dirs_exist_ok=True)
    commit(project)
    grid = project.json("run")["cells"]
    assert [len(Run(project / cell["results"]).result["steps"]) for cell in grid] == [2, 0]
    project.gridci("build", "--cell", "block-4", "--out", "packed")
    for name in "s", "a much longer name " * 5:
        project = elsewhere(project, tmp_path_factory.mktemp("o") / name)
        run = project.test("--cell", "block-256", "--built", "packed/outputs")
        assert list(run.statuses.values()) == ["passed"] * 3
    link = (project / "build/CTestTestfile.cmake").read_text().split("Source directory: ")[1]
    os.unlink(link.split()[0].rstrip("/"))


def test_the_manuals_example_has_two_builds_for_four_cells(project):
    project.write("gridci.yml", example("docs/builds.md", "yaml", "outputs:"))
    job = plan(project)["test"]
    assert (len(job["cells"]), [build["name"] for build in job["builds"]]) == (
        4,
        ["cuda12.9", "cuda13.0"],
    )
