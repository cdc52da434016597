"""The host's checks, the project's own, and the options of gridci health."""

import json
import re
import signal

import pytest
from harness import Run, eventually
from mocks import GIB, Clock, Machine, Nvidia, health

MIB = 1 << 20


@pytest.mark.parametrize(
    "state, troubles",
    [
        ({"disk_bytes": 10 * MIB}, {"disk": "fail", "caches": "warn"}),
        ({"disk_bytes": 500 * MIB}, {"disk": "warn", "caches": "warn"}),
        ({"disk_inodes": 0}, {"inodes": "fail", "caches": "warn"}),
        ({"shm_bytes": 0}, {"shm": "warn"}),
        ({"shm_bytes": 64 * MIB}, {}),
    ],
    ids=str,
)
def test_the_hosts_disks_are_checked(project, state, troubles):
    machine = Machine(project)
    machine.set(**state)
    report = health(project, "--device", "cpu", status=3 if "fail" in troubles.values() else 0)
    assert report.troubles == {(name, None): status for name, status in troubles.items()}


def test_a_machine_with_no_room_for_a_temporary_folder_gets_its_report(project):
    project.configure({"a": "true"})
    project.variables["TMPDIR"] = str(project / "absent")
    assert health(project, "--report-only").troubles == {("disk", None): "fail"}
    health(project, "--cell", "test", "--out", "out", status=3)
    assert "cannot make a temporary folder" in Run(project / "out").problems[0]


def test_dockers_shared_memory_is_too_small_for_several_devices(project):
    machine = Nvidia(project, count=2)
    machine.set(shm_bytes=64 * MIB)
    assert "--shm-size" in health(project, "--devices", 2).named("shm", "warn")[0]["advice"]


def test_memory_is_what_the_containers_limit_leaves(project):
    machine = Machine(project)
    machine.file("/proc/meminfo", "MemTotal: 9000000 kB\nMemAvailable:  8388608 kB")
    machine.file("/sys/fs/cgroup/memory.stat", f"anon {GIB - MIB}\nfile 5")
    machine.file("/sys/fs/cgroup/memory.max", "max")
    assert health(project, "--device", "cpu").detail("host-memory") == "8.0 GiB available"
    machine.file("/sys/fs/cgroup/memory.max", GIB)
    assert health(project, "--device", "cpu", status=3).detail("host-memory") == "1 MiB available"


def test_auto_says_that_it_took_the_cpu(project):
    Nvidia(project, count=0)
    assert "auto takes the CPU" in project.gridci("test", "--", "true").stdout


@pytest.mark.parametrize(
    "policy, status, found", [("warn", 0, "warn"), ("off", 0, "not-checked"), ("fail", 3, "fail")]
)
def test_any_check_can_be_set_to_warn_or_off(project, policy, status, found):
    machine = Nvidia(project)
    machine.set(stuck_bit=1)
    project.configure({"a": "true"}, device="cuda", health_checks={"memory": policy})
    assert health(project, status=status).named("memory", found)
    assert (machine.largest_allocation() == 128 << 20) == (policy != "off")
    project.test(status=status)


def test_too_few_devices_can_be_a_warning_but_none_cannot(project):
    machine = Nvidia(project)
    project.configure({}, device="cuda", devices=2, health_checks={"devices": "warn"})
    assert health(project).troubles == {("devices", None): "warn"}
    machine[0].set(lost=1)
    assert health(project, status=3).troubles == {("devices", None): "fail"}


@pytest.mark.parametrize(
    "line, words",
    [
        ("{ec: warn}", ["gridci.yml:1:17", "'ec'", "did you mean 'ecc'"]),
        ("{ecc: ignore}", ["gridci.yml:1:22", "'ignore'", "fail, warn, off"]),
    ],
)
def test_a_wrong_policy_is_refused(project, line, words):
    project.write("gridci.yml", f"health-checks: {line}\nsuites: []")
    message = project.refuses("health")
    assert all(word in message for word in words), message


def test_a_wrong_level_is_refused(project):
    assert "quick, memory, deep" in project.refuses("health", "--level", "full")


def test_report_only_never_fails(project):
    Nvidia(project).set(wrong_answers=1)
    project.configure({"a": "true"}, device="cuda")
    assert health(project, "--report-only").verdict == "unhealthy"
    health(project, "--report-only", "--cell", "test", "--out", "out")
    assert [path.name for path in (project / "out").iterdir()] == ["health.json"]


