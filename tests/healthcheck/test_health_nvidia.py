"""gridci health on mock NVIDIA machines."""

import pytest
from mocks import GIB, Nvidia, health


def test_a_healthy_machine_passes_every_check_of_every_device(project):
    machine = Nvidia(project, count=3)
    report = health(project, "--device", "cuda", "--devices", 3)
    assert report.verdict == "healthy"
    assert report.troubles == {}
    for name in ["compute", "copies", "memory", "peers", "ecc", "remapping", "fabric", "nvlink"]:
        assert [check["device"] for check in report.named(name, "pass")] == [0, 1, 2]
    assert report.devices[2] == {
        "index": 2,
        "vendor": "nvidia",
        "name": "NVIDIA H100 80GB HBM3",
        "model": "H100",
        "uuid": machine[2].uuid,
        "bus": machine[2].bus,
        "architecture": "sm_90",
        "memory": 80 * GIB,
        "free-memory": 80 * GIB - 16,
    }


@pytest.mark.parametrize(
    "name, model, status",
    [
        ("NVIDIA H100 80GB HBM3", "h100", 0),
        ("NVIDIA A100-SXM4-80GB", "A100 80GB", 0),
        ("NVIDIA H200", "H20", 3),
        ("NVIDIA A100-SXM4-40GB", "A100 80GB", 3),
    ],
)
def test_a_model_is_matched_by_whole_words(project, name, model, status):
    machine = Nvidia(project, name=name)
    report = health(project, "--device", "cuda", "--model", model, status=status)
    assert report.troubles == ({("model", 0): "fail"} if status else {})
    assert ("open 0" in machine.log()) == (not status)


FAULTS = [
    ({"wrong_answers": 1}, "compute", "fail", "multiprocessor 1"),
    ({"wrong_answers": 1, "wrong_answers_times": 1}, "compute", "fail", "wrong answer"),
    ({"stuck_bit": 1}, "memory", "fail", "offset 0x1fffc8 is wrong in bits 0x100"),
    ({"stuck_bit": 2}, "memory", "fail", "offset 0x1fffc8 is wrong in bits 0x100"),
    ({"aliased": 1}, "memory", "fail", "offset 0xfffc8"),
    ({"bad_upload": 1}, "copies", "fail", "copy to the device"),
    ({"bad_download": 1}, "copies", "fail", "copy from the device"),
    ({"uncorrected": 2}, "ecc", "warn", "2 uncorrected"),
    ({"corrected": 30_000_000}, "ecc", "warn", "30000000 corrected"),
    ({"ecc_error": 15}, "ecc", "fail", "fallen off the bus"),
    ({"rows_error": 16}, "remapping", "fail", "needs a reset"),
    ({"remap_failed": 1}, "remapping", "fail", "could not be remapped"),
    ({"remap_pending": 1}, "remapping", "warn", "waiting"),
    ({"rows": 512}, "remapping", "fail", "512 rows"),
    ({"rows_error": 3, "pages": 60, "double_bit_pages": 3}, "remapping", "fail", "63 pages"),
    ({"rows_error": 3, "retirement_pending": 1}, "remapping", "fail", "waiting"),
    ({"recovery": 2}, "recovery", "fail", "action 2"),
    ({"recovery": 3}, "recovery", "warn", "action 3"),
    ({"recovery": 5}, "recovery", "warn", "action 5"),
    ({"slowdowns": 0x44}, "throttling", "warn", "hardware thermal"),
    ({"pcie_width": 4}, "pcie", "warn", "x4"),
    ({"pcie_generation": 1}, "pcie", "warn", "generation 1"),
    ({"fabric": 3, "fabric_status": 999}, "fabric", "fail", "error 999"),
    ({"links_up": 17}, "nvlink", "warn", "17 links are up, and 18 on device 0"),
    ({"links_up": 0}, "nvlink", "warn", "0 links are up, and 18 on device 0"),
    ({"fabric": 3, "fabric_health": 0x1A9}, "fabric", "warn", "bandwidth is degraded"),
    ({"fabric": 3, "fabric_health": 0x16A}, "fabric", "warn", "access that timed out"),
    ({"launch_error": 719}, "compute", "fail", "719) (after 3 attempts)"),
    ({"crash": "launch"}, "probe", "fail", "SIGABRT, during 'compute'"),
]


@pytest.mark.parametrize("fault, name, status, words", FAULTS, ids=[str(f[0]) for f in FAULTS])
def test_a_fault_is_reported_for_its_own_device(project, fault, name, status, words):
    Nvidia(project, count=2)[1].set(**fault)
    report = health(project, "--device", "cuda", status=3 if status == "fail" else 0)
    assert report.troubles == {(name, 1): status}
    assert words in report.named(name, status)[0]["detail"]


