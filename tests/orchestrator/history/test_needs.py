"""--needs and --check: the required check, and the nightly workflow's report."""

import json
import xml.etree.ElementTree as xml

import pytest
from nights import failed, machine_fault, passed


def needs(cells, result="success", **others):
    plan = {"result": "success", "outputs": {"cells": json.dumps(cells)}}
    jobs = {name: {"result": result} for name, result in {"cells": result, **others}.items()}
    return "--needs", json.dumps({"plan": plan, **jobs})


@pytest.mark.parametrize(
    "test, context, status, section",
    [
        (passed, needs(["a"]), 0, "cells"),
        (failed, needs(["a"], "failure"), 1, "new-failures"),
        (passed, needs(["a", "b"], "failure"), 3, "no-result"),
        (passed, needs(["a"], "failure"), 1, "failed-jobs"),
        (passed, needs(["a"], lint="failure"), 1, "failed-jobs"),
        (passed, needs(["a"], lint="cancelled"), 3, "failed-jobs"),
        (None, needs([], "skipped"), 0, "run"),
        (None, needs(["a (1/2)"]), 3, "no-result"),
        (None, ("--needs", '{"plan": {"result": "failure"}}'), 1, "failed-jobs"),
        (None, ("--needs", '{"plan": {"result": "success"}}'), 3, "no-result"),
    ],
)
def test_the_verdict(history, test, context, status, section):
    if test:
        history.add(0, "a", [test("t")])
    assert history.report("--import", "in", *context, "--check", status=status)[section]


def test_without_check_a_red_report_exits_0(history):
    history.add(0, "a", [failed("t")])
    assert history.report()["verdict"] == "failed"


def test_the_latest_attempt_counts_and_all_formats_are_written(history):
    history.add(0, "a", [passed("t")], run={"id": "77", "attempt": 2})
    history.add(0, "a", [], run={"id": "77", "attempt": 1}, **machine_fault("no device"))
    history.add(0, "b", [failed("t", log="why")], run={"id": "77", "attempt": 1})
    report = history.report(*needs(["a", "b", "c"], "failure"), "--out", "site")
    assert [cell["verdict"] for cell in report["cells"]] == ["passed", "failed", "missing"]

    site = history.project / "site"
    assert json.loads((site / "report.json").read_text()) == report
    assert (site / "report.html").exists() and (site / "report.md").exists()
    junit = xml.parse(site / "junit.xml").getroot()
    assert [junit.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert junit.find(".//failure").text == "why"


def test_a_night_with_no_result_is_recorded_once(history):
    job = {"GITHUB_RUN_ID": "77", "GITHUB_SHA": "abcd", "GITHUB_REF_NAME": "main"}
    report, before = history.report(*needs(["a"], "failure"), env=job), history.dump()
    assert (report["run"]["id"], report["run"]["branch"]) == ("77", "main")
    assert history.report(*needs(["a"], "failure"), env=job) == report
    assert history.dump() == before


@pytest.mark.parametrize(
    "context, words",
    [("[]", "a map of jobs"), ('{"a": {}}', "no 'result'"), (needs(7)[1], "not a list of names")],
)
def test_a_wrong_context(project, context, words):
    assert words in project.refuses("report", "--needs", context)
