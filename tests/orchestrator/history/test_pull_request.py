"""--base: whose failure it is."""

import pytest
from nights import failed, flaky, passed, raised, write_result

DATABASE = ".gridci/history.db"


def race(name):
    attempt = flaky(name)["attempts"][0]
    return {"id": name, "status": "failed", "attempts": [attempt]}


@pytest.fixture
def nights(history):
    for night in range(10):
        racy = flaky if night in (2, 6) else passed
        tests = [passed("new"), failed("old", "stale"), failed("worse", "stale")]
        tests += [racy("racy"), racy("racy and wrong"), *[passed("gone")] * (night < 5)]
        history.add(night, "a", tests, run={"id": str(night + 1), "branch": "main"})
    history.add(10, "a", [failed("new")], run={"id": "11", "branch": "release"})
    history.report()
    return history.project


def check(project, tests, *options, base="main", status=1):
    # A fork's branch may be called main too.
    write_result(project / "pull", 11, "a", tests, run={"id": "77", "branch": "main"})
    arguments = "--import", "pull", "--check", "--base", base, *options
    return (project.gridci if options else project.json)("report", *arguments, status=status)


def failures():
    tests = [failed("new"), failed("old", "stale"), failed("worse", "a crash")]
    return [*tests, race("racy"), failed("racy and wrong", "no such op")]


def named(report, section):
    return sorted(test for entry in report[section] for test in entry["tests"])


@pytest.mark.parametrize("base", ["main", "refs/heads/main", "a branch with no nights"])
def test_each_failure_is_new_or_the_bases_or_a_known_flake(nights, base):
    before = (nights / DATABASE).read_bytes()
    report = check(nights, failures(), base=base)
    assert raised(report) == {"new-failures", "still-failing", "known-flaky"}
    assert named(report, "new-failures") == ["new", "racy and wrong", "worse"]
    assert (named(report, "still-failing"), named(report, "known-flaky")) == (["old"], ["racy"])
    assert "2 of 10" in report["known-flaky"][0]["on-base"]
    assert (nights / DATABASE).read_bytes() == before


def test_the_base_is_the_branch_that_was_named(nights):
    assert named(check(nights, [failed("new")], base="release"), "still-failing") == ["new"]


def test_failures_that_are_not_its_own_still_fail_the_check(nights):
    summary = check(nights, [failed("old", "stale"), race("racy")], "--format", "markdown").stdout
    assert "No new failures, 1 known to be flaky, 1 already failing on the base branch." in summary


@pytest.mark.parametrize("state", ["absent", "no database", "cut short"])
@pytest.mark.parametrize("test, status", [(passed, 0), (failed, 1)])
def test_the_verdict_needs_no_history(nights, state, test, status):
    path = nights / DATABASE
    path.write_bytes(path.read_bytes()[:9000] if state == "cut short" else b"notes\n" * 99)
    if state == "absent":
        path.unlink()
    process = check(nights, [test("new")], "--format", "markdown", status=status)
    assert ("The base branch has no history" in process.stdout) == bool(status)
    assert ("warning" in process.stderr) == path.exists() == (state != "absent")
