"""make install, make dist, and the script that installs what they need."""

import re
import shutil
import subprocess

import pytest
from harness import ROOT, Project

pytestmark = pytest.mark.plain_only


@pytest.fixture(scope="module")
def packages(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    command = [ROOT / "packaging/make-packages", "1.2.3", folder]
    make = {"MAKE": f"make BUILD={build.relative_to(ROOT)}", "PATH": "/usr/bin:/bin"}
    subprocess.run(command, cwd=ROOT, env=make, check=True, capture_output=True)
    return folder


@pytest.mark.parametrize("kind", ["tar.gz", "deb"])
def test_each_package_runs_the_example_by_itself(project, packages, kind):
    package = next(packages.glob(f"*.{kind}"))
    (project / "unpacked").mkdir()
    unpack = ["dpkg-deb", "-x", package, "."] if kind == "deb" else ["tar", "xf", package]
    subprocess.run(unpack, cwd=project / "unpacked", check=True)
    [prefix] = (project / "unpacked").iterdir()
    assert list(prefix.glob("share/man/man1/gridci.1*")) and list(
        prefix.glob("share/zsh/*/_gridci")
    )

    shutil.copytree(prefix / "share/gridci/examples", project / "examples")
    installed = Project(prefix / "bin/gridci", project / "examples", **project.variables)
    installed.replayer = project.replayer
    run = installed.test("--cell", "cpu-f32", "--tests", "*add_test*")
    assert set(run.statuses.values()) == {"passed"}


def test_the_deb_names_its_libraries(packages):
    fields = subprocess.check_output(["dpkg-deb", "-f", next(packages.glob("*.deb"))], text=True)
    assert "Version: 1.2.3" in fields
    assert re.search("Depends: .*libcurl.*libgit2.*libsqlite3.*libzip", fields)


def test_a_library_is_loaded_only_by_the_commands_that_need_it(project, build):
    soname = re.search(r"libgit2\.so[.\d]+", (build / "embedded/sonames.h").read_text())[0]
    project.write(f"broken/{soname}", "")
    project.variables["LD_LIBRARY_PATH"] = project / "broken"
    (project / ".git").mkdir()
    workflow = "on: push\njobs: {a: {runs-on: %s, steps: [run: 'true']}}"
    project.write("plain.yml", workflow % "gpu")
    project.write("asks_git.yml", workflow % "'${{ github.ref_name }}'")
    assert "gpu" in project.gridci("plan", "plain.yml").stdout
    assert soname in project.gridci("plan", "asks_git.yml", status=3).stderr
    assert soname in project.gridci("_libraries", status=3).stderr


def test_the_runner_needs_only_the_c_library(build, packages):
    dynamic = subprocess.check_output(["objdump", "-p", build / "gridci-runner"], text=True)
    needed = set(re.findall(r"NEEDED +([a-z]+)", dynamic))
    assert "libc" in needed and needed <= {"libc", "libm", "libdl", "libpthread", "ld"}


@pytest.fixture
def system(project):
    """A PATH with only what scripts/need uses, for a project that lacks the package 'absent'."""
    for tool in ("dirname", "env"):
        project.script(f"bin/{tool}", f'exec {shutil.which(tool)} "$@"')
    project.write(
        "scripts/packages.txt", "dash /bin/s[h] all\nabsent libnosuch.a run\nother nosuch lint\n"
    )
    shutil.copy(ROOT / "scripts/need", project / "scripts")
    return Project(project / "scripts/need", project.folder, PATH=str(project / "bin"))


@pytest.mark.parametrize("user, prefix", [(0, ""), (1000, "sudo ")])
def test_need_installs_what_is_missing_and_says_so(system, user, prefix):
    system.script("bin/id", f"echo {user}")
    system.script("bin/sudo", 'printf "sudo " >> calls; "$@"')
    system.script("bin/apt-get", 'echo "$@" >> calls')
    assert system.gridci("test").stdout == "" and not (system / "calls").exists()
    assert system.gridci("run").stdout == f"Installing with {prefix}apt-get: absent\n"
    last = (system / "calls").read_text().splitlines()[-1]
    assert last.startswith(f"{prefix}install") and last.endswith(" absent")


def test_need_lists_the_packages_on_another_system(system):
    assert "by their Debian names: absent other" in system.gridci("run", "lint", status=1).stderr
