"""The results folder."""

import json
import os
import resource
import signal

import pytest
from harness import events, eventually
from planning import commit

SHAKY = "test -e mark || { touch mark; echo unlucky; exit 1; }"


def test_json_is_the_result_alone(project):
    project.configure({"t": "echo noise"}, matrix={"size": [8]})
    result = project.json("test", "--out", "out")
    assert result == json.loads((project / "out/result.json").read_text())
    assert (result["format"], result["cell"]["matrix"]) == (1, {"size": 8})
    assert result["health"]["verdict"] != "unhealthy" and "gridci" in result["versions"]


def test_the_result_names_the_commit_and_the_runner(project):
    head = commit(project)
    project.configure({"t": "true"})
    result = project.test(env={"RUNNER_NAME": "box-7", "GITHUB_SHA": "0" * 40}).result
    assert result["commit"] == head
    assert result["runner"] == "box-7"


def test_the_default_folder_ignores_itself(project):
    project.configure({"t": "true"})
    project.gridci("test")
    assert (project / ".gridci/.gitignore").read_text() == "*\n"
    assert len(list(project.folder.glob(".gridci/results/*/result.json"))) == 1


def test_the_journal_tells_the_run_in_order(project):
    project.configure({"t": SHAKY}, reruns=1, setup=[{"run": "true"}])
    assert [event["event"] for event in events(project.test().folder)] == [
        *("cell-started", "versions", "health", "step-started", "step-ended"),
        *("suite-started", "suite-listed"),
        *("attempt-started", "attempt-ended") * 2,
        *("suite-ended", "cell-ended"),
    ]


def test_junit_keeps_every_failed_attempt(project):
    project.configure({"shaky": SHAKY, "bad": "echo wrong; false", "skip": "exit 77"}, reruns=1)
    junit = project.test(status=1).junit
    cases = {case.get("name"): case for case in junit.iter("testcase")}
    assert {name: [child.tag for child in case] for name, case in cases.items()} == {
        "shaky": ["flakyFailure"],
        "bad": ["failure", "rerunFailure"],
        "skip": ["skipped"],
    }
    assert cases["shaky"].findtext("flakyFailure/system-out") == "unlucky\n"
    assert cases["bad"].findtext("failure") == "wrong\n"
    assert [junit.get(key) for key in ("tests", "failures", "skipped")] == ["3", "1", "1"]


def test_any_bytes_make_well_formed_reports_and_stay_raw_in_the_log(project):
    raw = bytes(range(256)) + b"]]></failure>\xef\xbf\xbe\xed\xa0\x80"
    project.write("bytes", raw)
    project.configure({'<a href="x">&': "cat bytes; false"})
    run = project.test(status=1)
    assert run.junit.find(".//testcase").get("name") == '<a href="x">&'
    assert "]]></failure>" in run.junit.findtext(".//failure")
    assert next((run.folder / "logs").iterdir()).read_bytes() == raw


def test_secrets_are_in_no_file_and_not_on_the_screen(project):
    secrets = {"HF_TOKEN": "hf_abcdef", "INDEX": "https://me:sesame42@host/", "MINE": "x9z"}
    export = 'echo "LATE_PASSWORD=$(echo hunter | tr a-z A-Z)2" | tee -a "$GITHUB_ENV"'
    suites = {"leaks": "env; false", "skips": "echo $HF_TOKEN; exit 77"}
    project.configure(suites, secrets=["MINE"], setup=[{"run": export}])
    run = project.test(status=1, env=secrets)
    saved = "".join(path.read_text() for path in run.folder.rglob("*") if path.is_file())
    for secret in ("hf_abcdef", "sesame42", "x9z", "HUNTER2"):
        assert secret not in saved + run.output
    assert "HF_TOKEN=***" in run.log("leaks")


def test_a_secret_at_the_cut_of_a_long_log_leaves_no_part(project):
    fill = "head -c {} /dev/zero | tr '\\0' ."
    script = f"{fill.format((256 << 10) - 6)}; echo $A_TOKEN; {fill.format(600000)}; false"
    project.configure({"leaks": script})
    assert "QWE" not in project.test(status=1, env={"A_TOKEN": "QWERTYUIOPASDF"}).log("leaks")


def test_any_suite_can_hand_in_metrics(project):
    metric = {"name": "time", "value": 1.5, "unit": "us", "better": "lower", "spread": 0.25}
    project.write("lines", json.dumps(metric) + '\nnonsense\n{"name": "rate", "value": 2}\n')
    project.configure({"t": 'cat lines >> "$GRIDCI_METRICS"'})
    run = project.test()
    assert run.tests["t"]["metrics"] == [metric]
    assert "measured t: time 1.5 us +/- 16.7%" in run.output
    assert "2 lines of its metrics were left out" in run.output


def test_a_new_run_replaces_only_its_own_files(project):
    project.configure({"t": "test -e fixed || ! echo wrong"})
    project.test(status=1)
    project.write("out/logs/mine.log", "")
    project.write("fixed", "")
    project.test()
    assert [path.name for path in (project / "out/logs").iterdir()] == ["mine.log"]


def test_a_second_run_in_one_folder_is_refused_and_harms_nothing(project):
    project.configure({"waits": "touch began; until test -e go; do sleep 0.01; done"})
    with project.start("test", "--out", "out") as first:
        assert eventually((project / "began").exists)
        assert "another gridci is writing" in project.refuses("test", "--out", "out")
        project.write("go", "")
        first.communicate()
    assert first.returncode == 0
    assert events(project / "out")[0]["event"] == "cell-started"


def test_a_folder_that_cannot_be_written_is_the_machines_fault(project):
    project.configure({"t": "touch ran"})
    assert "/proc/none" in project.gridci("test", "--out", "/proc/none", status=3).stderr
    assert not (project / "ran").exists()


def test_a_full_disk_is_the_machines_fault_and_keeps_the_earlier_result(project):
    def forbid_writing():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    project.configure({"t": "true"})
    project.test()
    earlier = (project / "out/result.json").read_text()
    process = project.gridci("test", "--out", "out", status=3, preexec_fn=forbid_writing)
    assert "cannot write" in process.stderr
    assert (project / "out/result.json").read_text() == earlier


@pytest.mark.parametrize("status, script", [(0, "true"), (1, "false")])
def test_a_closed_pipe_changes_neither_results_nor_status(project, status, script):
    project.configure({"t": script})
    reader, writer = os.pipe()
    os.close(reader)
    project.gridci("test", "--out", "out", stdout=writer, status=status)
    os.close(writer)
    assert events(project / "out")[-1]["event"] == "cell-ended"
    assert (project / "out/result.json").exists()


def test_a_secret_in_a_tests_name_is_hidden(project):
    project.script("bin/with-hf_abcdef", "exit 1")
    project.configure([{"name": "p", "programs": "bin/*"}])
    run = project.test(status=1, env={"HF_TOKEN": "hf_abcdef"})
    assert list(run.tests) == ["p::bin/with-***"]
    assert not list(run.folder.rglob("*hf_abcdef*"))


@pytest.mark.parametrize("login", ["me@corp:hunter2", "me:a@hunter2"])
def test_a_password_is_hidden_in_a_url_with_another_at_sign(project, login):
    project.configure({"t": "echo $INDEX; exit 1"})
    log = project.test(status=1, env={"INDEX": f"https://{login}@h/"}).log("t")
    assert ":***@h/" in log and "hunter2" not in log
