"""Each test comes out as pytest would report it, and a bad one costs only itself."""

import os
import sys

import pytest
from mocks import Clock

KINDS_OF_TEST = """
    import unittest
    import pytest

    @pytest.fixture
    def bad_setup():
        raise RuntimeError("no set-up")

    @pytest.fixture
    def bad_teardown():
        yield
        raise RuntimeError("no teardown")

    def test_passes(): pass

    def test_fails():
        print("said before")
        assert 1 + 1 == 3

    def test_setup(bad_setup): pass
    def test_teardown(bad_teardown): pass
    def test_skips(): pytest.skip("not here")

    @pytest.mark.xfail(reason="known")
    def test_xfails(): assert False

    @pytest.mark.xfail
    def test_xpasses(): pass

    @pytest.mark.xfail(strict=True)
    def test_xpasses_strictly(): pass

    @pytest.mark.parametrize("word", ["a b", "::", "\\u00e9\\n"])
    def test_word(word): pass

    class TestOld(unittest.TestCase):
        @classmethod
        def setUpClass(cls): cls.ready = True
        def test_passes(self): self.assertTrue(self.ready)
        @unittest.expectedFailure
        def test_expected(self): self.fail()
        def test_subtests(self):
            for i in range(3):
                with self.subTest(i=i):
                    self.assertNotEqual(i, 1)
"""


def check_kinds_of_test(run):
    name = "pytest::test_a.py::{}".format
    failed = ["fails", "setup", "teardown", "xpasses_strictly"]
    assert run.not_passed == {
        **{name(f"test_{test}"): "failed" for test in failed},
        name("test_skips"): "skipped",
        name("test_xfails"): "skipped",
        name("TestOld::test_expected"): "skipped",
        name("TestOld::test_subtests"): "failed",
    }
    assert len(run.tests) == 14
    assert run.message(name("test_fails")) == "assert (1 + 1) == 3"
    assert run.message(name("test_setup")) == "setup: RuntimeError: no set-up"
    assert run.message(name("test_skips")) == "not here"
    assert run.message(name("test_xfails")) == "expected failure: known"
    assert run.log(name("test_fails")).count("said before\n") == 1
    failure = run.tests[name("test_fails")]
    assert (failure["file"], failure["line"]) == ("test_a.py", 17)
    assert run.problems == []


def test_statuses_are_pytests(project, run_pytest, any_python):
    project.write("test_a.py", KINDS_OF_TEST)
    run = run_pytest(status=1)
    check_kinds_of_test(run)
    assert {"python", "pytest"} <= set(run.result["versions"])


@pytest.mark.integration
def test_the_oldest_python(project, run_pytest, fetch_python):
    project.write("test_a.py", KINDS_OF_TEST)
    run = run_pytest("-n2", "--junitxml=a.xml", python=fetch_python("oldest"), status=1)
    check_kinds_of_test(run)
    assert run.result["versions"]["python"].startswith("3.9.")


def test_subtests_of_the_plugin(project, run_pytest):
    pytest.importorskip("pytest_subtests")
    project.write(
        "test_a.py",
        """
        import pytest
        def test_one_fails(subtests):
            for i in range(3):
                with subtests.test(i=i):
                    assert i != 1
        def test_one_skips(subtests):
            with subtests.test():
                pytest.skip()
        """,
    )
    run = run_pytest("--junitxml=a.xml", plugins=["pytest_subtests"], status=1)
    assert run.not_passed == {"pytest::test_a.py::test_one_fails": "failed"}
    assert "(i=1)" in run.log("pytest::test_a.py::test_one_fails")
    assert run.problems == []


def test_an_expected_failure_is_no_forbidden_skip(project, run_pytest):
    project.write("test_a.py", "import pytest\ndef test_a(): pytest.xfail()\ndef test_b(): pass\n")
    run = run_pytest(options=["--skips", "fail"])
    assert list(run.statuses.values()) == ["skipped", "passed"]


