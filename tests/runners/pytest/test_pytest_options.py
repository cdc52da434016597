"""The user's command works as typed."""

import sys

import pytest
from manual import example
from mocks import Clock

pytestmark = pytest.mark.plain_only

FLAKY = """
    import pathlib, pytest

    def fail_at_first(name, times):
        with open(name, "a") as file:
            file.write("x")
        assert len(pathlib.Path(name).read_text()) > times

    def test_twice(): fail_at_first("twice", 2)

    @pytest.mark.flaky(reruns=3)
    def test_marked(): fail_at_first("marked", 3)

    @pytest.mark.flaky(reruns=9, condition="1 > 2")
    def test_marked_for_others(): fail_at_first("others", 3)
"""
LINE = "-n4 -rf --timeout=60 --reruns=2 --timeout-method=thread"
PLUGINS = ["xdist.plugin", "pytest_timeout", "pytest_rerunfailures"]


def check_reruns(run):
    name = "pytest::test_a.py::test_{}".format
    assert run.outcomes(name("twice")) == ["failed", "failed", "passed"]
    assert run.outcomes(name("marked")) == ["failed", "failed", "failed", "passed"]
    assert run.outcomes(name("marked_for_others")) == ["failed"]
    assert run.problems == []


@pytest.mark.parametrize("plugins", [[], PLUGINS], ids=["without", "with"])
def test_other_plugins_options_become_settings(project, run_pytest, any_python, plugins):
    project.write("test_a.py", FLAKY)
    check_reruns(run_pytest(*LINE.split(), "--strict-markers", plugins=plugins, status=1))


def test_options_in_addopts_become_settings(project, run_pytest):
    project.write("pytest.ini", f"[pytest]\naddopts = {LINE} --strict-config\ntimeout = 5\n")
    project.write("test_a.py", FLAKY)
    check_reruns(run_pytest(status=1))


def test_gridcis_options_beat_pytests_and_a_marker_beats_both(project, run_pytest):
    project.write(
        "test_a.py",
        """
        import time, pytest
        def test_hangs(): time.sleep(600)
        @pytest.mark.timeout(600)
        def test_slow(): time.sleep(0.5)
        """,
    )
    run = run_pytest("--timeout=900", options=["--timeout", "200ms"], status=1)
    assert run.not_passed == {"pytest::test_a.py::test_hangs": "failed"}


def test_a_timeout_can_leave_fixtures_out(project, run_pytest):
    Clock(project, stopped=True)
    project.write(
        "test_a.py",
        """
        import os, time, pytest
        pytestmark = pytest.mark.timeout(1, func_only=True)
        @pytest.fixture
        def slow(): os.system("elapse 2")
        def test_hangs(slow): os.system("elapse 1"), time.sleep(600)
        @pytest.mark.timeout(-1)
        def test_unlimited(): os.system("elapse 3600")
        """,
    )
    run = run_pytest(status=1)
    assert list(run.not_passed) == ["pytest::test_a.py::test_hangs"]
    assert "in test_hangs" in run.log("pytest::test_a.py::test_hangs")


def test_fail_on_flaky(project, run_pytest):
    project.write("test_a.py", FLAKY)
    run = run_pytest("-k", "twice", "--reruns=2", "--fail-on-flaky", status=1)
    assert list(run.statuses.values()) == ["flaky"]


def test_an_option_that_the_project_defines_stays_its_own(project, run_pytest):
    project.write("conftest.py", "def pytest_addoption(parser): parser.addoption('--timeout')\n")
    project.write("test_a.py", "def test_a(request): assert request.config.option.timeout == 'x'\n")
    run_pytest("--timeout=x")


def test_maxfail_stops_the_run(project, run_pytest):
    project.write(
        "test_a.py", "import pytest\n@pytest.mark.parametrize('i', range(5))\ndef test_a(i): 1 / 0"
    )
    run = run_pytest("-n1", "--maxfail=2", status=1)
    assert list(run.statuses.values()) == ["failed"] * 2 + ["not-run"] * 3


def test_groups_that_xdist_would_keep_together_stay_in_one_worker(project, run_pytest):
    project.write(
        "test_a.py",
        """
        import os, time, pytest
        def note(name):
            time.sleep(0.1)
            with open(name, "a") as file:
                print(os.getpid(), file=file)
        grouped = pytest.mark.xdist_group("port")
        cases = [pytest.param(i, marks=grouped if i % 4 else ()) for i in range(16)]
        @pytest.mark.parametrize("i", cases)
        def test_a(i): note("grouped" if i % 4 else "free")
        """,
    )
    run_pytest("-n4", "--dist=loadgroup")
    processes = (project / "grouped").read_text().split()
    assert processes == processes[:1] * 12


