"""The examples and the tables of docs/health.md."""

import json
import re
import shlex

from harness import ROOT
from manual import example
from mocks import Nvidia, health

PAGE, REFERENCE = "docs/health.md", "docs/reference/health.md"


def test_the_commands_pass_on_the_machine_that_they_ask_for(project):
    Nvidia(project, count=4)
    project.configure({}, name="cuda-f16", device="auto", health_checks={"burn": "off"})
    for line in example(PAGE, "sh", "gridci health").splitlines():
        assert "cuda: healthy" in project.gridci(*shlex.split(line, comments=True)[1:]).stdout


def test_the_project_file_overrules_its_checks(project):
    Nvidia(project).set(slowdowns=0x40, uncorrected=1)
    project.write("gridci.yml", example(PAGE, "yaml", "health-checks"))
    assert health(project, status=3).troubles == {("throttling", 0): "fail"}
    project.write("gridci.yml", example(PAGE, "yaml", "health-checks").replace(": fail", ": off"))
    assert health(project).troubles == {("jit", None): "warn"}


def test_the_json_is_what_is_printed(project):
    Nvidia(project).set(remap_pending=1)
    report = health(project)
    checks = [{**check, "seconds": 0} for check in report.named("remapping")]
    assert {**report.document, "checks": checks} == json.loads(
        example(REFERENCE, "json", "verdict")
    )


def test_the_checks_that_can_be_overruled_are_those_that_are_described():
    source = (ROOT / "matrix/project/health_checks.c").read_text()
    known = re.findall(r'"([\w-]+)"', source.split("check_names[] = {")[1].split("}")[0])
    tables = (ROOT / REFERENCE).read_text().split("## The checks")[1].split("## Back ends")[0]
    assert sorted(known) == sorted(re.findall(r"^\| `([\w-]+)`", tables, re.MULTILINE))
