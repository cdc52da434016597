#include <gridci.h>

GC_TEST(sums, GC_KERNEL(sum, "../src/sum.cu", "sum<T>"), GC_TYPE(T, DTYPE),
        GC_PARAM(int, n, 0, 33, 100000), GC_PARAM(int, threads, 32, 1024))
{
    gc_buffer *x = gc_random(gc_input(T, n), 0, 1);
    gc_buffer *total = gc_zeros(gc_f32, 1);

    gc_launch(sum, gc_grid(8), gc_block(threads), x, total, n);

    for (int i = 0; i < n; i++)
        total->expected[0] += x->values[i];
    gc_check(total, .rtol = 1e-5);
}