@pytest.mark.parametrize(
    "state",
    [
        {"slowdowns": 0x117},
        {"slowdowns": 0x8, "slowdowns_times": 1},
        {"slowdowns": 0x8, "slowdowns_times": 1, "slowdowns_milliseconds": 150},
        {"pcie_width": 8},
        {"corrected": 1000, "rows": 3},
        {"fabric": 3},
        {"fabric": 3, "fabric_health": 0x11AA},
        {"fabric": 2, "fabric_times": 2},
        {"lingering": 70 * GIB, "lingering_times": 3},
    ],
    ids=str,
)
def test_what_is_normal_or_soon_over_raises_no_alarm(project, state):
    Nvidia(project)[0].set(**state)
    report = health(project, "--device", "cuda", "--level", "memory")
    assert report.verdict == "healthy"
    assert "sample" not in report.detail("memory")


@pytest.mark.parametrize("code", [3, 4, 13])
def test_a_value_that_the_driver_does_not_report_is_not_a_pass(project, code):
    Nvidia(project).set(nvml_error=code)
    report = health(project, "--device", "cuda", "--level", "memory")
    assert report.verdict == "healthy"
    for name in ["memory-in-use", "ecc", "remapping", "recovery", "throttling", "pcie", "fabric"]:
        assert report.named(name, "not-checked")
    assert "sample" in report.detail("memory")


def test_without_nvml_the_kernels_still_run(project):
    Nvidia(project, nvml=False)
    report = health(project, "--device", "cuda", "--level", "memory")
    assert report.named("nvml", "not-checked") and report.named("compute", "pass")
    assert "cannot be detected" in report.detail("memory")


def test_an_nvml_of_another_version_is_a_fault_of_the_setup(project):
    Nvidia(project).set(nvml_init_error=18)
    report = health(project, "--device", "cuda", status=3)
    assert "not its hardware" in report.named("nvml", "fail")[0]["advice"]


@pytest.mark.parametrize(
    "code, advice", [(34, "stub"), (803, "cuda-compat"), (804, "cannot use cuda-compat")]
)
def test_each_error_of_starting_has_its_own_advice(project, code, advice):
    machine = Nvidia(project)
    machine.set(init_error=code)
    [check] = health(project, "--device", "cuda", status=3).named("devices", "fail")
    assert advice in check["advice"]
    assert f"{machine.folder}/libcuda.so.1" in check["detail"]


def test_hidden_devices_are_told_from_missing_ones(project):
    Nvidia(project, count=2)
    report = health(project, "--device", "cuda", status=3, env={"CUDA_VISIBLE_DEVICES": ""})
    assert "CUDA_VISIBLE_DEVICES is ''" in report.detail("devices")
    assert "NVML lists 2" in report.detail("devices")


def test_by_default_even_an_idle_device_gives_up_only_a_sample(project):
    machine = Nvidia(project)
    project.configure({"a": "true"}, device="cuda")
    assert "the level is quick" in health(project).detail("memory")
    project.test()
    assert machine.largest_allocation() == 128 << 20


@pytest.mark.parametrize("level", ["memory", "deep"])
def test_the_other_levels_test_all_the_memory_of_an_idle_device(project, level):
    machine = Nvidia(project)
    project.configure({}, device="cuda", health_level=level, health_checks={"burn": "off"})
    report = health(project)
    assert bool(report.named("tensor-cores")) == (level == "deep")
    assert report.detail("memory").startswith("80.0 GiB of the 80.0 GiB")
    assert 80 * GIB - (16 << 20) < machine.largest_allocation() <= 80 * GIB


@pytest.mark.parametrize(
    "state",
    [{"used": 30 * GIB}, {"processes": 1}, {"later_processes": 2}, {"integrated": 1}],
    ids=str,
)
def test_beside_anything_else_only_a_sample_is_tested(project, state):
    machine = Nvidia(project)
    machine.set(**state)
    report = health(project, "--device", "cuda", "--level", "memory")
    assert report.verdict == "healthy"
    assert "only a sample, as" in report.detail("memory")
    assert machine.largest_allocation() == 128 << 20


def test_a_device_with_no_room_left_is_not_opened(project):
    machine = Nvidia(project)
    machine.set(used=80 * GIB - (700 << 20))
    project.configure({}, device="cuda", health_checks={"memory-in-use": "off"})
    assert health(project).named("compute", "not-checked")
    assert machine.log() == []


def test_a_declared_need_decides_how_much_others_may_hold(project):
    Nvidia(project).set(used=70 * GIB)
    project.configure({}, device="cuda", vram="8GiB")
    assert health(project).verdict == "healthy"
    project.configure({}, device="cuda", vram="12GiB")
    assert health(project, status=3).troubles == {("memory-in-use", 0): "fail"}


