"""Many jobs in a row, among API faults and kills. bench/agent.py runs it for longer."""

import os
import signal
from contextlib import suppress

from . import children

# Each job leaves a process in its group and a folder that cannot be entered.
MESSY = "sleep 600 & mkdir -p a/b; chmod 0 a"


def kill_agent(host):
    host.kill_agent()
    host.start_agent()


def kill_everything(host):
    """Without a cgroup, what a job leaves while no ancestor lives could never be found."""
    host.kill_agent(slots_too=bool(host.cgroups()))
    host.start_agent()


def kill_slot(host):
    for slot in children(host.agents[-1].pid)[:1]:
        with suppress(ProcessLookupError):
            os.kill(slot, signal.SIGKILL)


def run_jobs(host, count, kill_every=None):
    """Returns the jobs, once all have ended. Kills of each kind in turn come with jobs running."""
    kills = [kill_agent, kill_everything, kill_slot]
    jobs = [host.service.queue(MESSY) for _ in range(count)]
    for number, job in enumerate(jobs, 1):
        host.wait(lambda job=job: job.runner)
        if kill_every and number % kill_every == 0 and number < count:
            kills[number // kill_every % len(kills)](host)
    host.wait(lambda: all(job.conclusion for job in jobs))
    return jobs


def settle(host, slots):
    """Waits until the faults have stopped and the newest agent's slots are all idle."""
    host.github.chaos = 0

    def all_idle():
        own = set(children(host.agents[-1].pid))
        listeners = {listener for slot in own for listener in children(slot)}
        return sum(runner.process in listeners for runner in host.online) == slots

    host.wait(all_idle)
