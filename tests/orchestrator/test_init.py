"""gridci init: what it finds, and what it writes."""

import json
import re

import pytest
from generated import FILES, GET, MATRIX, NIGHTLY, PREPARE, RETRY, TEST, load
from planning import SOURCE, cells, commit, init


def test_writes_at_the_root_and_overwrites_nothing(project):
    commit(project, "sub/file")
    project.write(NIGHTLY, "mine")
    (project / RETRY).symlink_to("nowhere")
    outcome = init(project, cwd=project / "sub")
    assert (outcome["written"], outcome["kept"]) == (
        ["gridci.yml", TEST, GET, PREPARE],
        [NIGHTLY, RETRY],
    )
    assert (project / NIGHTLY).read_text() == "mine"
    assert init(project, "--static")["kept"] == FILES


def test_with_no_tests_found_the_cell_is_not_green(project):
    init(project)
    assert "Name the tests" in project.test(status=1).log("tests")


def test_an_existing_matrix_gives_names_runners_containers_and_devices(project):
    project.write(".github/matrix.json", json.dumps(MATRIX))
    init(project)
    found = [
        (c["name"], c["runs-on"], (c["container"] or {}).get("image"), c["settings"]["device"])
        for c in cells(project)
    ]
    assert found == [
        ("h100-3.12", ["gpu-a"], "nvidia/cuda:13", "cuda"),
        ("h100-3.13", ["gpu-a"], "nvidia/cuda:13", "cuda"),
        ("mi350-3.12", ["amd", "big"], "rocm/dev:7", "hip"),
        ("plain-3.12", ["ubuntu-latest"], None, "cpu"),
    ]
    assert project.json("plan")["warnings"] == []


@pytest.mark.parametrize(
    "matrix, devices",
    [
        ({"device": ["cpu", "cuda"]}, ["cpu", "cuda"]),
        ({"odd key": [1, 2]}, ["auto", "auto"]),
        ({"runner": ["pool-h100", "pool-x", ["linux", "ROCm"]]}, ["cuda", "auto", "hip"]),
        ({"os": ["macos-15"], "backend": ["metal", "interpreter"]}, ["metal", "cpu"]),
        ({"image": ["rocm/dev"], "pin": ["0a10f"]}, ["hip"]),
    ],
)
def test_a_device_is_told_by_the_matrix_and_never_assumed_to_be_the_cpu(project, matrix, devices):
    project.write("matrix.json", json.dumps(matrix))
    found = init(project)["found"]
    assert [cell["settings"]["device"] for cell in cells(project)] == devices
    assert any("no sign of the device" in line for line in found) == ("auto" in devices)


def test_a_matrix_may_hold_objects(project):
    box = {"image": "cuda:13", "options": "--gpus all"}
    project.write("ci/matrix.yml", json.dumps({"os": [{"name": "a"}], "container": [box]}))
    init(project)
    assert [(c["runs-on"], c["container"]) for c in cells(project)] == [(["ubuntu-latest"], box)]


def test_a_matrix_that_cannot_be_used_is_named_with_the_cause(project):
    project.write(".github/matrix.json", '{"gpu": ["h100" "b200"]}')
    project.write(".github/workflows/matrix.yml", "{on: push, jobs: {a: {runs-on: x}}}")
    (finding,) = [line for line in init(project)["found"] if "matrix" in line]
    assert "cannot be used: .github/matrix.json:1:17" in finding


def test_the_examples_in_a_new_project_file_work_once_they_are_no_comments(project):
    init(project)
    text = (project / "gridci.yml").read_text()
    project.write("gridci.yml", re.sub(r"(?m)^( *)# ( *- \{|container:|platforms:)", r"\1\2", text))
    assert project.json("plan")["warnings"] == []
    assert [(cell["name"], bool(cell["container"])) for cell in cells(project)] == [
        ("cpu", False),
        ("cuda (1/2)", True),
        ("cuda (2/2)", True),
    ]


