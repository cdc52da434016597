#include <gridci.h>

GC_TEST(adds, GC_KERNEL(add, "add.cu"), GC_BENCHMARK())
{
    int n = 24 << 20;
    gc_buffer *a = gc_input(gc_f32, n), *b = gc_input(gc_f32, n);
    gc_buffer *sum = gc_output(gc_f32, n);
    gc_launch(add, gc_grid(n / 256), gc_block(256), a, b, sum, n);
    for (int i = 0; i < n; i++)
        sum->expected[i] = a->values[i] + b->values[i];
    gc_check(sum);
}
