"""The history's file, and what is imported into it."""

import json
import os
import resource
import shutil
import signal
import sqlite3
import zlib
from contextlib import closing

import pytest
from harness import eventually, obey_permissions
from nights import failed, passed, write_result

DATABASE = ".gridci/history.db"


def test_importing_twice_changes_nothing(history):
    history.series("a", [passed("t")], [failed("t", log="why")])
    first, before = history.report(), history.dump()
    shutil.copytree(history.project / "in", history.project / "copy")
    assert history.report("--import", "copy") == first and history.dump() == before


def test_the_order_of_importing_does_not_matter(history):
    folders = [history.add(n, c, [(failed if n else passed)("t")]) for n in range(3) for c in "ab"]
    backwards = history.project.json("report", "--db", "other.db", "--import", *folders[::-1])
    assert backwards == history.report() and backwards["run"]["number"] == 3


def test_a_night_like_the_last_stores_nothing_for_each_test(history):
    tests = [passed(f"py::test_{number}") for number in range(500)]
    history.add(0, "a", tests)
    history.report()
    rows = len(history.dump())
    history.add(1, "a", tests)
    history.report()
    assert len(history.dump()) == rows + 3  # the run, its result, and one text of times


def test_old_logs_are_pruned_and_statuses_kept(history):
    history.project.configure({"t": "true"}, keep_logs=10)
    for night in 0, 20, 25:
        history.add(night, "a", [failed("t", log=f"log {night}")])
    history.report()
    assert history.query("SELECT text FROM logs") == [("log 20",), ("log 25",)]
    report = history.project.json("report", "--keep-logs", "1")
    assert history.query("SELECT text FROM logs") == [("log 25",)]
    assert report["still-failing"][0]["first-bad"]["number"] == 1


def test_a_result_from_a_wrong_clock_prunes_nothing(history):
    history.add(0, "a", [failed("t", log="kept")])
    history.add(100_000, "a", [passed("t")])
    history.report()
    assert history.query("SELECT text FROM logs") == [("kept",)]


def test_a_long_log_keeps_its_ends_and_one_outside_the_folder_is_not_read(history):
    secret = history.project.write("secret", "hunter2")
    tests = [failed("long", log="first\n" + "filler\n" * 50_000 + "last")]
    for name in "../../secret", str(secret), "link":
        tests.append({"id": name, "status": "failed", "attempts": [{"log": name}]})
    (history.add(0, "a", tests) / "link").symlink_to(secret)
    history.report()
    ((log,),) = history.query("SELECT text FROM logs")
    log = zlib.decompress(log[4:]).decode()
    assert log.startswith("first") and log.endswith("last") and len(log) < 20_000


def test_writers_take_turns(history):
    folders = [history.add(0, f"cell-{number}", [passed("t")]) for number in range(6)]
    writers = [history.project.start("report", "--import", folder) for folder in folders]
    assert [writer.communicate()[1] for writer in writers] == [""] * 6
    assert len(history.project.json("report")["cells"]) == 6
    assert history.query("SELECT count(*) FROM runs") == [(1,)]


def test_a_writer_that_is_killed_damages_nothing(history):
    project = history.project
    history.add(0, "a", [passed("t")])
    history.report()
    before = history.dump()
    later = write_result(project / "later", 1, "a", [failed("t")])
    with closing(sqlite3.connect(project / DATABASE)) as reader:
        # While a reader holds the file, the writer gets as far as its commit and no further.
        reader.executescript("BEGIN; SELECT * FROM runs;")
        with project.start("report", "--import", later) as writer:
            assert eventually((project / f"{DATABASE}-journal").exists)
            writer.kill()
    assert project.json("report")["verdict"] == "passed" and history.dump() == before
    assert project.json("report", "--import", later)["verdict"] == "failed"


def test_a_full_disk_is_an_error_and_damages_nothing(history):
    history.add(0, "a", [passed("t")])
    history.report()
    before, size = history.dump(), (history.project / DATABASE).stat().st_size

    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    history.add(1, "a", [passed(f"test {number}") for number in range(2000)])
    process = history.project.gridci("report", "--import", "in", status=3, preexec_fn=fill_disk)
    assert "history.db: " in process.stderr and history.dump() == before


def test_a_history_that_cannot_be_written_can_be_read(history):
    history.add(0, "a", [passed("t")])
    report = history.report()
    for path in DATABASE, ".gridci":
        (history.project / path).chmod(0o555)
    assert history.project.json("report", preexec_fn=obey_permissions) == report
    history.add(1, "a", [passed("t")])
    assert "readonly" in history.project.refuses(
        "report", "--import", "in", preexec_fn=obey_permissions
    )
    (history.project / ".gridci").chmod(0o755)


