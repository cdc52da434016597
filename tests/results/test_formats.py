"""Results read back whole. Project.test also replays the journal of every run that a test makes."""

import json
from pathlib import Path

SAMPLES = Path(__file__).parent / "samples"


def test_a_result_of_the_first_release_reads_back_unchanged(project):
    stored = json.loads((SAMPLES / "result_1.json").read_text())
    assert project.replay(SAMPLES / "result_1.json") == stored


def test_a_journal_of_the_first_release_gives_the_same_tests_steps_and_verdict(project):
    stored = json.loads((SAMPLES / "result_1.json").read_text())
    replayed = project.replay(SAMPLES / "events_1.jsonl")
    assert {test["status"] for test in stored["tests"]} == {"passed", "flaky", "failed", "skipped"}
    for key in ("cell", "tests", "steps", "problems", "verdict"):
        assert replayed[key] == stored[key]


def test_a_journal_that_lost_a_failure_is_no_pass(project):
    project.configure({"bad": "false", "good": "true"})
    lines = (project.test(status=1).folder / "events.jsonl").read_text().splitlines(keepends=True)
    kept = [line for line in lines if '"outcome"' not in line or "bad" not in line]
    assert len(kept) == len(lines) - 1
    assert project.replay(project.write("cut.jsonl", "".join(kept)))["verdict"] == "interrupted"
