#include <gridci.h>

GC_TEST(adds, GC_KERNEL(add, "../src/add.cu", "add<T>"), GC_TYPE(T, DTYPE),
        GC_PARAM(int, n, 1, 255, 256, 257, 100000))
{
    gc_buffer *a = gc_input(T, n), *b = gc_input(T, n);
    gc_buffer *sum = gc_output(T, n);

    gc_launch(add, gc_grid(64), gc_block(256), a, b, sum, n);

    for (int i = 0; i < n; i++)
        sum->expected[i] = a->values[i] + b->values[i];
    gc_check(sum, .atol = 0, .rtol = 0);
}
