"""Runs a command bare and under gridci, and holds gridci to the framework's own verdict."""

import shutil
import subprocess


def compare(project, command, read_statuses):
    """`read_statuses(process)` gives the bare run's, by the framework's names for its tests."""
    state = project / "state"  # what tests leave for each other, or for their reruns
    state.mkdir()
    bare = subprocess.run(
        command, cwd=project.folder, env=project.variables, capture_output=True, errors="replace"
    )
    theirs = read_statuses(bare)
    shutil.rmtree(state)
    state.mkdir()

    run = project.test("--device", "cpu", "--health", "off", "--", *command, status=None)
    ours = {}
    for name, test in run.tests.items():
        excuses = {attempt.get("excused") for attempt in test["attempts"]}
        # gridci excuses the victim of an earlier failure in its process, which fails when bare.
        status = "failed" if "victim" in excuses else test["status"]
        name = name.partition("::")[2]
        # A test that is disabled is known to be, even where the run stops before its turn.
        is_disabled = status == "skipped" and run.message(test["id"]) == "it is disabled"
        if status != "not-run" and (name in theirs or not is_disabled):
            ours[name] = "passed" if status == "flaky" else status
    both = f"{bare.stdout}\n{run.output}"
    assert ours == theirs, both
    # Unlike the frameworks, gridci fails a run that tested nothing.
    untested = any(
        problem.startswith("no test ran") or "has no tests" in problem for problem in run.problems
    )
    assert not untested or "passed" not in theirs.values(), both
    assert (run.result["verdict"] == "passed") == (bare.returncode == 0 and not untested), both
