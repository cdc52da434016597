"""Sharing several devices among workers, and telling a device's fault from a test's."""

import sys

import pytest
from mocks import GIB, Clock, Nvidia


def opened(machine):
    return [line for line in machine.log() if line.startswith("open")]


def test_workers_spread_over_the_devices(project):
    machine = Nvidia(project, count=4)
    project.configure(machine.meeting(4), device="cuda", devices_per_test=1, workers=4)
    project.test()
    assert machine.seen() == ["0", "1", "2", "3"]


def test_tests_that_need_two_devices_get_separate_pairs(project):
    machine = Nvidia(project, count=4)
    project.configure(machine.meeting(2), device="cuda", devices_per_test=2, workers=2)
    project.test()
    assert machine.seen() == ["0 1", "2 3"]


def test_a_test_sees_all_the_devices_that_its_cell_needs(project):
    machine = Nvidia(project, count=3)
    project.configure(machine.meeting(1), device="cuda", devices=3)
    project.test()
    assert machine.seen() == ["0 1 2"]


def test_workers_share_only_the_memory_that_is_free(project):
    machine = Nvidia(project, count=2)
    machine[0].set(used=35 * GIB)
    settings = {"devices_per_test": 1, "workers": 3, "vram": "30GiB"}
    project.configure(machine.meeting(3), device="cuda", **settings)
    project.test()
    assert machine.seen() == ["0", "1", "1"]


def test_a_green_cell_costs_no_probe_beyond_its_first(project):
    machine = Nvidia(project)
    flaky = "test -e tried || { touch tried; false; }"
    project.configure({"a": "true", "b": flaky}, device="cuda", reruns=1)
    assert project.test().statuses == {"a": "passed", "b": "flaky"}
    assert opened(machine) == ["open 0"]


def test_a_red_cell_costs_one_probe_and_it_takes_only_a_sample(project):
    machine = Nvidia(project)
    forget = f": >{machine.folder}/log"
    project.configure({"a": f"{forget}; false", "b": "false"}, device="cuda", reruns=2)
    assert project.test(status=1).outcomes("a") == ["failed"] * 3
    assert opened(machine) == ["open 0"]
    assert machine.largest_allocation() == 128 << 20


@pytest.mark.parametrize("xid", [13, 31, 43])
def test_a_tests_own_illegal_address_is_its_fault(project, xid):
    machine = Nvidia(project)
    fault = machine[0].command(xid=xid)
    script = f"{fault}; echo an illegal memory access was encountered; false"
    project.configure({"a": script, "b": str(machine.work)}, device="cuda")
    run = project.test(status=1)
    assert (run.outcomes("a"), run.statuses["b"]) == (["device-fault"], "passed")
    assert run.result["health"]["verdict"] == "healthy"


MIDWAY = [
    ({"lost": 1}, "fallen off the bus"),
    ({"wrong_answers": 1}, "wrong answer"),
    ({"stuck_bit": 1}, "wrong in bits"),
    ({"xid": 79}, "Xid 79"),
    ({"uncorrected": 1}, "rose from 0 to 1"),
]


def break_once(machine, fault):
    """A test that fails once, having broken the first device, which the first test gets."""
    breaking = machine[0].command(**fault)
    return f"test -e broken || {{ touch broken; {breaking}; exit 1; }}; {machine.work}"


@pytest.mark.parametrize("fault, words", MIDWAY, ids=[str(each[0]) for each in MIDWAY])
def test_the_cases_of_a_device_that_goes_bad_move_to_another(project, fault, words):
    machine = Nvidia(project, count=2)
    suites = {"a": break_once(machine, fault), **dict.fromkeys("bcd", str(machine.work))}
    project.configure(suites, device="cuda", devices_per_test=1, workers=1)
    run = project.test()
    assert run.not_passed == {}
    assert run.outcomes("a") == ["machine", "passed"]
    assert run.tests["a"]["attempts"][0]["devices"] == [0]
    failures = [c for c in run.result["health"]["checks"] if c["status"] == "fail"]
    assert {check["device"] for check in failures} == {0}
    assert words in failures[0]["detail"]


@pytest.mark.parametrize("count", [1, 2])
def test_with_too_few_devices_left_the_cell_is_the_machines(project, count):
    machine = Nvidia(project, count=count)
    suites = {"a": "true", "b": break_once(machine, {"wrong_answers": 1}), "c": str(machine.work)}
    project.configure(suites, device="cuda", devices=count, workers=1, reruns=1)
    run = project.test(status=3)
    assert run.statuses == {"a": "passed", "b": "not-run", "c": "not-run"}
    assert set(run.outcomes("b")) == {"machine"}
    assert "device 0 failed during the run: wrong answer" in run.problems[0]