def test_a_slow_reader_of_the_page_blocks_no_writer(history):
    history.add(0, "a", [failed(f"test {number}", log="x" * 9000) for number in range(30)])
    history.report()
    with history.project.start("report", "--format", "html") as slow:
        slow.stdout.read(1)
        with closing(sqlite3.connect(history.project / DATABASE, timeout=0)) as writer:
            writer.execute("BEGIN EXCLUSIVE")
        assert slow.stdout.read().endswith("</html>\n")


@pytest.mark.parametrize(
    "script, words",
    [
        ("PRAGMA user_version = 99", "written by a newer gridci"),
        ("PRAGMA application_id = 0", "database of some other program"),
        (None, "move it away"),
    ],
)
def test_a_file_that_is_not_this_history_is_left_alone(history, script, words):
    project = history.project
    history.add(0, "a", [passed("t")])
    history.report()
    if script:
        with closing(sqlite3.connect(project / DATABASE)) as database:
            database.executescript(script)
    else:
        project.write(DATABASE, "notes\n" * 100)
    before = (project / DATABASE).read_bytes()
    assert words in project.refuses("report", "--import", "in")
    project.configure({"t": "true"})
    output = project.gridci("run").stdout
    assert "this run is not in the history" in output and "report.html" in output
    assert (project / DATABASE).read_bytes() == before


@pytest.mark.parametrize(
    "change, words",
    [
        ({"format": 2}, "its format is '2', and this gridci reads format 1"),
        ({"format": "1"}, "must be a number"),
        ({"verdict": "pased"}, "did you mean 'passed'"),
        ({"cell": {}}, "has no 'name'"),
        ({"tests": {}}, "needs a list 'tests'"),
        ({"tests": [{"status": "passed"}]}, "entry 1 of 'tests' has no 'id'"),
        (None, "invalid JSON"),
    ],
)
def test_a_damaged_result_is_named_and_nothing_is_imported(history, change, words):
    history.add(0, "good", [passed("t")])
    path = history.add(0, "bad", [passed("t")]) / "result.json"
    text = path.read_text()
    path.write_text(json.dumps(json.loads(text) | change) if change else text[:-9])
    message = history.project.refuses("report", "--import", "in")
    assert "in/0002/result.json" in message and words in message
    assert history.query("SELECT * FROM results") == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_result_as_an_editor_saves_it(history, encoding):
    folder = write_result(history.project / "résultats du soir", 0, "é", [passed("t")])
    text = json.dumps(json.loads((folder / "result.json").read_text()), indent="\t")
    (folder / "result.json").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    report = history.report("--import", folder, "--db", "mé moire.db", env={"LC_ALL": "C"})
    assert report["cells"][0]["name"] == "é"


def test_a_killed_cell_is_read_from_its_journal(history):
    project = history.project
    project.configure({"good": "true", "bad": "echo oops; false"})
    project.test(status=1)
    os.remove(project / "out/result.json")
    journal = project / "out/events.jsonl"
    journal.write_bytes(journal.read_bytes()[:-9])
    report = history.report("--import", "out")
    assert report["no-result"][0]["state"] == "interrupted"
    assert report["cells"][0]["passed"] == 1 and report["new-failures"][0]["log"] == "oops"


def test_the_folder_of_a_run_is_imported_without_its_merged_junit(history):
    project = history.project
    project.configure({"t": "true"}, matrix={"n": [1, 2]})
    project.gridci("run", "--out", "out")
    before = history.dump()
    assert len(history.report("--import", "out")["cells"]) == 2 and history.dump() == before


@pytest.mark.parametrize(
    "arguments, words",
    [
        ("--db none.db", "there is no history at none.db"),
        ("--import nowhere", "no file or folder 'nowhere'"),
        ("--import empty", "no result.json, events.jsonl, JUnit or benchmark file in 'empty'"),
        ("--format htlm", "did you mean 'html'"),
        ("--json --format html", "do not go together"),
        ("--compare 1", "takes two runs"),
        ("--compare 1 latest~5", "no run is called 'latest~5'"),
        ("--workflow ci.yml", "go with --fetch"),
        ("--name a", "goes with --import"),
        ("--base main", "goes with --import"),
        ("--by gpu", "go with --format coverage"),
        ("--format coverage --by gpu", "these cells have none"),
        ("--format coverage --group (", "takes a regular expression"),
        ("--since 30d", "goes with --format cost"),
        ("--format cost --since 30", "such as 30d"),
    ],
)
def test_wrong_calls(history, arguments, words):
    history.add(0, "a", [passed("t")])
    history.report()
    (history.project / "empty").mkdir()
    assert words in history.project.refuses("report", *arguments.split())