def test_a_test_that_ends_its_process_costs_one_test(project, run_pytest, any_python):
    project.write(
        "test_a.py",
        """
        import contextlib, ctypes, os, pytest
        def test_crashes():
            print("last words")
            ctypes.string_at(0)
        def test_after_a_crash(): pass
        def test_exits(): os._exit(0)
        def test_after_an_exit(): pass
        def test_stops_pytest(): pytest.exit("enough")
        def test_closes_its_streams():
            os.close(1)
            os.close(2)
        def test_mocks_os(monkeypatch):
            print("to be passed on")
            monkeypatch.setattr(os, "write", None)
        def test_mocks_json(monkeypatch): monkeypatch.setattr("json.dumps", None)
        def test_writes_everywhere():
            for descriptor in range(3, 30):
                with contextlib.suppress(OSError):
                    os.write(descriptor, b"\\x1e{")
        def test_last(): pass
        """,
    )
    run = run_pytest(status=1)
    name = "pytest::test_a.py::test_{}".format
    assert set(run.not_passed) == {name("crashes"), name("exits"), name("stops_pytest")}
    assert run.outcomes(name("crashes")) == ["crashed"]
    assert run.message(name("crashes")) == "killed by SIGSEGV"
    assert "last words" in run.log(name("crashes"))
    assert "line 4 in test_crashes" in run.log(name("crashes"))
    assert "pluggy" not in run.log(name("crashes"))
    assert "enough" in run.message(name("stops_pytest"))


@pytest.mark.parametrize("end", ["ctypes.string_at(0)", "os.kill(os.getpid(), signal.SIGXCPU)"])
def test_the_stack_of_the_test_comes_before_those_of_other_threads(project, run_pytest, end):
    project.write(
        "test_a.py",
        f"""
        import ctypes, os, signal, threading
        def serves(): threading.Event().wait()
        def test_ends():
            threading.Thread(target=serves, daemon=True).start()
            {end}
        """,
    )
    log = run_pytest(status=1).log("pytest::test_a.py::test_ends")
    assert log.index(" in test_ends") < log.index("Thread 0x")


def test_a_timeout_shows_the_stack_and_the_children(project, run_pytest):
    Clock(project)
    project.script("ptxas", "echo 300 >$SKIP; kill -STOP $$")
    project.write(
        "test_a.py",
        """
        import ctypes, pytest
        @pytest.mark.timeout(300)
        def test_compiles():
            print("compiling")
            ctypes.PyDLL(None).system(b"exec ./ptxas")  # holds the GIL
        def test_next(): pass
        """,
    )
    run = run_pytest(status=1)
    name = "pytest::test_a.py::test_compiles"
    assert run.not_passed == {name: "failed"}
    assert run.outcomes(name) == ["timeout"]
    assert run.message(name).endswith("still running: ptxas")
    assert "line 5 in test_compiles" in run.log(name)
    assert "compiling" in run.log(name)


def test_a_file_that_cannot_be_collected_costs_that_file(project, run_pytest, any_python):
    project.write("test_absent.py", "\nimport os\nimport no_such_module\n")
    project.write("test_crash.py", "import ctypes\nctypes.string_at(0)\n")
    project.write("test_exit.py", "raise SystemExit(0)\n")
    project.write("test_good.py", "def test_good(): pass\n")
    project.write("test_skipped.py", "import pytest\npytest.importorskip('no_such_module')\n")
    project.write("test_syntax.py", "def test_(:\n")
    run = run_pytest(status=1)
    assert run.statuses == {
        "pytest::test_absent.py": "failed",
        "pytest::test_crash.py": "failed",
        "pytest::test_exit.py": "failed",
        "pytest::test_good.py::test_good": "passed",
        "pytest::test_skipped.py": "skipped",
        "pytest::test_syntax.py": "failed",
    }
    assert "No module named 'no_such_module'" in run.message("pytest::test_absent.py")
    assert run.tests["pytest::test_absent.py"]["line"] == 2
    assert run.outcomes("pytest::test_crash.py") == ["crashed"]
    assert "line 2 in <module>" in run.log("pytest::test_crash.py")
    assert run.problems == []


@pytest.mark.parametrize(
    "arguments, conftest, status, cause",
    [
        ("--no-such-option", "", 2, "unrecognized arguments: --no-such-option"),
        ("absent.py", "", 2, "not found: absent.py"),
        ("--pdb", "", 2, "--pdb needs a terminal"),
        ("-n many", "", 2, "-n must be a number"),
        ("--setup-plan", "", 2, "runs no test"),
        ("--reruns=100000", "", 2, "reruns must be"),
        ("-k nothing", "", 1, "has no tests"),
        ("broken.py::test_b", "", 1, "no_such_module"),
        ("", "import no_such_module", 1, "no_such_module"),
        ("", "def pytest_collection_modifyitems(): 1 / 0", 1, "ZeroDivisionError"),
    ],
)
def test_a_suite_that_cannot_start_says_why(project, arguments, conftest, status, cause):
    project.write("conftest.py", conftest)
    project.write("test_a.py", "def test_a(): pass\n")
    project.write("broken.py", "import no_such_module\n")
    command = [sys.executable, "-m", "pytest", *arguments.split()]
    assert cause in project.gridci("test", "--", *command, status=status).stdout


