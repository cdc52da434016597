"""A history as the first release wrote it."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from harness import obey_permissions
from nights import failed, passed, raised


def write_first_schema(path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript((Path(__file__).parent / "samples/history_1.sql").read_text())


def test_a_pull_request_reads_the_first_schema_and_leaves_it_so(history):
    write_first_schema(history.project / "old.db")
    before = (history.project / "old.db").read_bytes()
    history.add(2, "h100", [failed("add")])
    assert history.report("--db", "old.db", "--base", "main")["still-failing"]
    assert (history.project / "old.db").read_bytes() == before


@pytest.mark.parametrize("mode", [0o644, 0o444])
def test_a_history_of_the_first_schema_opens_whole(history, mode):
    write_first_schema(history.project / "old.db")
    (history.project / "old.db").chmod(mode)
    report = history.report("--db", "old.db", preexec_fn=obey_permissions)
    assert raised(report) == {"new-failures", "flaky", "vanished", "runners", "changes"}
    assert report["new-failures"][0]["log"] == "expected 4, got 5"
    assert report["speed-ups"][0]["speed-up"] == 2


def test_the_migration_keeps_every_row_and_the_history_goes_on(history):
    (history.project / ".gridci").mkdir()
    write_first_schema(history.project / ".gridci/history.db")
    tables = [
        name for (name,) in history.query("SELECT name FROM sqlite_master WHERE type='table'")
    ]
    before = {table: history.query(f"SELECT * FROM {table}") for table in tables}
    history.report()
    assert history.query("PRAGMA user_version") == [(2,)]
    for table, rows in before.items():
        assert [row[: len(rows[0])] for row in history.query(f"SELECT * FROM {table}")] == rows
    history.add(2, "h100", [passed("add")], run={"id": "72", "branch": "main"})
    assert history.report()["fixed"][0]["last-bad"]["id"] == "71"