@pytest.mark.parametrize(
    "files, suites",
    [
        ({"tests/deep/test_a.py": ""}, [{"pytest": "tests"}]),
        ({"tests/test_a.py": "", "tox.ini": "[pytest]\r\ntestpaths = a b\r\n"}, [{"pytest": ""}]),
        ({"pyproject.toml": "[tool.pytest.ini_options]", "CMakeLists.txt": ""}, [{"pytest": "."}]),
        (
            {"pytest.ini": "", "CMakeLists.txt": "include( CTest )".encode("utf-16")},
            [{"pytest": "."}, {"ctest": "build"}],
        ),
        (
            {"CMakeLists.txt": "# enable_testing()", "test/CMakeLists.txt": "ENABLE_TESTING()"},
            [{"ctest": "build/test"}],
        ),
        ({"CMakeLists.txt": "find_package(GTest)"}, [{"gtest": "build/**/*test*"}]),
        (
            {"tests/add_test.c": "#include <gridci.h>", "Makefile": "test:"},
            [{"kernels": "tests/*_test.c"}],
        ),
        ({"add_test.c": "#include <gridci.h>"}, [{"kernels": "./*_test.c"}]),
        ({"Makefile": "all:\ncheck: all\n"}, [{"run": "make check"}]),
    ],
)
def test_finds_the_kinds_of_test(project, files, suites):
    for name, text in files.items():
        project.write(name, text)
    init(project)
    written = load(project, "gridci.yml")["suites"]
    assert cells(project)[0]["suites"] == [suite.pop("name") for suite in written]
    assert written == suites
    assert load(project, PREPARE)["runs"]["steps"]


def test_a_doctest_that_only_load_tests_adds_is_run(project):
    project.write("sums.py", '""">>> 1 + 1\n3\n"""')
    project.write(
        "tests/test_sums.py",
        """
        import doctest
        def test_plain(): pass
        def load_tests(loader, tests, pattern): return doctest.DocTestSuite("sums")
        """,
    )
    init(project)
    run = project.test(status=1)
    assert run.not_passed == {"unittest": "failed"} and "1 + 1" in run.output


@pytest.mark.plain_only
def test_a_cmake_project_whose_tests_are_optional_runs_them(project, need):
    need("cmake")
    project.write(
        "CMakeLists.txt",
        """
        cmake_minimum_required(VERSION 3.20)
        project(kernels NONE)
        option(KERNELS_BUILD_TESTS "Build the tests" OFF)
        if(KERNELS_BUILD_TESTS)
          enable_testing()
          add_test(NAME works COMMAND true)
        endif()
        """,
    )
    init(project)
    assert project.test().statuses == {"cmake::works": "passed"}


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["--source", "https://localhost/a/b"], "must be URL@REF"),
        (["--source", "git@localhost:a/b"], "must be URL@REF"),
        (["--source", "ssh://git@localhost/a/b"], "must be URL@REF"),
        (["--source", "https://me:token@localhost/a/b"], "must be URL@REF"),
        (["--source", "https://token@localhost/a/b@v1"], "would be committed"),
        (["--config", "../gridci.yml"], "--config must be in a folder"),
        (["--config", "bad.yml"], "bad.yml:1:1: unknown key 'timout'"),
    ],
)
def test_a_mistake_writes_nothing(project, arguments, message):
    project.write("bad.yml", "timout: 1")
    assert message in project.refuses("init", "--source", SOURCE, *arguments)
    assert [path.name for path in project.folder.iterdir()] == ["bad.yml"]


def test_with_no_source_it_uses_the_builds_remote_or_writes_nothing(project):
    process = project.gridci("init", status=None)
    if process.returncode == 0:
        assert re.search(r'SOURCE: "https://.+@[0-9a-f]{40}"', (project / GET).read_text())
    else:
        assert (process.returncode, list(project.folder.iterdir())) == (2, [])
        assert "--source" in process.stderr


def test_the_manuals_placeholder_is_no_source(project):
    assert "for REF" in project.refuses("init", "--source", "https://localhost/OWNER/gridci@REF")
    assert not list(project.folder.iterdir())
