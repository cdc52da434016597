"""Misses and false alarms that people have reported of other health checks, each with its link."""

import json
import sys

import pytest
from harness import eventually
from mocks import GIB, Amd, Apple, Clock, Intel, Nvidia, Report, health


def test_a_runner_that_is_down_to_three_of_four_fails(project):
    """https://github.com/pytorch/pytorch/pull/98036"""
    Nvidia(project, count=4)[2].set(lost=1)
    report = health(project, "--device", "cuda", "--devices", 4, status=3)
    assert report.detail("devices") == "expected 4, found 3"


def test_a_cgroup_that_hides_every_gpu_is_named(project):
    """https://github.com/pytorch/pytorch/issues/190132"""
    Nvidia(project, count=0)
    [check] = health(project, "--device", "cuda", status=3).named("devices", "fail")
    assert "NVML lists 0" in check["detail"]
    assert "cgroup" in check["advice"] and "not its hardware" in check["advice"]


@pytest.mark.parametrize("call", ["init_error", "open_error"])
def test_an_unknown_error_is_retried_and_then_explained(project, call):
    """https://github.com/pytorch/helion/pull/3018"""
    machine = Nvidia(project)
    machine.file("/dev/nvidiactl")
    machine.set(fabric=3, **{call: 999})
    detail = health(project, "--device", "cuda", status=3).named(None, "fail")[0]["detail"]
    for words in [
        "CUDA_ERROR_UNKNOWN, 999",
        f"{machine.folder}/libcuda.so.1",
        "/dev/nvidiactl: usable",
        "/dev/nvidia-uvm: No such file",
        "fabric: done",
        "after 3 attempts",
    ]:
        assert words in detail


def test_a_check_that_fails_now_and_then_passes_with_a_warning(project):
    """https://github.com/pytorch/helion/pull/2034"""
    machine = Nvidia(project)
    machine[0].set(launch_error=999, launch_error_times=2)
    report = health(project, "--device", "cuda")
    assert report.verdict == "degraded"
    assert report.troubles == {("retry", 0): "warn"}
    assert "'compute' took 3 attempts" in report.detail("retry")
    assert machine.log().count("open 0") == 3


def test_the_assigned_intel_gpu_is_the_one_that_counts(project):
    """https://github.com/pytorch/pytorch/pull/197790"""
    machine = Intel(project, count=3)
    machine[1].set(lost=1)
    machine.file(f"/sys/bus/pci/devices/{machine[1].bus}/survivability_mode")
    report = health(project, "--device", "xpu", status=3, env={"ZE_AFFINITY_MASK": "1"})
    assert report.troubles == {("survivability", None): "fail"}
    assert health(project, "--device", "xpu", env={"ZE_AFFINITY_MASK": "0"}).verdict == "degraded"


@pytest.mark.parametrize("state", [{"init_error": 802}, {"fabric": 2}], ids=str)
def test_a_dead_fabric_manager_fails(project, state):
    """https://github.com/NVIDIA/NVSentinel/issues/883"""
    Nvidia(project).set(**state)
    [check] = health(project, "--device", "cuda", status=3).named(None, "fail")
    assert "Fabric Manager" in check["advice"]


def test_a_lone_card_with_no_bridge_passes(project):
    """https://github.com/NVIDIA/NVSentinel/pull/1481"""
    Nvidia(project, name="NVIDIA A100 80GB PCIe").set(links=12, links_up=0)
    report = health(project, "--device", "cuda")
    assert (report.verdict, report.detail("nvlink")) == ("healthy", "0 of 12 links are up")


def test_cards_that_use_some_of_their_links_by_design_pass(project):
    """https://github.com/Azure/azurehpc-health-checks/issues/162"""
    Nvidia(project, count=2, name="NVIDIA H100 PCIe").set(links_up=12)
    project.configure({}, device="cuda", devices=2, health_checks={"burn": "off"})
    report = health(project, "--level", "deep")
    assert report.verdict == "healthy"
    assert len(report.named("nvlink", "pass")) == len(report.named("bandwidth", "pass")) == 2


def test_a_corrupt_inforom_warns_and_a_kernel_decides(project):
    """https://github.com/pytorch/pytorch/pull/87464"""
    machine = Nvidia(project)
    machine.set(inforom_error=14)
    project.configure({}, device="cuda", health_checks={"burn": "off"})
    assert not health(project).named("inforom")
    assert health(project, "--level", "deep").troubles == {("inforom", 0): "warn"}
    machine.set(open_error=46)
    project.configure({}, device="cuda", health_checks={"inforom": "warn"})
    report = health(project, status=3)
    assert report.troubles == {("inforom", 0): "warn", ("compute", 0): "fail"}


