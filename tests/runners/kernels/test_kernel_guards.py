"""What is caught although a test's own checks would not notice it."""

import pytest

BAD_ACCESSES = {
    "stores[n=15,at=-1]": ("failed", "store writes 1 element before the start of y, up to y[-1]"),
    "stores[n=16,at=-1]": ("failed", "store writes 1 element before the start of y, up to y[-1]"),
    "stores[n=15,at=15]": ("failed", "store writes 1 element past the end of y, from y[15] on"),
    "stores[n=15,at=16]": ("device-fault", "writes 1 element past the end of y, from y[16] on"),
    "stores[n=16,at=16]": ("device-fault", "writes 1 element past the end of y, from y[16] on"),
    "loads[n=15]": ("failed", "y[0] is nan and not 0"),
    "loads[n=16]": ("device-fault", "load reads past the end of x"),
    "copies_a_canary": ("failed", "writes 2 elements past the end of to, from to[5] on"),
    "changes_an_input": ("failed", "store changes 1 element of its input x, from x[1, 2] on"),
    "leaves_some_unwritten": ("failed", "3 of the 10 values of to were never written, from to[7]"),
}


@pytest.mark.parametrize("case", BAD_ACCESSES)
def test_a_bad_access_is_named(sample, device, case):
    run = sample("guards_test.c", device, status=1)
    outcome, words = BAD_ACCESSES[case]
    assert run.outcomes(case)[-1] == outcome
    assert words in run.message(case)


def test_the_cases_without_a_bad_access_pass(sample, device):
    run = sample("guards_test.c", device, status=1)
    assert set(run.not_passed) == set(BAD_ACCESSES)
    assert len(run.tests) == len(BAD_ACCESSES) + 3


def test_guards_can_be_turned_off(kernels, device):
    run = kernels("guards_test.c", "--guards", "off", "--tests", "*changes*", device=device)
    assert run.statuses == {"changes_an_input": "passed"}


def test_relaunches_leave_right_kernels_passing(kernels, device):
    run = kernels("api_test.c", "--relaunches", 2, device=device)
    assert run.statuses["keeps_state_between_launches"] == "passed"


def test_a_fault_stands_if_its_worker_ends_while_explaining_it(project, kernels):
    project.write(
        "cut_test.c",
        """
        #include <gridci.h>
        #include <signal.h>
        #include <stdlib.h>
        #include <unistd.h>
        GC_TEST(t, GC_KERNEL(store, "basic.cu"))
        {
            char mark[4096];
            snprintf(mark, sizeof mark, "%s/mark", getenv("TMPDIR"));
            if (!fopen(mark, "wx"))
                return (void)kill(getppid(), SIGKILL);
            gc_launch(store, gc_grid(1), gc_block(1), gc_output(gc_f32, 4), 4, 1);
        }
        """,
    )
    run = kernels("cut_test.c", status=1)
    assert run.outcomes("t") == ["device-fault"]
    assert "an illegal address" in run.message("t")
