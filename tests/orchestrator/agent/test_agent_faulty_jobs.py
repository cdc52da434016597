"""Cards that pass every check, and break jobs; and cards that are dead from the start."""

import json
import time

import pytest

HOUR = 3600


def faults(host, gpu):
    """Scripts after which the card passes its check again."""
    wrong = gpu.folder / "wrong_answers"
    run = f"{host.program} test --device cuda -- sh -c 'echo 1 >{wrong}; false'"
    return {
        "Xid 79": gpu.command(xid=79),
        "rose from": f"echo $(($(cat {gpu.folder}/uncorrected) + 1)) >{gpu.folder}/uncorrected",
        "wrong answer": f"{run} || rm {wrong}",
    }


def break_jobs(host, gpu, count):
    for _ in range(count):
        host.run_job(gpu.command(xid=79))


def restart(host, **changes):
    host.stop_agent()
    host.write("state/slots/0/record.json", json.dumps({**host.record(), **changes}))
    host.start_agent(recheck="200ms")


@pytest.mark.parametrize("words", ["Xid 79", "rose from", "wrong answer"])
def test_three_faults_in_ten_jobs_put_a_slot_in_quarantine(host, words):
    gpu = host.add_gpus(1)[0]
    host.start_agent()
    for script in ["FAULT", "true", "FAULT", "false"]:
        host.run_job(script.replace("FAULT", faults(host, gpu)[words]))
    host.wait(lambda: host.online)
    assert (host.record()["state"], host.record()["faulty-jobs"]) == ("healthy", 2)
    host.run_job(faults(host, gpu)[words])
    host.wait_for(state="quarantined")
    assert not host.online
    said = host.order("status")
    assert "in 3 of its last 5 jobs" in said and words in said and "next check in" in said


def test_failures_of_the_code_and_old_faults_do_not_count(host):
    gpu = host.add_gpus(1)[0]
    host.start_agent()
    break_jobs(host, gpu, 2)
    for _ in range(9):
        host.run_job(f"{gpu.command(xid=31)}; false")
    break_jobs(host, gpu, 1)
    host.wait(lambda: host.online)
    assert (host.record()["state"], host.record()["faulty-jobs"]) == ("healthy", 1)


def test_the_hold_outlasts_a_restart_and_doubles_after_a_relapse(host):
    gpu = host.add_gpus(1)[0]
    host.start_agent()
    break_jobs(host, gpu, 3)
    host.wait_for(state="quarantined")
    assert host.record()["held-until"] - time.time() == pytest.approx(HOUR, abs=120)
    restart(host)
    host.wait_for(activity="waiting")
    assert host.record()["clean-checks"] == 0

    restart(host, **{"held-until": time.time() - 1})
    break_jobs(host, gpu, 1)
    host.wait_for(state="quarantined")
    assert host.record()["held-until"] - time.time() == pytest.approx(2 * HOUR, abs=120)

    host.order("clear")
    host.wait(lambda: host.online)
    assert host.record()["faulty-jobs"] == 0 and "held-until" not in host.record()


def test_a_new_card_does_not_inherit_faults(host):
    gpus = host.add_gpus(2)
    gpus[1].set(lost=1)
    host.start_agent()
    break_jobs(host, gpus[0], 3)
    host.wait_for(state="quarantined")
    host.stop_agent()
    gpus[0].set(lost=1)
    gpus[1].heal()
    host.start_agent()
    host.wait(lambda: host.online)
    assert host.status()["slots"][0]["devices"] == [gpus[1].uuid]


def test_a_card_that_is_lost_at_the_first_start_is_named(host):
    host.add_gpus(2)[1].set(lost=1)
    host.start_agent()
    host.wait(lambda: host.online)
    assert "warning: GPU 0 of the 2" in host.log and "fallen off the bus" in host.log


def test_a_card_that_the_driver_never_brought_up_is_named_by_its_address(host):
    gpus = host.add_gpus(1)
    for bus in [gpus[0].bus, "0000:2b:00.0"]:
        gpus.pci(bus, vendor=0x10DE, device=0x2330)
    gpus.pci("0000:3c:00.0", vendor=0x10DE, device=0x22A3)
    (gpus.pci("0000:4d:00.0", vendor=0x10DE, device=0x2330) / "driver").symlink_to("../vfio-pci")
    host.start_agent()
    host.wait(lambda: host.online)
    assert [line.split()[-1] for line in host.log.splitlines() if "does not show" in line] == [
        "0000:2b:00.0"
    ]


def test_the_state_of_the_first_release_is_read(host):
    gpus = host.add_gpus(2)
    slots = [
        {
            "devices": [gpu.uuid],
            "model": "NVIDIA H100 80GB HBM3",
            "labels": ["linux", "cuda"],
            "variables": {"CUDA_VISIBLE_DEVICES": gpu.uuid},
        }
        for gpu in reversed(gpus.devices)
    ]
    terms = "--repo acme/kernels --devices-per-runner 1"
    layout = {"format": 1, "id": "04bfc6", "host": "old", "terms": terms, "device": "cuda"}
    host.write("state/layout.json", json.dumps({**layout, "slots": slots}))
    host.write(
        "state/slots/1/record.json",
        '{"state":"quarantined","since":"2026-01-02T03:04:05Z","activity":"stopped","jobs":7,'
        '"failed-checks":1,"clean-checks":0,"reason":"compute: wrong answer","registered":false,'
        '"runner-id":0}',
    )
    host.start_agent()
    host.wait_for(1, **{"clean-checks": 1})
    host.wait(lambda: host.online)
    assert [runner.name for runner in host.online] == ["old-04bfc6-0"]
    slot = host.status()["slots"][1]
    assert (slot["state"], slot["jobs"], slot["faulty-jobs"]) == ("quarantined", 7, 0)
    assert (slot["devices"], slot["reason"]) == ([gpus[0].uuid], "compute: wrong answer")
