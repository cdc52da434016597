"""Each side runs its own code, or the comparison is refused."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from comparing import findings, two_versions
from planning import commit

WORSE = {"time": (1.1, "worse")}
LINE = '{"name": "time", "value": %d, "unit": "us", "better": "lower"}'
PYTHON = f"""
    import os, kernels
    open(os.environ["GRIDCI_METRICS"], "w").write({LINE!r} % kernels.TIME)
"""
MAIN = """
    #include <stdio.h>
    #include <stdlib.h>
    int time_taken(void);
    int main(void) { fprintf(fopen(getenv("GRIDCI_METRICS"), "w"), LINE, time_taken()); }
""".replace("LINE", json.dumps(LINE))
FINDER = """
import sys
from importlib.util import spec_from_file_location
class Finder:
    def find_spec(name, path=None, target=None):
        return spec_from_file_location(name, %r) if name == "kernels" else None
sys.meta_path.append(Finder)
"""


@pytest.fixture
def shared(tmp_path_factory):
    return tmp_path_factory.mktemp("shared")


def python_project(project, environment, **keys):
    """Returns the site-packages of the new virtual environment."""
    project.write(".gitignore", ".venv\n")
    project.write("src/kernels/__init__.py", "from .time import TIME\n")
    project.write("src/kernels/time.py", "TIME = 100\n")
    project.write("bench.py", PYTHON)
    project.configure({"bench": f"{environment}/bin/python bench.py"}, health=False, **keys)
    commit(project)
    project.write("src/kernels/time.py", "TIME = 110\n")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    return next(environment.glob("lib/*/site-packages"))


@pytest.mark.parametrize("place", ["inside", "outside"])
@pytest.mark.parametrize("style", ["path", "finder"])
def test_an_editable_install_leads_each_side_to_its_own_code(project, shared, place, style):
    packages = python_project(project, project / ".venv" if place == "inside" else shared)
    (packages / "finder.py").write_text(FINDER % str(project / "src/kernels/__init__.py"))
    (packages / "kernels.pth").write_text(
        f"{project / 'src'}\n" if style == "path" else "import finder\n"
    )
    assert findings(project.test("--against", "HEAD")) == WORSE


def test_an_editable_install_by_setup_is_left_leading_to_the_users_code(project, shared):
    install = f'echo "$PWD/src" >"$(echo {shared}/lib/*/site-packages)/kernels.pth"'
    packages = python_project(project, shared, setup=[{"run": install}])
    assert findings(project.test("--against", "HEAD")) == WORSE
    assert (packages / "kernels.pth").read_text() == f"{project / 'src'}\n"


def test_what_only_the_old_setup_has_installed_is_refused_or_noted(project, shared):
    install = f'echo "$PWD/src" >"$(echo {shared}/lib/*/site-packages)/kernels.pth"'
    python_project(project, shared, setup=[{"run": install}])
    project.configure({"bench": f"{shared}/bin/python bench.py"}, health=False)
    assert "which is the old side's" in project.test("--against", "HEAD", status=2).problems[0]
    project.configure({"bench": "true"}, setup=[{"run": "false"}])
    assert "stays until yours does" in project.test("--against", "HEAD", status=1).output


@pytest.mark.parametrize("by_setup", [True, False])
def test_a_copy_in_a_shared_environment_is_refused(project, shared, by_setup):
    install = f"cp -r src/kernels {shared}/lib/*/site-packages/"
    python_project(project, shared, setup=[{"run": install}] if by_setup else [])
    subprocess.run(install, shell=True, cwd=project.folder, check=True)
    run = project.test("--against", "HEAD", status=2)
    assert "both sides would use" in run.problems[0] and "site-packages/kernels" in run.problems[0]
    assert "against" not in run.result


def native_project(project, setup, command):
    project.write(".gitignore", "main\n*.so\n")
    project.write("main.c", MAIN)
    project.write("library.c", "int time_taken(void) { return 100; }\n")
    project.configure({"bench": command}, health=False, setup=[{"run": setup}])
    commit(project)
    project.write("library.c", "int time_taken(void) { return 110; }\n")


LIBRARY = "cc -shared -fPIC library.c -o libtime.so && cc main.c -L. -ltime -o main"


def test_a_search_path_into_the_checkout_is_moved_to_the_old_one(project):
    native_project(project, LIBRARY, "./main")
    env = {"LD_LIBRARY_PATH": f"/nowhere:{project.folder}"}
    assert findings(project.test("--against", "HEAD", env=env)) == WORSE


@pytest.mark.parametrize(
    "setup, command",
    [
        (LIBRARY + " && cp libtime.so SHARED", "LD_LIBRARY_PATH=SHARED ./main"),
        ("cc main.c library.c -o SHARED/main", "SHARED/main"),
        ("true", "[ -e SHARED/main ] || cc main.c library.c -o SHARED/main; SHARED/main"),
        (LIBRARY, "LD_LIBRARY_PATH=PROJECT ./main"),
    ],
    ids=["installed library", "installed program", "cache", "path in a script"],
)
def test_a_shared_program_or_library_is_refused(project, shared, setup, command):
    def fill(text):
        return text.replace("SHARED", str(shared)).replace("PROJECT", str(project.folder))

    native_project(project, fill(setup), fill(command))
    assert "both sides would use" in project.test("--against", "HEAD", status=2).problems[0]


def test_a_cache_that_goes_by_content_may_be_shared(project, shared):
    cached = f"{shared}/$(md5sum <main.c | cut -c-32)"
    build = f"[ -e {cached} ] || cc main.c -L. -ltime -o {cached}"
    native_project(project, LIBRARY, f"{build}; LD_LIBRARY_PATH=. {cached}")
    assert findings(project.test("--against", "HEAD")) == WORSE


@pytest.mark.parametrize("old_side_fails", [False, True])
def test_a_build_folder_outside_the_checkout_is_refused_every_time(project, shared, old_side_fails):
    build = f"[ -e {shared}/main ] || cc main.c library.c -o {shared}/main"
    check = "grep -q 110 library.c" if old_side_fails else "true"
    native_project(project, "true", f"{build}; {shared}/main; {check}")
    [problem] = project.test("--against", "HEAD", status=2).problems
    assert f"{shared}/main" in problem and "may now hold the old commit's code" in problem
    if not old_side_fails:
        assert f"{shared}/main" in project.test("--against", "HEAD", status=2).problems[0]


def test_a_program_that_only_the_old_setup_has_built_is_refused(project, shared):
    build = f"[ -e {shared}/main ] || cc main.c library.c -o {shared}/main"
    native_project(project, build, f"{shared}/main")
    assert "delete it" in project.test("--against", "HEAD", status=2).problems[0]


def test_a_build_folder_that_links_out_of_the_checkout_is_refused(project, shared):
    native_project(project, "true", "true")
    (project / "build").symlink_to(shared)
    subprocess.run(["cc", "main.c", "library.c", "-obuild/main"], cwd=project.folder, check=True)
    run = project.test("--against", "HEAD", "--", project / "build/main", status=2)
    assert "no program of its own" in run.problems[0]


def test_a_library_in_the_users_cmake_folder_is_refused(project, shared):
    native_project(project, LIBRARY, f"LD_LIBRARY_PATH={shared} ./main")
    build = ["cc", "-shared", "-fPIC", "library.c", "-o", shared / "libtime.so"]
    subprocess.run(build, cwd=project.folder, check=True)
    cache = "# CMake\nCMAKE_HOME_DIRECTORY:INTERNAL=%s\n"
    (shared / "CMakeCache.txt").write_text(cache % project.folder)
    assert "libtime.so, which is built" in project.test("--against", "HEAD", status=2).problems[0]
    (shared / "CMakeCache.txt").write_text(cache % "/a/dependency")
    assert findings(project.test("--against", "HEAD")) == {"time": (1, "unclear")}


def test_a_copy_that_cmake_has_installed_earlier_is_refused(project, shared):
    native_project(project, LIBRARY, f"LD_LIBRARY_PATH={shared} ./main")
    build = ["cc", "-shared", "-fPIC", "library.c", "-o", shared / "libtime.so"]
    subprocess.run(build, cwd=project.folder, check=True)
    project.write("build/release/install_manifest.txt", f"{shared}/time.h\n{shared}/libtime.so")
    [problem] = project.test("--against", "HEAD", status=2).problems
    assert "libtime.so, which CMake has installed" in problem
    shutil.rmtree(project / "build")
    project.write("CMakeLists.txt", "# project(other)\nPROJECT(\n  Time VERSION 1)\n")
    [problem] = project.test("--against", "HEAD", status=2).problems
    assert "libtime.so, which is an installed copy" in problem


ARCHIVE = "cc -c library.c -o library.so && ar rc SHARED/libtime.a library.so"
SCRIPT = (
    "printf '#!/bin/sh\\nexec ./main %s\\n' \"$(grep -o '1.0' library.c)\" >SHARED/tool"
    " && chmod +x SHARED/tool"
)
HEADER = "cp library.c SHARED/time.h"
OWN = "cc main.c library.c -o main"


def compare_installed(project, shared, setup, command, status, earlier="true"):
    """`earlier` is the user's own install, which CMake's manifest then lists."""
    setup, command, earlier = (s.replace("SHARED", str(shared)) for s in (setup, command, earlier))
    native_project(project, setup, command)
    subprocess.run(earlier, shell=True, cwd=project.folder, check=True)
    project.write("build/install_manifest.txt", "\n".join(map(str, shared.iterdir())))
    env = {"PATH": f"{shared}:{os.environ['PATH']}"}
    return project.test("--against", "HEAD", env=env, status=status)


@pytest.mark.parametrize(
    "earlier, setup, command, name",
    [
        (ARCHIVE, "cc main.c SHARED/libtime.a -o main", "./main", "libtime.a"),
        (HEADER, "cc main.c -include SHARED/time.h -o main", "./main", "time.h"),
        (HEADER, HEADER, "cc main.c -include SHARED/time.h -o main && ./main", "time.h"),
        ("cc -static main.c library.c -o SHARED/tool", "true", "tool", "tool"),
        ("true", "cc -static main.c library.c -o SHARED/tool", "tool", "tool"),
        ("true", f"{OWN} && {SCRIPT}", "tool", "tool"),
    ],
    ids=["archive", "header", "header in a test", "static", "static by setup", "script by setup"],
)
def test_an_installed_file_that_no_loader_sees_is_refused(
    project, shared, earlier, setup, command, name
):
    [problem] = compare_installed(project, shared, setup, command, 2, earlier).problems
    assert f"{shared}/{name}, which is installed from only one" in problem


@pytest.mark.parametrize(
    "earlier, setup, command",
    [
        (ARCHIVE, OWN, "./main"),
        (ARCHIVE, f"{ARCHIVE} && cc main.c SHARED/libtime.a -o main", "./main"),
        (SCRIPT, f"{OWN} && GRIDCI_METRICS=/dev/null tool", "./main"),
        ("true", f"{OWN} && echo 'exec ./main' >SHARED/tool && chmod +x SHARED/tool", "tool"),
    ],
    ids=["unused", "installed again before use", "tool of the set-up", "same launcher"],
)
def test_an_installed_file_that_holds_no_shared_code_is_allowed(
    project, shared, earlier, setup, command
):
    assert findings(compare_installed(project, shared, setup, command, 0, earlier)) == WORSE


LINK = "cc main.c SHARED/libtime.a -o main"
MANIFEST = "mkdir -p build && echo SHARED/libtime.a >build/install_manifest.txt"


@pytest.mark.parametrize(
    "earlier, setup",
    [
        (ARCHIVE, f"[ -e main ] || {LINK}"),
        (ARCHIVE, f"rm -rf build && {LINK}"),
        ("true", f"[ -e SHARED/libtime.a ] || {{ {ARCHIVE} && {MANIFEST}; }}; {LINK}"),
    ],
    ids=["up to date", "manifest lost", "installed by the old side"],
)
def test_a_refusal_stands_when_the_run_is_repeated(project, shared, earlier, setup):
    runs = [compare_installed(project, shared, setup, "./main", 2, earlier)]
    runs += [project.test("--against", "HEAD", status=2) for _ in range(2)]
    assert all("libtime.a, which is installed" in run.problems[0] for run in runs)


def test_a_link_on_path_into_the_other_checkout_is_refused(project, shared):
    setup = f'{OWN} && {SCRIPT.replace("SHARED/", "")} && ln -sf "$PWD/tool" SHARED/tool'
    assert f"{shared}/tool" in compare_installed(project, shared, setup, "tool", 2).problems[0]


@pytest.mark.parametrize("marker", ["CMakeLists.txt", "dependency/.git"])
def test_a_dependency_that_cmake_has_installed_may_be_shared(project, shared, marker):
    project.write("dependency/CMakeLists.txt", "")
    (shared / "time.h").write_text("")
    native_project(project, f"{OWN} -include {shared}/time.h", "./main")
    project.write("build/install_manifest.txt", f"{shared}/time.h")
    source = project / "dependency"
    project.write("build/CMakeCache.txt", f"#\nCMAKE_HOME_DIRECTORY:INTERNAL={source}\n")
    assert "time.h" in project.test("--against", "HEAD", status=2).problems[0]
    project.write(marker, "")
    fresh = {"XDG_CACHE_HOME": str(shared / "cache")}
    assert findings(project.test("--against", "HEAD", env=fresh)) == WORSE


def test_cmake_installs_each_sides_file_though_their_times_are_the_same(project, shared, need):
    need("cmake")
    project.write("install.cmake", f"file(INSTALL library.c DESTINATION {shared})")
    install = "touch -d 2020-01-01 library.c && cmake -P install.cmake"
    native_project(project, f"{install} && cc main.c {shared}/library.c -o main", "./main")
    assert findings(project.test("--against", "HEAD")) == WORSE


@pytest.mark.parametrize("place", ["on-path", "prefix/bin"])
def test_an_installed_interpreter_may_run_each_sides_scripts(project, shared, place):
    for folder in (place, "prefix/lib"):
        (shared / folder).mkdir(parents=True)
    shell = shutil.copy("/bin/sh", shared / place / "shell")
    two_versions(project, suites={"bench": f"{shell} bench"})
    env = {"PATH": f"{shared}/on-path:{os.environ['PATH']}"}
    assert findings(project.test("--against", "HEAD", env=env)) == WORSE
