"""pytest suites, from a table and drawn at random, get pytest's own statuses and verdict."""

import json
import random
import signal
import sys

import pytest
from differential import compare
from harness import eventually
from mocks import Clock

pytestmark = pytest.mark.plain_only

PLUGINS = ["-pxdist.plugin", "-ppytest_timeout", "-ppytest_rerunfailures"]

CONFTEST = """
import json, os, pytest, signal, time
statuses, opened, kept = {}, [], []

def pytest_runtest_logreport(report):
    if report.outcome == "rerun":
        statuses.pop(report.nodeid, None)
    elif statuses.get(report.nodeid, "passed") == "passed" or report.failed:
        statuses[report.nodeid] = report.outcome

def pytest_terminal_summary(terminalreporter):
    if "GRIDCI_WORKER" not in os.environ:
        terminalreporter.write_line("statuses " + json.dumps(statuses))

def hang():
    "Has the deadline of --timeout=300 pass now, whoever keeps the time."
    if "GRIDCI_WORKER" in os.environ:
        os.system("elapse 300")
    else:
        signal.setitimer(signal.ITIMER_REAL, 0.001)
    time.sleep(600)
def make(scope):
    @pytest.fixture(scope=scope, name=f"of_{scope}")
    def fixture():
        opened.append(scope)
        yield []
    return fixture
of_session, of_module, of_class, of_function = map(make, ["session", "module", "class", "function"])

@pytest.fixture
def bad_setup(): raise OSError
@pytest.fixture
def bad_teardown():
    yield
    raise OSError
@pytest.fixture(scope="module")
def bad_module_teardown():
    yield
    raise OSError
@pytest.fixture
def fail_once(request):
    def fail(error):
        mark = "state/" + request.node.name
        if not os.path.exists(mark):
            os.mkdir(mark)
            raise error
    return fail
"""

# A decorator, arguments and a body. These need nothing of the tests before them.
ON_THEIR_OWN = [
    *[("", "", "pass")] * 6,
    ("", "", "assert 1 == 2"),
    ("", "", "raise KeyError"),
    ("", "", "pytest.skip()"),
    ("", "", "pytest.xfail()"),
    ("", "", "import warnings; warnings.warn('mind')"),
    ("@pytest.mark.skipif(True, reason='')", "", "assert 0"),
    ("@pytest.mark.xfail", "", "assert 0"),
    ("@pytest.mark.xfail", "", "pass"),
    ("@pytest.mark.xfail(strict=True)", "", "pass"),
    ("@pytest.mark.xfail(raises=KeyError)", "", "assert 0"),
    ("@pytest.mark.xfail", "bad_setup", "pass"),
    ("@pytest.mark.parametrize('i', range(3))", "i", "assert i != 1"),
    ("@pytest.mark.parametrize('i', [])", "i", "pass"),
    ("", "bad_setup", "pass"),
    ("", "bad_teardown", "pass"),
    ("", "bad_teardown", "pytest.skip()"),
    ("", "fail_once", "fail_once(AssertionError())"),
    ("", "fail_once", "fail_once(MemoryError())"),
    ("@pytest.mark.flaky(reruns=1)", "fail_once", "fail_once(KeyError())"),
    ("@pytest.mark.flaky(reruns=2, condition=False)", "fail_once", "fail_once(KeyError())"),
]
WITH_STATE = [
    ("", "", "conftest.kept.append(1)"),
    ("", "", "assert not conftest.kept"),
    ("", "", "assert conftest.kept"),
    ("", "", "conftest.kept or pytest.skip()"),
    ("", "", "assert len(conftest.opened) % 2"),
    ("", "bad_module_teardown", "pass"),
    *[
        ("", f"of_{scope}", f"of_{scope}.append(1); assert len(of_{scope}) != 2")
        for scope in ("session", "module", "class", "function")
    ],
]
ANY_TIME = [
    "--reruns=1",
    "--reruns=2 --only-rerun=MemoryError",
    "-k1",
    "-Werror::UserWarning",
    "--runxfail",
    "-s",
    "--timeout=100",
    "-o xfail_strict=true",
    "--tb=line",
]
IN_TURN = ["-x", "--maxfail=2", "--sw", "-n1"]
SIDE_BY_SIDE = ["-n2", "-n3 --dist=loadfile", "-n2 --dist=loadscope"]


def statuses_of(process):
    found = [line for line in process.stdout.splitlines() if line.startswith("statuses ")]
    if "INTERNALERROR" in process.stdout:
        pytest.skip("pytest itself crashes on this suite")
    assert found, process.stdout + process.stderr
    return json.loads(found[-1].partition(" ")[2])


def check(project, options):
    project.write("conftest.py", CONFTEST)
    compare(
        project, [sys.executable, "-m", "pytest", *PLUGINS, "--cache-clear", *options], statuses_of
    )


