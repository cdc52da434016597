"""What vendors' headers and catalogues say of large machines, MIG and unusual cards."""

import pytest
from mocks import GIB, Amd, Nvidia, health

MIG = {"name": "NVIDIA A100-SXM4-40GB MIG 1g.5gb", "memory": 5 * GIB}


def fail_once(project, command, **settings):
    script = f"test -e hit || {{ touch hit; {command}; false; }}"
    project.configure({"a": script}, **{"device": "cuda", **settings})


@pytest.mark.parametrize(
    "name, counts", [("aca_umc", "ue: 1\nce: 0\nde: 0"), ("umc_err_count", "ue: 0\nce: 0\nde: 1")]
)
def test_an_mi300s_errors_and_poisoned_memory_are_the_machines(project, name, counts):
    machine = Amd(project)
    file = machine.file(f"/sys/bus/pci/devices/{machine[0].bus}/ras/{name}", "ue: 0\nce: 0\nde: 0")
    fail_once(project, f"echo '{counts}' >{file}", device="hip")
    assert "rose from 0 to 1" in project.test(status=3).problems[0]
    assert health(project).troubles == {("ras", 0): "warn"}


def test_the_third_of_three_cards_that_take_bridges_may_have_none(project):
    machine = Nvidia(project, count=3, name="NVIDIA A100 80GB PCIe")
    machine[2].set(links_up=0)
    assert health(project, "--device", "cuda").verdict == "healthy"


@pytest.mark.parametrize(
    "state, name, words",
    [
        ({"fabric": 3, "fabric_health": 0x19A}, "fabric", "a route is unhealthy"),
        ({"fabric": 3, "fabric_health": 0x5AA}, "fabric", "configuration is wrong (code 5)"),
        ({"recovery": 5}, "recovery", "IMEX domain"),
    ],
)
def test_a_fault_between_cards_fails_only_a_cell_that_needs_several(project, state, name, words):
    Nvidia(project, count=2)[0].set(**state)
    assert health(project, "--device", "cuda").troubles == {(name, 0): "warn"}
    [check] = health(project, "--device", "cuda", "--devices", 2, status=3).named(None, "fail")
    assert words in check["detail"] + check["advice"] and "replace" not in check["advice"]


def test_an_integrated_gpus_placeholder_link_is_no_fault(project):
    Nvidia(project, name="NVIDIA GB10").set(integrated=1, pcie_generation=1, pcie_width=1)
    report = health(project, "--device", "cuda")
    assert report.verdict == "healthy" and report.named("pcie", "not-checked")


def test_rows_that_mig_hides_are_not_put_down_to_the_model(project):
    Nvidia(project, **MIG).set(rows_error=3, retirement_pending_error=3)
    [check] = health(project, "--device", "cuda").named("remapping", "not-checked")
    assert "MIG" in check["detail"] and "model" not in check["advice"]


@pytest.mark.parametrize("instance, status", [(2, 3), (0xFFFFFFFF, 3), (5, 1)])
def test_an_xid_counts_unless_it_is_another_instances(project, instance, status):
    machine = Nvidia(project, **MIG)
    machine.set(xid_instance=instance)
    fail_once(project, machine[0].command(xid=48))
    assert ("Xid 48" in project.test(status=status).output) == (status == 3)


@pytest.mark.parametrize("card", [{}, MIG], ids=["whole", "mig"])
def test_a_lost_card_does_not_fail_the_others(project, card):
    machine = Nvidia(project, count=3, **card)
    machine[0].set(lost=1)
    report = health(project, "--device", "cuda", env={"CUDA_VISIBLE_DEVICES": machine[2].uuid})
    assert report.verdict == "healthy" and report.named("ecc", "pass")


@pytest.mark.parametrize("env", [{}, {"CUDA_VISIBLE_DEVICES": "0,1,2"}], ids=str)
def test_a_card_that_cuda_has_dropped_is_named(project, env):
    Nvidia(project, count=3)[0].set(lost=1)
    report = health(project, "--device", "cuda", env=env)
    assert report.troubles == {("missing", None): "warn"}
    assert "GPU 2 of the 3" in report.detail("missing")
    assert "off the bus" in report.detail("missing")


@pytest.mark.parametrize("xid", [46, 109, 136, 155, 156, 158])
def test_an_xid_that_calls_for_a_reset_is_the_machines(project, xid):
    fail_once(project, Nvidia(project)[0].command(xid=xid))
    assert f"Xid {xid}" in project.test(status=3).problems[0]


def test_an_nvlink_5_error_costs_a_retry_or_the_device_if_it_was_fatal(project):
    machine = Nvidia(project)
    fail_once(project, machine[0].command(xid=145))
    assert project.test().outcomes("a") == ["machine", "passed"]
    (project.folder / "hit").unlink()
    fail_once(project, machine[0].command(xid=149, recovery=1))
    assert "recovery action 1" in project.test(status=3).problems[0]


def test_only_fatal_nvlink_5_errors_in_the_kernels_log_warn(project):
    Nvidia(project, count=2).kernel_log(
        "NVRM: Xid (PCI:0000:1a:00): 145, RLW_CTRL Nonfatal XC0 i0 Link 00",
        "NVRM: Xid (PCI:0000:1b:00): 149, NETIR_LINK_EVT Fatal XC0 i0 Link 00",
    )
    assert health(project, "--device", "cuda").troubles == {("xids", 1): "warn"}


def test_a_result_has_the_power_limit_and_the_clocks(project):
    Nvidia(project).set(power_limit=350_000, clock=1200, slowdowns=0x4)
    project.configure({"a": "true"}, device="cuda")
    findings = project.test().result["health"]
    assert findings["verdict"] == "healthy"
    assert [check["detail"] for check in findings["checks"] if check["name"] == "clocks"] == [
        "power limit 350 W, where the default is 700 W; multiprocessors at 1200 of 1980 MHz; "
        "memory at 2619 of 2619 MHz; held down by the power limit"
    ]
