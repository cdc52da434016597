"""A cell goes on without the devices that fail their check, if it can spare them."""

import pytest
from mocks import GIB, Amd, Nvidia, health

HELD = {"used": 74 * GIB}


@pytest.mark.parametrize("fault", [HELD, {"wrong_answers": 1}, {"remap_failed": 1}], ids=str)
def test_setup_and_tests_see_only_the_healthy_devices(project, fault):
    machine = Nvidia(project, count=4)
    machine[1].set(**fault)
    setup = [{"run": f"{machine.work} >setup"}]
    project.configure(machine.meeting(1), device="cuda", setup=setup)
    run = project.test()
    assert machine.seen() == ["0 2 3"]
    assert (project.folder / "setup").read_text() == "devices: 0 2 3\n"
    assert f"tests run without {machine[1].uuid}" in run.output
    findings = run.result["health"]
    assert findings["verdict"] == "degraded"
    devices = [(device["index"], device["uuid"]) for device in findings["devices"]]
    assert devices == [(0, machine[0].uuid), (1, machine[2].uuid), (2, machine[3].uuid)]
    assert [
        c["device"] for c in findings["checks"] if c["name"] == "compute" and "device" in c
    ] == [0, 1, 2]


def test_a_held_device_is_not_opened(project):
    machine = Nvidia(project, count=2)
    machine[0].set(**HELD)
    project.configure({"a": "true"}, device="cuda")
    project.test()
    assert "open 0" not in machine.log() and "open 1" in machine.log()


def test_workers_spread_over_what_is_left_of_an_inherited_mask(project):
    machine = Nvidia(project, count=4)
    machine[3].set(**HELD)
    project.configure(machine.meeting(2), device="cuda", devices_per_test=1, workers=2)
    project.test(env={"CUDA_VISIBLE_DEVICES": "3,2,1"})
    assert machine.seen() == ["1", "2"]


def test_the_cells_own_mask_is_narrowed_too(project):
    machine = Nvidia(project, count=3)
    machine[1].set(wrong_answers=1)
    project.configure(machine.meeting(1), device="cuda", env={"CUDA_VISIBLE_DEVICES": "1,2"})
    project.test()
    assert machine.seen() == ["2"]


def test_a_mask_on_the_command_line_is_not_run_on_the_failed_device(project):
    machine = Nvidia(project, count=2)
    machine[0].set(wrong_answers=1)
    command = ["env", "CUDA_VISIBLE_DEVICES=0", machine.work]
    run = project.test("--device", "cuda", "--", *command, status=3)
    assert set(run.statuses.values()) == {"not-run"}


def test_a_later_fault_is_blamed_on_the_right_device(project):
    machine = Nvidia(project, count=3)
    machine[0].set(**HELD)
    script = f"test -e hit || {{ touch hit; {machine[1].command(xid=79)}; exit 1; }}"
    suites = {"a": f"{script}; {machine.work} >seen"}
    project.configure(suites, device="cuda", devices_per_test=1)
    assert project.test().outcomes("a") == ["machine", "passed"]
    assert (project.folder / "seen").read_text() == "devices: 2\n"


def test_an_amd_card_is_excluded_too(project):
    machine = Amd(project, count=2)
    machine[0].set(wrong_answers=1)
    project.configure({"a": "echo $ROCR_VISIBLE_DEVICES >seen"}, device="hip")
    project.test()
    assert (project.folder / "seen").read_text().strip() in ("1", "GPU-0000000000abc001")


@pytest.mark.parametrize(
    "suite, settings",
    [
        ({}, {"devices": 2}),
        ({"devices-per-test": 2}, {}),
        ({"env": {"CUDA_VISIBLE_DEVICES": "0"}}, {}),
        ({}, {"activate": "export CUDA_VISIBLE_DEVICES=0"}),
        ({"run": "CUDA_VISIBLE_DEVICES=0 false"}, {}),
        ({}, {"setup": [{"run": "CUDA_VISIBLE_DEVICES=0 false"}]}),
        ({}, {"setup": [{"run": "false", "env": {"CUDA_VISIBLE_DEVICES": "0"}}]}),
        ({}, {"model": "A100"}),
    ],
    ids=str,
)
def test_a_cell_that_needs_the_failed_device_runs_nothing(project, suite, settings):
    Nvidia(project, count=2)[0].set(**HELD)
    project.configure([{"name": "a", "run": "false", **suite}], device="cuda", **settings)
    assert project.test(status=3).statuses == {"a": "not-run"}


def test_a_cells_first_step_agrees_with_its_run_and_the_machine_is_still_unhealthy(project):
    Nvidia(project, count=2)[0].set(wrong_answers=1)
    project.configure({"a": "true"}, name="one", device="cuda")
    assert health(project, "--cell", "one").troubles == {("compute", None): "warn"}
    assert health(project, status=3).troubles == {("compute", 0): "fail"}
