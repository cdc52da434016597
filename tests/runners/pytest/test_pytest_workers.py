"""How workers begin and end."""

import sys

from harness import is_gone
from mocks import Clock

COUNTS_IMPORTS = """
    import os, pytest
    with open("imports", "a") as file:
        print(*set("abcdefghijklmnop"), sep="", file=file)
    @pytest.mark.parametrize("i", range(2))
    def test_a(i, tmp_path, request):
        assert "PYTHONHASHSEED" not in os.environ
        with open("processes", "a") as file:
            print(os.getpid(), hasattr(request.config, "workerinput"), file=file)
"""


def lines(project, name):
    return (project / name).read_text().splitlines()


def test_without_n_there_is_one_ordinary_session(project, run_pytest, any_python):
    project.write("test_a.py", COUNTS_IMPORTS)
    run_pytest()
    assert len(lines(project, "imports")) == 1
    (process,) = set(lines(project, "processes"))
    assert process.endswith("False")


def test_each_worker_imports_for_itself_and_they_agree_on_a_set(project, run_pytest, any_python):
    project.write("test_a.py", COUNTS_IMPORTS)
    run_pytest("-n2")
    first, second = lines(project, "imports")
    assert first == second
    assert all(line.endswith("True") for line in lines(project, "processes"))


def test_isolate_gives_each_test_a_session(project, run_pytest):
    project.write("test_a.py", COUNTS_IMPORTS)
    run_pytest(options=["--isolate", "true"])
    assert len(set(lines(project, "processes"))) == len(lines(project, "imports")) == 2


def test_shards_agree_on_the_order_of_a_set(project, run_pytest):
    project.write("test_a.py", COUNTS_IMPORTS)
    for shard in ("1/2", "2/2"):
        run_pytest(options=["--shard", shard])
    assert len(set(lines(project, "imports"))) == 1


def test_workers_get_what_the_controller_has_prepared(project, run_pytest, any_python):
    conftest = """
        import os
        os.environ.setdefault("RUN", str(os.getpid()))
        def pytest_configure_node(node): node.workerinput["given"] = os.getpid()
        def pytest_sessionfinish(session):
            if hasattr(session.config, "workeroutput"):
                session.config.workeroutput["made"] = os.environ["PYTEST_XDIST_WORKER"]
        def pytest_testnodedown(node): print(node.workeroutput["made"], file=open("made", "a"))
    """
    project.write("conftest.py", conftest)
    project.write(
        "test_a.py",
        """
        import os
        def test_a(request): assert os.environ["RUN"] == str(request.config.workerinput["given"])
        """,
    )
    run_pytest("-n2", plugins=["xdist.plugin"])
    assert lines(project, "made") == ["gw0", "gw1"]


RANDOM_IDS = """
    import os, pytest
    @pytest.mark.parametrize("seed", [os.urandom(8).hex() for _ in range(3)])
    def test_a(seed):
        if not os.path.exists("crashed"):
            os.mkdir("crashed")
            os.abort()
"""


def test_ids_that_differ_in_each_process_outlast_a_crash(project, run_pytest):
    project.write("test_a.py", RANDOM_IDS)
    assert list(run_pytest(status=1).statuses.values()) == ["failed", "passed", "passed"]


def test_parallel_workers_must_agree_on_ids_as_under_xdist(project, run_pytest):
    project.write("test_a.py", RANDOM_IDS)
    (project / "crashed").mkdir()
    assert "collected different tests" in run_pytest("-n2", status=1).problems[0]


def test_a_plugin_that_judges_the_whole_session_is_heard(project, run_pytest):
    project.write("conftest.py", "def pytest_sessionfinish(session): session.exitstatus = 1\n")
    project.write("test_a.py", "def test_a(): pass\n")
    (problem,) = run_pytest(status=1).problems
    assert problem.endswith("failed outside its tests: exit status 1")


def test_a_server_dies_with_the_process_that_crashed(project, run_pytest):
    project.write(
        "test_a.py",
        """
        import fcntl, os, subprocess
        def take_the_device():
            device = open("device", "w")
            fcntl.flock(device, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return device
        def test_crashes():
            held = take_the_device()
            subprocess.Popen(["sleep", "600"], pass_fds=[held.fileno()], start_new_session=True)
            os.abort()
        def test_next(): take_the_device()
        """,
    )
    assert list(run_pytest(status=1).statuses.values()) == ["failed", "passed"]


