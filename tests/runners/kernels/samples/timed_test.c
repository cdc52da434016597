#include <gridci.h>

GC_TEST(scales, GC_KERNEL(scale, "basic.cu"), GC_PARAM(int, n, 1000, 200000),
        GC_PARAM(bool, right, true, false), GC_BENCHMARK("n=200000"))
{
    gc_buffer *x = gc_input(gc_f32, n), *y = gc_output(gc_f32, n);
    gc_launch(scale, gc_grid(1), gc_block(1), x, y, n);
    gc_measure(.bytes = 8 * n, .flops = n);
    for (int i = 0; i < n; i++)
        y->expected[i] = right ? 2 * x->values[i] : 0;
    gc_check(y);
}