@pytest.mark.parametrize("faults, last, status", [(1, "passed", 0), (9, "machine", 3)])
def test_a_machine_fault_on_a_healthy_device_gets_one_more_attempt(project, faults, last, status):
    Nvidia(project)
    script = f"echo >>n; test $(wc -l <n) -gt {faults} || {{ echo Disk quota exceeded; false; }}"
    project.configure({"a": script}, device="cuda")
    assert project.test(status=status).outcomes("a") == ["machine", last]


def test_a_real_failure_stands_on_the_device_that_is_left(project):
    machine = Nvidia(project, count=2)
    suites = {"a": f"{break_once(machine, {'lost': 1})}; false"}
    project.configure(suites, device="cuda", devices_per_test=1)
    assert project.test(status=1).outcomes("a") == ["machine", "failed"]


def test_a_failure_from_before_a_clean_probe_stands(project):
    machine = Nvidia(project)
    project.script("breaks", break_once(machine, {"lost": 1}))
    suites = [{"name": "a", "run": "false"}, {"name": "b", "programs": "breaks"}]
    project.configure(suites, device="cuda")
    assert project.test(status=1).statuses == {"a": "failed", "b::breaks": "not-run"}


@pytest.mark.parametrize("policies, status", [({}, 1), ({"xid-92": "fail"}, 3)])
def test_a_probe_settles_a_doubtful_xid_unless_the_project_does(project, policies, status):
    machine = Nvidia(project)
    suites = {"a": break_once(machine, {"xid": 92})}
    project.configure(suites, device="cuda", health_checks=policies)
    assert "Xid 92" in project.test(status=status).output


def test_an_xid_that_is_set_to_off_accuses_nothing(project):
    machine = Nvidia(project)
    suites = {"a": break_once(machine, {"xid": 79})}
    project.configure(suites, device="cuda", health_checks={"xids": "off"})
    assert project.test(status=1).outcomes("a") == ["failed"]


@pytest.mark.parametrize(
    "fault", [{"init_error": 2}, {"open_error": 2}, {"open_error": 46, "compute_mode": 3}]
)
def test_a_device_that_tests_have_filled_is_not_broken(project, fault):
    machine = Nvidia(project)
    project.configure({"a": break_once(machine, {**fault, "used": 70 * GIB})}, device="cuda")
    assert project.test(status=1).outcomes("a") == ["failed"]


def test_a_watcher_that_dies_leaves_it_to_a_probe(project):
    machine = Nvidia(project, count=2)
    suites = {"a": break_once(machine, {"crash": "ecc"})}
    project.configure(suites, device="cuda", devices_per_test=1)
    assert project.test().outcomes("a") == ["machine", "passed"]


def lose(machine):
    return machine[0].command(lost=1)


@pytest.mark.parametrize("count", [1, 2])
def test_a_setup_step_that_fails_on_a_lost_device_is_the_machines(project, count):
    machine = Nvidia(project, count=count)
    project.configure({"a": "true"}, device="cuda", setup=[{"run": f"{lose(machine)}; false"}])
    run = project.test(status=3)
    assert [problem["blame"] for problem in run.result["problems"]] == ["machine", "machine"]
    assert "device 0 failed during the run" in run.problems[1]


def test_a_setup_step_that_fails_on_a_sound_device_is_the_codes(project):
    machine = Nvidia(project)
    project.configure({"a": "true"}, device="cuda", setup=[{"run": "false"}])
    project.test(status=1)
    assert opened(machine) == ["open 0", "open 0"]


@pytest.mark.parametrize("others", [{}, {"b": "true"}], ids=["red", "green"])
def test_tests_that_skip_because_their_device_has_gone_blame_the_machine(project, others):
    machine = Nvidia(project)
    project.configure({"a": "exit 77", **others}, device="cuda", setup=[{"run": lose(machine)}])
    assert "fallen off the bus" in project.test(status=3).problems[-1]


def test_a_skip_on_a_sound_device_costs_no_probe(project):
    machine = Nvidia(project)
    project.configure({"a": "exit 77", "b": "true"}, device="cuda")
    project.test()
    assert opened(machine) == ["open 0"]


def test_a_file_that_cannot_be_collected_without_its_device_is_excused(project):
    machine = Nvidia(project)
    project.write("test_a.py", "raise RuntimeError('No CUDA GPUs are available')")
    project.write("test_b.py", "def test_b(): assert False")
    suites = [{"name": "py", "pytest": ".", "command": f"{sys.executable} -m pytest"}]
    project.configure(suites, device="cuda", setup=[{"run": lose(machine)}])
    assert set(project.test(status=3).statuses.values()) == {"not-run"}


def test_a_broken_device_that_runs_the_cell_out_of_time_is_the_machines(project):
    machine = Nvidia(project)
    Clock(project)
    hangs = f"{machine[0].command(wrong_answers=1)}; elapse 300; sleep 600"
    project.configure({"a": hangs}, device="cuda", cell_timeout="5m")
    run = project.test(status=3)
    assert "cell-timeout" in run.problems[0] and "wrong answer" in run.problems[1]
