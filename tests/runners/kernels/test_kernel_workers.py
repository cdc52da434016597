"""When workers start on a GPU, and how many share it unasked. The driver is a mock."""

import os

import pytest
from mocks import Clock, Nvidia


@pytest.mark.parametrize("cases, microseconds, is_shared", [(3000, 0, False), (12, 300_000, True)])
def test_only_slow_cases_get_more_than_one(project, kernels, cases, microseconds, is_shared):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two processors")
    Nvidia(project)
    Clock(project, stopped=not is_shared)  # quick cases stay quick on a busy machine
    project.write(
        "many_test.c",
        f"""
        #include <gridci.h>
        #include <unistd.h>
        GC_TEST(t, GC_RANGE(n, 1, {cases}))
        {{
            FILE *file = fopen("workers", "a");
            fprintf(file, "%d\\n", getpid());
            fclose(file);
            gc_assert({microseconds} == 0 || usleep({microseconds}) == 0);
        }}
        """,
    )
    assert kernels("many_test.c", device="cuda").not_passed == {}
    workers = (project / "workers").read_text().split()
    assert (len(workers), len(set(workers)) > 1) == (cases, is_shared)


@pytest.fixture
def failing(project, kernels):
    project.write("one_test.c", "#include <gridci.h>\nGC_TEST(t) { gc_assert(0); }")
    return lambda **options: kernels("one_test.c", device="auto", **options)


def test_the_worker_that_starts_beside_the_search_for_devices_is_used(project, failing):
    machine = Nvidia(project, count=2)
    assert failing(status=1).tests["t"]["attempts"][0]["devices"] == [0, 1]
    assert machine.log() == ["open 0"]


@pytest.mark.parametrize("fault", [{"crash": "init"}, {"init_error": 803}])
def test_a_driver_that_fails_the_early_worker_is_only_the_machines_fault(project, failing, fault):
    Nvidia(project).set(**fault)
    assert [problem["blame"] for problem in failing(status=3).result["problems"]] == ["machine"]


def test_the_early_worker_is_dropped_if_another_kind_of_device_is_chosen(project, kernels):
    Nvidia(project, count=0)
    assert kernels("scale_test.c", device="auto").statuses == {"scales": "passed"}
