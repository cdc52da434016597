"""Slots, labels and quarantine, with mock GPUs."""

import re

import pytest
from runner_host import soak

SEEN = 'echo "$CUDA_VISIBLE_DEVICES" >$SHARED/seen'


def states(host):
    return [slot["state"] for slot in host.status()["slots"]]


def online_slots(host):
    return sorted(int(runner.name.rsplit("-", 1)[1]) for runner in host.online)


@pytest.mark.parametrize(
    "name, labels",
    [
        ("NVIDIA H100 80GB HBM3", ["h100", "h100-80gb-hbm3"]),
        ("NVIDIA GeForce RTX 4090", ["rtx-4090", "geforce-rtx-4090"]),
    ],
)
def test_labels_come_from_the_hardware(host, name, labels):
    host.add_gpus(1, name=name)
    host.start_agent(device=None, label="rack-7")
    host.wait(lambda: host.online)
    hardware = ["cuda", "nvidia", *labels, "sm_90", "vram-80gib", "gpus-1"]
    assert host.online[0].labels[3:] == [*hardware, "rack-7"]


def test_a_slot_of_several_devices_shows_them_all_and_promises_what_they_share(host):
    gpus = host.add_gpus(5)
    gpus[1].set(name="NVIDIA H200")
    host.start_agent(devices_per_runner=2)
    host.wait(lambda: online_slots(host) == [0, 1])
    mixed, alike = sorted(host.online, key=lambda runner: runner.name)
    assert set(alike.labels) - set(mixed.labels) == {"h100", "h100-80gb-hbm3"}
    host.run_job(SEEN, labels=["h100", "gpus-2"])
    assert (host.shared / "seen").read_text() == f"{gpus[2].uuid},{gpus[3].uuid}\n"
    assert "no slot has room for 1 more device" in host.log


def test_the_operator_can_hide_devices_from_the_agent(host):
    gpus = host.add_gpus(3)
    host.variables["CUDA_VISIBLE_DEVICES"] = "2"
    host.start_agent()
    host.run_job(SEEN)
    assert (host.shared / "seen").read_text() == f"{gpus[2].uuid}\n"
    assert len(states(host)) == 1


def test_each_slot_can_have_its_own_user(host, root):
    host.add_gpus(3)
    assert "or 3, not 2" in host.gridci(*host.arguments(user=["nobody", "daemon"]), status=2).stderr
    host.start_agent(user=["nobody", "daemon", "nobody"])
    host.wait(lambda: len(host.online) == 3)
    host.order("drain", "0", "2")
    host.wait(lambda: online_slots(host) == [1])
    assert host.run_job("test $(id -un) = daemon").conclusion == "succeeded"


@pytest.mark.plain_only
def test_one_of_four_goes_bad_midway_through_forty_jobs(host):
    gpus = host.add_gpus(4)
    host.start_agent(
        recheck="5s", on_change='echo "$GRIDCI_STATE $GRIDCI_SLOT_DEVICES $GRIDCI_REASON" >>changes'
    )
    first = [host.service.queue("$WORK") for _ in range(19)]
    host.wait(lambda: all(job.conclusion for job in first))
    victim = host.hold_job("echo $GRIDCI_SLOT >$SHARED/slot; trap $WORK EXIT")
    slot = int((host.shared / "slot").read_text())
    gpus[slot].set(wrong_answers=1)
    rest = [host.service.queue("$WORK") for _ in range(20)]
    host.release()
    host.wait(lambda: all(job.conclusion for job in [victim, *rest]))

    assert victim.conclusion == "failed"
    assert {job.conclusion for job in first + rest} == {"succeeded"}
    assert victim.runner not in {job.runner for job in rest}
    host.wait_for(slot, state="quarantined")
    assert states(host).count("healthy") == 3

    gpus[slot].heal()
    host.wait(lambda: len(host.online) == 4)
    assert "clean check 3 of 3" in host.log
    down, up = (host / "changes").read_text().splitlines()
    assert down.startswith(f"quarantined {gpus[slot].uuid} compute: ")
    assert up == f"healthy {gpus[slot].uuid} "


def test_an_idle_runner_is_withdrawn_when_its_device_is_lost(host):
    gpus = host.add_gpus(1)
    host.start_agent(recheck="300ms")
    host.wait(lambda: host.online)
    gpus[0].set(lost=1)
    host.wait_for(state="quarantined")
    assert host.github.runners == {}


def test_an_idle_runner_is_withdrawn_when_its_check_hangs(host):
    """The healthy checks must meet this deadline too: the agent's helpers take no mock clock."""
    gpus = host.add_gpus(1)
    host.start_agent(recheck="300ms", timeout="5s")
    host.wait(lambda: host.online)
    gpus[0].set(hang="launch")
    host.wait_for(state="quarantined")
    assert "timed out after 5s" in host.record()["reason"]
    assert gpus.hangs() and host.github.runners == {}


