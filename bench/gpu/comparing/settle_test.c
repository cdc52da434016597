#include <gridci.h>

GC_TEST(settles, GC_KERNEL(settle, "settle.cu"), GC_BENCHMARK())
{
    int n = gc_device_is("cpu") ? 256 : 1 << 18;
    gc_buffer *start = gc_input(gc_f32, n), *end = gc_output(gc_f32, n);
    gc_launch(settle, gc_grid(n / 256), gc_block(256), start, end);
    gc_measure(.bytes = 2 * n * sizeof(float), .flops = 2e5 * n);
    for (int i = 0; i < n; i++)
        end->expected[i] = 2;
    gc_check(end);
}
