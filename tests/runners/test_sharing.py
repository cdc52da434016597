"""How many tests run at once, and which devices each sees."""

import pytest
from mocks import GIB, Nvidia

# Passes only once another test has started too.
MEETS = "touch $$.here; until test $(ls *.here | wc -l) -ge 2; do sleep 0.01; done"

# Notes how many are running beside it, itself included. The first two wait for each other, so
# none of these passes under a scheduler that runs one test at a time.
COUNTS = f"""
    mkdir -p on; touch on/$$; {MEETS}
    sleep 0.2; ls on | wc -l >> "${{0##*/}}.seen"; rm on/$$
"""


def most_seen(project, pattern="*"):
    return max(int(path.read_text()) for path in project.folder.glob(pattern + ".seen"))


def counting(project, names, **keys):
    for name in names:
        project.script(f"bin/{name}", COUNTS)
    project.configure([{"name": "s", "programs": "bin/*"}], **keys)


def test_neighbouring_run_suites_go_side_by_side_when_asked(project):
    project.configure({"one": MEETS, "two": MEETS}, workers=2)
    assert project.test().not_passed == {}


def test_run_suites_go_in_turn_by_default(project):
    project.configure({"build": "sleep 0.2; touch built", "use": "test -e built"})
    assert project.test().not_passed == {}


def test_workers_is_a_ceiling(project):
    counting(project, "abcdef", workers=2)
    project.test()
    assert most_seen(project) == 2


def test_an_exclusive_test_runs_alone(project):
    counting(project, "abcde", workers=4, overrides=[{"tests": "*c", "exclusive": True}])
    project.test()
    assert (most_seen(project, "c"), most_seen(project)) == (1, 2)


def test_vram_lowers_the_ceiling(project):
    Nvidia(project)
    counting(project, "abcd", device="cuda", workers=4, vram="30 GiB")
    project.test()
    assert most_seen(project) == 2


def test_a_device_that_admits_one_process_gets_one_worker(project):
    machine = Nvidia(project, count=2)
    for device in range(2):
        machine[device].set(compute_mode=3)
    counting(project, "abcd", device="cuda", workers=4)
    project.test()
    assert most_seen(project) == 2


def greedy(words):
    return f"test -e tried && exit; touch tried; {MEETS}; echo '{words}'; exit 1"


@pytest.mark.parametrize(
    "words", ["CUDA out of memory", "CUDA error: out of memory", "CUSOLVER_STATUS_ALLOC_FAILED"]
)
def test_running_out_of_memory_beside_others_is_retried_alone_and_does_not_count(project, words):
    project.configure({"greedy": greedy(words), "other": MEETS}, workers=2)
    run = project.test()
    assert run.not_passed == {}
    assert run.outcomes("greedy") == ["out-of-memory", "passed"]
    assert run.tests["greedy"]["attempts"][0]["excused"] == "crowded"
    assert "is tried alone" in run.output
    assert run.junit.find(".//flakyFailure") is None


def test_a_tests_own_words_about_memory_earn_no_retry(project):
    suites = {"greedy": greedy("pool: out of memory, growing"), "other": MEETS}
    project.configure(suites, workers=2)
    assert project.test(status=1).outcomes("greedy") == ["failed"]


def test_running_out_of_memory_with_no_other_test_earns_no_retry(project):
    project.configure(
        {"greedy": "test -e tried && exit; touch tried; echo CUDA out of memory; exit 1"}
    )
    assert project.test(status=1).outcomes("greedy") == ["out-of-memory"]


def test_running_out_of_memory_alone_too_counts(project):
    suites = {"greedy": f"{MEETS}; echo CUDA out of memory; exit 1", "other": MEETS}
    project.configure(suites, workers=2)
    assert project.test(status=1).outcomes("greedy") == ["out-of-memory"] * 2


def test_a_sigkill_from_elsewhere_earns_one_retry(project):
    project.configure({"once": "test -e hit || { touch hit; kill -9 $$; }", "always": "kill -9 $$"})
    run = project.test(status=1)
    assert run.statuses == {"once": "passed", "always": "failed"}
    assert run.outcomes("always") == ["crashed"] * 2


def test_a_test_that_needs_more_devices_than_there_are_is_skipped(project):
    overrides = [{"tests": "pair", "devices-per-test": 2}]
    project.configure({"pair": "true", "good": "true"}, overrides=overrides)
    assert project.test().message("pair") == "it needs 2 devices"


SEES = "echo ${CUDA_VISIBLE_DEVICES-unset} >>seen"


def seen(project):
    return sorted((project / "seen").read_text().split())


def test_a_test_waits_for_the_device_that_has_its_vram(project):
    machine = Nvidia(project, count=2)
    machine[0].set(memory=24 * GIB)
    project.configure({"one": SEES, "two": SEES}, device="cuda", workers=2, vram="50GiB")
    project.test()
    assert seen(project) == ["1,0"] * 2


@pytest.mark.parametrize(
    "mask, expected", [(None, ["1,2,0", "unset"]), ("2,0", ["0,2", "2,0"])], ids=["all", "some"]
)
def test_each_worker_sees_every_device_and_another_first(project, mask, expected):
    Nvidia(project, count=3)
    project.variables.pop("CUDA_VISIBLE_DEVICES", None)
    project.configure(dict.fromkeys("ab", f"{SEES}; {MEETS}"), device="cuda", workers=2)
    project.test(env={"CUDA_VISIBLE_DEVICES": mask} if mask else {})
    assert seen(project) == expected


def test_a_mask_of_uuids_stays_one(project):
    machine = Nvidia(project, count=3)
    project.configure({"a": SEES}, device="cuda", devices_per_test=1)
    project.test(env={"CUDA_VISIBLE_DEVICES": f"{machine[2].uuid},{machine[0].uuid}"})
    assert seen(project) == [machine[2].uuid]


def test_a_suites_own_mask_is_left_alone(project):
    Nvidia(project, count=3)
    suite = {"run": f"{SEES}; {MEETS}", "env": {"CUDA_VISIBLE_DEVICES": "2"}}
    project.configure([{"name": name, **suite} for name in "ab"], device="cuda", workers=2)
    project.test()
    assert seen(project) == ["2", "2"]
