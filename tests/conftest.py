import os
import shutil
import subprocess
import sys
import xml.etree.ElementTree as xml
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent))
pytest.register_assert_rewrite("harness", "daily_loop")

from harness import ROOT, Project  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--build", default=ROOT / "build", help="the folder with the programs to test")


@pytest.fixture(scope="session")
def build(request):
    return Path(request.config.getoption("--build")).resolve()


@pytest.fixture(scope="session")
def kernel_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("kernel-cache")


@pytest.fixture
def project(build, tmp_path, tmp_path_factory, kernel_cache):
    """An empty folder to run gridci in. A sanitizer's report from any process fails the test."""
    reports = tmp_path_factory.mktemp("sanitizers")
    options = f"log_path={reports}/report:exitcode=99"
    yield Project(
        build / "gridci",
        tmp_path,
        GRIDCI_CACHE=str(kernel_cache),
        XDG_CACHE_HOME=str(kernel_cache / "user"),
        # Tests plant crashes, and preload mocks.
        ASAN_OPTIONS=f"{options}:handle_segv=0:verify_asan_link_order=0",
        LSAN_OPTIONS=f"suppressions='{ROOT}/tests/leaks.supp':print_suppressions=0",
        UBSAN_OPTIONS=f"{options}:print_stacktrace=1",
    )
    assert [report.read_text() for report in reports.iterdir()] == []


@pytest.fixture(scope="session")
def gpu(build):
    """Skips the test on a machine without an NVIDIA GPU."""
    health = [build / "gridci", "health", "--device", "cuda"]
    if subprocess.run(health, capture_output=True).returncode:
        pytest.skip("needs an NVIDIA GPU")


@pytest.fixture(scope="session")
def need():
    """need("tool") gives its path. Without it a test is skipped, and under CI it fails."""

    def find(tool):
        path = shutil.which(tool)
        if not path:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {tool}")
        return path

    return find


class UnitProgram(pytest.File):
    """A tests/*/*_unit.c: each UNIT in it is a test, judged by one run of the cmocka program."""

    cases = None

    @property
    def source(self):
        return ROOT / self.nodeid

    def collect(self):
        for line in self.source.read_text().splitlines():
            if line.startswith("UNIT("):
                yield Unit.from_parent(self, name=line[len("UNIT(") : line.index(")")])

    def run(self):
        if self.cases is None:
            build = Path(self.config.getoption("--build"))
            program = build / self.source.relative_to(ROOT).with_suffix("")
            environment = {**os.environ, "CMOCKA_MESSAGE_OUTPUT": "xml"}
            self.process = subprocess.run([program], env=environment, capture_output=True)
            report = xml.fromstring(self.process.stdout or "<none/>")
            self.cases = {case.get("name"): case for case in report.iter("testcase")}
        return self.cases


class Unit(pytest.Item):
    def runtest(self):
        cases = self.parent.run()
        process = self.parent.process
        if self.name not in cases:
            pytest.fail(f"it did not run\n{process.stderr.decode()}", pytrace=False)
        if len(cases[self.name]):
            pytest.fail("".join(cases[self.name].itertext()), pytrace=False)
        if process.returncode and not any(map(len, cases.values())):
            pytest.fail(process.stderr.decode(), pytrace=False)

    def reportinfo(self):
        return str(self.parent.source), 0, self.name


if hasattr(pytest, "version_tuple"):

    def pytest_collect_file(file_path, parent):
        is_unit = file_path.name.endswith("_unit.c")
        return UnitProgram.from_parent(parent, path=file_path) if is_unit else None

else:  # pytest 6, as in Ubuntu 22.04

    def pytest_collect_file(path, parent):
        is_unit = path.basename.endswith("_unit.c")
        return UnitProgram.from_parent(parent, fspath=path) if is_unit else None