def draw_file(draw, kinds, prefix):
    lines = ["import conftest, pytest"]
    indent = ""
    for number in range(draw.randint(1, 7)):
        if draw.random() < 0.2:
            lines.append(f"class Test{number}:")
            indent = "    "
        decorator, arguments, body = draw.choice(kinds)
        arguments = ", ".join(filter(None, ["self" if indent else "", arguments]))
        lines += [indent + decorator, f"{indent}def test_{prefix}{number}({arguments}): {body}"]
    return "\n".join(lines) + "\n"


def test_a_random_suite(project, seed):
    draw = random.Random(seed)
    parallel = draw.random() < 0.3
    kinds = ON_THEIR_OWN + ([] if parallel else WITH_STATE * 2)
    if draw.random() < 0.4:  # one that has a chance of being green
        kinds = ON_THEIR_OWN[:6] + draw.sample(kinds, 3)
    for name in "abc"[: draw.randint(1, 3)]:
        project.write(f"test_{name}.py", draw_file(draw, kinds, name))
    options = draw.sample(ANY_TIME, draw.randint(0, 2))
    options += [draw.choice(SIDE_BY_SIDE)] if parallel else draw.sample(IN_TURN, draw.randint(0, 1))
    check(project, " ".join(options).split())


@pytest.mark.parametrize(
    "tests, options",
    [
        ("def test_a(): conftest.kept.append(1)\ndef test_b(): assert not conftest.kept", ""),
        ("def test_a(): conftest.kept.append(1); 1 / 0\ndef test_b(): assert conftest.kept", ""),
        (
            "def test_a(of_session): 1 / 0\ndef test_b(of_session): assert not conftest.opened[1:]",
            "",
        ),
        ("def test_a(): conftest.kept.append(1); assert len(conftest.kept) == 2", "--reruns=1"),
        ("def test_a(): pass\n@pytest.mark.xfail\ndef test_b(): conftest.hang()", "--timeout=300"),
        ("def test_a(request): request.session.shouldfail = 'enough'\ndef test_b(): pass", ""),
        ("def test_a(): import atexit; atexit.register(lambda: 1 / 0)", ""),
        ("def test_a(worker_id): assert worker_id == 'gw0'", "-n1"),
        ("def test_a(worker_id): assert worker_id == 'master'", "-n0"),
        ("def test_a(): pass\ndef test_b(): os._exit(1)\ndef test_c(): pass", "-n2"),
        (
            "def test_a(bad_module_teardown): conftest.kept.append(1)\n"
            "@pytest.mark.xfail\ndef test_b(): conftest.hang()\n"
            "def test_c(): assert conftest.kept\ndef test_d(): pass",
            "--timeout=300",
        ),
        (
            "def test_a(): conftest.kept.append(1); conftest.kept[1:] or conftest.hang()\n"
            "def test_b(): assert conftest.kept",
            "--timeout=300 --reruns=1",
        ),
        (
            "@pytest.mark.flaky\ndef test_a(fail_once): fail_once(OSError)",
            "-pno:pytest_rerunfailures",
        ),
    ],
)
def test_a_suite_from_the_table(project, tests, options):
    Clock(project, stopped=True)
    project.write("test_a.py", f"import conftest, os, pytest\n{tests}\n")
    check(project, options.split())


def test_a_shared_fixtures_teardown_is_not_cleared_by_another_process(project):
    project.write("conftest.py", CONFTEST)
    project.write(
        "test_a.py",
        "def test_a(bad_module_teardown): pass\ndef test_b(): 1 / 0\ndef test_c(): pass",
    )
    for options in ([], ["--reruns", "1"]):
        command = ["--device", "cpu", *options, "--", sys.executable, "-m", "pytest"]
        run = project.test(*command, status=1)
        assert run.outcomes("pytest::test_a.py::test_c") == ["failed"]


def test_gridcis_own_deadline_is_no_expected_failure(project):
    Clock(project, stopped=True)
    project.write("conftest.py", CONFTEST)
    project.write(
        "test_a.py", "import conftest, pytest\n@pytest.mark.xfail\ndef test_a(): conftest.hang()"
    )
    command = ["--device", "cpu", "--timeout", "300", "--", sys.executable, "-m", "pytest"]
    assert project.test(*command, status=1).outcomes("pytest::test_a.py::test_a") == ["timeout"]


@pytest.mark.parametrize(
    "before, after", [([], ["-pno:terminal"]), (["env", "PYTEST_PLUGINS=pytester"], [])]
)
def test_an_odd_command_passes(project, before, after):
    project.write("test_a.py", "def test_a(): pass")
    run = project.test("--device", "cpu", "--", *before, sys.executable, "-m", "pytest", *after)
    assert run.statuses == {"pytest::test_a.py::test_a": "passed"}


def test_ctrl_c_lets_a_slow_teardown_end(project):
    Clock(project, stopped=True)
    project.write(
        "test_a.py",
        """
        import os, pytest, time
        @pytest.fixture
        def server():
            yield
            os.system("elapse 29")
            open("down", "w")
        def test_a(server): open("up", "w"), time.sleep(600)
        """,
    )
    with project.start("test", "--device", "cpu", "--", sys.executable, "-m", "pytest") as process:
        assert eventually((project / "up").exists)
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert (project / "down").exists()