def test_the_projects_own_checks_run_after_activate(project):
    checks = [
        {"name": "jit", "run": 'test "$READY" = yes'},
        {"name": "flaky", "run": "test -e tried || { touch tried; false; }", "retries": 1},
        {"name": "leaky", "run": "echo denied for $MY_TOKEN; exit 4"},
        {"name": "slow", "run": "sleep 600", "timeout": "100ms"},
        {"name": "version", "run": "false", "blame": "code"},
        {"name": "unwanted", "run": "touch ran"},
    ]
    policies = {"slow": "warn", "unwanted": "off"}
    project.configure({}, activate="export READY=yes", checks=checks, health_checks=policies)
    report = health(project, status=3, env={"MY_TOKEN": "hunter2hunter2"})
    assert report.troubles == {
        ("leaky", None): "fail",
        ("slow", None): "warn",
        ("version", None): "warn",
    }
    assert report.detail("leaky") == "exit status 4: denied for ***"
    assert report.named("jit", "pass") and not (project / "ran").exists()


def test_checks_wait_for_a_setup_that_has_not_been_run(project):
    project.configure({}, activate=". venv/activate", checks=[{"name": "jit", "run": "false"}])
    assert "activate failed" in health(project).named("jit", "not-checked")[0]["detail"]


def test_a_check_that_may_need_the_setup_does_not_fail_the_machine(project):
    keys = {"setup": [{"run": "touch ready"}], "checks": [{"name": "jit", "run": "test -e ready"}]}
    project.configure({}, **keys)
    assert "may need the project's set-up" in health(project).named("jit", "warn")[0]["advice"]
    project.configure({}, health_checks={"jit": "fail"}, **keys)
    assert health(project, status=3).troubles == {("jit", None): "fail"}


def configure_matrix(project):
    project.configure(
        {"a": "touch ran"},
        matrix={"gpus": [1, 4]},
        name="gpus-${{ matrix.gpus }}",
        device="cuda",
        devices="${{ matrix.gpus }}",
        setup=[{"run": "touch ran"}],
        checks=[
            {"name": "all", "run": "touch checked"},
            {"name": "some", "if": "matrix.gpus == 1", "run": "false"},
        ],
    )


def test_without_a_cell_it_checks_what_all_cells_share(project):
    Nvidia(project, count=2)
    configure_matrix(project)
    report = health(project)
    assert report.detail("devices") == "expected 1, found 2"
    assert report.named("all", "pass") and not report.named("some")


def test_a_cell_that_passes_leaves_its_checks_and_no_result(project):
    Nvidia(project, count=2)
    configure_matrix(project)
    report = health(project, "--cell", '{"gpus": 1}', "--out", "out")
    assert report.named("all", "not-checked") and not (project / "checked").exists()
    assert json.loads((project / "out/health.json").read_text()) == report.document
    assert not (project / "out/result.json").exists()


@pytest.mark.parametrize("out", ["out", None])
def test_a_cell_that_fails_gets_its_result(project, out):
    Nvidia(project, count=2)
    configure_matrix(project)
    health(project, "--cell", "gpus-4", *(["--out", out] if out else []), status=3)
    run = Run(project / (out or ".gridci/results/gpus-4"))
    assert (run.result["verdict"], run.result["cell"]["name"]) == ("machine", "gpus-4")
    assert run.problems == ["the health check 'devices' failed: expected 4, found 2"]
    assert not (project / "ran").exists() and not (project / "checked").exists()


def test_the_level_is_a_setting_too(project):
    Nvidia(project).set(bad_tensor_cores=1)
    project.configure({}, device="cuda", health_level="deep", health_checks={"burn": "off"})
    assert health(project, status=3).troubles == {("tensor-cores", 0): "fail"}
    assert not health(project, "--level", "quick").named("tensor-cores")


def test_a_burn_lasts_a_quarter_of_a_short_deadline(project):
    Clock(project, stopped=True)  # so the deadline never comes, though the probe knows of it
    [burn] = health(project, "--device", "cpu", "--level", "deep", "--timeout", 2).named("burn")
    assert burn["status"] == "pass" and 0.5 <= burn["seconds"] < 10  # its usual length


def test_devices_are_checked_at_once_and_a_signal_ends_it_all(project):
    machine = Nvidia(project, count=4)
    machine.set(hang="launch")
    with project.start("health") as process:
        assert eventually(lambda: {f"open {i}" for i in range(4)} <= set(machine.log()))
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 128 + signal.SIGTERM


def test_the_supervisor_loads_no_vendors_library(project):
    Nvidia(project)
    project.configure({"a": "cat /proc/$PPID/maps >maps"}, device="cuda")
    project.test()
    maps = (project / "maps").read_text()
    assert set(re.findall(r"mocks/(\w+)-", maps)) == {"system"}