def test_copies_between_devices_that_never_arrive_fail(project):
    Nvidia(project, count=3)[1].set(bad_peer_copy=1)
    report = health(project, "--device", "cuda", status=3)
    assert report.troubles == {("peers", 0): "fail", ("peers", 1): "fail"}


def test_devices_in_exclusive_mode_are_not_failed_for_refusing_each_other(project):
    Nvidia(project, count=2).set(compute_mode=3)
    report = health(project, "--device", "cuda")
    assert report.verdict == "healthy"
    assert len(report.named("memory", "pass")) == len(report.named("peers", "not-checked")) == 2


def test_in_a_numa_node_only_what_processes_hold_counts(project):
    machine = Nvidia(project)
    machine.set(numa_node=1, used=70 * GIB)
    report = health(project, "--device", "cuda", "--level", "memory")
    assert report.named("memory-in-use", "pass") and "keeps files" in report.detail("memory")
    machine.set(processes=2, process_memory=GIB)
    assert health(project).detail("memory-in-use").startswith("others hold 2.0 GiB")
    machine.set(process_memory=32 * GIB)
    assert health(project, status=3).troubles == {("memory-in-use", 0): "fail"}
    machine.set(process_memory=-1)
    assert health(project).named("memory-in-use", "not-checked")


def test_a_kernel_that_missed_a_multiprocessor_is_not_a_pass(project):
    Nvidia(project).set(working_multiprocessors=1)
    [check] = health(project, "--device", "cuda").named("compute", "not-checked")
    assert "1 of 2 multiprocessors" in check["detail"]


def test_a_driver_without_its_compiler_cannot_be_checked(project):
    Nvidia(project).set(load_error=221)
    assert health(project, "--device", "cuda").named("compute", "not-checked")


def test_a_mig_instance_is_named_as_one_and_read_through_its_card(project):
    machine = Nvidia(project, name="NVIDIA A100-SXM4-40GB MIG 1g.5gb", memory=5 * GIB)
    assert health(project, "--device", "cuda").devices[0]["uuid"].startswith("MIG-")
    assert "find-card 0" in machine.log()


def test_links_are_needed_only_if_the_project_says_so(project):
    Nvidia(project).set(links_up=0)
    project.configure({}, device="cuda", health_checks={"nvlink": "fail"})
    assert health(project, status=3).troubles == {("nvlink", 0): "fail"}


def test_the_kernels_log_is_searched_for_this_devices_xids(project):
    machine = Nvidia(project, count=3)
    assert "history unreadable" in health(project, "--device", "cuda").detail("xids")
    machine.kernel_log(
        "NVRM: Xid (PCI:0000:1a:00): 31, pid=7, name=python, MMU Fault",
        "NVRM: Xid (PCI:0000:1b:00): 48, pid=7, name=python, DBE",
        "NVRM: GPU 0000:1c:00.0: GPU has fallen off the bus.",
    )
    report = health(project, "--device", "cuda")
    assert report.troubles == {("xids", 1): "warn", ("xids", 2): "warn"}
    assert [check["detail"][:6] for check in report.named("xids", "warn")] == ["Xid 48", "Xid 79"]


def test_the_deep_level_finds_what_the_quick_one_cannot(project):
    machine = Nvidia(project, count=2)
    machine.set(wrong_from_rounds=65)
    machine[0].set(bad_tensor_cores=1)
    machine[1].set(memory_kilohertz=2_000_000_000)
    assert health(project, "--device", "cuda").verdict == "healthy"
    assert health(project, "--device", "cuda", "--level", "deep", status=3).troubles == {
        ("tensor-cores", 0): "fail",
        ("bandwidth", 1): "warn",
        ("burn", 0): "fail",
        ("burn", 1): "fail",
    }


def test_auto_takes_a_broken_accelerator_rather_than_hide_it(project):
    Nvidia(project).set(init_error=803)
    assert health(project, status=3).document["device"] == "cuda"


def test_a_real_gpu_is_healthy(project, gpu):
    report = health(project, "--device", "cuda")
    assert "multiprocessors" in report.named("compute", "pass")[0]["detail"]


def test_a_real_gpu_is_healthy_through_opencl_and_is_no_xpu(project, gpu):
    report = health(project, "--device", "opencl", "--report-only")
    if not any(device.get("vendor") == "nvidia" for device in report.devices):
        pytest.skip("needs NVIDIA's OpenCL driver")
    assert report.named("compute", "pass") and report.named("memory", "pass")
    health(project, "--device", "xpu", status=3)