def test_a_few_long_tests_get_a_worker_each(project, run_pytest):
    project.write(
        "test_a.py",
        """
        import glob, os, time, pytest
        @pytest.mark.parametrize("i", range(3))
        def test_meets_the_others(i):
            os.mkdir(f"{i}.here")
            while len(glob.glob("*.here")) < 3:
                time.sleep(0.01)
        """,
    )
    assert list(run_pytest("-n3", "--timeout=100").statuses.values()) == ["passed"] * 3


def test_a_new_worker_takes_the_number_of_one_that_has_gone(project, run_pytest):
    project.write(
        "test_a.py",
        """
        import os, pytest
        @pytest.mark.parametrize("i", range(4))
        def test_a(i):
            print(os.environ["PYTEST_XDIST_WORKER"], file=open("workers", "a"), flush=True)
            os.abort()
        """,
    )
    run_pytest("-n2", status=1)
    workers = lines(project, "workers")
    assert len(workers) >= 4 and set(workers) <= {"gw0", "gw1"}


def test_a_tests_own_fork_does_not_answer_for_it(project, run_pytest):
    project.write(
        "test_a.py",
        """
        import os
        def test_forks():
            if os.fork():
                os.wait()
                assert False
        def test_next(): pass
        """,
    )
    assert list(run_pytest("-n1", status=1).statuses.values()) == ["failed", "passed"]


def test_a_test_that_waits_to_be_alone_does_not_keep_workers_from_starting(project):
    project.write(
        "test_a.py",
        """
        import glob, os, time, pytest
        def test_first(): pass
        def test_alone(): pass
        @pytest.mark.parametrize("i", range(2))
        def test_meets_the_other(i):
            os.mkdir(f"{i}.here")
            while len(glob.glob("*.here")) < 2:
                time.sleep(0.01)
        """,
    )
    suite = {"pytest": "-n2 --timeout=100", "command": [sys.executable, "-m", "pytest"]}
    project.configure([suite], overrides=[{"tests": "*alone", "exclusive": True}])
    assert project.test().not_passed == {}


def test_fixtures_last_while_a_worker_does_also_after_a_failure(project, run_pytest):
    project.write(
        "test_a.py",
        """
        import pytest
        def note(word):
            with open("notes", "a") as file:
                print(word, file=file)
        @pytest.fixture(scope="session", autouse=True)
        def context():
            note("open")
            yield
            note("close")
        def test_fails(): assert False
        @pytest.mark.parametrize("i", range(3))
        def test_passes(i): note(i)
        """,
    )
    run_pytest("-n1", status=1)
    assert (project / "notes").read_text().replace("\n", " ") == "open 0 1 2 close "


def test_a_crash_as_python_exits_counts(project, run_pytest):
    project.write("test_a.py", "import atexit, os\ndef test_a(): atexit.register(os.abort)\n")
    run = run_pytest(status=1)
    assert run.not_passed == {}
    assert run.problems == ["suite 'pytest': a process failed outside its tests: killed by SIGABRT"]


def test_an_exit_hook_has_a_deadline(project, run_pytest):
    Clock(project)
    project.write(
        "test_a.py",
        """
        import atexit, os, time
        def linger(): os.system("elapse 300"), time.sleep(600)
        def test_a(): atexit.register(linger)
        """,
    )
    run = run_pytest(options=["--compile-timeout", "5m"], status=1)
    assert "timed out after 5m" in run.problems[0]
    assert "in linger" in run.output


def test_tests_may_start_processes_and_pytest_itself(project, run_pytest, any_python):
    project.write("inner/check_b.py", "def test_b(): pass\n")
    project.write(
        "test_a.py",
        """
        import multiprocessing, subprocess, sys, pytest

        def rank(number, barrier, results):
            barrier.wait()
            results.put(number)

        @pytest.mark.parametrize("method", ["fork", "spawn"])
        def test_ranks(method):
            context = multiprocessing.get_context(method)
            barrier, results = context.Barrier(2), context.Queue()
            ranks = [context.Process(target=rank, args=(i, barrier, results)) for i in range(2)]
            for each in ranks: each.start()
            assert {results.get(), results.get()} == {0, 1}
            for each in ranks: each.join()

        def test_inner_pytest():
            output = subprocess.check_output([sys.executable, "-m", "pytest", "inner/check_b.py"])
            assert b"1 passed" in output

        def test_leaves_a_process():
            with open("left", "w") as file:
                print(subprocess.Popen(["sleep", "600"]).pid, file=file)
        """,
    )
    assert list(run_pytest("-n1").statuses.values()) == ["passed"] * 4
    assert is_gone(project / "left")
