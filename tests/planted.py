"""Sixty nights of a small matrix, with or without one of each event that a report must name."""

import random

from nights import failed, flaky, machine_fault, measured, passed, skipped, write_result

NIGHTS = 60
CELLS = [
    {"backend": backend, "gpu": gpu} for backend in ("triton", "cute") for gpu in ("h100", "b200")
] + [{"backend": "triton", "gpu": "mi300"}]
DRIVER_NIGHT, VANISH_NIGHT, SLOW_NIGHT = 52, 55, 54
TRACE = (
    "test/test_matmul.py:88: in test_shape\n    torch.testing.assert_close(out, expected)\nE   {}\n"
)


def cell_tests(night, cell, planted, noise):
    def unless(event, name, instead):
        return instead(name) if planted and event else passed(name)

    def mismatch(name):
        message = f"AssertionError: {noise.randrange(900)} of 4096 elements differ"
        return failed(name, message, TRACE.format(message))

    def launch_error(name):
        return failed(name, "CUDA error: unspecified launch failure", "Xid 13 on device 0\n")

    regression = night == NIGHTS - 1 and cell["backend"] == "cute"
    new_driver = night >= DRIVER_NIGHT and cell["gpu"] == "b200"
    tests = [unless(regression, f"unit::test_matmul[{size}]", mismatch) for size in range(12)]
    tests += [passed(f"unit::test_add[{size}]") for size in range(12)]
    tests.append(unless(new_driver, "unit::test_tma", launch_error))
    tests.append(unless(night % 5 == 0 and cell["gpu"] == "h100", "unit::test_barrier", flaky))
    tests.append(skipped("unit::test_tpu"))
    if not (planted and night >= VANISH_NIGHT):
        tests.append(passed("unit::test_softmax"))
    for name in ("attention", "layer_norm", "gemm"):
        slow = planted and night >= SLOW_NIGHT and name == "attention" and cell["gpu"] == "mi300"
        tests.append(measured(f"bench::{name}", 100 * (1.15 if slow else 1) * noise.gauss(1, 0.03)))
    return tests


def write_nights(folder, planted, seed=1):
    noise = random.Random(seed)
    for night in range(NIGHTS):
        for index, cell in enumerate(CELLS):
            name = "{backend}-{gpu}".format(**cell)
            place = folder / f"night-{night:02}" / name
            new_driver = planted and night >= DRIVER_NIGHT and cell["gpu"] == "b200"
            facts = {
                "matrix": cell,
                "device": cell["gpu"].upper(),
                "versions": {"driver": "580.65" if new_driver else "570.1", "torch": "2.11"},
            }
            if planted and index == 0 and night % 6 == 3:
                fault = machine_fault("device 0 fell off the bus")
                write_result(place / "first", night, name, [], runner="rack-7", **facts, **fault)
            tests = cell_tests(night, cell, planted, noise)
            write_result(place, night, name, tests, minute=20, runner=f"rack-{index}", **facts)
