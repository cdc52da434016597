"""The agent and the orchestrator together: a run's cells are jobs on the agent's runners."""

import json

from fake_github.matrix import Matrix
from fake_github.user import User

CELLS = ["a", "b", "c", "d", "e", "f"]


class CellOnRunner:
    """The work of a cell's job: `gridci test` on whichever runner takes it, and then its upload."""

    def __init__(self, host):
        self.host = host
        self.queued = {}  # by the id of the run's job

    def __call__(self, job):
        host, out = self.host, self.host.shared / str(job.id)
        if job.id not in self.queued:
            test = f"{host.program} test --config {host / 'gridci.yml'} --cell {job.name}"
            self.queued[job.id] = host.service.queue(f"{test} --out {out}", ["h100"], job.name)
        queued = self.queued[job.id]
        job.runner = queued.runner
        if not queued.conclusion:
            return "in_progress" if queued.runner else "queued"
        result = (out / "result.json").read_text()
        job.run.upload(f"gridci-result-{job.name}-{job.attempt}", {"result.json": result})
        job.steps = {"Test": "success" if queued.conclusion == "succeeded" else "failure"}
        return job.steps["Test"]


def test_the_cell_that_a_device_broke_is_retried_and_the_run_ends_green(host):
    gpus = host.add_gpus(4)
    # The device under the first try of c goes bad after its health check, as its test starts.
    fault = f"echo 1 >{gpus.folder}/$GRIDCI_SLOT/wrong_answers"
    script = f'if [ $CELL = c ] && mkdir "$SHARED/once"; then {fault}; fi; $WORK'
    cell = "${{ matrix.gpu }}"
    host.configure(
        {"gemm": script}, device="cuda", matrix={"gpu": CELLS}, name=cell, env={"CELL": cell}
    )
    work = CellOnRunner(host)
    Matrix(host.github, {name: [work] for name in CELLS})
    host.start_agent()

    outcome = User(host, host.github).dispatch("--poll", "50ms")
    assert outcome.cells == {**dict.fromkeys(CELLS, ["passed"]), "c": ["machine", "passed"]}
    (broken, first), (_, second) = (pair for pair in work.queued.items() if pair[1].name == "c")
    assert json.loads((host.shared / f"{broken}/result.json").read_text())["verdict"] == "machine"
    assert first.runner != second.runner
    host.wait_for(int(first.runner.rsplit("-", 1)[1]), state="quarantined")
    assert [slot["state"] for slot in host.status()["slots"]].count("healthy") == 3
