"""Cells that share a name are still two cells."""

import json
import xml.etree.ElementTree as xml

import pytest
from nights import failed, passed

OLD, NEW = {"gpu": "h100", "py": "3.11"}, {"gpu": "h100", "py": "3.12"}


def verdicts(report):
    return {cell["name"]: cell["verdict"] for cell in report["cells"]}


def check(history, cells, status):
    plan = {"result": "success", "outputs": {"cells": json.dumps(cells)}}
    needs = json.dumps({"plan": plan, "cells": {"result": "success"}})
    return history.report("--import", "in", "--needs", needs, "--check", status=status)


def test_a_local_run_keeps_both_in_its_history_and_its_junit(project):
    project.configure({"t": "test ${{ matrix.n }} = 2"}, matrix={"n": [1, 2]}, name="${{ 'a' }}")
    project.gridci("run", status=1)
    report = project.json("report", "--check", status=1)
    assert verdicts(report) == {"a [n=1]": "failed", "a [n=2]": "passed"}
    junit = xml.parse(project / ".gridci/report/junit.xml").getroot()
    assert (junit.get("tests"), junit.get("failures")) == ("2", "1")


def test_both_are_one_run_and_keep_their_titles_when_one_runs_alone(history):
    history.add(0, "a", [passed("t")], matrix=OLD)
    history.add(0, "a", [passed("t")], matrix=NEW, minute=1)
    assert verdicts(history.report()) == {"a [py=3.11]": "passed", "a [py=3.12]": "passed"}
    history.add(1, "a", [failed("t")], matrix=OLD)
    report = history.report()
    assert verdicts(report)["a [py=3.11]"] == "failed"
    assert (
        f"--cell '{json.dumps(OLD, separators=(',', ':'))}'" in report["new-failures"][0]["bisect"]
    )


def test_a_retry_of_one_does_not_pass_the_other(history):
    history.add(0, "a", [failed("t")], matrix=OLD, run={"id": "7", "attempt": 1})
    history.add(0, "a", [passed("t")], matrix=NEW, run={"id": "7", "attempt": 2})
    report = check(history, [{"name": "a", "matrix": matrix} for matrix in (OLD, NEW)], status=1)
    assert verdicts(report) == {"a [py=3.11]": "failed", "a [py=3.12]": "passed"}


@pytest.mark.parametrize("cells", [["a", "a"], [{"name": "a", "matrix": m} for m in (OLD, NEW)]])
def test_the_result_of_one_is_not_that_of_the_other(history, cells):
    history.add(0, "a", [passed("t")], matrix=NEW)
    assert sorted(verdicts(check(history, cells, status=3)).values()) == ["missing", "passed"]


def test_two_that_left_nothing_are_both_missing(history):
    report = check(history, [{"name": "a", "matrix": matrix} for matrix in (OLD, NEW)], status=3)
    assert verdicts(report) == {"a [py=3.11]": "missing", "a [py=3.12]": "missing"}


def test_a_planned_cell_is_known_by_its_values_under_another_name(history):
    history.add(0, "as the runner named it", [passed("t")], matrix=dict(reversed(OLD.items())))
    report = check(history, [{"name": "a", "matrix": OLD}], status=0)
    assert verdicts(report) == {"as the runner named it": "passed"}
