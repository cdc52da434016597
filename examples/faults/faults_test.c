#include <gridci.h>
#include <stdlib.h>

enum { N = 1000 };

static void check_doubled(gc_buffer *x, gc_buffer *y)
{
    for (size_t i = 0; i < x->count; i++)
        y->expected[i] = 2 * x->values[i];
    gc_check(y);
}

static void run(gc_kernel kernel, int n)
{
    gc_buffer *x = gc_input(gc_f32, n), *y = gc_output(gc_f32, n);
    gc_launch(kernel, gc_grid((n + 255) / 256), gc_block(256), x, y, n);
    check_doubled(x, y);
}

GC_TEST(healthy_before, GC_KERNEL(doubles, "faults.cu"), GC_RANGE(n, 1, 10))
{
    run(doubles, n);
}

GC_TEST(gives_a_wrong_answer, GC_KERNEL(wrong_answer, "faults.cu"))
{
    run(wrong_answer, N);
}

GC_TEST(writes_to_an_illegal_address, GC_KERNEL(illegal_address, "faults.cu"))
{
    gc_buffer *x = gc_input(gc_f32, N), *y = gc_output(gc_f32, N);
    gc_launch(illegal_address, gc_grid(4), gc_block(256), x, y, N, NULL);
    check_doubled(x, y);
}

/* On a GPU these would all fail if they shared a process with the test above. */
GC_TEST(healthy_between, GC_KERNEL(doubles, "faults.cu"), GC_RANGE(n, 251, 260))
{
    run(doubles, n);
}

GC_TEST(outlasts_its_timeout, GC_KERNEL(too_slow, "faults.cu"))
{
    gc_buffer *x = gc_input(gc_f32, N), *y = gc_output(gc_f32, N);
    gc_launch(too_slow, gc_grid(1), gc_block(1), x, y, N);
    check_doubled(x, y);
}

/* With 1000 floats it runs into the unmapped page; with 1001, into the gap that aligns them. */
GC_TEST(writes_past_the_end, GC_KERNEL(off_by_one, "faults.cu"), GC_PARAM(int, n, 1000, 1001))
{
    run(off_by_one, n);
}

GC_TEST(reads_past_the_end, GC_KERNEL(overread, "faults.cu"))
{
    run(overread, N);
}

GC_TEST(leaves_a_tail_unwritten, GC_KERNEL(unwritten_tail, "faults.cu"))
{
    run(unwritten_tail, N);
}

GC_TEST(clobbers_its_input, GC_KERNEL(clobbered_input, "faults.cu"))
{
    run(clobbered_input, N);
}

GC_TEST(lacks_a_barrier, GC_KERNEL(missing_barrier, "faults.cu"))
{
    int blocks = gc_device_is("cpu") ? 1 : 512;
    gc_buffer *x = gc_input(gc_f32, blocks, 1024), *y = gc_output(gc_f32, blocks, 1024);
    gc_launch(missing_barrier, gc_grid(blocks), gc_block(1024), x, y);
    check_doubled(x, y);
}

/* It fails the first time in each run. */
GC_TEST(is_flaky, GC_KERNEL(doubles, "faults.cu"))
{
    FILE *mark = fopen(getenv("FLAKY_MARK"), "wx");
    if (mark) {
        fclose(mark);
        gc_fail("bad luck");
    }
    run(doubles, N);
}

GC_TEST(healthy_after, GC_KERNEL(doubles, "faults.cu"), GC_RANGE(n, 1001, 1010))
{
    run(doubles, n);
}
