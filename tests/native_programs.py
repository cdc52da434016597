"""Scripted GoogleTest and Catch2 programs, and CMake builds, for the tests of those suites."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import ROOT

SAMPLES = ROOT / "tests/runners/native/samples"


def make_once(tmp_path_factory, name, make):
    """Has one of pytest-xdist's workers make a file for them all."""
    base = tmp_path_factory.getbasetemp()
    path = (base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base) / name
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            make(path)
    return path


def compile_sample(tmp_path_factory, need, name, *flags):
    command = [need("c++"), "-std=c++17", SAMPLES / f"{name}.cc", *flags, "-pthread", "-o"]
    return make_once(
        tmp_path_factory, name, lambda path: subprocess.run([*command, path], check=True)
    )


@pytest.fixture(scope="session")
def gtest_program(tmp_path_factory, need):
    """$GTEST_PREFIX names another release of GoogleTest than the system's."""
    prefix = os.environ.get("GTEST_PREFIX")
    flags = library_flags(Path(prefix)) if prefix else []
    return compile_sample(tmp_path_factory, need, "scripted_gtest", *flags, "-lgtest")


def library_flags(prefix):
    return [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]


@pytest.fixture(scope="session")
def catch2_prefix(tmp_path_factory, need):
    """Debian 12 has only Catch2 v2, so v3 comes from conda-forge, or from $CATCH2_PREFIX."""
    prefix = Path(os.environ.get("CATCH2_PREFIX", ROOT / "build/tools/catch2"))

    def fetch(done):
        if not (prefix / "include/catch2/catch_session.hpp").exists():
            create = [need("micromamba"), "create", "-q", "-y", "-p", prefix, "--override-channels"]
            subprocess.run([*create, "-c", "conda-forge", "catch2>=3.3"], check=True)
        done.touch()

    make_once(tmp_path_factory, "catch2-fetched", fetch)
    return prefix


@pytest.fixture(scope="session")
def catch2_program(tmp_path_factory, need, catch2_prefix):
    flags = library_flags(catch2_prefix)
    return compile_sample(tmp_path_factory, need, "scripted_catch2", *flags, "-lCatch2")


def write_cases(project, cases, file="cases"):
    """`cases` maps each name to an action or a list of them, or is a list of such pairs."""
    lines = []
    for name, actions in cases.items() if isinstance(cases, dict) else cases:
        actions = [actions] if isinstance(actions, str) else actions
        lines.append("\t".join([name, *filter(None, actions)]) + "\n")
    project.write(file, "".join(lines).encode(errors="surrogateescape"))


def install(project, program, cases, name="unit"):
    (project / name).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(program, project / name)
    write_cases(project, cases)


def processes(project, file="ran"):
    """The cases that each process ran."""
    by_process = {}
    for line in (project / file).read_text().splitlines():
        process, name = line.split(" ", 1)
        by_process.setdefault(process, []).append(name)
    return list(by_process.values())


def configure_cmake(project, body, *arguments):
    """Makes the build folder b."""
    header = "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\nenable_testing()\n"
    project.write("CMakeLists.txt", (header + body).encode())
    cmake = ["cmake", "-B", "b", *arguments]
    subprocess.run(cmake, cwd=project.folder, check=True, stdout=subprocess.DEVNULL)