@pytest.mark.parametrize(
    "command, kind",
    [
        ("pytest -q", "pytest"),
        (".venv/bin/py.test", "pytest"),
        ("python3.12 -X dev -u -m pytest -q", "pytest"),
        ("uv run --with pytest --python python3.12 pytest", "pytest"),
        ("poetry run python -m pytest", "pytest"),
        ("xvfb-run -a pytest", "pytest"),
        ("python3.12 script.py pytest", "run"),
        ("python3.12 -I -m pytest", "run"),
        ("python3.12 -m pip install pytest", "run"),
        ("uv pip install pytest", "run"),
        ("uv run --with pytest python script.py pytest", "run"),
        ("env -i pytest", "run"),
        ("torchrun -m pytest", "run"),
        ("env A=1 torchrun --nproc-per-node=2 -m pytest", "run"),
        ("uv run --no-sync torchrun --no-python pytest", "run"),
        ("env mpirun -n 2 python3.12 -m pytest", "run"),
        ("nice -n 5 env A=1 uv run pytest", "pytest"),
    ],
)
def test_the_kind_is_recognised_from_the_command(project, command, kind):
    program = command.split()[0]
    project.script(program if "/" in program else f"bin/{program}", "exit 9")
    variables = {"PATH": f"{project / 'bin'}:{project.variables['PATH']}"}
    run = project.test("--health", "false", "--", *command.split(), env=variables, status=1)
    assert list(run.tests) == (["run"] if kind == "run" else [])
    assert ("suite 'pytest'" in run.output) == (kind == "pytest")


def test_variables_set_by_env_hold_in_workers(project):
    project.write("src/library.py", "")
    project.write(
        "test_a.py",
        """
        import os, library
        def test_a(): assert os.environ["PYTHONPATH"] == "src"
        """,
    )
    run = project.test("--", "env", "PYTHONPATH=src", sys.executable, "-m", "pytest")
    assert run.statuses == {"pytest::test_a.py::test_a": "passed"}


def test_the_manuals_examples(project):
    project.write("tests/test_a.py", "def test_a(): pass\n")
    project.script("bin/pytest", f'exec {sys.executable} -m pytest "$@"')
    project.script("bin/uv", 'shift; exec "$@"')
    project.write("gridci.yml", example("docs/suites.md", "yaml", "pytest:"))
    project.variables["PATH"] = f"{project / 'bin'}:{project.variables['PATH']}"
    words = example("docs/suites.md", "sh", "--reruns").split()
    assert project.test(*words[2:]).statuses == {"pytest::tests/test_a.py::test_a": "passed"}
    assert project.test().statuses == {"py::tests/test_a.py::test_a": "passed"}


def test_a_project_file_with_a_wrapper_and_variables_for_one_test(project):
    project.script("wrapper", f'PYTHONPATH=mine:$PYTHONPATH {sys.executable} -m pytest "$@"')
    project.write(
        "tests/test_a.py",
        """
        import os
        MODE = os.environ["MODE"]
        def test_usual():
            assert MODE == "usual"
            assert os.environ["PYTHONPATH"] == "mine"
            assert not {"PYTEST_PLUGINS", "GRIDCI_MARK"} & set(os.environ)
        def test_special(): assert MODE == "special"
        def test_left_out(): assert False
        """,
    )
    project.configure(
        [{"name": "py", "pytest": "tests -k 'not left_out'", "command": "./wrapper"}],
        env={"MODE": "usual"},
        overrides=[{"tests": "*special", "env": {"MODE": "special"}}],
    )
    assert list(project.test().statuses.values()) == ["passed"] * 2


ONCE = """
    import os, pytest
    def fail_once(name, error):
        if not os.path.exists(name):
            open(name, "w").write(str(os.getpid()))
            raise error
        assert open(name).read() == str(os.getpid())
    def test_wrong(): fail_once("wrong", AssertionError("sum"))
    def test_full(): fail_once("full", MemoryError())
"""


def test_a_filter_on_reruns_holds_and_they_stay_in_the_process(project, run_pytest, any_python):
    project.write("test_a.py", ONCE)
    run = run_pytest("--reruns=1", "--only-rerun=MemoryError", plugins=PLUGINS, status=1)
    assert list(run.statuses.values()) == ["failed", "flaky"]


def test_a_filter_on_reruns_is_refused_without_its_plugin(project):
    project.write("test_a.py", ONCE)
    command = [sys.executable, "-m", "pytest", "--reruns=1", "--only-rerun=MemoryError"]
    assert "--only-rerun" in project.gridci("test", "--", *command, status=2).stdout


def test_gridcis_own_reruns_take_the_place_of_pytests(project, run_pytest, any_python):
    project.write("test_a.py", "import os\ndef test_a(): raise ValueError(os.getpid())\n")
    run = run_pytest("--reruns=5", options=["--reruns", 1], plugins=PLUGINS, status=1)
    attempts = run.tests["pytest::test_a.py::test_a"]["attempts"]
    assert len({attempt["message"] for attempt in attempts}) == len(attempts) == 2


def test_a_command_that_starts_pytest_twice_is_refused(project):
    project.write("test_a.py", "def test_a(): pass\n")
    project.script("ranks", f"{sys.executable} -m pytest <&0 &\n{sys.executable} -m pytest; wait")
    process = project.gridci("test", "--as", "pytest", "--", "./ranks", status=2)
    assert "starts pytest more than once" in process.stdout


def test_a_projects_own_groups_hold(project, run_pytest, any_python):
    conftest = """
        from xdist.scheduler import LoadScopeScheduling
        class ByParity(LoadScopeScheduling):
            def _split_scope(self, nodeid): return str(int(nodeid[-2]) % 2)
        def pytest_xdist_make_scheduler(config, log): return ByParity(config, log)
    """
    project.write("conftest.py", conftest)
    project.write(
        "test_a.py",
        """
        import pytest
        @pytest.mark.parametrize("i", range(8))
        def test_a(i, worker_id): print(worker_id, file=open(f"{i % 2}.ran", "a"))
        """,
    )
    run_pytest("-n4", plugins=["xdist.plugin"])
    assert [len(set((project / f"{i}.ran").read_text().split())) for i in range(2)] == [1, 1]
