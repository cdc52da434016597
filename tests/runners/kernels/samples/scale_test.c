/* y = 2 x, by the kernel in a file that each test chooses. */
#include <gridci.h>

#ifndef SOURCE
#define SOURCE "scale.cu"
#endif

GC_TEST(scales, GC_KERNEL(scale, SOURCE))
{
    gc_buffer *x = gc_input(gc_f32, 64), *y = gc_output(gc_f32, 64);
    gc_launch(scale, gc_grid(1), gc_block(64), x, y, 2.0, 64);
    for (int i = 0; i < 64; i++)
        y->expected[i] = 2 * x->values[i];
    gc_check(y);
}
