"""Which tests run, in what order, and how often."""

import json

import pytest


def programs(project, bodies, **keys):
    for name, body in bodies.items():
        project.script(f"bin/{name}", f"echo '{name}' >> order\n{body}")
    project.configure([{"name": "s", "programs": "bin/*"}], **keys)


def names(run):
    return [test.removeprefix("s::bin/") for test in run.tests]


def test_only_star_and_question_mark_are_special(project):
    programs(project, dict.fromkeys(["a[1]", "a1", "b[1]", "b[22]"], "true"))
    assert names(project.test("--tests", "*a[1]", "--tests", "s::bin/b[?]")) == ["a[1]", "b[1]"]


def test_list_runs_nothing_and_keeps_the_last_results(project):
    programs(project, {"a": "true", "b": "true"})
    project.test()
    before = (project / "out/result.json").read_text(), (project / "order").read_text()
    assert project.gridci("test", "--list", "--out", "out").stdout == "s::bin/a\ns::bin/b\n"
    assert project.json("test", "--list", "--tests", "*b") == {"tests": ["s::bin/b"]}
    assert ((project / "out/result.json").read_text(), (project / "order").read_text()) == before


def test_list_fails_for_a_suite_without_tests(project):
    programs(project, {})
    assert "has no tests" in project.gridci("test", "--list", status=1).stderr


def test_failed_runs_what_failed_last_time(project):
    programs(project, {"a": "true", "b": "test -e fixed", "bb": "true"})
    assert "no earlier run" in project.refuses("test", "--failed", "--out", "out")
    project.test(status=1)
    project.write("fixed", "")
    assert names(project.test("--failed")) == ["b"]
    assert "no test failed last time" in project.refuses("test", "--failed", "--out", "out")


def test_failed_keeps_a_failure_until_it_has_run_again(project):
    bodies = {name: f"test -e {name}-fixed" for name in "abc"} | {"d": "true"}
    programs(project, bodies, setup=[{"run": "test ! -e typo"}])
    seed = project.test(status=1).result["seed"]
    project.write("a-fixed", "")
    project.test("--tests", "*a", "--tests", "*d")
    project.write("typo", "")
    assert not project.test("--failed", status=1).tests
    (project / "typo").unlink()
    again = project.test("--failed", "--fail-fast", "--workers", 1, status=1)
    assert (names(again), again.result["seed"]) == (["b", "c"], seed)
    assert names(project.test("--failed", status=1)) == ["b", "c"]

    project.write("b-fixed", "")
    (project / "bin/c").unlink()
    assert names(project.test("--failed")) == ["b"]
    assert "no test failed last time" in project.refuses("test", "--failed", "--out", "out")


def test_failed_repeats_all_of_a_shards_failures_and_those_in_quarantine(project):
    overrides = [{"tests": "*a", "quarantine": True}]
    programs(project, dict.fromkeys("abcd", "false"), overrides=overrides)
    for options in (), ("--failed",):
        assert names(project.test("--shard", "1/2", *options, status=1)) == ["a", "c"]


def test_fail_fast_waits_for_reruns_and_lists_the_rest_as_not_run(project):
    programs(project, {"a": "true", "b": "false", "c": "true"}, workers=1, reruns=1)
    run = project.test("--fail-fast", status=1)
    assert list(run.statuses.values()) == ["passed", "failed", "not-run"]
    assert (project / "order").read_text().split() == ["a", "b", "b"]


def test_repeat_stops_at_a_failure(project):
    programs(project, {"steady": "true", "third": "test $(grep -c third order) != 3"})
    run = project.test("--repeat", 5, status=1)
    assert run.outcomes("s::bin/steady") == ["passed"] * 5
    assert run.outcomes("s::bin/third") == ["passed", "passed", "failed"]


def test_each_test_lands_in_exactly_one_shard(project):
    programs(project, {f"t{n:02}": "true" for n in range(10)})
    shards = [names(project.test("--shard", f"{n}/3")) for n in (1, 2, 3)]
    assert sorted(sum(shards, [])) == [f"t{n:02}" for n in range(10)]
    assert sorted(map(len, shards)) == [3, 3, 4]


def test_timings_balance_the_shards(project):
    seconds = {"a": 1, "b": 1, "c": 1, "long": 3}
    programs(project, dict.fromkeys(seconds, "true"))
    tests = [{"id": f"s::bin/{name}", "seconds": value} for name, value in seconds.items()]
    project.write("timings.json", json.dumps({"tests": tests}))
    shards = [names(project.test("--shard", f"{n}/2", "--timings", "timings.json")) for n in (1, 2)]
    assert shards == [["long"], ["a", "b", "c"]]


def test_the_longest_of_the_last_run_start_first(project):
    programs(project, dict.fromkeys("abcz", "true"), workers=2)
    project.test()
    events = [json.loads(line) for line in (project / "out/events.jsonl").read_text().splitlines()]
    slow = [{**e, "seconds": 9999} if e.get("id") == "s::bin/z" else e for e in events]
    project.write("out/events.jsonl", "".join(json.dumps(event) + "\n" for event in slow))
    project.test()
    started = (project / "out/events.jsonl").read_text().split('"attempt-started"')[1]
    assert "s::bin/z" in started.splitlines()[0]


@pytest.mark.parametrize(
    "options, words",
    [
        (["--shard", "3/2"], "I from 1 to N"),
        (["--repeat", "often"], "'often'"),
        (["--timings", "gridci.yml"], "timings need a list 'tests'"),
        (["--timings", "missing"], "missing"),
        (["--as", "program", "--", "true"], "did you mean 'programs'"),
        (["--timeout", "soon"], "'soon'"),
    ],
)
def test_a_wrong_option_is_refused_before_the_last_results_are_touched(project, options, words):
    programs(project, {"a": "true"})
    project.test()
    assert words in project.refuses("test", "--out", "out", *options)
    assert (project / "out/result.json").exists()


def test_a_result_says_when_tests_were_left_out_by_choice(project):
    programs(project, {"a": "true", "b": "true"})
    assert project.test("--tests", "*a").result["partial"]
    assert "partial" not in project.test("--shard", "1/2").result