def test_a_contained_error_costs_one_retry_and_leaves_no_mark(project):
    """https://github.com/NVIDIA/gpu-operator/issues/1065"""
    machine = Nvidia(project)
    fault = machine[0].command(xid=94, uncorrected=1)
    project.configure({"a": f"test -e hit || {{ touch hit; {fault}; false; }}"}, device="cuda")
    run = project.test()
    assert run.outcomes("a") == ["machine", "passed"]
    assert run.statuses == {"a": "passed"}
    assert "Xid 94" in run.output and run.result["health"]["verdict"] == "degraded"
    assert health(project).verdict == "degraded"
    machine[0].heal()
    assert health(project).verdict == "healthy"


def test_a_runtime_that_hangs_fails_at_the_deadline(project):
    """https://github.com/pytorch/pytorch/issues/94026"""
    machine = Amd(project)
    machine.set(hang="init")
    clock = Clock(project)
    with project.start("health", "--json", "--device", "hip", "--timeout", "5m") as process:
        assert eventually(machine.hangs)
        clock.set(skip=300)
        report = Report(json.loads(process.communicate()[0]))
    assert process.returncode == 3
    assert report.detail("probe") == "timed out after 5m, during 'devices'"


@pytest.mark.parametrize("device, env", [("cuda", {}), ("auto", {"GITHUB_ACTIONS": "true"})])
def test_a_runner_that_has_lost_cuda_is_never_green(project, device, env):
    """https://github.com/allenai/allennlp/pull/4310"""
    machine = Nvidia(project)
    machine[0].set(lost=1)
    project.configure({"a": "true"}, device=device)
    assert project.test(status=3, env=env).statuses == {"a": "not-run"}


def test_a_virtual_gpu_that_returns_zeros_fails(project):
    """https://github.com/JuliaGPU/Metal.jl/issues/309"""
    Apple(project, name="Apple Paravirtual device").set(returns_zeros=1)
    report = health(project, "--device", "metal", status=3)
    assert report.detail("compute").startswith("wrong answer")


def test_a_gpu_that_is_taken_from_a_container_blames_no_test(project):
    """https://github.com/NVIDIA/nvidia-container-toolkit/issues/48"""
    machine = Nvidia(project)
    reload = machine.command(init_error=100, nvml_init_error=999, nvml_error=999)
    project.configure({"a": "true", "b": f"{reload}; false"}, device="cuda", workers=1)
    run = project.test(status=3)
    assert run.statuses == {"a": "passed", "b": "not-run"}
    assert run.outcomes("b") == ["machine"]
    assert "container" in run.output and "replaced" in run.output


def test_a_dirty_device_is_reported_instead_of_a_test_failure(project):
    """https://github.com/vllm-project/vllm-omni/issues/4165"""
    Nvidia(project).set(used=64 * GIB)
    project.configure({"a": "echo CUDA out of memory; false"}, device="cuda")
    run = project.test(status=3)
    assert run.statuses == {"a": "not-run"}
    assert "others hold 64.0 GiB" in run.problems[0] and "dirty device" in run.output


def test_a_caller_that_forked_after_starting_cuda_still_gets_the_truth(project):
    """https://github.com/triton-lang/triton/pull/10443"""
    Nvidia(project)
    project.write(
        "forks.py",
        f"""
        import ctypes, os
        cuda = ctypes.CDLL("libcuda.so.1")
        assert cuda.cuInit(0) == 0
        if os.fork() == 0:
            assert cuda.cuInit(0) == 3
            os.execv("{project.program}", ["gridci", "health", "--device", "cuda"])
        exit(os.wait()[1] != 0)
        """,
    )
    project.configure({"a": f"{sys.executable} forks.py"}, device="cuda")
    assert project.test().statuses == {"a": "passed"}


def test_workers_stay_inside_the_inherited_list(project):
    """https://github.com/triton-lang/triton/pull/11831"""
    machine = Nvidia(project, count=4)
    project.configure(machine.meeting(2), device="cuda", devices_per_test=1, workers=2)
    project.test(env={"CUDA_VISIBLE_DEVICES": "3,1"})
    assert machine.seen() == ["1", "3"]
    assert {line.split()[1] for line in machine.log()} == {"1", "3"}


def test_one_failed_check_reaches_the_verdict_and_the_exit_status(project):
    """https://github.com/IBM/autopilot/issues/68"""
    Nvidia(project, count=2)[1].set(pcie_width=1)
    project.configure({}, device="cuda", health_checks={"pcie": "fail"})
    report = health(project, status=3)
    assert (report.verdict, report.troubles) == ("unhealthy", {("pcie", 1): "fail"})
