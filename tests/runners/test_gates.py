"""What turns a cell red besides a failed test, and what does not."""

import json

import pytest

SHAKY = "test -e mark || { touch mark; exit 1; }"


@pytest.mark.parametrize(
    "suites, options, why",
    [
        ({"t": "exit 77"}, [], "no test ran: all were skipped"),
        ({"t": "true"}, ["--tests", "other"], "no test ran: none matches"),
        ({"t": "false"}, ["--quarantine", "on"], "no test ran: all that ran are in quarantine"),
        ([{"name": "t", "run": "true", "if": "false"}], [], "no test ran: the cell has none"),
        ([{"name": "t", "programs": "bin/*"}], [], "suite 't' has no tests: none found in bin/*"),
    ],
)
def test_a_cell_that_tested_nothing_is_red(project, suites, options, why):
    project.configure(suites)
    run = project.test(*options, status=1)
    assert run.problems[0].startswith(why)
    assert run.junit.find(".//error").get("message").startswith(why)


def test_an_empty_suite_is_red_beside_a_passing_one(project):
    project.configure([{"name": "none", "programs": "bin/*"}, {"name": "t", "run": "true"}])
    assert project.test(status=1).statuses == {"t": "passed"}


@pytest.mark.parametrize(
    "policy, script, status", [("skips", "exit 77", "skipped"), ("flaky", SHAKY, "flaky")]
)
def test_a_policy_changes_the_verdict_and_not_the_status(project, policy, script, status):
    project.configure({"t": script, "good": "true"}, reruns=1, **{policy: "fail"})
    run = project.test(status=1)
    assert run.not_passed == {"t": status}
    assert run.problems == [f"{policy} is 'fail', and 1 test was {status}: t"]


@pytest.mark.parametrize("script, status", [("exit 77", "skipped"), (SHAKY, "flaky")])
def test_no_policy_applies_to_a_quarantined_test(project, script, status):
    keys = {"skips": "fail", "flaky": "fail", "overrides": [{"tests": "t", "quarantine": True}]}
    project.configure({"t": script, "good": "true"}, reruns=1, **keys)
    assert project.test().not_passed == {"t": status}


def test_an_override_allows_one_skip(project):
    overrides = [{"tests": "t", "skips": "allow"}]
    project.configure({"t": "exit 77", "good": "true"}, skips="fail", overrides=overrides)
    assert project.test().not_passed == {"t": "skipped"}


def test_a_quarantined_failure_is_reported_and_leaves_the_cell_green(project):
    overrides = [{"tests": "known", "quarantine": True}]
    project.configure({"known": "false", "good": "true"}, overrides=overrides)
    run = project.test()
    assert run.not_passed == {"known": "failed"} and run.tests["known"]["quarantined"]
    assert "QUARANTINED known" in run.output
    assert run.junit.get("failures") == "0"


def test_min_tests_counts_those_that_ran(project):
    project.configure({"a": "true", "b": "true", "c": "exit 77"}, min_tests=3)
    assert project.test(status=1).problems == ["min-tests is 3, and only 2 tests ran"]
    project.test("--min-tests", 2)
    project.test("--tests", "a")


@pytest.mark.parametrize("of_the_cell", [1, 2])
def test_min_tests_of_a_suite(project, of_the_cell):
    project.script("bin/one", "true")
    suites = [{"name": "bins", "programs": "bin/*", "min-tests": 2}, {"name": "t", "run": "true"}]
    project.configure(suites, min_tests=of_the_cell)
    assert project.test(status=1).problems == ["min-tests is 2 for bins, and only 1 test ran"]


def shards(project, count, *options):
    for shard in range(1, count + 1):
        project.gridci("test", "--shard", f"{shard}/{count}", "--out", f"r/{shard}", *options)


def check(project, status):
    return project.gridci("report", "--import", "r", "--check", status=status).stdout


def test_a_shard_that_is_left_no_test_has_not_failed(project):
    project.configure({"t": "true"})
    shards(project, 2)
    check(project, 0)


def test_shards_that_together_tested_nothing_are_red(project):
    project.configure({"a": "exit 77", "b": "exit 77"})
    shards(project, 2)
    assert "no test ran in any shard" in check(project, 1)


def test_a_missing_shard_is_the_machines(project):
    project.configure({"a": "true", "b": "true"})
    project.gridci("test", "--shard", "1/2", "--out", "r/1")
    assert "1 of its 2 shards left no result" in check(project, 3)


def test_shards_that_were_split_differently_do_not_pass(project):
    for name in "abcd":
        project.script(f"bin/{name}", "true")
    project.configure([{"name": "p", "programs": "bin/*"}])
    times = [{"id": f"p::bin/{name}", "seconds": 9 if name == "b" else 1} for name in "abcd"]
    project.write("times.json", json.dumps({"tests": times}))
    project.gridci("test", "--shard", "1/2", "--out", "r/1")
    project.gridci("test", "--shard", "2/2", "--out", "r/2", "--timings", "times.json")
    assert "some tests ran in no shard" in check(project, 3)


def test_chosen_tests_need_to_be_in_only_one_cell(project):
    suites = [{"name": name, "run": "true", "if": f"matrix.part == '{name}'"} for name in "ab"]
    project.configure(suites, matrix={"part": ["a", "b"]})
    project.gridci("run", "--tests", "a")
    assert "no test ran in any cell" in project.gridci("run", "--tests", "c", status=1).stdout


def test_patterns_that_match_nothing_are_pointed_out(project):
    project.script("bin/one", "true")
    overrides = [{"tests": "*typo", "reruns": 1}, {"tests": "*one", "reruns": 1}]
    project.configure([{"name": "p", "programs": "bin/*"}], overrides=overrides)
    assert project.test().result["notes"] == ["the override for *typo matches no test of this cell"]
    assert "does not match p::bin/one" in project.test("--tests", "bin/one", status=1).output