def test_an_idle_runner_is_stopped_even_if_github_is_out_of_reach(host):
    gpus = host.add_gpus(1)
    host.start_agent(recheck="300ms")
    host.wait(lambda: host.online)
    (runner,) = host.online
    host.github.fail(".", 503, times=-1)
    gpus[0].set(wrong_answers=1)
    host.wait_for(state="quarantined")
    assert runner.process not in host.own_processes()
    host.github.faults.clear()
    host.wait(lambda: host.github.runners == {})


def test_a_job_that_arrives_during_a_check_has_the_device_to_itself(host):
    gpus = host.add_gpus(1)
    host.start_agent(recheck="1s")
    host.wait(lambda: host.online)
    gpus[0].set(hang="launch")
    host.wait(gpus.hangs)
    host.hold_job()
    gridci = {agent.pid for agent in host.agents}
    # The slot, and the helper and the probe that watch the job's devices.
    host.wait(lambda: len(set(host.own_processes("gridci")) - gridci) == 3)
    assert host.record()["failed-checks"] == 0


def test_pauses_in_quarantine_grow_and_a_relapse_starts_the_count_again(host):
    gpus = host.add_gpus(1)
    gpus[0].set(wrong_answers=1)
    host.start_agent(recheck="100ms")
    host.wait(lambda: host.record().get("failed-checks", 0) >= 4)
    assert re.findall(r"next check in (\w+)", host.log)[:3] == ["10ms", "20ms", "40ms"]
    host.stop_agent()

    gpus[0].heal()
    for clean in 1, 2:
        host.start_agent(recheck="1h")
        host.wait_for(**{"clean-checks": clean})
        host.stop_agent()
    gpus[0].set(wrong_answers=1)
    host.start_agent(recheck="1h")
    host.wait_for(**{"clean-checks": 0})
    assert host.github.seen("POST") == []


def test_quarantine_stays_with_its_device_across_a_restart(host):
    gpus = host.add_gpus(3)
    host.start_agent(recheck="1h")
    host.wait(lambda: len(host.online) == 3)
    host.stop_agent()

    gpus[0].set(lost=1)
    host.start_agent(recheck="1h", device=None)
    host.wait(lambda: online_slots(host) == [1, 2])
    host.wait_for(state="quarantined")
    host.stop_agent()

    gpus[0].heal()
    host.start_agent(recheck="1h")
    host.wait_for(**{"clean-checks": 1})
    assert states(host) == ["quarantined", "healthy", "healthy"]
    assert "1 of 3 clean checks since" in host.order("status")
    host.order("clear", gpus[0].uuid)
    host.wait(lambda: online_slots(host) == [0, 1, 2])


def test_clearing_a_slot_does_not_skip_its_check(host):
    host.add_gpus(1)[0].set(wrong_answers=1)
    host.start_agent(recheck="1h")
    host.wait_for(state="quarantined")
    host.order("clear")
    host.wait(lambda: host.log.count("failed its check") == 2)
    assert host.github.seen("POST") == []


def test_a_new_card_takes_the_place_of_a_missing_one(host):
    gpus = host.add_gpus(3)
    gpus[2].set(lost=1)
    host.start_agent()
    host.wait(lambda: len(host.online) == 2)
    host.stop_agent()
    gpus[2].heal()
    gpus[0].set(lost=1)
    host.start_agent()
    host.wait(lambda: len(host.online) == 2)
    assert [slot["devices"] for slot in host.status()["slots"]] == [[gpus[2].uuid], [gpus[1].uuid]]


def test_a_machine_with_no_device_starts_no_runner(host):
    host.add_gpus(0)
    assert "finds no device" in host.gridci(*host.arguments(), status=3).stderr
    assert "say --device cpu" in host.gridci(*host.arguments(device=None), status=3).stderr


def test_the_operator_can_overrule_a_check(host):
    host.add_gpus(1)[0].set(wrong_answers=1)
    host.write("policy.yml", "health-checks: {compte: warn}")
    assert "did you mean 'compute'" in host.refuses(*host.arguments(config="policy.yml"))
    host.write("policy.yml", "health-checks: {compute: warn}")
    host.start_agent(config="policy.yml")
    host.wait(lambda: host.online)


@pytest.mark.plain_only
def test_faults_and_kills_leave_nothing_behind(host):
    host.add_gpus(2)
    host.github.chaos = 0.15
    host.start_agent()
    jobs = soak.run_jobs(host, 20, kill_every=3)
    soak.settle(host, slots=2)
    host.stop_agent()
    assert host.leftovers() == []
    # Only the two kills of a single slot may cost a job.
    assert [job.conclusion for job in jobs].count("succeeded") >= len(jobs) - 2
