"""gridci bisect --metric. The tests give their own numbers, with noise, so none depends on time."""

import json
import textwrap

import pytest

MEASURE = """
    import json, os, random
    cost = float(open("cost").read()) * random.uniform(0.99, 1.01)
    metrics = [{"name": "time", "value": cost, "better": "lower"}]
    metrics += [{"name": "rate", "value": 1 / cost, "better": "higher"}]
    with open(os.environ["GRIDCI_METRICS"], "a") as file:
        print(*map(json.dumps, metrics), sep="\\n", file=file)
"""


def plant(commits, count, cost):
    project = commits.project
    project.write("measure.py", MEASURE)
    project.write("cost", "100")
    project.configure({"gemm": "/usr/bin/python3 -S measure.py", "other": "true"}, health=False)
    return commits.add(count, lambda n: {"cost": str(cost(n))})


def bisect(commits, metric, status=0):
    words = "bisect", "--json", "--local", "--good", commits[0], "--metric", metric
    process = commits.project.gridci(*words, status=status)
    return {**json.loads(process.stdout), "text": process.stderr}


@pytest.mark.parametrize("metric", ["time", "rate"])
def test_the_commit_with_most_of_the_slowdown_is_found(commits, metric):
    plant(commits, 8, lambda n: "broken" if n == 4 else 100 + 5 * (n >= 2) + 25 * (n >= 6))
    answer = bisect(commits, metric)
    assert (answer["first-bad"], commits.results(answer)[4]) == (commits[6], "skipped")
    assert f"gemm: {metric} {'+' if metric == 'time' else '-'}" in answer["text"]


def test_an_editable_install_of_the_checkout_is_neither_side(commits, project):
    load = f"import sys; sys.path.append('{project / 'src'}'); import mathy"
    project.write(
        "measure.py", load + textwrap.dedent(MEASURE).replace('open("cost").read()', "mathy.COST")
    )
    project.write("src/mathy.py", "COST = 100")
    project.configure({"gemm": "/usr/bin/python3 measure.py"}, health=False)
    commits.add(2, lambda n: {"src/mathy.py": f"COST = {100 * n}"})
    assert bisect(commits, "time")["first-bad"] == commits[2]


def test_a_bad_end_that_is_no_worse_blames_nothing(commits):
    answer = bisect(plant(commits, 4, lambda n: 100 - 5 * n), "time", status=1)
    assert (answer["outcome"], len(answer["probes"])) == ("bad-passes", 1)


def test_a_misspelled_metric_is_told_the_others(commits):
    answer = bisect(plant(commits, 2, lambda n: 100 + 20 * n), "tiem", status=1)
    assert "no metric 'tiem', only time, rate" in answer["text"]


def test_the_report_and_the_history_lead_to_the_slowdown(commits, project):
    plant(commits, 0, None)
    for count in [0] * 11 + [4]:
        commits.add(count, lambda n: {"cost": "150" if n >= 3 else "100"})
        project.gridci("run")
    lines = [finding["bisect"] for finding in project.json("report")["regressions"]]
    ends = f"--good {commits[0][:12]} --bad {commits[4][:12]}"
    assert f"gridci bisect --local {ends} --cell test --tests gemm --metric time" in lines
    assert project.json("bisect", "--local", "--metric", "time")["first-bad"] == commits[3]