def test_a_test_that_another_breaks_has_failed_and_its_sequence_repeats_it(project, run_pytest):
    project.write(
        "test_a.py",
        """
        poisoned = []
        def test_before(): pass
        def test_poisons(): poisoned.append(True)
        def test_between(): pass
        def test_suffers(): assert not poisoned
        """,
    )
    run = run_pytest("--junitxml=mine.xml", status=1)
    name = "pytest::test_a.py::test_suffers"
    assert run.not_passed == {name: "failed"}
    assert run.tests[name]["attempts"][0]["after"] == ["pytest::test_a.py::test_poisons"]
    assert 'failures="1" skipped="0" tests="4"' in (project / "mine.xml").read_text()
    sequence = project / run.output.split("--sequence ")[1].split()[0]
    project.write("sequence", sequence.read_text())
    assert run_pytest(options=["--sequence", "sequence"], status=1).not_passed == {name: "failed"}


def test_listing_repeating_and_choosing(project, run_pytest):
    project.write(
        "test_a.py",
        """
        import pytest, unittest
        @pytest.fixture
        def fresh(): return []
        def test_one(fresh):
            fresh.append(1)
            assert fresh == [1]
        class TestTwo(unittest.TestCase):
            def test_two(self): pass
        def test_unwanted(): assert False
        """,
    )
    listed = project.json("test", "--list", "--", sys.executable, "-m", "pytest")["tests"]
    assert len(listed) == 3
    run = run_pytest(options=["--repeat", "3", "--tests", "*_one", "--tests", "*_two"])
    assert {name: run.outcomes(name) for name in run.tests} == dict.fromkeys(
        listed[:2], ["passed"] * 3
    )


def test_a_test_that_is_out_of_time_unwinds_first(project, run_pytest, any_python):
    Clock(project, stopped=True)
    project.write(
        "test_a.py",
        """
        import os, time, pytest
        @pytest.fixture
        def server():
            os.mkdir("server")
            yield
            os.rmdir("server")
        def hold_the_lock(hangs):
            os.mkdir("lock")
            try:
                if hangs: os.system("elapse 1"), time.sleep(600)
            finally: os.rmdir("lock")
        @pytest.mark.timeout(1)
        def test_hangs(server): hold_the_lock(True)
        @pytest.mark.xfail
        @pytest.mark.timeout(1)
        def test_hangs_as_expected(server): hold_the_lock(True)
        def test_next(server): hold_the_lock(False)
        """,
    )
    run = run_pytest(plugins=["pytest_timeout"], status=1)
    assert [run.outcomes(name) for name in run.tests] == [["timeout"], ["skipped"], ["passed"]]
    assert "in hold_the_lock" in run.log("pytest::test_a.py::test_hangs")
    assert run.problems == []


def test_recorded_properties_reach_gridcis_junit(project, run_pytest):
    project.write("test_a.py", "def test_a(record_property): record_property('tile', 64)\n")
    assert run_pytest().junit.find(".//property").attrib == {"name": "tile", "value": "64"}


def test_gridcis_temporary_folder_is_not_collected_where_it_lies_in_the_project(project):
    project.write("test_a.py", "def test_a(): pass")
    project.write(
        "conftest.py",
        """
        import os, pathlib
        pathlib.Path(os.environ["GRIDCI_WORKER"], "test_stray.py").write_text("def test_b(): pass")
        """,
    )
    run = project.test("--", sys.executable, "-m", "pytest", env={"TMPDIR": str(project.folder)})
    assert run.statuses == {"pytest::test_a.py::test_a": "passed"}


def test_a_folder_whose_name_is_no_text(project):
    folder = project / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    (folder / "test_a.py").write_text("def test_a(tmp_path): pass\n")
    for more in ([], ["-n2"]):
        command = ["--out", project / "out", "--", sys.executable, "-m", "pytest", *more]
        project.gridci("test", *command, cwd=folder, env={"TMPDIR": str(folder)})
